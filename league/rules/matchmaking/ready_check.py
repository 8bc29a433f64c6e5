"""What becomes of a lobby that not everyone accepts."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from league.rules.matchmaking.settings import QueueSettings
from league.rules.matchmaking.tickets import Ticket

MAX_RETRIES = 3


class Answer(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    DECLINED = "declined"
    MISSED = "missed"
    LEFT = "left"
    """After accepting."""


class Fallout(NamedTuple):
    requeued: list[Ticket]
    """With their waiting time and one more retry. A party goes back without any member who was to blame."""
    penalties: dict[int, int]
    """By player to blame, the seconds before they may queue again."""


def penalty(answer: str, settings: QueueSettings) -> int | None:
    """None for the blameless."""
    if answer == Answer.LEFT:
        return settings.leave_penalty
    return settings.decline_penalty if answer in (Answer.DECLINED, Answer.MISSED) else None


def fall_through(tickets: Iterable[Ticket], answers: Mapping[int, str], settings: QueueSettings) -> Fallout:
    """Once `accept_seconds` are up, pass those still pending as `MISSED`. Until then they are blameless."""
    penalties = {player: wait for player, answer in answers.items() if (wait := penalty(answer, settings)) is not None}
    requeued = [
        ticket._replace(members=blameless, retries=min(ticket.retries + 1, MAX_RETRIES))
        for ticket in tickets
        if (blameless := tuple(member for member in ticket.members if member.player not in penalties))
    ]
    return Fallout(requeued, penalties)
