"""How a table would differ from the published one: how many would move, and the largest moves."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from django.db.models import QuerySet, Value

from league.core.models import Player
from league.core.queries.rows import Row, ranks_from
from league.core.queries.standings import Standings
from league.core.rules.previews import Position, Shift, Shifts, shifts_between
from league.infra.batches import batches

MOST_MOVES = 50


def positions_of(rows: Iterable[Row]) -> list[Position]:
    return [Position(row.player.pk, row.rating, row.rank) for row in rows]


def compare_tables(old: Iterable[Row], new: Iterable[Row]) -> Shifts:
    shifts = shifts_between(positions_of(old), positions_of(new))
    return Shifts(_largest(shifts), len(shifts))


class Reshuffle(Standings):
    """The published table of a ladder, with some players' rows replaced.

    Everyone else keeps their rating, so their places follow from how many hold each rating, without reading them.
    """

    def with_rows(self, rows: Sequence[Row], players: Collection[int] | None = None) -> Shifts:
        """`rows` take the place of `players`, by default of everyone. Their own ranks are not looked at."""
        holders = self._ranked_holders
        old_ranks = self._ranks
        everyone = self._listed.order_by()
        parts = [everyone] if players is None else [everyone.filter(player__in=each) for each in batches([*players])]
        old = [each for part in parts for each in _positions(part, old_ranks)]

        staying = holders - Counter(each.rating for each in old if each.rank)
        new_ranks = ranks_from(staying + Counter(row.rating for row in rows if not row.unranked))
        new = [Position(row.player.pk, row.rating, None if row.unranked else new_ranks[row.rating]) for row in rows]
        shifts = shifts_between(old, new)
        displaced = sorted((rating for rating in staying if old_ranks[rating] != new_ranks[rating]), reverse=True)
        total = len(shifts) + sum(staying[rating] for rating in displaced)

        if displaced and sum(shift.points != 0 for shift in shifts) < MOST_MOVES:
            # Fill the rest of the list with the highest players whose place changes but whose rating does not.
            ratings, replaced = set(displaced[:MOST_MOVES]), {each.player for each in old}
            nearby = self._listed.filter(has_rank=Value(True), shown__in=ratings)
            enough = MOST_MOVES + sum(each.rating in ratings for each in old)
            others = (each for each in _positions(nearby[:enough], old_ranks) if each.player not in replaced)
            shifts += [Shift(each, each._replace(rank=new_ranks[each.rating])) for each in others]
        return Shifts(_largest(_contenders(shifts)), total)


def _positions(listed: QuerySet, ranks: dict[int, int]) -> list[Position]:
    found = listed.values_list("player_id", "shown", "has_rank")
    return [Position(player, rating, ranks[rating] if has_rank else None) for player, rating, has_rank in found]


def _contenders(shifts: list[Shift]) -> list[Shift]:
    """The moves that could be among the largest, in table order. That order needs names, so only theirs are read."""
    shifts = sorted(shifts, key=lambda shift: (_size(shift), _height(shift)))
    if len(shifts) > MOST_MOVES:
        last = _size(shifts[MOST_MOVES - 1]), _height(shifts[MOST_MOVES - 1])
        shifts = [shift for shift in shifts if (_size(shift), _height(shift)) <= last]
    names, ids = Player.objects.values_list("pk", "key"), [shift.latest.player for shift in shifts]
    keys = {pk: key for batch in batches(ids) for pk, key in names.filter(pk__in=batch)}
    return sorted(shifts, key=lambda shift: (_height(shift), keys[shift.latest.player]))


def _largest(shifts: list[Shift]) -> list[Shift]:
    """The largest moves, in their original order, which also breaks ties."""
    largest = set(sorted(shifts, key=_size)[:MOST_MOVES])
    return [shift for shift in shifts if shift in largest]


def _size(shift: Shift) -> tuple[bool, int]:
    """A sort key for how large a move is. Joining or leaving the table counts as the largest."""
    points = shift.points
    return points is not None, -abs(points or 0)


def _height(shift: Shift) -> tuple[bool, bool, int]:
    latest = shift.latest
    return shift.new is None, latest.rank is None, -latest.rating
