"""A competition's fair play settings."""

from typing import NamedTuple

from league.models import Competition, FairPlayPolicy
from league.rules.fair_play.settings import FairPlaySettings


class Thresholds(NamedTuple):
    live: FairPlaySettings
    shadow: FairPlaySettings | None

    @property
    def window(self) -> int:
        return max(each.window for each in self if each)


def thresholds_of(competition: Competition) -> Thresholds:
    stored = FairPlayPolicy.objects.filter(competition=competition).values_list("settings", "shadow").first()
    live, shadow = stored or ({}, None)
    return Thresholds(FairPlaySettings(**live), None if shadow is None else FairPlaySettings(**shadow))


def settings_of(competition: Competition) -> FairPlaySettings:
    return thresholds_of(competition).live


def is_trusted(competition: Competition, player: int) -> bool:
    return FairPlayPolicy.objects.filter(competition=competition, trusted=player).exists()
