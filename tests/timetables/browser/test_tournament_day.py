"""A club's tournament day, on the organiser's phone and on the wall's screen."""

from playwright.sync_api import expect

from league.core.admin.pages import page_url
from tests.support.browser import assert_accessible, assert_fits
from tests.tournaments.building import round_robin

NAMES = ["Ada Lovelace", "Bob Marley", "Cy Twombly", "Diana Konstantinopoulou", "Eve Arnold", "Fay Wray"]


def test_a_day_is_timetabled_on_a_phone_and_followed_on_the_wall(phone, owner, day, clock):
    club = day(round_robin(NAMES))
    page = phone(owner, page_url(club.competition))
    page.get_by_role("link", name="Make a timetable").click()
    page.get_by_label("From").first.fill("09:00")
    page.get_by_role("button", name="See the timetable").click()
    expect(page.get_by_role("heading", name="Play would end at")).to_be_in_viewport()
    assert_fits(page)
    page.get_by_role("button", name="Save this timetable").click()
    expect(page.get_by_text("The timetable has been saved.")).to_be_visible()
    assert_fits(page)

    clock(0)
    page.get_by_role("link", name="Now and next").click()
    expect(page.locator(".court.busy")).to_have_count(2)
    assert_fits(page)
    assert_accessible(page)

    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(page.url.replace("courts/", "tv/"))
    expect(page.locator(".court.busy")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
