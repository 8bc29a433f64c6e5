"""A Swiss round by round: each entrant's opponent, side and result."""

from collections.abc import Mapping, Sequence

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from league.core.rules.sports import Scoring
from league.tournaments.queries.placings import Placings
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import Turn, cards_of
from league.tournaments.rules.fixtures import format_of
from ratings.events import DRAW, LOSS, WIN

LOOKS: Mapping[float | None, str] = {WIN: "win", DRAW: "draw", LOSS: "loss", None: ""}


def has_wall_chart(tournament: Tournament) -> bool:
    format = format_of(tournament.ruleset)
    return format.is_drawn_by_round and not format.changes_partners and tournament.is_drawn


def wall_chart(tournament: Tournament) -> str:
    rows, scoring = list(Placings(tournament)), tournament.ruleset.scoring
    numbers = {row.player.pk: number for number, row in enumerate(rows, 1)}
    cards = cards_of(tournament, numbers)
    context = {
        "competition": tournament.competition,
        "rounds": range(1, tournament.latest_round + 1),
        "lines": [(row, _cells(cards[row.player.pk], numbers, scoring)) for row in rows],
    }
    return render_to_string("tournaments/wall_chart.html", context)


def colour_mark(scoring: Scoring, is_first: bool) -> str:
    """A white or a black square, in a game whose first side has White."""
    if scoring.first_side != "white":
        return ""
    look, name = ("white", _("White")) if is_first else ("black", _("Black"))
    return format_html('<span class="colour {0}" role="img" aria-label="{1}" title="{1}"></span>', look, name)


def _cells(turns: Sequence[Turn], numbers: Mapping[int, int], scoring: Scoring) -> str:
    return format_html_join("", "<td>{}</td>", ([_cell(turn, numbers, scoring)] for turn in turns))


def _cell(turn: Turn, numbers: Mapping[int, int], scoring: Scoring) -> str:
    if turn.kind == "none":
        return ""
    result = _result(turn, scoring)
    if turn.opponent is None:
        why = _("Bye") if turn.kind == "bye" else pgettext("missed a round", "Out")
        return format_html("<span><small>{}</small> {}</span>", why, result)
    side = "" if turn.kind == "forfeit" else colour_mark(scoring, turn.is_first)
    if turn.kind == "match" and scoring.first_side == "home":
        side = pgettext("at home", "h") if turn.is_first else pgettext("away", "a")
    address = reverse("match", args=[turn.match])
    cell = '<a class="{}" href="{}"><small>{}{}</small> {}</a>'
    return format_html(cell, LOOKS[turn.verdict], address, numbers[turn.opponent], side, result)


def _result(turn: Turn, scoring: Scoring) -> str:
    if turn.verdict is None:
        return ""
    if turn.kind == "forfeit":
        return "+" if turn.verdict == WIN else "−"
    if scoring.first_side == "white":
        return {WIN: "1", DRAW: "½", LOSS: "0"}[turn.verdict]
    return {WIN: pgettext("won", "W"), DRAW: pgettext("drew", "D"), LOSS: pgettext("lost", "L")}[turn.verdict]
