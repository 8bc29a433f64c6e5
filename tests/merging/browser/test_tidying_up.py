"""A site administrator merges a duplicate, tries other settings and takes a backup, in a real browser."""

from random import Random

import pytest
from playwright.sync_api import expect

from league.backups import rules
from league.backups.models import Backup
from league.core.admin.pages import page_url
from league.what_if.models import WhatIf
from league.what_if.services import run_what_if
from tests.support.browser import assert_fits
from tests.support.factories import day, play, player, ratings, season


@pytest.fixture
def phone(open_page, live_server, owner, client):
    client.force_login(owner)
    page = open_page(360, 740)
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
    )
    return page


def press(page, name):
    assert_fits(page)
    page.get_by_role("button", name=name, exact=True).click()


def test_merging_two_spellings_and_undoing_it(phone, live_server):
    ladder = season()
    play(ladder, "Chris>Bo", at=day(1))
    play(ladder, "Chriss>Cy", at=day(2))
    phone.goto(live_server.url + page_url(player("Chris")))
    phone.get_by_role("link", name="Merge with a duplicate").click()
    phone.get_by_label("The same as").fill("chriss")
    expect(phone.locator("datalist option")).to_have_count(1)
    press(phone, "See who would move")
    phone.get_by_role("link", name="Keep the name Chris instead").click()
    expect(phone.get_by_text("1016 → 1031")).to_be_visible()
    press(phone, "Merge")
    phone.get_by_role("link", name="Undo the merge of Chriss").click()
    press(phone, "Undo the merge")
    expect(phone.get_by_text("are separate again")).to_be_visible()
    assert ratings(ladder)["Chriss"] == 1016


def test_trying_settings_and_adopting_the_best(phone, live_server):
    ladder, random = season(), Random(1)
    for number in range(40):
        play(ladder, ">".join(sorted(random.sample(["Ada", "Bo", "Cy", "Dee"], 2))), (2, 1), day(number))
    phone.goto(live_server.url + page_url(ladder))
    phone.get_by_role("link", name="What if…").click()
    phone.get_by_role("checkbox", name="Climb").check()
    press(phone, "Compare")
    expect(phone.get_by_role("progressbar")).to_be_visible()
    run_what_if(WhatIf.objects.get().pk)
    expect(phone.locator("svg polyline")).to_have_count(3)
    assert_fits(phone)
    phone.get_by_role("link", name="Adopt these settings").click()
    press(phone, "Change the settings")
    expect(phone.get_by_text("The new settings will appear")).to_be_visible()
    ratings(ladder)
    assert ladder.ruleset.engine.k > 32


def test_downloading_a_backup(phone, live_server):
    phone.goto(live_server.url + page_url(Backup, "changelist"))
    with phone.expect_download() as download:
        press(phone, "Download a backup")
    with download.value.path().open("rb") as file:
        assert rules.is_backup(file)
