from urllib.parse import urlsplit

from playwright.sync_api import expect

from league.core.services.players import save_player
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import play, player, season


def test_an_organiser_invites_a_player_who_joins_on_a_phone(open_page, live_server, owner):
    play(season("darts", visibility="private"), "Ada>Bob")
    ada = player("Ada")
    ada.name = "<b>Ada</b> 🎯"
    save_player(ada, None)
    desk, phone = open_page(), open_page(width=360)

    def check(page):
        page.wait_for_load_state()
        assert_fits(page)
        assert_accessible(page)

    desk.goto(f"{live_server.url}/admin/")
    check(desk)
    desk.get_by_label("Username or email").fill("owner")
    desk.get_by_label("Password").fill("correct horse battery")
    desk.get_by_role("button", name="Sign in").click()
    desk.get_by_role("link", name="Darts").click()
    desk.get_by_role("link", name="Invite someone").click()
    desk.get_by_label("Player:").fill("<b>ada</b> 🎯")
    desk.get_by_role("button", name="Make the invitation").click()
    link = desk.get_by_label("The link").input_value()

    phone.goto(live_server.url + urlsplit(link).path)
    expect(phone.get_by_role("heading", name="Play as <b>Ada</b> 🎯")).to_be_visible()
    check(phone)
    phone.get_by_role("link", name="Create an account").click()
    check(phone)
    phone.get_by_label("Username").fill("ada")
    phone.get_by_label("Password").fill("a long enough phrase")
    phone.get_by_role("button", name="Create the account").click()
    expect(phone.get_by_role("heading", name="Darts")).to_be_visible()
    phone.get_by_role("link", name="Account").click()
    expect(phone.get_by_role("link", name="<b>Ada</b> 🎯")).to_be_visible()
    check(phone)
    phone.get_by_role("button", name="Sign out").click()
    assert phone.goto(f"{live_server.url}/competitions/darts/").status == 404
