import pytest
from django.test import Client
from playwright.sync_api import expect

from league.core.admin import long_requests
from league.core.admin.pages import page_url
from league.core.models import LongRequest, PreviewJob
from league.core.queries import cascade
from league.core.services.long_requests import run_long_request
from league.core.services.preview_jobs import run_preview_job
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import play, ratings, season

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def phone(open_page, live_server, owner):
    (client := Client()).force_login(owner)
    page = open_page(width=360, height=740)
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
    )
    return page


def test_a_preview_appears_by_itself_when_its_job_is_done(phone, live_server, monkeypatch):
    monkeypatch.setattr(cascade, "MOST_EVENTS_IN_A_REQUEST", 0)
    play(ladder := season(), "A>B")
    phone.goto(live_server.url + page_url(ladder, "rules"))
    phone.locator("[name=transfer_k]").fill("64")
    phone.get_by_role("button", name="See who would move").click()
    expect(phone.get_by_role("progressbar")).to_be_visible()
    assert_fits(phone)
    assert_accessible(phone)

    run_preview_job(PreviewJob.objects.get().pk)
    expect(phone.get_by_text("1016 → 1032")).to_be_visible(timeout=15_000)
    phone.get_by_role("button", name="Change the settings").click()
    expect(phone.get_by_text("will appear together")).to_be_visible()
    assert ratings(ladder) == {"A": 1032, "B": 968}


def test_a_long_request_leads_on_by_itself_when_its_job_is_done(phone, live_server, monkeypatch):
    monkeypatch.setattr(long_requests, "MOST_ROWS_IN_A_REQUEST", 0)
    play(ladder := season(), "A>B")
    phone.goto(live_server.url + page_url(ladder, "finish"))
    for outcome in "This page was out of date", "Ladder is finished.":
        phone.get_by_role("button", name="Finish the season").click()
        expect(phone.get_by_role("progressbar")).to_be_visible()
        assert_fits(phone)
        if ladder.events.count() == 1:
            # The worker's answer is then the form again, which the browser has to be able to send.
            play(ladder, "B>A")
        run_long_request(LongRequest.objects.get().pk)
        expect(phone.get_by_text(outcome)).to_be_visible(timeout=15_000)
