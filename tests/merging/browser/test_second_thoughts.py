"""Staff undo a mistaken case, and choose what goes with an erased name, in a real browser."""

import pytest
from django.test import Client
from playwright.sync_api import expect

from league.core.admin.pages import page_url
from league.core.services.adjustments import adjust_rating
from league.fair_play.services.penalties import deduct_points, void_offenders_matches
from league.merging.models import Merge
from tests.fair_play.cast import guarded_season, sanction
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import play, player, ratings, season

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def visit(open_page, live_server, owner):
    def visit(address):
        page = open_page(width=390, height=800)
        (client := Client()).force_login(owner)
        page.context.add_cookies(
            [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
        )
        page.goto(live_server.url + address)
        return page

    return visit


def test_dismissing_a_case_gives_back_what_stays_ticked(visit, owner):
    ladder = guarded_season()
    play(ladder, "Ada>Bo")
    case = sanction(ladder, "Ada", 1).case
    void_offenders_matches(case, None, "Arranged", owner)
    deduct_points(case, 100, "Cheating", owner)

    page = visit(page_url(case, "close"))
    expect(page.get_by_label("100 points taken")).to_be_hidden()
    page.get_by_label("Dismissed").check()
    page.get_by_label("100 points taken").uncheck()
    assert_fits(page)
    assert_accessible(page)
    page.get_by_role("button", name="Close it").click()
    expect(page.get_by_role("heading", name="Who would move")).to_be_visible()
    expect(page.get_by_label("100 points taken")).not_to_be_checked()
    assert_fits(page)
    page.get_by_role("button", name="Close it").click()
    expect(page.get_by_text("The case has been closed")).to_be_visible()
    assert ratings(ladder) == {"Ada": 916, "Bo": 984}


def test_anonymising_rewords_what_is_ticked(visit):
    ladder = season()
    play(ladder, "Will>Will Harris")
    adjust_rating(ladder, player("Will Harris"), -5, "Will Harris was late for Will; he will be warned", None)
    will = player("Will")

    page = visit(page_url(Merge, "anonymise", player=will.pk))
    page.get_by_role("checkbox").nth(1).check()
    assert_fits(page)
    assert_accessible(page)
    page.get_by_role("button", name="Anonymise for good").click()
    expect(page.get_by_text("2 items were not ticked")).to_be_visible()
    reason = ladder.events.get(kind="adjustment").reason
    assert reason == f"Will Harris was late for Anonymous {will.pk}; he will be warned"


def test_a_merge_waits_until_changed_numbers_have_been_seen(visit):
    ladder = season()
    play(ladder, "Chris>B")
    play(ladder, "Chriss>C")
    page = visit(page_url(Merge, "confirm", duplicate=player("Chriss").pk, survivor=player("Chris").pk))
    play(ladder, "Chriss>D")
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_text("A result has changed the numbers")).to_be_visible()
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_text("Chriss has been merged into Chris")).to_be_visible()
