"""A chat in memory, which is both the platform that the site calls and the people who type in it."""

from itertools import count
from urllib.parse import urlsplit

import pytest
from django.core.cache import caches

from league.chat import hooks, tasks
from league.chat.commands.dispatch import answer
from league.chat.models import Delivery, Member
from league.chat.rules.messages import Incoming, Link, Mention, MessageGone, Person, pieces_of
from league.chat.services.channels import tie_channel
from league.infra import models, outbox

_numbers = count()


def text_of(message):
    def words(piece):
        return f"@{piece.uid}" if isinstance(piece, Mention) else getattr(piece, "text", piece)

    lines = ["".join(map(words, pieces_of(line))) for line in message.lines]
    return "\n".join([*lines, *map(" ".join, message.table.rows if message.table else [])])


def address_in(message):
    [url] = [each.url for line in message.lines for each in pieces_of(line) if isinstance(each, Link)]
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


class Room:
    def __init__(self):
        self.messages, self.direct, self.calls, self.errors = {}, [], [], []

    def tie(self, competition, channel="C1"):
        tie_channel(competition, "slack", "T1", channel, None)
        return competition

    def link(self, name, user):
        Member.objects.create(platform="slack", uid=name.upper(), user=user)

    def send(self, name, channel="C1", delivery=None, **details):
        return answer(
            Incoming("slack", "T1", channel, Person(name.upper(), name), delivery or str(next(_numbers)), **details)
        )

    def type(self, name, text, **details):
        """`@Bo` is a mention of the member BO, whom the chat calls Bo."""
        named = {word: Person(word[1:].upper(), word[1:]) for word in text.split() if word.startswith("@")}
        text = " ".join(f"<@{named[word].uid}>" if word in named else word for word in text.split())
        return self.send(name, text=text, mentioned=list(named.values()), **details)

    def tap(self, name, message, label, **details):
        [button] = [each for each in message.buttons if each.label == label]
        return self.send(name, action=button.action, **details)

    def work(self):
        """Run the jobs that are due."""
        for pk in Delivery.objects.due().values_list("pk", flat=True):
            tasks.send_delivery(pk)
        for pk in models.Message.objects.due().values_list("pk", flat=True):
            outbox.send_message(pk)

    @property
    def last(self):
        self.work()
        return list(self.messages.values())[-1]

    def post(self, channel, message, key):
        self._called("post")
        self.messages[key] = message
        return key

    def edit(self, channel, message_id, message):
        self._called("edit")
        if message_id not in self.messages:
            raise MessageGone("Unknown message")
        self.messages[message_id] = message

    def send_direct(self, uid, message):
        self._called("direct")
        self.direct.append((uid, message))

    def _called(self, name):
        self.calls.append(name)
        if self.errors:
            raise self.errors.pop(0)


@pytest.fixture
def room(db, monkeypatch):
    caches["usage"].clear()
    room = Room()
    for module in hooks, tasks:
        monkeypatch.setattr(module, "platform_named", lambda name: room)
    return room
