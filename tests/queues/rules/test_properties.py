"""Random queues against an independent reading of every hard rule."""

from collections import Counter
from itertools import combinations, product
from math import inf
from random import Random
from statistics import fmean

import pytest

from league.queues.rules import Member, RecentMatch, Role, Seat, Server, Ticket, run_pass
from league.queues.rules.roles import FIVE_A_SIDE
from league.queues.rules.searches import Search
from league.queues.rules.widening import PRESETS
from tests.queues.rules.invented import NOW, REGIONS, lobbies, members, queue_of, ticket

SMALL_ROLES = (Role("support", minimum=1), Role("damage", maximum=2))


def random_queue(random):
    team_size = random.choice((1, 2, 3, 5, 5, 8))
    roles = FIVE_A_SIDE if team_size >= 5 else SMALL_ROLES
    return queue_of(
        team_size,
        random.choice(PRESETS),
        roles=random.choice(((), roles)),
        regions=random.choice(((), REGIONS)),
        platforms=random.choice(((), ("pc", "box"))),
    )


def random_ticket(number, queue, random):
    centre, home = random.gauss(1500, 250), random.choice(REGIONS[:3]).name
    names = [role.name for role in queue.roles]
    party = [
        Member(
            10 * number + seat,
            rating := round(centre + random.uniform(-120, 120)),
            tier=rating // 400,
            in_placement=random.random() < 0.1,
            streak=random.randint(-6, 6),
            roles=tuple(random.sample(names, random.randint(0, len(names)))),
            platform=random.choices(("pc", "box"), (9, 1))[0],
            pings={each.name: random.randint(10, 90 if each.name == home else 280) for each in queue.regions},
            watched=random.random() < 0.05,
        )
        for seat in range(min(queue.team_size, random.choice((1, 1, 1, 1, 2, 2, 3, 5))))
    ]
    return Ticket(
        number,
        tuple(party),
        NOW - random.uniform(0, random.choice((20, 100, 800))),
        retries=random.randint(0, 3),
        own_window=random.choice((None, None, None, 150)),
        crossplay=random.random() < 0.6,
        region=home,
        region_locked=random.random() < 0.1,
        ping_limit=random.choice((None, None, None, 110)),
    )


def check_ratings(lobby, queue):
    searches = sorted((Search(each, queue, NOW) for each in lobby.tickets), key=lambda search: -search.waited)
    for older, newer in combinations(searches, 2):
        own = [each.ticket.own_window for each in (older, newer) if each.ticket.own_window is not None]
        assert abs(fmean(older.ratings) - fmean(newer.ratings)) <= min([older.window, *own]) + 1e-9
        if older.step.tiers == "own":
            assert len({member.tier for member in members([older.ticket, newer.ticket])}) == 1
    step = searches[0].step
    stronger, weaker = (fmean(member.rating for member in members(team)) for team in lobby.teams)
    assert lobby.gap == pytest.approx(stronger - weaker)
    has_party = [len(team) < queue.team_size for team in lobby.teams]
    assert lobby.gap <= (inf if step.gap is None else step.gap) / (2 if has_party[0] != has_party[1] else 1)
    assert bool(lobby.handicap) == (step.handicaps and lobby.gap > 300)
    assert not (lobby.handicap and any(member.in_placement for member in members(lobby.tickets)))
    if step.tiers == "one_mixed_party":
        assert all(sum(len({m.tier for m in each.members}) > 1 for each in team) <= 1 for team in lobby.teams)


def check_roles(team, lobby, queue):
    played = Counter(lobby.roles[member.player] for member in members(team))
    has_own_core = any(
        "support" in one.roles and "frontline" in other.roles and one != other
        for each in team
        for one, other in product(each.members, repeat=2)
    )
    for role in queue.roles:
        assert role.minimum <= played[role.name] <= ((has_own_core and role.party_maximum) or role.maximum or inf)
    for each in team:
        if NOW - each.joined_at < 120:
            assert all(lobby.roles[member.player] in member.roles for member in each.members if member.roles)


def check_region(team, region):
    for each in team:
        ping, waited = each.ping(region), NOW - each.joined_at
        assert ping <= min(each.ping_limit or inf, 250)
        assert ping <= 200 or min(member.pings[region] for member in members(team)) <= 120
        assert ping <= 150 or waited >= 20
        assert region == each.region or not each.region_locked
        assert region == each.region or waited >= 8 or (each.retries == 3 and ping <= 120)


def check_lobby(lobby, queue, servers):
    check_ratings(lobby, queue)
    for team in lobby.teams:
        assert len(members(team)) == queue.team_size
        if queue.roles:
            check_roles(team, lobby, queue)
        if queue.regions:
            check_region(team, lobby.region)
    if queue.platforms and len({member.platform for member in members(lobby.tickets)}) > 1:
        assert all(each.crossplay for each in lobby.tickets)
    if servers:
        assert servers[lobby.server].benched_until <= NOW
        assert servers[lobby.server].region == lobby.region or not queue.regions


@pytest.mark.parametrize("batch", range(4))
def test_no_pass_breaks_a_hard_rule_or_loses_a_ticket(batch):
    made = 0
    for seed in range(40 * batch, 40 * batch + 40):
        random = Random(seed)
        queue = random_queue(random)
        tickets = [random_ticket(number, queue, random) for number in range(random.randint(0, 5 * queue.seats))]
        fleet = [
            Server(number, each.name, NOW, benched_until=NOW + (number == 1)) for number, each in enumerate(REGIONS)
        ]
        context = {"servers": random.choice(([], fleet)), "open_seats": [Seat(1, NOW, 1500, region="west")]}
        result = run_pass(queue, tickets, NOW, **context)

        matched = [each for lobby in result.lobbies for each in lobby.tickets]
        others = [each.ticket for each in result.leftovers + result.backfills]
        assert sorted(matched + others) == tickets
        for lobby in result.lobbies:
            check_lobby(lobby, queue, context["servers"])
        for leftover in result.leftovers:
            assert leftover.estimate > 0
            assert leftover.hold_up
            assert leftover.window is not None or NOW - leftover.ticket.joined_at >= 600
        if seed % 8 == 0:
            assert run_pass(queue, tickets[::-1], NOW, **context) == result
        made += len(result.lobbies)
    assert made > 40


def gaps_by_brute_force(tickets, is_valid=lambda team: True):
    team_size = len(members(tickets)) // 2
    for picks in product((True, False), repeat=len(tickets) - 1):
        teams = [[each for each, pick in zip(tickets, (True, *picks), strict=True) if pick == side] for side in (1, 0)]
        if len(members(teams[0])) == team_size and all(map(is_valid, teams)):
            first, second = (sorted(member.rating for member in members(team)) for team in teams)
            yield abs(sum(first) - sum(second)) / team_size, sum(abs(a - b) for a, b in zip(first, second, strict=True))


def full_house(team_size, random, waited=700, roles=()):
    tickets, seats = [], 2 * team_size
    while seats:
        size = min(seats, team_size, random.choice((1, 1, 1, 2, 3)))
        ranking = tuple(random.sample(roles, random.randint(1, 2))) if roles else ()
        tickets.append(ticket(*(50 * random.randint(10, 40) for _ in range(size)), waited=waited, roles=ranking))
        seats -= size
    return tickets


@pytest.mark.parametrize("team_size", range(1, 7))
def test_the_split_is_the_best_there_is_and_the_most_even_of_its_equals(team_size):
    random = Random(team_size)
    for _ in range(30):
        tickets = full_house(team_size, random)
        found = [
            (
                lobby.gap,
                sum(
                    abs(a - b)
                    for a, b in zip(*(sorted(m.rating for m in members(t)) for t in lobby.teams), strict=True)
                ),
            )
            for lobby in lobbies(queue_of(team_size), tickets)
        ]
        assert found == sorted(gaps_by_brute_force(tickets))[:1]


def test_with_roles_a_lobby_is_found_whenever_one_exists_and_its_split_is_the_best():
    roles = tuple(role._replace(party_maximum=None) for role in FIVE_A_SIDE)
    queue, random, made = queue_of(5, settings={"fill_roles": False, "role_balance_gap": 0}, roles=roles), Random(0), 0

    def can_play(team):
        lineups = product(*(member.roles for member in members(team)))
        return any("support" in each and "frontline" in each and each.count("damage") <= 2 for each in lineups)

    for _ in range(60):
        tickets = full_house(5, random, roles=[role.name for role in roles])
        gaps = [lobby.gap for lobby in lobbies(queue, tickets)]
        assert gaps == sorted(gap for gap, _ in gaps_by_brute_force(tickets, can_play))[:1]
        made += len(gaps)
    assert 20 < made < 60


@pytest.mark.parametrize("team_size", [8, 16, 32])
def test_large_teams_are_close_to_even(team_size):
    random = Random(team_size)
    for _ in range(5):
        (lobby,) = lobbies(queue_of(team_size), full_house(team_size, random))
        assert len(members(lobby.teams[0])) == team_size
        assert lobby.gap <= 150 / team_size


def test_teams_that_have_just_met_are_never_drawn_again():
    random = Random(0)
    for _ in range(30):
        queue = queue_of(random.randint(2, 3), settings={"rematch_wait": 600})
        tickets, played = full_house(queue.team_size, random), []
        while found := lobbies(queue, tickets, recent_matches=[RecentMatch(tuple(each), NOW) for each in played]):
            teams = {frozenset(member.player for member in members(team)) for team in found[0].teams}
            assert teams not in played
            played.append(teams)
        assert len(played) == len(list(gaps_by_brute_force(tickets)))
