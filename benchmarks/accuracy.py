"""How well each system, and three libraries with their defaults, predict the later part of real histories.

    python -m benchmarks.accuracy [FOLDER]

Each match is predicted before it is rated. Skill fits its settings to the earlier part alone.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import sqrt
from pathlib import Path
from typing import Any

import elote
import trueskill
from openskill.models import PlackettLuce

from benchmarks.harness import row, table
from benchmarks.replay import import_sheet
from league.core.queries.history import counted_events
from ratings.evaluation import Score, Trial, latest_contests
from ratings.events import DRAW, WIN, Match, duel_result
from ratings.fitting import fit
from ratings.state import States
from ratings.systems import System

# The share that is held out, and skill's target on it.
HISTORIES = {
    "international_results.csv": (0.2, 0.5420),
    "histories/premier_league.csv": (0.2, 0.6160),
    "histories/nfl.csv": (0.2, 0.6260),
    "histories/wta_singles.csv": (0.2, 0.6100),
    "histories/office_doubles.csv": (0.5, 0.5620),
}

Predictor = Callable[[Sequence[Match]], Iterable[float]]
"""It gives the first side's expected score in each match, and then rates that match."""


def by_ours(system: System, matches: Sequence[Match]) -> Iterator[float]:
    return (forecast[0][0] for forecast in Trial(system, States(system.base), skips_checks=True).run(matches))


def by_openskill(matches: Sequence[Match]) -> Iterator[float]:
    model, ratings = PlackettLuce(), {}
    for match in matches:
        sides = [[ratings.get(player) or model.rating() for player in side.players] for side in match.sides]
        yield model.predict_win(sides)[0]
        for side, after in zip(match.sides, model.rate(sides, [each.place for each in match.sides]), strict=True):
            ratings.update(zip(side.players, after, strict=True))


def by_trueskill(matches: Sequence[Match]) -> Iterator[float]:
    """The library has no chance of winning, so this is the formula that its documentation gives."""
    model, ratings = trueskill.TrueSkill(), {}
    for match in matches:
        a, b = ([ratings.get(player) or model.create_rating() for player in side.players] for side in match.sides)
        lead = sum(each.mu for each in a) - sum(each.mu for each in b)
        yield model.cdf(lead / sqrt(sum(each.sigma**2 + model.beta**2 for each in a + b)))
        for side, after in zip(match.sides, model.rate([a, b], [each.place for each in match.sides]), strict=True):
            ratings.update(zip(side.players, after, strict=True))


def by_elote(competitor: Callable[[], Any], matches: Sequence[Match]) -> Iterator[float]:
    """It rates only one against one."""
    if any(len(side.players) > 1 for match in matches for side in match.sides):
        return
    players = {player: competitor() for player in {side.players for match in matches for side in match.sides}}
    for match in matches:
        a, b = (players[side.players] for side in match.sides)
        yield a.expected_score(b)
        if (result := duel_result(*match.sides)) == DRAW:
            a.tied(b)
        elif result == WIN:
            a.beat(b)
        else:
            b.beat(a)


LIBRARIES: dict[str, Predictor] = {
    "openskill": by_openskill,
    "trueskill": by_trueskill,
    "elote Elo": partial(by_elote, elote.EloCompetitor),
    "elote Glicko-2": partial(by_elote, elote.Glicko2Competitor),
}


def held_out(predictor: Predictor, matches: Sequence[Match], split: int) -> Score:
    predicted = zip(list(predictor(matches))[split:], matches[split:], strict=False)
    return Score.of([(expected, duel_result(*match.sides))] for expected, match in predicted)


def main(folder: Path) -> None:
    calibrations = {}
    table("Log loss", "History", "`transfer`", *LIBRARIES, "`skill`, not fitted", "`skill`", "Target", "Verdict")
    for number, (name, (share, target)) in enumerate(HISTORIES.items()):
        season = import_sheet(folder / name, f"history-{number}")
        matches, _work = latest_contests(counted_events(season), sys.maxsize)
        split = int(len(matches) * (1 - share))
        usual = replace(season.ruleset, system="skill", settings={}).engine
        fitted = usual.configure(usual.values() | fit(usual, matches[:split]))
        ours = [partial(by_ours, system) for system in (season.ruleset.engine, usual, fitted)]
        scores = [held_out(each, matches, split) for each in (ours[0], *LIBRARIES.values(), *ours[1:])]
        verdict = "met" if scores[-1].total_log_loss <= target * scores[-1].matches else "MISSED"
        row(name, *(f"{each.log_loss:.4f}" if each.matches else "" for each in scores), f"{target:.4f}", verdict)
        calibrations[name] = scores[-1].calibration

    table("Calibration of `skill`", "History", "Favourites' predicted score → actual score (matches)")
    for name, bins in calibrations.items():
        row(name, ", ".join(f"{each.expected:.2f} → {each.observed:.2f} ({each.matches:.0f})" for each in bins))


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "../shared/data"))
