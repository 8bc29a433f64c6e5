import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from league.core.admin.pages import page_url
from league.fair_play.forms import SECTIONS
from league.fair_play.models import FairPlayCase, PlayerReport, Sanction
from league.fair_play.queries.restrictions import thresholds_of
from league.fair_play.rules.settings import FairPlaySettings
from tests.fair_play.cast import actions, case_on, sanction, send, work
from tests.reporting.cast import account, organiser
from tests.support.api import Api
from tests.support.factories import play, player, ratings, season
from tests.support.forms import Organiser


@pytest.fixture
def admin(staff):
    return Organiser(staff)


def test_an_office_sees_nothing_of_fair_play_but_the_switch(db):
    office = season("office")
    play(office, "Ada>Bob")
    admin, ada = Organiser(organiser(office)), Organiser(account("Ada"))
    assert admin.visit(page_url(office)).text.lower().count("fair play") == 1
    pages = [admin.visit(url) for url in ("/admin/", page_url(player("Bob")))]
    pages += [ada.visit(url) for url in ("/inbox/", player("Bob").get_absolute_url())]
    assert [page.url for page in pages if "fair play" in page.text.lower() or "Report this" in page.text] == []
    assert "not turned on" in admin.visit(page_url(office, "fair_play")).text
    Api(admin.user).post("/competitions/office/signals", {"signals": [{"player": "Ada", "vpn": True}]}, 422)

    switch = admin.visit(page_url(office, "fair_play_mode"))
    assert "Enforce:" not in switch.text
    switch.press(mode="observe")
    assert "Tuning" in admin.visit(page_url(office)).text


def test_staff_work_a_case_from_its_page(ladder, admin):
    play(ladder, "Ada>Bob")
    page = admin.visit(page_url(ladder, "open_case")).press(player="ada")
    assert "Risk score" in page.text
    case = FairPlayCase.objects.get()

    deduction = admin.visit(page_url(case, "deduct")).preview(points=100, reason="Boosted")
    deduction.press(), deduction.press()
    assert ratings(ladder)["Ada"] == 916
    admin.visit(page_url(case, "reset")).press(reason="Boosted")
    assert ratings(ladder)["Ada"] == 1000
    admin.visit(page_url(case, "undo_reset")).press()
    assert ratings(ladder)["Ada"] == 916
    refunds = admin.visit(page_url(case, "void")).preview(reason="Boosted")
    assert "Bob 984" in refunds.text
    refunds.press()
    assert "from 7 to 30" in admin.visit(page_url(case, "sanction")).press(tier=2, days=3, reason="Boosted").text
    admin.visit(page_url(case, "sanction")).press(tier=2, reason="Boosted")
    admin.visit(page_url(case, "decide", sanction=Sanction.objects.get().pk)).press(
        decision="reinstated", checks="phone"
    )
    page = admin.visit(page_url(case, "close")).press(status="upheld")

    assert "Checks passed: Phone" in page.text
    assert actions() == [
        "case.opened", "rating.deducted", "rating.reset", "rating.reset_undone", "matches.voided",
        "sanction.imposed", "sanction.reinstated", "case.upheld",
    ]  # fmt: skip
    assert "Reset undone" in admin.visit(page_url(ladder, "fair_play_log")).text
    assert "Rating reset" in admin.visit("/admin/league/auditentry/").text


def test_every_threshold_can_be_changed_and_tried_in_the_shadow(ladder, admin):
    assert {name for labels in SECTIONS.values() for name in labels} == FairPlaySettings.settings().keys()
    form = admin.visit(page_url(ladder, "fair_play_thresholds"))
    assert "add up to 1" in form.press(age_weight="0.9").text
    assert form.press(watch_score="nan").url == form.url
    form.press(soft_days=5)
    admin.visit(page_url(ladder, "fair_play_trust")).press(player=player("Ada").name)
    page = admin.visit(page_url(ladder, "fair_play_shadow")).press(watch_score="0.5")
    assert "watched 0.6 0.5" in page.text
    assert "Ada" in page.text
    admin.visit(page_url(ladder, "fair_play_stop_shadow")).press()
    assert thresholds_of(ladder) == (FairPlaySettings(soft_days=5), None)
    assert "Days of tier 1: 5" in admin.visit(page_url(ladder, "fair_play_log")).text


def test_the_queue_and_a_case_cost_the_same_however_much_there_is(ladder, admin):
    def count(players):
        for number in range(players):
            play(ladder, f"Ada>P{number}")
            send(ladder, f"P{number}", new=True, device="one")
        send(ladder, "Ada", device="one")
        work(ladder)
        urls = page_url(case_on(ladder, "Ada")), page_url(FairPlayCase, "changelist"), page_url(ladder, "fair_play")
        with CaptureQueriesContext(connection) as queries:
            assert {admin.visit(url).status for url in (*urls, page_url(ladder, "fair_play_log"))} == {200}
        return len(queries)

    assert count(2) == count(12)


def test_a_player_sees_only_their_own_sanctions_and_never_that_they_are_watched(ladder):
    ada, bob = account("Ada"), account("Bob")
    watch, imposed = sanction(ladder, "Bob", 0), sanction(ladder, "Ada", 1)
    assert "no notices" in Organiser(bob).visit("/fair-play/").text
    assert "fair play" not in Organiser(bob).visit("/inbox/").text
    assert Api(bob).get("/sanctions")["count"] == 0
    for each in watch, imposed:
        assert Organiser(bob).visit(f"/fair-play/{each.pk}/appeal/").status == 404
        Api(bob).post(f"/sanctions/{each.pk}/appeal", {"reason": "Please"}, 404)

    assert "fair play notice" in Organiser(ada).visit("/inbox/").text
    notice = Organiser(ada).visit("/fair-play/").text
    assert "What you need to do" in notice
    assert "Because" not in notice + str(Api(ada).get("/sanctions"))


def test_an_appeal_through_the_api_is_answered_in_the_admin(ladder, staff, admin):
    ada, imposed = Api(account("Ada")), sanction(ladder, "Ada", 1)
    assert not ada.post(f"/sanctions/{imposed.pk}/appeal", {"reason": "It was my sister"})["can_appeal"]
    ada.post(f"/sanctions/{imposed.pk}/appeal", {"reason": "And my dog"}, 409)
    form = admin.visit(page_url(imposed.case, "decide", sanction=imposed.pk))
    assert "It was my sister" in form.text
    form.press(decision="reinstated", answer="Sorry")

    [told] = ada.get("/sanctions")["items"]
    assert (told["appeal"]["answer"], told["calibration"]["matches"]) == ("Sorry", {"done": 0, "needed": 50})
    assert Api(staff).get("/sanctions", as_player="Ada")["items"] == [told]
    assert Api(organiser(season("other"))).get("/sanctions", as_player="Ada")["items"] == []


def test_a_second_reason_for_the_same_matches_is_not_dropped_in_silence(ladder):
    bob, sent = Api(account("Bob")), {"player": "Ada", "matches": [play(ladder, "Ada>Bob").pk]}
    bob.post("/competitions/ladder/player-reports", sent | {"reason": "Odd"}, 204)
    bob.post("/competitions/ladder/player-reports", sent | {"reason": "She told me so"}, 409)
    assert PlayerReport.objects.get().reason == "Odd"


def test_reports_cite_the_accuseds_matches_count_once_and_are_limited(ladder):
    matches, other = [play(ladder, "Ada>Bob").pk for _ in range(10)], play(ladder, "Bob>Cy").pk
    bob = Api(account("Bob"))

    def tell(expects, cited, name="Ada"):
        bob.post("/competitions/ladder/player-reports", {"player": name, "matches": cited, "reason": "Odd"}, expects)

    tell(422, [other]), tell(422, []), tell(403, [other], "Bob")
    for match in matches[0], *matches[:9]:
        tell(204, [match])
    tell(429, matches)
    assert (PlayerReport.objects.count(), FairPlayCase.objects.get().triggers) == (9, ["reports"])
    assert not Sanction.objects.exists()


@pytest.mark.parametrize(
    "bad",
    [
        {"input_anomaly": 2},
        {"minutes_played": 10**30},
        {"account_created_at": "9999-12-31T23:59:59"},
        {"account_created_at": "0001-01-01"},
        {"phone": "07700 900123"},
        {"device": ""},
        {"passport": "123"},
        {"player": "Ada"},
    ],
)
def test_one_bad_signal_refuses_the_whole_call(ladder, staff, bad):
    signals = [{"player": player("Ada").name, "vpn": True}, {"player": player("Bob").name, **bad}]
    Api(staff).post("/competitions/ladder/signals", {"signals": signals}, 422)
    assert not ladder.signals.exists()
