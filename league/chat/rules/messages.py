"""What passes between the commands and a platform's adapter.

Every string in a `Message` is plain text, which the adapter escapes. Only a `Mention` may notify anybody.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

MOST_BUTTONS = 25
LONGEST_ACTION = 100


@dataclass(frozen=True)
class Person:
    uid: str
    name: str = ""
    """What the chat calls them, if the request says."""
    is_bot: bool = False
    locale: str = ""
    """The language of their app, such as "es-ES", if the platform says."""


@dataclass(frozen=True)
class Incoming:
    """A typed command or a tapped button, whose signature has been checked."""

    platform: str
    workspace: str
    channel: str
    sender: Person
    delivery: str
    """The platform's id for this request, which is the same when it is delivered again."""
    text: str = ""
    """What follows "/ladder", with each mention written as <@UID>."""
    mentioned: Sequence[Person] = ()
    action: str = ""
    """The `Button.action` that was tapped. Empty for a command."""


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Mention:
    uid: str


@dataclass(frozen=True)
class Link:
    text: str
    url: str


Piece: TypeAlias = str | Strong | Mention | Link
Line: TypeAlias = str | tuple[Piece, ...]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Button:
    label: str
    action: str
    """The name of its handler, and then its arguments, with colons between them."""
    style: Literal["plain", "primary", "danger"] = "plain"


@dataclass(frozen=True)
class Message:
    """It is shown in this order: lines, table, buttons."""

    lines: Sequence[Line]
    table: Table | None = None
    buttons: Sequence[Button] = ()
    is_public: bool = False
    """For a reply: whether the whole channel sees it, or only whoever asked."""
    replaces: bool = False
    """For the reply to a tap: whether it takes the place of the private message that had the button."""
    is_pinned: bool = False
    """For a post: whether it is pinned when it is first made."""


def action(name: str, *arguments: object) -> str:
    return ":".join(map(str, (name, *arguments)))


def pieces_of(line: Piece | Line) -> tuple[Piece, ...]:
    return line if isinstance(line, tuple) else (line,)


def fill(sentence: str, **values: Piece | Line) -> Line:
    """Put pieces in place of a translated sentence's %(name)s marks."""
    parts = re.split(r"%\((\w+)\)s", sentence)
    return tuple(
        piece for index, part in enumerate(parts) for piece in pieces_of(values[part] if index % 2 else part) if piece
    )


def joined(items: Iterable[Piece | Line], separator: str = ", ") -> Line:
    return tuple(piece for item in items for piece in (separator, *pieces_of(item)))[1:]


class PlatformError(Exception):
    """Its text tells an organiser what went wrong."""


class TryLater(PlatformError):
    """The platform is down, or has asked us to wait for that many seconds."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class MessageGone(PlatformError):
    """Somebody has deleted the message that was to be edited."""


class Gone(PlatformError):
    """The channel or the person is out of reach: it was deleted or archived, or the bot was removed."""


class Rejected(PlatformError):
    """Sending it again will not help until somebody acts, as with a bad token or a missing permission."""


class Platform(Protocol):
    """The calls out to a platform. Only workers make them. Each raises a `PlatformError` if it fails."""

    def post(self, channel: str, message: Message, key: str) -> str:
        """Returns the new message's id. `key` is the same when a post is tried again, and at most 25 characters."""

    def edit(self, channel: str, message_id: str, message: Message) -> None: ...

    def send_direct(self, uid: str, message: Message) -> None: ...
