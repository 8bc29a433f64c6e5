"""A small Slack on the loopback interface: it signs what members do, keeps messages, limits rates and fails."""

import base64
import hashlib
import hmac
import json
import re
import socket
import struct
import time
from itertools import count
from threading import Event, Thread
from urllib.parse import parse_qsl, urlencode

from django.test import Client
from django.utils import timezone
from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block

WORKSPACE, CHANNEL = "T0OFFICE", "C0PINGPONG"
SECRET, TOKEN, APP_TOKEN = "0123456789abcdef" * 2, "xoxb-stand-in", "xapp-stand-in"
SCOPES = {"chat.postMessage": "chat:write", "chat.update": "chat:write", "pins.add": "pins:write"} | {
    "users.info": "users:read",
    "conversations.info": "channels:read",
}
POSTS_IN_A_WINDOW, WINDOW_SECONDS = 5, 5


def buttons(message):
    rows = [block["elements"] for block in message.get("blocks", []) if block["type"] == "actions"]
    return {each["text"]["text"]: each for row in rows for each in row}


def words(part):
    """What a reader sees, apart from buttons. A mention reads as `@ID`."""
    if "blocks" in part:
        return "\n".join(words(each) for each in part["blocks"] if each["type"] != "actions")
    if "elements" in part:
        return "".join(map(words, part["elements"]))
    return f"@{part['user_id']}" if part["type"] == "user" else part["text"]


class Slack:
    address = ""

    def __init__(self):
        self.numbers = count(1)
        self.people, self.locales, self.messages, self.responses = {}, {}, {}, {}
        self.channels, self.joined = {CHANNEL}, {CHANNEL}
        self.scopes = {"commands", "groups:read", *SCOPES.values()}
        self.is_down, self.token, self.socket = False, TOKEN, None
        self.calls, self.problems, self.windows, self.private, self.responded = [], [], {}, [], Event()

    # What members do

    def member(self, name):
        return self.people.setdefault(name, f"U0{len(self.people):04}")

    def send(self, fields, *, age=0, secret=SECRET):
        stamp, body = str(int(time.time() - age)), urlencode(fields)
        signature = hmac.new(secret.encode(), f"v0:{stamp}:{body}".encode(), "sha256").hexdigest()
        headers = {"X-Slack-Signature": f"v0={signature}", "X-Slack-Request-Timestamp": stamp}
        client = Client(enforce_csrf_checks=True)
        return client.post("/chat/slack/", body, "application/x-www-form-urlencoded", headers=headers)

    def _trigger(self, channel, message=None):
        number = str(next(self.numbers))
        self.responses[number] = channel, message
        return {"trigger_id": f"1.{number}.abc", "response_url": f"{self.address}/respond/{number}"}

    def command(self, who, text, channel=CHANNEL):
        """`@Name` is picked from the list of members."""
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        text = re.sub(r"@(\w+)", lambda found: f"<@{self.member(found[1])}|{found[1].lower()}>", text)
        sender = {"team_id": WORKSPACE, "channel_id": channel, "user_id": self.member(who), "user_name": who.lower()}
        return {**sender, "command": "/ladder", "text": text, **self._trigger(channel)}

    def type(self, who, text, channel=CHANNEL):
        """Returns the message in the reply, if any."""
        response = self.send(self.command(who, text, channel))
        assert response.status_code == 200
        return self._respond(channel, None, response.json()) if response.content else None

    def tap(self, who, message, label):
        """Slack ignores the body of a reply to a tap, so this returns what was sent to the response URL."""
        payload = {
            "type": "block_actions",
            "team": {"id": WORKSPACE},
            "user": {"id": self.member(who), "username": who.lower(), "team_id": WORKSPACE},
            "channel": {"id": message["channel"]},
            "container": {"type": "message", "message_ts": message["ts"], "is_ephemeral": message in self.private},
            "actions": [{"block_id": "b", "action_ts": f"{next(self.numbers)}.1", **buttons(message)[label]}],
            **self._trigger(message["channel"], message),
        }
        self.answer = None
        assert self.send({"payload": json.dumps(payload)}).status_code == 200
        return self.answer

    def shown(self, channel=CHANNEL):
        return [each for each in self.messages.values() if each["channel"] == channel]

    def with_button(self, label):
        return [each for each in self.shown() if label in buttons(each)][-1]

    # The API

    def __call__(self, request):
        path, _, query = request.path.partition("?")
        method, text = path.rpartition("/")[2], request.body.decode()
        body = json.loads(text) if text.startswith("{") else dict(parse_qsl(text or query))
        self.calls.append(method)
        if self.is_down:
            return 503, {"Content-Type": "text/html"}, b"<html>Service unavailable</html>"
        if path.startswith("/respond/"):
            self.answer = self._respond(*self.responses[method], body)
            self.responded.set()
            return 200, {}, b"ok"
        headers = {"Content-Type": "application/json", "x-oauth-scopes": ",".join(sorted(self.scopes))}
        if method == "chat.postMessage" and (wait := self._wait(body["channel"])):
            return 429, {**headers, "Retry-After": str(wait)}, b'{"ok": false, "error": "ratelimited"}'
        answer = self._call(method, request.headers.get("Authorization", "").removeprefix("Bearer "), body)
        return 200, headers, json.dumps({"ok": "error" not in answer, **answer}).encode()

    def _wait(self, channel):
        now = timezone.now().timestamp()
        ends, used = self.windows[channel] if self.windows.get(channel, (0,))[0] > now else (now + WINDOW_SECONDS, 0)
        self.windows[channel] = ends, used + 1
        return int(ends - now) + 1 if used >= POSTS_IN_A_WINDOW else 0

    def _call(self, method, token, body):
        if method == "apps.connections.open":
            address = self.socket.address if self.socket else "ws://127.0.0.1:1/"
            return {"url": address} if token == APP_TOKEN else {"error": "invalid_auth"}
        if token != self.token:
            return {"error": "token_revoked" if token == TOKEN else "invalid_auth"}
        if method == "auth.test":
            return {"team": "The Office", "team_id": WORKSPACE, "user": "ladderhouse", "user_id": "U0BOT"}
        if SCOPES[method] not in self.scopes:
            return {"error": "missing_scope", "needed": SCOPES[method]}
        if method == "users.info":
            name = next(name for name, number in self.people.items() if number == body["user"])
            user = {"id": body["user"], "name": name.lower(), "profile": {"display_name": "", "real_name": name}}
            return {"user": user | ({"locale": self.locales.get(name, "en-US")} if body.get("include_locale") else {})}
        if body["channel"] not in {*self.channels, *self.people.values()}:
            return {"error": "channel_not_found"}
        return self._in_channel(method, body["channel"], body)

    def _in_channel(self, method, channel, body):
        if method == "conversations.info":
            return {"channel": {"id": channel, "name": "ping-pong", "is_member": channel in self.joined}}
        if channel in self.channels - self.joined:
            return {"error": "not_in_channel"}
        if method == "chat.postMessage":
            return {
                "channel": channel,
                "ts": self._respond(channel, None, body | {"response_type": "in_channel"})["ts"],
            }
        if not (message := self.messages.get(body.get("ts") or body["timestamp"])):
            return {"error": "message_not_found"}
        message.update({"pinned": True} if method == "pins.add" else self._checked(body))
        return {"channel": channel, "ts": message["ts"]}

    def _respond(self, channel, tapped, body):
        # Left out, `replace_original` counts as true.
        if tapped and body.get("replace_original", True):
            tapped.update(self._checked(body))
            return tapped
        message = {"channel": channel, "ts": f"1700000000.{next(self.numbers):06}", **self._checked(body)}
        if body.get("response_type") == "in_channel":
            self.messages[message["ts"]] = message
        else:
            self.private.append(message)
        return message

    def _checked(self, body):
        try:
            for block in body["blocks"]:
                Block.parse(block).to_dict()
        except SlackObjectFormationError as error:
            self.problems.append(str(error))
        for block in body["blocks"]:
            names = [each["action_id"] for each in block["elements"] if "action_id" in each]
            if len(set(names)) < len(names) or not block["elements"] or '"text": ""' in json.dumps(block):
                self.problems.append(f"Slack would refuse {block}")
        if len(body["blocks"]) > 50 or not 0 < len(body["text"]) <= 4000 or re.search("<(?!@U0)", body["text"]):
            self.problems.append(f"Slack would refuse or misread {body}")
        return {"text": body["text"], "blocks": body["blocks"]}


class Socket:
    """Slack's end of one Socket Mode connection."""

    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"ws://127.0.0.1:{self.listener.getsockname()[1]}/link"
        self.connected = Event()
        Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        self.connection, _address = self.listener.accept()
        self.connection.settimeout(20)
        self.incoming, key = self.connection.makefile("rb"), b""
        while line := self.incoming.readline().strip():
            key = line.split()[-1] if line.lower().startswith(b"sec-websocket-key") else key
        proof = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
        self.connection.sendall(b"HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: %s\r\n\r\n" % proof)
        self.connected.set()

    def ask(self, kind, payload):
        """Returns the acknowledgement."""
        assert self.connected.wait(20)
        data = json.dumps({"type": kind, "envelope_id": "envelope", "payload": payload}).encode()
        self.connection.sendall(struct.pack("!BBH", 0x81, 126, len(data)) + data)
        while True:
            first, second = self.incoming.read(2)
            size = struct.unpack("!H", self.incoming.read(2))[0] if second & 127 == 126 else second & 127
            mask, masked = self.incoming.read(4), self.incoming.read(size)
            if first == 0x81:
                return json.loads(bytes(each ^ mask[index % 4] for index, each in enumerate(masked)))

    def close(self):
        if self.connected.is_set():
            self.incoming.close()
            self.connection.close()
        self.listener.close()
