"""An organiser's work in a real browser."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from league.accounts.services import create_setup_link
from league.core.admin.pages import page_url
from league.core.models import AuditEntry, Competition, Match, Recalculation
from league.core.services.recalculation import catch_up
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import day, play, player, season

PASSWORD = "correct horse battery"


@pytest.fixture
def signed_in(open_page, live_server, owner, client):
    client.force_login(owner)
    page = open_page()
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
    )
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def standing(page, name):
    return page.get_by_role("row").filter(has=page.get_by_role("link", name=name, exact=True))


def test_a_newcomer_gets_from_the_first_run_link_to_the_standings_on_a_phone(open_page, live_server):
    page = open_page(360, 740)
    page.goto(live_server.url + urlsplit(create_setup_link()).path)
    page.get_by_label("Username").fill("olive")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    press(page, "Create account")

    follow(page, "Create a competition")
    page.get_by_label("Name:", exact=True).fill("Office darts")
    page.get_by_label("What do you play?").select_option("Something else")
    page.get_by_label("Game or sport").fill("Darts")
    page.get_by_label("Public: anyone").check()
    expect(page.get_by_text("Rating settings (Elo)")).to_be_visible()
    expect(page.get_by_text("Rating settings (Arena)")).to_be_hidden()
    press(page, "Create it")

    follow(page, "Enter a match")
    for side, name, score in (("Side 1", "Ada", "6"), ("Side 2", "Bob", "4")):
        page.get_by_role("group", name=side).get_by_label("Player").fill(name)
        page.get_by_role("group", name=side).get_by_label("Score").fill(score)
    press(page, "Add Ada, Bob")
    expect(page.get_by_role("row", name="Ada")).to_contain_text("1000 → 1038")
    assert not Match.objects.exists()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    press(page, "Save the match")
    follow(page, "See the standings")
    expect(standing(page, "Ada")).to_contain_text("1038")
    expect(standing(page, "Bob")).to_contain_text("962")


def test_a_discipline_changes_nothing_until_propagated_and_then_gives_the_previewed_numbers(
    signed_in, open_page, live_server
):
    ladder, page, visitor = season(), signed_in, open_page()
    for number, text in enumerate(["Ada>Bob", "Bob>Cy", "Cy>Ada"]):
        play(ladder, text, at=day(number))

    def expect_standings(ratings):
        visitor.goto(live_server.url + ladder.get_absolute_url())
        for name, rating in ratings.items():
            expect(standing(visitor, name)).to_contain_text(rating)

    page.goto(live_server.url + page_url(ladder.discipline))
    page.locator("[name=outcome_types-0-multiplier]").fill("3")
    press(page, "Save")
    follow(page, "See who would move")
    before = {"Ada": "998", "Bob": "1001", "Cy": "1001"}
    expect_standings(before)

    previewed = {
        name: page.get_by_role("row", name=name).locator("td").first.inner_text().split()[-1] for name in before
    }
    assert all(previewed[name] != before[name] for name in before)
    press(page, "Propagate")
    expect(page.get_by_role("progressbar")).to_be_visible()
    catch_up(ladder)
    expect(page.get_by_role("progressbar")).to_be_hidden()
    expect_standings(previewed)


def test_doubles_are_entered_with_suggested_names_and_a_live_preview(signed_in, live_server):
    ladder, page = season(), signed_in
    lineups = {"Side 1": ("Ada", "Bob"), "Side 2": ("Cy", "Dee")}
    page.goto(live_server.url + page_url(ladder, "enter_match"))
    for side, names in lineups.items():
        group = page.get_by_role("group", name=side)
        group.get_by_role("button", name="Add a teammate").click()
        for slot, name in enumerate(names):
            group.get_by_label("Player").nth(slot).fill(player(name).name)
    page.get_by_label("Player").first.fill("ad")
    expect(page.locator("#names option")).to_have_text(["Ada"])
    page.get_by_label("Player").first.fill("Ada")
    page.get_by_role("radio", name="Side 2").check()
    expect(page.get_by_role("row", name="Dee")).to_contain_text("+16")
    page.get_by_label("Player").first.press("Enter")
    expect(page.get_by_role("link", name="Cy + Dee beat Ada + Bob")).to_be_visible()


def test_the_admin_is_accessible_and_fits_a_phone(signed_in, live_server):
    ladder, page = season(name="Thursday evening ladder"), signed_in
    play(ladder, "Ada>Bob", (3, 1), at=day(1))
    match = play(ladder, "Bob>Cy", (3, 2), at=day(0))
    page.set_viewport_size({"width": 360, "height": 740})
    urls = ["/admin/", page_url(Competition, "add"), page_url(ladder, "void", match=match.pk)]
    urls += [page_url(each) for each in (ladder, ladder.discipline, match, player("Ada"))]
    urls += [page_url(model, "changelist") for model in (Match, Recalculation, AuditEntry)]
    for url in urls:
        page.goto(live_server.url + url)
        assert_accessible(page)
        assert_fits(page)
