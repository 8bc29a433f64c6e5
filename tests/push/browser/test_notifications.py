"""The browser's own subscribing is replaced, because it would call a real push service."""

import json

import pytest
from playwright.sync_api import expect

from league.push.models import Subscription
from tests.push.conftest import PAGE
from tests.reporting.cast import account
from tests.support.browser import assert_accessible, assert_fits

pytestmark = pytest.mark.django_db(transaction=True)

STAND_IN = """{
  const { endpoint, public_key: p256dh, auth_secret: auth } = %s;
  const made = { endpoint, toJSON: () => ({ keys: { p256dh, auth } }), unsubscribe: () => localStorage.clear() };
  PushManager.prototype.subscribe = async () => (localStorage.on = "yes") && made;
  PushManager.prototype.getSubscription = async () => (localStorage.on ? made : null);
}"""
# Asking for the list while a notification is still being shown makes Chromium forget it.
WATCH = """() => {
  const show = registration.showNotification.bind(registration);
  self.shown = new Promise((resolve, reject) => {
    registration.showNotification = (...details) => show(...details).then(resolve, reject);
    setTimeout(reject, 20_000);
  });
}"""
SHOWN = "async () => (await (await navigator.serviceWorker.ready).getNotifications()).map(it => [it.title, it.data])"


def test_a_test_message_reaches_the_service_worker_and_signing_out_takes_it_away(phone, service, live_server):
    page = phone(account("Ada"), "/accounts/", service_workers="allow", permissions=["notifications"])
    page.add_init_script(STAND_IN % json.dumps(service.subscription("phone")))
    devtools, workers = page.context.new_cdp_session(page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", lambda news: workers.extend(news["registrations"]))
    devtools.send("ServiceWorker.enable")
    page.get_by_role("link", name="Turn notifications on or off").click()
    page.get_by_role("button", name="Turn on notifications").click()
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_text("The test is on its way")).to_be_visible()
    expect(page.get_by_text("On", exact=True)).to_be_visible()
    assert_fits(page)
    assert_accessible(page)

    [told] = service.received()
    push = {"origin": live_server.url, "registrationId": workers[-1]["registrationId"], "data": told.content}
    [worker] = page.context.service_workers
    worker.evaluate(WATCH)
    devtools.send("ServiceWorker.deliverPushMessage", push)
    worker.evaluate("self.shown")
    assert page.evaluate(SHOWN) == [["A test", "/accounts/"]]

    page.goto(f"{live_server.url}/accounts/")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Sign in").first).to_be_visible()
    assert (page.evaluate(SHOWN), Subscription.objects.count()) == ([], 0)


def test_the_page_says_why_it_cannot_work(phone, settings):
    page = phone(account("Ada"), PAGE, permissions=[], has_touch=True)
    expect(page.get_by_text("are blocked")).to_be_visible()
    page.add_init_script("delete window.PushManager; navigator.standalone = false")
    page.reload()
    expect(page.get_by_text("Add to Home Screen")).to_be_visible()
    settings.SITE_URL = "http://192.168.1.5:8000"
    page.reload()
    expect(page.get_by_text("starts with https")).to_be_visible()
    expect(page.get_by_role("button", name="Turn on notifications")).to_be_hidden()
