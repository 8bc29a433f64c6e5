"""Boosting, as it shows in one player's latest matches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import pairwise
from math import comb
from typing import NamedTuple

from league.fair_play.rules.evidence import Game
from league.fair_play.rules.settings import FairPlaySettings
from ratings.events import DRAW, WIN


class Trigger(StrEnum):
    """Why a case was opened, the weightiest first."""

    SANCTIONED_LINK = "sanctioned_link"
    RISK = "risk"
    WIN_TRADING = "win_trading"
    FEEDING = "feeding"
    RAPID_GAIN = "rapid_gain"
    REPORTS = "reports"
    STAFF = "staff"
    REPEAT = "repeat"


class Finding(NamedTuple):
    trigger: Trigger
    figure: float | None = None
    """A score, a number of points, or the chance of such results between honest players."""
    matches: tuple[int, ...] = ()
    partner: int | None = None


def rapid_gain(games: Sequence[Game], settings: FairPlaySettings) -> Finding | None:
    """The best run within the window, so that losing a few matches first hides nothing."""
    latest = games[-settings.rapid_gain_matches :]
    best, run, start = (0, 0, 0), 0, 0
    for index, game in enumerate(latest):
        if run <= 0:
            run, start = 0, index
        run += game.change
        if run > best[0]:
            best = run, start, index + 1
    gain, first, end = best
    if gain <= settings.rapid_gain:
        return None
    return Finding(Trigger.RAPID_GAIN, gain, tuple(game.match for game in latest[first:end]))


def suspect_pairs(games: Sequence[Game], settings: FairPlaySettings) -> Iterator[Finding]:
    """Pairs whose results honest play would hardly ever give. Meeting often is not enough, since rivals do that."""
    by_opponent = defaultdict(list)
    for game in games[-settings.pair_matches :]:
        for opponent, result in game.duels:
            if result != DRAW:
                by_opponent[opponent].append((game, result))
    for opponent, meetings in by_opponent.items():
        if len(meetings) < settings.pair_meetings:
            continue
        results, matches = [result for _, result in meetings], tuple(game.match for game, _ in meetings)
        for trigger, chance in (
            (Trigger.WIN_TRADING, _chance_of_taking_turns(results)),
            # Use the odds of the first meeting. Losing on purpose moves the ratings until the results look expected.
            (Trigger.FEEDING, _chance_of_one_way(results, meetings[0][0].expected, settings)),
        ):
            if chance <= settings.pair_chance:
                yield Finding(trigger, chance, matches, opponent)


def _chance_of_taking_turns(results: Sequence[float]) -> float:
    turns = sum(earlier != later for earlier, later in pairwise(results))
    return _chance_of_at_least(turns, len(results) - 1, 0.5)


def _chance_of_one_way(results: Sequence[float], expected: float, settings: FairPlaySettings) -> float:
    wins = results.count(WIN)
    most, each = max((wins, expected), (len(results) - wins, 1 - expected))
    return _chance_of_at_least(most, len(results), each) if most / len(results) >= settings.feeding_share else 1


def _chance_of_at_least(hits: int, tries: int, each: float) -> float:
    return sum(comb(tries, count) * each**count * (1 - each) ** (tries - count) for count in range(hits, tries + 1))


Findings = tuple[Finding, ...]
