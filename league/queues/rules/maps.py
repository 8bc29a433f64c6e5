"""Choosing the map that a lobby plays on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple, Self

from ratings.errors import Refused
from ratings.translation import gettext as _

# Each is a button, on a phone or in a chat message.
MAX_MAPS = 20


class Maps(NamedTuple):
    """A lobby keeps the list that it began with, whatever becomes of its queue's."""

    offered: tuple[str, ...] = ()
    banned: tuple[str, ...] = ()
    """In the order of banning."""

    @property
    def left(self) -> list[str]:
        return [name for name in self.offered if name not in self.banned]

    @property
    def turn(self) -> int:
        """The second team bans first, since the first has the first pick or is the stronger."""
        return _side_of_ban(len(self.banned))

    def banned_by(self, name: str) -> int | None:
        return _side_of_ban(self.banned.index(name)) if name in self.banned else None

    def without(self, name: str) -> Self:
        return self._replace(banned=(*self.banned, name))

    def elected(self, votes: Iterable[str], random: Random) -> str:
        """The one with the most votes. A tie is drawn by lot, and so is a vote in which nobody took part."""
        counts = Counter(votes)
        most = max(counts[name] for name in self.left)
        return random.choice([name for name in self.left if counts[name] == most])


def check_maps(names: Sequence[str]) -> None:
    if len(names) > MAX_MAPS or len({name.casefold() for name in names}) < len(names):
        raise Refused(_("A queue can have at most %(limit)s maps, each with a name of its own.") % {"limit": MAX_MAPS})


def _side_of_ban(earlier: int) -> int:
    return 1 - earlier % 2
