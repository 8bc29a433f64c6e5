from datetime import timedelta
from itertools import combinations
from random import Random

from django.contrib.auth.models import User

from league.core.services.voids import restore_matches, void_matches
from league.infra.models import Message
from league.infra.outbox import send_message
from league.timetables.models import Call
from tests.support.factories import player
from tests.timetables.day import at
from tests.tournaments.building import bracket, correct, round_robin, swiss


def test_a_result_calls_the_next_match_and_tells_its_players(day, clock, settings, mailoutbox, client):
    settings.EMAIL_URL = "memorymail://"
    cup = day(bracket("ABCDEFGH"))
    (cy := player("C")).user = User.objects.create_user("cy", "cy@example.com")
    cy.save()
    cup.make()
    assert cup.on_court() == {}
    clock(0)
    assert cup.on_court() == {"1": "A-H", "2": "D-E"}
    clock(20)
    cup.win("D", "E")
    assert cup.on_court() == {"1": "A-H", "2": "C-F"}
    send_message(Message.objects.get(kind="timetables.called").pk)
    assert [(each.to, each.subject) for each in mailoutbox] == [(["cy@example.com"], "Court 2 is ready for you")]
    assert "<bdi>C</bdi> <bdi>F</bdi>" in client.get("/competitions/cup/tv/").text


def test_a_court_waits_for_players_who_are_resting_or_not_yet_known(day, clock):
    cup = day(bracket())
    cup.make()
    clock(0)
    clock(15)
    cup.win("A", "D")
    assert cup.on_court() == {"2": "B-C"}
    cup.win("B", "C")
    clock(24)
    assert cup.on_court() == {}
    clock(25)
    assert cup.on_court() == {"1": "A-B"}


def test_calls_stay_right_when_a_result_is_corrected_voided_or_restored(day, clock):
    cup = day(bracket())
    cup.make(rest_minutes=0)
    clock(0)
    cup.win("A", "D")
    cup.win("B", "C")
    assert cup.on_court() == {"1": "A-B"}
    correct(cup.match("A-D"), "D>A", (10, 7))
    assert cup.on_court() == {"1": "B-D"}
    semi_final = cup.match("B-C")
    void_matches(cup.competition, [semi_final.pk], None)
    assert cup.on_court() == {"2": "B-C"}
    restore_matches(cup.competition, [semi_final.pk], None)
    assert cup.on_court() == {"1": "B-D"}


def test_a_pinned_or_shifted_match_waits_for_its_time(day, clock):
    round_one = day(swiss("ABCDEF"))
    round_one.make(courts=["1"])
    round_one.move("B-E", scheduled_for=at(120), pinned=True)
    round_one.move("C-F", scheduled_for=at(90), pinned=True)
    clock(0)
    round_one.win("A", "D")
    clock(5)
    assert round_one.on_court() == {}
    round_one.move("C-F", pinned=False)
    assert round_one.on_court() == {"1": "C-F"}
    round_one.move("C-F", scheduled_for=at(10))
    round_one.shift(10)
    clock(19)
    assert round_one.on_court() == {}
    clock(20)
    assert round_one.on_court() == {"1": "C-F"}


def test_tomorrows_matches_are_not_called_today(day, clock):
    club = day(round_robin("ABC"))
    club.make(rest_minutes=0, hours=[{"opens": at(600), "closes": at(640)}, {"opens": at(1200)}])
    clock(600)
    club.win(*club.on_court()["1"].split("-"))
    assert club.on_court() == {}


def test_two_competitions_share_a_day_without_a_court_or_a_player_used_twice(day, clock):
    random, days = Random(3), [day(round_robin("ABCD", sport="pool")), day(bracket("ABWXY", sport="pool"))]
    for each in days:
        each.make()
    for minutes in range(0, 480, 10):
        clock(minutes)
        for call in Call.objects.filter(ended_at=None).order_by("pk"):
            if call.called_at.isoformat() < at(minutes - 10) and random.random() < 0.5:
                names = [each.player.name for each in call.event.participants.order_by("side")]
                day(call.competition).win(*names)
    calls = list(Call.objects.select_related("event").order_by("called_at"))
    assert len(calls) == 10
    for first, second in combinations(calls, 2):
        if {*first.event.player_ids} & {*second.event.player_ids}:
            assert second.called_at >= first.ended_at + timedelta(minutes=10)
        elif first.court == second.court:
            assert second.called_at >= first.ended_at
