"""Who is waiting. These hold facts and wishes only; the matcher works out the rest on each pass."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class Member(NamedTuple):
    player: int
    rating: int
    tier: int = 0
    """An index into the season's tiers."""
    in_placement: bool = False
    streak: int = 0
    """Straight wins, or straight losses if negative."""
    swing: int = 0
    """The highest less the lowest rating over the last ten matches."""
    roles: tuple[str, ...] = ()
    """Favourite first. Empty accepts any."""
    platform: str = ""
    pings: Mapping[str, float] = MappingProxyType({})
    """By region, from `read_ping`."""
    reports: int = 0
    """Reports about this player in the last `conduct_days`."""
    penalties: int = 0
    """Queue penalties in the last `conduct_days`."""
    watched: bool = False
    low_priority: bool = False


class Ticket(NamedTuple):
    """A solo player, or a party whose members have all agreed to join."""

    id: int
    members: tuple[Member, ...]
    joined_at: float
    """Kept when a lobby falls through."""
    retries: int = 0
    own_window: int | None = None
    """The tightest that any member asked for."""
    crossplay: bool = False
    """Every member has opted in."""
    region: str = ""
    """If empty, the one with the lowest ping."""
    region_locked: bool = False
    last_region: str = ""
    ping_limit: int | None = None
    accepts_high_ping: bool = False
    cross_region: bool = False
    """They took up the offer to play in any region, whatever the ping."""

    @property
    def players(self) -> list[int]:
        return [member.player for member in self.members]

    def ping(self, region: str) -> float | None:
        """The worst among the members who have measured it."""
        return max([member.pings[region] for member in self.members if region in member.pings], default=None)
