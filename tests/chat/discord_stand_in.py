"""A small Discord on the loopback interface: it signs what members do, keeps messages, limits rates and fails.

Every call and reply is checked against Discord's own description of its API, if `../shared/data` has it.
"""

import json
import re
import time
from functools import cache
from itertools import count
from pathlib import Path
from threading import Event

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.test import Client
from django.utils import timezone
from jsonschema import Draft202012Validator

SCHEMA = Path(__file__).resolve().parents[3] / "shared/data/discord-openapi.json"
APPLICATION, BOT, SERVER, CHANNEL, CATEGORY, BOT_ROLE = "100", "101", "200", "300", "301", "400"
TOKEN = "stand-in-discord-token"
PERMISSIONS = {
    "channels": 1 << 4,
    "view": 1 << 10,
    "send": 1 << 11,
    "connect": 1 << 20,
    "roles": 1 << 28,
    "pin": 1 << 51,
}
POSTS_IN_A_WINDOW, WINDOW_SECONDS = 5, 5


@cache
def _description():
    return json.loads(SCHEMA.read_text()) if SCHEMA.exists() else None


def schema_problems(method, path, body):
    if not (description := _description()):
        return []
    fitting = [each for each in description["paths"] if re.fullmatch(re.sub(r"{\w+}", "[^/]+", each), path)]
    operation = fitting and description["paths"][min(fitting, key=lambda each: each.count("{"))].get(method.lower())
    if not operation:
        return [f"There is no {method} {path}"]
    if "requestBody" not in operation:
        return [] if body is None else [f"{method} {path} takes no body"]
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    validator = Draft202012Validator({**schema, "components": description["components"]})
    return [f"{method} {path}: {error.message}" for error in validator.iter_errors(body)]


def buttons(message):
    return {each["label"]: each for row in message.get("components", []) for each in row["components"]}


class Failure(Exception):
    def __init__(self, status, code, message, **more):
        self.status, self.body = status, {"code": code, "message": message, **more}


class Discord:
    def __init__(self):
        self.key = Ed25519PrivateKey.generate()
        self.public_key = self.key.public_key().public_bytes_raw().hex()
        self.ids = map(str, count(10**17))
        self.channels = {
            CHANNEL: {"id": CHANNEL, "name": "ladder", "type": 0, "guild_id": SERVER, "parent_id": CATEGORY}
        }
        self.allowed = set(PERMISSIONS)
        self.people, self.roles, self.held, self.messages, self.interactions = {}, {}, set(), {}, {}
        self.commands, self.endpoint, self.closed_inboxes = [], None, set()
        self.is_down, self.is_removed, self.token = False, False, TOKEN
        self.calls, self.problems, self.windows, self.late, self.followed_up = [], [], {}, [], Event()

    # What members do

    def member(self, name):
        return self.people.setdefault(name, str(5000 + len(self.people)))

    def _user(self, name):
        return {"id": self.member(name), "username": name.lower(), "global_name": name}

    def send(self, body, *, age=0, key=None):
        stamp, raw = str(int(time.time() - age)), json.dumps(body).encode()
        signature = (key or self.key).sign(stamp.encode() + raw).hex()
        headers = {"X-Signature-Ed25519": signature, "X-Signature-Timestamp": stamp}
        return Client(enforce_csrf_checks=True).post("/chat/discord/", raw, "application/json", headers=headers)

    def interaction(self, who, kind, data, channel=CHANNEL, **more):
        number, user = next(self.ids), self._user(who)
        is_direct = self.channels.get(channel, {}).get("type") == 1
        place = {"user": user} if is_direct else {"guild_id": SERVER, "member": {"user": user, "nick": None}}
        facts = {"id": number, "application_id": APPLICATION, "token": f"token{number}", "channel_id": channel}
        return {**facts, "type": kind, "data": data, "version": 1, **place, **more}

    def command(self, who, name, channel=CHANNEL, **options):
        """`@Name` in a value is picked from the list of members. On its own, it is a user option."""
        users = {}

        def mention(found):
            users[self.member(found[1])] = self._user(found[1])
            return f"<@{self.member(found[1])}>"

        given = []
        for option, value in options.items():
            text = re.sub(r"@(\w+)", mention, value)
            is_user = re.fullmatch(r"@\w+", value) and self._option_type(name, option) == 6
            given.append({"name": option, "type": 6 if is_user else 3, "value": text[2:-1] if is_user else text})
        resolved = {"users": users, "members": {each: {"nick": None} for each in users}}
        data = {"name": "ladder", "type": 1, "options": [{"name": name, "type": 1, "options": given}]}
        return self.interaction(who, 2, {**data, "resolved": resolved}, channel)

    def _option_type(self, name, option):
        registered = [each for command in self.commands for each in command["options"] if each["name"] == name]
        return next(
            (each["type"] for command in registered for each in command["options"] if each["name"] == option), 6
        )

    def type(self, who, name, **options):
        return self.deliver(self.command(who, name, **options))

    def tap(self, who, message, label):
        data = {"component_type": 2, "custom_id": buttons(message)[label]["custom_id"]}
        return self.deliver(self.interaction(who, 3, data, message["channel_id"], message=dict(message)))

    def deliver(self, body):
        """Returns the message that the reply made or changed, if any."""
        self.interactions[body["token"]] = body
        response = self.send(body)
        assert response.status_code == 200
        reply = response.json()
        self.problems += schema_problems("POST", f"/interactions/{body['id']}/{body['token']}/callback", reply)
        if reply["type"] == 7:
            return self._change(self.messages[body["message"]["id"]], reply["data"])
        if reply["type"] in (4, 5):
            body["original"] = self._store(body["channel_id"], reply.get("data", {}), is_reply=reply["type"] == 4)
        return body.get("original")

    def shown(self, channel=CHANNEL):
        """What everyone in the channel sees, oldest first."""
        return [each for each in self.messages.values() if each["channel_id"] == channel and not each["flags"] & 64]

    def with_button(self, label):
        return [each for each in self.shown() if label in buttons(each)][-1]

    def roles_of(self, name):
        return {self.roles[role]["name"] for member, role in self.held if member == self.member(name)}

    def voice_channels(self):
        return [each for each in self.channels.values() if each["type"] == 2]

    # The API

    def __call__(self, request):
        path, body = request.path.removeprefix("/api/v10").replace("%40", "@"), json.loads(request.body or "null")
        self.calls.append((request.method, path))
        self.problems += schema_problems(request.method, path, body)
        if self.is_down:
            return 502, {"Content-Type": "text/html"}, b"<html>Bad gateway</html>"
        self.headers = {"Content-Type": "application/json"}
        try:
            if not path.startswith("/webhooks/") and request.headers["Authorization"] != f"Bot {self.token}":
                raise Failure(401, 0, "401: Unauthorized")
            status, answer = 200, self._route(request.method, path.split("/")[1:], body)
        except Failure as failure:
            status, answer = failure.status, failure.body
        return (204, {}, b"") if answer is None else (status, self.headers, json.dumps(answer).encode())

    def _route(self, method, path, body):
        match method, *path:
            case "GET" | "PATCH", "applications", "@me":
                self.endpoint = (body or {}).get("interactions_endpoint_url", self.endpoint)
                facts = {"verify_key": self.public_key, "interactions_endpoint_url": self.endpoint}
                return {"id": APPLICATION, "name": "Ladderhouse", "bot": {"id": BOT}, **facts}
            case "GET" | "PUT", "applications", _, "commands":
                self.commands = self.commands if body is None else body
                return self.commands
            case "POST", "users", "@me", "channels":
                inbox = "9" + body["recipient_id"]
                return self.channels.setdefault(inbox, {"id": inbox, "type": 1})
            case _, "webhooks", _, token, *rest:
                return self._follow_up(method, self.interactions[token], rest, body)
            case _, "channels", channel, *rest:
                return self._channel(method, channel, rest, body)
            case _, "guilds", server, *rest if server == SERVER and not self.is_removed:
                return self._server(method, rest, body)
        raise Failure(404, 10004, "Unknown Guild")

    def _follow_up(self, method, interaction, rest, body):
        original = interaction.get("original") or self.messages.get(interaction.get("message", {}).get("id"))
        if method == "DELETE":
            del self.messages[original["id"]]
            return None
        self.late.append(self._change(original, body) if rest else self._store(interaction["channel_id"], body))
        self.followed_up.set()
        return self.late[-1]

    def _channel(self, method, channel, rest, body):
        if channel not in self.channels:
            raise Failure(404, 10003, "Unknown Channel")
        if self.channels[channel]["type"] != 1 and (self.is_removed or "view" not in self.allowed):
            raise Failure(403, 50001, "Missing Access")
        match method, *rest:
            case ("GET",):
                return {"permission_overwrites": [], **self.channels[channel]}
            case ("DELETE",):
                self._require("channels")
                return self.channels.pop(channel)
            case "POST", "messages":
                return self._post(channel, body)
            case "PUT", "messages", "pins", message:
                self._require("pin")
                self._message(message)["pinned"] = True
                return None
        return self._change(self._message(rest[1]), body)

    def _post(self, channel, body):
        if channel[1:] in self.closed_inboxes:
            raise Failure(403, 50007, "Cannot send messages to this user")
        self._require("send")
        now = timezone.now().timestamp()
        ends, used = self.windows[channel] if self.windows.get(channel, (0,))[0] > now else (now + WINDOW_SECONDS, 0)
        if used == POSTS_IN_A_WINDOW:
            self.headers["Retry-After"] = str(int(ends - now) + 1)
            raise Failure(429, 0, "You are being rate limited.", retry_after=ends - now, **{"global": False})
        self.windows[channel] = ends, used + 1
        self.headers["X-RateLimit-Remaining"] = str(POSTS_IN_A_WINDOW - used - 1)
        self.headers["X-RateLimit-Reset-After"] = f"{ends - now:.3f}"
        same = [
            each for each in self.messages.values() if body.get("enforce_nonce") and each.get("nonce") == body["nonce"]
        ]
        return same[0] if same else self._store(channel, body)

    def _server(self, method, rest, body):
        match method, *rest:
            case "GET", "roles":
                own = {"id": BOT_ROLE, "name": "Bot", "permissions": str(sum(map(PERMISSIONS.get, self.allowed)))}
                return [{"id": SERVER, "name": "@everyone", "permissions": "0"}, own, *self.roles.values()]
            case "GET", "members", member:
                return {"roles": [BOT_ROLE] if member == BOT else [role for who, role in self.held if who == member]}
            case "POST", "channels":
                self._require("channels")
                return self.channels.setdefault(number := next(self.ids), {**body, "id": number, "guild_id": SERVER})
        self._require("roles")
        if rest == ["roles"]:
            return self.roles.setdefault(number := next(self.ids), {**body, "id": number})
        if rest[-1] not in self.roles:
            raise Failure(404, 10011, "Unknown Role")
        if rest[0] == "roles":
            del self.roles[rest[1]]
            self.held = {each for each in self.held if each[1] != rest[1]}
        elif rest[1] not in self.people.values():
            raise Failure(404, 10007, "Unknown Member")
        else:
            (self.held.add if method == "PUT" else self.held.discard)((rest[1], rest[3]))
        return None

    def _require(self, permission):
        if permission not in self.allowed:
            raise Failure(403, 50013, "Missing Permissions")

    def _message(self, number):
        if number not in self.messages:
            raise Failure(404, 10008, "Unknown Message")
        return self.messages[number]

    def _store(self, channel, body, *, is_reply=True):
        number = next(self.ids)
        self.messages[number] = {"id": number, "channel_id": channel, "flags": body.get("flags") or 0}
        return self._change(self.messages[number], body) if is_reply else self.messages[number]

    def _change(self, message, body):
        """These are the rules that the schema leaves out."""
        rows = [row["components"] for row in body.get("components", [])]
        names = [each["custom_id"] for row in rows for each in row if "custom_id" in each]
        if not 0 < len(body["content"]) <= 2000 or len(rows) > 5 or len(set(names)) < len(names):
            self.problems.append(f"Discord would refuse {body}")
        if body.get("allowed_mentions", {}).get("parse") != []:
            self.problems.append(f"Anyone could be pinged by {body}")
        message.update({name: value for name, value in body.items() if name != "flags"})
        return message
