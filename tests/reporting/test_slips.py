"""The reporting pages when they are out of date, or when two people use them for one match."""

import re
from html import unescape

import pytest

from league.core.admin.pages import page_url
from league.core.models import Match
from league.core.services.matches import edit_match
from league.core.services.seasons import next_season
from league.core.services.voids import void_matches
from league.infra.models import Message
from league.infra.outbox import send_message
from league.reporting.models import Dispute
from league.reporting.queries.reporters import Reporter
from league.reporting.services.confirmations import contest_result
from league.reporting.services.disputes import correct_result, uphold_result, void_result
from league.reporting.services.reports import amend_report, report_result, withdraw_report
from league.tournaments.models import Fixture
from tests.accounts.visitors import Stranger
from tests.queues.cast import playing, queue_for, teams
from tests.reporting.cast import (
    FORM,
    account,
    as_player,
    between,
    code_of,
    confirm,
    organiser,
    report,
    status,
    text_of,
    version,
    wait,
)
from tests.support.api import Api, duel
from tests.support.factories import day, play, player, ratings, result, season
from tests.support.forms import Organiser, Page
from tests.tournaments.building import bracket, round_robin, waiting

pytestmark = pytest.mark.django_db


def follow(page, label):
    address = unescape(re.search(rf'href="([^"]+)"[^>]*>{label}<', page.html)[1])
    return Page(page.client, page.client.get(page.url + address if address[0] == "?" else address, follow=True))


def scored(page, first, second, **more):
    return page.press("check", {"side1-score": first, "side2-score": second}, **more)


def results_in(competition):
    return Match.objects.filter(competition=competition).exclude(status="scheduled").count()


@pytest.fixture
def grand_final():
    cup = bracket("ABC", elimination="double", confirmation="instant")
    for _match in range(3):
        play(cup, ">".join(sorted(waiting(cup)[0].split("-"))), (2, 0))
    assert waiting(cup) == ["A-B"]
    return cup


@pytest.mark.parametrize("by_code", [False, True])
def test_the_second_finalist_is_shown_the_result_and_does_not_settle_the_decider(grand_final, by_code):
    address = code_of(grand_final) if by_code else "/competitions/cup/report/"
    lists = [(Stranger() if by_code else as_player(name)).visit(address) for name in "AB"]
    first, second = (scored(follow(page, "Report"), 1, 2) for page in lists)
    assert all("Grand final" in page.text for page in (*lists, first, second))
    first.press("send")
    assert "has a result already: B beat A 2–1. Nothing more was sent." in text_of(second.press("send"))
    assert "What you entered was not sent: A beat B 2–0" in text_of(scored(second, 2, 0))
    assert (results_in(grand_final), len(waiting(grand_final))) == (4, 1)


def test_a_form_names_its_leg_and_keeps_to_it():
    league = round_robin("AB", legs=2)
    Fixture.objects.filter(round=1).update(starts_at=day(3))
    first, second = (as_player(name).visit(f"/competitions/groups/report/{between('A', 'B')}") for name in "AB")
    assert re.search(r"Round \d", first.text)[0] == re.search(r"Round \d", second.text)[0]
    assert "Round 1 · 4 Jan 2024" in as_player("A").visit("/competitions/groups/report/").text
    first, second = scored(first, 1, 2), scored(second, 1, 3)
    first.press("send")
    assert ("has a result already" in second.press("send").text, results_in(league)) == (True, 1)


def test_a_fixture_that_was_never_offered_shows_nothing(grand_final):
    played = Match.objects.filter(status="final").first()
    names = [player.player.name for player in played.participants.all()]
    assert "beat" not in Stranger().visit(f"{code_of(grand_final)}{between(*names)}&fixture={played.pk}").text


def test_through_the_api_an_opponents_copy_does_not_settle_the_decider(grand_final):
    body = duel("A", "B", (1, 2))
    Api(account("B")).report(body, slug="cup")
    Api(account("A")).report(body, 409, slug="cup")
    decider = Match.objects.get(status="scheduled")
    Api(account("A")).post(f"/matches/{decider.pk}/report", body)
    assert waiting(grand_final) == []


def test_a_knockouts_form_offers_no_draw(grand_final):
    assert "A draw" not in follow(as_player("A").visit("/competitions/cup/report/"), "Report").text
    season()
    assert "A draw" in as_player("A").visit(FORM + between("A", "B")).text


@pytest.mark.parametrize("mode", ["auto", "instant"])
def test_a_second_phone_is_asked_whether_its_result_is_the_one_reported(mode):
    code = code_of(season(confirmation=mode))
    first = scored(Stranger().visit(code + between("A", "B")), 11, 7)
    second = scored(Stranger().visit(code + between("B", "A")), 7, 11)
    rematch = first.press("send")
    asked = second.press("send")
    assert ("Reported already: is it this one? A beat B 11–7" in text_of(asked), Match.objects.count()) == (True, 1)
    asked.press("send", button_value=re.search(r'name="send" value="([^"]+)"', asked.html)[1])
    assert Match.objects.count() == 2
    scored(rematch, 11, 8).press("send")
    scored(rematch.press("check", key="another"), 11, 8).press("send")
    assert Match.objects.count() == 4


def test_a_form_that_was_sent_and_then_changed_says_so_before_it_adds_a_match():
    season()
    form = scored(as_player("A").visit(FORM + between("A", "B")), 11, 7)
    form.press("send")
    warned = scored(form, 11, 8).press("send")
    assert ("sent once already, as “A beat B 11–7”" in text_of(warned), Match.objects.count()) == (True, 1)
    warned.press("send")
    assert Match.objects.count() == 2


@pytest.mark.parametrize("mode", ["auto", "instant"])
def test_only_the_phone_that_sent_a_result_takes_it_back(mode):
    ladder = season(confirmation=mode, visibility="private")
    code, phone = code_of(ladder), Stranger()
    question = follow(scored(phone.visit(code + between("A", "B")), 11, 7).press("send"), "Withdraw…")
    match, other = Match.objects.get(), Stranger()
    assert "Withdraw" not in other.visit(code).text
    assert (other.client.post(question.url).status_code, match.is_void) == (404, False)
    for _twice in range(2):
        assert "has been withdrawn" in question.press().text
    assert (status(match), ratings(ladder)) == ("void", {})


def test_a_result_that_counted_at_once_can_be_taken_back_only_for_a_while(monkeypatch):
    code = code_of(season(confirmation="instant"))
    question = follow(scored(Stranger().visit(code + between("A", "B")), 11, 7).press("send"), "Withdraw…")
    wait(monkeypatch, minutes=16)
    assert ("no longer be withdrawn" in question.press().text, Match.objects.get().status) == (True, "final")


def test_a_bystander_is_offered_withdraw_but_not_edit():
    ladder = season()
    code_of(ladder)
    match = report_result(ladder, result(ladder, "A>B"), Reporter(account("C"), link_token=ladder.report_token))
    page = as_player("C").visit(match.get_absolute_url())
    assert "Edit" not in page.text
    follow(page, "Withdraw…").press()
    assert status(match) == "void"


@pytest.mark.parametrize("by_code", [False, True])
def test_a_form_from_last_season_is_shown_again_for_the_new_one(by_code):
    ladder = season(name="Spring")
    visitor, address = (Stranger(), code_of(ladder)) if by_code else (as_player("A"), FORM)
    form = scored(visitor.visit(address + between("A", "B")), 11, 7)
    successor = next_season(ladder, "summer", {"name": "Summer"}, None)
    again = form.press("send")
    assert (again.status, "Summer" in again.text, Match.objects.count()) == (200, True, 0)
    again.press("send")
    assert [(match.competition, match.sides[0].score) for match in Match.objects.all()] == [(successor, 11)]


def test_a_queues_form_puts_your_team_first_and_follows_a_substitution():
    lobby = playing(queue_for(season()))
    own, others = (names.split("+") for names in reversed(teams(lobby)))
    form = scored(as_player(own[0]).visit(f"/matches/{lobby.match_id}/report/"), 11, 7)
    assert re.search(rf"Your team [^O]*{own[0]}.* Opponents .*{others[0]}", form.text)

    match, leaver = lobby.match, player(others[0]).pk
    line_ups = [[player("Eve").pk if pk == leaver else pk for pk in side.players] for side in match.sides]
    match.sides = tuple(side._replace(players=tuple(ids)) for side, ids in zip(match.sides, line_ups, strict=True))
    match.save()
    again = form.press("send")
    assert ("out of date" in again.text, "Eve" in again.text, status(match)) == (True, True, "scheduled")
    again.press("send")
    assert [side.score for side in Match.objects.get().sides] == [7, 11]


def test_a_match_that_was_called_off_says_so():
    page = as_player("A").visit("/matches/99/report/")
    assert (page.status, "called off" in page.text) == (404, True)


def test_an_edit_from_a_second_tab_is_shown_the_first_before_it_is_saved():
    ladder = season()
    match = report(ladder, "A", "A>B", (11, 9))
    form = scored(as_player("A").visit(f"/matches/{match.pk}/edit/"), 11, 5)
    amend_report(match, result(ladder, "A>B", (11, 8)), Reporter(account("A")))
    again = form.press("send")
    assert ("changed to “A beat B 11–8”" in text_of(again), Match.objects.get().sides[1].score) == (True, 8)
    again.press("send")
    assert Match.objects.get().sides[1].score == 5


def test_an_edit_that_comes_too_late_says_why_and_what_it_was():
    match = report(season(), "A", "A>B", (11, 9))
    form = scored(as_player("A").visit(f"/matches/{match.pk}/edit/"), 11, 5)
    confirm(match, "B")
    said = "This result has been confirmed. You can no longer edit it. What you entered was not sent: A beat B 11–5."
    assert said in text_of(form.press("send"))


def test_a_contradicted_score_is_asked_about_on_the_qr_form():
    asked = scored(Stranger().visit(code_of(season()) + between("A", "B")), 0, 8, winner="1").press("send")
    assert ("Which is meant?" in asked.text, Match.objects.count()) == (True, 0)
    asked.press("check", both_right=re.search(r'name="both_right" value="(\w+)"', asked.html)[1]).press("send")
    assert [(side.place, side.score) for side in Match.objects.get().sides] == [(1, 0), (2, 8)]


def contest_form(name, match):
    page = as_player(name).visit(match.get_absolute_url())
    page.url += "contest/"
    return page


def test_an_objection_to_a_result_that_has_changed_is_kept_and_not_sent():
    ladder = season()
    match = report(ladder, "A", "A>B", (11, 9))
    form = contest_form("B", match)
    edit_match(match, result(ladder, "A>B", (9, 11)), None)
    again = form.press(reason="I won")
    assert ("changed to “B beat A 11–9”" in text_of(again), status(match)) == (True, "reported")
    again.press()
    assert Dispute.objects.get().reason == "I won"


def test_answers_to_a_withdrawn_result_say_what_became_of_it():
    match = report(season(), "A", "A>B")
    form, seen = contest_form("B", match), version(match)
    withdraw_report(match, account("A"))
    refused = form.press(reason="I won").text
    assert ("has been withdrawn" in refused, "I won" in refused) == (True, True)
    assert (
        "has been withdrawn" in form.client.post(f"/matches/{match.pk}/confirm/", {"version": seen}, follow=True).text
    )


def test_withdrawing_asks_first_asks_again_about_a_new_dispute_and_tells_the_others(settings, mailoutbox):
    settings.EMAIL_URL = "consolemail://"
    ladder = season()
    staff, opponent, match = organiser(ladder), account("B"), report(ladder, "A", "A>B")
    question = follow(as_player("A").visit(match.get_absolute_url()), "Withdraw…")
    contest_result(match, opponent, "I won")
    again = question.press()
    assert ("ends the dispute" in again.text, status(match)) == (True, "disputed")
    again.press()
    assert (status(match), "withdrew it" in as_player("B").visit("/inbox/").text) == ("void", True)
    for notice in Message.objects.all():
        send_message(notice.pk)
    assert sorted((mail.to[0], "withdrawn" in mail.subject) for mail in mailoutbox) == sorted(
        [(staff.email, True), (opponent.email, True)]
    )


def test_a_withdrawn_fixture_is_in_the_inbox_until_it_is_reported_again():
    league = round_robin("AB")
    withdraw_report(report(league, "A", "A>B"), account("A"))
    assert "can be reported again" in as_player("B").visit("/inbox/").text
    report(league, "B", "B>A")
    assert "withdrew" not in as_player("B").visit("/inbox/").text


def test_after_confirming_the_inbox_shows_the_rating_change():
    match = report(season(), "A", "A>B")
    client = as_player("B").client
    page = Page(client, client.post(f"/matches/{match.pk}/confirm/", {"version": 1, "from_inbox": ""}, follow=True))
    assert "Rating changes: A +16, B −16." in text_of(page)
    assert re.search("Recently confirmed .*−16", as_player("B").visit("/inbox/").text)


@pytest.mark.parametrize("ruling", ["result stands", "corrected the result", "voided this match", "organisers voided"])
def test_a_settled_dispute_shows_its_ruling_for_a_week(ruling, monkeypatch):
    ladder = season()
    staff, match = organiser(ladder), contest_result(report(ladder, "A", "A>B"), account("B"), "I won")
    {
        "result stands": lambda: uphold_result(match, staff, 1, "Whisper"),
        "corrected the result": lambda: correct_result(match, result(ladder, "B>A"), staff, "Whisper"),
        "voided this match": lambda: void_result(match, staff, "Whisper"),
        "organisers voided": lambda: void_matches(ladder, [match.pk], staff, "Whisper"),
    }[ruling]()
    for address in ("/inbox/", match.get_absolute_url()):
        assert all(ruling in (text := as_player(name).visit(address).text) and "Whisper" not in text for name in "AB")
    assert len(Api(account("B")).get("/inbox")["decided"]) == 1
    wait(monkeypatch, days=8)
    assert ruling not in as_player("B").visit("/inbox/").text


def test_only_organisers_are_offered_the_way_to_restore_a_void_match():
    ladder = season()
    void_matches(ladder, [(match := play(ladder, "A>B")).pk], None)
    assert "Restore" not in as_player("A").visit(match.get_absolute_url()).text
    page = follow(Organiser(organiser(ladder)).visit(match.get_absolute_url()), "Restore this match…")
    assert "Restore 1 match" in page.text


def test_one_doubles_match_does_not_make_the_form_ask_for_a_partner():
    ladder = season()
    for text in ("A>B", "C>D", "A+B>C+D"):
        play(ladder, text)
    assert all(f"Who played against {name}?" in as_player(name).visit(FORM).text for name in "AE")
    for _more in range(2):
        play(ladder, "A+B>C+D")
    assert "Who played with A?" in as_player("A").visit(FORM).text


def test_an_organiser_does_not_close_an_objection_that_arrived_after_the_page_was_opened():
    ladder = season()
    match = report(ladder, "A", "A>B")
    question = Organiser(organiser(ladder)).visit(page_url(match, "uphold")).preview()
    contest_result(match, account("B"), "I won")
    again = question.press(button_value="regardless")
    assert ("“Objections” has changed" in again.text, "I won" in again.text, status(match)) == (True, True, "disputed")


def test_a_finished_seasons_dispute_offers_only_confirming():
    ladder = season(confirmation="instant")
    staff, match = Organiser(organiser(ladder)), report(ladder, "A", "A>B")
    next_season(ladder, "next", {}, None)
    contest_result(match, account("B"), "I won")
    listed = staff.visit("/admin/league/report/").text
    assert ("Confirm…" in listed, "Void…" in listed, "reopen its season" in listed) == (True, False, True)


def test_make_a_code_in_a_second_tab_does_not_replace_the_printed_one():
    ladder = season()
    tab = Organiser(organiser(ladder)).visit(page_url(ladder, "reporting_link"))
    printed = re.search(r"/report/[\w-]+/", tab.press("_replace").html)[0]
    assert printed in tab.press("_replace").html
