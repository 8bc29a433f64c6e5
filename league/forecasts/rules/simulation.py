"""Playing out the rest of a competition many times over, and counting who achieved what."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, Protocol

from league.forecasts.rules.chances import Dice, Pairing, short_of_certain
from league.tournaments.rules.formats import Bracket, Section, Tie
from ratings.events import WIN

MOST_RUNS = 2000
FEWEST_RUNS = 100
# Work is counted rather than timed, so that every machine gets the same forecast. This much takes about five seconds.
MOST_WORK = 10_000_000
WORK_OF_A_TIE = 15


class Goal(StrEnum):
    TITLE = "title"
    PROMOTION = "promotion"
    PLAY_OFFS = "play_offs"


Aim = tuple[Goal, int]
"""A goal, and an entrant."""


class Run(NamedTuple):
    achieved: Iterable[Aim]
    work: int
    points: Mapping[int, float] = {}


class Remainder(Protocol):
    """What is left of a competition."""

    @property
    def aims(self) -> Sequence[Aim]: ...

    def settled(self) -> Mapping[Aim, bool]:
        """Those that no results can change. It may miss some, but is never wrong."""

    def play(self, dice: Dice) -> Run: ...


@dataclass
class Odds:
    runs: int = 0
    """0 if the competition is too large to play out often enough."""
    chances: dict[Goal, dict[int, float]] = field(default_factory=dict)
    """By entrant. Only what is settled is exactly 0 or 1."""
    points: dict[int, float] = field(default_factory=dict)
    """What each entrant of a league finished with, on average."""


def simulate(remainder: Remainder, dice: Dice) -> Odds:
    def play() -> Run:
        dice.start_run()
        return remainder.play(dice)

    runs = min(MOST_RUNS, MOST_WORK // play().work) // FEWEST_RUNS * FEWEST_RUNS
    if not runs:
        return Odds()
    achieved: Counter[Aim] = Counter()
    points: dict[int, float] = {}
    for _number in range(runs):
        run = play()
        achieved.update(run.achieved)
        points = {entrant: points.get(entrant, 0) + earned for entrant, earned in run.points.items()}
    odds, settled = Odds(runs, {}, {entrant: total / runs for entrant, total in points.items()}), remainder.settled()
    for aim in remainder.aims:
        goal, entrant = aim
        odds.chances.setdefault(goal, {})[entrant] = float(settled.get(aim, short_of_certain(achieved[aim] / runs)))
    return odds


@dataclass(frozen=True)
class RestOfKnockout:
    bracket: Bracket
    pairings: Mapping[str, Pairing]
    """By node id, the matches that have been scheduled."""

    @property
    def aims(self) -> list[Aim]:
        return [(Goal.TITLE, entrant) for entrant in self.bracket.entrants]

    def settled(self) -> dict[Aim, bool]:
        ties, places = self.bracket.ties.values(), self.bracket.places
        beaten = [entrant for tie in ties if tie.node.section == Section.THIRD_PLACE for entrant in tie.entrants]
        return {(Goal.TITLE, entrant): places.get(entrant) == 1 for entrant in (*places, *beaten)}

    def play(self, dice: Dice) -> Run:
        def pick_winner(tie: Tie) -> int:
            upper, lower = tie.entrants
            pairing = self.pairings.get(tie.node.id) or Pairing((upper,), (lower,), best_of=tie.node.best_of)
            [verdict] = dice.play([pairing])
            return (pairing.first if verdict == WIN else pairing.second)[0]

        bracket = replace(self.bracket, pick_winner=pick_winner)
        achieved = [] if bracket.champion is None else [(Goal.TITLE, bracket.champion)]
        return Run(achieved, WORK_OF_A_TIE * len(bracket.ties))
