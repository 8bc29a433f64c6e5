"""A merge does what its preview showed, or says why not."""

import pytest

from league.core.admin.pages import page_url
from league.core.services.competitions import change_options
from league.core.services.recalculation import catch_up
from league.merging.models import Merge
from league.merging.services.merges import merge_players
from ratings.errors import Outdated
from tests.support.factories import day, play, player, ratings, season


@pytest.fixture
def ladder(db):
    ladder = season()
    play(ladder, "Chris>B", at=day(1))
    play(ladder, "Chriss>C", at=day(2))
    return ladder


@pytest.fixture
def preview(admin, ladder):
    return admin.visit(page_url(Merge, "confirm", duplicate=player("Chriss").pk, survivor=player("Chris").pk))


def test_a_result_that_changes_the_numbers_stops_the_merge_until_they_are_seen(ladder, preview):
    play(ladder, "Chriss>D", at=day(3))
    again = preview.press()
    assert "A result has changed the numbers" in again.text
    assert "2 matches go to Chris" in again.text
    assert not Merge.objects.exists()
    again.press()
    assert f"Chris 1016 → {ratings(ladder)['Chris']}" in again.text


def test_what_changes_none_of_them_does_not(ladder, preview):
    play(season("other"), "X>Y")
    change_options(ladder, {"name": "Renamed"}, None)
    assert "has been merged" in preview.press().text


def test_a_busy_season_need_not_hold_it_up_for_ever(ladder, preview):
    play(ladder, "Chriss>D", at=day(3))
    again = preview.press()
    play(ladder, "Chriss>E", at=day(4))
    assert "has been merged" in again.press(button_value="regardless").text


def test_a_result_that_arrives_between_the_check_and_the_lock_is_noticed(ladder):
    seen = {ladder.pk: ladder.revision}
    play(ladder, "Chriss>D", at=day(3))
    with pytest.raises(Outdated):
        merge_players(player("Chriss"), player("Chris"), None, seen)


def test_an_undo_is_checked_in_the_same_way(admin, ladder):
    merge = merge_players(player("Chriss"), player("Chris"), None)
    catch_up(ladder)
    undo = admin.visit(page_url(merge))
    play(ladder, "Chris>D", at=day(3))
    assert "A result has changed the numbers" in undo.press().text
    assert Merge.objects.exists()


def test_a_refusal_stays_on_the_form_with_the_name_that_was_typed(admin, ladder):
    choose = admin.visit(page_url(Merge, "choose", player=player("Chris").pk))
    refused = choose.press(other="B")
    assert "are both in match" in refused.text
    assert refused.url == choose.url
    assert 'value="B"' in refused.html


def test_one_that_arises_after_the_preview_leads_back_to_that_form(ladder, preview):
    play(ladder, "Chris>Chriss", at=day(3))
    refused = preview.press()
    assert "are both in match" in refused.text
    assert refused.url == page_url(Merge, "choose", player=player("Chriss").pk)
