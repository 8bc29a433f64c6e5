"""What each player asks of a queue, and how a party's wishes add up to one ticket."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from league.queues.rules.queues import Queue
from league.queues.rules.regions import MAX_PING
from league.queues.rules.tickets import Member, Ticket
from league.queues.rules.widening import MAX_POINTS
from ratings.errors import Refused
from ratings.translation import gettext as _


class Wishes(NamedTuple):
    """Stored by position: add fields at the end."""

    roles: tuple[str, ...] = ()
    platform: str = ""
    crossplay: bool = False
    own_window: int | None = None
    region: str = ""
    region_locked: bool = False
    ping_limit: int | None = None
    accepts_high_ping: bool = False
    cross_region: bool = False
    by_mail: bool = False
    """They want an email when a lobby is found."""


class Renamed(NamedTuple):
    """New names by old."""

    roles: Mapping[str, str]
    regions: Mapping[str, str]


def fitted(wishes: Wishes, queue: Queue) -> Wishes:
    """Drop the wishes that this queue does not support, so that one client can work with any queue."""
    if not 0 <= (wishes.own_window or 0) <= MAX_POINTS:
        raise Refused(_("Your own rating window must be from 0 to %(limit)s.") % {"limit": MAX_POINTS})
    if wishes.ping_limit is not None and not 1 <= wishes.ping_limit <= MAX_PING:
        raise Refused(_("A ping limit must be from 1 to %(limit)s ms.") % {"limit": MAX_PING})
    wishes, names = _applicable(wishes, queue), [region.name for region in queue.regions]
    if (wishes.region or wishes.region_locked) and wishes.region not in names:
        raise Refused(_("The region must be one of %(names)s.") % {"names": ", ".join(names)})
    return wishes


def carried_over(
    wishes: Wishes, pings: Mapping[str, float], queue: Queue, renamed: Renamed
) -> tuple[Wishes, dict[str, float]]:
    """Adapt wishes and pings to a queue that has changed. Choices that only the player can make are left alone."""
    regions, known_roles = {each.name for each in queue.regions}, {each.name for each in queue.roles}
    roles = tuple(renamed.roles.get(each, each) for each in wishes.roles)
    region = renamed.regions.get(wishes.region, wishes.region)
    platforms = {each.casefold(): each for each in queue.platforms}
    if len(queue.platforms) == 1:
        platforms[""] = queue.platforms[0]
    wishes = wishes._replace(
        roles=tuple(each for each in roles if each in known_roles) or roles,
        region=region if region in regions or wishes.region_locked else "",
        platform=platforms.get(wishes.platform.casefold(), wishes.platform),
    )
    measured = {renamed.regions.get(name, name): ping for name, ping in pings.items()}
    return _applicable(wishes, queue), {name: ping for name, ping in measured.items() if name in regions}


def _applicable(wishes: Wishes, queue: Queue) -> Wishes:
    wishes = wishes._replace(roles=tuple(dict.fromkeys(wishes.roles)) if queue.roles else ())
    if not queue.platforms:
        wishes = wishes._replace(platform="", crossplay=False)
    if not queue.regions:
        wishes = wishes._replace(region="", region_locked=False, ping_limit=None, cross_region=False)
    return wishes


def check_together(wishes: Sequence[Wishes]) -> None:
    if len({each.region for each in wishes if each.region_locked}) > 1:
        raise Refused(_("Two players in this party have each chosen to play only in a different region."))


def make_ticket(
    id: int, members: Sequence[Member], wishes: Sequence[Wishes], joined_at: float, retries: int, last_region: str
) -> Ticket:
    """Combine a party's wishes. A limit applies if any member set it, and a consent only if all gave it."""
    _, _, crossplay, windows, regions, locks, ping_limits, high_ping, cross_region, _ = zip(*wishes, strict=True)
    region = regions[locks.index(True)] if any(locks) else next(filter(None, regions), "")
    return Ticket(
        id, tuple(members), joined_at, retries, _tightest(windows), all(crossplay), region, any(locks), last_region,
        _tightest(ping_limits), all(high_ping), all(cross_region),
    )  # fmt: skip


def _tightest(limits: Sequence[int | None]) -> int | None:
    return min([each for each in limits if each is not None], default=None)
