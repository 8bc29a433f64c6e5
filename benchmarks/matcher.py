"""One matchmaking pass at 5v5, over 1,000 and 10,000 tickets: python -m benchmarks.matcher

First a whole pass with its database work, then the CPU time of the matcher alone on harder queues.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from random import Random
from time import process_time

from benchmarks.harness import report, timed

# isort: split
from django.db import connection, transaction
from django.utils import timezone

from league.core.services.players import find_or_create_players
from league.infra.batches import without_collecting
from league.infra.db.writes import refresh_statistics
from league.queues import models
from league.queues.rules import Member, Queue, Region, Step, Ticket, Wishes, run_pass
from league.queues.rules.roles import FIVE_A_SIDE
from league.queues.rules.simulation import MEAN_RATING, RATING_DEVIATION, invent_member
from league.queues.services.setup import add_role_template, create_queue
from league.queues.services.timers import run_queues

NOW = 60
REPEATS = 3
PLAIN = Queue.from_preset("community", 5)
WITH_ROLES = replace(PLAIN, roles=FIVE_A_SIDE)
REGIONS = tuple(Region(name) for name in ("Europe", "America", "Asia", "Oceania"))
WITH_EVERYTHING = replace(WITH_ROLES, regions=REGIONS, platforms=("PC", "Console"))


def party(number: int, random: Random, size: int = 1) -> Ticket:
    rating = random.gauss(MEAN_RATING, RATING_DEVIATION)
    members = (invent_member(5 * number + seat, rating + random.uniform(-50, 50)) for seat in range(size))
    return Ticket(number, tuple(members), random.uniform(0, NOW))


def for_each_member(ticket: Ticket, change: Callable[[Member], Member]) -> Ticket:
    return ticket._replace(members=tuple(map(change, ticket.members)))


def mixed(number: int, random: Random) -> Ticket:
    return party(number, random, random.choices((1, 2, 3, 4, 5), (70, 18, 7, 2, 3))[0])


def mixed_with_roles(number: int, random: Random) -> Ticket:
    names = [role.name for role in FIVE_A_SIDE]
    return for_each_member(
        mixed(number, random), lambda member: member._replace(roles=tuple(random.sample(names, random.randint(1, 3))))
    )


def everything(number: int, random: Random) -> Ticket:
    home, platform = random.choice(REGIONS), random.choice(WITH_EVERYTHING.platforms)
    pings = {each.name: random.uniform(15, 70) if each is home else random.uniform(90, 300) for each in REGIONS}
    ticket = mixed_with_roles(number, random)._replace(crossplay=random.random() < 0.5)
    return for_each_member(ticket, lambda member: member._replace(pings=pings, platform=platform))


def damage_only(number: int, random: Random) -> Ticket:
    return for_each_member(party(number, random), lambda member: member._replace(roles=("damage",)))


def far_apart(number: int, random: Random) -> Ticket:
    return for_each_member(party(number, random), lambda member: member._replace(rating=1000 * number))


def scattered(number: int, random: Random) -> Ticket:
    return for_each_member(party(number, random), lambda member: member._replace(rating=random.randrange(10**10)))


CASES: dict[str, tuple[Queue, Callable[[int, Random], Ticket]]] = {
    "Solos": (PLAIN, party),
    "Parties": (PLAIN, mixed),
    "Parties and roles": (WITH_ROLES, mixed_with_roles),
    "Parties, roles, regions, platforms": (WITH_EVERYTHING, everything),
    "Unmatchable: ratings far apart": (PLAIN, far_apart),
    "Unmatchable: one role only": (WITH_ROLES, damage_only),
    "Unmatchable: trios only": (PLAIN, lambda number, random: party(number, random, 3)),
    "Unmatchable: no split even enough": (replace(PLAIN, schedule=(Step(0, None, gap=0),)), scattered),
}
STORED = ("Solos", "Parties", "Parties and roles")


def measure(queue: Queue, invent: Callable[[int, Random], Ticket], count: int) -> tuple[float, float]:
    """The median time over fresh sets of tickets, and the share of that set which was matched."""
    runs = []
    for seed in range(REPEATS):
        random = Random(seed)
        tickets = [invent(number, random) for number in range(count)]
        started = process_time()
        with without_collecting():
            result = run_pass(queue, tickets, NOW)
        runs.append((process_time() - started, 1 - len(result.leftovers) / count))
    return sorted(runs)[REPEATS // 2]


@transaction.atomic
def fill(queue: models.Queue, invent: Callable[[int, Random], Ticket], count: int) -> None:
    """Straight into the tables, since joining is not what is being timed."""
    queue.lobbies.all().delete()
    queue.tickets.all().delete()
    random, now = Random(1), timezone.now()
    invented = [invent(number, random) for number in range(count)]
    expiry = now + timedelta(hours=1)
    rows = models.Ticket.objects.bulk_create(
        models.Ticket(
            queue=queue, state="waiting", joined_at=now - timedelta(seconds=NOW - each.joined_at), expires_at=expiry
        )
        for each in invented
    )
    seats = [(row, member) for row, each in zip(rows, invented, strict=True) for member in each.members]
    players = find_or_create_players(f"Player {number}" for number in range(len(seats))).values()
    models.TicketMember.objects.bulk_create(
        models.TicketMember(ticket=row, player=player, facts=member._replace(pings={}), wishes=Wishes(member.roles))
        for (row, member), player in zip(seats, players, strict=True)
    )
    refresh_statistics(models.Ticket, models.TicketMember)


def measure_stored(name: str) -> None:
    rules, invent = CASES[name]
    queue = create_queue(models.Queue(name=name, team_size=5), None)
    if rules.roles:
        add_role_template(queue, None)

    def measure_pass(count: int) -> tuple[float, float]:
        fill(queue, invent, count)
        started = process_time()
        elapsed = timed(run_queues, 1)
        return process_time() - started, elapsed

    (small, _), (large, elapsed) = (sorted(measure_pass(count) for _ in range(3))[1] for count in (1000, 10_000))
    matched = queue.tickets.filter(state="matched").count() / 10_000
    detail = f"{small:.2f} s, then {large:.2f} s of this process's CPU, {elapsed:.2f} s elapsed; {matched:.1%} matched"
    report(f"A whole pass, 10,000 over 1,000: {name.lower()}", large / small, at_most=15, detail=detail)
    queue.delete()


def measure_alone(name: str) -> None:
    (small, _), (large, matched) = (measure(*CASES[name], count) for count in (1000, 10_000))
    print(f"The matcher alone. {name}: {small:.2f} s, then {large:.2f} s of CPU; {matched:.1%} matched", flush=True)


if __name__ == "__main__":
    print(f"{connection.vendor:<10} An idle round: {1000 * timed(run_queues, 101):.1f} ms")
    for name in CASES:
        (measure_stored if name in STORED else measure_alone)(name)
