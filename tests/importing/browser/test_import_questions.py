import pytest
from playwright.sync_api import expect

from league.core.admin.pages import page_url
from league.core.models import Match
from league.importing.models import Import
from tests.importing.commands import sheet
from tests.support.browser import assert_fits
from tests.support.factories import day, play, season

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_sheet_that_repeats_matches_is_asked_about_and_its_stale_preview_imports_nothing(
    live_server, owner, open_page
):
    play(club := season("club"), "Ada>Bo", (10, 7), day(0))
    play(club, "Bo>Cy", (10, 2), day(1))
    page = open_page(width=390)

    def press(name):
        assert_fits(page)
        page.get_by_role("button", name=name, exact=True).click()
        page.wait_for_load_state()

    page.goto(live_server.url + page_url(Import, "upload", into=club.pk))
    page.locator("input[name=username], input[name=login]").fill("owner")
    page.locator("input[name=password]").fill("correct horse battery")
    page.keyboard.press("Enter")
    rows = sheet("2024-01-01,Ada,Bo,10,7", "2024-01-02,Bo,Cy,10,2", "2024-01-03,Cy,Ada,10,9")
    page.get_by_label("File").set_input_files({"name": "club.csv", "mimeType": "text/csv", "buffer": rows.encode()})
    press("Upload")

    page.get_by_label("Only the rows that I tick").check()
    page.get_by_label("Row 3: 2 Jan 2024, Bo – Cy, 10–2").check()
    press("Use this answer")
    expect(page.get_by_label("Row 3")).to_be_checked()
    press("Continue")
    press("Continue")
    play(club, "Ada>Cy", (10, 0))
    press("Import")

    expect(page.get_by_text("Something changed while you were looking")).to_be_visible()
    assert Match.objects.count() == 3
    press("Import")
    expect(page.get_by_text("club.csv is now in Club")).to_be_visible()
    assert Match.objects.count() == 5
