"""Pages show nothing that is empty, out of place or unexplained."""

from datetime import UTC, datetime

import pytest
from django.utils.formats import date_format

from league.core.admin.pages import page_url
from league.core.models import Discipline
from league.core.queries.previews import match_changes
from league.core.services.competitions import set_tiers
from league.core.services.disciplines import save_discipline
from league.core.services.matches import propose_match
from league.core.services.seasons import finish_competition
from ratings.errors import Refused
from tests.support.factories import day, play, result, season
from tests.support.forms import Organiser, sides

pytestmark = pytest.mark.django_db


def test_without_tiers_there_is_no_tier_column_and_placement_still_shows(client):
    play(ladder := season(placement_matches=3), "A>B")
    assert ">Tier<" in client.get(ladder.get_absolute_url()).text
    set_tiers(ladder, [], None)
    page = client.get(ladder.get_absolute_url()).text
    assert (">Tier<" in page, page.count("1 of first 3 matches")) == (False, 2)


def test_only_a_site_with_nothing_on_it_is_taken_for_a_new_one(client):
    assert "Just installed" in client.get("/").text
    finish_competition(season(), None)
    assert "Just installed" not in client.get("/").text


def test_a_site_with_an_administrator_is_not_new(client, owner):
    assert "Just installed" not in client.get("/").text


def test_a_time_can_end_a_sentence():
    assert date_format(datetime(2025, 3, 1, 9, 5, tzinfo=UTC), "DATETIME_FORMAT") == "1 Mar 2025, 09:05"


def test_a_discipline_cannot_differ_from_another_only_in_case():
    pool = save_discipline(Discipline(name="pool"), None)
    with pytest.raises(Refused, match="called Pool already"):
        save_discipline(Discipline(name="Pool"), None)
    pool.name = "Pool"
    assert save_discipline(pool, None).name == "Pool"


def test_a_win_that_ends_a_comeback_says_why_it_costs_points(owner):
    arena = season(system="arena", return_matches=2, decay_per_day=0)
    play(arena, "A=B", at=day(0))
    play(arena, "C>A", at=day(20))
    play(arena, "D>E", at=day(20))
    [own, _other] = match_changes(propose_match(arena, result(arena, "A>E", at=day(21))))
    assert (own.before, own.from_match, own.comeback, own.after) == (1478, 23, -5, 1496)
    form = Organiser(owner).visit(page_url(arena, "enter_match"))
    shown = form.preview(sides("A", "E", scores=[1, 0], played_at_0="2024-01-22"))
    assert "the match itself gives +23" in shown.text
    assert "which gives -5." in shown.text
