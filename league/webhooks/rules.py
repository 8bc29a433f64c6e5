"""How messages are worded and signed, and when to try again.

Nothing in a chat message can become a mention, a link or markup. Signatures follow the Standard Webhooks scheme, so
that a receiver can check them with a library.
"""

import hmac
import html
import re
import secrets
import string
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import accumulate
from typing import Any

from league.infra.receivers import Answer

DISCORD_LIMIT = 2000
SLACK_LIMIT = 3000
SUPPRESS_EMBEDS = 1 << 2
DISCORD_WEBHOOK = re.compile(r"^/api(/v\d+)?(?=/webhooks/\d+/)")
FIRST_WAIT = timedelta(seconds=10)
LONGEST_WAIT = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=1)
SLACK_INTERVAL = timedelta(seconds=1)
PREFIX = "whsec_"


def with_discord_version(path: str) -> str:
    """Add an API version to a Discord address. Without one it means version 6, whose `Retry-After` is in ms."""
    return DISCORD_WEBHOOK.sub("/api/v10", path)


def for_discord(text: str, link: str) -> dict[str, Any]:
    ending = f"\n<{link}>"
    return {
        "content": _fitted(text, _escape_for_discord, DISCORD_LIMIT - len(ending)) + ending,
        "allowed_mentions": {"parse": []},
        "flags": SUPPRESS_EMBEDS,
    }


def for_slack(text: str, link: str) -> dict[str, Any]:
    escaped = _fitted(text, lambda each: html.escape(each, quote=False), SLACK_LIMIT)
    return {
        # Beside blocks, this is only what notifications show.
        "text": escaped,
        "mrkdwn": False,
        "unfurl_links": False,
        "blocks": [
            {"type": "section", "text": {"type": "plain_text", "text": escaped, "emoji": False}},
            {"type": "context", "elements": [{"type": "mrkdwn", "text": f"<{link}>", "verbatim": True}]},
        ],
    }


def _escape_for_discord(character: str) -> str:
    return f"\\{character}" if character in string.punctuation else character


def _fitted(text: str, escape: Callable[[str], str], limit: int) -> str:
    """Cut between characters, never within an escape. An emoji counts as two, the stricter reading of a limit."""
    pieces = [escape(character) for character in text]
    lengths = accumulate(len(piece.encode("utf-16-le")) // 2 for piece in pieces)
    kept = [piece for piece, length in zip(pieces, lengths, strict=True) if length < limit]
    return "".join(kept) + ("…" if len(kept) < len(pieces) else "")


def ends_the_webhook(answer: Answer, *, chat: bool) -> bool:
    """Whether the answer means that the webhook is gone. Discord restricts callers who keep trying a dead one."""
    return answer.status in ((401, 403, 404, 410) if chat else (410,))


def next_try(answer: Answer, tries: int, first_owed: datetime, now: datetime) -> datetime | None:
    """When to try again, or `None` to give up."""
    if not answer.is_temporary:
        return None
    backoff = min(FIRST_WAIT * 3 ** min(tries - 1, 10), LONGEST_WAIT)
    asked = answer.quiet_time(now)
    moment = now + (asked if asked and answer.status == 429 else max(asked, backoff))
    return moment if moment <= first_owed + GIVE_UP_AFTER else None


def new_secret() -> str:
    return PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signed_headers(secret: str, message_id: str, timestamp: int, body: bytes) -> dict[str, str]:
    key = b64decode(secret.removeprefix(PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{b64encode(digest).decode()}",
    }
