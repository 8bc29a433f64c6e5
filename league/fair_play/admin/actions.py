"""What staff can do about a fair play case."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from league.core.admin.pages import actor, page, page_url
from league.core.admin.questions import Question, ask, posted
from league.core.queries.previews import Change
from league.fair_play.forms import (
    ClosingForm,
    DecisionForm,
    DeductionForm,
    RefundForm,
    ResetForm,
    SanctionForm,
    UndoForm,
)
from league.fair_play.models import Appeal, FairPlayCase, Sanction
from league.fair_play.queries.evidence import past_of
from league.fair_play.queries.penalties import penalties_of
from league.fair_play.queries.restrictions import settings_of
from league.fair_play.rules.sanctions import Tier, after_repeat
from league.fair_play.services import penalties, sanctions, verdicts
from league.fair_play.services.permissions import require_may_lift, require_may_penalise, require_open_case
from ratings.errors import Refused

UNDOING = "fair_play/admin/undo.html"


@page(FairPlayCase, "sanction")
def sanction(request: HttpRequest, case: FairPlayCase) -> HttpResponse:
    _offer_only_if(request, require_may_penalise, case)
    user, past = actor(request), past_of(case.competition, case.player_id, settings_of(case.competition))
    form = SanctionForm(after_repeat(Tier.SOFT, past.previous), user.is_superuser, posted(request))
    return _ask(
        request,
        case,
        title=_("Sanction %(name)s"),
        text=_("Each tier includes the effects of the lighter ones. From tier 1 the player is told, and can appeal."),
        form=form,
        button=_("Impose it"),
        destructive=True,
        save=lambda: sanctions.impose_sanction(case, user=user, **form.cleaned_data),
        done=_("The sanction is in force."),
    )


@page(FairPlayCase, "deduct")
def deduct(request: HttpRequest, case: FairPlayCase) -> HttpResponse:
    _offer_only_if(request, require_may_penalise, case)
    form = DeductionForm(posted(request))
    return _ask(
        request,
        case,
        title=_("Take points from %(name)s"),
        text=_("It shows in their history as an adjustment, without the reason, and can be withdrawn like one."),
        form=form,
        propose=lambda: penalties.propose_deduction(case, **form.cleaned_data),
        button=_("Take the points"),
        destructive=True,
        save=lambda: penalties.deduct_points(case, user=actor(request), **form.cleaned_data),
        done=_("The points have been taken."),
    )


@page(FairPlayCase, "reset")
def reset(request: HttpRequest, case: FairPlayCase) -> HttpResponse:
    _offer_only_if(request, require_may_penalise, case)
    form = ResetForm(posted(request))
    return _ask(
        request,
        case,
        title=_("Reset the rating of %(name)s"),
        text=_("They start again as a new player, on the starting rating. Their results stay."),
        form=form,
        propose=lambda: penalties.propose_reset(case),
        button=_("Reset it"),
        destructive=True,
        save=lambda: penalties.reset_rating(case, user=actor(request), **form.cleaned_data),
        done=_("The rating has been reset."),
    )


@page(FairPlayCase, "undo_reset")
def undo_reset(request: HttpRequest, case: FairPlayCase) -> HttpResponse:
    return _ask(
        request,
        case,
        title=_("Undo the reset of %(name)s"),
        text=_("It will be as if their rating had never been reset this season."),
        propose=lambda: penalties.propose_undoing_resets(case),
        button=_("Undo it"),
        save=lambda: penalties.undo_resets(case, actor(request)),
        done=_("The reset has been undone."),
    )


@page(FairPlayCase, "void")
def void(request: HttpRequest, case: FairPlayCase) -> HttpResponse:
    _offer_only_if(request, require_may_penalise, case)
    form = RefundForm(posted(request))
    return _ask(
        request,
        case,
        title=_("Void the matches of %(name)s"),
        text=_("Everyone gets back what these matches cost them, and gives back what they gained."),
        form=form,
        propose=lambda: penalties.propose_refunds(case, form.cleaned_data["since"]),
        button=_("Void them"),
        destructive=True,
        save=lambda: penalties.void_offenders_matches(case, user=actor(request), **form.cleaned_data),
        done=_("The matches have been voided."),
    )


@page(FairPlayCase, "decide")
def decide(request: HttpRequest, case: FairPlayCase) -> HttpResponse:
    sanction = next((each for each in case.all_sanctions if str(each.pk) == request.GET.get("sanction")), None)
    if sanction is None:
        raise Http404
    require_may_lift(actor(request), sanction)
    appeal = Appeal.objects.filter(sanction=sanction, decision="").first()
    others = [each for each in penalties_of(case, actor(request)) if each.sanction != sanction]
    form = DecisionForm(others, is_appealed=bool(appeal), is_in_force=sanction.is_in_force, data=posted(request))
    text = f"{sanction}. “{appeal.reason}”" if appeal else f"{sanction}."
    if also := case.player.sanctions.in_force().filter(case__competition=case.competition).exclude(pk=sanction.pk):
        text += " " + _("These stay until you lift them too: %(names)s.") % {"names": "; ".join(map(str, also))}
    return _ask(
        request,
        case,
        title=_("Answer the appeal of %(name)s") if appeal else _("Lift the sanction on %(name)s"),
        text=text,
        form=form,
        template=UNDOING,
        propose=_undoing(request, case, form, sanction)
        if _chose(form, "decision", Appeal.Decision.OVERTURNED)
        else None,
        shown={
            _("Sanction"): sanction.get_lifted_display() or (_("In force") if sanction.is_in_force else _("Ended")),
            _("Appeal waiting"): appeal.reason if appeal else "",
        },
        button=_("Decide"),
        save=lambda: verdicts.decide_sanction(sanction, user=actor(request), **form.cleaned_data),
        done=_("Your decision has been recorded."),
    )


@page(FairPlayCase, "close")
def close(request: HttpRequest, case: FairPlayCase) -> HttpResponse:
    _offer_only_if(request, require_open_case, case)
    form = ClosingForm(penalties_of(case, actor(request)), posted(request))
    return _ask(
        request,
        case,
        title=_("Close the case of %(name)s"),
        form=form,
        template=UNDOING,
        propose=_undoing(request, case, form) if _chose(form, "status", FairPlayCase.Status.DISMISSED) else None,
        shown={_("Status"): case.get_status_display()},
        button=_("Close it"),
        save=lambda: verdicts.close_case(case, user=actor(request), **form.cleaned_data),
        done=_("The case has been closed."),
    )


@page(FairPlayCase, "undo")
def undo(request: HttpRequest, case: FairPlayCase) -> HttpResponse:
    form = UndoForm(penalties_of(case, actor(request)), posted(request))
    return _ask(
        request,
        case,
        title=_("Undo the penalties of %(name)s"),
        form=form,
        template=UNDOING,
        propose=_undoing(request, case, form) if form.is_valid() else None,
        button=_("Undo what is ticked"),
        save=lambda: verdicts.undo_penalties(case, actor(request), **form.cleaned_data),
        done=_("It has been undone."),
    )


def _chose(form: UndoForm, name: str, answer: str) -> bool:
    return form.is_valid() and form.cleaned_data[name] == answer


def _undoing(
    request: HttpRequest, case: FairPlayCase, form: UndoForm, overturned: Sanction | None = None
) -> Callable[[], Change] | None:
    """Preview undoing penalties. Skip that if no rating changes, or if saving will be refused with its own reason."""
    ticked = [
        each
        for each in penalties_of(case, actor(request))
        if each.id in form.cleaned_data["undo"] or (overturned and each.sanction == overturned)
    ]
    with suppress(Refused):
        if change := penalties.propose_giving_back(case, ticked, actor(request)):
            return lambda: change
    return None


def _offer_only_if(request: HttpRequest, check: Callable[[FairPlayCase], None], case: FairPlayCase) -> None:
    """Refuse to show a form that cannot succeed. A submitted one is left to its service, which keeps what was typed."""
    if request.method != "POST":
        check(case)


def _ask(request: HttpRequest, case: FairPlayCase, title: str, **details: Any) -> HttpResponse:
    title %= {"name": case.player}
    return ask(request, Question(title=title, competition=case.competition, back=page_url(case), once=True, **details))
