from datetime import timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from league.core.models import Event
from league.core.services.starting_ratings import set_starting_ratings
from league.queues.models import Lobby, QueueRegion, QueueRole, Seat, Ticket, TicketMember
from league.queues.rules import HoldUp, Wishes
from league.queues.services import departures, passes, setup, tickets, timers
from ratings.errors import Refused
from tests.queues.cast import FOUR, drawn, join, party, playing, queue_for, situation, teams, waiting
from tests.support.factories import play, player


def rate(ladder, **ratings):
    set_starting_ratings(ladder, {player(name).pk: rating for name, rating in ratings.items()}, None)


def statements(work):
    with CaptureQueriesContext(connection) as queries:
        work()
    return [query["sql"].split()[0] for query in queries]


def test_teams_are_balanced_by_the_seasons_ratings(ladder, queue):
    rate(ladder, Ada=1560, Bob=1540, Cy=1470, Di=1440)
    join(queue, *FOUR)
    assert teams(drawn()) == ["Bob+Cy", "Ada+Di"]


def test_a_waiting_player_sees_the_window_widen_and_why_they_wait(ladder, queue, wait):
    rate(ladder, Di=1900)
    join(queue, "Ada")
    search = situation(queue, "Ada").search
    assert (search.window, search.hold_up, search.players_needed) == (150, HoldUp.PLAYERS, 3)
    join(queue, "Bob", "Cy", "Di")
    wait(61)
    search = situation(queue, "Ada").search
    assert (search.window, search.hold_up) == (300, HoldUp.RATING)
    wait(60)
    assert situation(queue, "Ada").stage == "checking"


def test_form_and_placement_reach_the_matcher(ladder, queue):
    for _ in range(5):
        play(ladder, "Ada>Bob")
    facts = join(queue, "Ada").members.get().facts
    assert (facts.streak, facts.swing) == (5, facts.rating - 1500)
    assert situation(queue, "Ada").search.window == 188


def test_the_database_allows_one_ticket_and_one_lobby_per_player(queue):
    lobby = playing(queue)
    with pytest.raises(Refused, match="in a queue or a match already"):
        join(queue_for(name="Other"), "Ada")
    assert Ticket.objects.count() == 4
    for row in (TicketMember.objects.first(), lobby.seats.first()):
        row.pk = None
        with pytest.raises(IntegrityError), transaction.atomic():
            row.save()


def test_a_party_needs_each_member_to_join_and_is_never_split(queue):
    ticket = tickets.join_party(queue, player("Ada"), Wishes())
    for code in ("WRONG", "\x00"):
        with pytest.raises(Refused, match="No party"):
            tickets.join_party(queue, player("Di"), Wishes(), code=code)
    tickets.join_party(queue, player("Di"), Wishes(), code=ticket.code.lower())
    with pytest.raises(Refused, match="from 1 to 2"):
        tickets.join_party(queue, player("Bob"), Wishes(), code=ticket.code)
    join(queue, "Bob", "Cy")
    timers.run_queues()
    assert not Lobby.objects.exists()
    tickets.start_search(queue, player("Di"))
    assert sorted(teams(drawn())) == ["Ada+Di", "Bob+Cy"]


def test_only_its_former_members_can_bring_a_party_back(queue):
    code = party(queue, "Ada", "Bob").code
    with pytest.raises(Refused, match="started its search"):
        tickets.join_party(queue, player("Cy"), Wishes(), code=code)
    departures.leave_queue(queue, player("Ada"))
    assert waiting() == ["Bob"]
    departures.leave_queue(queue, player("Bob"))
    with pytest.raises(Refused, match="No party"):
        tickets.join_party(queue, player("Cy"), Wishes(), code=code)
    for name in ("Bob", "Ada"):
        tickets.join_party(queue, player(name), Wishes(), code=code)
    assert len(situation(queue, "Ada").party) == 2


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda queue: departures.leave_queue(queue, player("Ada")),
        lambda queue: departures.leave_queue(queue, player("Cy")),
        lambda queue: tickets.change_wishes(queue, player("Cy"), {"own_window": 0}),
    ],
)
def test_a_lobby_is_not_stored_if_a_ticket_changed_during_the_pass(queue, monkeypatch, meanwhile):
    party(queue, "Ada", "Bob")
    join(queue, "Cy", "Di")
    run_pass = passes.run_pass
    monkeypatch.setattr(passes, "run_pass", lambda *args, **kw: (run_pass(*args, **kw), meanwhile(queue))[0])
    passes.match_queue(queue)
    assert not Seat.objects.exists()
    assert {"Bob", "Di"} <= set(waiting())


def test_an_idle_site_only_reads_and_so_does_a_pass_that_changes_nothing(ladder, queue):
    assert statements(timers.run_queues) == ["SELECT", "SELECT"]
    rate(ladder, Di=3000)
    join(queue, *FOUR)
    assert "UPDATE" in statements(timers.run_queues)
    assert set(statements(timers.run_queues)) == {"SELECT"}


def test_a_pass_takes_as_many_queries_for_ten_lobbies_as_for_one(queue):
    counts = []
    for size in (4, 40):
        join(queue, *(f"{size} {number}" for number in range(size)))
        counts.append(len(statements(lambda: passes.match_queue(queue))))
    assert (counts[0], Lobby.objects.count()) == (counts[1], 11)


def test_a_forgotten_ticket_expires_unless_it_is_renewed(queue, wait):
    join(queue, "Ada", "Bob")
    wait(3000)
    tickets.change_wishes(queue, player("Bob"), {})
    wait(601)
    assert waiting() == ["Bob"]
    assert situation(queue, "Ada").member.ticket.state == "expired"


def test_closing_a_queue_ends_its_searches(queue):
    join(queue, "Ada")
    queue.active = False
    setup.change_queue(queue, None)
    timers.run_queues()
    assert waiting() == []
    with pytest.raises(Refused, match="closed"):
        join(queue, "Ada")


def test_joining_a_ranked_queue_and_waiting_past_midnight_are_days_in_a_queue(ladder, monkeypatch):
    join(queue_for(ladder, casual=True, name="Casual"), "Bob")
    join(queue_for(ladder), "Ada")
    for days in (0, 1, 1):
        later = timezone.now() + timedelta(days=days)
        with monkeypatch.context() as patch:
            patch.setattr(timezone, "now", lambda later=later: later)
            timers.record_queue_days()
    assert [each.player_ids for each in ladder.events.filter(kind=Event.Kind.QUEUE_DAY)] == [[player("Ada").pk]] * 2


def test_regions_are_chosen_by_ping_and_a_long_wait_brings_an_offer(db, wait):
    queue = queue_for(team_size=1, parts=[QueueRegion(name="eu"), QueueRegion(name="us")])
    join(queue, "Ada", pings={"eu": [20, 150, 21, 22, 20], "us": [300] * 5})
    join(queue, "Bob", pings={"eu": [320] * 5, "us": [30, 30, 95, 95, 95]})
    wait(46)
    ada, bob = situation(queue, "Ada"), situation(queue, "Bob")
    assert (ada.search.hold_up, ada.search.offer_cross_region) == (HoldUp.REGION, True)
    assert (ada.member.facts.pings["eu"], ada.member.high_latency, bob.member.high_latency) == (20.5, False, True)
    tickets.change_wishes(queue, player("Bob"), {"cross_region": True})
    assert drawn().region == "eu"


def test_a_party_is_offered_a_role_swap(db):
    queue = queue_for(parts=[QueueRole(name="keeper", minimum=1), QueueRole(name="striker")])
    party(queue, "Ada", "Bob", roles=("striker",))
    [(who, role)] = situation(queue, "Ada").role_swaps
    tickets.change_wishes(queue, who, {"roles": ("striker", role)})
    assert (role, situation(queue, "Ada").role_swaps) == ("keeper", [])


@pytest.mark.parametrize(
    ("wishes", "complaint"),
    [
        ({}, "platform must be"),
        ({"platform": "PC", "own_window": -1}, "window"),
        ({"platform": "PC", "ping_limit": 0}, "ping limit"),
        ({"platform": "PC", "region_locked": True}, "region must be"),
        ({"platform": "PC", "pings": {"mars": [1]}}, "only for these regions"),
        ({"platform": "PC", "pings": {"eu": [float("nan")]}}, "ping samples"),
    ],
)
def test_impossible_wishes_leave_nothing_behind(db, wishes, complaint):
    queue = queue_for(parts=[QueueRegion(name="eu")], platforms="PC, Xbox")
    with pytest.raises(Refused, match=complaint):
        join(queue, "Ada", **wishes)
    assert not Ticket.objects.exists()
