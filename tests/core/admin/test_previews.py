from datetime import UTC, datetime

from league.core.admin.pages import page_url
from league.core.models import Match
from tests.support.factories import day, play, player, season
from tests.support.forms import sides


def test_voiding_under_margin_does_not_show_the_match_as_if_it_were_being_played(admin):
    league = season(system="margin")
    match = play(league, "A>B", (3, 1), at=day(0))
    play(league, "A>B", (3, 1), at=day(1))
    text = admin.visit(page_url(league, "void", match=match.pk)).text
    assert "A 1585 → 1536" in text
    assert "1500 → 1549" not in text


def test_a_match_can_be_dated_in_the_hour_that_repeats_when_the_clocks_go_back(admin, settings):
    settings.TIME_ZONE = "Europe/London"
    values = sides(player("A").name, player("B").name, winner="1", played_at_0="2024-10-27", played_at_1="01:30")
    admin.visit(page_url(season(), "enter_match")).preview(values).press()
    assert Match.objects.get().at == datetime(2024, 10, 27, 0, 30, tzinfo=UTC)


def test_an_adjustment_is_shown_against_the_rating_in_the_standings_after_decay(admin):
    play(arena := season(system="arena"), "A>B", at=day(0))
    text = admin.visit(page_url(arena, "adjust")).preview(player="A", amount=-20, reason="Late").text
    assert "A 1315 → 1295" in text
    assert "1515" not in text
