"""Tickets and queues for the matchmaking tests. The time is always NOW."""

from dataclasses import replace
from itertools import count

from league.queues.rules import Member, Queue, Region, Ticket, run_pass

NOW = 10_000
REGIONS = (
    Region("west", "Europe", ("east",)),
    Region("east", "Europe"),
    Region("north", "Europe"),
    Region("far", "Asia"),
)

_numbers = count(1)


def queue_of(team_size, preset="community", settings=None, **parts):
    return replace(Queue.from_preset(preset, team_size, settings), **parts)


def ticket(*ratings, waited=0, **details):
    """Details that belong to a member go to every member."""
    personal = {name: details.pop(name) for name in Member._fields if name in details}
    members = tuple(Member(next(_numbers), rating, **personal) for rating in ratings or [1500])
    return Ticket(next(_numbers), members, NOW - waited, **details)


def solos(*ratings, **details):
    return [ticket(rating, **details) for rating in ratings]


def party_with_roles(*rankings, **details):
    party = ticket(*[1500] * len(rankings), **details)
    members = [
        member._replace(roles=tuple(roles.split())) for member, roles in zip(party.members, rankings, strict=True)
    ]
    return party._replace(members=tuple(members))


def lobbies(queue, tickets, **context):
    return run_pass(queue, tickets, NOW, **context).lobbies


def leftovers(queue, tickets, **context):
    return run_pass(queue, tickets, NOW, **context).leftovers


def hold_ups(queue, tickets, **context):
    return {leftover.hold_up for leftover in leftovers(queue, tickets, **context)}


def members(team):
    return [member for each in team for member in each.members]


def ratings(lobby):
    return [sorted(member.rating for member in members(team)) for team in lobby.teams]
