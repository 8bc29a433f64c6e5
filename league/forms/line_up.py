"""Who played, as the reporting form builds it up tap by tap. It travels as `side1=ID&side1=ID&side2=ID`."""

from collections.abc import Sequence
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import QueryDict

from league.models import Competition, Player
from league.queries.opponents import fairest_teams
from league.rules.ids import is_id
from ratings.events import Side
from ratings.validity import MAX_SIDE_SIZE


def line_up_query(sides: Sequence[Side]) -> str:
    return urlencode({f"side{number}": side.players for number, side in enumerate(sides, start=1)}, doseq=True)


def with_sides(data: QueryDict, sides: Sequence[Side]) -> QueryDict:
    """`data` with exactly these line-ups, each where most of its players stood, so that it keeps its score."""
    data, left = data.copy(), [[str(pk) for pk in side.players] for side in sides]
    for button in ("add", "drop", "choose", "fairest"):
        data.pop(button, None)
    for name in [f"side{number}" for number in range(1, len(sides) + 1)]:
        stood = set(data.getlist(name))
        shared = [len(stood.intersection(players)) for players in left]
        data.setlist(name, left.pop(shared.index(max(shared))))
    return data


class LineUp:
    """Any id that is not among `known` is dropped. Sides are numbered from 1."""

    def __init__(self, competition: Competition, known: QuerySet[Player], data: QueryDict) -> None:
        self.competition, self.data = competition, data
        self.most_sides = competition.ruleset.engine.most_sides
        sent = [self._numbers(f"side{number}") for number in range(1, self.most_sides + 1)]
        self._unplaced = known.in_bulk([*self._numbers("add"), *(pk for side in sent for pk in side)])
        self.sides = [self._take(side) for side in sent]
        # A side that was asked for stays open while the user searches.
        is_searching = data.keys().isdisjoint(["add", "drop", "fairest"]) and bool(data.get("q") or "find" in data)
        self.chosen_side = self._side_number("choose") or (self._side_number("to") if is_searching else None)
        self._apply_buttons()
        while len(self.sides) > max(2, self.chosen_side or 0) and not self.sides[-1]:
            self.sides.pop()

    @property
    def players(self) -> list[Player]:
        return [player for side in self.sides for player in side]

    @property
    def unplayed_sides(self) -> list[Side]:
        return [Side(tuple(player.pk for player in side), 1) for side in self.sides]

    @property
    def is_playable(self) -> bool:
        return all(self.sides)

    @property
    def can_add_side(self) -> bool:
        return len(self.sides) < self.most_sides and self.is_playable

    @property
    def can_be_balanced(self) -> bool:
        count = len(self.players)
        return self.competition.is_rated and not any(self.sides[2:]) and count >= 4 and count % 2 == 0

    def side_to_fill(self, usual_size: int) -> int | None:
        """The one asked for, or else the first that looks short."""
        if self.chosen_side:
            return self.chosen_side
        sizes = [len(side) for side in self.sides]
        enough = max(sizes) if all(sizes) else max(usual_size, *sizes)
        return next((number for number, size in enumerate(sizes, start=1) if size < enough), None)

    def _apply_buttons(self) -> None:
        leaving = self._numbers("drop")
        self.sides = [[player for player in side if player.pk not in leaving] for side in self.sides]
        if number := self._side_number("to"):
            self.sides[number - 1] += self._take(self._numbers("add"))
        if "fairest" in self.data and self.can_be_balanced:
            self.sides[:2] = fairest_teams(self.competition, self.players)

    def _take(self, ids: Sequence[int]) -> list[Player]:
        return [self._unplaced.pop(pk) for pk in ids if pk in self._unplaced]

    def _side_number(self, name: str) -> int | None:
        return next((number for number in self._numbers(name) if 1 <= number <= self.most_sides), None)

    def _numbers(self, name: str) -> list[int]:
        return [int(each) for each in self.data.getlist(name)[:MAX_SIDE_SIZE] if is_id(each)]
