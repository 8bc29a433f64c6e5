from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser, User
from django.db import connection
from django.utils import timezone

from league.core.models import Event, Match
from league.core.queries.verification import first_difference
from league.core.services.competitions import change_options
from league.core.services.matches import edit_match, record_match
from league.core.services.players import save_player
from league.core.services.seasons import finish_competition, next_season
from league.infra.models import Message, Usage
from league.infra.outbox import send_message
from league.infra.rate_limits import Limit, TooOften, clear_expired_usage
from league.reporting.queries.inbox import inbox_of
from league.reporting.queries.reporters import Reporter
from league.reporting.services.confirmations import confirm_result, contest_result
from league.reporting.services.disputes import correct_result, uphold_result, void_result
from league.reporting.services.reports import (
    amend_report,
    replace_reporting_link,
    report_result,
    revoke_reporting_link,
    withdraw_report,
)
from ratings.errors import NotAllowed, Outdated, Refused
from tests.reporting.cast import account, confirm, count_to_confirm, organiser, report, status, version, wait
from tests.support.factories import play, player, ratings, result, season

pytestmark = pytest.mark.django_db


@pytest.fixture
def ladder():
    return season()


def by_link(competition, text, token=None):
    reporter = Reporter(AnonymousUser(), link_token=competition.report_token if token is None else token)
    return report_result(competition, result(competition, text), reporter)


def test_a_result_counts_once_the_opponent_confirms_and_cannot_then_be_contested(ladder):
    match = report(ladder, "A", "A>B")
    assert (match.status, ratings(ladder), count_to_confirm(account("B"))) == ("reported", {}, 1)
    confirm(match, "B")
    confirm(match, "B")
    assert (ratings(ladder), count_to_confirm(account("B"))) == ({"A": 1016, "B": 984}, 0)
    with pytest.raises(Outdated):
        contest_result(match, account("B"), "Second thoughts")


@pytest.mark.parametrize(
    ("mode", "stages"),
    [
        ("instant", ["final", "final", "final"]),
        ("auto", ["reported", "reported", "final"]),
        ("strict", ["reported", "reported", "reported"]),
        ("staff", ["reported", "reported", "reported"]),
    ],
)
def test_what_becomes_of_a_result_that_nobody_answers(mode, stages, monkeypatch):
    match = report(season(confirmation=mode), "A", "A>B")
    seen = [status(match)]
    for hours in (23, 2):
        wait(monkeypatch, hours=hours)
        seen.append(status(match))
    assert seen == stages


def test_strict_needs_a_majority_of_sides():
    match = report(season(confirmation="strict", max_sides=4), "A", "A>B>C>D")
    assert [confirm(match, name).status for name in "BC"] == ["reported", "final"]


def test_only_staff_confirm_under_staff():
    ladder = season(confirmation="staff")
    match = report(ladder, "A", "A>B")
    with pytest.raises(NotAllowed):
        confirm(match, "B")
    assert uphold_result(match, organiser(ladder), version(match)).status == "final"


def test_a_running_timer_stops_when_the_competition_no_longer_has_one(ladder, monkeypatch):
    match = report(ladder, "A", "A>B")
    change_options(ladder, {"confirmation": "staff"}, None)
    wait(monkeypatch, hours=25)
    assert status(match) == "reported"


@pytest.mark.parametrize("name", ["A", "B", "Outsider"])
def test_the_reporter_their_teammate_and_outsiders_cannot_confirm(ladder, name):
    match = report(ladder, "A", "A+B>C+D")
    with pytest.raises(NotAllowed):
        confirm(match, name)
    assert (status(match), count_to_confirm(account(name))) == ("reported", 0)


def test_a_roster_acts_for_its_team_but_nobody_speaks_for_both():
    league = season(entrants="teams")
    reds, blues = player("Reds", team=True), player("Blues", team=True)
    save_player(reds, None, [player("A"), player("Both")])
    save_player(blues, None, [player("B"), player("Both")])
    match = report(league, "A", "Reds>Blues")
    save_player(reds, None, [player("Both")])
    save_player(blues, None, [player("A"), player("B"), player("Both")])
    for name in ("Both", "A"):
        assert count_to_confirm(account(name)) == 0
        with pytest.raises(NotAllowed):
            confirm(match, name)
    assert confirm(match, "B").status == "final"


@pytest.mark.parametrize("editor", ["reporter", "staff"])
def test_an_edit_drops_confirmations_and_restarts_the_timer(editor, monkeypatch):
    ladder = season(confirmation="strict", max_sides=4)
    match = report(ladder, "A", "A>B>C>D")
    confirm(match, "B")
    seen, due = version(match), Match.objects.get().report.due_at
    wait(monkeypatch, hours=1)
    if editor == "staff":
        edit_match(match, result(ladder, "A>B>D>C"), organiser(ladder))
    else:
        amend_report(match, result(ladder, "A>B>D>C"), Reporter(account("A")))
    assert match.confirmations.count() == (editor == "reporter")
    assert Match.objects.get().report.due_at > due
    with pytest.raises(Outdated):
        confirm_result(match, account("C"), seen)


def test_only_the_reporter_edits_or_withdraws_and_only_in_time(ladder):
    match = report(ladder, "A", "A>B")
    with pytest.raises(NotAllowed):
        amend_report(match, result(ladder, "B>A"), Reporter(account("B")))
    with pytest.raises(NotAllowed):
        amend_report(match, result(ladder, "C>B"), Reporter(account("A")))
    with pytest.raises(NotAllowed):
        withdraw_report(match, account("B"))
    contest_result(match, account("B"), "I won")
    with pytest.raises(NotAllowed):
        amend_report(match, result(ladder, "A>B", [2, 1]), Reporter(account("A")))
    assert withdraw_report(match, account("A")).status == "void"
    with pytest.raises(NotAllowed):
        withdraw_report(confirm(report(ladder, "A", "B>A"), "B"), account("A"))


def test_contesting_needs_a_reason_and_stops_the_timer(ladder, monkeypatch):
    match = report(ladder, "A", "A>B")
    with pytest.raises(Refused, match="reason"):
        contest_result(match, account("B"), " \x00")
    with pytest.raises(NotAllowed):
        contest_result(match, account("C"), "I watched")
    for _twice in range(2):
        contest_result(match, account("B"), "I won")
    wait(monkeypatch, days=30)
    assert (status(match), match.disputes.count()) == ("disputed", 1)


def test_an_unconfirmed_result_can_be_contested_for_a_week_and_counts_meanwhile(ladder, monkeypatch):
    first, second = report(ladder, "A", "A>B"), report(ladder, "C", "C>D")
    wait(monkeypatch, hours=25)
    wait(monkeypatch, days=6, hours=23)
    assert [case.match for case in inbox_of(account("B")).contestable] == [first]
    assert contest_result(first, account("B"), "I was away").status == "final"
    assert ratings(ladder)["A"] == 1016
    wait(monkeypatch, hours=2)
    with pytest.raises(Outdated):
        contest_result(second, account("D"), "Too late")
    with pytest.raises(Refused, match="1 result is still"):
        finish_competition(ladder, None)


@pytest.mark.parametrize("mode", ["auto", "instant"])
@pytest.mark.parametrize(
    ("ruling", "table"), [("uphold", {"A": 1016, "B": 984}), ("correct", {"B": 1016, "A": 984}), ("void", {})]
)
def test_staff_settle_a_dispute_for_good(mode, ruling, table):
    ladder = season(confirmation=mode)
    match = contest_result(report(ladder, "A", "A>B"), account("B"), "I won")
    rule = {
        "uphold": lambda user: uphold_result(match, user, version(match)),
        "correct": lambda user: correct_result(match, result(ladder, "B>A"), user),
        "void": lambda user: void_result(match, user),
    }[ruling]
    for meddler in (account("B"), organiser(season("other"))):
        with pytest.raises(NotAllowed):
            rule(meddler)
    staff = organiser(ladder)
    rule(staff)
    assert (ratings(ladder), first_difference(ladder)) == (table, None)
    listed = {
        name: [case.ending for case in found] for name, found in inbox_of(account("B"))._asdict().items() if found
    }
    assert listed == {"decided": [{"uphold": "upheld", "correct": "corrected", "void": "voided"}[ruling]]}
    for again in (lambda: rule(staff), lambda: contest_result(match, account("B"), "Still no")):
        with pytest.raises(Outdated):
            again()


def test_players_backdate_two_days_staff_without_limit_and_nobody_reports_the_future(ladder):
    staff, now = Reporter(organiser(ladder)), timezone.now()
    assert report(ladder, "A", "A>B", at=now - timedelta(hours=47)).status == "reported"
    with pytest.raises(Refused, match="48 hours"):
        report(ladder, "A", "A>B", at=now - timedelta(hours=49))
    assert report_result(ladder, result(ladder, "A>B", at=now - timedelta(days=400)), staff).status == "final"
    for reporter in (staff, Reporter(account("A"))):
        with pytest.raises(Refused, match="future"):
            report_result(ladder, result(ladder, "A>B", at=now + timedelta(hours=1)), reporter)


def test_a_reporter_must_see_the_competition_and_have_played_the_match(ladder):
    private, recordless = season("private", visibility="private"), User.objects.create_user("nobody")
    for competition, user in [(ladder, account("C")), (ladder, recordless), (ladder, AnonymousUser())]:
        with pytest.raises(NotAllowed):
            report_result(competition, result(competition, "A>B"), Reporter(user))
    with pytest.raises(NotAllowed):
        report(private, "A", "A>B")
    private.guests.add(account("A"))
    assert report(private, "A", "A>B")


def test_someone_known_only_from_a_hidden_competition_cannot_be_named(ladder):
    play(season("private", visibility="private"), "Secret>Other")
    with pytest.raises(Refused, match="not on the roster"):
        report(ladder, "A", "A>Secret")


def test_a_scheduled_match_takes_one_result_and_is_scheduled_again_if_that_is_withdrawn(ladder):
    planned = result(ladder, "A>B", at=timezone.now() - timedelta(days=9))
    fixture = record_match(ladder, planned, None, Event.Status.SCHEDULED)
    with pytest.raises(Refused, match="scheduled for"):
        report(ladder, "B", "B>C", scheduled=fixture)
    match = report(ladder, "B", "B>A", [11, 3], scheduled=fixture)
    seen = version(match)
    assert (match.pk, [side.score for side in match.sides], match.at > fixture.at) == (fixture.pk, [3, 11], True)
    with pytest.raises(Outdated):
        report(ladder, "A", "A>B", scheduled=fixture)
    restored = withdraw_report(match, account("B"))
    assert (restored.status, restored.at, restored.sides) == ("scheduled", fixture.at, fixture.sides)
    report(ladder, "B", "B>A", [11, 9], scheduled=fixture)
    with pytest.raises(Outdated):
        confirm_result(fixture, account("A"), seen)
    confirm(fixture, "A")
    assert list(ratings(ladder)) == ["B", "A"]


def test_a_result_from_the_link_takes_both_sides_to_confirm(ladder):
    replace_reporting_link(ladder, organiser(ladder))
    match = by_link(ladder, "A>B")
    assert [confirm(match, name).status for name in "AB"] == ["reported", "final"]


def test_the_link_moves_to_the_next_season_until_it_is_revoked():
    ladder = season(visibility="private", confirmation="instant", contest_days=3)
    staff = organiser(ladder)
    with pytest.raises(NotAllowed):
        replace_reporting_link(ladder, account("A"))
    replace_reporting_link(ladder, staff)
    token = ladder.report_token
    ladder.guests.add(account("A"))
    by_link(ladder, "A>B")
    successor = next_season(ladder, "next", {}, None)
    assert (by_link(successor, "A>B", token).status, successor.contest_days, ladder.report_token) == ("final", 3, "")
    revoke_reporting_link(successor, staff)
    for stale in (token, ""):
        with pytest.raises(NotAllowed):
            by_link(successor, "A>B", stale)


def test_a_limit_is_each_callers_own_and_lifts_with_time(monkeypatch):
    wait(monkeypatch)
    limit = Limit("test", 2, 60)
    for who in "aab":
        limit.spend(who)
    with pytest.raises(TooOften) as refusal:
        limit.spend("a")
    wait(monkeypatch, seconds=refusal.value.retry_after + 1)
    limit.spend("a")
    clear_expired_usage()
    assert Usage.objects.count() == 1


def test_mail_is_left_to_a_worker_and_never_holds_the_reason(settings, mailoutbox):
    settings.EMAIL_URL = "consolemail://"
    ladder = season(name="Tom & Jerry's")
    staff, opponent = organiser(ladder), account("B<&")

    def deliver():
        assert mailoutbox == []
        for pk in [*Message.objects.values_list("pk", flat=True)] * 2:
            send_message(pk)
        sent = {mail.to[0]: f"{mail.subject}\n{mail.body}" for mail in mailoutbox}
        assert len(sent) == len(mailoutbox)
        mailoutbox.clear()
        return sent

    match = report(ladder, "A", "A>B<&", [11, 4])
    [(address, text)] = deliver().items()
    assert address == opponent.email
    assert text.startswith("Please confirm your result in Tom & Jerry's\n")
    assert "B<& (4): lost" in text
    contest_result(match, opponent, "Cheating")
    assert "Cheating" not in deliver()[staff.email]
    void_result(match, staff)
    assert deliver().keys() == {opponent.email, account("A").email}


def test_no_mail_is_owed_where_none_is_set_up(ladder):
    account("B")
    report(ladder, "A", "A>B")
    assert not Message.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_answers_that_race_leave_one_outcome_and_a_limit_holds(ladder, monkeypatch):
    match, limit, now = report(ladder, "A", "A+B>C+D"), Limit("test", 2, 60), timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    confirmer, objector, seen = account("C"), account("D"), version(match)

    def succeeds(act):
        try:
            act()
        except Refused:
            return False
        finally:
            connection.close()
        return True

    answers = [
        lambda: confirm_result(Match.objects.get(), confirmer, seen),
        lambda: contest_result(Match.objects.get(), objector, "No"),
    ]
    with ThreadPoolExecutor(6) as threads:
        assert sum(threads.map(succeeds, answers)) == 1
        assert sum(threads.map(succeeds, [lambda: limit.spend("a")] * 6)) == 2
    assert (status(match), match.disputes.count()) in [("final", 0), ("disputed", 1)]
