"""However joins, leaves and matchers overlap, nobody is in two lobbies and no ticket is lost."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from threading import Barrier, Event

import pytest
from django.db import connection

from league.core.models import Match
from league.core.queries.verification import first_difference
from league.core.services.recalculation import catch_up
from league.queues.models import Lobby, Seat, Ticket, TicketMember
from league.queues.queries.permissions import latest_seat
from league.queues.rules import Wishes
from league.queues.services import departures, passes, ready_check, tickets
from league.queues.services.timers import run_queues
from ratings.errors import Refused
from tests.queues.cast import FOUR, accepted, join, queue_for, waiting
from tests.support.factories import player, season
from tests.support.processes import MANAGE, eventually, free_port

pytestmark = pytest.mark.django_db(transaction=True)

NO_WAITS = {"decline_penalty": 0, "leave_penalty": 0, "conduct_slowdown": 1, "accept_seconds": 600}


def together(*works):
    def run(work):
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(works)) as pool:
        return list(pool.map(run, works))


def assert_consistent():
    live = TicketMember.objects.filter(live=True)
    seated = list(Seat.objects.filter(live=True).values_list("member", flat=True))
    assert sorted(seated) == sorted(live.filter(ticket__state="matched").values_list("pk", flat=True))
    assert set(Ticket.objects.live()) == {member.ticket for member in live}
    assert not Seat.objects.filter(live=True, lobby__ended_at__isnull=False).exists()
    for lobby in Lobby.objects.filter(state="checking"):
        assert lobby.seats.filter(live=True).count() == 4
    assert Match.objects.count() == Lobby.objects.filter(state="playing").count()


def test_two_matchers_that_drew_the_same_lobby_store_it_once(monkeypatch):
    queue, both_decided, run_pass = queue_for(), Barrier(2, timeout=60), passes.run_pass
    join(queue, *FOUR)
    monkeypatch.setattr(passes, "run_pass", lambda *args, **kw: (run_pass(*args, **kw), both_decided.wait())[0])
    together(*[lambda: passes.match_queue(queue)] * 2)
    assert Lobby.objects.count() == 1
    assert_consistent()


def test_joins_leaves_answers_and_two_matchers_racing(caplog):
    ladder = season(system="arena")
    queues = [queue_for(ladder, name=name, settings=NO_WAITS) for name in ("One", "Two")]
    players, busy, done = [player(f"P{number}") for number in range(24)], Barrier(3, timeout=90), Event()

    def crowd(seed):
        """Any of them may act for any player. It returns each successful join, less each successful departure."""
        random, balance = Random(seed), 0
        try:
            for _ in range(70):
                who, queue, luck = random.choice(players), random.choice(queues), random.random()
                seat = latest_seat(who)
                try:
                    if seat and seat.is_pending and luck < 0.9:
                        ready_check.accept(seat.lobby, who)
                    elif seat and seat.is_pending:
                        departures.leave_lobby(seat.lobby, who)
                        balance -= 1
                    elif luck < 0.75:
                        balance += bool(tickets.join(queue, who, Wishes()))
                    else:
                        departures.leave_queue(queue, who)
                        balance -= 1
                except Refused:
                    continue
        finally:
            busy.wait()
            done.set()
        return balance

    def matcher():
        while not done.wait(0.02):
            run_queues()
        return 0

    balances = together(*(lambda seed=seed: crowd(seed) for seed in range(3)), matcher, matcher)
    assert not caplog.records
    assert Lobby.objects.exists()
    assert TicketMember.objects.filter(live=True).count() == sum(balances)
    assert_consistent()
    catch_up(ladder)
    assert first_difference(ladder) is None


def test_a_matcher_killed_mid_pass_loses_no_ticket_and_the_next_carries_on(machine):
    join(queue_for(season(), settings=NO_WAITS), *(f"P{number}" for number in range(8)))
    matcher = machine.start(program=[sys.executable, Path(__file__).with_name("gated_matcher.py")])
    matcher.says("Holding 2 lobbies")
    matcher.kill()
    assert (len(waiting()), Lobby.objects.count()) == (8, 0)

    machine.start("serve", "--port", free_port(), program=MANAGE)
    for lobby in eventually(lambda: list(Lobby.objects.all())):
        accepted(lobby)
    assert (waiting(), Match.objects.count()) == ([], 2)
    assert_consistent()
