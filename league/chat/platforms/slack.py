"""Calls to Slack's Web API, and messages in its format."""

import html
import re
from contextlib import suppress
from http.client import HTTPException
from typing import Any

from django.utils.translation import gettext as _
from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError
from slack_sdk.web import SlackResponse

from league.chat.platforms.credentials import secret, slack_address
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

LONGEST_TEXT = 3000
LONGEST_LABEL = 75
TIMEOUT_SECONDS = 10
PASSING = {"ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
BAD_TOKEN = {"not_authed", "invalid_auth", "token_revoked", "token_expired", "not_allowed_token_type"}


class Slack:
    def __init__(self, token: str = "", timeout: int = TIMEOUT_SECONDS) -> None:
        token = token or secret("SLACK_BOT_TOKEN")
        self.client = WebClient(token, slack_address(), timeout, retry_handlers=[])

    def post(self, channel: str, message: Message, key: str) -> str:
        body = {"channel": channel, **body_of(message), "unfurl_links": False, "unfurl_media": False}
        posted = str(self.call("chat.postMessage", json=body)["ts"])
        if message.is_pinned:
            # Failing now would post it again. The connection test names a missing scope.
            with suppress(PlatformError):
                self.call("pins.add", params={"channel": channel, "timestamp": posted})
        return posted

    def edit(self, channel: str, message_id: str, message: Message) -> None:
        self.call("chat.update", json={"channel": channel, "ts": message_id, **body_of(message)})

    def send_direct(self, uid: str, message: Message) -> None:
        self.post(uid, message, "")

    def call(self, method: str, **arguments: Any) -> SlackResponse:
        if not self.client.token:
            raise Rejected(_("There is no bot token for Slack yet."))
        try:
            return self.client.api_call(method, **arguments)
        except SlackApiError as error:
            raise _meaning_of(error.response) from None
        except (OSError, HTTPException):
            raise TryLater(_("Slack cannot be reached.")) from None


def respond(address: str, message: Message) -> None:
    """Reply through the address that came with a command or a tap. It works five times, for half an hour."""
    try:
        client = WebhookClient(address, TIMEOUT_SECONDS, retry_handlers=[])
        status = client.send_dict({**reply_of(message), "replace_original": message.replaces}).status_code
    except (OSError, HTTPException):
        raise TryLater(_("Slack cannot be reached.")) from None
    if status != 200:
        error = TryLater if status == 429 or status >= 500 else Rejected
        raise error(_("Slack refused: %(why)s") % {"why": status})


def _meaning_of(response: Any) -> PlatformError:
    # The SDK gives a plain dictionary if what came back was not JSON.
    if not isinstance(response, SlackResponse) or response.status_code >= 500:
        return TryLater(_("Slack cannot be reached."))
    code = response.get("error", "")
    if response.status_code == 429 or code in PASSING:
        asked = {name.lower(): value for name, value in response.headers.items()}.get("retry-after", "")
        return TryLater(_("Slack has asked the site to wait."), int(asked) if asked.isdecimal() else None)
    if code in BAD_TOKEN:
        return Rejected(_("Slack does not accept the token (%(why)s). Enter a new one.") % {"why": code})
    errors = {
        "message_not_found": MessageGone(code),
        "cant_update_message": MessageGone(code),
        "edit_window_closed": MessageGone(code),
        "channel_not_found": Gone(
            _("Slack cannot find the channel. If it is private, type /invite @Ladderhouse in it.")
        ),
        "not_in_channel": Gone(_("The bot is not in the channel. Type /invite @Ladderhouse there.")),
        "is_archived": Gone(_("The channel has been archived.")),
        "account_inactive": Gone(_("The app has been removed from the workspace. Install it again.")),
        "missing_scope": Rejected(missing_scopes(response.get("needed", ""))),
    }
    return errors.get(code) or Rejected(_("Slack refused: %(why)s") % {"why": code or response.status_code})


def missing_scopes(scopes: str) -> str:
    return _("The app lacks the scope %(scope)s. Add it, and install the app again.") % {"scope": scopes}


def reply_of(message: Message) -> dict[str, Any]:
    return {**body_of(message), "response_type": "in_channel" if message.is_public else "ephemeral"}


def body_of(message: Message) -> dict[str, Any]:
    """It uses rich text, because Slack's markup has no way to escape an asterisk. `text` is for notifications."""
    parts = parts_of(message, _as_text, LONGEST_TEXT)
    sections: list[dict[str, Any]] = []
    for part in parts:
        kind = "rich_text_preformatted" if isinstance(part, Grid) else "rich_text_section"
        if not sections or sections[-1]["type"] != kind:
            sections.append({"type": kind, "elements": []})
        sections[-1]["elements"].append(_as_element(part))
    blocks = [{"type": "rich_text", "elements": sections}]
    if message.buttons:
        blocks.append({"type": "actions", "elements": [_button(each) for each in message.buttons]})
    return {"text": "".join(map(_as_text, parts)), "mrkdwn": False, "blocks": blocks}


def _as_text(part: Part) -> str:
    if isinstance(part, Mention):
        return f"<@{part.uid}>"
    text = html.escape(part if isinstance(part, str) else part.text, quote=False)
    return f"\n{text}" if isinstance(part, Grid) else text


def _as_element(part: Part) -> dict[str, Any]:
    if isinstance(part, Mention):
        return {"type": "user", "user_id": part.uid}
    text = _defused(part if isinstance(part, str) else part.text)
    if isinstance(part, Link):
        return {"type": "link", "url": part.url, "text": text}
    return {"type": "text", "text": text} | ({"style": {"bold": True}} if isinstance(part, Strong) else {})


def _button(button: Button) -> dict[str, Any]:
    label = {"type": "plain_text", "text": clipped(_defused(button.label), LONGEST_LABEL), "emoji": False}
    style = {} if button.style == "plain" else {"style": button.style}
    return {"type": "button", "text": label, "action_id": button.action, "value": button.action, **style}


def _defused(text: str) -> str:
    """So that it is no mention even when it is quoted or forwarded as markup."""
    return re.sub("<(?=[!@#])", f"<{BREAK}", text)
