"""What a command or a button is given, and how each is declared."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.contrib.auth.models import User
from django.utils.functional import Promise

from league.chat.models import Channel, Member
from league.chat.rules.messages import Incoming, Line, Mention, Message, Piece
from league.core.models import Competition, Player


class Mistyped(Exception):
    """The command could not be read. The reply adds its example."""


@dataclass
class Context:
    incoming: Incoming
    channel: Channel
    arguments: str = ""
    """What was typed after the command's name."""

    @property
    def competition(self) -> Competition:
        return self.channel.competition

    @cached_property
    def user(self) -> User:
        """The account that the sender acts as. On first use this makes them a player, or refuses and says how."""
        raise NotImplementedError

    @cached_property
    def player(self) -> Player:
        raise NotImplementedError


class Command(NamedTuple):
    run: Callable[[Context], Message]
    example: str
    """Without "/ladder"."""
    summary: str | Promise
    writes: bool = False
    """One that writes runs in a transaction, and only once for each delivery."""
    is_for_organisers: bool = False


Tap = Callable[..., Message]
"""Handles a button. It is given the `Context`, and then the action's arguments as whole numbers."""


def say(*lines: Line) -> Message:
    """A reply that only the sender sees."""
    return Message(lines)


def mentions(channel: Channel, players: Iterable[Player]) -> dict[int, Piece]:
    """By player id: a mention of each who is in the chat, and the name of each who is not."""
    names: dict[int, Piece] = {player.pk: player.name for player in players}
    members = Member.objects.filter(platform=channel.platform, user__player__in=names)
    return names | {player: Mention(uid) for player, uid in members.values_list("user__player", "uid")}
