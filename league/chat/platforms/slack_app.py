"""Receiving Slack's commands and taps, over HTTP or in Socket Mode."""

import html
import logging
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from slack_bolt import Ack, App, BoltRequest, BoltResponse
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient
from slack_sdk.signature import SignatureVerifier

from league.chat.models import Member, PlatformName
from league.chat.platforms.credentials import secret, slack_address
from league.chat.platforms.replies import answer_in_time, send_soon
from league.chat.platforms.slack import Slack, reply_of, respond
from league.chat.rules.messages import Incoming, Person, PlatformError
from league.infra.db.prepared import prepared
from league.infra.text import hashed

MENTION = re.compile(r"<@(\w+)(?:\|([^>]*))?>")
MOST_LOOKED_UP = 25
# The SDK gives a dropped connection up only after five pings have failed, and commands are lost until then.
PING_SECONDS = 3

# Bolt warns whenever SLACK_BOT_TOKEN is set and it is not the one that uses it.
bolt_logger = logging.getLogger(f"{__name__}.bolt")
bolt_logger.setLevel(logging.ERROR)


def receive(request: HttpRequest) -> HttpResponse:
    if request.body.startswith(b"ssl_check=1&") and "X-Slack-Signature" not in request.headers:
        # Slack is only looking at the site's certificate.
        return HttpResponse()
    key, headers = secret("SLACK_SIGNING_SECRET"), dict(request.headers)
    # Bolt would parse the body before it checked the signature.
    if not (key and SignatureVerifier(key).is_valid_request(request.body, headers)):
        return HttpResponse(status=401)
    try:
        parsed = BoltRequest(body=request.body.decode(), headers={**headers})
    except (ValueError, TypeError, AttributeError):
        return HttpResponse(status=400)
    response = bolt_app().dispatch(parsed)
    return HttpResponse(response.body, response.first_headers()["content-type"], response.status)


def open_socket(app_token: str) -> SocketModeHandler:
    """Once it is open, the SDK's own threads answer on it, and open it again whenever it drops."""
    client = WebClient(base_url=slack_address())
    handler = SocketModeHandler(bolt_app(), app_token, web_client=client, ping_interval=PING_SECONDS)
    try:
        handler.connect()  # type: ignore[no-untyped-call]
    except Exception:
        handler.close()  # type: ignore[no-untyped-call]
        raise
    return handler


@cache
def bolt_app() -> App:
    app = App(
        name="ladderhouse",
        logger=bolt_logger,
        process_before_response=True,
        request_verification_enabled=False,
        # By default Bolt asks Slack whose token it has, and could then answer nothing while Slack's API is down.
        authorize=lambda team_id: AuthorizeResult(enterprise_id=None, team_id=team_id),
    )
    # By any name, since a workspace may already use /ladder for something else.
    app.command(re.compile(""))(_on_command)
    app.action(re.compile(""))(_on_tap)
    return app


def _on_command(body: dict[str, Any]) -> BoltResponse:
    typed = body.get("text", "")

    def read() -> Incoming:
        named = [Person(uid, html.unescape(name)) for uid, name in MENTION.findall(typed)]
        sender, *mentioned = _with_full_names([Person(body["user_id"], body.get("user_name", "")), *named])
        text = html.unescape(MENTION.sub(r"<@\1>", typed))
        return Incoming(
            PlatformName.SLACK.value, body["team_id"], body["channel_id"], sender, _id(body), text, mentioned
        )

    message = answer_in_time(typed, read, partial(respond, body.get("response_url", "")))
    return BoltResponse(status=200, body=reply_of(message) if message else "")


def _on_tap(ack: Ack, body: dict[str, Any], action: dict[str, Any]) -> None:
    def read() -> Incoming:
        user = body["user"]
        [sender] = _with_full_names([Person(user["id"], user.get("username") or user.get("name", ""))])
        place = body["team"]["id"], body["channel"]["id"]
        return Incoming(PlatformName.SLACK.value, *place, sender, _id(body), action=action["action_id"])

    # Slack ignores whatever is in the reply to a tap.
    send = partial(respond, body.get("response_url", ""))
    if message := answer_in_time("", read, send):
        send_soon(send, message)
    ack()


def _id(body: dict[str, Any]) -> str:
    return str(body.get("trigger_id") or hashed(repr(body)))


def _with_full_names(people: Sequence[Person]) -> list[Person]:
    """A request has only handles, such as ada.l. A newcomer's full name is what the roster would know them by."""
    uids = list(dict.fromkeys(person.uid for person in people))[:MOST_LOOKED_UP]
    known = set(_named(uids))
    found = {}
    with suppress(PlatformError):
        for uid in [each for each in uids if each not in known]:
            asked = {"user": uid, "include_locale": "true"}
            user: dict[str, Any] = Slack(timeout=1).call("users.info", params=asked).get("user", {})
            profile = user.get("profile", {})
            if name := profile.get("real_name") or profile.get("display_name"):
                found[uid] = Person(uid, name, user.get("is_bot", False), user.get("locale", ""))
    return [found.get(person.uid, person) for person in people]


@prepared
def _named(uids: Collection[str]) -> QuerySet[Member, str]:
    # One who was first mentioned while Slack was down still has their id for a name.
    named = Member.objects.filter(platform=PlatformName.SLACK, uid__in=uids).exclude(user__player__name=F("uid"))
    return named.values_list("uid", flat=True)
