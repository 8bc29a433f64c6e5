from playwright.sync_api import expect

from tests.accounts.visitors import PASSWORD
from tests.support.browser import assert_accessible, assert_fits

DEVICE = {"protocol": "ctap2", "transport": "internal", "hasUserVerification": True, "isUserVerified": True}


def test_a_new_administrator_is_led_to_add_a_passkey_and_signs_in_with_it(open_page, live_server, owner, required):
    page, site = open_page(width=360), live_server.url.replace("127.0.0.1", "localhost")
    browser = page.context.new_cdp_session(page)
    browser.send("WebAuthn.enable")
    device = browser.send("WebAuthn.addVirtualAuthenticator", {"options": DEVICE})

    def arrive(heading):
        expect(page.get_by_role("heading", name=heading, level=1)).to_be_visible()
        page.wait_for_load_state()
        assert_fits(page)
        assert_accessible(page)

    def give_password():
        page.context.clear_cookies()
        page.goto(f"{site}/admin/")
        page.get_by_label("Username or email").fill("owner")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()

    give_password()
    arrive("Two-factor sign-in")
    page.get_by_role("link", name="Add a passkey").click()
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Continue").click()
    arrive("Add a passkey")
    page.get_by_role("button", name="Add the passkey").click()
    arrive("Your recovery codes")
    code = page.locator(".recovery-codes li").first.inner_text()

    give_password()
    arrive("One more step")
    page.get_by_role("button", name="Use a passkey").click()
    expect(page).to_have_url(f"{site}/admin/")

    browser.send("WebAuthn.clearCredentials", device)
    give_password()
    page.wait_for_load_state()
    page.get_by_role("button", name="Use a passkey").click()
    expect(page.get_by_text("The passkey did not work")).to_be_visible()
    page.get_by_label("Code").fill(code)
    page.get_by_role("button", name="Sign in").click()
    expect(page).to_have_url(f"{site}/admin/")
