"""The settings of the arena system. All but the first few are fine-tuning."""

from dataclasses import dataclass
from functools import partial

from ratings.settings import Configurable, setting
from ratings.systems.base import NO_LIMIT

fine_tuning = partial(setting, advanced=True)


@dataclass(frozen=True)
class ArenaSettings(Configurable):
    base: int = setting(1500, 0, 5000)
    placement_matches: int = setting(5, 0, 20)
    k_placement: int = setting(45, 1, 500)
    k: int = setting(30, 1, 500)
    k_veteran: int = setting(10, 1, 500)
    veteran_matches: int = setting(100, 1, 100_000)
    decay_grace_days: int = setting(7, 0, 3650)
    decay_per_day: int = setting(10, 0, 1000)
    decay_limit: int = setting(200, 0, 5000)
    decay_season_limit: int = setting(200, 0, NO_LIMIT)
    return_days: int = setting(10, 1, 36_500)

    return_matches: int = fine_tuning(5, 0, 20)
    return_weight: float = fine_tuning(0.5, 0, 1)
    ceiling: int = fine_tuning(5000, 100, 100_000)
    streak_wins: int = fine_tuning(3, 1, 100)
    streak_factor: float = fine_tuning(1.15, 1, 5)
    long_streak_wins: int = fine_tuning(5, 1, 100)
    long_streak_factor: float = fine_tuning(1.5, 1, 5)
    kd_threshold: float = fine_tuning(1.3, 0, 100)
    kd_bonus: int = fine_tuning(6, 0, 500)
    kd_bonus_limit: int = fine_tuning(12, 0, 500)
    objective_threshold: int = fine_tuning(70, 0, 99)
    objective_bonus: int = fine_tuning(8, 0, 500)
    objective_bonus_limit: int = fine_tuning(20, 0, 500)
    ping_limit: int = fine_tuning(150, 0, 10_000)
    connection_factor: float = fine_tuning(0.7, 0, 1)
    party_spread_limit: int = fine_tuning(300, 0, 5000)
    party_factor: float = fine_tuning(0.85, 0, 1)
    newcomer_matches: int = fine_tuning(50, 0, 10_000)
    newcomer_gain_limit: int = fine_tuning(50, 1, 5000)
    protection_matches: int = fine_tuning(3, 0, 20)

    def check_settings(self) -> None:
        self._require_order("base", "ceiling")
        self._require_order("streak_wins", "long_streak_wins")
        self._require_order("kd_bonus", "kd_bonus_limit")
        self._require_order("objective_bonus", "objective_bonus_limit")
