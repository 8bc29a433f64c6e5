"""The risk that an account is someone's second, with what each signal contributed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from league.fair_play.rules.evidence import Evidence, Game
from league.fair_play.rules.settings import FairPlaySettings
from ratings.events import WIN

INNOCENT_ALONE = frozenset({"age", "play_time", "win_rate"})
"""Every talented newcomer has these."""
PERSONAL = ("phone", "payment")
"""The identifiers that a person does not usually share with a household or an office."""
# Scores are compared with thresholds, and 0.25 + 0.2 + 0.15 must be 0.6.
PLACES = 6


class Part(NamedTuple):
    signal: str
    measured: float | None
    value: float
    weight: float

    @property
    def contribution(self) -> float:
        return round(self.value * self.weight, PLACES)


class Risk(NamedTuple):
    score: float
    parts: tuple[Part, ...]
    evasion: tuple[str, ...]
    factor: float
    corroborated: bool
    """Whether it rests on more than newness and winning."""


def assess_risk(evidence: Evidence, settings: FairPlaySettings) -> Risk:
    parts = tuple(_parts(evidence, settings))
    evasion = tuple(_evasion_signs(evidence, settings))
    evading = len(evasion) >= settings.evasion_signs
    factor = settings.evasion_factor if evading else 1
    score = min(1, round(factor * sum([part.value * part.weight for part in parts]), PLACES))
    corroborated = evading or any(
        part.value >= settings.corroboration for part in parts if part.weight and part.signal not in INNOCENT_ALONE
    )
    return Risk(score, parts, evasion, factor, corroborated)


def is_new(age_days: float | None, settings: FairPlaySettings) -> bool:
    return age_days is not None and age_days < settings.evasion_days


def _parts(evidence: Evidence, settings: FairPlaySettings) -> Iterator[Part]:
    age, minutes, win_rate = evidence.age_days, evidence.minutes, _win_rate(evidence.games, settings)
    yield Part("age", age, _falling(age, settings.new_days, settings.established_days), settings.age_weight)
    inexperience = _falling(minutes, settings.new_minutes, settings.established_minutes)
    yield Part("play_time", minutes, inexperience, settings.play_time_weight)
    winning = _rising(win_rate, settings.usual_win_rate, settings.high_win_rate)
    yield Part("win_rate", win_rate, winning, settings.win_rate_weight)

    latest = evidence.games[-settings.opposition_matches :]
    gap = sum([game.opposing_mean for game in latest]) / len(latest) - evidence.rating if latest else None
    yield Part("opposition", gap, _rising(gap, 0, settings.opposition_gap), settings.opposition_weight)

    scores = {"address": settings.address_score, "device": settings.device_score, "payment": settings.payment_score}
    highest = max([evidence.input_anomaly or 0, *(scores[kind] for kind in scores if evidence.links.get(kind))])
    yield Part("sharing", highest, 1 if highest > settings.sharing_threshold else highest, settings.sharing_weight)


def _win_rate(games: Sequence[Game], settings: FairPlaySettings) -> float | None:
    latest = games[-settings.win_rate_matches :]
    if len(latest) < settings.win_rate_least_matches:
        return None
    return sum([game.result == WIN for game in latest]) / len(latest)


def _evasion_signs(evidence: Evidence, settings: FairPlaySettings) -> Iterator[str]:
    if is_new(evidence.age_days, settings):
        for kind in PERSONAL:
            if any(is_new(link.age_days, settings) for link in evidence.links.get(kind, ())):
                yield kind
    if evidence.vpn:
        yield "vpn"
    if evidence.container:
        yield "container"


def _rising(measured: float | None, low: float, high: float) -> float:
    if measured is None or measured <= low:
        return 0
    return 1 if measured >= high else (measured - low) / (high - low)


def _falling(measured: float | None, low: float, high: float) -> float:
    return 0 if measured is None else 1 - _rising(measured, low, high)
