"""A box league: small round robins, one above another, whose players move up and down between periods.

Boxes are counted from 0 here, and from 1 wherever a person reads them.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from math import comb
from typing import NamedTuple

from league.core.rules.ruleset import Ruleset
from league.tournaments.rules.fixtures import FixtureFormat, format_of
from league.tournaments.rules.formats.field import Group, Round, check_field
from league.tournaments.rules.formats.round_robin import check_size, schedule_group
from league.tournaments.rules.tables import Row
from ratings.errors import Refused
from ratings.translation import gettext as _

UP, DOWN = -1, 1

Order = Sequence[Sequence[int]]
"""Each box's entrants, best first."""


class Boxes(FixtureFormat):
    name = "boxes"
    own_settings = ("box_size", "legs")
    shows_rounds = False
    has_ranked_groups = True
    runs_in_periods = True
    usually_promoted = 2

    @staticmethod
    def title() -> str:
        return _("Boxes")

    @staticmethod
    def group_title(name: str) -> str:
        return _("Box %(name)s") % {"name": name}

    def describe(self) -> Iterator[str]:
        wording = _("The entrants are in boxes of about %(size)s, and Box 1 is the best.")
        yield wording % {"size": self.settings.box_size}
        wording = _("They arrange their own matches, in any order. Times each pair in a box meets: %(count)s.")
        yield wording % {"count": self.settings.legs}
        if self.settings.promoted:
            yield _("When the period ends, the top of each box go up, and as many come down. At most half a box moves.")
        yield _("Whoever has played no match drops out, which saves someone else in their box from going down.")
        yield _("Newcomers start in the next period, by their rating or else at the bottom.")
        yield _("To keep the boxes even, more or fewer may have to move.")

    def count_promoted(self, sizes: Sequence[int]) -> list[int]:
        return promotion_places(sizes, self.settings.promoted)

    def draw(self, field: Sequence[int], table: Sequence[Row], earlier: Sequence[Round]) -> list[Group]:
        check_field(field)
        return self.schedule(fill([Claim(who, 0) for who in field], self.settings.box_size))

    def schedule(self, boxes: Order) -> list[Group]:
        """Rounds are never shown, but they keep a timetable or a late entry from clashing."""
        check_size(self.settings.legs * sum(comb(len(box), 2) for box in boxes))
        return [Group(box, schedule_group(box, self.settings.legs)) for box in boxes]


def has_boxes(ruleset: Ruleset) -> bool:
    return issubclass(format_of(ruleset), Boxes)


class Claim(NamedTuple):
    """The box that someone has earned. Claims are listed best first."""

    entrant: int
    box: int
    weakness: int = 0
    """If their box is too full, the weakest claim gives way first."""


def promotion_places(sizes: Sequence[int], promoted: int) -> list[int]:
    """For each box. Nobody can be in both a promotion and a relegation place."""
    return [0, *(min(promoted, above // 2, own // 2) for above, own in pairwise(sizes))]


def moves(order: Order, promoted: int, leavers: Collection[int] = ()) -> dict[int, int]:
    """Who goes `UP` or `DOWN`. Each leaver takes up one of their box's relegation places."""
    staying = [[who for who in box if who not in leavers] for box in order]
    rising = [box[:count] for box, count in zip(staying, promotion_places([*map(len, order)], promoted), strict=False)]
    found = {who: UP for box in rising for who in box}
    for box, left, arriving in zip(order, staying, rising[1:], strict=False):
        count = max(0, len(arriving) - (len(box) - len(left)))
        found |= dict.fromkeys(left[len(left) - count :], DOWN)
    return found


def earned(order: Order, promoted: int, leavers: Collection[int] = ()) -> list[Claim]:
    """Within a box, those who came down are listed first, and those who came up last."""
    moving = moves(order, promoted, leavers)
    claims = []
    for number, box in enumerate(order):
        for place, who in enumerate(each for each in box if each not in leavers):
            step = moving.get(who, 0)
            # Nobody should go down two boxes, or lose a promotion, while someone from mid-table could make room.
            is_safe = step == DOWN or (number == 0 and place < promoted)
            claims.append(Claim(who, number + step, 0 if is_safe else 2 if step == UP else 3))
    return sorted(claims, key=lambda claim: claim.box)


def with_newcomers(claims: Sequence[Claim], newcomers: Sequence[int], ratings: Mapping[int, float]) -> list[Claim]:
    """A newcomer who is outrated by a third of the rated entrants starts a third of the way down."""
    known = [ratings[each.entrant] for each in claims if each.entrant in ratings]
    rated = sorted((who for who in newcomers if who in ratings), key=ratings.__getitem__, reverse=True)
    bottom = max((each.box for each in claims), default=0)
    spots: list[tuple[float, Claim]] = list(enumerate(claims))
    for who in dict.fromkeys([*rated, *newcomers]):
        ahead = sum(each >= ratings[who] for each in known) if who in ratings else len(known)
        spot = len(claims) * ahead // len(known) if known else len(claims)
        spots.append((spot - 0.5, Claim(who, claims[spot].box, 1) if claims[spot:] else Claim(who, bottom, 4)))
    return [claim for _spot, claim in sorted(spots, key=lambda each: each[0])]


def count_boxes(entrants: int, size: int) -> int:
    """Whichever number gives boxes closest to `size`. Of two, the one that gives more matches."""
    fewer = max(1, entrants // size)
    return min(fewer, fewer + 1, key=lambda count: abs(entrants - size * count) / count)


def fill(claims: Sequence[Claim], size: int) -> list[list[int]]:
    """Boxes whose sizes differ by at most one, each as close to what was earned as that allows."""
    count = count_boxes(len(claims), size)
    least, spare = divmod(len(claims), count)
    waiting, boxes = list(claims), []
    for number in range(count):
        due = [each for each in waiting if each.box <= number]
        is_larger = spare > 0 and (len(due) > least or spare == count - number)
        room, spare = least + is_larger, spare - is_larger
        queue = sorted(due, key=lambda each: (each.box, each.weakness)) if len(due) > room else waiting
        taken = set(queue[:room])
        boxes.append([each.entrant for each in waiting if each in taken])
        waiting = [each for each in waiting if each not in taken]
    return boxes


def rearranged(boxes: Order, changes: Mapping[int, int | None]) -> list[list[int]]:
    """Put some entrants in other boxes, or with `None` in none. An emptied box is closed up."""
    wanted = box_of(boxes) | dict(changes)
    numbers = sorted({each for each in wanted.values() if each is not None})
    found = [[who for who in wanted if wanted[who] == number] for number in numbers]
    for number, box in zip(numbers, found, strict=True):
        if len(box) < 2:
            raise Refused(_("Box %(number)s would have only one entrant.") % {"number": number + 1})
    check_field([who for box in found for who in box])
    return found


def box_of(boxes: Order) -> dict[int, int | None]:
    return {who: number for number, box in enumerate(boxes) for who in box}


def number_of(box: int | None) -> int | None:
    return None if box is None else box + 1
