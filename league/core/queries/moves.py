"""How a table would differ from the published one: how many would move, and the largest moves."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from django.db.models import QuerySet, Value

from league.core.models import Player
from league.core.queries.rows import Row, ranks_from
from league.core.queries.standings import Standings
from league.core.rules.previews import Move, Moves, Position, moves_between
from league.infra.batches import batches

MOST_MOVES = 50


def positions_of(rows: Iterable[Row]) -> list[Position]:
    return [Position(row.player.pk, row.rating, row.rank) for row in rows]


def compare_tables(old: Iterable[Row], new: Iterable[Row]) -> Moves:
    moves = moves_between(positions_of(old), positions_of(new))
    return Moves(_largest(moves), len(moves))


class ChangedStandings(Standings):
    """The published table of a ladder, with some players' rows replaced.

    Everyone else keeps their rating, so their places follow from how many hold each rating, without reading them.
    """

    def with_rows(self, rows: Sequence[Row], players: Collection[int] | None = None) -> Moves:
        """`rows` take the place of `players`, by default of everyone. Their own ranks are not looked at."""
        holders = self._ranked_holders
        old_ranks = self._ranks
        everyone = self._listed.order_by()
        parts = [everyone] if players is None else [everyone.filter(player__in=each) for each in batches([*players])]
        old = [each for part in parts for each in _positions(part, old_ranks)]

        staying = holders - Counter(each.rating for each in old if each.rank)
        new_ranks = ranks_from(staying + Counter(row.rating for row in rows if not row.unranked))
        new = [Position(row.player.pk, row.rating, None if row.unranked else new_ranks[row.rating]) for row in rows]
        moves = moves_between(old, new)
        displaced = sorted((rating for rating in staying if old_ranks[rating] != new_ranks[rating]), reverse=True)
        total = len(moves) + sum(staying[rating] for rating in displaced)

        if displaced and sum(move.points != 0 for move in moves) < MOST_MOVES:
            # Fill the rest of the list with the highest players whose place changes but whose rating does not.
            ratings, replaced = set(displaced[:MOST_MOVES]), {each.player for each in old}
            nearby = self._listed.filter(has_rank=Value(True), shown__in=ratings)
            enough = MOST_MOVES + sum(each.rating in ratings for each in old)
            others = (each for each in _positions(nearby[:enough], old_ranks) if each.player not in replaced)
            moves += [Move(each, each._replace(rank=new_ranks[each.rating])) for each in others]
        return Moves(_largest(_contenders(moves)), total)


def _positions(listed: QuerySet, ranks: dict[int, int]) -> list[Position]:
    found = listed.values_list("player_id", "shown", "has_rank")
    return [Position(player, rating, ranks[rating] if has_rank else None) for player, rating, has_rank in found]


def _contenders(moves: list[Move]) -> list[Move]:
    """The moves that could be among the largest, in table order. That order needs names, so only theirs are read."""
    moves = sorted(moves, key=lambda move: (_size(move), _height(move)))
    if len(moves) > MOST_MOVES:
        last = _size(moves[MOST_MOVES - 1]), _height(moves[MOST_MOVES - 1])
        moves = [move for move in moves if (_size(move), _height(move)) <= last]
    names, ids = Player.objects.values_list("pk", "key"), [move.latest.player for move in moves]
    keys = {pk: key for batch in batches(ids) for pk, key in names.filter(pk__in=batch)}
    return sorted(moves, key=lambda move: (_height(move), keys[move.latest.player]))


def _largest(moves: list[Move]) -> list[Move]:
    """The largest moves, in their original order, which also breaks ties."""
    largest = set(sorted(moves, key=_size)[:MOST_MOVES])
    return [move for move in moves if move in largest]


def _size(move: Move) -> tuple[bool, int]:
    """A sort key for how large a move is. Joining or leaving the table counts as the largest."""
    points = move.points
    return points is not None, -abs(points or 0)


def _height(move: Move) -> tuple[bool, bool, int]:
    latest = move.latest
    return move.new is None, latest.rank is None, -latest.rating
