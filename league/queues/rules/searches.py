"""What a ticket is looking for at one moment, worked out once per pass."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from math import inf
from operator import attrgetter

from league.queues.rules.entry import conduct_cost, delay
from league.queues.rules.parties import party_rating
from league.queues.rules.queues import Queue
from league.queues.rules.regions import reachable
from league.queues.rules.settings import QueueSettings, progress
from league.queues.rules.tickets import Member, Ticket
from league.queues.rules.widening import Step, Tiers
from ratings.systems.base import round_half_up

RETRY_FOR_WIDER_WINDOW = 2


class Search:
    """In a queue without regions or platforms, every ticket has the region "" and the platform ""."""

    def __init__(self, ticket: Ticket, queue: Queue, now: float, usual_wait: float = 0, seniority: int = 0) -> None:
        members, settings = ticket.members, queue.settings
        self.ticket = ticket
        self.seniority = seniority
        self.size = len(members)
        self.rating = party_rating(members, settings)
        self.ratings = [member.rating for member in members]
        self.conduct = conduct_cost(ticket, settings)
        self.waited = waited = max(0, now - ticket.joined_at)
        self.delay = delay(ticket, queue, usual_wait)

        steps = queue.steps(self.size)
        self.step = step = steps[bisect_right(steps, waited, key=attrgetter("after")) - 1]
        self.own_window = inf if ticket.own_window is None else ticket.own_window
        self.window = min(_window(ticket, step, settings), self.own_window)

        tiers = {member.tier for member in members}
        self.tier = tiers.pop() if len(tiers) == 1 else None
        self.keeps_to_tier = step.tiers == Tiers.OWN
        self.regions = reachable(ticket, waited, step.reach, queue.regions, settings) if queue.regions else {"": 0.0}
        self.platforms = {member.platform for member in members} if queue.platforms else {""}

        lineups = queue.lineups
        self.chosen_roles = [lineups.accepted(member.roles) for member in members] if queue.roles else []
        may_fill = queue.roles and settings.fill_roles and waited >= settings.fill_roles_after
        self.allowed_roles = [lineups.any_role] * self.size if may_fill else self.chosen_roles
        self.self_sufficient = bool(queue.roles) and lineups.is_self_sufficient([each.roles for each in members])

    def fitting(self, others: Iterable["Search"]) -> list["Search"]:
        """The tickets that fit this one.

        The longer waiter's limits apply, but so does each player's own rating window.
        """
        rating, seniority, own_window, tier = self.rating, self.seniority, self.own_window, self.tier
        return [
            other
            for other in others
            if (distance := abs(other.rating - rating))
            <= (older := self if seniority < other.seniority else other).window
            and distance <= own_window
            and distance <= other.own_window
            and (not older.keeps_to_tier or (tier is not None and tier == other.tier))
        ]


def all_fit(searches: Sequence[Search]) -> bool:
    """A quick test that every two of them fit, as they do in a busy queue. It may say no when they do."""
    ratings = [search.rating for search in searches]
    spread = max(ratings, default=0) - min(ratings, default=0)
    return all(spread <= search.window and not search.keeps_to_tier for search in searches)


def unseated_in_team(searches: Iterable[Search], queue: Queue, *, filling: bool = False) -> int:
    """How many could not have a role, with or without filling in for roles that they did not choose."""
    return queue.lineups.unseated_in_team(*_roles(searches, filling))


def unseated_in_lobby(searches: Iterable[Search], queue: Queue, *, filling: bool = False) -> int:
    return queue.lineups.unseated_in_lobby(*_roles(searches, filling))


def _roles(searches: Iterable[Search], filling: bool) -> tuple[list[int], int]:
    masks, sufficient = [], 0
    for search in searches:
        masks += search.allowed_roles if filling else search.chosen_roles
        sufficient += search.self_sufficient
    return masks, sufficient


def _window(ticket: Ticket, step: Step, settings: QueueSettings) -> float:
    if step.window is None:
        return inf
    window = round_half_up(step.window * max([_uncertainty(member, settings) for member in ticket.members]))
    return window + settings.retry_window if ticket.retries >= RETRY_FOR_WIDER_WINDOW else window


def _uncertainty(member: Member, settings: QueueSettings) -> float:
    if member.in_placement:
        return settings.placement_factor
    streak = progress(abs(member.streak), settings.usual_streak, settings.long_streak)
    swing = progress(member.swing, settings.usual_swing, settings.wide_swing)
    return 1 + (settings.form_factor - 1) * max(streak, swing)
