"""A tournament's forms, sent twice, from a page that is out of date, or contradicting themselves."""

import re

import pytest

from league.core.admin.pages import page_url
from league.core.models import Competition, Match
from league.core.services.voids import void_matches
from league.tournaments.models import Ruling
from league.tournaments.queries.state import Tournament
from league.tournaments.services.draws import take_back_draw
from league.tournaments.services.rulings import make_rulings, withdrawal
from tests.support.factories import play, player
from tests.support.forms import Organiser
from tests.tournaments.building import at_node, bracket, draw, entered, play_round, round_robin, swiss, table, waiting

pytestmark = pytest.mark.django_db


@pytest.fixture
def admin(owner):
    return Organiser(owner)


def score(match, home, away, **more):
    return {f"match{match}-{name}": value for name, value in {"home": home, "away": away, **more}.items()}


def scores(competition):
    return [[side.score for side in game.sides] for game in Tournament(competition).games if not game.is_scheduled]


@pytest.mark.parametrize(("home", "away", "winner"), [(0, 8, "1"), (8, 0, "draw"), (3, 0, "home_forfeited")])
def test_a_score_that_contradicts_the_winner_is_asked_about(admin, home, away, winner):
    groups = round_robin("AB")
    [game] = Tournament(groups).games
    asked = admin.visit(page_url(groups, "results")).press(values=score(game.id, home, away, winner=winner))
    assert ("Which is meant?" in asked.text, scores(groups)) == (True, [])
    asked.press(values=re.findall(r'name="(match\d+-both_right)" value="(\w+)"', asked.html))
    assert scores(groups) == [[home, away]]


def test_the_second_of_two_tabs_is_shown_the_result_that_is_there_and_keeps_the_rest(admin):
    groups = round_robin()
    one, two = (game.id for game in Tournament(groups).games[:2])
    first, second = (admin.visit(page_url(groups, "results")) for _tab in range(2))
    first.press(values=score(one, 2, 1))
    again = second.press(values=score(one, 1, 2) | score(two, 5, 0))
    assert "You entered 1–2, but this match had been settled" in again.text
    assert scores(groups) == [[2, 1]]
    again.press()
    assert scores(groups) == [[2, 1], [5, 0]]


def test_results_that_are_sent_twice_are_saved_once_and_without_complaint(admin):
    cup = bracket("AB", elimination="double")
    play_round(cup)
    page, typed = admin.visit(page_url(cup, "results")), score(at_node(cup, "F").pk, 1, 2)
    page.url += "?round=2"
    page.press(values=typed)
    assert "The results have been saved" in page.press(values=typed).text
    assert at_node(cup, "R").status == "scheduled"


def test_a_page_for_a_round_that_has_ended_is_shown_its_results(admin):
    groups = round_robin("ABC")
    first, second = (admin.visit(page_url(groups, "results")) for _ in "12")
    match = Match.objects.get(competition=groups, fixture__round=1).pk
    first.press(values=score(match, 2, 1))
    assert "The results have been saved" in first.press(values=score(match, 2, 1)).text
    assert "You entered 0–3, but this match had been settled" in second.press(values=score(match, 0, 3)).text


def test_a_result_is_saved_though_its_match_has_left_the_page(admin):
    cup = bracket(elimination="double")
    play_round(cup)
    page, losers = admin.visit(page_url(cup, "results")), at_node(cup, "L1-1")
    page.url = page_url(cup, "results", round=1)
    page.press(values=score(losers.pk, 2, 0))
    assert at_node(cup, "L1-1").status == "final"


def test_a_result_for_a_match_that_is_gone_saves_nothing(admin):
    cup = bracket()
    play_round(cup)
    page, typed = admin.visit(page_url(cup, "results")), score(at_node(cup, "W2-1").pk, 2, 0)
    void_matches(cup, [at_node(cup, "W1-1").pk], None)
    play(cup, "D>A")
    assert "voided or drawn again" in page.press(values=typed).text
    assert waiting(cup) == ["D-B"]


def test_a_draw_that_is_sent_twice_says_that_it_stands(admin):
    night = entered("night", "ABCD", mode="championship", fixtures="swiss")
    page = admin.visit(page_url(night, "draw"))
    page.press()
    assert "published already" in page.press().text
    assert Match.objects.count() == 2


def test_an_old_page_does_not_take_back_a_newer_draw(admin):
    groups = round_robin()
    page = admin.visit(page_url(groups, "take_back_draw"))
    take_back_draw(groups, 1, None)
    draw(groups)
    assert "out of date" in page.press().text
    assert len(waiting(groups)) == 6


def test_an_old_page_does_not_overwrite_the_entrants(admin):
    cup = entered("cup", "ABC", mode="bracket")
    first, second = (admin.visit(page_url(cup, "field")) for _tab in range(2))
    first.press(names="A\nB")
    assert "out of date" in second.press(names="C\nB\nA").text
    assert cup.entrants.count() == 2


@pytest.mark.parametrize("button_value", ["", "regardless"])
def test_points_are_not_deducted_twice_unasked(admin, button_value):
    groups = round_robin()
    first, second = (admin.visit(page_url(groups, "deduct")).preview(player="B", points=3, why="Late") for _ in "12")
    first.press(button_value=button_value)
    assert "It was saved the first time" in first.press(button_value=button_value).text
    assert "B, Points deducted: 3" in second.press(button_value=button_value).text
    assert table(groups)[-1] == (4, "B", -3)


def test_taking_back_a_ruling_twice_says_so(admin):
    groups = round_robin()
    make_rulings(groups, withdrawal(player("A"), "annul"), None)
    page = admin.visit(page_url(groups, "take_back_ruling", ruling=Ruling.objects.get().pk))
    page.press()
    assert "taken back already" in page.press().text


def test_only_what_can_be_done_is_offered(admin):
    groups = round_robin("ABC")
    play(groups, "A>B", [1, 0])
    make_rulings(groups, withdrawal(player("C"), "annul"), None)
    assert "drawing of lots" not in admin.visit(page_url(groups)).text
    for name in ("withdraw_entrant", "deduct"):
        assert re.findall(r'<option value="(\w)"', admin.visit(page_url(groups, name)).html) == ["A", "B"]


def test_play_offs_that_are_sent_twice_are_held_once(admin):
    groups = round_robin()
    play_round(groups)
    page = admin.visit(page_url(groups, "play_offs"))
    page.press()
    assert "has play-offs already" in page.press().text
    assert Competition.objects.count() == 2


@pytest.mark.parametrize("name", ["finish", "next_season"])
def test_finishing_a_swiss_early_warns(admin, name):
    night = swiss("ABCDEF", swiss_rounds=5)
    play_round(night)
    assert "It has only reached round 1 of 5" in admin.visit(page_url(night, name)).text


def test_an_unfinished_bracket_has_nobody_first(admin):
    cup = bracket()
    play(cup, "A>D")
    text = admin.visit(page_url(cup, "finish")).text
    assert "Still in A Still in B Still in C 3 D" in text
    assert ("Enter results" in text, "reported results" in text) == (True, False)
