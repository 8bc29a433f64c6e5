"""The change from one season to the next, in a real browser."""

from playwright.sync_api import expect

from league.core.admin.pages import page_url
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import day, play, season

LONG = "Wolfeschlegelsteinhausenbergerdorff" * 2


def test_a_new_season_is_previewed_started_once_and_shared_by_one_link(open_page, live_server, owner, client):
    office = season("office", name="Office 2026", visibility="private", placement_matches=2)
    for number, text in enumerate([f"{LONG}>Bo", f"{LONG}>Bo", "Cy>Bo"]):
        play(office, text, at=day(number))
    spectator, organiser = open_page(), open_page(390)
    spectator.goto(f"{live_server.url}/view/{office.view_token}/")
    client.force_login(owner)
    cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}
    organiser.context.add_cookies([cookie])
    other_tab = organiser.context.new_page()
    start = {"role": "button", "name": "Start the next season"}

    for tab in organiser, other_tab:
        tab.goto(live_server.url + page_url(office, "next_season"))
    organiser.get_by_label("Players keep part").check()
    organiser.get_by_role(**start).click()
    expect(organiser.get_by_role("heading", name="Not carried over: 1")).to_be_visible()
    assert_fits(organiser)
    assert_accessible(organiser)
    organiser.get_by_role(**start).click()
    expect(organiser.get_by_role("heading", name="Office 2027")).to_be_visible()
    other_tab.get_by_label("Name:", exact=True).fill("Another")
    other_tab.get_by_role(**start).click()
    expect(other_tab.get_by_text("has been started already")).to_be_visible()

    spectator.goto(live_server.url)
    spectator.get_by_role("link", name="Office 2027").click()
    organiser.goto(live_server.url + page_url(office, "view_link"))
    organiser.get_by_role("button", name="Replace the link").click()
    expect(organiser.get_by_text("This is the new link")).to_be_visible()
    assert spectator.reload().status == 404
