"""The calls that users' scripts depend on."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from league.core.models import ApiToken, ExternalId, Match, Player
from league.core.services.recalculation import catch_up
from league.core.services.seasons import start_competition
from tests.reporting.cast import account, organiser
from tests.support.api import Api, duel
from tests.support.factories import day, play, player, season

STANDINGS = "/competitions/ladder/standings"


def printed(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def test_the_command_prints_a_working_token_and_stores_only_its_hash(owner, client):
    secret = printed("create_token", "owner").strip()
    assert secret not in str(ApiToken.objects.values().get())
    assert client.get("/api/v1/competitions", headers={"Authorization": f"Bearer {secret}"}).status_code == 200
    with pytest.raises(CommandError, match="no user “nobody”"):
        printed("create_token", "nobody")


def test_standings_hold_what_the_command_prints(ladder):
    play(ladder, "Ada>Bob")
    play(ladder, "Cy>Di")
    answer, rows = Api().get(STANDINGS), json.loads(printed("standings", "ladder", "--format", "json"))
    assert [{name: item[name] for name in rows[0]} for item in answer["items"]] == rows
    assert [item["rank"] for item in answer["items"]] == [1, 1, 3, 3]
    assert (answer["count"], answer["recalculating"]) == (4, False)
    page = Api().get(STANDINGS, limit=1, offset=2)
    assert ([item["name"] for item in page["items"]], page["count"]) == (["Bob"], 4)


def test_standings_say_when_they_are_being_recalculated(ladder, staff):
    play(ladder, "Ada>Bob", at=day(5))
    assert not Api().get(STANDINGS)["recalculating"]
    staff.report(duel(played_at="2024-01-02"))
    assert Api().get(STANDINGS)["recalculating"]
    assert "recalculation" in Api().get(STANDINGS, 409, at="2024-01-03")["detail"]
    catch_up(ladder)
    assert Api().get(STANDINGS)["items"][0]["played"] == 2
    assert Api().get(STANDINGS, at="2024-01-03", q="AD")["items"][0]["played"] == 1


def test_a_result_from_staff_is_final_and_moves_what_the_preview_said(staff):
    with CaptureQueriesContext(connection) as queries:
        preview = staff.post("/competitions/ladder/preview", duel())["changes"]
    assert not [each for each in queries if each["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    match = staff.report(duel())
    assert match["status"] == "final"
    assert [each.pop("comeback") for each in preview] == [0, 0]
    assert [{name: change[name] for name in preview[0]} for change in match["changes"]] == preview
    assert [(each["name"], each["before"]) for each in preview] == [("Ada", 1000), ("Bob", 1000)]
    assert preview[0]["delta"] == match["changes"][0]["working"]["change"] > 0


def test_players_are_found_by_any_spelling_alias_id_or_external_id(staff):
    Player.objects.create(name="Lovelace", key="lovelace", alias_of=player("Ada"))
    ExternalId.objects.create(player=player("Cy"), provider="discord", uid="42")
    sides = [["LOVELACE", " bob "], [{"external_id": "Discord:42"}, {"id": player("Di").pk}]]
    match = staff.report({"sides": [{"players": sides[0], "place": 2}, {"players": sides[1], "place": 1}]})
    assert [([each["name"] for each in side["players"]], side["place"]) for side in match["sides"]] == [
        (["Ada", "Bob"], 2),
        (["Cy", "Di"], 1),
    ]


def test_unknown_names_are_refused_and_nobody_is_created(staff):
    assert "“Zed”" in staff.report(duel("Ada", "Zed"), 422)["detail"]
    assert not Player.objects.filter(name="Zed").exists()
    assert not Match.objects.exists()


def test_statistics_are_kept_for_each_player(ladder):
    arena = season("arena", system="arena")
    body = duel({"name": "Ada", "statistics": {"kd": 2, "ping": 31.5}})
    match = Api(organiser(arena)).report(body, slug="arena")
    assert [side["players"][0]["statistics"] for side in match["sides"]] == [
        {"kd": 2, "objective": None, "ping": 31.5, "disconnected": False, "party": None},
        None,
    ]
    assert match["changes"][0]["working"]["change"] == match["changes"][0]["delta"]


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ("2024-07-01T12:00:00Z", "2024-07-01T13:00:00+01:00"),
        ("2024-07-01T12:00", "2024-07-01T12:00:00+01:00"),
        ("2024-07-01", "2024-07-01T00:00:00+01:00"),
    ],
)
def test_a_time_without_an_offset_is_in_the_sites_zone(staff, sent, stored):
    assert staff.report(duel(played_at=sent))["played_at"] == stored


def test_a_repeated_key_gives_the_first_match_unless_the_body_differs(ladder, staff):
    first = staff.report(duel(played_at="2024-01-01"), key="one")
    Player.objects.filter(name="Ada").update(name="Eve", key="eve")
    assert staff.report({"played_at": "2024-01-01", **duel()}, key="one")["id"] == first["id"]
    assert "different" in staff.report(duel("Cy"), 422, key="one")["detail"]
    assert Api(account("Cy")).report(duel("Cy"), key="one")["id"] != first["id"]
    assert Match.objects.count() == 2


def test_a_refused_request_does_not_use_up_its_key(staff):
    staff.report(duel("Zed"), 422, key="one")
    assert staff.report(duel(), key="one")["status"] == "final"


@pytest.mark.parametrize("system", ["transfer", "margin"])
def test_voiding_twice_is_a_conflict(db, system):
    ladder = season(system=system, entrants="players")
    match, staff = play(ladder, "Ada>Bob", (3, 1)), Api(organiser(ladder))
    Api(account("Ada")).post(f"/matches/{match.pk}/void", expects=403)
    assert staff.post(f"/matches/{match.pk}/void")["status"] == "void"
    assert "void already" in staff.post(f"/matches/{match.pk}/void", expects=409)["detail"]


def test_a_championships_table_has_points(ladder):
    cup = start_competition("cup", {"mode": "championship", "visibility": "public"}, None)
    staff = Api(organiser(cup))
    preview = staff.post("/competitions/cup/preview", duel())["changes"]
    assert staff.report(duel(), slug="cup")["status"] == "final"
    table = Api().get("/competitions/cup/standings")["items"]
    assert [(row["name"], row["points"]) for row in table] == [(each["name"], each["delta"]) for each in preview]
    ada, bob = (row["id"] for row in table)
    assert Api().get(f"/competitions/cup/players/{ada}")["points"] == 3
    assert Api().get(f"/competitions/cup/head-to-head/{ada}/{bob}")["against"]["won"] == 1
    assert Api().get("/competitions/cup/rules")["system"] == "championship"


def test_someone_who_plays_only_in_private_is_as_unknown_as_nobody(staff):
    nobody = staff.report(duel("Zed"), 422)
    play(season("secret", visibility="private"), "Zed>Yan")
    assert staff.report(duel("Zed"), 422) == nobody
