"""Calls to Discord's HTTP API, and messages in its format."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import httpx
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from league.chat.platforms.credentials import discord_address, secret
from league.chat.platforms.layout import BREAK, Grid, Part, clipped, parts_of
from league.chat.rules.messages import (
    Button,
    Gone,
    Link,
    Mention,
    Message,
    MessageGone,
    PlatformError,
    Rejected,
    Strong,
    TryLater,
)
from league.infra import environment

LONGEST_TEXT = 2000
LONGEST_LABEL = 80
BUTTONS_IN_A_ROW = 5
MOST_MENTIONS = 100
TIMEOUT_SECONDS = 10
STYLES = {"primary": 1, "plain": 2, "danger": 4}
# Anywhere, or only at the start of a line. The colon of an address would make it a link.
MARKUP = re.compile(r"[\\*_~`|\[\]<]|:(?=//)|^[>#]|^-(?=[ #])", re.MULTILINE)
EVERY_ROUTE = "*"

# Discord bans an address that keeps running into its rate limits.
quiet_until: dict[str, datetime] = {}


class RoleGone(Gone):
    """Somebody has deleted the role."""


class MemberGone(Gone):
    """They are not on the server."""


class Discord:
    def post(self, channel: str, message: Message, key: str) -> str:
        # With a nonce, a post whose answer was lost is not made twice.
        once = {"nonce": key, "enforce_nonce": True} if key else {}
        posted = str(self.call("POST", f"channels/{channel}/messages", body_of(message) | once)["id"])
        if message.is_pinned:
            # Failing now would post it again. The connection test names a missing permission.
            with suppress(PlatformError):
                self.call("PUT", f"channels/{channel}/messages/pins/{posted}")
        return posted

    def edit(self, channel: str, message_id: str, message: Message) -> None:
        self.call("PATCH", f"channels/{channel}/messages/{message_id}", body_of(message))

    def send_direct(self, uid: str, message: Message) -> None:
        self.post(self.call("POST", "users/@me/channels", {"recipient_id": uid})["id"], message, "")

    def call(self, method: str, path: str, body: object = None) -> Any:
        if not (token := secret("DISCORD_BOT_TOKEN")):
            raise Rejected(_("There is no bot token for Discord yet."))
        return request(method, path, body, {"Authorization": f"Bot {token}"})


def request(method: str, path: str, body: object, headers: dict[str, str] | None = None) -> Any:
    # Limits are counted for each channel or server, whose id comes second.
    route, now = " ".join([method, *path.split("/")[:3]]), timezone.now()
    if (until := max(quiet_until.get(each, now) for each in (route, EVERY_ROUTE))) > now:
        raise TryLater(_("Discord has asked the site to wait."), (until - now).total_seconds())
    quiet_until.pop(route, None)
    try:
        response = _client().request(method, discord_address() + path, json=body, headers=headers)
    except httpx.HTTPError:
        raise TryLater(_("Discord cannot be reached.")) from None
    try:
        answer = response.json()
    except ValueError:
        answer = {}
    if response.status_code == 429:
        seconds = float(answer.get("retry_after") or response.headers.get("Retry-After", 1))
        quiet_until[EVERY_ROUTE if answer.get("global") else route] = timezone.now() + timedelta(seconds=seconds)
        raise TryLater(_("Discord has asked the site to wait."), seconds)
    if response.headers.get("X-RateLimit-Remaining") == "0":
        seconds = float(response.headers.get("X-RateLimit-Reset-After", 1))
        quiet_until[route] = timezone.now() + timedelta(seconds=seconds)
    if not response.is_success:
        raise _meaning_of(response.status_code, answer)
    return answer


@cache
def _client() -> httpx.Client:
    agent = f"DiscordBot ({settings.SITE_URL}, {environment.version()})"
    return httpx.Client(headers={"User-Agent": agent}, timeout=TIMEOUT_SECONDS)


def _meaning_of(status: int, answer: dict[str, Any]) -> PlatformError:
    if status >= 500:
        return TryLater(_("Discord cannot be reached."))
    if status == 401:
        return Rejected(_("Discord does not accept the bot token. Reset it, and enter the new one."))
    why = answer.get("message", str(status))
    errors = {
        10003: Gone(_("Discord cannot find the channel. It may have been deleted.")),
        10004: Gone(_("The bot is not on the server. Invite it.")),
        10007: MemberGone(why),
        10008: MessageGone(why),
        10011: RoleGone(why),
        10013: MemberGone(why),
        # The reply has overtaken the acknowledgement that it follows.
        10015: TryLater(why),
        50001: Gone(_("The bot cannot see the channel. Invite it to the server, and give it View Channel.")),
        50007: Gone(_("They do not take direct messages from the bot.")),
        50278: Gone(_("They do not take direct messages from the bot.")),
        50013: Rejected(_("The bot lacks a permission. Test the connection to see which.")),
    }
    return errors.get(answer.get("code", 0)) or Rejected(_("Discord refused: %(why)s") % {"why": why})


def body_of(message: Message) -> dict[str, Any]:
    parts = parts_of(message, _written, LONGEST_TEXT)
    mentioned = list(dict.fromkeys(part.uid for part in parts if isinstance(part, Mention)))
    buttons = [_button(each) for each in message.buttons]
    rows = [buttons[start : start + BUTTONS_IN_A_ROW] for start in range(0, len(buttons), BUTTONS_IN_A_ROW)]
    return {
        "content": "".join(map(_written, parts)),
        "allowed_mentions": {"parse": [], "users": mentioned[:MOST_MENTIONS]},
        "components": [{"type": 1, "components": row} for row in rows],
    }


def _written(part: Part) -> str:
    match part:
        case Mention(uid):
            return f"<@{uid}>"
        case Strong(text):
            return f"**{_escaped(text)}**"
        case Link(text, url):
            # The angle brackets stop Discord from fetching the page for a preview.
            return f"<{url}>" if text == url else f"[{_escaped(text)}](<{url}>)"
        case Grid(text):
            # Nothing can be escaped in a code block, and a backtick could end it.
            return "\n```\n{}\n```".format(_defused(text).replace("`", "'"))
    return _escaped(part)


def _escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", _defused(text))


def _defused(text: str) -> str:
    """`allowed_mentions` stops the notification, but the text would still be shown as a mention."""
    return re.sub(r"@(?=everyone|here|[!&]?\d)", f"@{BREAK}", text)


def _button(button: Button) -> dict[str, Any]:
    label = clipped(button.label, LONGEST_LABEL)
    return {"type": 2, "style": STYLES[button.style], "label": label, "custom_id": button.action}
