"""Which addresses a webhook may be sent to."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")
# Early releases of Python 3.11 count most of this as global.
PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")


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
