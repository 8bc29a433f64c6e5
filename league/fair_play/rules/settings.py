from dataclasses import dataclass

from ratings.errors import Refused
from ratings.settings import Configurable, setting
from ratings.translation import gettext as _

MOST_MATCHES = 200
"""No rule looks further back, which is why evaluating a player costs the same in a season of any size."""

WEIGHTS = ("age_weight", "play_time_weight", "win_rate_weight", "opposition_weight", "sharing_weight")


@dataclass(frozen=True)
class FairPlaySettings(Configurable):
    watch_score: float = setting(0.6, 0.05, 1)
    sanction_score: float = setting(0.8, 0.05, 1)
    review_margin: float = setting(0.03, 0, 0.5)
    corroboration: float = setting(0.5, 0.01, 1)

    age_weight: float = setting(0.25, 0, 1)
    play_time_weight: float = setting(0.2, 0, 1)
    win_rate_weight: float = setting(0.2, 0, 1)
    opposition_weight: float = setting(0.2, 0, 1)
    sharing_weight: float = setting(0.15, 0, 1)

    new_days: int = setting(7, 0, 365)
    established_days: int = setting(30, 1, 3650)
    new_minutes: int = setting(300, 0, 100_000)
    established_minutes: int = setting(2000, 1, 100_000)
    win_rate_matches: int = setting(20, 1, MOST_MATCHES)
    win_rate_least_matches: int = setting(10, 1, MOST_MATCHES)
    usual_win_rate: float = setting(0.5, 0, 1)
    high_win_rate: float = setting(0.75, 0, 1)
    opposition_matches: int = setting(10, 1, MOST_MATCHES)
    opposition_gap: int = setting(800, 1, 5000)
    # A whole office shares an address, so by default that corroborates nothing.
    address_score: float = setting(0.4, 0, 1)
    device_score: float = setting(0.8, 0, 1)
    payment_score: float = setting(0.9, 0, 1)
    sharing_threshold: float = setting(0.7, 0, 1)
    evasion_signs: int = setting(2, 1, 4)
    evasion_days: int = setting(30, 1, 365)
    evasion_factor: float = setting(1.5, 1, 5)
    retention_days: int = setting(90, 1, 365)

    rapid_gain: int = setting(800, 1, 10_000)
    rapid_gain_matches: int = setting(20, 1, MOST_MATCHES)
    pair_matches: int = setting(50, 5, MOST_MATCHES)
    pair_meetings: int = setting(10, 3, MOST_MATCHES)
    pair_chance: float = setting(0.002, 0.000001, 0.2)
    feeding_share: float = setting(0.9, 0.5, 1)

    watch_days: int = setting(7, 1, 30)
    soft_days: int = setting(3, 1, 7)
    medium_days: int = setting(14, 7, 30)
    hard_days: int = setting(30, 30, 90)
    casual_wait_minutes: int = setting(30, 30, 90)
    repeat_days: int = setting(90, 1, 730)
    fresh_matches: int = setting(10, 1, MOST_MATCHES)

    calibration_matches: int = setting(50, 1, MOST_MATCHES)
    calibration_days: int = setting(14, 0, 365)
    calibration_deviations: float = setting(1.0, 0.1, 5)
    calibration_minutes: int = setting(2000, 1, 100_000)
    calibration_minutes_days: int = setting(30, 0, 365)

    @property
    def window(self) -> int:
        """How many of a player's latest matches an evaluation needs."""
        return max(
            self.win_rate_matches,
            self.opposition_matches,
            self.rapid_gain_matches,
            self.pair_matches,
            self.fresh_matches,
        )

    def check_settings(self) -> None:
        self._require_order("watch_score", "sanction_score")
        self._require_order("new_days", "established_days")
        self._require_order("new_minutes", "established_minutes")
        self._require_order("win_rate_least_matches", "win_rate_matches")
        self._require_order("usual_win_rate", "high_win_rate")
        self._require_order("pair_meetings", "pair_matches")
        if (total := round(sum(getattr(self, name) for name in WEIGHTS), 6)) != 1:
            raise Refused(_("The five weights must add up to 1, not %(total)g.") % {"total": total})
