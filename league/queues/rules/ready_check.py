"""What becomes of a lobby that not everyone accepts, and when the same two teams may meet again."""

from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from league.queues.rules.settings import QueueSettings
from league.queues.rules.tickets import Ticket

MAX_RETRIES = 3
Fixture = frozenset[frozenset[int]]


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
    """The wait that a player gets for their answer. There is none if they were not at fault."""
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


class RecentMatch(NamedTuple):
    teams: tuple[Collection[int], Collection[int]]
    """Players."""
    finished_at: float
    rematches: int = 0
    """0 for a lobby that the matcher drew, 1 for its rematch, and so on."""


def fixture(*teams: Iterable[int]) -> Fixture:
    return frozenset(map(frozenset, teams))


def fixtures_to_avoid(matches: Iterable[RecentMatch], now: float, settings: QueueSettings) -> set[Fixture]:
    return {fixture(*match.teams) for match in matches if max(0, now - match.finished_at) < settings.rematch_wait}


def is_rematch_on_offer(match: RecentMatch, now: float, settings: QueueSettings) -> bool:
    return now - match.finished_at <= settings.rematch_within and match.rematches < settings.rematches_running
