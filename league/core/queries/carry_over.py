"""Who takes part of their rating into a new season, and who does not."""

from dataclasses import dataclass
from typing import NamedTuple

from league.core.models import Competition, Player
from league.core.queries.calendar import day_of
from league.core.queries.rows import shown_moment
from league.core.queries.states import latest_states, starting_ratings
from ratings.state import State
from ratings.systems import System

MOST_LISTED = 50


class Line(NamedTuple):
    player: Player
    played: int
    final: int
    start: int


@dataclass(frozen=True)
class CarryOver:
    source: Competition
    base: int
    """What everyone else starts on."""
    final: dict[int, State]
    starts: dict[int, int]

    @classmethod
    def of(cls, source: Competition, system: System, soft_reset: float) -> "CarryOver":
        """Work out the carry-over from how `source` ended or, if it is still open, how it stands now."""
        old, last_day = source.ruleset.engine, day_of(shown_moment(source))
        final = {player: State(rating, rating) for player, rating in starting_ratings(source).items()}
        final |= {pk: old.state_on(last_day, each) for pk, each in latest_states(source).items()}
        return cls(source, system.base, final, old.carry_over(final, system, soft_reset))

    @property
    def matches_needed(self) -> int:
        return int(self.source.ruleset.engine.matches_to_be_carried)

    @property
    def left_out_count(self) -> int:
        return len(self.final) - len(self.starts)

    @property
    def all_starts(self) -> dict[int, int]:
        return dict.fromkeys(self.final, self.base) | self.starts

    def carried(self) -> list[Line]:
        return self._lines(list(self.starts))

    def left_out(self) -> list[Line]:
        return self._lines([pk for pk in self.final if pk not in self.starts])

    def _lines(self, ids: list[int]) -> list[Line]:
        """The highest rated."""
        listed = sorted(ids, key=lambda pk: (-self.final[pk].rating, pk))[:MOST_LISTED]
        players = Player.objects.in_bulk(listed)
        return [
            Line(players[pk], self.final[pk].played_since_reset, self.final[pk].rating, self.starts.get(pk, self.base))
            for pk in listed
        ]
