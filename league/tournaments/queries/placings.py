"""A tournament's standings, in the shape of a ladder's, so that commands, previews and the API need no second path."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, Literal, cast

from django.utils.translation import gettext as _

from league.core.models import Competition, LedgerRow, Player
from league.core.queries.roster import plain_search
from league.core.queries.rows import Row
from league.core.rules.ruleset import Ruleset
from league.tournaments.queries.results import final_matches, outcomes_of, recounted_totals, result_of, stored_totals
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import tables_of
from league.tournaments.rules import tables
from league.tournaments.rules.fixtures import format_of
from league.tournaments.rules.formats import Section
from ratings.events import exact
from ratings.state import State

COLUMNS = (
    "rank", "name", "points", "played", "won", "drawn", "lost",
    "score_for", "score_against", "score_difference", "group", "tiebreak", "games_for", "games_against",
)  # fmt: skip
PER_MATCH = "points_per_match"
"""A further column, in a table that is ranked by it."""


@dataclass(slots=True, kw_only=True)
class Placing(Row):
    """Its `rating` is the figure that the table shows: points or, in a knockout, ties won."""

    line: tables.Row
    group: str
    """Empty unless there are several."""
    group_title: str
    still_in: bool
    """In a knockout. Until they are out, their rank is the best place that is open to them."""

    def facts(self) -> dict[str, Any]:
        tally, split = self.line.tally, self.line.split
        values = (
            self.rank, self.player.name, self.rating, tally.played, tally.won, tally.drawn, tally.lost,
            tally.score_for, tally.score_against, tally.score_difference,
            self.group or None, split.by if split else None, tally.games_for, tally.games_against,
        )  # fmt: skip
        facts: dict[str, Any] = dict(zip(COLUMNS, values, strict=True))
        return facts if self.line.per_match is None else facts | {PER_MATCH: exact(self.line.per_match)}


class Placings:
    """Group after group, each best first."""

    def __init__(self, tournament: Tournament, search: str = "") -> None:
        groups = [_bracket_lines(tournament)] if tournament.is_knockout else tables_of(tournament)
        self.groups = [
            [_placing(tournament, line, group_name(index, len(groups), tournament.ruleset)) for line in lines]
            for index, lines in enumerate(groups)
        ]
        wanted = plain_search(search)
        self._found = [row for group in self.groups for row in group if wanted in row.player.plain_key]

    def count(self) -> int:
        return len(self._found)

    def __getitem__(self, part: slice) -> list[Row]:
        return list(self._found[part])

    def __iter__(self) -> Iterator[Placing]:
        return iter(self._found)

    def of(self, players: Iterable[int]) -> dict[int, Row]:
        wanted = set(players)
        return {row.player.pk: row for row in self._found if row.player.pk in wanted}


def group_name(index: int, count: int, ruleset: Ruleset) -> str:
    if format_of(ruleset).has_ranked_groups:
        return str(index + 1)
    if count == 1:
        return ""
    return ascii_uppercase[index] if count <= len(ascii_uppercase) else str(index + 1)


def group_title(name: str, ruleset: Ruleset) -> str:
    return name and format_of(ruleset).group_title(name)


def _placing(tournament: Tournament, line: tables.Row, group: str) -> Placing:
    # The core only shows and compares a table's ratings, so a fraction does no harm.
    points = cast(int, line.points)
    state = State(points, points, played=line.tally.played, won=line.tally.won, drawn=line.tally.drawn)
    player = tournament.players[line.entrant]
    still_in = bool(tournament.nodes and line.rank) and player.pk not in tournament.knockout.bracket.places
    unranked: Literal["", "placement"] = "placement" if line.matches_short else ""
    row, title = (player, state, points, None, unranked, None, None, line.rank), group_title(group, tournament.ruleset)
    return Placing(*row, line=line, group=group, group_title=title, still_in=still_in)


def _bracket_lines(tournament: Tournament) -> list[tables.Row]:
    ranks: dict[int, int] = {}
    if tournament.is_drawn:
        bracket = tournament.knockout.bracket
        for_third = {
            pk for tie in bracket.ties.values() if tie.node.section == Section.THIRD_PLACE for pk in tie.entrants
        }
        ranks = {pk: 3 if pk in for_third else 1 for pk in bracket.entrants} | bracket.places
    undone = {game.id for game in tournament.undone}
    played = (game for game in tournament.games if tournament.counts(game) and game.id not in undone)
    results = (result_of(game.id, game.sides, tournament.ruleset.outcome(game.outcome_id or 0)) for game in played)
    tallies = tables.Totals(tables.points_of(tournament.ruleset)).add(results).tallies()
    lines = [
        tables.Row(pk, ranks.get(pk), tallies[pk].won, tallies[pk], 0, 0, pk in tournament.withdrawals)
        for pk in tournament.field
    ]
    return sorted(lines, key=lambda line: (line.rank is None, line.rank or 0, -line.points))


def tournament_differences(competition: Competition) -> Iterator[str]:
    tournament = Tournament(competition)
    if competition.standings.exists() or LedgerRow.objects.filter(event__competition=competition).exists():
        yield _("It has ratings, which it should not.")
    if (played := final_matches(competition).count()) != competition.match_count:
        yield _("It has %(played)s matches, but shows %(shown)s.") % {
            "played": played,
            "shown": competition.match_count,
        }
    if not tournament.is_knockout:
        rules = competition.ruleset
        stored, due = (
            {(player, outcome.id, worth, *counts) for player, outcome, worth, counts in totals}
            for totals in (stored_totals(competition, outcomes_of(rules)), recounted_totals(competition, rules))
        )
        for player in Player.objects.in_bulk({line[0] for line in stored ^ due}).values():
            yield _("%(name)s: the stored totals do not follow from the matches.") % {"name": player}
    for game in tournament.knockout.lapsed if tournament.nodes else ():
        yield _("Match %(id)s is between entrants who do not meet there.") % {"id": game.id}
    if competition.is_finished:
        archived = dict(competition.final_places.values_list("player_id", "rank"))
        for row in Placings(tournament):
            if (place := archived.get(row.player.pk)) != row.rank:
                facts = {"name": row.player, "archived": place, "due": row.rank}
                yield _("%(name)s: the archive has place %(archived)s, but the results give %(due)s.") % facts
