"""The real matcher on a virtual clock, with invented arrivals who accept every lobby."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from math import ceil
from random import Random
from statistics import fmean
from typing import NamedTuple

from league.queues.rules.lobbies import Lobby
from league.queues.rules.matcher import run_pass
from league.queues.rules.queues import Queue
from league.queues.rules.tickets import Member, Ticket

PASS_SECONDS = 2
WAITS_REMEMBERED = 100
MEAN_RATING = 1500
RATING_DEVIATION = 300
TIER_WIDTH = 200


class Run(NamedTuple):
    lobbies: list[Lobby]
    waits: dict[int, float]
    """By ticket, for those that were matched."""
    still_waiting: list[float]
    """How long each of the others had waited at the end."""


def invent_member(player: int, rating: float) -> Member:
    tier = round((rating - MEAN_RATING) / TIER_WIDTH) + 2
    return Member(player, round(rating), tier=min(max(tier, 0), 4))


def invent_arrivals(per_minute: float, random: Random) -> Iterator[Ticket]:
    """An endless stream of solo players, at random moments and with normally distributed ratings."""
    now = 0.0
    for number in count():
        now += random.expovariate(per_minute / 60)
        yield Ticket(number, (invent_member(number, random.gauss(MEAN_RATING, RATING_DEVIATION)),), now)


def simulate(
    queue: Queue, arrivals: Iterator[Ticket], minutes: float, on_progress: Callable[[float], object] = lambda _: None
) -> Run:
    lobbies: list[Lobby] = []
    waits: dict[int, float] = {}
    recent_waits: deque[float] = deque(maxlen=WAITS_REMEMBERED)
    waiting: list[Ticket] = []
    upcoming = next(arrivals, None)
    end = ceil(minutes * 60 / PASS_SECONDS) * PASS_SECONDS
    for now in range(PASS_SECONDS, end + 1, PASS_SECONDS):
        while upcoming and upcoming.joined_at <= now:
            waiting.append(upcoming)
            upcoming = next(arrivals, None)
        result = run_pass(queue, waiting, now, recent_waits=recent_waits)
        matched = {ticket.id: now - ticket.joined_at for lobby in result.lobbies for ticket in lobby.tickets}
        lobbies += result.lobbies
        waits |= matched
        recent_waits.extend(matched.values())
        waiting = [leftover.ticket for leftover in result.leftovers]
        on_progress(now / end)
    return Run(lobbies, waits, [end - ticket.joined_at for ticket in waiting])


def summarise(run: Run) -> dict[str, float | None]:
    """Waits are in seconds. A figure is None if nothing happened that it could describe."""
    waits = sorted(run.waits.values())
    figures = {
        "lobbies": len(run.lobbies),
        "matched": len(waits),
        "still_waiting": len(run.still_waiting),
        "median_wait": _percentile(waits, 50),
        "p95_wait": _percentile(waits, 95),
        "longest_wait": max([*waits, *run.still_waiting], default=None),
        "mean_team_gap": fmean(lobby.gap for lobby in run.lobbies) if waits else None,
        "snake_team_gap": fmean(map(snake_gap, run.lobbies)) if waits else None,
        "mean_rating_spread": fmean(each[-1] - each[0] for each in map(_ratings, run.lobbies)) if waits else None,
    }
    return {name: value and round(value, 2) for name, value in figures.items()}


def snake_gap(lobby: Lobby) -> float:
    """The gap if two captains had picked the same players in the order A, B, B, A, A, B…"""
    ratings = _ratings(lobby)[::-1]
    return abs(2 * sum(ratings[0::4] + ratings[3::4]) - sum(ratings)) / (len(ratings) / 2)


def _ratings(lobby: Lobby) -> list[int]:
    return sorted(member.rating for ticket in lobby.tickets for member in ticket.members)


def _percentile(ordered: Sequence[float], percent: int) -> float | None:
    return ordered[ceil(len(ordered) * percent / 100) - 1] if ordered else None
