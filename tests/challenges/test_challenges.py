import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from queue import SimpleQueue
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from league.challenges.models import Challenge
from league.challenges.services import challenges, lists
from league.challenges.services.deadlines import enforce_deadlines
from league.core import hooks
from league.core.models import Match
from league.core.queries.plans import with_plans
from league.core.services.players import save_player
from league.core.services.voids import restore_matches, void_matches
from league.infra import outbox, processes, tasks
from league.infra.models import Message
from league.reporting.services.reports import withdraw_report
from ratings.errors import NotAllowed, Outdated, Refused
from tests.challenges.club import NAMES, accepted, by, challenge, club, order, run_on, state
from tests.reporting.cast import account, confirm, report
from tests.support.factories import day, play, player, ratings, season

pytestmark = pytest.mark.django_db


def in_days(days):
    return timezone.localdate() + timedelta(days=days)


def test_a_challenge_is_played_confirmed_and_rated_in_the_ladder_that_it_counts_for():
    rated = season("ratings")
    ladder = club(counts_for="ratings")
    made = accepted(ladder, "Ed", "Bo")
    match = report(ladder, "Ed", "Ed>Bo")
    assert (match.pk, order(ladder), state(made)) == (made.match_id, NAMES, "accepted")
    confirm(match, "Bo")
    assert (order(ladder), state(made)) == ("Ada Ed Bo Cy Di Flo", "played")
    challenges.decline_challenge(challenge(ladder, "Flo", "Di"), by("Di"))
    assert order(ladder) == "Ada Ed Bo Cy Flo Di"
    assert ratings(rated) == {"Ed": 1016, "Bo": 984}


@pytest.mark.parametrize(
    ("challenger", "defender", "why"),
    [
        ("Flo", "Ada", "out of reach"),
        ("Ada", "Flo", "out of reach"),
        ("Flo", "Flo", "out of reach"),
        ("Flo", "Di", "Di has an open challenge"),
        ("Cy", "Ada", "Cy has an open challenge"),
        ("Flo", "Ed", "Ed is on holiday"),
        ("Ed", "Bo", "Ed is on holiday"),
        ("Zed", "Flo", "Zed is not in this list"),
    ],
)
def test_challenges_that_cannot_be_made(challenger, defender, why):
    ladder = club()
    challenge(ladder, "Di", "Cy")
    lists.start_holiday(ladder, player("Ed"), in_days(3), by("Ed"))
    with pytest.raises(Refused, match=why):
        challenge(ladder, challenger, defender)


def test_each_answer_is_its_own_players_and_is_taken_once():
    ladder = club()
    made = challenge(ladder, "Cy", "Bo")
    assert challenge(ladder, "Cy", "Bo") == made
    for service, name in (challenges.accept_challenge, "Cy"), (challenges.withdraw_challenge, "Bo"):
        with pytest.raises(NotAllowed):
            service(made, by(name))
    challenges.accept_challenge(made, by("Bo"))
    for service in challenges.accept_challenge, challenges.decline_challenge:
        with pytest.raises(Outdated, match="Bo has accepted"):
            service(made, by("Bo"))
    challenges.withdraw_challenge(made, by("Cy"))
    assert (state(made), order(ladder), Match.objects.count()) == ("withdrawn", NAMES, 0)


def test_players_report_only_challenges_but_an_organiser_records_anything():
    ladder = club()
    made = challenge(ladder, "Cy", "Bo")
    with pytest.raises(Refused, match="no match waiting"):
        report(ladder, "Flo", "Flo>Ada")
    with pytest.raises(Refused, match="Each side is one player"):
        play(ladder, "Ada+Bo>Cy+Di")
    play(ladder, "Flo>Ada")
    play(ladder, "Bo>Cy")
    assert (order(ladder), state(made)) == ("Flo Ada Bo Cy Di Ed", "played")
    again = accepted(ladder, "Cy", "Bo")
    play(ladder, "Bo>Cy", at=day(1))
    assert (state(again), again.match.is_scheduled) == ("accepted", True)


def test_missed_deadlines_become_forfeits_once_which_can_be_voided(travel):
    ladder = club()
    ignored, unplayed = challenge(ladder, "Bo", "Ada"), accepted(ladder, "Flo", "Di")
    run_on(travel, days=2, hours=23)
    assert order(ladder) == NAMES
    run_on(travel, hours=2)
    assert (state(ignored), state(unplayed), order(ladder)) == ("unanswered", "accepted", "Bo Ada Cy Di Ed Flo")
    run_on(travel, days=11)
    assert (state(unplayed), order(ladder), ladder.match_count) == ("unplayed", "Bo Ada Cy Flo Di Ed", 2)
    void_matches(ladder, [ignored.match_id], None)
    assert order(ladder) == "Ada Bo Cy Flo Di Ed"


def test_the_clock_stops_while_the_site_is_down(travel):
    made = challenge(club(), "Bo", "Ada")
    run_on(travel, days=1)
    travel(days=10)
    enforce_deadlines()
    run_on(travel, days=1, hours=23)
    assert state(made) == "waiting"
    run_on(travel, hours=2)
    assert state(made) == "unanswered"


def test_with_separate_workers_the_timer_stops_with_the_web_server(settings, monkeypatch):
    settings.REDIS_URL = "redis://unused"
    assert enforce_deadlines not in [timer.function for worker in tasks.Worker for timer in worker.timers]
    started = SimpleQueue()
    monkeypatch.setattr(processes, "keep_time", started.put)
    with socket.socket() as listener:
        processes.WebServer(listener, 1).cfg.post_worker_init(None)
    assert enforce_deadlines in [timer.function for timer in started.get(timeout=5)]


@pytest.mark.parametrize("ending", ["withdrawn", "voided"])
def test_nobody_forfeits_over_a_report_nor_straight_after_it_falls_away(travel, ending):
    ladder = club(confirmation="staff")
    made = accepted(ladder, "Bo", "Ada")
    match = report(ladder, "Bo", "Ada>Bo")
    run_on(travel, days=20)
    with pytest.raises(Outdated, match="has been reported"):
        challenges.withdraw_challenge(made, by("Bo"))
    withdraw_report(match, account("Bo")) if ending == "withdrawn" else void_matches(ladder, [match.pk], None)
    run_on(travel, days=2)
    assert (state(made), made.match.is_scheduled, order(ladder)) == ("accepted", True, NAMES)


def test_a_restored_report_is_the_challenges_again_and_outlasts_leaving(travel):
    ladder = club()
    made = accepted(ladder, "Cy", "Ada")
    match = report(ladder, "Cy", "Cy>Ada")
    void_matches(ladder, [match.pk], None)
    restore_matches(ladder, [match.pk], None)
    lists.leave_list(ladder, player("Ada"), by("Ada"))
    run_on(travel, days=20)
    assert (state(made), Match.objects.get()) == ("accepted", match)
    for name in "Ada", "Cy":
        confirm(match, name)
    assert (state(made), order(ladder)) == ("played", "Cy Bo Di Ed Flo")


def test_an_agreed_time_is_the_matchs_plan_and_leaves_a_day_to_report(travel):
    ladder = club()
    made = challenge(ladder, "Bo", "Ada")
    assert [each.kind for found in hooks.errands_of(None, [player("Ada").pk], [ladder.pk]) for each in found] == [
        "answer_challenge"
    ]
    made = challenges.accept_challenge(made, by("Ada"))
    with pytest.raises(Refused, match="after the challenge's deadline"):
        hooks.set_start(made.match, made.due_at + timedelta(hours=1), None)
    assert any(hooks.set_start(made.match, start := made.due_at - timedelta(hours=1), None))
    assert with_plans(Match.objects.all()).values_list("starts_at", "due_at").get() == (start, made.due_at)
    run_on(travel, days=14, hours=20)
    assert state(made) == "accepted"


def test_voiding_an_unplayed_match_cancels_its_challenge_for_good():
    ladder = club()
    made = accepted(ladder, "Bo", "Ada")
    void_matches(ladder, [made.match_id], None)
    assert state(made) == "cancelled"
    with pytest.raises(Refused, match="never played"):
        restore_matches(ladder, [made.match_id], None)


def test_a_holiday_protects_a_place_but_is_limited_and_dodges_nothing():
    ladder = club(holiday_days=10)
    made = challenge(ladder, "Di", "Bo")
    with pytest.raises(Refused, match="open challenge"):
        lists.start_holiday(ladder, player("Bo"), in_days(1), by("Bo"))
    with pytest.raises(Refused, match="10 days of holiday left"):
        lists.start_holiday(ladder, player("Cy"), in_days(10), by("Cy"))
    lists.start_holiday(ladder, player("Cy"), in_days(9), by("Cy"))
    challenges.decline_challenge(made, by("Bo"))
    assert order(ladder) == "Ada Di Cy Bo Ed Flo"
    lists.end_holiday(ladder, player("Cy"), by("Cy"))
    assert challenge(ladder, "Bo", "Cy").is_open


def test_leaving_or_retiring_ends_a_challenge_without_a_forfeit():
    ladder = club()
    first, second = accepted(ladder, "Bo", "Ada"), challenge(ladder, "Di", "Cy")
    lists.leave_list(ladder, player("Ada"), by("Ada"))
    (di := player("Di")).retired = True
    save_player(di, None)
    assert (state(first), state(second), Match.objects.count()) == ("cancelled", "cancelled", 0)
    lists.add_names(ladder, ["Ada", "Bo"], None)
    assert order(ladder) == "Bo Cy Ed Flo Ada"


def test_players_are_told_what_they_did_not_do_themselves(settings, mailoutbox, travel):
    settings.EMAIL_URL = "consolemail://"
    ladder, ada, bo = club(), account("Ada"), account("Bo")

    def sent():
        mailoutbox.clear()
        for pk in Message.objects.filter(state="waiting", kind=challenges.NEWS).values_list("pk", flat=True):
            outbox.send_message(pk)
        return sorted((each.to[0], each.subject) for each in mailoutbox)

    made = challenge(ladder, "Bo", "Ada")
    assert sent() == [(ada.email, "Bo has challenged Ada.")]
    assert "After that, Ada forfeits.\n\nAccept or decline it here:\nhttp" in mailoutbox[0].body
    challenges.accept_challenge(made, by("Ada"))
    assert sent() == [(bo.email, "Ada has accepted a challenge from Bo.")]
    run_on(travel, days=15)
    assert sent() == [(each.email, "Ada did not play in time, so Bo wins by forfeit.") for each in (ada, bo)]


@pytest.mark.django_db(transaction=True)
def test_of_two_who_challenge_one_player_at_once_one_succeeds():
    club()
    together = Barrier(2)

    def race(name):
        ladder = player(name).rungs.get().competition
        together.wait()
        try:
            return challenge(ladder, name, "Ada").state
        except Outdated as refusal:
            return str(refusal)
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(race, ["Bo", "Cy"])) == ["Ada has an open challenge already.", "waiting"]
    assert Challenge.objects.count() == 1
