"""Every number that a queue's rules use. Durations are in seconds, pings in milliseconds, shares from 0 to 1."""

from dataclasses import dataclass
from functools import partial

from ratings.settings import Configurable, setting

DAY = 86_400

fine_tuning = partial(setting, advanced=True)
seconds = partial(fine_tuning, low=0, high=DAY)
points = partial(fine_tuning, low=0, high=100_000)
milliseconds = partial(fine_tuning, low=1, high=10_000)
share = partial(fine_tuning, low=0, high=1)
factor = partial(fine_tuning, low=1, high=10)
count = partial(fine_tuning, low=1, high=1000)


@dataclass(frozen=True)
class QueueSettings(Configurable):
    accept_seconds: int = setting(30, 5, 3600)
    decline_penalty: int = setting(60, 0, DAY)
    leave_penalty: int = setting(600, 0, DAY)
    rematch_wait: int = setting(600, 0, DAY)
    party_rating: str = setting("mean", choices=("mean", "weighted"))
    cap_party_spread: bool = setting(True)
    fill_roles: bool = setting(True)

    # Captains and maps
    team_choice: str = setting("balanced", choices=("balanced", "top_captains", "random_captains"))
    pick_order: str = setting("snake", choices=("snake", "alternate"))
    map_choice: str = setting("lot", choices=("lot", "vote", "bans"))
    turn_seconds: int = setting(30, 5, 3600)

    # Time limits
    ticket_lifetime: int = seconds(3600, low=60)
    lobby_lifetime: int = seconds(3 * 3600, low=60)

    # Windows
    placement_factor: float = factor(1.5)
    form_factor: float = factor(1.25)
    usual_streak: int = count(2)
    long_streak: int = count(5)
    usual_swing: int = points(100)
    wide_swing: int = points(200)
    retry_window: int = points(50)

    # Cost
    skill_weight: float = share(0.55)
    latency_weight: float = share(0.20)
    party_weight: float = share(0.15)
    conduct_weight: float = share(0.10)
    role_weight: float = share(0.20)
    gap_scale: int = points(300, low=1)
    spread_scale: int = points(1000, low=1)
    party_against_solos_gap: float = share(0.5)
    ping_parity_after: int = seconds(30)
    ping_parity: int = milliseconds(40)

    # Priority
    conduct_days: int = count(7)
    report_conduct: float = share(0.1)
    penalty_conduct: float = share(0.25)
    conduct_slowdown: float = factor(1.5)
    watch_slowdown: float = factor(1.3)
    low_priority_slowdown: float = factor(2.0)
    wide_party_priority: float = share(0.9, low=0.1)
    uncovered_role_priority: float = share(0.9, low=0.1)
    assumed_wait: int = seconds(30)
    longest_delay: int = seconds(600)

    # Handicaps
    handicap_gap: int = points(300)
    full_handicap_gap: int = points(600)
    handicap: float = share(0.05)
    full_handicap: float = share(0.10)

    # Parties and roles
    duo_spread: int = points(300)
    trio_spread: int = points(400)
    party_spread: int = points(500)
    party_tiers: int = count(2)
    fill_roles_after: int = seconds(120)
    chosen_role_share: float = share(0.9)
    retry_role_discount: float = share(0.15)
    role_balance_gap: int = points(10)

    # Ping samples
    ping_samples: int = count(5)
    ping_variance: int = fine_tuning(300, 0, 1_000_000)
    spike: int = milliseconds(100)
    spike_recovery: int = milliseconds(30)
    high_latency_rise: int = milliseconds(60)
    high_latency_samples: int = count(3)

    # Regions and platforms
    ideal_ping: int = milliseconds(80)
    fair_ping: int = milliseconds(150)
    fair_ping_cost: float = share(0.10)
    far_ping: int = milliseconds(200)
    carried_ping: int = milliseconds(250)
    teammate_ping: int = milliseconds(120)
    lock_ping: int = milliseconds(180)
    retry_ping: int = milliseconds(120)
    own_platform_ping: int = milliseconds(100)
    adjacent_after: int = seconds(8)
    anywhere_after: int = seconds(20)
    cross_region_offer_after: int = seconds(45)
    last_region_seconds: int = seconds(30)

    # Servers
    server_silence: int = seconds(120, low=1)
    slow_handshake: int = milliseconds(250)
    slow_handshake_factor: float = factor(2.0)
    connection_attempts: int = count(3, high=10)
    first_attempt_after: int = seconds(4)
    bench_seconds: int = seconds(60)
    bench_score: float = share(0.1)
    recovery_score: float = share(0.01)
    ping_rise: int = milliseconds(75)
    ping_rise_seconds: int = seconds(10)
    packet_loss: float = share(0.05)
    packet_loss_seconds: int = seconds(8)
    missed_ticks: int = count(3)
    tick_rate: int = count(64)

    # Backfill and rematches
    backfill_within: int = seconds(90)
    backfill_window: int = points(150)
    backfill_ping: int = milliseconds(80)
    backfill_widens_after: int = seconds(45)
    wide_backfill_window: int = points(300)
    wide_backfill_extra_ping: int = milliseconds(50)
    backfill_gives_up_after: int = seconds(180)
    rematch_within: int = seconds(90)
    rematches_running: int = count(2, low=0)

    # Health
    review_hours: int = count(6)
    review_sample: int = count(10)
    review_acceptance: float = share(0.85)
    review_rematches: float = share(0.12)
    review_backfill: float = share(0.70)
    early_disconnect_seconds: int = seconds(120)

    @property
    def has_captains(self) -> bool:
        return self.team_choice != "balanced"

    def check_settings(self) -> None:
        self._require_order("usual_streak", "long_streak")
        self._require_order("usual_swing", "wide_swing")
        self._require_order("handicap_gap", "full_handicap_gap")
        self._require_order("handicap", "full_handicap")
        self._require_order("ideal_ping", "fair_ping")
        self._require_order("fair_ping", "far_ping")
        self._require_order("far_ping", "carried_ping")
        self._require_order("adjacent_after", "anywhere_after")
        self._require_order("backfill_window", "wide_backfill_window")


def progress(value: float, start: float, end: float) -> float:
    """How far `value` has come from one setting to another, from 0 to 1."""
    if value <= start:
        return 0
    return 1 if value >= end else (value - start) / (end - start)
