"""Decay and absence stop when play closes, whatever staff do afterwards."""

from datetime import UTC, date, datetime

import pytest

from league.core.queries.standings import Standings, table_on
from league.core.services.adjustments import adjust_rating
from league.core.services.recalculation import catch_up
from league.core.services.seasons import finish_competition, reopen_competition
from tests.support.factories import day, play, player, ratings, season

pytestmark = pytest.mark.django_db


def table(competition):
    return [(row.rank, row.player.name, row.rating) for row in Standings(competition)]


@pytest.fixture
def reopened():
    """Finished long ago, when A had been idle for 10 days and C for 9."""
    arena = season(system="arena", inactive_days=30)
    play(arena, "A>B", at=day(0))
    play(arena, "C>D", at=day(1))
    adjust_rating(arena, player("A"), 15, "Bonus", None, day(1))
    finish_competition(arena, None, at=day(10))
    reopen_competition(arena, None)
    return arena


ARCHIVED = [(1, "A", 1500), (2, "C", 1495), (3, "D", 1465), (4, "B", 1455)]


def test_reopening_and_finishing_again_gives_the_same_places(reopened):
    assert table(reopened) == ARCHIVED
    catch_up(reopened)
    assert table(reopened) == ARCHIVED
    finish_competition(reopened, None)
    assert (table(reopened), reopened.finished_at) == (ARCHIVED, day(10))


def test_corrections_leave_a_reopened_seasons_clock_stopped(reopened):
    play(reopened, "E>F", at=day(9))
    adjust_rating(reopened, player("B"), -5, "Late", None)
    assert ratings(reopened) == {"A": 1500, "B": 1450, "C": 1495, "D": 1465, "E": 1515, "F": 1485}


def test_a_new_match_sets_a_reopened_seasons_clock_going(reopened):
    play(reopened, "E>F")
    assert ratings(reopened)["A"] == 1530 - 200


def test_nobody_decays_or_becomes_absent_after_the_last_day():
    arena = season(system="arena", inactive_days=30, ends_on=day(10).date())
    play(arena, "A>B", at=day(0))
    assert table(arena) == [(1, "A", 1485), (2, "B", 1455)]
    finish_competition(arena, None)
    assert table(arena) == [(1, "A", 1485), (2, "B", 1455)]


def test_a_day_includes_the_hour_that_repeats_before_midnight(settings):
    settings.TIME_ZONE = "America/Santiago"
    ladder = season()
    play(ladder, "A>B", at=datetime(2024, 4, 7, 3, 30, tzinfo=UTC))
    assert [row.rating for row in table_on(ladder, date(2024, 4, 6))] == [1016, 984]
