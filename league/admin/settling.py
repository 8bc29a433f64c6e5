"""Confirming, correcting or voiding a result from the staff inbox, each after seeing who would move."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.admin.pages import actor, page, page_url
from league.admin.questions import Question, ask, posted
from league.forms.fields import ReasonForm
from league.forms.matches import CorrectionForm
from league.forms.reports import UpholdingForm, result_facts
from league.models import Match, Player, Report
from league.queries.organising import known_entrants
from league.queries.reports import Case
from league.queries.result_words import result_in_words
from league.services.settling import correct_result, propose_as_final, unsettled_case, uphold_result, void_result
from league.services.voiding import propose_void
from ratings.errors import Refused


def in_words(cases: Sequence[Case]) -> list[tuple[Case, str]]:
    """The rows of `admin/league/report.html`."""
    matches = [case.match for case in cases]
    prefetch_related_objects(matches, "report__reporter__player", "disputes__user__player")
    players = Player.objects.in_bulk({pk for match in matches for pk in match.player_ids})
    return [(case, result_in_words(case.match.sides, players)) for case in cases]


@page(Match, "uphold")
def uphold(request: HttpRequest, match: Match) -> HttpResponse:
    form = UpholdingForm(posted(request))
    return _ask(
        request,
        match,
        title=_("Confirm match %(id)s") % {"id": match.pk},
        text=_("This result counts already, so no number will change.") if match.counts else "",
        form=form,
        propose=None if match.counts else lambda: propose_as_final(match),
        button=_("Confirm the result"),
        save=lambda: uphold_result(match, actor(request), form.cleaned_data["version"], form.cleaned_data["reason"]),
        done=_("The result has been confirmed."),
    )


@page(Match, "overrule")
def overrule(request: HttpRequest, match: Match) -> HttpResponse:
    form = CorrectionForm(match, known_entrants(actor(request), match.competition), posted(request))
    return _ask(
        request,
        match,
        title=_("Correct match %(id)s") % {"id": match.pk},
        form=form,
        propose=lambda: propose_as_final(match, form.result),
        button=_("Save it as final"),
        save=lambda: correct_result(match, form.result, actor(request), form.cleaned_data["reason"]),
        done=_("The result has been corrected, and is final."),
        template="admin/league/overruling.html",
    )


@page(Match, "dismiss")
def dismiss(request: HttpRequest, match: Match) -> HttpResponse:
    form = ReasonForm(posted(request))
    return _ask(
        request,
        match,
        title=_("Void match %(id)s") % {"id": match.pk},
        text=_("A void match stays visible, but does not count. It can be restored later."),
        form=form,
        propose=lambda: propose_void(match.competition, [match.pk]),
        button=ngettext("Void this match", "Void these matches", 1),
        destructive=True,
        save=lambda: void_result(match, actor(request), form.cleaned_data["reason"]),
        done=_("The match has been voided."),
    )


def _ask(request: HttpRequest, match: Match, template: str = "admin/league/ruling.html", **asked: Any) -> HttpResponse:
    inbox = page_url(Report, "changelist", competition=match.competition_id)
    try:
        [(case, result)] = in_words([unsettled_case(match, actor(request))])
        context = {"case": case, "result": result}
        # A ruling closes every objection, so none may have arrived unread.
        shown = result_facts(case.match) | {_("Objections"): len(case.disputes)}
        question = Question(
            competition=match.competition, back=inbox, template=template, context=context, shown=shown, **asked
        )
        return ask(request, question)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(inbox)
