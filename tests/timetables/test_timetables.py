import re

import pytest
from django.core.management import call_command

from league.core.admin.pages import page_url
from league.core.models import Competition, Participant
from league.importing.queries.exports import json_export
from league.timetables.models import Timetable
from league.webhooks.models import Topic
from league.webhooks.queries import DESCRIBERS
from tests.support.factories import player
from tests.timetables.day import assert_apart, at, minute, places
from tests.tournaments.building import bracket, draw, entered, round_robin, swiss


def test_every_fixture_gets_a_place_that_the_rest_of_the_site_shows(day, client):
    club = day(round_robin("ABCDEF"))
    assert "Now and next" not in client.get("/competitions/groups/").text
    preview = club.make(preview=True)
    club.api.get(club.address, 404)
    answer = club.make()
    assert places(answer) == places(preview)
    assert (len(places(answer)), answer["clashes"]) == (15, [])
    assert_apart(places(answer))
    last = answer["items"][-1]
    assert minute(last) <= 240
    alone = club.api.get(f"/matches/{last['id']}")
    assert all(alone[field] == last[field] for field in ("round", "court", "scheduled_for"))
    [told] = DESCRIBERS[Topic.FINAL](club.competition, [last["id"]]).data["matches"]
    assert (told["round"], told["court"], told["scheduled_for"].isoformat()) == (
        last["round"],
        last["court"],
        at(minute(last)),
    )
    assert {each.at.isoformat() for each in Participant.objects.filter(event=last["id"])} == {at(minute(last))}
    for page in ("fixtures/", "print/", "courts/", "courts/tv/", "courts/print/", "tv/"):
        assert "Court 2" in client.get(f"/competitions/groups/{page}").text, page
    calendar = client.get("/competitions/groups/fixtures.ics").text
    assert (calendar.count("LOCATION:Court "), calendar.count("DURATION:PT30M")) == (15, 15)
    assert f"Court {last['court']}" in client.get(f"/matches/{last['id']}/").text


def test_a_tie_keeps_its_place_when_its_entrants_become_known(day, client):
    cup = day(bracket("ABCD", elimination="double", sport="table_tennis"))
    placed = places(cup.make())
    assert {name: start for name, (start, _court) in placed.items()} == {
        "A-D": 0, "B-C": 0, "W2-1": 40, "L1-1": 40, "L2-1": 80, "F": 120, "R": 160,
    }  # fmt: skip
    assert "11:40 · Table" in client.get("/competitions/cup/").text
    for pair in ("AD", "BC"):
        sides = [{"players": [name], "score": score} for name, score in zip(pair, (1, 0), strict=True)]
        cup.api.report({"sides": sides}, slug="cup")
    assert places(cup.read())["A-B"] == placed["W2-1"]


def test_teams_that_share_a_player_never_play_at_once_even_in_ties_to_come(day):
    competition = entered("cup", "ABCDEFGH", mode="bracket", entrants="teams")
    for team in "AB":
        player(team, team=True).members.add(player("Ada"))
    placed = places(day(draw(competition)).make(courts=list("1234")))
    hers = {"A-H", "B-G", "W2-1", "W2-2", "W3-1"}
    assert_apart(placed, people=lambda name: {"Ada"} if name in hers else set())


def test_another_competition_keeps_its_courts_and_its_players(day):
    first = places(day(round_robin("ABCD", sport="squash")).make(courts=["1"]))
    second = day(swiss("AWXYZV", sport="squash"))
    placed = places(second.make(courts=["Court 1", "2"]))
    assert_apart(first | {name: (start, court[-1]) for name, (start, court) in placed.items()})
    answer = second.move(next(name for name in placed if "A" not in name), scheduled_for=at(0), court="1")
    assert [(each["cause"], each["other"]) for each in answer["clashes"]] == [("court", None)]


def test_another_sport_has_its_own_court_1(day):
    day(round_robin("ABCD", sport="tennis")).make(courts=["1"])
    assert list(places(day(swiss("WX", sport="squash")).make(courts=[1])).values()) == [(0, "1")]


def test_hours_may_differ_by_day_and_by_court(day):
    hours = [{"opens": at(0), "closes": at(70)}, {"opens": at(1440), "closes": at(1600), "courts": ["2"]}]
    placed = places(day(round_robin()).make(hours=hours))
    assert sorted(placed.values()) == [(0, "1"), (0, "2"), (40, "1"), (40, "2"), (1440, "2"), (1470, "2")]


def test_an_impossible_timetable_says_what_to_relax_and_changes_nothing(day):
    club = day(round_robin())
    before = club.make()
    refusal = str(club.make(422, courts=["1"], hours=[{"opens": at(0), "closes": at(180)}]))
    for way in ("open until Sat 4 May, 12:20", "add 1 court", "matches to 26 minutes", "rest to 0 minutes"):
        assert way in refusal
    assert (club.read(), Timetable.objects.get().courts) == (before, ["1", "2"])


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"courts": ["1", "court 1"]}, "twice"),
        ({"courts": [" "]}, "cannot be empty"),
        ({"match_minutes": 0}, "match_minutes"),
        ({"start": "9999-12-31T23:00:00-05:00"}, "year"),
        ({"hours": [{"opens": at(60), "closes": at(0)}]}, "end before"),
        ({"hours": [{"opens": at(0), "courts": ["9"]}]}, "not in the list"),
        ({"hours": [{"opens": at(-90), "closes": at(-30)}]}, "No court is open"),
    ],
)
def test_bad_wishes_are_refused_with_their_cause(day, changes, why):
    assert why in str(day(round_robin()).make(422, **changes))
    assert not Timetable.objects.exists()


def test_making_it_again_leaves_pinned_and_played_matches_alone(day):
    club = day(round_robin("ABCDE"))
    before = places(club.make())
    played, *_others, pinned = before
    club.win(*played.split("-"))
    club.move(pinned, scheduled_for=at(75), court="2", pinned=True)
    answer = club.make(courts=["1", "2", "3"])
    assert (places(answer)[played], places(answer)[pinned], answer["clashes"]) == (before[played], (75, "2"), [])
    assert_apart(places(answer))
    assert "still to be played" in str(club.move(played, 422, pinned=True))


def test_a_final_that_is_pinned_too_early_clashes_and_is_named(day):
    cup = day(bracket())
    cup.make()
    answer = cup.move("W2-1", scheduled_for=at(20), pinned=True)
    assert {each["cause"] for each in answer["clashes"] if each["of"] == "W2-1"} == {"order", "court"}
    assert "Winner of 1 – Winner of 2 is pinned too early" in str(cup.make(422))


def test_a_shift_moves_one_day_once_and_can_be_undone(day, clock):
    club = day(round_robin())
    club.make(hours=[{"opens": at(0), "closes": at(70)}, {"opens": at(1440)}])
    pinned = next(iter(places(club.read())))
    before = places(club.move(pinned, pinned=True))
    clock(-5)
    club.shift(20, key="late")
    answer = club.shift(20, key="late")
    moves = {name: start - before[name][0] for name, (start, _court) in places(answer).items()}
    assert moves == {name: 20 * (name != pinned and start < 70) for name, (start, _court) in before.items()}
    assert {each["cause"] for each in answer["clashes"]} == {"hours"}
    assert places(club.api.post(f"{club.address}/shift", method="delete")) == before
    club.api.post(f"{club.address}/shift", expects=409, method="delete")


def test_an_export_brings_its_timetable_and_pins_back(day, tmp_path):
    cup = day(bracket())
    cup.make(hours=[{"opens": at(0), "closes": at(600), "courts": ["2"]}])
    cup.move("W2-1", pinned=True)
    (tmp_path / "cup.json").write_text("".join(json_export(Competition.objects.get(slug="cup"))))
    call_command("import_matches", str(tmp_path / "cup.json"), "--competition", "copy", "--create", verbosity=0)
    copy = day(Competition.objects.get(slug="copy")).read()
    assert (places(copy), copy["ties"]) == (places(cup.read()), cup.read()["ties"])
    assert len({repr((each.courts, each.hours)) for each in Timetable.objects.all()}) == 1


def test_an_organiser_previews_saves_moves_shifts_and_removes(day, admin, clock):
    club = day(round_robin(sport="chess"))
    typed = {"courts": "1-2", "hours0-day": "2030-05-04", "hours0-opens": "09:00"}
    form = admin.visit(page_url(club.competition, "make_timetable"))
    assert "Boards" in form.text
    assert "add 1" in form.preview(typed | {"courts": "1", "hours0-closes": "11:00"}).text
    preview = form.preview(typed)
    assert "Play would end at 10:50" in preview.text
    digest = re.search(r'name="_save" value="(\w+)"', preview.html)[1]
    assert "differs from the one you saw" in preview.press(button_value=digest, match_minutes=40).text
    assert not Timetable.objects.exists()
    assert "has been saved" in preview.press(button_value=digest).text

    last = club.read()["items"][-1]["id"]
    moved = admin.visit(page_url(club.competition, "move_match", match=last)).press(starts_at_1="09:10")
    assert "It shares its court with" in moved.text
    clock(-30)
    shift = admin.visit(page_url(club.competition, "shift_day"))
    for _click in range(2):
        shift.press(minutes=15)
    assert minute(club.read()["items"][0]) == 15
    admin.visit(page_url(club.competition, "undo_shift")).press()
    assert minute(club.read()["items"][0]) == 0
    assert "Make a timetable" in admin.visit(page_url(club.competition, "remove_timetable")).press().text
    assert set(club.competition.fixtures.values_list("starts_at", "court")) == {(None, "")}
