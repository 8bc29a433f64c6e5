"""What a player can do on a page, and what staff and their bots can do about it."""

import pytest

from league.core.models import AuditEntry, Event, ExternalId, Match
from league.core.services.matches import record_match
from tests.reporting.cast import account, report
from tests.support.api import Api, duel
from tests.support.factories import day, play, player, ratings, result, season


@pytest.fixture
def ada(ladder):
    return Api(account("Ada"))


@pytest.fixture
def bob(ladder):
    return Api(account("Bob"))


def test_a_report_counts_once_the_opponent_confirms_it(ada, bob):
    match = ada.report(duel())
    assert (match["status"], match["basis"], match["can"]) == ("reported", "preview", ["contest", "edit", "withdraw"])
    assert Api().get("/competitions/ladder/standings")["count"] == 0
    assert Api().get("/competitions/ladder/standings", provisional=True)["count"] == 2
    assert [each["id"] for each in bob.get("/inbox")["to_confirm"]] == [match["id"]]
    ada.post(f"/matches/{match['id']}/confirm", expects=403)
    confirmed = bob.post(f"/matches/{match['id']}/confirm")
    assert (confirmed["status"], confirmed["changes"]) == ("final", match["changes"])


def test_a_player_reports_only_their_own_recent_matches(ada):
    ada.report(duel("Bob", "Cy"), 403)
    assert "48 hours" in ada.report(duel(played_at="2024-01-01"), 422)["detail"]


def test_an_edited_report_is_not_confirmed_unseen(ada, bob):
    address = f"/matches/{ada.report(duel())['id']}"
    bob.post(address, duel("Bob", "Ada"), 403, "put")
    version = ada.post(address, duel(scores=(10, 0)), method="put")["version"]
    bob.post(f"{address}/confirm", expects=409)
    assert bob.post(f"{address}/confirm", {"version": version})["status"] == "final"


def test_only_its_reporter_withdraws_a_report(ada, bob):
    address = f"/matches/{ada.report(duel())['id']}/withdraw"
    bob.post(address, expects=403)
    assert ada.post(address)["status"] == "void"


@pytest.mark.parametrize(
    ("method", "ending", "body", "status"),
    [("post", "/confirm", "", "final"), ("put", "", duel("Bob", "Ada"), "final"), ("post", "/void", "", "void")],
)
def test_staff_settle_a_dispute_whose_reason_stays_private(ada, bob, staff, method, ending, body, status):
    address = f"/matches/{ada.report(duel())['id']}"
    assert bob.post(f"{address}/contest", {"reason": "I won"})["status"] == "disputed"
    assert [len(each.get(address)["disputes"]) for each in (Api(), ada, bob, staff)] == [0, 0, 1, 1]
    assert staff.get("/inbox")["to_settle"][0]["disputes"][0]["reason"] == "I won"
    assert staff.post(address + ending, body, method=method)["status"] == status
    assert staff.get("/inbox")["to_settle"] == []


def test_a_scheduled_match_gets_its_result(ladder, ada):
    match = record_match(ladder, result(ladder, "Ada>Bob"), None, Event.Status.SCHEDULED)
    assert ada.get("/competitions/ladder/matches", status="scheduled")["items"][0]["id"] == match.pk
    assert ada.post(f"/matches/{match.pk}/report", duel("Bob", "Ada"))["status"] == "reported"
    ada.post(f"/matches/{match.pk}/report", duel(), 409)


def test_staff_correct_the_past_and_the_match_says_so(ladder, staff):
    match = play(ladder, "Ada>Bob", at=day(0))
    corrected = staff.post(f"/matches/{match.pk}", duel("Cy", "Ada", reason="Wrong names"), method="put")
    assert (corrected["basis"], corrected["played_at"][:10]) == ("stale", "2024-01-01")
    assert list(ratings(ladder)) == ["Cy", "Ada"]
    public = Api().get(f"/matches/{match.pk}")
    assert len(public["corrections"]) == 1
    assert "Wrong names" not in str(public)


def test_staff_adjust_a_rating_once_and_take_it_back(ladder, staff, ada):
    play(ladder, "Ada>Bob")
    before, address = ratings(ladder)["Ada"], "/competitions/ladder/adjustments"
    body = {"player": "ada", "amount": -5, "reason": "Late"}
    ada.post(address, body, 403)
    made = staff.post(address, body, 201, key="k")
    assert staff.post(address, body, 201, key="k") == made
    assert ratings(ladder)["Ada"] == before - 5
    assert staff.get(address) == {"items": [made], "count": 1}
    staff.post(f"/adjustments/{made['id']}/void")
    staff.post(f"/adjustments/{made['id']}/void", expects=409)
    assert ratings(ladder)["Ada"] == before


def test_the_fairest_teams_split_the_winners(ladder, ada):
    play(ladder, "Ada+Bob>Cy+Di")
    address = "/competitions/ladder/fairest-teams"
    teams = ada.post(address, {"players": ["Ada", "Bob", "Cy", "Di"]})["teams"]
    assert [team[0]["name"] for team in teams] == ["Ada", "Bob"]
    ada.post(address, {"players": ["Ada", "ada"]}, 422)


def test_a_bot_acts_with_the_players_rights_and_is_logged(staff, ada, bob):
    ExternalId.objects.create(player=player("Bob"), provider="discord", uid="42")
    match = staff.report(duel(), as_player="Ada")
    address = f"/matches/{match['id']}"
    assert match["status"] == "reported"
    staff.post(f"{address}/confirm", expects=403, as_player_id=player("Ada").pk)
    assert "another player" in staff.post(f"{address}/void", expects=422, as_player="Ada")["detail"]
    assert "no account" in staff.report(duel("Cy"), 422, as_player="Cy")["detail"]
    assert staff.post(f"{address}/confirm", as_external_id="discord:42")["status"] == "final"
    assert [each.actor for each in AuditEntry.objects.filter(action="token.acted_for")] == [staff.user] * 2
    assert Match.objects.count() == 1


def test_nobody_acts_for_a_player_outside_their_own_competitions(ladder, staff, ada, bob):
    elsewhere, here = report(season("other"), "Ada", "Ada>Bob"), report(ladder, "Ada", "Ada>Bob")
    ada.post(f"/matches/{here.pk}/confirm", expects=403, as_player="Bob")
    ada.get("/inbox", 403, as_player="Bob")
    staff.post(f"/matches/{elsewhere.pk}/confirm", expects=403, as_player="Bob")
    assert [each["id"] for each in staff.get("/inbox", as_player="Bob")["to_confirm"]] == [here.pk]


def test_sending_back_what_was_read_corrects_nothing(staff):
    match = staff.report(duel(scores=(10.0, 7)))
    assert staff.post(f"/matches/{match['id']}", duel(played_at=match["played_at"]), method="put") == match
