from league.core.models import ApiToken
from tests.reporting.cast import account
from tests.support.api import Api


def test_a_user_makes_a_token_tries_it_in_the_docs_and_revokes_it(open_page, live_server, owner):
    from playwright.sync_api import expect

    page = open_page(360)
    page.goto(f"{live_server.url}/accounts/")
    page.locator("[name=login]").fill("owner")
    page.locator("[name=password]").fill("correct horse battery")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("Password").fill("correct horse battery")
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("What it is for").fill("<b>Bot</b>")
    page.get_by_role("button", name="Make the token").click()
    secret = page.get_by_label("Your new token").input_value()
    expect(page.get_by_text("<b>Bot</b>")).to_be_visible()

    docs = open_page()
    docs.goto(f"{live_server.url}/api/v1/docs")
    docs.get_by_role("button", name="Authorize").click()
    docs.locator(".modal-ux input").fill(secret)
    docs.get_by_role("button", name="Apply credentials").click()
    docs.locator(".close-modal").click()
    docs.locator("[data-path='/api/v1/me']").click()
    docs.get_by_role("button", name="Try it out").click()
    docs.get_by_role("button", name="Execute").click()
    expect(docs.locator(".live-responses-table")).to_contain_text('"owner"')

    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("The token has been revoked.")).to_be_visible()
    assert page.request.get(f"{live_server.url}/api/v1/me", headers={"Authorization": f"Bearer {secret}"}).status == 401


def test_nobody_but_an_administrator_revokes_anothers_token(db, client, owner):
    ada, token = Api(account("Ada")), ApiToken.objects.get()
    client.force_login(account("Bob"))
    assert client.post(f"/accounts/tokens/{token.pk}/revoke/").status_code == 404
    ada.get("/me")
    client.force_login(owner)
    client.post(f"/admin/league/apitoken/{token.pk}/delete/", {"post": "yes"})
    ada.get("/me", 401)
