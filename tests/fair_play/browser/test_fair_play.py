from random import Random

import pytest
from django.test import Client
from playwright.sync_api import expect

from league.core.models import Competition
from league.fair_play import demo
from tests.reporting.cast import account, organiser
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import player

pytestmark = pytest.mark.django_db(transaction=True)


def check(page):
    assert_fits(page)
    assert_accessible(page)


def test_a_second_account_is_reported_appeals_and_is_reinstated(open_page, live_server):
    def visit(user, address):
        page = open_page(width=360, height=740)
        (client := Client()).force_login(user)
        page.context.add_cookies(
            [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
        )
        page.goto(live_server.url + address)
        return page

    demo.build(Random(1))
    season, suspect = Competition.objects.get(), player(demo.SECOND_ACCOUNT)

    rival = visit(account("Kestrel"), suspect.get_absolute_url())
    rival.get_by_role("link", name="Report this player").click()
    rival.get_by_role("checkbox").first.check()
    rival.get_by_label("What did you notice?").fill("Plays exactly like Nightjar.")
    check(rival)
    rival.get_by_role("button", name="Send the report").click()
    expect(rival.get_by_text("The organisers will look into it")).to_be_visible()

    accused = visit(account(suspect.name), "/inbox/")
    accused.get_by_role("link", name="fair play notice").click()
    expect(accused.get_by_text("Signs of a second account")).to_be_visible()
    check(accused)
    accused.get_by_role("link", name="Appeal").click()
    accused.get_by_label("Why should it be lifted?").fill("Nightjar is my sister, and we share a computer.")
    accused.get_by_role("button", name="Send the appeal").click()

    staff = visit(organiser(season), "/admin/")
    staff.get_by_role("link", name="Review").click()
    expect(staff.get_by_text("Trading wins")).to_have_count(2)
    staff.get_by_role("link", name=suspect.name).click()
    expect(staff.get_by_text("Plays exactly like Nightjar.")).to_be_visible()
    check(staff)
    staff.get_by_role("link", name="Answer the appeal").click()
    staff.get_by_label("Reinstate").check()
    staff.get_by_label("Phone").check()
    staff.get_by_role("button", name="Decide").click()
    staff.goto(f"{live_server.url}/admin/league/competition/{season.pk}/fair-play/")
    check(staff)

    accused.reload()
    expect(accused.get_by_text("0 of 50")).to_be_visible()
    check(accused)
