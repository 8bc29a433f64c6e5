"""The test client runs no script, so these also show that everything works without JavaScript."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from league.core.models import Event, Match
from league.core.services.adjustments import adjust_rating
from league.core.services.matches import edit_match, record_match
from league.core.services.players import save_player
from league.infra.rate_limits import Limit
from league.reporting.services.confirmations import contest_result
from league.reporting.services.reports import replace_reporting_link, revoke_reporting_link
from tests.reporting.cast import account, organiser, report, status, version, wait
from tests.support.factories import play, player, ratings, result, season

pytestmark = pytest.mark.django_db

FORM = "/competitions/ladder/report/"


@pytest.fixture
def ladder():
    return season()


def signed_in(user):
    client = Client()
    client.force_login(account(user) if isinstance(user, str) else user)
    return client


def sides(*line_ups, **more):
    return {f"side{n}": [player(name).pk for name in names] for n, names in enumerate(line_ups, start=1)} | more


def previewed(client, url, data):
    """What the Send button would submit."""
    context = client.post(url, data).context
    return data | {"key": context["key"], "seen": context["seen"], "send": ""}


def names(players):
    return "".join(each.name for each in players)


def link_to(competition):
    replace_reporting_link(competition, staff := organiser(competition))
    return reverse("report-link", args=[competition.report_token]), staff


@pytest.mark.parametrize("mode", ["auto", "instant"])
def test_sending_twice_makes_one_match_and_a_rematch_two(mode):
    season(confirmation=mode)
    client, data = signed_in("A"), sides("A", "B", winner="1")
    sent = previewed(client, FORM, data)
    assert client.post(FORM, sent).url == client.post(FORM, sent).url == Match.objects.get().get_absolute_url()
    client.post(FORM, previewed(client, FORM, data))
    assert Match.objects.count() == 2


def test_a_result_is_not_sent_unless_its_changes_were_shown(ladder):
    client = signed_in("A")
    page = client.post(FORM, previewed(client, FORM, sides("A", "B", winner="1")) | {"winner": "2"})
    assert "Not sent yet" in page.text
    assert ([each.delta for each in page.context["changes"]], Match.objects.count()) == ([-16, 16], 0)


def test_recent_opponents_come_first_and_the_last_match_is_one_tap_away(ladder):
    for text in ("A>Y", "Z>A", "C>B"):
        play(ladder, text)
    player("D")
    client = signed_in("A")
    context = client.get(FORM).context
    assert (names(context["offered"]), names(context["last_opponents"])) == ("ZYCBD", "Z")
    assert list(map(names, client.get(f"{FORM}?{context['rematch']}").context["line_up"].sides)) == ["Z", "A"]


def test_doubles_are_filled_in_tap_by_tap_and_can_be_balanced(ladder):
    play(ladder, "A+B>C+D")
    adjust_rating(ladder, player("C"), -200, "Handicap", None)
    adjust_rating(ladder, player("A"), 200, "Handicap", None)
    client, line_ups = signed_in("A"), ["A", ""]
    for name in "BCD":
        filling = client.post(FORM, sides(*line_ups)).context["filling"]
        page = client.post(FORM, sides(*line_ups, to=filling, add=player(name).pk))
        line_ups = list(map(names, page.context["line_up"].sides))
    assert (line_ups, "filling" in page.context) == (["AB", "CD"], False)
    assert list(map(names, client.post(FORM, sides(*line_ups, fairest="")).context["line_up"].sides)) == ["AC", "BD"]


def test_three_sides_can_be_reported_by_place():
    season(max_sides=4)
    client = signed_in("A")
    assert client.post(FORM, sides("A", "B", choose=3)).context["filling"] == 3
    places = {"side1-place": 2, "side2-place": 3, "side3-place": 1}
    client.post(FORM, previewed(client, FORM, sides("A", "B", "C") | places))
    assert [side.place for side in Match.objects.get().sides] == [2, 3, 1]


def test_a_team_is_filled_in_for_its_roster():
    season(entrants="teams")
    save_player(player("Reds", team=True), None, [player("A")])
    player("Blues", team=True)
    context = signed_in("A").get(FORM).context
    assert (names(context["line_up"].players), names(context["offered"])) == ("Reds", "Blues")


def test_nobody_from_a_hidden_competition_is_found_by_name_or_id(ladder):
    play(season("private", visibility="private"), "Secret Sam>Secret Sue")
    player("Sam Open")
    for client, url in ((signed_in("A"), FORM), (Client(), link_to(ladder)[0])):
        assert names(client.post(url, sides("A", q="SAM", to=2)).context["offered"]) == "Sam Open"
        guessed = sides("A", ["Secret Sam"], to=2, add=player("Secret Sue").pk, winner="1")
        assert "Secret" not in client.post(url, guessed).text


@pytest.mark.parametrize(
    "bad",
    [
        {"side1-score": "9" * 30, "side2-score": "NaN"},
        {"side2": ["\x00", "9" * 30, "-1", "²"], "q": "\x00", "to": "99", "choose": "0", "add": "x"},
        {"played_at_0": "0001-01-01", "played_at_1": "00:00"},
        {"played_at_0": "9999-12-31", "played_at_1": "23:59"},
        {"played_at_1": "10:00"},
        {"outcome": "12345"},
        {"winner": "draw\x00"},
    ],
)
def test_bad_input_gets_the_form_back(ladder, bad):
    page = signed_in("A").post(FORM, sides("A", "B", winner="1", send="") | bad)
    assert (page.status_code, "seen" in page.context, Match.objects.count()) == (200, False, 0)


def test_the_form_is_for_those_who_may_report(ladder):
    season("private", visibility="private")
    assert Client().get(FORM).status_code == 302
    assert signed_in(User.objects.create_user("nobody")).get(FORM).status_code == 403
    assert signed_in("A").get("/competitions/private/report/").status_code == 404
    assert "that you played in" in signed_in("A").post(FORM, sides("B", "C", winner="1")).text


def test_the_link_reports_and_does_nothing_else_until_it_is_revoked():
    ladder = season(visibility="private")
    earlier = play(ladder, "A>B", at=timezone.now() - timedelta(hours=2))
    (url, staff), client = link_to(ladder), Client()
    assert "1016" not in client.post(url, sides("A", "B", winner="1")).text
    page = client.post(url, previewed(client, url, sides("A", "B", winner="1")), follow=True)
    assert (names(page.context["line_up"].players), Match.objects.latest("pk").status) == ("AB", "reported")
    for other in (ladder, earlier, player("A")):
        assert client.get(other.get_absolute_url()).status_code == 404
    revoke_reporting_link(ladder, staff)
    assert client.get(url).status_code == 404


def test_the_link_is_rate_limited(ladder, monkeypatch):
    wait(monkeypatch)
    monkeypatch.setattr("league.reporting.services.reports.LINK_REPORTS", Limit("reports", 1, 60))
    monkeypatch.setattr("league.reporting.views.qr_code.LINK_VISITS", Limit("visits", 4, 60))
    url, client = link_to(ladder)[0], Client()
    pages = [client.post(url, previewed(client, url, sides("A", "B", winner="1"))) for _twice in range(2)]
    assert ("too many" in pages[1].text, Match.objects.count(), client.get(url).status_code) == (True, 1, 429)


def test_an_edit_starts_from_the_report_and_voids_a_stale_confirmation(ladder):
    match = report(ladder, "A", "B>A", [11, 0], timezone.now() - timedelta(hours=3))
    seen, url, client = version(match), reverse("amend-report", args=[match.pk]), signed_in("A")
    data = dict(client.get(url).context["line_up"].data.lists())
    assert data["side2-score"] == ["0"]
    client.post(url, previewed(client, url, data | {"side2-score": 13}))
    edited = Match.objects.get()
    assert ([side.place for side in edited.sides], edited.at) == ([2, 1], match.at)
    page = signed_in("B").post(reverse("confirm-result", args=[match.pk]), {"version": seen}, follow=True)
    assert ("has been changed" in page.text, status(match)) == (True, "reported")
    assert signed_in("B").get(url).url == match.get_absolute_url()
    client.post(reverse("withdraw-report", args=[match.pk]))
    assert status(match) == "void"


def test_a_scheduled_match_is_reported_from_its_own_form(ladder):
    fixture = record_match(ladder, result(ladder, "A>B"), None, Event.Status.SCHEDULED)
    client, url = signed_in("B"), reverse("report-scheduled", args=[fixture.pk])
    assert all(url in client.get(each).text for each in (FORM, fixture.get_absolute_url()))
    sent = previewed(client, url, sides("A", "B", winner="2"))
    assert client.post(url, sent).url == client.post(url, sent).url
    assert (Match.objects.get().status, "Corrections" in client.get(fixture.get_absolute_url()).text) == (
        "reported",
        False,
    )


def test_a_reason_is_seen_only_by_its_author_and_staff(ladder):
    match = contest_result(report(ladder, "A", "A>B"), account("B"), "<b>Cheated</b>")
    for client in (Client(), signed_in("A"), signed_in("C")):
        assert not any("Cheated" in client.get(url).text for url in (match.get_absolute_url(), "/inbox/"))
    assert "&lt;b&gt;Cheated" in signed_in("B").get(match.get_absolute_url()).text
    assert "&lt;b&gt;Cheated" in signed_in(organiser(ladder)).get("/admin/league/report/").text
    assert "Cheated" not in signed_in(organiser(season("other"))).get("/admin/league/report/").text


@pytest.mark.parametrize("action", ["confirm-result", "contest-result", "withdraw-report", "amend-report"])
def test_outsiders_cannot_answer_for_a_match(ladder, action):
    public, hidden = report(ladder, "A", "A>B"), play(season("private", visibility="private"), "A>B")
    client, data = signed_in("C"), {"version": 1, "reason": "Why not"}
    assert client.post(reverse(action, args=[hidden.pk]), data).status_code == 404
    client.post(reverse(action, args=[public.pk]), data)
    assert status(public) == "reported"


def test_the_to_do_list_has_disputes_and_what_players_have_left(monkeypatch):
    ladder = season(confirmation="strict")
    client = signed_in(organiser(ladder))
    report(ladder, "A", "A>B")
    assert client.get("/admin/").context["to_do"] == []
    contest_result(report(ladder, "C", "C>D"), account("D"), "No")
    wait(monkeypatch, hours=25)
    assert [each.text for each in client.get("/admin/").context["to_do"]] == [
        "1 result in Ladder is contested.",
        "1 result in Ladder is waiting for you.",
    ]


def test_staff_confirm_only_the_version_that_they_saw(ladder):
    match = report(ladder, "A", "A>B")
    client, url = signed_in(organiser(ladder)), reverse("admin:league_match_uphold", args=[match.pk])

    def answer():
        seen = {"version": version(match)}
        return seen | {"_seen": client.post(url, seen).context["panel"].token, "_save": "regardless"}

    stale = answer()
    edit_match(match, result(ladder, "B>A"), None)
    assert "has been changed" in client.post(url, stale).text
    client.post(url, answer())
    assert ratings(ladder) == {"B": 1016, "A": 984}
    assert "settled already" in client.get(url, follow=True).text
    assert signed_in(organiser(season("other"))).get(url).status_code == 404


@pytest.mark.parametrize("url", [FORM, "/inbox/", "/admin/league/report/"])
def test_a_page_takes_the_same_queries_however_much_is_waiting(ladder, url):
    ladder.organisers.add(account("A"))
    client, counts = signed_in("A"), []
    for batch in ("B", "CDE"):
        for name in batch:
            report(ladder, name, f"{name}>A")
            contest_result(report(ladder, name, f"{name}>A"), account("A"), "No")
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_staff_confirm_all_that_they_saw_at_once_except_what_has_changed_since(ladder):
    kept, edited, contested, also = (report(ladder, "A", f"A>{name}") for name in "BCDE")
    client = signed_in(organiser(ladder))
    waiting = client.get(f"/admin/league/report/?competition={ladder.pk}").context["waiting"]
    edit_match(edited, result(ladder, "C>A"), None)
    contest_result(contested, account("D"), "No")
    shown = {case.match.pk: case.report.version for case in waiting}
    url = reverse("admin:league_competition_uphold_all", args=[ladder.pk], query=shown)
    review = client.post(url, {"_save": ""}).context["panel"]
    assert status(kept) == "reported"

    client.post(url, {"_save": "", "_seen": review.token})
    assert [status(each) for each in (kept, also, edited, contested)] == ["final", "final", "reported", "disputed"]
    assert {move.player.name: move.new.rating for move in review.preview.moves} == ratings(ladder)
    assert not review.preview.changes
    assert "settled or changed since" in client.get(url, follow=True).text


def test_the_qr_codes_page_can_make_results_count_at_once(ladder):
    signed_in(organiser(ladder)).post(
        reverse("admin:league_competition_reporting_link", args=[ladder.pk]), {"_instant": ""}
    )
    assert status(report(ladder, "A", "A>B")) == "final"
