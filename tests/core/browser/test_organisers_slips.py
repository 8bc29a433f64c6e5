"""An organiser's slips, in a real browser."""

import pytest
from playwright.sync_api import expect

from league.core.admin.pages import page_url
from league.core.models import Match
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import day, play, player, season


@pytest.fixture
def page(open_page, live_server, owner, client):
    client.force_login(owner)
    page = open_page(390, 844)
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
    )
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_contradicted_score_is_asked_about_and_a_date_alone_is_kept(page, live_server):
    player("Ada"), player("Bob")
    page.goto(live_server.url + page_url(season(), "enter_match"))
    for side, name, score in (("Side 1", "Ada", "0"), ("Side 2", "Bob", "8")):
        page.get_by_role("group", name=side).get_by_label("Player").fill(name)
        page.get_by_role("group", name=side).get_by_label("Score").fill(score)
    page.get_by_label("When").fill("2024-01-05")
    page.get_by_role("radio", name="Side 1").check()
    expect(page.get_by_text("The score says that Bob won 8–0")).to_be_visible()
    assert_accessible(page)
    assert_fits(page)

    page.get_by_label("Both are right").check()
    expect(page.get_by_role("heading", name="Rating changes")).to_be_visible()
    expect(page.get_by_label("Both are right")).to_be_checked()
    press(page, "Save the match")
    expect(page.get_by_text("The match has been saved")).to_be_visible()
    assert str(Match.objects.get().played_on) == "2024-01-05"


def test_an_old_tab_does_not_make_a_private_competition_public(page, live_server):
    ladder, other = season(), page.context.new_page()
    for tab in (page, other):
        tab.goto(live_server.url + page_url(ladder, "options"))
    other.locator("[name=visibility]").select_option("private")
    press(other, "Save")
    expect(other.get_by_text("The options have been saved")).to_be_visible()

    page.get_by_label("Name:", exact=True).fill("Renamed")
    press(page, "Save")
    expect(page.get_by_text("This page was out of date")).to_be_visible()
    expect(page.locator("[name=visibility]")).to_have_value("private")
    press(page, "Save")
    expect(page.get_by_text("The options have been saved")).to_be_visible()
    ladder.refresh_from_db()
    assert (ladder.name, ladder.is_public) == ("Renamed", False)


def test_a_void_is_taken_back_from_the_list(page, live_server):
    ladder = season()
    match = play(ladder, "Ada>Bob", (10, 4), day(0))
    page.goto(live_server.url + page_url(Match, "changelist", competition=ladder.pk))
    page.get_by_label("Ada beat Bob").check()
    press(page, "Void those ticked…")
    press(page, "Void this match")
    expect(page.get_by_role("link", name="Undo")).to_be_visible()
    assert_accessible(page)

    page.get_by_label("Ada beat Bob").check()
    press(page, "Restore those ticked…")
    assert_fits(page)
    press(page, "Restore this match")
    expect(page.get_by_text("1 match has been restored")).to_be_visible()
    match.refresh_from_db()
    assert match.counts
