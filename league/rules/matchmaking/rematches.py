"""The same two teams meet again when everyone asks to, and otherwise not for a while."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from league.rules.matchmaking.settings import QueueSettings

Fixture = frozenset[frozenset[int]]


class RecentMatch(NamedTuple):
    teams: tuple[Collection[int], Collection[int]]
    """Players."""
    finished_at: float
    rematches: int = 0
    """0 for a lobby that the matcher drew, 1 for its rematch, and so on."""


def fixture(*teams: Iterable[int]) -> Fixture:
    return frozenset(map(frozenset, teams))


def fixtures_to_avoid(matches: Iterable[RecentMatch], now: float, settings: QueueSettings) -> set[Fixture]:
    return {fixture(*match.teams) for match in matches if max(0, now - match.finished_at) < settings.rematch_wait}


def is_rematch_on_offer(match: RecentMatch, now: float, settings: QueueSettings) -> bool:
    return now - match.finished_at <= settings.rematch_within and match.rematches < settings.rematches_running
