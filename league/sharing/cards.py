"""What the picture of a shared link says. Each is about one public competition, and is the same for everyone."""

from collections.abc import Sequence
from itertools import groupby, islice
from typing import NamedTuple

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from league.core.models import Competition, Event, Player
from league.core.queries.profiles import profile
from league.core.queries.results import Lineup, Listed, SetScore
from league.core.queries.rows import Row
from league.core.queries.standings import standings_of
from league.core.tags import record, score
from league.core.views.wording.shared import signed, write_points
from league.infra.humanize import decimal, ordinal
from league.tournaments.queries.close_ups import CloseUp, close_ups
from league.tournaments.queries.placings import Placing
from league.tournaments.queries.state import Tournament

WIDTH, HEIGHT = 1200, 630
MOST_LINES, MOST_GROUPS, BRACKET_ROUNDS = 5, 2, 3


class Line(NamedTuple):
    players: list[Player]
    rank: int | None
    note: str
    figure: str
    sets: Sequence[SetScore] = ()
    won: bool = False


class Tables(NamedTuple):
    groups: list[tuple[str, list[Line]]]
    """Each has a title, if there are several."""


class Scoreboard(NamedTuple):
    sides: list[Line]
    footnote: str


class Figures(NamedTuple):
    figures: list[tuple[str, str]]
    """A label and its value."""
    player: Player | None = None
    ratings: Sequence[int] = ()


class Card(NamedTuple):
    title: str
    subtitle: str
    body: Tables | Scoreboard | Figures | CloseUp | str


def progress_of(competition: Competition) -> str:
    if not (count := competition.match_count):
        return _("No results yet")
    if competition.is_finished:
        words = ngettext("Finished after %(count)s match", "Finished after %(count)s matches", count)
    else:
        words = ngettext("%(count)s match played", "%(count)s matches played", count)
    return words % {"count": count}


def status_of(match: Listed) -> str:
    """Empty for a result that counts as usual."""
    event = match.event
    if event.is_void:
        return _("Void")
    if event.status == Event.Status.REPORTED:
        return _("Unconfirmed")
    return "" if event.status == Event.Status.FINAL else str(event.get_status_display())


def competition_card(competition: Competition) -> Card:
    subtitle = progress_of(competition)
    if competition.mode == Competition.Mode.KNOCKOUT and (tournament := Tournament(competition)).is_drawn:
        if champion := tournament.players.get(tournament.knockout.bracket.champion or 0):
            subtitle = _("%(name)s is the champion") % {"name": champion.name}
        return Card(competition.name, subtitle, close_ups(tournament, BRACKET_ROUNDS)[0])
    rows = standings_of(competition)[: None if competition.is_tournament else MOST_LINES]
    runs = groupby(rows, lambda row: row.group_title if isinstance(row, Placing) else "")
    groups = [(title, [_table_line(competition, row) for row in islice(run, MOST_LINES)]) for title, run in runs]
    if not groups:
        return Card(competition.name, "", subtitle)
    return Card(competition.name, subtitle, Tables(groups[:MOST_GROUPS]))


def match_card(competition: Competition, match: Listed) -> Card:
    is_played = match.event.status != Event.Status.SCHEDULED
    day = date_format(timezone.localdate(match.event.at)) if is_played else ""
    subtitle = " · ".join(filter(None, [status_of(match), match.unusual_outcome, day]))

    def line(side: Lineup, sets: Sequence[SetScore] = ()) -> Line:
        if not is_played:
            return Line(side.players, None, "", "")
        figure = score(side.score, competition) if match.has_scores else _verdict(side) if len(match.sides) == 2 else ""
        change = " … ".join(map(signed, side.changes))
        return Line(side.players, side.place, change, figure, sets, side.won and not match.event.is_void)

    if len(match.sides) != 2:
        return Card(competition.name, subtitle, Tables([("", [line(side) for side in match.in_order[:MOST_LINES]])]))
    sides = [line(*each) for each in match.scoreboard] or [line(side) for side in match.sides]
    return Card(competition.name, subtitle, Scoreboard(sides, match.decider))


def player_card(competition: Competition, player: Player) -> Card:
    row = standings_of(competition).of([player.pk]).get(player.pk)
    if row is None:
        return Card(player.name, competition.name, Figures([(_("Played"), "0")], player))
    rank, is_still_in = _rank(competition, row), isinstance(row, Placing) and row.still_in
    figures = [(_("Rank"), _("Still in") if is_still_in else ordinal(rank) or "–")]
    if figure := _figure(competition, row):
        per_match = isinstance(row, Placing) and row.line.per_match is not None
        figures.append((_("Rating") if competition.is_rated else _("Per match") if per_match else _("Points"), figure))
    figures.append((_("W–D–L"), record(row.state)))
    readings = profile(player, competition).readings if competition.is_rated else []
    return Card(player.name, competition.name, Figures(figures, player, [each.rating for each in readings]))


def _verdict(side: Lineup) -> str:
    if side.won:
        return pgettext("verdict on one side", "Won")
    return pgettext("verdict on one side", "Drew") if side.result else pgettext("verdict on one side", "Lost")


def _table_line(competition: Competition, row: Row) -> Line:
    return Line([row.player], _rank(competition, row), record(row.state), _figure(competition, row))


def _rank(competition: Competition, row: Row) -> int | None:
    """Before a league's first result everyone is level, and nobody has earned a medal."""
    return None if competition.is_tournament and not competition.match_count else row.rank


def _figure(competition: Competition, row: Row) -> str:
    """What the table is ordered by. A knockout and a challenge ladder have no such number."""
    if competition.mode != Competition.Mode.LEAGUE:
        return str(row.rating) if competition.is_rated else ""
    if isinstance(row, Placing) and row.line.per_match is not None:
        return decimal(f"{float(row.line.per_match):.2f}")
    return write_points(row.rating, competition.ruleset.scoring)
