"""Absence costs an Arena player only so much in one season."""

import pytest

from league.core.admin.pages import page_url
from league.core.queries.standings import Standings
from league.core.queries.verification import first_difference
from ratings.systems.base import NO_LIMIT
from tests.support.factories import day, play, ratings, season
from tests.support.forms import Organiser

pytestmark = pytest.mark.django_db


def fortnightly(**options):
    """Two equal friends draw once a fortnight for a year."""
    friends = season(system="arena", ends_on="2024-12-31", **options)
    for fortnight in range(26):
        play(friends, "Ada=Bo", at=day(14 * fortnight))
    return friends


def test_a_year_of_fortnightly_matches_costs_two_hundred(client):
    friends = fortnightly()
    assert ratings(friends) == {"Ada": 1300, "Bo": 1300}
    assert first_difference(friends) is None
    assert "at most 200 in the whole season" in client.get(f"{friends.get_absolute_url()}rules/").text


def test_the_table_is_ordered_by_what_is_left_of_the_limit():
    ladder = season(system="arena", ends_on="2024-12-31", return_matches=0)
    play(ladder, "Ada=Bo", at=day(0))
    play(ladder, "Ada=Bo", at=day(22))
    play(ladder, "Cy>Di", at=day(22))
    table = [(row.rank, row.player.name, row.rating) for row in Standings(ladder)[:4]]
    assert table == [(1, "Cy", 1315), (2, "Ada", 1300), (2, "Bo", 1300), (4, "Di", 1285)]


def test_a_backdated_match_gives_part_of_the_limit_back():
    ladder = season(system="arena", ends_on="2024-01-21", return_matches=0)
    play(ladder, "Ada=Bo", at=day(0))
    play(ladder, "Ada=Bo", at=day(20))
    play(ladder, "Ada=Bo", at=day(10))
    assert ratings(ladder) == {"Ada": 1440, "Bo": 1440}
    assert set(ladder.standings.values_list("decayed", flat=True)) == {60}


def test_a_season_without_a_limit_is_offered_one_with_a_preview(owner):
    friends, admin = fortnightly(decay_season_limit=NO_LIMIT), Organiser(owner)
    assert page_url(friends, "limit_decay") in admin.visit("/admin/").html
    shown = admin.visit(page_url(friends, "limit_decay"))
    assert "Most decay in a season no limit 200" in shown.text
    assert "Ada 0 → 1300" in shown.text
    assert ratings(friends)["Ada"] == 0
    assert page_url(friends, "limit_decay") not in shown.press().html
    assert ratings(friends)["Ada"] == 1300


def test_the_offer_can_be_declined(owner):
    friends, admin = fortnightly(decay_season_limit=NO_LIMIT), Organiser(owner)
    admin.visit(page_url(friends, "limit_decay")).press("_decline")
    assert page_url(friends, "limit_decay") not in admin.visit("/admin/").html
    assert ratings(friends)["Ada"] == 0
