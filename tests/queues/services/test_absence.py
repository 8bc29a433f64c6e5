"""Nobody pays for a site that was stopped or busy."""

from datetime import timedelta
from unittest.mock import patch

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from league.core.models import Match
from league.infra import deadlines
from league.queues.models import Lobby, QueuePenalty
from league.queues.services import departures, ready_check
from league.queues.services.absence import excuse_absence, excuse_overload, note_presence
from tests.queues.cast import FOUR, accepted, drawn, join, playing, queue_for, set_clock, situation, waiting
from tests.support.factories import player


def test_a_ready_check_that_ran_out_while_nothing_was_running_begins_again(queue, wait):
    join(queue, *FOUR)
    lobby = drawn()
    wait(300)
    assert situation(queue, "Ada").accept_by == timezone.now() + timedelta(seconds=30)
    assert accepted(lobby).is_playing


def test_it_begins_again_only_once_and_those_who_have_gone_are_not_penalised(queue, wait):
    join(queue, *FOUR)
    ready_check.accept(drawn(), player("Ada"))
    wait(300)
    wait(300)
    assert (waiting(), QueuePenalty.objects.count()) == (["Ada"], 0)
    assert situation(queue, "Bob").was_excused


def test_a_short_restart_gives_back_the_whole_time_to_accept(queue, wait):
    join(queue, *FOUR)
    lobby = drawn()
    wait(28)
    excuse_absence()
    wait(29)
    assert accepted(lobby).is_playing


def test_only_those_who_were_searching_during_a_restart_are_excused(queue, wait):
    join(queue, "Ada", "Bob", "Cy")
    excuse_absence()
    join(queue, "Di")
    departures.leave_lobby(drawn(), player("Cy"))
    join(queue, "Eve")
    drawn()
    wait(30)
    assert set(QueuePenalty.objects.values_list("player__name", "offence")) == {
        ("Cy", "declined"), ("Di", "missed"), ("Eve", "missed"),
    }  # fmt: skip


def test_penalties_that_a_worker_gave_while_the_web_server_was_away_are_lifted(queue, wait, settings):
    join(queue, *FOUR)
    drawn()
    wait(30)
    wait(1)
    join(queue, "Eve", "Fay", "Gus", "Hal")
    drawn()
    wait(30)
    # Without a separate worker, the web server was there for all of them.
    excuse_absence()
    assert QueuePenalty.objects.count() == 8
    settings.REDIS_URL = "redis://unused"
    excuse_absence()
    assert sorted(QueuePenalty.objects.values_list("player__name", flat=True)) == list(FOUR)


def test_a_substitute_gets_more_time_too(queue, wait):
    lobby = playing(queue)
    departures.leave_lobby(lobby, player("Ada"))
    join(queue, "Eve")
    wait(1)
    wait(100)
    ready_check.accept(lobby, player("Eve"))
    assert player("Eve").pk in Match.objects.get().player_ids


def test_a_match_is_not_dropped_before_its_players_could_report_it(queue, wait, monkeypatch):
    playing(queue)
    set_clock(monkeypatch, timezone.now() + timedelta(hours=8))
    excuse_absence()
    wait(1)
    assert Lobby.objects.get().is_playing


def test_a_restart_does_not_lift_penalties_that_were_given_while_the_web_server_was_there(queue, wait, settings):
    join(queue, *FOUR, "Eve", "Fay", "Gus")
    drawn()
    wait(30)
    settings.REDIS_URL = "redis://unused"
    note_presence()
    excuse_absence()
    assert QueuePenalty.objects.count() == 4


@pytest.mark.parametrize(("seconds", "penalties"), [(30, 1), (300, 0)])
def test_ready_checks_that_run_out_together_take_the_same_queries_however_many(ladder, wait, seconds, penalties):
    def lapse(lobbies):
        queue = queue_for(ladder, team_size=1, name=f"Queue {lobbies}")
        join(queue, *(f"Player {lobbies}.{number}" for number in range(2 * lobbies)))
        wait(0)
        for lobby in queue.lobbies.all():
            ready_check.accept(lobby, lobby.seats.first().player)
        # Or those who accepted would be matched again in the same round.
        with patch("league.queues.services.timers.match_queue"), CaptureQueriesContext(connection) as queries:
            wait(seconds)
        assert queue.penalties.count() == queue.tickets.waiting().filter(retries=1).count() == penalties * lobbies
        queue.delete()
        return len(queries)

    assert lapse(1) == lapse(6)


def test_a_ready_check_during_which_requests_were_refused_begins_again_and_costs_nothing(queue, wait, monkeypatch):
    monkeypatch.setattr(deadlines, "_overloaded_at", [0])
    join(queue, *FOUR)
    drawn()
    wait(20)
    accept_by = Lobby.objects.get().due_at
    excuse_overload()
    assert Lobby.objects.get().due_at == accept_by
    deadlines.note_overload()
    excuse_overload()
    assert Lobby.objects.get().due_at == timezone.now() + timedelta(seconds=30)
    wait(30)
    assert (Lobby.objects.get().state, QueuePenalty.objects.count()) == ("failed", 0)
