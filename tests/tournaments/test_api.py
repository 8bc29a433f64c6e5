import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from league.core.models import Competition, Discipline, Player
from tests.support.api import Api
from tests.support.factories import catch_up, season

C = "/competitions/open"
CHESS = {"mode": "championship", "fixtures": "swiss", "sport": "chess", "swiss_rounds": 3}


@pytest.fixture
def api(db):
    return Api(User.objects.create(username="arbiter", is_staff=True))


def start(api, names="ABCD", **settings):
    created = api.post("/competitions", {"slug": "open", "name": "Spring Open", "settings": settings or CHESS}, 201)
    api.post(f"{C}/entrants", {"players": list(names)})
    return created


def names_in(match):
    return [side["players"][0]["name"] for side in match["sides"]]


def play(api, matches):
    for match in matches:
        sides = [{"players": [name], "place": 1 + (name != min(names_in(match)))} for name in names_in(match)]
        api.post(f"/matches/{match['id']}/report", {"sides": sides})


def points(api):
    return {row["name"]: row["points"] for row in api.get(f"{C}/standings")["items"]}


def test_a_script_runs_a_chess_swiss_with_a_late_entrant(api):
    assert start(api)["status"] == "draft"
    first = api.post(f"{C}/draw")["items"]
    assert [names_in(match) for match in first] == [["A", "C"], ["D", "B"]]
    assert {(each["round"], each["court"], each["scheduled_for"]) for each in first} == {(1, None, None)}
    assert "final result" in api.post(f"{C}/draw", expects=422)["detail"]
    play(api, first)

    assert api.post(f"{C}/entrants", {"players": ["a", "E"]})["count"] == 5
    late = {"players": ["F"], "worth": "draw"}
    assert {"name": "F", "points": 0.5, "rank": 3} in api.post(f"{C}/late-entries", late, preview="true")["moves"]
    assert not Player.objects.filter(name="F").exists()
    api.post(f"{C}/late-entries", late)
    second = api.post(f"{C}/draw")["items"]
    assert ({each["round"] for each in second}, names_in(second[0])) == ({2}, ["B", "A"])
    play(api, second)

    assert api.post(f"{C}/finish")["status"] == "finished"
    assert (points(api)["A"], sum(points(api).values())) == (2, 5.5)
    assert [each["round"] for each in api.get(f"{C}/matches")["items"]] == [2, 2, 2, 1, 1]
    assert "finished" in api.post(f"{C}/entrants", {"players": ["G"]}, 422)["detail"]
    assert not Player.objects.filter(name="G").exists()
    assert api.post(f"{C}/next-season", {"slug": "autumn"}, 201)["name"] == "Autumn"
    assert api.get("/competitions/autumn/entrants")["count"] == 6


def test_a_repeat_under_its_key_changes_nothing(api):
    body = {"slug": "open", "settings": CHESS}
    assert api.post("/competitions", body, 201, key="new") == api.post("/competitions", body, 201, key="new")
    api.post("/competitions", body, 409)
    api.post(f"{C}/entrants", {"players": list("ABCD")})
    drawn = api.post(f"{C}/draw", key="draw")["items"]
    play(api, drawn)
    assert [each["id"] for each in api.post(f"{C}/draw", key="draw")["items"]] == [each["id"] for each in drawn]
    api.post(f"{C}/draw", expects=422, method="delete", key="draw")
    api.post(f"{C}/draw")
    assert api.post(f"{C}/swaps", {"players": ["A", "B"]}, key="swap")["added"][0]["sides"] == [["A"], ["B"]]
    assert api.post(f"{C}/swaps", {"players": ["A", "B"]}, key="swap")["added"] == []
    for _ in range(2):
        api.post(f"{C}/draw", expects=204, method="delete", key="back")
    assert Competition.objects.get().fixtures.count() == 2


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"settings": {"mode": "ranked", "fixtures": "swiss"}}, "fixtures"),
        ({"settings": {"mode": "championship", "legs": 9}}, "legs"),
        ({"settings": {"mode": "bracket", "counts_for": "nothing"}}, "counts_for: There is no such"),
        ({"settings": {"k": {}}}, "settings.k"),
        ({"name": "x" * 500}, "name"),
        ({"slug": "two words"}, "slug"),
    ],
)
def test_a_refused_competition_leaves_nothing_behind(api, body, cause):
    season("secret", visibility="private")
    detail = api.post("/competitions", {"slug": "open"} | body, 422)["detail"]
    assert "secret" not in detail
    assert cause in detail
    assert Competition.objects.count() == Discipline.objects.count() == 1


def test_a_ladder_opens_at_once_and_has_nothing_to_draw(api):
    assert start(api, k=24.0)["status"] == "open"
    assert api.post(f"{C}/draw") == {"items": [], "count": 0}
    sides = [{"players": ["A"], "score": 1}, {"players": ["B"], "score": 0}]
    assert api.report({"sides": sides}, slug="open")["round"] is None
    assert api.post(C, {"name": "Office", "settings": {"k": 16}}, method="patch")["name"] == "Office"
    assert Competition.objects.get().next_rules.settings["k"] == 16
    api.post(C, {"name": "Other", "settings": {"k": "lots"}}, 422, method="patch")
    assert api.get(C)["name"] == "Office"
    api.post(f"{C}/absences", {"player": "A", "round": 1}, 422)


def test_groups_lead_to_play_offs_whose_matches_have_rounds(api):
    start(api, "ABCDE", mode="championship", fixtures="round_robin", tiebreaks=["wins", "head_to_head"])
    assert "listed twice" in api.post(f"{C}/entrants", {"players": ["F", "f"]}, 422)["detail"]
    api.post(f"{C}/entrants/{Player.objects.get(name='E').pk}", expects=204, method="delete")
    play(api, api.post(f"{C}/draw")["items"])
    api.post(f"{C}/play-offs", {"slug": "cup", "count": 4, "settings": {"third_place": False}}, 201)
    semis = api.post("/competitions/cup/draw")["items"]
    assert [(each["round"], *names_in(each)) for each in semis] == [(1, "A", "D"), (1, "B", "C")]
    play(api, semis)
    assert [each["round"] for each in api.get("/competitions/cup/matches", status="scheduled")["items"]] == [2]
    assert "still has matches" in api.post("/competitions/cup/finish", expects=422)["detail"]


def test_rulings_are_listed_and_taken_back(api):
    start(api)
    api.post(f"{C}/draw")
    assert api.post(f"{C}/absences", {"player": "A", "round": 1})["dropped"][0]["sides"] == [["A"], ["C"]]
    api.post(f"{C}/deductions", {"player": "C", "points": 2, "reason": "Phone"})
    assert points(api)["C"] == -1
    for ruling in api.get(f"{C}/rulings")["items"]:
        api.post(f"{C}/rulings/{ruling['id']}", method="delete")
    assert set(points(api).values()) == {0}


def test_listing_more_matches_takes_no_more_queries(api):
    start(api, mode="championship", fixtures="round_robin")
    api.post(f"{C}/draw")
    counts = []
    for limit in 1, 1, 6:
        with CaptureQueriesContext(connection) as queries:
            api.get(f"{C}/matches", status="scheduled", limit=limit)
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_an_organiser_can_put_a_result_on_a_scheduled_match_in_either_order(api):
    assert start(api, fixtures="swiss")["mode"] == "championship"
    match = api.post(f"{C}/draw")["items"][0]
    sides = [{"players": ["C"], "score": 1}, {"players": ["A"], "score": 0}]
    saved = api.post(f"/matches/{match['id']}", {"sides": sides}, method="put")
    assert (saved["id"], saved["status"], names_in(saved)) == (match["id"], "final", ["A", "C"])
    assert points(api) == {"A": 0, "B": 0, "C": 3, "D": 0}


def test_the_points_for_a_win_can_be_changed_before_and_after_the_draw(api):
    start(api)
    api.post(C, {"settings": {"winner_points": 2}}, method="patch")
    play(api, api.post(f"{C}/draw")["items"])
    assert points(api)["A"] == 2
    api.post(C, {"settings": {"winner_points": "3", "loser_points": 1, "draw_points": 2}}, method="patch")
    catch_up(Competition.objects.get())
    assert (points(api)["A"], points(api)["D"]) == (3, 1)
