"""Championships and brackets, as a ruleset knows them. Their name stands where a ladder names its rating system."""

from collections.abc import Sequence
from dataclasses import dataclass

from league.core.rules.results import is_double_forfeit
from league.tournaments.rules.formats import BracketSettings
from league.tournaments.rules.tables import ChampionshipSettings
from ratings.events import LOSS, Match, Side, results
from ratings.settings import Configurable
from ratings.state import Entry, States
from ratings.systems.base import Move, System

FORMATS: dict[str, type[Configurable]] = {"championship": ChampionshipSettings, "bracket": BracketSettings}

ONLY_WHEN = {
    "legs": ("fixtures", "round_robin"),
    "groups": ("fixtures", "round_robin"),
    "swiss_rounds": ("fixtures", "swiss"),
    "max_matches": ("fixtures", "free_play"),
    "max_with_partner": ("fixtures", "free_play"),
    "max_against_opponent": ("fixtures", "free_play"),
    "third_place": ("elimination", "single"),
    "final_reset": ("elimination", "double"),
}
"""Settings that have an effect only while another has this value."""


@dataclass(frozen=True)
class Unrated(System):
    """Says what a result must look like, and gives nobody a ledger entry for it."""

    name = "unrated"
    can_carry_over = False

    base: int = 0

    def work_out(self, match: Match, states: States) -> Sequence[Move]:
        return ()

    def play(self, match: Match, states: States) -> list[Entry]:
        return []

    @property
    def lowest_rating(self) -> int:
        return 0

    @property
    def allows_draws(self) -> bool:
        """A bracket refuses one itself, since it takes a double forfeit."""
        return True

    @property
    def allows_uneven_sides(self) -> bool:
        return True


def verdicts(sides: Sequence[Side]) -> Sequence[float]:
    """`results`, for a match in any kind of competition."""
    return (LOSS, LOSS) if is_double_forfeit(sides) else results(sides)
