"""What a notification says, and how it is encrypted (RFC 8291) and signed (RFC 8292).

The libraries for that are imported where they are used, so that a site which never pushes does not load them.
"""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import datetime, timedelta
from textwrap import shorten
from typing import NamedTuple
from urllib.parse import urlsplit

# A push service need take only 4096 bytes, and a character can take six of them.
LONGEST_TITLE, LONGEST_BODY, LONGEST_PATH = 150, 400, 500
AUTH_BYTES, PUBLIC_KEY_BYTES = 16, 65
# Services refuse a signature that lasts over a day by their own clock.
SIGNATURE_LASTS = timedelta(hours=12)
SYSTEMS = ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")


class Notification(NamedTuple):
    title: str
    body: str
    path: str
    """The page that a tap opens."""
    tag: str = ""
    """One that arrives twice replaces itself."""


def notification_from(text: str, site_url: str, tag: str) -> Notification:
    """Shorten an email. The first link that has a line to itself is the page, and ends what is shown."""
    subject, _break, rest = text.partition("\n\n")
    link = re.search(rf"^ *{re.escape(site_url)}(/[!-~]{{0,{LONGEST_PATH}}})$", rest, re.MULTILINE)
    lines = [" ".join(line.split()) for line in rest[: link.start() if link else None].splitlines() if line.strip()]
    # Such a line only introduces the link.
    if len(lines) > 1 and lines[-1].endswith(":"):
        lines.pop()
    body = "\n".join(lines).rstrip(": ")
    body = body if len(body) <= LONGEST_BODY else f"{body[:LONGEST_BODY]}…"
    return Notification(shorten(subject, LONGEST_TITLE, placeholder="…"), body, link[1] if link else "/", tag)


def system_in(user_agent: str) -> str:
    return next((name for name in SYSTEMS if name in user_agent), "")


def are_browser_keys(public_key: str, auth_secret: str) -> bool:
    from cryptography.hazmat.primitives.asymmetric import ec

    try:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point := _decoded(public_key))
        return (len(point), len(_decoded(auth_secret))) == (PUBLIC_KEY_BYTES, AUTH_BYTES)
    except ValueError:
        return False


def encrypt(content: bytes, public_key: str, auth_secret: str) -> bytes:
    """Only the browser that made these keys can read it. Each message has a key and a salt of its own."""
    import http_ece
    from cryptography.hazmat.primitives.asymmetric import ec

    once = ec.generate_private_key(ec.SECP256R1())
    return bytes(
        http_ece.encrypt(content, private_key=once, dh=_decoded(public_key), auth_secret=_decoded(auth_secret))
    )


def new_site_keys() -> tuple[str, str]:
    """The private key and the public one."""
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    key = ec.generate_private_key(ec.SECP256R1())
    public = key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return _encoded(key.private_numbers().private_value.to_bytes(32)), _encoded(public)


def authorisation(private_key: str, endpoint: str, site_url: str, now: datetime) -> str:
    """The header that proves to the push service which site is sending. It names the site, and nobody's email."""
    from py_vapid import Vapid02

    service, site = urlsplit(endpoint), urlsplit(site_url)
    signer = Vapid02.from_raw(private_key.encode())
    # Its own check of `sub` refuses a port, which RFC 8292 allows.
    signer.conf = {"no-strict": True}
    claims = {
        "aud": f"https://{service.netloc.lower().removesuffix(':443')}",
        "sub": f"https://{site.netloc}",
        "exp": int((now + SIGNATURE_LASTS).timestamp()),
    }
    return str(signer.sign(claims)["Authorization"])


def _encoded(raw: bytes) -> str:
    return urlsafe_b64encode(raw).decode().rstrip("=")


def _decoded(text: str) -> bytes:
    return urlsafe_b64decode(f"{text}==")
