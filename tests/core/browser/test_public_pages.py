import pytest
from playwright.sync_api import expect

from league.core.models import Event
from league.core.services.matches import record_match
from league.core.services.voids import void_matches
from ratings.events import Statistics
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import play, player, result, season
from tests.support.html import addresses

pytestmark = pytest.mark.django_db(transaction=True)

LONG = "Wolfeschlegelsteinhausenbergerdorff" * 2


def test_every_page_fits_a_phone_and_passes_axe(open_page, live_server):
    arena, league = season(system="arena", placement_matches=2, name=LONG), season("league", system="margin")
    play(league, "Ants>Bees", (3, 0))
    void_matches(arena, [record_match(arena, result(arena, "Cy>Di"), None, Event.Status.REPORTED).pk], None)
    record_match(arena, result(arena, "Cy>Di"), None, Event.Status.REPORTED)
    play(arena, f"Ada+{LONG}=Cy+שרה 🏓")
    play(arena, f"{LONG}>שרה 🏓", (11, 9), statistics={player(LONG).pk: Statistics(kd=2)})
    pages = addresses(arena)
    del pages["standings-csv"]

    page = open_page(width=360)
    others = ("/", "/competitions/", "/nowhere/", f"{pages['standings']}?provisional=1", addresses(league)["rules"])
    for address in (*pages.values(), *others):
        page.goto(live_server.url + address)
        assert_fits(page)
        assert_accessible(page)


def test_a_visitor_searches_as_they_type_and_finds_out_why(open_page, live_server):
    play(season(), "Ada>Bob", (6, 4))
    page = open_page()
    page.goto(live_server.url)
    page.get_by_role("link", name="Ladder", exact=True).click()
    page.wait_for_load_state()
    page.get_by_label("Find a name").press_sequentially("bo")
    expect(page.get_by_role("rowheader")).to_have_count(1)
    expect(page.get_by_label("Find a name")).to_be_focused()

    page.get_by_role("link", name="Bob").click()
    expect(page.get_by_role("img", name="Rating from 1000")).to_be_visible()
    page.get_by_role("link", name="Match of").click()
    expect(page.get_by_role("heading", name="Why did Bob get −19?")).to_be_visible()


def test_two_players_can_be_compared_without_javascript(browser, live_server):
    play(season(), "Ada>Bob")
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{live_server.url}/competitions/ladder/head-to-head/")
        page.get_by_label("Find a name").fill("ada")
        page.get_by_label("Find a name").press("Enter")
        page.wait_for_url("**/?q=ada")
        page.get_by_role("link", name="Ada").click()
        page.get_by_role("link", name="Bob").click()
        expect(page.get_by_text("54.6%")).to_be_visible()


def test_the_tv_view_picks_up_a_result_by_itself_and_fits_the_screen(open_page, live_server, monkeypatch):
    monkeypatch.setattr("league.core.views.standings.TV_SECONDS", 1)
    monkeypatch.setattr("league.core.views.standings.TV_SCREENS", 1)
    ladder = season()
    page = open_page(1920, 1080)
    page.goto(f"{live_server.url}/competitions/ladder/tv/")
    expect(page.get_by_text("No results yet")).to_be_visible()

    for number in range(6):
        play(ladder, f"{LONG} {number}>Bob {number}")
    expect(page.get_by_role("listitem")).to_have_count(6)
    expect(page.get_by_role("rowheader")).to_have_count(10)
    assert page.evaluate("document.documentElement.scrollHeight") <= 1080
    assert_fits(page)
