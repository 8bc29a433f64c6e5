"""The organiser's page for the link, the list and check-in, and the forms that it leads to."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import actor, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import SHARING, Link, ToDo
from league.core.forms.staleness import overtaken, stamp
from league.core.models import Competition
from league.core.queries.permissions import managed_competitions
from league.core.services.locks import require_unfinished
from league.infra.text import hashed, is_id
from league.sign_ups.forms import NamesForm, OptionsForm, PairsForm, RemovalForm
from league.sign_ups.models import Entry, SignUp
from league.sign_ups.queries import Sheet, Status, sign_up_of, to_approve
from league.sign_ups.services import joining, organising
from league.sign_ups.services.sheet import catch_up
from ratings.errors import Refused

ENTRY_BUTTONS: dict[str, Callable[..., None]] = {
    "_here": partial(joining.check_in, visitor=None, is_here=True),
    "_not_here": partial(joining.check_in, visitor=None, is_here=False),
    "_approve": organising.approve,
    "_give_place": organising.give_place,
    "_split": organising.split_pair,
}


@admin.register(SignUp)
class SignUpAdmin(LeagueAdmin):
    group = SHARING
    in_menu = False
    log_actions = {
        "join_link.replaced": gettext_lazy("New join link made"),
        "join_link.revoked": gettext_lazy("Join link switched off"),
        "sign_up.changed": gettext_lazy("Sign-up changed"),
        "entry.made": gettext_lazy("Signed up"),
        "entry.claimed": gettext_lazy("Signed up with a name from the roster"),
        "entry.approved": gettext_lazy("Name approved"),
        "entry.let_in": gettext_lazy("Given a place"),
        "entry.checked_in": gettext_lazy("Checked in"),
        "entry.checked_out": gettext_lazy("Check-in taken back"),
        "entry.withdrawn": gettext_lazy("Entry withdrawn"),
        "entry.removed": gettext_lazy("Entry removed"),
        "entry.paired": gettext_lazy("Pair made"),
        "entry.split": gettext_lazy("Pair split"),
    }

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        asking = to_approve(managed_competitions(request.user)).values_list("competition", "competition__name")
        for (pk, name), count in sorted(Counter(asking).items()):
            text = ngettext(
                "%(count)s sign-up for %(name)s is waiting for your approval.",
                "%(count)s sign-ups for %(name)s are waiting for your approval.",
                count,
            )
            yield ToDo(text % {"count": count, "name": name}, Link(_("Review"), _url(Competition(pk=pk))))

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        # Anyone can play in a ladder, so few need this. It is on their sharing page.
        if not (competition.is_finished or competition.is_rated):
            yield Link(_("Sign-up"), _url(competition), _("One link with which people add themselves."))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect(page_url(Competition, "changelist"))

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self.changelist_view(request)


def _url(competition: Competition) -> str:
    return page_url(competition, "sign_up")


@page(Competition, "sign_up")
def sign_up_page(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_unfinished(competition)
    sign_up = sign_up_of(competition)
    facts = {_("Join link"): hashed(sign_up.token if sign_up else "")[:8]}
    context: dict[str, Any] = {"competition": competition, "shown": stamp(facts)}
    if request.method == "POST":
        try:
            _press(request, competition, facts)
        except Refused as refusal:
            context["problem"] = str(refusal)
        # A tick is sent in the background, where a redirect would reload the page and lose its place in the list.
        if "HX-Request" not in request.headers:
            messages.error(request, context.get("problem", ""))
            return redirect(request.path)
    if sign_up:
        sheet = _sheet(competition)
        if sheet.is_out_of_step:
            catch_up(competition, actor(request))
            sheet = _sheet(competition)
        context |= _lists(sheet)
    return render_page(request, "sign_ups/admin/sign_up.html", _("Sign-up"), **context)


def _press(request: HttpRequest, competition: Competition, facts: dict[str, str]) -> None:
    sent, organiser = request.POST, actor(request)
    for name, act in ENTRY_BUTTONS.items():
        if is_id(sent.get(name, "")):
            act(competition, int(sent[name]), actor=organiser)
    if "_open_check_in" in sent or "_close_check_in" in sent:
        organising.change_sign_up(competition, {"checks_in": "_open_check_in" in sent}, organiser)
    elif "_replace" in sent or "_revoke" in sent:
        if overtaken(sent, facts):
            raise Refused(_("The link had changed since you opened this page, so it was left as shown here."))
        (organising.replace_link if "_replace" in sent else organising.revoke_link)(competition, organiser)


def _sheet(competition: Competition) -> Sheet:
    if not (sign_up := sign_up_of(competition)):
        raise Refused(_("This competition has no sign-up. Make its join link first."))
    return Sheet(sign_up)


def _lists(sheet: Sheet) -> dict[str, Any]:
    live = sheet.parties(Entry.LIVE)
    asking = [each for each in live if each.status == Status.UNAPPROVED]
    waiting = [each for each in live if each.status in (Status.WAITING, Status.STANDING_IN)]
    placed = [each for each in live if each.status in (Status.IN, Status.UNPAIRED, Status.LEFT_OUT)]
    late_entry = sheet.entry_list.late_entry_page
    if sheet.is_checking_in:
        placed.sort(key=lambda each: each.first.player.plain_key)
    return {
        "sheet": sheet,
        "lists": [(_("To approve"), asking), (_("Signed up"), placed), (_("Waiting list"), waiting)],
        "late_entry_page": sheet.is_fixed and late_entry and page_url(sheet.competition, late_entry),
        "is_empty": not live,
        "playing": sum(each.is_entrant for each in live),
        "unpaired": len(sheet.unpaired()),
    }


def _ask(request: HttpRequest, competition: Competition, **asked: Any) -> HttpResponse:
    return ask(request, Question(competition=competition, back=_url(competition), **asked))


@page(Competition, "sign_up_options")
def options(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = OptionsForm(competition, organising.options_of(_sheet(competition).sign_up), posted(request))
    return _ask(
        request,
        competition,
        title=_("Deadline, places and accounts"),
        text=_("More places move the waiting list up at once. Fewer places take nobody's away."),
        form=form,
        button=_("Save"),
        save=lambda: organising.change_sign_up(competition, form.cleaned_data, actor(request)),
        done=_("The sign-up has been changed."),
    )


@page(Competition, "sign_up_add")
def add(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = NamesForm(_sheet(competition), posted(request))
    return _ask(
        request,
        competition,
        title=_("Sign someone up"),
        text=_("A new name is added to the roster. If there is no place left, they go on the waiting list."),
        form=form,
        button=_("Sign them up"),
        save=lambda: joining.add_by_organiser(competition, form.names, actor(request)),
        done=_("They are on the list."),
    )


@page(Competition, "sign_up_remove")
def remove(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = RemovalForm(_sheet(competition), request.GET.getlist("entry"), posted(request))

    def save() -> None:
        with_players = form.cleaned_data["with_players"]
        if kept := organising.remove_entries(competition, form.ids, actor(request), with_players=with_players):
            message = _("Still on the roster, since they are in use: %(names)s.")
            messages.warning(request, message % {"names": ", ".join(map(str, kept))})

    return _ask(
        request,
        competition,
        title=_("Remove entries"),
        text=_("The waiting list moves up, and any results stay. To keep them from joining again, replace the link."),
        form=form,
        button=_("Remove them"),
        destructive=True,
        once=True,
        save=save,
        done=_("The entries have been removed."),
    )


@page(Competition, "sign_up_pairs")
def pairs(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = PairsForm(_sheet(competition), actor(request), posted(request))
    if form.ladder:
        text = _("The suggestion pairs the strongest with the weakest, by their ratings in %(name)s.")
        text %= {"name": form.ladder}
    else:
        text = _("This game has no ladder of players to balance the pairs by, so this is only a way to start.")
    return _ask(
        request,
        competition,
        title=_("Make pairs"),
        text=" ".join([_("Two people with the same number are a pair."), text]),
        form=form,
        button=_("Make these pairs"),
        once=True,
        save=lambda: organising.make_pairs(competition, form.pairs, actor(request)),
        done=_("The pairs have been made."),
        template="sign_ups/admin/pairs.html",
    )
