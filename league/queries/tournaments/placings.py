"""A tournament's standings, in the shape of a ladder's, so that commands, previews and the API need no second path."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from string import ascii_uppercase

from league.queries.roster import plain_search
from league.queries.rows import Row
from league.queries.tournaments.results import result_of
from league.queries.tournaments.state import Tournament
from league.queries.tournaments.tables import tables_of
from league.rules import tables
from league.rules.formats import Section
from ratings.state import State

COLUMNS = (
    "rank", "name", "points", "played", "won", "drawn", "lost",
    "score_for", "score_against", "score_difference", "group", "tiebreak",
)  # fmt: skip


@dataclass(slots=True, kw_only=True)
class Placing(Row):
    """Its `rating` is the figure that the table shows: points or, in a bracket, ties won."""

    line: tables.Row
    group: str
    """Empty unless there are several."""
    still_in: bool
    """In a bracket. Until they are out, their rank is the best place that is open to them."""

    def facts(self) -> dict[str, str | int | None]:
        tally, split = self.line.tally, self.line.split
        values = (
            self.rank, self.player.name, self.rating, tally.played, tally.won, tally.drawn, tally.lost,
            tally.score_for, tally.score_against, tally.score_difference,
            self.group or None, split.by if split else None,
        )  # fmt: skip
        return dict(zip(COLUMNS, values, strict=True))


class Placings:
    """Group after group, each best first."""

    columns = COLUMNS

    def __init__(self, tournament: Tournament, search: str = "") -> None:
        groups = [_bracket_lines(tournament)] if tournament.is_bracket else tables_of(tournament)
        self.groups = [
            [_placing(tournament, line, group_name(index, len(groups))) for line in lines]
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


def group_name(index: int, count: int) -> str:
    if count == 1:
        return ""
    return ascii_uppercase[index] if count <= len(ascii_uppercase) else str(index + 1)


def _placing(tournament: Tournament, line: tables.Row, group: str) -> Placing:
    state = State(line.points, line.points, played=line.tally.played, won=line.tally.won, drawn=line.tally.drawn)
    player = tournament.players[line.entrant]
    still_in = bool(tournament.nodes) and player.pk not in tournament.knockout.bracket.places
    return Placing(
        player, state, line.points, None, "", None, None, line.rank, line=line, group=group, still_in=still_in
    )


def _bracket_lines(tournament: Tournament) -> list[tables.Row]:
    ranks: dict[int, int] = {}
    if tournament.is_drawn:
        bracket = tournament.knockout.bracket
        for_third = {
            pk for tie in bracket.ties.values() if tie.node.section == Section.THIRD_PLACE for pk in tie.entrants
        }
        ranks = {pk: 3 if pk in for_third else 1 for pk in bracket.seeds} | bracket.places
    undone = {game.id for game in tournament.undone}
    played = (game for game in tournament.games if tournament.counts(game) and game.id not in undone)
    results = (result_of(game.id, game.sides, tournament.ruleset.outcome(game.outcome_id or 0)) for game in played)
    tallies = tables.Totals().add(results).tallies(0)
    lines = [
        tables.Row(pk, ranks.get(pk), tallies[pk].won, tallies[pk], 0, 0, pk in tournament.withdrawals)
        for pk in tournament.field
    ]
    return sorted(lines, key=lambda line: (line.rank or 0, -line.points))
