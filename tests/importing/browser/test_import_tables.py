import pytest
from playwright.sync_api import expect

from league.core.admin.pages import page_url
from league.importing.models import Import
from tests.importing.test_every_row import records
from tests.support.browser import assert_fits
from tests.support.factories import season

pytestmark = pytest.mark.django_db(transaction=True)

SHEET = """\
Singles
Date,Home,Away,Score,Rozstrel
2024-01-01,Ada,Bo,1-0,
2024-01-02,Ada,Bo,1-1,3-4

Doubles
Date,Winner 1,Winner 2,Loser 1,Loser 2
2024-01-03,Ada,Bo,Cy,Di
"""


def test_two_tables_and_a_column_of_penalties_lose_nothing(live_server, owner, open_page):
    page = open_page(width=390)

    def press(name):
        assert_fits(page)
        page.get_by_role("button", name=name, exact=True).click()
        page.wait_for_load_state()

    page.goto(live_server.url + page_url(Import, "upload", into=season("club").pk))
    page.locator("input[name=username], input[name=login]").fill("owner")
    page.locator("input[name=password]").fill("correct horse battery")
    page.keyboard.press("Enter")
    page.get_by_label("File").set_input_files({"name": "club.csv", "mimeType": "text/csv", "buffer": SHEET.encode()})
    press("Upload")

    page.get_by_label("Yes, it decides matches that ended level").check()
    press("Use this answer")
    page.get_by_text("3 rows are skipped").click()
    expect(page.get_by_text("A title: “Doubles”")).to_be_visible()
    for button in ("Continue", "Continue", "Import"):
        press(button)

    expect(page.get_by_text("club.csv is now in Club")).to_be_visible()
    assert records() == {"Ada": [2, 0, 1], "Bo": [2, 0, 1], "Cy": [0, 0, 1], "Di": [0, 0, 1]}
