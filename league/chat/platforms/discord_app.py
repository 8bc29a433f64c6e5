"""Receiving Discord's interactions, and telling Discord which commands there are.

Discord asks for each part of a command in a box of its own. The parts are put together as they would have been typed.
"""

import json
import time
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.chat.commands.dispatch import COMMANDS
from league.chat.models import Channel, Furnishing, PlatformName
from league.chat.platforms import discord
from league.chat.platforms.credentials import secret
from league.chat.platforms.layout import clipped
from league.chat.platforms.replies import answer_in_time
from league.chat.platforms.set_up import REGISTRATION
from league.chat.rules.lineups import ME, MENTION, VERSUS
from league.chat.rules.messages import Incoming, Message, Person
from league.core.labels import Text
from league.infra.text import hashed

# Discord's numbers for the types of interaction, reply and option.
PING, COMMAND, TAP = 1, 2, 3
PONG, NEW_MESSAGE, NEW_MESSAGE_LATER, UPDATE_LATER, UPDATE = 1, 4, 5, 6, 7
SUBCOMMAND, STRING, USER = 1, 3, 6
ONLY_FOR_SENDER = 64

OLDEST_SECONDS = 5 * 60
LONGEST_DESCRIPTION = 100


class Option(NamedTuple):
    name: str
    type: int
    description: Text


OPPONENT = Option("opponent", USER, gettext_lazy("Your opponent"))
PLAYER = Option("player", USER, gettext_lazy("Which player"))
PARTNER = Option("partner", USER, gettext_lazy("Your partner, in doubles"))
NAMES = Option("names", STRING, gettext_lazy("Or type them, for larger teams and for players who are not here"))
# In the order in which they would be typed. Any other command has one box, for whatever follows its name.
OPTIONS: Mapping[str, list[Option]] = {
    "report": [
        PARTNER,
        OPPONENT,
        Option("second_opponent", USER, gettext_lazy("Your opponent's partner, in doubles")),
        NAMES,
        Option("score", STRING, gettext_lazy("Yours first, such as 11-7 or 6-4 6-3. Or won, lost or draw")),
    ],
    "vs": [OPPONENT, NAMES],
    "challenge": [OPPONENT, NAMES],
    "me": [PLAYER],
    "table": [Option("page", STRING, gettext_lazy("Which page, if not the first"))],
    "link": [Option("name", STRING, gettext_lazy("Your name on the roster, if you have no account"))],
    "join": [Option("names", STRING, gettext_lazy("Your partners or your team, if you need any"))],
    "queue": [Option("name", STRING, gettext_lazy("Which queue, if there are several"))],
    **{name: [] for name in ("why", "next", "checkin", "unlink", "claims", "untie", "help")},
    "teams": [*(PLAYER._replace(name=f"player{number}") for number in range(1, 11)), NAMES],
}


def receive(request: HttpRequest) -> HttpResponse:
    if not _is_signed(request):
        return HttpResponse(status=401)
    try:
        interaction = json.loads(request.body)
        if interaction["type"] == PING:
            return JsonResponse({"type": PONG})
        incoming = _read(interaction)
    except (ValueError, LookupError, TypeError):
        return HttpResponse(status=400)
    message = answer_in_time(incoming.text, lambda: incoming, partial(_follow_up, interaction))
    if message is None and incoming.action:
        return JsonResponse({"type": UPDATE_LATER})
    if message is None:
        return JsonResponse({"type": NEW_MESSAGE_LATER, "data": {"flags": ONLY_FOR_SENDER}})
    if message.replaces and incoming.action:
        return JsonResponse({"type": UPDATE, "data": discord.body_of(message)})
    return JsonResponse({"type": NEW_MESSAGE, "data": _new_message(message)})


def _is_signed(request: HttpRequest) -> bool:
    stamp, signature = (request.headers.get(f"X-Signature-{each}", "") for each in ("Timestamp", "Ed25519"))
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(secret("DISCORD_PUBLIC_KEY")))
        key.verify(bytes.fromhex(signature), stamp.encode() + request.body)
        return abs(time.time() - int(stamp)) <= OLDEST_SECONDS
    except (InvalidSignature, ValueError):
        return False


def _read(interaction: dict[str, Any]) -> Incoming:
    member, data = interaction.get("member", {}), interaction["data"]
    incoming = partial(
        Incoming,
        PlatformName.DISCORD.value,
        interaction.get("guild_id", ""),
        interaction.get("channel_id") or interaction["channel"]["id"],
        _person(member.get("user") or interaction["user"], member, str(interaction.get("locale", ""))),
        interaction["id"],
    )
    if interaction["type"] == TAP:
        return incoming(action=data["custom_id"])
    if interaction["type"] != COMMAND:
        raise ValueError
    text, resolved = MENTION.sub(r"<@\1>", " ".join(map(_as_typed, data.get("options", [])))), data.get("resolved", {})
    users, members = resolved.get("users", {}), resolved.get("members", {})
    return incoming(text, [_person(users.get(uid, {"id": uid}), members.get(uid, {})) for uid in MENTION.findall(text)])


def _as_typed(command: dict[str, Any]) -> str:
    given = {
        each["name"]: f"<@{each['value']}>" if each["type"] == USER else str(each["value"])
        for each in command.get("options", [])
    }
    if partner := given.get(PARTNER.name):
        # Without "me", a partner and one opponent would be read as a match between those two.
        given[PARTNER.name] = f"{ME} {partner}" + ("" if VERSUS.search(given.get(NAMES.name, "")) else " vs")
    in_order = [given.pop(option.name) for option in OPTIONS.get(command["name"], []) if option.name in given]
    return " ".join([command["name"], *in_order, *given.values()])


def _person(user: dict[str, Any], member: dict[str, Any], locale: str = "") -> Person:
    name = member.get("nick") or user.get("global_name") or user.get("username", "")
    return Person(user["id"], name, user.get("bot", False), locale)


def _new_message(message: Message) -> dict[str, Any]:
    return discord.body_of(message) | ({} if message.is_public else {"flags": ONLY_FOR_SENDER})


def _follow_up(interaction: dict[str, Any], message: Message) -> None:
    """A command's late answer is always private, since that had to be settled before the answer was known."""
    path = f"webhooks/{interaction['application_id']}/{interaction['token']}"
    if interaction["type"] == COMMAND or message.replaces:
        discord.request("PATCH", f"{path}/messages/@original", discord.body_of(message))
    else:
        discord.request("POST", path, _new_message(message))


def definitions() -> list[dict[str, Any]]:
    subcommands = []
    for name, command in COMMANDS.items():
        details = Option("details", STRING, _("As in: /ladder %(example)s") % {"example": command.example})
        options = OPTIONS.get(name, [details])
        # Discord offers them in this order, and most reports need only these two.
        options = sorted(options, key=lambda each: each.name not in ("opponent", "score"))
        subcommands.append(
            _described(name, SUBCOMMAND, command.summary, options=[_described(*each) for each in options])
        )
    # It is offered on servers, and not in direct messages, which are tied to no competition.
    return [_described("ladder", 1, _("Results, standings and queues"), options=subcommands, contexts=[0])]


def _described(name: str, kind: int, description: object, **more: object) -> dict[str, Any]:
    return {"name": name, "type": kind, "description": clipped(str(description), LONGEST_DESCRIPTION), **more}


def register_commands() -> dict[str, Any]:
    """Returns what Discord says of the application."""
    client = discord.Discord()
    application: dict[str, Any] = client.call("GET", "applications/@me")
    client.call("PUT", f"applications/{application['id']}/commands", definitions())
    facts = {"key": _fingerprint(), "outside_id": application["id"]}
    Furnishing.objects.update_or_create(workspace="", kind=REGISTRATION, defaults=facts)
    return application


def keep_commands_registered() -> None:
    """After `connect_chat`, a new token or an upgrade."""
    is_current = Furnishing.objects.filter(workspace="", kind=REGISTRATION, key=_fingerprint()).exists()
    if not is_current and Channel.objects.filter(platform=PlatformName.DISCORD, active=True).exists():
        register_commands()


def _fingerprint() -> str:
    return hashed(repr((definitions(), secret("DISCORD_BOT_TOKEN"))))
