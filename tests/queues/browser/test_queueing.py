import pytest
from django.test import Client
from playwright.sync_api import expect

from league.core.models import Match
from league.queues.services.timers import run_queues
from tests.queues.cast import queue_for, waiting
from tests.reporting.cast import account
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import ratings, season

pytestmark = pytest.mark.django_db(transaction=True)
# The pages poll, and the machine may be busy.
PATIENCE = 30_000


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def sees(page, text):
    expect(page.get_by_text(text)).to_be_visible(timeout=PATIENCE)


def test_four_players_go_from_joining_to_a_rated_match_with_one_decline(open_page, live_server, settings):
    settings.SITE_URL = live_server.url
    ladder = season()
    queue_for(ladder, settings={"accept_seconds": 600})

    def phone(name):
        (client := Client()).force_login(account(name))
        page, cookie = open_page(width=360, height=740), settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": cookie, "value": client.cookies[cookie].value, "url": live_server.url}])
        # As in a hidden tab, where the page's own timers all but stop.
        page.add_init_script("{ const set = setTimeout; setTimeout = (f, ms) => set(f, ms >= 1000 ? 60000 : ms); }")
        page.goto(f"{live_server.url}/competitions/ladder/queues/")
        return page

    ada, bob, cy, eve = map(phone, ("Ada", "Bob", "Cy", "Eve"))
    press(ada, "Start a party")
    bob.goto(ada.get_by_label("Link to this party").input_value())
    press(bob, "Join the party")
    sees(ada, "Bob")
    press(ada, "Start searching")
    sees(bob, "Waiting for 2 more players.")
    sees(bob, "±150")
    assert_fits(bob)
    assert_accessible(bob)
    for page in (cy, eve):
        press(page, "Join the queue")

    run_queues()
    sees(eve, "Match found!")
    assert_accessible(eve)
    eve.set_viewport_size({"width": 1280, "height": 740})
    assert min(name.bounding_box()["width"] for name in eve.locator(".seats .grow").all()) > 120
    sees(ada, "Match found!")
    press(ada, "Accept")
    press(eve, "Decline")
    sees(eve, "Sitting out")
    sees(ada, "You have kept your waiting time.")
    assert waiting() == ["Ada", "Bob", "Cy"]
    eve.close()

    press(di := phone("Di"), "Join the queue")
    run_queues()
    for page in (ada, bob, cy, di):
        sees(page, "Match found!")
        press(page, "Accept")
    sees(ada, "Game on")
    assert_fits(ada)
    ada.get_by_role("link", name="Report the result").click()
    ada.get_by_label("Score", exact=True).first.fill("10")
    ada.get_by_label("Score", exact=True).last.fill("6")
    expect(ada.locator(".changes .change")).to_have_count(4, timeout=PATIENCE)
    expect(ada.locator(".htmx-request, .htmx-settling, .htmx-added")).to_have_count(0)
    ada.get_by_role("button", name="Send the result").click()

    sees(ada, "Same teams again?")
    sees(cy, "Same teams again?")
    cy.get_by_role("link", name="Check the result").click()
    sees(cy, "Unconfirmed")
    expect(cy.get_by_role("heading", name="Statistics")).to_have_count(0)
    press(cy, "Confirm")
    rated = ratings(ladder)
    assert Match.objects.get().status == "final"
    assert rated["Ada"] == rated["Bob"] != rated["Cy"] == rated["Di"]
