"""Each request here arrives in time, and wins the lock too late."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from django.db import connection, transaction
from django.utils import timezone

from league.core.queries.calendar import end_of
from league.fair_play.services.verdicts import appeal_sanction
from league.infra.deadlines import note_arrival
from league.queues.models import Lobby, Queue, QueuePenalty
from league.queues.services import endings, ready_check
from league.queues.services.timers import run_queues
from league.reporting.models import Report
from league.reporting.services.confirmations import contest_result
from ratings.errors import Refused
from tests.fair_play.cast import guarded_season, sanction
from tests.queues.cast import drawn, join, playing, queue_for, set_clock, waiting
from tests.reporting.cast import account, report
from tests.support.api import Api
from tests.support.factories import play, player, season

pytestmark = pytest.mark.django_db
SECOND = timedelta(seconds=1)


@pytest.fixture
def straddling(monkeypatch):
    def straddling(deadline, act):
        def view(request):
            set_clock(monkeypatch, deadline + SECOND)
            return act()

        set_clock(monkeypatch, deadline - SECOND)
        return note_arrival(view)(None)

    return straddling


@pytest.fixture
def lobby():
    join(queue_for(season(), team_size=1), "Ada", "Bob")
    ready_check.accept(lobby := drawn(), player("Bob"))
    return lobby


def test_a_ready_check(straddling, lobby):
    straddling(lobby.due_at, lambda: ready_check.accept(lobby, player("Ada")))
    assert Lobby.objects.get().is_playing


def test_an_answer_that_arrives_late_is_still_refused(straddling, lobby):
    with pytest.raises(Refused, match="time to accept is up"):
        straddling(lobby.due_at + 2 * SECOND, lambda: ready_check.accept(lobby, player("Ada")))


def test_a_timer_that_gets_in_first_costs_the_player_nothing(straddling, lobby, monkeypatch):
    set_clock(monkeypatch, lobby.due_at)
    run_queues()
    assert QueuePenalty.objects.exists()
    with pytest.raises(Refused, match="accepted in time"):
        straddling(lobby.due_at, lambda: ready_check.accept(lobby, player("Ada")))
    assert (waiting(), QueuePenalty.objects.count()) == (["Ada", "Bob"], 0)


@pytest.mark.django_db(transaction=True)
def test_an_answer_and_the_timer_both_wait_behind_a_long_write(lobby, monkeypatch):
    ada, has_arrived, accept = Api(account("Ada")), Event(), ready_check.accept
    # A token's first use is written down, which would wait before the request got as far as the service.
    ada.get(f"/lobbies/{lobby.pk}")
    monkeypatch.setattr(ready_check, "accept", lambda *args: (has_arrived.set(), accept(*args)))

    def apart(work, *args):
        try:
            return work(*args)
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads, transaction.atomic():
        Queue.objects.select_for_update().get()
        answer = threads.submit(apart, ada.post, f"/lobbies/{lobby.pk}/accept")
        # On SQLite its rate limit may be waiting for the lock already.
        has_arrived.wait(1)
        set_clock(monkeypatch, lobby.due_at + SECOND)
        timer = threads.submit(apart, run_queues)
        time.sleep(0.05)
    timer.result()
    assert (answer.result()["state"], QueuePenalty.objects.count()) == ("playing", 0)


def test_a_rematch(straddling):
    endings.finish_unrated(lobby := playing(queue_for(team_size=1), "Ada", "Bob"))
    endings.ask_for_rematch(lobby, player("Bob"))
    straddling(Lobby.objects.get().ended_at + 90 * SECOND, lambda: endings.ask_for_rematch(lobby, player("Ada")))
    assert drawn().rematches == 1


def test_the_48_hours_to_report(straddling):
    ladder, at = season(), timezone.now()
    player("Bob")
    assert straddling(at + timedelta(hours=48), lambda: report(ladder, "Ada", "Ada>Bob", at=at)).at == at


def test_the_days_to_contest(straddling):
    match = report(season(confirmation="instant"), "Ada", "Ada>Bob")
    straddling(Report.objects.get().contestable_until, lambda: contest_result(match, account("Bob"), "I won."))
    assert match.disputes.count() == 1


def test_an_appeal(straddling):
    imposed = sanction(guarded_season(), "Ada", 2)
    assert straddling(imposed.ends_at, lambda: appeal_sanction(imposed, account("Ada"), "Not me.")).reason == "Not me."


@pytest.mark.parametrize("mode", ["ranked", "championship"])
def test_the_last_day_of_a_season(straddling, mode):
    options = {"system": mode} if mode == "championship" else {}
    ladder = season(ends_on=str(last := timezone.localdate()), **options)
    assert straddling(end_of(last), lambda: play(ladder, "Ada>Bob", (2, 1))).played_on == last
    assert straddling(end_of(last), lambda: report(ladder, "Bob", "Bob>Ada", (2, 1))).played_on == last
