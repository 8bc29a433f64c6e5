"""CPU time of one matchmaking pass at 5v5, over 1,000 and 10,000 tickets: python -m benchmarks.matcher"""

from collections.abc import Callable
from dataclasses import replace
from random import Random
from time import process_time

from league.rules.matchmaking import Member, Queue, Region, Step, Ticket, run_pass
from league.rules.matchmaking.roles import FIVE_A_SIDE
from league.rules.matchmaking.simulation import MEAN_RATING, RATING_DEVIATION, invent_member

NOW = 60
REPEATS = 5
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


def measure(queue: Queue, invent: Callable[[int, Random], Ticket], count: int) -> tuple[float, float]:
    """The median time over fresh sets of tickets, and the share of that set which was matched."""
    runs = []
    for seed in range(REPEATS):
        random = Random(seed)
        tickets = [invent(number, random) for number in range(count)]
        started = process_time()
        result = run_pass(queue, tickets, NOW)
        runs.append((process_time() - started, 1 - len(result.leftovers) / count))
    return sorted(runs)[REPEATS // 2]


if __name__ == "__main__":
    print(f"{'Tickets':<36}{'1,000':>9}{'10,000':>9}{'Ratio':>8}{'Matched':>9}")
    for name, (queue, invent) in CASES.items():
        (small, _), (large, matched) = (measure(queue, invent, count) for count in (1000, 10_000))
        print(f"{name:<36}{small:>7.2f} s{large:>7.2f} s{large / small:>7.1f}×{matched:>9.1%}", flush=True)
