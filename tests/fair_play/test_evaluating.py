import gzip
import io
import logging

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from league.backups.services import write_backup
from league.core.services.history import BulkMatch, store_matches
from league.core.services.locks import locked
from league.core.services.matches import record_match
from league.core.services.seasons import next_season
from league.fair_play.models import FairPlayCase, FairPlayCheck, FairPlayRecord, Sanction, Signal
from league.fair_play.queries.accuracy import tuning_of
from league.fair_play.queries.restrictions import thresholds_of
from league.fair_play.services import policy
from league.fair_play.services.evaluation import evaluate_player, keep_house, run_check
from league.fair_play.services.policy import change_mode
from league.fair_play.services.verdicts import close_case
from league.merging.services.anonymity import anonymise_player
from league.merging.services.merges import merge_players
from tests.fair_play.cast import actions, guarded_season, sanction, send, staff_of, triggers, work
from tests.reporting.cast import account
from tests.support.api import Api
from tests.support.factories import day, play, player, ratings, result, season

RAW = {"address": "198.51.100.77", "device": "zebra-device", "phone": "+447700900123", "payment": "zebra-card"}


def second_account(competition, name="Smurf"):
    send(competition, "Owner", device="one")
    send(competition, name, new=True, device="one", vpn=True, container=True)
    work(competition)


def test_with_fair_play_off_nothing_is_owed_and_a_match_costs_no_more(db, django_assert_max_num_queries):
    office = season()
    play(office, "A>B")
    entered = result(office, "A>B")
    with django_assert_max_num_queries(12):
        record_match(office, entered, None)
    assert not FairPlayCheck.objects.exists()


@pytest.mark.parametrize(("mode", "tiers"), [("observe", []), ("enforce", [1])])
def test_a_second_account_gets_one_case_and_only_enforcing_sanctions_it(db, mode, tiers):
    competition = guarded_season(fair_play=mode)
    second_account(competition)
    second_account(competition)

    assert triggers() == {"Smurf": ["risk"]}
    assert [each.tier for each in Sanction.objects.all()] == tiers
    details = FairPlayRecord.objects.get(action="case.opened").details
    assert (details["score"], [each["contribution"] for each in details["signals"]]) == (0.9, [0.25, 0.2, 0, 0, 0.15])


def test_a_repeat_goes_up_a_tier_and_the_next_opens_a_review(ladder, travel):
    for days in (5, 16, 0):
        second_account(ladder)
        travel(days=days)
        for number in range(10):
            play(ladder, f"Smurf>Victim {number}")
    assert [each.tier for each in Sanction.objects.order_by("pk")] == [1, 2, 2]
    assert (triggers()["Smurf"], FairPlayCase.objects.get().urgent) == (["risk", "repeat"], True)


def test_win_traders_both_get_a_case_which_stays_closed_once_dismissed(ladder, staff):
    for number in range(10):
        play(ladder, "A>B" if number % 2 else "B>A")
    work(ladder)
    assert triggers() == {"A": ["win_trading"], "B": ["win_trading"]}
    assert not Sanction.objects.exists()

    close_case(FairPlayCase.objects.get(player=player("A")), "dismissed", staff)
    play(ladder, "B>A")
    work(ladder)
    assert list(triggers()) == ["B"]


def test_a_new_account_on_a_sanctioned_phone_is_escalated_whichever_comes_first(ladder):
    for name, new in ("Cheat", False), ("Parent", False), ("Before", True):
        send(ladder, name, new=new, phone="+44 7700 900123")
    work(ladder)
    assert triggers() == {}
    sanction(ladder, "Cheat", 2)
    send(ladder, "After", new=True, phone="00447700900123")
    work(ladder)
    assert {case.player.name for case in FairPlayCase.objects.filter(urgent=True)} == {"Before", "After"}


def test_nobody_is_judged_on_a_stale_ledger(ladder):
    play(ladder, "A>B", at=day(2))
    play(ladder, "A>B", at=day(1))
    for check in FairPlayCheck.objects.all():
        run_check(check.pk)
    assert {(each.state, each.failures) for each in FairPlayCheck.objects.all()} == {("waiting", 0)}


def test_the_control_group_and_the_shadow_thresholds_are_only_counted(ladder, staff):
    policy.set_trusted(ladder, player("Smurf"), True, staff)
    policy.change_shadow(ladder, {"watch_score": 0.1}, staff)
    second_account(ladder)

    figures = tuning_of(ladder, thresholds_of(ladder).live)
    assert not FairPlayCase.objects.exists()
    assert [each.sanctions for each in figures.control] == [(1, 1), (1, 1)]
    assert [each.sanctions for each in figures.everyone] == [(1, 2), (2, 2)]


def test_tuning_counts_mistakes_delays_and_repeats(ladder, staff, travel):
    for number in range(10):
        play(ladder, "A>B")
        travel(hours=number == 0 and 5)
    play(ladder, "C>D")
    work(ladder)
    close_case(sanction(ladder, "B", 1).case, "dismissed", staff)
    close_case(sanction(ladder, "A", 1).case, "upheld", staff)
    travel(days=20)
    sanction(ladder, "A", 2)

    figures = tuning_of(ladder, thresholds_of(ladder).live)
    assert (figures.false_positives, figures.overturned, figures.repeats) == ((1, 4), (1, 2), (1, 1))
    assert round(figures.time_to_detection.total_seconds() / 3600) == 5


def test_evaluating_takes_as_many_queries_after_many_matches_as_after_few(ladder):
    def count(matches):
        for number in range(matches):
            play(ladder, f"A>B{number}" if number % 2 else f"B{number}>A")
            send(ladder, f"B{number}", address="192.0.2.1")
        send(ladder, "A", address="192.0.2.1")
        pk, thresholds = player("A").pk, thresholds_of(ladder)
        evaluate_player(ladder, pk, thresholds)
        with CaptureQueriesContext(connection) as queries:
            evaluate_player(ladder, pk, thresholds)
        return len(queries)

    assert count(2) == count(30)


def test_no_raw_identifier_reaches_a_query_a_log_an_answer_or_a_backup(ladder, staff, caplog):
    caplog.set_level(logging.DEBUG)
    api, backup = Api(staff), io.BytesIO()
    player("Ada"), player("Bob")

    def post(expects, *signals):
        return str(api.post("/competitions/ladder/signals", {"signals": signals}, expects))

    with CaptureQueriesContext(connection) as queries:
        answers = [post(204, {"player": "Ada", **RAW}, {"player": "Bob", **RAW})]
        for kind, raw in RAW.items():
            answers += [post(422, {"player": "Ada", kind: bad}) for bad in (raw + "\x01", raw * 99, [raw])]
        work(ladder)
    write_backup(backup)

    everything = "".join([*answers, caplog.text, str(queries.captured_queries)]) + str(
        gzip.decompress(backup.getvalue())
    )
    assert Signal.objects.values("digest").distinct().count() == 4
    assert Signal.objects.first().digest in everything
    assert [each for each in ("198.51.100", "zebra", "7700900123") if each in everything] == []


def test_identifiers_stop_counting_when_they_expire_and_are_then_deleted(ladder, travel):
    send(ladder, "Owner", device="one")
    travel(days=91)
    send(ladder, "Smurf", new=True, device="one")
    work(ladder)
    assert triggers() == {}
    keep_house()
    assert not player("Owner").signals.exists()


def test_only_a_players_latest_identifiers_are_kept(ladder):
    for number in [*range(25), 24]:
        send(ladder, "Ada", device=str(number), minutes_played=number)
    assert Signal.objects.filter(kind="device").count() == 20
    assert Signal.objects.get(kind="minutes").value == 24


def test_signals_cases_and_settings_follow_into_the_next_season_and_no_other(ladder, staff):
    policy.change_thresholds(ladder, {"soft_days": 7}, staff)
    send(ladder, "Owner", device="one")
    elsewhere, successor = guarded_season("elsewhere"), next_season(ladder, "later", {}, None)
    for competition in elsewhere, successor:
        send(competition, "Smurf", new=True, device="one")
        work(competition)
    assert FairPlayCase.objects.get().competition == successor
    assert thresholds_of(successor).live.soft_days == 7


def test_players_with_cases_can_be_merged_and_anonymised(ladder, staff):
    account("Smurf")
    second_account(ladder)
    second_account(ladder, "Smurf 2")
    logged = actions()
    merge_players(player("Smurf 2"), survivor := player("Smurf"), staff)
    work(ladder)
    anonymise_player(survivor, staff)

    assert (survivor.signals.count(), survivor.sanctions.count(), actions()) == (0, 2, logged)


@pytest.mark.parametrize("mode", ["observe", "off"])
def test_ceasing_to_enforce_ends_automatic_sanctions_but_not_those_of_staff(ladder, staff, mode):
    second_account(ladder)
    sanction(ladder, "Bob", 1)
    play(ladder, "Smurf>Cy")
    change_mode(ladder, mode, staff)
    assert [each.player.name for each in Sanction.objects.in_force()] == ["Bob"]
    assert not Sanction.objects.calibrating().exists()
    assert actions()[-2:] == [f"mode.{mode}", "sanction.unenforced"]
    work(ladder)
    before = ratings(ladder)
    play(ladder, "Smurf>Di")
    assert before["Smurf"] == ladder.ruleset.engine.base < ratings(ladder)["Smurf"]


def test_a_successor_that_only_observes_inherits_no_automatic_sanction(ladder, staff):
    second_account(ladder)
    next_season(ladder, "next", {"fair_play": "observe"}, staff)
    assert not Sanction.objects.in_force().exists()


def test_turning_it_on_looks_back_over_the_matches_so_far(db):
    competition = guarded_season(fair_play="off")
    for number in range(10):
        play(competition, "A>B" if number % 2 else "B>A")
    change_mode(competition, "observe", staff_of(competition))
    work(competition)
    assert triggers() == {"A": ["win_trading"], "B": ["win_trading"]}


def test_imported_history_opens_cases_but_penalises_nobody(ladder, staff):
    policy.change_thresholds(ladder, {"rapid_gain": 10}, staff)
    send(ladder, "Smurf", new=True, vpn=True, container=True, input_anomaly=1)
    FairPlayCheck.objects.all().delete()
    with locked(ladder):
        won = BulkMatch(day(0), result(ladder, "Smurf>Bob").sides, ladder.ruleset.outcomes[0].id)
        store_matches(ladder, [won], "Imported")
    work(ladder)
    assert triggers() == {"Smurf": ["risk", "rapid_gain"]}
    assert not FairPlayCase.objects.get().slows_queue
    assert not Sanction.objects.exists()
    play(ladder, "Smurf>Bob")
    work(ladder)
    assert (FairPlayCase.objects.get().slows_queue, Sanction.objects.get().tier) == (True, 1)
