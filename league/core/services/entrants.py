"""Entering people in a competition of any kind, and taking them out of it.

Each feature that has a kind of competition answers the hook `entry_list` with its own `EntryList`.
"""

from collections.abc import Sequence
from enum import StrEnum

from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Player
from league.core.services.audit import Actor
from league.core.services.locks import locked, require_unfinished
from league.core.services.validation import check_entrants
from ratings.errors import Refused


class Intake(StrEnum):
    """What becomes of someone who wants to join just now."""

    BEFORE_DRAW = "before_draw"
    AT_ONCE = "at_once"
    NEXT_PERIOD = "next_period"
    IF_APPROVED = "if_approved"
    CLOSED = "closed"


class EntryList:
    """Who is in one competition. This one is a ladder's, which keeps no list: anyone who plays is in it.

    The methods that write are called under the competition's lock.
    """

    is_kept = False
    late_entry_page = ""
    """The name of the admin page that previews a late entry, if there is one. It takes a name as `newcomer`."""

    def __init__(self, competition: Competition) -> None:
        self.competition = competition

    def intake(self) -> Intake:
        return Intake.AT_ONCE

    def players(self) -> list[int]:
        """The ids of those who are in it now, top seed first, without any who have left."""
        return []

    def in_play(self) -> set[int]:
        """Those whose match is under way, and would lose its result if they left now."""
        return set()

    def add(self, players: Sequence[Player], actor: Actor) -> None:
        """None of them is in it, though they may have been before."""

    def remove(self, players: Sequence[Player], actor: Actor) -> None:
        """All of them are in it. Their results stay."""

    def replace(self, field: Sequence[int], actor: Actor) -> None:
        """Make these the entrants, top seed first. Only a list whose intake can be `BEFORE_DRAW` needs it."""
        raise NotImplementedError


def entry_list_of(competition: Competition) -> EntryList:
    return next(filter(None, hooks.entry_list(competition)), EntryList(competition))


def enter(competition: Competition, players: Sequence[Player], actor: Actor) -> None:
    """Add players or teams, in this order. Any who are in it already stay where they are."""
    with locked(competition) as competition:
        require_unfinished(competition)
        check_entrants(competition, [each.pk for each in players], {each.pk: each for each in players})
        entrants = entry_list_of(competition)
        present = set(entrants.players())
        if newcomers := [each for each in dict.fromkeys(players) if each.pk not in present]:
            if entrants.intake() == Intake.CLOSED:
                raise Refused(_("The draw has been made, and nobody can be added to it."))
            entrants.add(newcomers, actor)


def leave(competition: Competition, players: Sequence[Player], actor: Actor) -> None:
    """Take players or teams out. Their results stay, and any who are not in it are passed over."""
    with locked(competition) as competition:
        require_unfinished(competition)
        entrants = entry_list_of(competition)
        present = set(entrants.players())
        if leavers := [each for each in dict.fromkeys(players) if each.pk in present]:
            entrants.remove(leavers, actor)
