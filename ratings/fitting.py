"""Letting a history choose the settings of a system that says how much each is in doubt.

It minimises log loss by Gauss-Newton steps, which take about a dozen replays where trying values would take hundreds.
The doubts act as a prior, so a short history moves the defaults only a little.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from math import exp, log, log1p
from operator import mul, sub

from ratings.evaluation import FEW_MATCHES, LEAST_CHANCE, Trial, duel_results, latest_contests, worth_of
from ratings.events import LOSS, Event, Match, duel_result
from ratings.settings import Value
from ratings.state import States
from ratings.systems.base import System, home_of

MOST_WORK = 80_000
"""In players' appearances. Only the latest matches are replayed, so that any history takes a few seconds at most."""
MOST_ROUNDS = 4
STEPS_IN_A_ROUND = 3
LONGEST_STEP = 4
"""In doubts."""
OLDEST_WEIGHT, NEWEST_WEIGHT = 0.3, 1.6
RIGGED = 0.05
"""If the side named first loses less often than this, the history lists winners first."""

Vector = list[float]


def fit(
    system: System,
    events: Iterable[Event],
    keep: Collection[str] = (),
    starts: Mapping[int, int] | None = None,
    progress: Callable[[float], None] = lambda fraction: None,
) -> dict[str, Value]:
    """The best values of the system's doubted settings, other than those to `keep`. A short history gives none."""
    if not system.doubts:
        return {}
    judge = Trial(system, States(system.base))
    latest, work = latest_contests(events, MOST_WORK)
    contests = [each for each in latest if judge.can_take(each)]
    if worth_of(contests) < FEW_MATCHES:
        return {}
    defaults = {name: system.settings()[name].default for name in system.doubts if name not in keep}
    names = list(defaults)
    if "home_advantage" in names and not system.values()["first_side"]:
        names.remove("home_advantage")
    elif "home_advantage" in names and _lists_winners_first(contests):
        names.remove("home_advantage")
        defaults["home_advantage"] = 0
    problem = _Problem(replace(system, **defaults), names, contests, starts)
    rounds = min(MOST_ROUNDS, MOST_WORK // work or 1)
    for done in range(rounds):
        progress(done / rounds)
        if not problem.improve():
            break
    return defaults | problem.values_at(problem.position)


def _lists_winners_first(contests: Sequence[Match]) -> bool:
    at_home = [duel_result(*match.sides) for match in contests if home_of(match.sides)]
    return at_home.count(LOSS) < RIGGED * len(at_home)


class _Problem:
    """A position says, for each setting, how many of its doubts it is from its default."""

    def __init__(
        self, system: System, names: Sequence[str], contests: Sequence[Match], starts: Mapping[int, int] | None
    ) -> None:
        self._system, self._names, self._contests, self._starts = system, names, contests, starts
        self._results: Vector = []
        self._weights: Vector = []
        self.position: Vector = [0] * len(names)
        for index, contest in enumerate(contests):
            results = duel_results(contest)
            weight = OLDEST_WEIGHT + (NEWEST_WEIGHT - OLDEST_WEIGHT) * index / len(contests)
            self._results += results
            self._weights += [weight * 2 / len(contest.sides)] * len(results)
        self._logits = self._predict(self.position)

    def values_at(self, position: Vector) -> dict[str, Value]:
        settings = self._system.settings()
        values: dict[str, Value] = {}
        for name, distance in zip(self._names, position, strict=True):
            each, doubt = settings[name], self._system.doubts[name]
            values[name] = each.nearest(each.default * doubt.factor**distance + doubt.amount * distance)
        return values

    def improve(self) -> bool:
        """Measure how each setting moves each forecast, and take a few steps with that. False if none helps."""
        slopes, start = [self._slopes(index) for index in range(len(self._names))], self.position
        chances = [1 / (1 + exp(-logit)) for logit in self._logits]
        certainties = [weight * chance * (1 - chance) for weight, chance in zip(self._weights, chances, strict=True)]
        weighted = [list(map(mul, each, certainties)) for each in slopes]
        curvature = [[_dot(own, other) + (i == j) for j, other in enumerate(slopes)] for i, own in enumerate(weighted)]
        loss, stride = self._loss(self.position, self._logits), 1.0
        for _step in range(STEPS_IN_A_ROUND):
            rows = zip(self._weights, self._results, self._logits, strict=True)
            errors = [weight * (result - 1 / (1 + exp(-logit))) for weight, result, logit in rows]
            step = _solve(curvature, [_dot(each, errors) - at for each, at in zip(slopes, self.position, strict=True)])
            scale = stride / max([1, *(abs(each) / LONGEST_STEP for each in step)])
            position = [at + scale * each for at, each in zip(self.position, step, strict=True)]
            logits = self._predict(position)
            if (new_loss := self._loss(position, logits)) < loss:
                self.position, self._logits, loss = position, logits, new_loss
            else:
                stride *= 0.4
        return self.position != start

    def _slopes(self, index: int) -> Vector:
        """A whole doubt away, because ratings are rounded and a smaller nudge would drown in that."""
        nudged = [each + (place == index) for place, each in enumerate(self.position)]
        return list(map(sub, self._predict(nudged), self._logits))

    def _predict(self, position: Vector) -> Vector:
        system = replace(self._system, **self.values_at(position))  # type: ignore[arg-type]
        trial = Trial(system, States(system.base, self._starts), skips_checks=True)
        duels = chain.from_iterable(trial.run(self._contests))
        return [log((chance + LEAST_CHANCE) / (1 + LEAST_CHANCE - chance)) for chance, _result in duels]

    def _loss(self, position: Vector, logits: Vector) -> float:
        rows = zip(self._weights, self._results, logits, strict=True)
        surprise = sum([weight * (log1p(exp(logit)) - result * logit) for weight, result, logit in rows])
        return surprise + _dot(position, position) / 2


def _dot(one: Vector, other: Vector) -> float:
    return sum(map(mul, one, other))  # type: ignore[no-any-return]


def _solve(matrix: Sequence[Vector], target: Vector) -> Vector:
    """Gauss-Jordan elimination. The matrix is positive definite, so no pivot is zero."""
    rows = [[*row, each] for row, each in zip(matrix, target, strict=True)]
    for index in range(len(rows)):
        pivot = [each / rows[index][index] for each in rows[index]]
        rows = [[each - row[index] * other for each, other in zip(row, pivot, strict=True)] for row in rows]
        rows[index] = pivot
    return [row[-1] for row in rows]
