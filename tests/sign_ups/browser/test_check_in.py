import pytest
from playwright.sync_api import expect

from league.core.admin.pages import page_url
from league.sign_ups.services.organising import change_sign_up
from tests.sign_ups.people import field, link, phones, signing_up
from tests.support.browser import assert_accessible, assert_fits

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_newcomer_joins_and_a_tick_made_offline_arrives_later(phone, owner):
    swiss = signing_up(owner)
    phones(swiss, "Bob")
    page = phone(None, link(swiss))
    page.get_by_label("Your name").fill("Ada")
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_text("You are in.")).to_be_visible()
    assert_accessible(page)
    assert_fits(page)

    change_sign_up(swiss, {"checks_in": True}, owner)
    page = phone(owner, page_url(swiss, "sign_up"))
    tick = page.get_by_role("button", name="Ada is here")
    page.context.set_offline(True)
    tick.click()
    expect(page.get_by_text("You are offline.")).to_be_visible()
    page.context.set_offline(False)
    expect(tick).to_have_attribute("aria-pressed", "true")
    assert_fits(page)
    assert field(swiss) == ["Ada"]
