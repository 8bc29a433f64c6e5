"""A player has one open case, which survives appeals, merges, new seasons and pages that are out of date."""

import pytest
from django.contrib.auth.models import User

from league.core.admin.pages import page_url
from league.core.models import Player
from league.core.services.recalculation import catch_up
from league.core.services.seasons import next_season
from league.fair_play.admin.cases import open_cases_url
from league.fair_play.models import FairPlayCase, Sanction
from league.fair_play.queries.accuracy import tuning_of
from league.fair_play.queries.cases import cases_for
from league.fair_play.queries.restrictions import settings_of
from league.fair_play.services.penalties import deduct_points
from league.fair_play.services.policy import hand_fair_play_back
from league.fair_play.services.verdicts import appeal_sanction, close_case, decide_sanction
from league.merging.services.merges import merge_players, unmerge_players
from ratings.errors import Outdated
from tests.fair_play.cast import case_on, sanction
from tests.reporting.cast import account
from tests.support.factories import play, player, ratings
from tests.support.forms import Organiser


def statuses():
    return list(FairPlayCase.objects.order_by("pk").values_list("status", flat=True))


def test_an_appeal_in_a_closed_case_waits_beside_a_newer_one_without_opening_it(ladder, staff):
    play(ladder, "Ada>Bo")
    held = sanction(ladder, "Ada", 1)
    close_case(held.case, "upheld", staff)
    case_on(ladder, "Ada")
    appeal_sanction(held, account("Ada"), "Not me")
    assert statuses() == ["upheld", "open"]
    assert "Appeal waiting" in Organiser(staff).visit(open_cases_url()).text
    decide_sanction(held, "rejected", staff)
    assert "1 fair play case is open" in Organiser(staff).visit("/admin/").text


def test_a_second_case_cannot_give_a_tier_that_is_in_force(ladder, staff):
    close_case(sanction(ladder, "Ada", 2).case, "upheld", staff)
    with pytest.raises(Outdated, match="in force already"):
        sanction(ladder, "Ada", 2)


def test_merged_players_share_one_case_until_the_merge_is_undone(ladder, staff):
    held, other = sanction(ladder, "Twin", 1), case_on(ladder, "Ada")
    merge = merge_players(player("Twin"), player("Ada"), None)
    assert statuses() == ["joined", "open"]
    page = Organiser(staff).visit(page_url(held.case))
    assert page.url == page_url(other)
    assert "Tier 1: soft" in page.text
    unmerge_players(merge, None)
    assert statuses() == ["open", "open"]


def test_dismissing_that_case_undoes_what_both_did(ladder, staff):
    play(ladder, "Twin>Bo")
    before = ratings(ladder)["Twin"]
    held, other = sanction(ladder, "Twin", 1), case_on(ladder, "Ada")
    deduct_points(held.case, 100, "Cheating", staff)
    merge_players(player("Twin"), player("Ada"), None)
    close_case(other, "dismissed", staff)
    assert statuses() == ["dismissed", "dismissed"]
    assert not Sanction.objects.deserved().exists()
    assert ratings(ladder)["Ada"] == before


def test_tuning_counts_sanctions_and_players_over_the_same_seasons(ladder, staff):
    for pair in "A>B", "C>D", "E>F", "G>H":
        play(ladder, pair)
    for name in "ABCDE":
        decide_sanction(sanction(ladder, name, 1), "overturned", staff)
    catch_up(ladder)
    following = next_season(ladder, "next", {}, None)
    assert tuning_of(following, settings_of(following)).false_positives == (5, 8)
    play(following, "A>Newcomer")
    assert "(5 of 9)" in Organiser(staff).visit(page_url(following, "fair_play")).text
    assert "moved on to the next season" in Organiser(staff).visit(page_url(ladder, "fair_play")).text


@pytest.mark.parametrize(
    ("name", "typed"), [("open_case", {"player": "Ada"}), ("fair_play_mode", {"mode": "off"}), ("fair_play_shadow", {})]
)
def test_a_form_of_last_season_changes_nothing_there(ladder, staff, name, typed):
    play(ladder, "Ada>Bo")
    page = Organiser(staff).visit(page_url(ladder, name))
    next_season(ladder, "next", {}, None)
    assert "moved on to the next season" in page.press(**typed).text


def test_deleting_a_season_that_was_started_by_mistake_loses_no_case(ladder, staff):
    play(ladder, "Ada>Bo")
    earlier = sanction(ladder, "Ada", 1)
    later = sanction(following := next_season(ladder, "next", {}, None), "Bo", 1)
    hand_fair_play_back(following, ladder)
    following.delete()
    assert ladder.fair_play_cases.count() == 2
    assert set(Sanction.objects.holding_in([ladder])) == {earlier, later}


def test_a_form_for_a_case_that_was_closed_meanwhile_keeps_what_was_typed(ladder, staff):
    page = Organiser(staff).visit(page_url(case := case_on(ladder, "Ada"), "sanction"))
    close_case(case, "dismissed", staff)
    refused = page.press(reason="A long story")
    assert "This case has been closed" in refused.text
    assert "A long story" in refused.html
    assert not Sanction.objects.exists()


def test_an_appeal_is_not_answered_from_a_page_that_did_not_show_it(ladder, staff):
    play(ladder, "Ada>Bo")
    held = sanction(ladder, "Ada", 1)
    page = Organiser(staff).visit(page_url(held.case, "decide", sanction=held.pk))
    appeal_sanction(held, account("Ada"), "It is my sister's phone")
    assert "“Appeal waiting” has changed to “It is my sister's phone”" in page.press(decision="reinstated").text
    assert Sanction.objects.in_force().exists()


def test_an_appeal_that_comes_too_late_is_not_thrown_away(ladder, staff):
    play(ladder, "Ada>Bo")
    held = sanction(ladder, "Ada", 1)
    page = Organiser(account("Ada")).visit(f"/fair-play/{held.pk}/appeal/")
    decide_sanction(held, "reinstated", staff)
    refused = page.press(reason="A long story")
    assert "This sanction has ended" in refused.text
    assert "A long story" in refused.text


def test_an_administrator_sees_their_own_case_only_if_there_is_no_other(ladder, owner):
    case = case_on(ladder, "Ada")
    Player.objects.filter(name="Ada").update(user=owner)
    assert list(cases_for(owner)) == [case]
    User.objects.create_superuser("colleague")
    assert list(cases_for(owner)) == []
