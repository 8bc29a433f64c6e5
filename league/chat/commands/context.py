"""What a command or a button is given, and how each is declared."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.core.cache import caches
from django.db.models import OuterRef
from django.utils.functional import Promise
from django.utils.translation import gettext as _

from league.chat.models import Channel, Member
from league.chat.rules.lineups import ME, Mistyped, Named
from league.chat.rules.messages import Button, Incoming, Line, Link, Mention, Message, Person, Piece, action
from league.chat.services import members
from league.core.models import Competition, Match, Player
from league.core.models.player import is_stand_in
from league.core.queries.links import Sources, shown_sources
from league.core.queries.permissions import is_staff_of, player_of, takes_part, visible_competitions
from league.core.queries.roster import known_by_name
from league.core.rules.names import name_key
from league.core.services.validation import require_not_held_back
from league.infra.text import hashed
from ratings.errors import NotAllowed, Outdated, Refused

__all__ = ["Command", "Context", "Mistyped", "Question", "Tap", "keep", "link", "mentions", "say", "take"]

TIME_TO_ANSWER = timedelta(minutes=15)


class Question(Exception):
    """Nothing is done until the sender has seen this, and tapped `label`."""

    def __init__(self, message: Message, label: str, answered: Sequence[str]) -> None:
        self.message, self.label, self.answered = message, label, answered

    def put_to(self, incoming: Incoming) -> Message:
        key = keep(incoming, (incoming, self.answered), TIME_TO_ANSWER)
        buttons = [Button(self.label, action("go", key), "primary"), Button(_("Cancel"), action("cancel", key))]
        return replace(self.message, buttons=[*buttons, *self.message.buttons])


@dataclass
class Context:
    incoming: Incoming
    tied: Channel | None
    arguments: str = ""
    """What was typed after the command's name."""
    writes: bool = False
    answered: Sequence[str] = ()
    """Hashes of the questions to which the sender has said yes."""

    @property
    def channel(self) -> Channel:
        if self.tied is None:
            raise Refused(_("This channel is not tied to a competition. An organiser can type /ladder tie."))
        return self.tied

    @property
    def competition(self) -> Competition:
        return self.channel.competition

    @cached_property
    def player(self) -> Player:
        """The sender's. On first use this makes them one, or refuses and says how to prove who they are."""
        return members.enrol(self.channel, self.incoming.sender)

    @cached_property
    def user(self) -> User:
        """The account that the sender plays as."""
        user = self.player.user
        if not (user and user.is_active):
            raise NotAllowed(_("Your account here has been switched off."))
        # Only looking does not give an account lasting access on the site. A stand-in cannot go there.
        if self.channel.pk and (self.writes or is_stand_in(user)):
            members.admit(user, self.competition)
        members.note_language(user, self.incoming.sender)
        return user

    @cached_property
    def account(self) -> User | None:
        """The sender's, if they have one. Unlike `user`, this makes nobody a player."""
        return members.account_of(self.incoming.platform, self.incoming.sender.uid)

    @cached_property
    def is_organiser(self) -> bool:
        return bool(self.account and self.tied and is_staff_of(self.account, self.competition))

    @property
    def organiser(self) -> User:
        if not (self.account and self.competition and self.is_organiser):
            require_not_held_back(self.account)
            raise NotAllowed(_("Only this competition's organisers can do that. If you are one, type /ladder link."))
        return self.account

    @property
    def sources(self) -> Sources:
        """The channel sees other competitions as a stranger does, whoever is asking."""
        return shown_sources(self.competition, visible_competitions(AnonymousUser()))

    def match(self, pk: int) -> Match:
        if not (match := Match.objects.filter(competition=self.competition, pk=pk).first()):
            raise Refused(_("%(name)s has no match %(id)s.") % {"name": self.competition, "id": pk})
        match.competition = self.competition
        return match

    def find(self, named: Named) -> Player:
        """Typing out a name finds only those who are in the competition, since any other may be private."""
        if isinstance(named, Mention):
            return self._mentioned(named.uid)
        if named.lower() == ME:
            return self.player
        seasons = [self.competition.pk, self.competition.predecessor_id]
        playing = Player.objects.filter(takes_part(competition__in=seasons, player=OuterRef("pk")))
        if player := known_by_name(playing, [named]).get(name_key(named)):
            return player
        message = _("Nobody called “%(name)s” plays in %(competition)s. Type @ and choose them from the list.")
        raise Refused(message % {"name": named, "competition": self.competition})

    def entrant(self, people: Sequence[Player]) -> list[Player]:
        """The people themselves or, in a competition for teams, the one team that they are all in."""
        if not self.competition.ruleset.rates_teams or any(each.is_team for each in people):
            return list(people)
        teams = Player.objects.filter(is_team=True, alias_of=None)
        teams = teams.filter(takes_part(competition=self.competition, player=OuterRef("pk")))
        for person in people:
            teams = teams.filter(members=person)
        if len(found := list(teams[:2])) != 1:
            message = _("It is not clear which team is meant by %(names)s. Type the team's name instead.")
            raise Refused(message % {"names": " + ".join(map(str, people))})
        return found

    def ask(self, message: Message, label: str) -> None:
        """Go on only if the sender has agreed to just this. The command runs again then, so nothing stale is done."""
        if (question := hashed(repr(message))) not in self.answered:
            raise Question(message, label, [*self.answered, question])

    def _mentioned(self, uid: str) -> Player:
        people = (self.incoming.sender, *self.incoming.mentioned)
        person = next((each for each in people if each.uid == uid), Person(uid))
        if self.writes:
            return members.enrol(self.channel, person)
        user = members.account_of(self.incoming.platform, uid)
        if not (player := user and player_of(user)):
            raise Refused(_("%(name)s has not played here yet.") % {"name": person.name or uid})
        return player


class Command(NamedTuple):
    run: Callable[[Context], Message]
    example: str
    """Without "/ladder"."""
    summary: str | Promise
    writes: bool = False
    """One that writes runs in a transaction, and only once for each delivery. Any other runs in a snapshot."""
    is_for_organisers: bool = False
    is_personal: bool = False
    """It only reads, but needs the sender to be a player."""


Tap = Callable[..., Message]
"""Handles a button. It is given the `Context`, and then the action's arguments as whole numbers."""


def say(*lines: Line) -> Message:
    """A reply that only the sender sees."""
    return Message(lines)


def link(text: str, path: str) -> Link:
    return Link(text, settings.SITE_URL + path)


def mentions(channel: Channel, players: Iterable[Player]) -> dict[int, Piece]:
    """By player id: a mention of each who is in the chat, and the name of each who is not."""
    names: dict[int, Piece] = {player.pk: player.name for player in players}
    found = Member.objects.filter(platform=channel.platform, user__player__in=names)
    return names | {player: Mention(uid) for player, uid in found.values_list("user__player", "uid")}


def keep(incoming: Incoming, value: object, lifetime: timedelta) -> int:
    """Store what is too long for a button's action, and return the number that `take` finds it by."""
    key = secrets.randbelow(10**18)
    caches["database"].set(_cache_key(incoming, key), value, lifetime.total_seconds())
    return key


def take(incoming: Incoming, key: int) -> Any:
    """Of two taps, only one gets it. If that tap is refused, its transaction puts the value back."""
    value = caches["database"].get(_cache_key(incoming, key))
    if value is None or not caches["database"].delete(_cache_key(incoming, key)):
        raise Outdated(_("That button has been used already, or has expired."))
    return value


def _cache_key(incoming: Incoming, key: int) -> str:
    return "chat:" + hashed(f"{incoming.platform} {incoming.channel} {key}")
