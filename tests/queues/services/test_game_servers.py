import pytest

from league.queues.models import GameServer, QueueRegion, ServerFailure
from league.queues.services import servers
from league.queues.services.timers import run_queues
from tests.queues.cast import FOUR, drawn, join, playing, queue_for, situation
from tests.support.factories import player


@pytest.fixture
def queue(db):
    fleet = [GameServer(name=name, region=name[:2]) for name in ("eu1", "eu2", "us1")]
    return queue_for(parts=[QueueRegion(name="eu"), QueueRegion(name="us"), *fleet])


def server(name):
    return GameServer.objects.get(name=name)


def alive(*names, tick_delay=0):
    for name in names:
        servers.report_health(server(name), tick_delay)


def host(lobby):
    lobby.refresh_from_db()
    return lobby.server.name


def test_nobody_is_matched_until_a_server_has_reported(queue):
    join(queue, *FOUR, region="eu")
    run_queues()
    assert situation(queue, "Ada").search.hold_up == "server"
    alive("eu2")
    assert host(drawn()) == "eu2"


def test_a_slow_handshake_or_three_failures_bench_a_server_and_move_its_lobby(queue, wait):
    alive("eu1", "eu2")
    lobby = playing(queue, region="eu")
    servers.report_handshake(server("eu1"), 40, lobby)
    servers.report_handshake(server("eu1"), 81, lobby)
    assert (host(lobby), server("eu1").score) == ("eu2", 0.9)
    wait(60)
    for expected in ("eu2", "eu2", "eu1"):
        servers.report_failed_connection(server("eu2"), lobby)
        assert host(lobby) == expected
    kinds = list(ServerFailure.objects.order_by("pk").values_list("kind", flat=True))
    assert kinds == ["slow_handshake", "failed_connection", "failed_connection", "unreachable"]


@pytest.mark.parametrize(("tick_delay", "standby"), [(0, "eu2"), (47, "us1")])
def test_lasting_trouble_brings_a_standby_in_the_region_if_one_can_keep_up(queue, wait, tick_delay, standby):
    alive("eu1", "us1")
    lobby = playing(queue, region="eu")
    alive("eu2", tick_delay=tick_delay)
    for _ in range(4):
        servers.report_conditions(lobby, 0, 0.06)
        wait(2)
    assert host(lobby) == "eu1"
    servers.report_conditions(lobby, 0, 0.06)
    assert (host(lobby), lobby.region, ServerFailure.objects.get().kind) == (standby, standby[:2], "degraded")


def test_more_than_half_the_players_can_change_region(queue):
    alive("eu1", "eu2", "us1")
    lobby = playing(queue, region="eu")
    for name, expected in (("Ada", "eu1"), ("Ada", "eu1"), ("Bob", "eu1"), ("Cy", "us1")):
        servers.vote_to_move(lobby, player(name))
        assert host(lobby) == expected
