"""An administrator on a phone saves a webhook while the disk is full, in a real browser."""

import errno

from playwright.sync_api import expect

from league.core.admin.pages import page_url
from league.infra.db import diagnosis
from league.webhooks import admin
from league.webhooks.models import Webhook
from tests.support.browser import assert_fits


def test_a_form_that_met_a_full_disk_is_sent_again_by_reloading(open_page, live_server, owner, client, monkeypatch):
    def run_out_of_space(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(diagnosis, "_full_until", [0])
    client.force_login(owner)
    phone = open_page(320, 740)
    phone.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
    )
    phone.goto(live_server.url + page_url(Webhook, "add"))
    phone.get_by_label("Name").fill("Scoreboard")
    phone.get_by_label("Format").select_option("json")
    phone.get_by_label("Address").fill("https://hooks.example/scores")
    with monkeypatch.context() as patch:
        patch.setattr(admin, "save_webhook", run_out_of_space)
        phone.locator("[name=_save]").click()
        expect(phone.get_by_text("disk is full")).to_be_visible()

    phone.reload()
    expect(phone.get_by_text(Webhook.objects.get(name="Scoreboard").secret)).to_be_visible()
    assert_fits(phone)
