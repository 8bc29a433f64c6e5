import re
from collections import Counter

import pytest
from django.core.management import CommandError

from league.core.admin.pages import page_url
from league.core.models import Competition, Match, Player
from league.core.services.entrants import leave
from league.core.services.matches import Result, edit_match
from league.core.services.rules import change_settings, discipline_differences
from league.core.services.voids import void_matches
from league.tournaments.queries.nights import Night
from league.tournaments.services.draws import propose_draw
from league.tournaments.services.fixtures import enter_results
from ratings.errors import Refused
from tests.reporting.cast import report
from tests.support.api import Api
from tests.support.factories import play, player, season
from tests.tournaments.building import draw, entered, table
from tests.tournaments.test_files import bring, run, standings  # noqa: F401

pytestmark = pytest.mark.django_db


def night(names="ABCDE", fixtures="americano", **options):
    return entered("night", names, mode="championship", fixtures=fixtures, sport="padel", **options)


def games(competition):
    return [each.game for each in Night(competition).latest.engagements]


def play_round(competition):
    def scored(game):
        return Result([game.sides[0]._replace(score=15), game.sides[1]._replace(place=2, score=9)])

    enter_results(competition, {game.id: scored(game) for game in games(competition)}, None)
    return competition


def boxes(game, home, away):
    return {f"match{game.id}-home": home, f"match{game.id}-away": away}


def programme(competition):
    return [
        ([(each.game.court, each.home.name, each.away.name, each.score) for each in stage.engagements], stage.resting)
        for stage in Night(competition).stages
    ]


def here(competition):
    return "".join(sorted(Player.objects.get(pk=pk).name for pk in Night(competition).here))


def ticks(names):
    return [player(name).pk for name in names]


def test_drawn_by_a_program_everyone_partners_everyone_once_and_keeps_their_points(owner):
    api, partners, scored = Api(owner), Counter(), Counter()
    settings = {"mode": "championship", "fixtures": "americano", "sport": "padel", "courts": 2}
    api.post("/competitions", {"slug": "night", "name": "Night", "settings": settings}, 201)
    api.post("/competitions/night/entrants", {"players": [*"ABCDEFGH"]})
    for number in range(1, 8):
        matches = api.post("/competitions/night/draw")["items"]
        assert [(each["round"], each["court"]) for each in matches] == [(number, "1"), (number, "2")]
        for match in matches:
            pairs = [[each["name"] for each in side["players"]] for side in match["sides"]]
            sides = [
                {"players": pair, "score": score} for pair, score in zip(pairs, (8 + number, 16 - number), strict=True)
            ]
            api.report({"sides": sides}, slug="night")
            partners.update(map(frozenset, pairs))
            scored.update({name: side["score"] for side in sides for name in side["players"]})
    assert list(partners.values()) == [1] * 28
    rows = api.get("/competitions/night/standings")["items"]
    assert {row["name"]: row["points"] for row in rows} == scored
    assert [row["points"] for row in rows] == sorted(scored.values(), reverse=True)


def test_a_rest_earns_nothing_and_is_shown_to_everyone(client):
    competition = play_round(draw(night()))
    assert table(competition)[-1] == (None, "A", 0)
    for page in ("", "tv/"):
        assert all(text in client.get(f"/competitions/night/{page}").text for text in ("Court 1", "Resting: A"))
    assert "Rests" in client.get(f"/competitions/night/fixtures/?player={player('A').pk}").text
    shown = client.get("/competitions/night/").text
    assert "The order is by points per match" in shown
    assert "Forecast" not in shown
    for page in ("rules/", "cross-table/", "print/"):
        assert "bye" not in client.get(f"/competitions/night/{page}").text


def test_a_mexicano_is_drawn_from_the_table_once_the_scores_are_in():
    competition = draw(night("ABCDEFGH", "mexicano"))
    assert programme(competition)[0][0] == [("1", "A + D", "B + C", "v"), ("2", "E + H", "F + G", "v")]
    with pytest.raises(Refused, match="every match of this one has a final result"):
        propose_draw(competition)
    draw(play_round(competition))
    assert programme(competition)[1][0] == [("1", "A + H", "D + E", "v"), ("2", "B + G", "C + F", "v")]


def test_a_result_needs_points_and_a_voided_one_keeps_its_court():
    competition = draw(night("ABCDEFGH"))
    before, first = programme(competition), Match.objects.get(pk=games(competition)[0].id)
    with pytest.raises(Refused, match="give the points that each side scored"):
        edit_match(first, Result([first.sides[0], first.sides[1]._replace(place=2)]), None)
    void_matches(play_round(competition), [first.pk], None, "Wrong court")
    assert programme(competition)[0][0][0] == before[0][0][0]


def test_choosing_the_format_changes_the_scoring_and_leaves_the_discipline_alone():
    competition = night(fixtures="round_robin")
    for settings, part, total in (
        ({"fixtures": "mexicano"}, "", 24),
        ({"match_points": 32}, "", 32),
        ({"fixtures": "swiss"}, "set", 0),
    ):
        change_settings(competition, settings, None)
        competition.refresh_from_db()
        assert (competition.ruleset.scoring.part, competition.ruleset.scoring.total) == (part, total)
        assert (competition.discipline.scoring.part, discipline_differences(competition)) == ("set", [])


def test_teams_cannot_have_one():
    with pytest.raises(Refused, match="cannot be for teams"):
        propose_draw(night(entrants="teams"))


def test_whoever_leaves_stays_away_until_they_are_ticked_again(admin):
    competition = night("ABCDEF")
    page = admin.visit(page_url(competition, "night")).press(here=ticks("ABCDE")).press(button_value="start")
    assert [name for _rank, name, _points in table(competition)] == [*"ABCDE"]
    page = page.press(values=boxes(*games(competition), 12, 12), here=ticks("ABCD"), names="G\nh")
    assert "New to the roster: G, h." in page.text
    page = page.press(button_value="start")
    assert here(competition) == "ABCDGh"
    page = page.press(values=boxes(*games(competition), 20, 4), names="e").press(button_value="start")
    assert here(competition) == "ABCDEGh"
    page.press(here=ticks("BCDEGh")).press(button_value="take_back")
    assert (len(programme(competition)), here(competition)) == (2, "BCDEGh")


def test_a_round_starts_only_as_it_was_shown_and_only_once(admin):
    competition = night()
    page = admin.visit(page_url(competition, "night")).press(button_value="start", here=ticks("ABCD"))
    assert "Check the new draw" in page.text
    assert programme(competition) == []
    page.press(button_value="start")
    assert "out of date" in page.press(button_value="start").text
    assert len(programme(competition)) == 1
    assert (
        "from 4 to 200 players, and it has 3"
        in admin.visit(page.url + "?ahead=1")
        .press(here=ticks("ABC"))
        .press(values=boxes(*games(competition), 13, 11))
        .text
    )


def test_a_score_that_does_not_add_up_is_queried_and_a_late_one_overwrites_nothing(admin):
    competition = draw(night())
    [game], page = games(competition), admin.visit(page_url(competition, "night"))
    queried = page.press(values=boxes(game, 15, 10), names="Guest")
    assert "That makes 25 points, and a match has 24" in queried.text
    assert "Guest" in queried.html
    assert here(competition) == "ABCDE"
    page.press(values=boxes(game, 15, 9))
    assert "You entered 9–15, but this match had been settled" in page.press(values=boxes(game, 9, 15)).text
    assert programme(competition)[0][0][0][3] == "15–9"


def test_a_score_that_a_player_reported_is_confirmed_on_the_same_page(admin):
    competition = draw(night("ABCD"))
    match = report(competition, "A", "A+B>C+D", (14, 10))
    page = admin.visit(page_url(competition, "night"))
    assert "Start round 2" not in page.text
    [version] = re.findall(r'-confirm" value="(\d+)"', page.html)
    assert "Start round 2" in page.press(values={f"match{match.pk}-confirm": version}).text


def test_the_night_can_go_on_without_a_score_which_can_come_later(admin):
    competition = draw(night())
    [late], address = games(competition), page_url(competition, "night")
    page = admin.visit(address + "?ahead=1").press(button_value="start")
    assert "Start round 3" in page.press(values=boxes(*games(competition), 14, 10)).text
    admin.visit(address + "?round=1").press(values=boxes(late, 1, 23))
    assert [courts[0][3] for courts, _resting in programme(competition)] == ["1–23", "14–10"]


def test_only_newcomers_are_offered_as_guests_and_they_take_no_rank_in_the_ladder(admin):
    play(ladder := season(), "B>C")
    competition = play_round(draw(night("BCDE", counts_for="ladder")))
    page = admin.visit(page_url(competition, "night"))
    assert "Select a valid choice" in page.press(button_value="finish", guests=ticks("B")).text
    assert "The night has finished" in page.press(button_value="finish", guests=ticks("E")).text
    assert [name for rank, name, _rating in table(ladder) if not rank] == ["E"]
    assert all(rank for rank, _name, _points in table(competition))
    assert "correct" in run("verify", "night")


def test_an_export_keeps_the_night_whole(admin, bring):  # noqa: F811
    competition = play_round(draw(night("ABCDEFGHI", courts=2, match_points=32)))
    admin.visit(page_url(competition, "night")).press(here=ticks("ABCDEFGH"), names="J\nK").press(button_value="start")
    export = run("export_matches", "night", "--format", "json")
    bring(export, "copy", "--create")
    copy = Competition.objects.get(slug="copy")
    assert (programme(copy), here(copy), standings("copy")) == (
        programme(competition),
        "ABCDEFGHJK",
        standings("night"),
    )
    assert copy.ruleset.scoring == competition.ruleset.scoring
    assert programme(draw(play_round(copy))) == programme(draw(play_round(competition)))
    with pytest.raises(CommandError, match="do not fit this competition's format"):
        bring(export.replace("americano", "swiss"), "damaged", "--create")


def test_a_night_can_go_by_total_points(client, admin):
    competition = play_round(draw(night(rank_by="points")))
    assert [(rank, points) for rank, _name, points in table(competition)] == [(1, 15), (1, 15), (3, 9), (3, 9), (5, 0)]
    assert "per match" not in client.get("/competitions/night/").text.lower()
    assert "Per match" not in admin.visit(page_url(competition, "night")).text


def test_nobody_wins_a_match_that_someone_left(client):
    competition = draw(night())
    leave(competition, [player("B")], None)
    [match] = Night(competition).latest.engagements
    assert (match.home.won, match.away.won) == (False, False)
    assert "Called off" in client.get("/competitions/night/").text
