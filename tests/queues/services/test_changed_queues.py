"""An organiser changes a queue while people are waiting in it."""

import pytest

from league.core.admin.pages import page_url
from league.queues.models import GameServer, Queue, QueueRegion, QueueRole
from league.queues.services import departures
from league.queues.services.setup import change_queue
from tests.queues.cast import drawn, join, party, queue_for, situation, waiting
from tests.support.factories import player
from tests.support.forms import Organiser

pytestmark = pytest.mark.django_db


def change(queue, saved=(), deleted=(), **fields):
    vars(queue).update(fields)
    change_queue(queue, None, saved, deleted)
    return Queue.objects.get(pk=queue.pk)


def renamed(row, name):
    row.name = name
    return row


def test_a_renamed_region_and_role_keep_their_players():
    parts = [QueueRegion(name="eu"), QueueRegion(name="us", adjacent="eu"), QueueRole(name="tank")]
    queue = queue_for(team_size=1, parts=parts)
    join(queue, "Ada", region="eu", region_locked=True, roles=("tank",), pings={"eu": [30] * 5})
    queue = change(queue, [renamed(parts[0], "europe"), renamed(parts[2], "front")])
    join(queue, "Bob", region="europe", roles=("front",))
    lobby = drawn()
    seat = lobby.seats.get(player=player("Ada"))
    assert (lobby.region, seat.role, seat.ping) == ("europe", "front", 30)
    assert queue.regions.get(name="us").adjacent == "europe"


def test_a_game_server_follows_its_renamed_region():
    queue = queue_for(parts=[region := QueueRegion(name="eu"), GameServer(name="one", region="eu")])
    assert change(queue, [renamed(region, "europe")]).servers.get().region == "europe"


def test_a_region_can_be_renamed_in_the_admin_under_a_waiting_player(owner):
    join(queue := queue_for(parts=[QueueRegion(name="eu")]), "Ada", region="eu", region_locked=True)
    Organiser(owner).visit(page_url(queue)).press(values={"regions-0-name": "europe"})
    assert (waiting(), situation(queue, "Ada").member.wishes.region) == (["Ada"], "europe")


def test_the_only_platform_is_given_to_those_who_wait():
    queue = queue_for(team_size=1)
    join(queue, "Ada")
    join(change(queue, platforms="PC"), "Bob", platform="PC")
    assert drawn().seats.count() == 2


def test_someone_who_must_choose_a_platform_is_asked_and_keeps_their_waiting_time(wait):
    queue = queue_for(team_size=1)
    first = join(queue, "Ada")
    queue = change(queue, platforms="PC, Xbox")
    assert (waiting(), situation(queue, "Ada").was_unsuited) == ([], True)
    wait(60)
    assert join(queue, "Ada", platform="PC").joined_at == first.joined_at


def test_a_ticket_that_comes_back_from_a_ready_check_is_not_stranded_either():
    queue = queue_for(team_size=1)
    join(queue, "Ada", "Bob")
    lobby = drawn()
    change(queue, platforms="PC, Xbox")
    departures.leave_lobby(lobby, player("Bob"))
    assert situation(queue, "Ada").was_unsuited


def test_a_deleted_region_ends_only_the_searches_that_were_locked_to_it():
    queue = queue_for(parts=[gone := QueueRegion(name="eu"), QueueRegion(name="us")])
    join(queue, "Ada", region="eu", region_locked=True)
    join(queue, "Bob", region="eu", pings={"eu": [30] * 5})
    change(queue, deleted=[gone])
    assert (waiting(), situation(queue, "Bob").member.wishes.region) == (["Bob"], "")


def test_a_party_that_is_now_larger_than_a_team_is_told():
    queue = queue_for()
    party(queue, "Ada", "Bob")
    join(queue, "Cy")
    change(queue, team_size=1)
    assert (waiting(), situation(queue, "Bob").was_unsuited) == (["Cy"], True)
