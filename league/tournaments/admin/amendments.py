"""Changing a published draw: late entries, replacements, swaps and absences."""

from collections.abc import Callable, Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.pages import actor, page, page_url
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import Group, Link
from league.core.models import Competition
from league.core.queries.previews import Change, Preview
from league.core.services.locks import locked, require_unfinished
from league.tournaments.forms.amendments import AbsenceForm, AfterTheDrawForm, LateEntryForm, ReplacementForm, SwapForm
from league.tournaments.queries.amendments import Consequences
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.fixtures import format_of, is_drawn_by_round
from league.tournaments.services import amendments, rulings
from ratings.errors import Refused

AFTER_THE_DRAW = Group(12, gettext_lazy("Changes to the draw"))


def amendment_links(tournament: Tournament) -> Iterator[Link]:
    def link(name: str, label: str, help: str) -> Link:
        return Link(label, page_url(tournament.competition, name), help, AFTER_THE_DRAW)

    is_by_round = is_drawn_by_round(tournament.ruleset)
    if tournament.is_drawn:
        yield link("late_entry", _("Add a late entrant"), _("The results so far stay."))
        yield link("replace_entrant", _("Replace an entrant"), _("Someone else takes over their matches."))
        yield link("swap", _("Swap pairings"), _("Two entrants change places."))
    has_rounds = not tournament.is_knockout and format_of(tournament.ruleset).shows_rounds
    if has_rounds and (tournament.is_drawn or (is_by_round and tournament.field)):
        yield link("absence", _("Mark someone absent"), _("For one round."))


def previewed(**details: Any) -> Question:
    """A question whose preview also lists the matches that would be added or dropped."""
    context: dict[str, Any] = {}

    def preview(change: Change) -> Preview:
        consequences = context["consequences"] = Consequences(change)
        return consequences.preview

    return Question(shortcut=preview, template="tournaments/admin/amendment.html", context=context, **details)


@page(Competition, "late_entry")
def late_entry(request: HttpRequest, competition: Competition) -> HttpResponse:
    tournament = amendments.drawn_tournament(competition)
    text = _("They get a fixture against everyone in their group.")
    if tournament.is_knockout:
        text = _("They are seeded last. That is possible only if it changes no match that has been played.")
    elif is_drawn_by_round(tournament.ruleset):
        text = _("They play from round %(number)s.") % {"number": tournament.latest_round + 1}
    done = _("They have been entered. You can take that back under “Rulings so far”.")
    return _amend(
        request, tournament, LateEntryForm, title=_("Add a late entrant"), text=text, button=_("Enter them"), done=done
    )


@page(Competition, "replace_entrant")
def replace_entrant(request: HttpRequest, competition: Competition) -> HttpResponse:
    return _amend(
        request,
        amendments.drawn_tournament(competition),
        ReplacementForm,
        title=_("Replace an entrant"),
        text=_("The newcomer takes over the matches that are still to be played. Results stay with whoever played."),
        button=_("Replace them"),
        done=_("The newcomer has taken their place."),
    )


@page(Competition, "swap")
def swap(request: HttpRequest, competition: Competition) -> HttpResponse:
    tournament = amendments.drawn_tournament(competition)
    text = _("Two entrants who have not played yet exchange their places in the draw.")
    if is_drawn_by_round(tournament.ruleset):
        text = _("Two entrants exchange their places in round %(number)s. Choose two opponents to swap their sides.")
        text %= {"number": tournament.latest_round}
    done = _("They have changed places. To undo that, swap them again.")
    shown = {_("Rounds drawn"): tournament.latest_round, _("Places changed so far"): _count_changes(competition)}
    return _amend(
        request,
        tournament,
        SwapForm,
        title=_("Swap pairings"),
        text=text,
        button=_("Swap them"),
        done=done,
        shown=shown,
    )


@page(Competition, "absence")
def absence(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_unfinished(competition)
    rulings.require_tournament(competition)
    form = AbsenceForm(Tournament(competition), actor(request), posted(request))
    if not form.fields["round"].choices:  # type: ignore[attr-defined]
        raise Refused(_("There is no round left to miss."))
    question = previewed(
        title=_("Mark someone absent"),
        text=_("They are left out of that round's draw. If it has been published, they forfeit their match."),
        competition=competition,
        form=form,
        once=True,
        propose=lambda: rulings.propose_rulings(competition, form.rulings()),
        button=_("Mark them absent"),
        save=lambda: rulings.make_rulings(competition, form.rulings(), actor(request)),
        done=_("They have been marked absent. You can take that back under “Rulings so far”."),
    )
    return ask(request, question)


def _count_changes(competition: Competition) -> int:
    return competition.audit_entries.filter(action="draw.amended").count() // 2


def _amend(
    request: HttpRequest, tournament: Tournament, form_class: Callable[..., AfterTheDrawForm], **wording: Any
) -> HttpResponse:
    competition, form = tournament.competition, form_class(tournament, actor(request), posted(request))
    if "newcomer" in form.fields:
        form.initial["newcomer"] = request.GET.get("newcomer")

    def save() -> None:
        with locked(competition):
            amendments.amend(form.propose(adds=True), actor(request))

    return ask(
        request, previewed(competition=competition, form=form, once=True, propose=form.propose, save=save, **wording)
    )
