"""A challenge ladder: who may challenge whom, and the list that follows from everything that has happened."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from league.core.rules.kinds import KindSettings
from ratings.settings import setting

MAX_ENTRANTS = 1000
MOVES_KEPT = 10
YEAR = timedelta(days=365)


@dataclass(frozen=True)
class ChallengeSettings(KindSettings):
    name = "challenge"
    has_figure = False
    is_one_against_one = True
    takes_free_reports = False

    reach: int = setting(3, 1, MAX_ENTRANTS)
    move: str = setting("insert", choices=("insert", "swap"))
    days_to_accept: int = setting(3, 1, 365)
    days_to_play: int = setting(14, 1, 365)
    holiday_days: int = setting(60, 0, 365)

    @property
    def needs_a_draw(self) -> bool:
        return False


KINDS = (ChallengeSettings,)


class Result(NamedTuple):
    at: datetime
    match: int
    players: tuple[int, int]
    places: tuple[int, int]
    """1 for a win or a draw, and 2 for a loss. If neither turned up, both have 2."""
    is_forfeit: bool = False


class Notice(NamedTuple):
    """Anything other than a result that bears on the list. Its `kind` is start, join, leave, place or holiday."""

    at: datetime
    kind: str
    player: int
    place: int | None = None
    until: datetime | None = None


Happening = Result | Notice
Cause = Literal["joined", "left", "placed", "won", "lost", "passed", "shifted", "closed_up"]
"""The last three are for bystanders: `other` won from below them, was placed by an organiser, or left."""


class Move(NamedTuple):
    at: datetime
    cause: Cause
    before: int | None
    after: int | None
    other: int | None = None
    other_place: int | None = None
    """Where the other player stood before."""
    match: int | None = None
    is_forfeit: bool = False

    @property
    def gained(self) -> int:
        return self.before - self.after if self.before and self.after else 0


Moves = tuple[Move, ...]


class Shift(NamedTuple):
    """Where a result's two players stood, in the order of its sides."""

    first_before: int
    second_before: int
    first_after: int
    second_after: int

    def moves(self, result: Result) -> Iterator[tuple[int, Move]]:
        """Each player with their move, if the result moved them."""
        for own, other in (0, 1), (1, 0):
            if self[own] != self[own + 2]:
                cause: Cause = "won" if result.places[own] == 1 else "lost"
                facts = (result.players[other], self[other], result.match, result.is_forfeit)
                yield result.players[own], Move(result.at, cause, self[own], self[own + 2], *facts)


@dataclass(slots=True)
class Record:
    """All that is known of someone who is, or has been, in the list."""

    place: int | None = None
    played: int = 0
    won: int = 0
    drawn: int = 0
    away_until: datetime | None = None
    moves: deque[Move] = field(default_factory=lambda: deque(maxlen=MOVES_KEPT))
    """Their latest, the oldest first."""

    def is_away(self, at: datetime) -> bool:
        return self.away_until is not None and at < self.away_until


class Ladder:
    """The list. It starts empty or from stored records, and is then given each happening in order."""

    def __init__(self, settings: ChallengeSettings, records: dict[int, Record] | None = None) -> None:
        self.settings, self.records = settings, records or {}
        placed = sorted((each.place, player) for player, each in self.records.items() if each.place)
        self.order = [player for _place, player in placed]
        self.shifts: dict[int, Shift] = {}
        """By match, for the results that it has been given."""

    def follow(self, happenings: Iterable[Happening]) -> "Ladder":
        for each in happenings:
            if isinstance(each, Result):
                self._play(each)
            else:
                self._heed(each)
        return self

    def place_of(self, player: int) -> int | None:
        return self.records[player].place if player in self.records else None

    def within_reach(self, player: int) -> list[int]:
        """The highest first."""
        place = self.place_of(player) or 1
        return self.order[max(0, place - 1 - self.settings.reach) : place - 1]

    def opponents_for(self, player: int, busy: Collection[int], at: datetime) -> list[int]:
        """Whom the player can challenge. Those who are `busy` have an open challenge."""

        def is_free(each: int) -> bool:
            return each not in busy and not self.records[each].is_away(at)

        return [each for each in self.within_reach(player) if is_free(each) and is_free(player)]

    def _heed(self, notice: Notice) -> None:
        at, player, place = notice.at, notice.player, self.place_of(notice.player)
        if notice.kind in ("start", "join"):
            self._join(player, at, is_news=notice.kind == "join")
        elif place is None:
            # A correction may have removed the only match that brought them in.
            return
        elif notice.kind == "holiday":
            self.records[player].away_until = notice.until
        elif notice.kind == "leave":
            record = self.records[self.order.pop(place - 1)]
            record.place = record.away_until = None
            record.moves.append(Move(at, "left", place, None))
            self._renumber(place, len(self.order), Move(at, "closed_up", None, None, player, place))
        elif (wanted := min(notice.place or place, len(self.order))) != place:
            self.order.insert(wanted - 1, self.order.pop(place - 1))
            self.records[player].place = wanted
            self.records[player].moves.append(Move(at, "placed", place, wanted))
            self._renumber(min(place, wanted), max(place, wanted), Move(at, "shifted", None, None, player, place))

    def _join(self, player: int, at: datetime, *, is_news: bool = True) -> int:
        """Put them at the bottom, unless they are in the list. Returns their place."""
        record = self.records.get(player) or self.records.setdefault(player, Record())
        if record.place is None:
            self.order.append(player)
            record.place = len(self.order)
            if is_news:
                record.moves.append(Move(at, "joined", None, record.place))
        return record.place

    def _play(self, result: Result) -> None:
        before = [self._join(player, result.at) for player in result.players]
        is_level = result.places[0] == result.places[1]
        for player, place in zip(result.players, result.places, strict=True):
            record = self.records[player]
            record.played += 1
            record.won += place == 1 and not is_level
            record.drawn += place == 1 and is_level
        winner, loser = before if result.places[0] == 1 else before[::-1]
        after = self._overtake(result, winner, loser) if winner > loser and not is_level else {}
        shift = Shift(*before, *(after.get(place, place) for place in before))
        self.shifts[result.match] = shift
        for player, move in shift.moves(result):
            self.records[player].moves.append(move)

    def _overtake(self, result: Result, winner: int, loser: int) -> dict[int, int]:
        """The winner takes the loser's place. Returns the new places by the old ones."""
        between = range(loser + 1, winner) if self.settings.move == "insert" else ()
        # Whoever is on holiday stays put, and the others move around them.
        moving = [loser, *(each for each in between if not self.records[self.order[each - 1]].is_away(result.at))]
        after = dict(zip([*moving, winner], [*moving[1:], winner, loser], strict=True))
        climber = self.order[winner - 1]
        for player, old, new in [(self.order[old - 1], old, new) for old, new in after.items()]:
            record = self.records[player]
            self.order[new - 1], record.place = player, new
            if loser < old < winner:
                record.moves.append(Move(result.at, "passed", old, new, climber, winner, result.match))
        return after

    def _renumber(self, first: int, last: int, why: Move) -> None:
        for place in range(first, last + 1):
            record = self.records[self.order[place - 1]]
            if record.place != place:
                record.moves.append(why._replace(before=record.place, after=place))
                record.place = place


def holiday_left(settings: ChallengeSettings, taken: Iterable[tuple[datetime, datetime]], now: datetime) -> int:
    """How many more days a player can be away, given when each of their holidays began and ended."""
    spans = (until - max(since, now - YEAR) for since, until in taken if until > now - YEAR)
    return max(0, settings.holiday_days - round(sum(spans, timedelta()) / timedelta(days=1)))
