"""Which other servers may be called, and what their answers mean. It needs neither Django nor the network."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")
# Early releases of Python 3.11 count most of this as global.
PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")
LONGEST_QUIET = timedelta(days=1)


def is_allowed(address: Address, allowed: Iterable[Network] = ()) -> bool:
    address = _unwrapped(address)
    if any(address in network for network in allowed):
        return True
    if isinstance(address, IPv6Address):
        return address.is_global and address in GLOBAL_UNICAST and not (address.teredo or address.sixtofour)
    return address.is_global and not address.is_multicast and address not in PROTOCOL_ASSIGNMENTS


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in NAT64):
        return IPv4Address(address.packed[-4:])
    return address


@dataclass(frozen=True)
class Answer:
    status: int | None
    """`None` if there was no answer."""
    text: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    """By their names in lower case."""

    @property
    def is_success(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def is_temporary(self) -> bool:
        return self.status is None or self.status in (408, 425, 429) or self.status >= 500

    def quiet_time(self, now: datetime) -> timedelta:
        """How long the receiver asks to be left alone."""
        asked = self.headers.get("retry-after")
        if asked is None and self.headers.get("x-ratelimit-remaining") == "0":
            asked = self.headers.get("x-ratelimit-reset-after")
        return timedelta(seconds=min(max(_seconds(asked or "0", now), 0), LONGEST_QUIET.total_seconds()))


def _seconds(text: str, now: datetime) -> float:
    """`Retry-After` is a number of seconds or a date."""
    with suppress(ValueError):
        return 0 if math.isnan(seconds := float(text)) else seconds
    with suppress(ValueError, TypeError, OverflowError):
        return (parsedate_to_datetime(text) - now).total_seconds()
    return 0
