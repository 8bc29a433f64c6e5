import pytest

from league.queues.rules import HoldUp, QueueSettings, Server
from league.queues.rules.entry import check_ticket
from league.queues.rules.regions import read_ping
from league.queues.rules.searches import Search
from league.queues.rules.servers import (
    Failure,
    after_failed_connection,
    after_handshake,
    is_healthy,
    next_attempt_after,
)
from league.queues.rules.standby import Reading, choose_standby, needs_standby
from ratings.errors import Refused
from tests.queues.rules.invented import NOW, REGIONS, hold_ups, leftovers, lobbies, queue_of, ratings, solos, ticket

SETTINGS = QueueSettings()
DUEL = queue_of(1, regions=REGIONS)
PINGS = {"west": 20, "east": 60, "north": 110, "far": 190}


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        ([30, 34, 31, 39, 32], (32, False)),
        ([10, 20, 30, 70, 80], (40, False)),
        ([30, 400, 32, 34, 36], (33, False)),
        ([30, 32, 34, 39, 400], (35, False)),
        ([30, 30, 90, 90, 90], (70, True)),
        ([30, 30, 90, 89, 91], (pytest.approx(209 / 3), False)),
        ([45], (45, False)),
    ],
)
def test_samples_become_one_ping(samples, expected):
    assert read_ping(samples, SETTINGS) == expected


@pytest.mark.parametrize("samples", [[], [-1], [float("nan")], [float("inf")], [20] * 51])
def test_impossible_samples_are_refused(samples):
    with pytest.raises(Refused):
        read_ping(samples, SETTINGS)


@pytest.mark.parametrize(
    ("preset", "details", "expected"),
    [
        ("community", {"waited": 7}, "west"),
        ("community", {"waited": 8}, "west east"),
        ("community", {"waited": 8, "region": "east"}, "east west"),
        ("community", {"waited": 20}, "west east north far"),
        ("community", {"waited": 20, "ping_limit": 100}, "west east"),
        ("community", {"waited": 20, "pings": PINGS | {"far": 251}}, "west east north"),
        ("community", {"cross_region": True, "pings": PINGS | {"far": 400}}, "west east north far"),
        ("community", {"retries": 3}, "west east north"),
        ("community", {"retries": 3, "ping_limit": 100}, "west east"),
        ("community", {"region": "far"}, ""),
        ("community", {"region": "far", "accepts_high_ping": True}, "far"),
        ("community", {"region": "east", "region_locked": True, "waited": 900, "cross_region": True}, "east"),
        ("community", {"last_region": "east", "waited": 29}, "east west north far"),
        ("community", {"last_region": "east", "waited": 30}, "west east north far"),
        ("community", {"pings": {}, "region": "east", "waited": 8}, "east west"),
        ("community", {"pings": {}}, "east far north west"),
        ("phased", {"waited": 14}, "west"),
        ("phased", {"waited": 44}, "west east north"),
        ("phased", {"waited": 45}, "west east north far"),
    ],
)
def test_the_regions_open_to_a_ticket(preset, details, expected):
    search = Search(ticket(**{"pings": PINGS, **details}), queue_of(1, preset, regions=REGIONS), NOW)
    assert list(search.regions) == expected.split()


def test_a_distant_lock_needs_an_opt_in():
    locked = ticket(pings=PINGS, region="far", region_locked=True)
    check_ticket(locked._replace(accepts_high_ping=True), DUEL)
    with pytest.raises(Refused, match="above 180 ms"):
        check_ticket(locked, DUEL)


def test_cross_region_play_is_offered_after_45_seconds():
    found = leftovers(DUEL, [ticket(pings={"west": 20}, waited=45), ticket(pings={"far": 20}, waited=44)])
    assert [(each.hold_up, each.offer_cross_region) for each in found] == [
        (HoldUp.REGION, True),
        (HoldUp.REGION, False),
    ]


def test_a_very_distant_player_needs_a_teammate_nearby():
    visitor, hosts = ticket(pings={"west": 240, "far": 20}, waited=20), solos(1500, 1500, 1500, pings={"west": 120})
    assert lobbies(queue_of(2, regions=REGIONS), [visitor, *hosts])
    assert not lobbies(DUEL, [visitor, hosts[0]])


def test_a_lobby_plays_where_it_suits_most_of_its_players():
    crowd = solos(1500, 1500, 1500, pings={"west": 120, "far": 20}, waited=20)
    (lobby,) = lobbies(queue_of(2, regions=REGIONS), [ticket(pings={"west": 20, "far": 120}, waited=25), *crowd])
    assert (lobby.region, lobby.mean_ping) == ("far", 45)


@pytest.mark.parametrize(("waited", "gap"), [(29, 0), (30, 10)])
def test_even_pings_outweigh_even_ratings_after_30_seconds(waited, gap):
    tickets = solos(1500, 1560, pings={"west": 20}, waited=waited) + solos(1510, 1550, pings={"west": 70})
    assert lobbies(queue_of(2, regions=REGIONS), tickets)[0].gap == gap


def test_an_ideal_ping_is_worth_a_wider_rating_gap():
    tickets = [
        ticket(1500, pings={"west": 20}, waited=1),
        ticket(1501, pings={"west": 81}),
        ticket(1550, pings={"west": 80}),
    ]
    assert ratings(lobbies(DUEL, tickets)[0]) == [[1550], [1500]]


def test_lobbies_are_shared_among_healthy_servers_or_wait_for_one():
    unfit = [Server(1, reported_at=NOW, benched_until=NOW + 1), Server(2, reported_at=NOW - 121), Server(3)]
    fit = [Server(4, reported_at=NOW, score=0.9), Server(5, reported_at=NOW)]
    tickets = solos(*[1500] * 6)
    assert [lobby.server for lobby in lobbies(queue_of(1), tickets, servers=unfit + fit)] == [5, 4, 5]
    assert hold_ups(queue_of(1), tickets, servers=unfit) == {HoldUp.SERVER}


@pytest.mark.parametrize(
    ("handshake", "earlier", "benched"), [(249, [], 0), (250, [], 1), (80, [40], 0), (81, [40], 1)]
)
def test_a_slow_handshake_benches_a_server_for_a_minute(handshake, earlier, benched):
    server, failure = after_handshake(Server(1, reported_at=NOW), handshake, earlier, NOW, SETTINGS)
    assert (failure, server.score) == ((Failure.SLOW_HANDSHAKE, 0.9) if benched else (None, 1))
    assert [is_healthy(server, NOW + later, SETTINGS) for later in (59, 60)] == [not benched, True]


def test_three_failed_connections_bench_a_server():
    server, attempts = Server(1, reported_at=NOW), []
    while is_healthy(server, NOW, SETTINGS):
        attempts.append(next_attempt_after(server, SETTINGS))
        server, failure = after_failed_connection(server, NOW, SETTINGS)
    assert (attempts, failure) == ([4, 8, 16], Failure.UNREACHABLE)


@pytest.mark.parametrize(
    ("seconds", "rise", "loss", "expected"),
    [(10, 76, 0, True), (9, 76, 0, False), (20, 75, 0.05, False), (8, 0, 0.06, True), (7, 0, 0.06, False)],
)
def test_only_lasting_trouble_calls_for_a_standby(seconds, rise, loss, expected):
    readings = [Reading(-9, 200, 1), Reading(-1, 0, 0), *(Reading(at, rise, loss) for at in range(seconds + 1))]
    assert needs_standby(readings, SETTINGS) == expected


def test_a_standby_is_in_the_same_region_unless_most_agree_or_it_cannot_keep_up():
    current, local, abroad, distant = (
        Server(n, region, NOW) for n, region in enumerate(["west", "west", "east", "far"])
    )
    tickets = solos(1500, 1500, pings=PINGS)

    def standby(votes, local=local, tickets=tickets):
        return choose_standby(current, [current, local, distant, abroad], tickets, votes, DUEL, NOW)

    assert [standby(1), standby(2), standby(0, local._replace(tick_delay=47))] == [local.id, abroad.id, abroad.id]
    assert standby(2, tickets=[ticket(region="west", region_locked=True), tickets[0]]) == local.id
