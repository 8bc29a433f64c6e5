"""Reminders, and an organiser's nudge."""

import re
from datetime import timedelta
from itertools import pairwise
from random import Random

import pytest
from django.contrib.auth.models import User
from django.test import Client

from league.arrangements.rules import BEFORE_START, QUIET, Occasion, Told, worth_telling
from league.arrangements.services.reminders import send_reminders, set_reminders
from league.arrangements.services.times import propose_times
from league.core.admin.pages import page_url
from league.infra.models import Message
from league.tournaments.services.fixtures import schedule_fixtures
from tests.arrangements.cast import between, delivered, march
from tests.challenges.club import challenge, club
from tests.reporting.cast import account, organiser, report, text_of
from tests.support.api import Api
from tests.support.factories import player
from tests.support.forms import Organiser


@pytest.fixture
def subjects(clock):
    """Run the timer twice at that time, and give the subject lines that Ada gets."""

    def subjects(*moment):
        clock(*moment)
        send_reminders()
        send_reminders()
        return [text.splitlines()[0] for text in delivered("Ada")[0]]

    return subjects


def schedule(box, **times):
    schedule_fixtures(box, {between(box, "Ada", name).pk: moment for name, moment in times.items()}, None)


@pytest.mark.parametrize("seed", range(10))
def test_each_match_is_told_once_before_it_starts_in_messages_that_are_far_apart(seed):
    random, start = Random(seed), march(3)
    matches = [
        Occasion(str(number), start + timedelta(minutes=random.randrange(60, 10_000)), BEFORE_START)
        for number in range(random.randint(1, 30))
    ]
    told, sent, covered = {}, [], []
    for now in (start + timedelta(minutes=minutes) for minutes in range(0, 10_000, 30)):
        if owed := worth_telling([each for each in matches if each.moment > now], told, now):
            told |= {each.topic: Told(each.moment, now) for each in owed}
            sent.append(now)
            covered += owed
    assert sorted(covered) == sorted(matches)
    assert all(later - earlier >= QUIET for earlier, later in pairwise(sent))


def test_a_match_is_reminded_of_once_and_again_when_it_moves(box, subjects):
    schedule(box, Bo=march(6, 19))
    assert subjects(5, 18) == []
    assert subjects(5, 19) == ["Reminder: you play Bo on Thu 6 Mar, 19:00"]
    schedule(box, Bo=march(6, 17))
    assert subjects(5, 20) == ["Reminder: you play Bo on Thu 6 Mar, 17:00"]
    assert subjects(6, 16) == []


def test_a_tournament_day_that_runs_late_brings_one_message(box, subjects):
    schedule(box, Bo=march(6, 10), Cy=march(6, 13), Di=march(6, 16))
    assert subjects(6, 8) == ["Reminder: you have 3 matches to play"]
    for minutes in (10, 20, 30):
        schedule(box, Cy=march(6, 13, minutes), Di=march(6, 16, minutes))
        assert subjects(6, 11, minutes) == []


def test_nothing_is_said_of_a_match_that_was_played_or_passed_while_the_site_was_down(box, clock, subjects):
    schedule(box, Bo=march(4, 8), Cy=march(6, 19), Di=march(9, 19))
    send_reminders()
    assert Message.objects.count() == 2
    report(box, "Ada", "Ada>Bo", (3, 0))
    assert delivered("Ada") == [[]]
    assert subjects(12, 9) == []


def test_deadlines_are_reminded_of_for_a_challenge_to_answer_and_for_matches_without_a_time(box, subjects):
    challenge(club("Ada Bo"), "Bo", "Ada")
    delivered()
    assert subjects(5, 8) == []
    assert subjects(5, 10) == ["Reminder: something is waiting for you"]
    assert subjects(29, 23) == []
    assert subjects(30, 1) == ["Reminder: you have 3 matches to play"]
    assert subjects(31, 20) == []


def test_the_link_in_a_reminder_turns_them_off_with_one_press_and_no_sign_in(box, clock, subjects):
    schedule(box, Bo=march(3, 19), Cy=march(9, 19), Di=march(15, 19))
    send_reminders()
    link, stranger = re.search(r"/reminders/\S+", delivered("Ada")[0][0])[0], Client(enforce_csrf_checks=True)
    assert stranger.post(link.replace(f"/{account('Ada').pk}/", f"/{account('Bo').pk}/")).status_code == 404
    assert "Turn reminders off" in stranger.get(link).text
    assert "Your reminders are off" in stranger.post(link, follow=True).text
    assert subjects(9, 9) == []
    stranger.post(link, {"resume": ""})
    assert len(subjects(15, 9)) == 1


def test_a_nudge_is_previewed_and_sent_once(box, clock):
    schedule(box, Bo=march(4, 19), Cy=march(4), Di=march(5, 10))
    set_reminders(account("Bo"), wanted=False)
    User.objects.filter(player__name="Cy").update(email="")
    staff = Organiser(organiser(box))
    assert "No match is overdue" in staff.visit(page_url(box, "overdue")).text
    clock(5, 14)
    page = staff.visit(page_url(box, "overdue"))
    assert (
        "Who gets a message Ada Who does not Bo : Has turned reminders off Cy : Has no email address "
        "Di : Has no account"
    ) in text_of(page)
    assert "1 person has been nudged" in page.press().text
    assert "nothing more has been sent" in page.press().text
    assert Api(staff.user).post("/competitions/groups/nudge")["items"][0]["reach"] == "nudged"
    [[text]] = delivered("Ada")
    assert text.startswith("You have 3 matches to play in Groups")


def test_near_the_deadline_those_who_have_not_proposed_are_chased(box, clock):
    bot = Api(organiser(box))
    assert bot.get("/competitions/groups/overdue")["count"] == 0
    clock(26, 9)
    for name in ("Bo", "Cy", "Di"):
        propose_times(between(box, "Ada", name), player("Ada"), [march(29, 19)])
    found = bot.post("/competitions/groups/nudge")["items"]
    assert [(each["name"], len(each["matches"]), each["reach"]) for each in found] == [
        ("Bo", 3, "yes"),
        ("Cy", 3, "yes"),
        ("Di", 3, "no_account"),
    ]
