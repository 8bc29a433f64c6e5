"""A club's cup in a real browser, from pasting the names to a champion."""

import re

import pytest
from playwright.sync_api import expect

from league.core.admin.pages import page_url
from league.core.models import Competition, LedgerRow
from league.reporting.services.reports import replace_reporting_link
from league.tournaments.queries.state import Tournament
from tests.support.browser import assert_accessible, assert_fits
from tests.tournaments.building import at_node, bracket, round_robin, waiting

NAMES = ["Ada", "Bob", "Cy", "Di", "Eve", "Fay", "Gus", "Hal", "Ivy", "Jo", "Kit"]


@pytest.fixture
def page(open_page, live_server, owner, client):
    client.force_login(owner)
    page = open_page()
    cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}
    page.context.add_cookies([cookie])
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def begin(page, site, name, kind):
    page.goto(site + page_url(Competition, "add"))
    page.get_by_label("Name:", exact=True).fill(name)
    page.get_by_label("What do you play?").select_option("Something else")
    page.get_by_label("Game or sport").fill("Darts")
    page.get_by_label("Public: anyone").check()
    page.get_by_role("radio", name=re.compile(f"^{kind}")).check()
    expect(page.get_by_text("Rating system:")).to_be_hidden()


def enter_round(page):
    """Whoever is earlier in the alphabet wins."""
    for row in page.locator(".fixture-rows > li:has(input)").all():
        home, away = (row.locator(side).inner_text() for side in (".home", ".away"))
        row.get_by_label(f"Score of {min(home, away)}").fill("2")
        row.get_by_label(f"Score of {max(home, away)}").fill("0")
    press(page, "Save the results")
    expect(page.get_by_text("The results have been saved.")).to_be_visible()


def play_out(page):
    while page.get_by_role("button", name="Save the results").count():
        enter_round(page)


def test_eleven_entrants_go_from_groups_to_a_double_elimination_champion(page, open_page, live_server):
    site = live_server.url
    begin(page, site, "Groups", "League")
    expect(page.get_by_label("Groups:")).to_be_hidden()
    page.get_by_label("Who plays whom").select_option("round_robin")
    page.get_by_label("Groups:").fill("3")
    press(page, "Create it")
    page.get_by_label("Names:").fill("\n".join(NAMES))
    assert_accessible(page)
    press(page, "Save the entrants")
    expect(page.get_by_text("Ada, Fay, Gus")).to_be_visible()
    assert_accessible(page)
    press(page, "Publish the draw")
    page.get_by_text("Forfeit, or no score").first.click()
    assert_accessible(page)
    play_out(page)

    follow(page, "Hold play-offs")
    page.get_by_label("Elimination:").select_option("double")
    press(page, "See the draw")
    expect(page.locator(".bracket .tie")).to_have_count(11)
    assert_accessible(page)
    press(page, "Publish the draw")
    cup = Competition.objects.get(slug="groups-play-offs")
    while not cup.fixtures.filter(node="W3-1", event__status="final").exists():
        enter_round(page)

    page.get_by_role("link", name="Winners' semi-finals").click()
    page.get_by_role("link", name=re.compile("^Correct.*Ada")).click()
    for side, score in enumerate(reversed([each.score for each in at_node(cup, "W2-1").sides]), 1):
        page.locator(f"[name=side{side}-score]").fill(str(score))
    press(page, "See who would move")
    expect(page.locator(".undone")).to_contain_text("Ada beat Bob 2–0")
    press(page, "Save the correction")
    expect(page.get_by_role("button", name="Save the results")).to_be_visible()
    play_out(page)
    follow(page, "Finish it")
    press(page, "Finish the season")

    # Ada came back through the losers' half, and so had to win the final twice.
    assert Tournament(cup).knockout.bracket.ties["R"].has_result
    assert (cup.final_places.count(), LedgerRow.objects.count()) == (6, 0)
    phone = open_page(360, 740)
    phone.goto(site + cup.get_absolute_url())
    expect(phone.get_by_text("Ada is the champion")).to_be_visible()
    phone.locator("a.entrant", has_text="Ada").first.click()
    expect(phone.locator(".trail rect")).to_have_count(
        len(Tournament(cup).knockout.bracket.path(cup.final_places.get(rank=1).player_id))
    )
    assert_accessible(phone)
    assert_fits(phone)
    for tab in ("", "fixtures/", "cross-table/", "rules/", "print/"):
        phone.goto(f"{site}/competitions/groups/{tab}")
        assert_fits(phone)
        if tab in ("", "cross-table/"):
            assert_accessible(phone)


def test_a_fixture_is_reported_by_qr_code_and_confirmed_from_its_round(page, open_page, live_server, owner):
    groups = round_robin(NAMES[:4])
    replace_reporting_link(groups, owner)
    groups.refresh_from_db()
    first = waiting(groups)[0]
    phone = open_page(360, 740)
    phone.goto(f"{live_server.url}/report/{groups.report_token}/")
    assert_accessible(phone)
    follow(phone, "Report")
    for box, score in zip(phone.locator(".side input[type=text]").all(), "31", strict=True):
        box.fill(score)
    expect(phone.locator(".changes")).to_contain_text("+3")
    press(phone, "Send the result")
    expect(phone.get_by_role("link", name="Report", exact=True)).to_have_count(5)
    assert first not in waiting(groups)

    page.set_viewport_size({"width": 360, "height": 740})
    for name in ("schedule", "deduct", "withdraw_entrant", "lots", "results"):
        page.goto(live_server.url + page_url(groups, name))
        assert_accessible(page)
        assert_fits(page)
    page.get_by_role("checkbox", name=re.compile("^Confirm")).check()
    press(page, "Save the results")
    expect(page.get_by_text("The results have been saved.")).to_be_visible()
    assert groups.events.filter(status="final").count() == 1


def test_two_tabs_on_a_round_lose_nothing_and_ask_about_a_contradiction(page, live_server):
    groups, other = round_robin(NAMES[:4]), page.context.new_page()
    for tab, typed in ((page, ["2", "1"]), (other, ["1", "2", "3", "0"])):
        tab.goto(live_server.url + page_url(groups, "results"))
        for box, score in zip(tab.locator(".score input").all(), typed, strict=False):
            box.fill(score)
    other.get_by_text("Forfeit, or no score").last.click()
    other.get_by_label("Who won?").last.select_option("home_forfeited")
    press(page, "Save the results")
    expect(page.get_by_text("The results have been saved.")).to_be_visible()
    press(other, "Save the results")
    expect(other.get_by_text("You entered 1–2, but this match had been settled")).to_be_visible()
    other.get_by_label("Both are right").check()
    press(other, "Save the results")
    expect(other.get_by_text("The results have been saved.")).to_be_visible()
    assert [[side.score for side in game.sides] for game in Tournament(groups).games[:2]] == [[2, 1], [3, 0]]


def test_a_bracket_is_whole_on_a_laptop_and_its_calendar_address_can_be_copied_and_replaced(page, live_server):
    cup = bracket([f"Player {number}" for number in range(16)], elimination="double", visibility="private")
    page.goto(live_server.url + cup.get_absolute_url())
    assert page.locator(".bracket").evaluate(
        "it => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight"
    )
    page.set_viewport_size({"width": 360, "height": 740})
    follow(page, "Fixtures")
    assert_fits(page)
    address = page.get_by_label("Address of the calendar")
    old = address.input_value()
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    press(page, "Replace the address")
    expect(address).not_to_have_value(old)
