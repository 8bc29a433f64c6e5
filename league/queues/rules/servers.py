"""Which game server a lobby gets, and when a queue's figures call for an organiser's attention."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from statistics import median
from typing import NamedTuple

from league.queues.rules.queues import Queue
from league.queues.rules.settings import QueueSettings

Handshakes = tuple[float, ...]
"""Milliseconds, oldest first."""


class Server(NamedTuple):
    id: int
    region: str = ""
    reported_at: float | None = None
    """Its latest health report. A silent server is not used."""
    score: float = 1
    benched_until: float = 0
    failed_connections: int = 0
    tick_delay: float = 0
    """How far its simulation is running behind, in milliseconds."""
    lobbies: int = 0
    """Those that it is hosting now."""


class Failure(StrEnum):
    SLOW_HANDSHAKE = "slow_handshake"
    FAILED_CONNECTION = "failed_connection"
    UNREACHABLE = "unreachable"
    """The last attempt failed too."""
    DEGRADED = "degraded"
    """A live match needed a standby."""


class Verdict(NamedTuple):
    server: Server
    """As it should be stored now."""
    failure: Failure | None = None
    """To be logged."""


def is_healthy(server: Server, now: float, settings: QueueSettings) -> bool:
    heard_from = server.reported_at is not None and now - server.reported_at <= settings.server_silence
    return heard_from and now >= server.benched_until


def after_handshake(
    server: Server, milliseconds: float, earlier: Sequence[float], now: float, settings: QueueSettings
) -> Verdict:
    """`earlier` are the latest handshakes of the servers in its region."""
    unusual = bool(earlier) and milliseconds > settings.slow_handshake_factor * median(earlier)
    if unusual or milliseconds >= settings.slow_handshake:
        return Verdict(_bench(server, now, settings), Failure.SLOW_HANDSHAKE)
    return Verdict(server._replace(failed_connections=0, score=min(1, server.score + settings.recovery_score)))


def after_failed_connection(server: Server, now: float, settings: QueueSettings) -> Verdict:
    if server.failed_connections + 1 >= settings.connection_attempts:
        return Verdict(_bench(server, now, settings), Failure.UNREACHABLE)
    return Verdict(server._replace(failed_connections=server.failed_connections + 1), Failure.FAILED_CONNECTION)


def next_attempt_after(server: Server, settings: QueueSettings) -> int:
    """The seconds to wait before trying to connect."""
    return settings.first_attempt_after << server.failed_connections


def _bench(server: Server, now: float, settings: QueueSettings) -> Server:
    score = max(0, server.score - settings.bench_score)
    return server._replace(benched_until=now + settings.bench_seconds, score=score, failed_connections=0)


class Fleet:
    """The healthy servers. In a queue without regions, all of them serve the region ""."""

    def __init__(self, servers: Iterable[Server], now: float, queue: Queue) -> None:
        self._by_region: dict[str, list[Server]] = {}
        self._assigned: Counter[int] = Counter()
        for server in servers:
            if is_healthy(server, now, queue.settings):
                self._by_region.setdefault(server.region if queue.regions else "", []).append(server)

    def serves(self, region: str) -> bool:
        return region in self._by_region

    def assign(self, region: str) -> int | None:
        """Lobbies are shared out in proportion to the servers' scores."""
        if not self.serves(region):
            return None
        server = max(
            self._by_region[region],
            key=lambda each: (each.score / (1 + each.lobbies + self._assigned[each.id]), -each.id),
        )
        self._assigned[server.id] += 1
        return server.id


class Figures(NamedTuple):
    """Over the last `review_hours`, for a whole queue or one of its regions."""

    lobbies: int = 0
    """Those whose ready check is over."""
    accepted: int = 0
    rematches: int = 0
    mean_gap: float = 0
    seats_opened: int = 0
    """Those that were filled or have lapsed."""
    seats_filled: int = 0


class Measure(StrEnum):
    ACCEPTANCE = "acceptance"
    REMATCHES = "rematches"
    BACKFILL = "backfill"
    GAP = "gap"


class Concern(NamedTuple):
    measure: Measure
    value: float
    limit: float


def concerns(figures: Figures, queue: Queue) -> list[Concern]:
    """Any of these raises a review. Fewer than `review_sample` lobbies or seats prove nothing."""
    settings = queue.settings
    floors, ceilings = [], []
    if figures.lobbies >= settings.review_sample:
        floors.append(Concern(Measure.ACCEPTANCE, figures.accepted / figures.lobbies, settings.review_acceptance))
        ceilings.append(Concern(Measure.REMATCHES, figures.rematches / figures.lobbies, settings.review_rematches))
        # No lobby can be above the schedule's last cap, so the mean is held against its first.
        if (cap := queue.steps(1)[0].gap) is not None:
            ceilings.append(Concern(Measure.GAP, figures.mean_gap, cap))
    if figures.seats_opened >= settings.review_sample:
        floors.append(Concern(Measure.BACKFILL, figures.seats_filled / figures.seats_opened, settings.review_backfill))
    return [each for each in floors if each.value < each.limit] + [each for each in ceilings if each.value > each.limit]
