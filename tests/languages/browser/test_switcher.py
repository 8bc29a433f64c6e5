from playwright.sync_api import expect

from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import season


def test_one_tap_in_the_footer_changes_the_language_of_the_same_page(phone, live_server):
    address = season().get_absolute_url()
    page = phone(None, address, locale="de-CH")
    expect(page.locator("html")).to_have_attribute("lang", "de")
    page.get_by_role("link", name="Français").click()
    expect(page.locator("html")).to_have_attribute("lang", "fr")
    assert page.url == live_server.url + address
    expect(page.get_by_role("link", name="English")).to_be_visible()
    page.get_by_role("link", name="Français").click()
    expect(page.get_by_role("button", name="Français")).to_have_attribute("aria-current", "true")
    assert_accessible(page)
    assert_fits(page)
