"""What is known of one player. `None` is not known.

Each identifier has one spelling, so that equal ones hash alike. No message here ever quotes one.
"""

import re
from collections.abc import Mapping, Sequence
from ipaddress import IPv6Address, ip_address, ip_network
from types import MappingProxyType
from typing import NamedTuple
from unicodedata import normalize

from ratings.errors import Refused
from ratings.events import Side, duel_result
from ratings.state import Cause, Entry, mean_rating
from ratings.systems import System
from ratings.translation import gettext as _

MAX_LENGTH = 256
# A provider gives each customer a whole /64, and devices move about inside it.
HOUSEHOLD_PREFIX = 64


class Game(NamedTuple):
    """One rated match as one player saw it. With three sides or more, the figures are means over their duels."""

    match: int
    at: float
    """Seconds since the epoch."""
    result: float
    expected: float
    change: int
    opposing_mean: float
    duels: tuple[tuple[int, float], ...]
    """Each opponent, and the result against them."""


class Link(NamedTuple):
    """Another account with the same identifier."""

    player: int
    age_days: float | None = None
    sanctioned: bool = False


class Evidence(NamedTuple):
    rating: int
    games: Sequence[Game] = ()
    """The latest ones, oldest first."""
    age_days: float | None = None
    minutes: float | None = None
    input_anomaly: float | None = None
    vpn: bool = False
    container: bool = False
    links: Mapping[str, Sequence[Link]] = MappingProxyType({})
    """By the kind of identifier."""


def game_of(
    player: int, match: int, at: float, sides: Sequence[Side], entries: Sequence[Entry], system: System
) -> Game:
    rated = {entry.player: entry for entry in entries if entry.cause == Cause.MATCH}
    states = {side: [rated[each].before for each in side.players] for side in sides}
    own = next(side for side in sides if player in side.players)
    others = [side for side in sides if side is not own]
    return Game(
        match,
        at,
        result=sum(duel_result(own, side) for side in others) / len(others),
        expected=sum(system.chance(states[own], states[side]) for side in others) / len(others),
        change=rated[player].change,
        opposing_mean=sum(mean_rating(states[side]) for side in others) / len(others),
        duels=tuple((opponent, duel_result(own, side)) for side in others for opponent in side.players),
    )


def normalise(kind: str, raw: str) -> str:
    text = normalize("NFKC", raw).strip()
    if not 0 < len(text) <= MAX_LENGTH or not text.isprintable():
        raise Refused(
            _("%(kind)s must be from 1 to %(limit)s printable characters.") % {"kind": kind, "limit": MAX_LENGTH}
        )
    return {"address": _address, "phone": _phone, "device": str.casefold, "payment": _payment}[kind](text)


def _address(text: str) -> str:
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        raise Refused(_("address must be an IPv4 or IPv6 address.")) from None
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((address, HOUSEHOLD_PREFIX), strict=False))
    return str(address)


def _phone(text: str) -> str:
    found = re.fullmatch(r"(?:\+|00)([1-9][0-9]{6,14})", re.sub(r"\(0\)|[\s().-]", "", text))
    if not found:
        raise Refused(_("phone must be a number in international form, starting with + and the country code."))
    return found[1]


def _payment(text: str) -> str:
    """Normalise a payment fingerprint, keeping its case, which matters to payment providers."""
    return re.sub(r"[\s-]", "", text) or text
