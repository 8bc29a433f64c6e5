"""Each sport's scores on the page of a round's results."""

import pytest
from django.conf import settings

from league.core.admin.pages import page_url
from league.core.models import Match
from league.core.rules.notation import write_line
from league.tournaments.queries.state import Tournament
from tests.support.forms import Fields, sets
from tests.tournaments.building import bracket, round_robin

pytestmark = pytest.mark.django_db


def typed(game, line="", **more):
    return {f"match{game.id}-{name}": value for name, value in sets(line, ("home_", "away_"), **more).items()}


def stored(game):
    match = Match.objects.get(pk=game.id)
    line = write_line(match.sides, match.competition.ruleset.scoring)
    return line, [side.place for side in match.sides], match.outcome.name


def test_a_round_takes_sets_and_a_retirement_and_says_what_a_late_page_held(admin):
    league = round_robin(sport="tennis")
    one, two = Tournament(league).games[:2]
    page, late = (admin.visit(page_url(league, "results")) for _tab in range(2))
    refused = page.press(values=typed(one, "7-6 6-0", tiebreak1="5") | typed(two, "6-4 6-4 0-6"))
    assert "after the match was won" in refused.text
    refused.press(values=typed(two, "6-4 2-1 -", winner="away_forfeited"))
    assert stored(one) == ("7–6(5) 6–0", [1, 2], "Normal")
    assert stored(two)[:2] == ("6–4 2–1", [1, 2])
    assert "You entered 6–1 6–1, but" in late.press(values=typed(one, "6-1 6-1")).text


def test_penalties_decide_a_knockout_and_a_game_of_chess_takes_one_tap(admin):
    cup, club = bracket("AB", sport="football"), round_robin("AB", sport="chess")
    [final], [game] = Tournament(cup).games, Tournament(club).games
    shoot_out = typed(final, home=1, away=1, home_penalties=3, away_penalties=4)
    admin.visit(page_url(cup, "results")).press(values=shoot_out)
    admin.visit(page_url(club, "results")).press(values=typed(game, winner="draw"))
    assert (stored(final)[:2], stored(game)[:2]) == (("1–1 (3–4 pens)", [2, 1]), ("½–½", [1, 1]))


def test_a_large_round_of_sets_has_pages_that_django_accepts(admin):
    cup = bracket([f"P{number}" for number in range(128)], sport="table_tennis")
    page = admin.visit(page_url(cup, "results"))
    assert "Page 2" in page.text
    assert len(Fields(page.html).values) < settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
