"""One spelling for each identifier, so that equal ones hash alike. No message here ever quotes one."""

import re
from ipaddress import IPv6Address, ip_address, ip_network
from unicodedata import normalize

from ratings.errors import Refused
from ratings.translation import gettext as _

MAX_LENGTH = 256
# A provider gives each customer a whole /64, and devices move about inside it.
HOUSEHOLD_PREFIX = 64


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
    """Case is kept: payment providers' fingerprints depend on it."""
    return re.sub(r"[\s-]", "", text) or text
