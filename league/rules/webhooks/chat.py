"""Plain text as a Discord or Slack message, in which nothing can become a mention, a link or markup."""

import html
import re
import string
from collections.abc import Callable
from itertools import accumulate
from typing import Any

DISCORD_LIMIT = 2000
SLACK_LIMIT = 3000
SUPPRESS_EMBEDS = 1 << 2
DISCORD_WEBHOOK = re.compile(r"^/api(/v\d+)?(?=/webhooks/\d+/)")


def with_discord_version(path: str) -> str:
    """The address that Discord hands out names none. That means version 6, whose `Retry-After` is in milliseconds."""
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
