import re

import pytest

from league.core.services.seasons import start_competition
from tests.support.factories import play, season
from tests.support.html import words

pytestmark = pytest.mark.django_db


def podium(client, competition, **query):
    markup = client.get(competition.get_absolute_url(), query).text
    return [words(each) for each in re.findall(r'<div class="place-\d">(.*?)</div>', markup, re.DOTALL)]


def ladder_after(*results, **options):
    ladder = season(**options)
    for each in results:
        play(ladder, each)
    return ladder


def test_the_first_three_stand_on_a_podium(client):
    ladder = ladder_after("Ada>Bob", "Ada>Cy", "Bob>Di")
    assert [each.split()[:2] for each in podium(client, ladder)] == [["1", "Ada"], ["2", "Bob"], ["3", "Cy"]]


def test_those_who_tie_share_a_step(client):
    assert [each[0] for each in podium(client, ladder_after("Ada>Bob", "Cy>Di"))] == ["1", "1", "3", "3"]


def test_nobody_is_picked_from_a_tie_that_is_too_large_to_show(client):
    assert not podium(client, ladder_after("Ada>Bob", "Cy=Di", "Eve=Fay"))


def test_the_unranked_do_not_fill_a_podium(client):
    assert not podium(client, ladder_after("Ada>Bob", "Ada>Cy", "Bob>Di", placement_matches=2))


@pytest.mark.parametrize("query", [{"q": "a"}, {"provisional": 1}])
def test_only_the_whole_official_table_has_one(client, query):
    ladder = ladder_after("Ada>Bart", "Ada>Cat", "Bart>Dan")
    assert podium(client, ladder)
    assert not podium(client, ladder, **query)


def test_a_league_has_one_once_it_has_three_entrants(client):
    league = start_competition("league", {"mode": "championship", "visibility": "public"}, None)
    play(league, "Ada>Bob", (2, 0))
    assert not podium(client, league)
    play(league, "Bob>Cy", (1, 0))
    assert podium(client, league) == ["1 Ada 3", "2 Bob 3", "3 Cy 0"]


def test_chess_points_are_written_with_halves_as_in_the_table(client):
    league = start_competition("league", {"mode": "championship", "sport": "chess", "visibility": "public"}, None)
    play(league, "Ada>Bob", (1, 0))
    play(league, "Ada=Cy", (0.5, 0.5))
    assert podium(client, league) == ["1 Ada 1½", "2 Cy ½", "3 Bob 0"]
    assert "Ada 1½" in words(client.get("/").text)
