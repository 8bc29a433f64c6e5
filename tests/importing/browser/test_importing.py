import pytest
from playwright.sync_api import expect

from league.core.models import Competition, Match, Player
from tests.support.browser import assert_fits

pytestmark = pytest.mark.django_db(transaction=True)

MESSY = """Table tennis, second floor;;;;

Date;Player 1;Player 2;Result;Notes
03/04/2024; zoë ;Chris;3-1;close one
04/04/2024;Chriso;ZOË;3:2;
----------;;;;
Date;Player 1;Player 2;Result;Notes
05/04/2024;Chris;Iñaki;0-3;
06/04/2024;Iñaki;Zoë;;next week
"""


def test_a_messy_sheet_goes_through_the_wizard_and_is_undone(live_server, owner, open_page):
    page = open_page(width=360)

    def press(name):
        assert_fits(page)
        page.get_by_role("button", name=name, exact=True).click()
        page.wait_for_load_state()

    page.goto(f"{live_server.url}/admin/login/?next=/admin/")
    page.locator("input[name=username], input[name=login]").fill("owner")
    page.locator("input[name=password]").fill("correct horse battery")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Import a spreadsheet").last.click()
    page.get_by_label("File").set_input_files(
        {"name": "ping pong.csv", "mimeType": "text/csv", "buffer": MESSY.encode("cp1252")}
    )
    page.get_by_label("Name:", exact=True).fill("Second floor")
    page.get_by_label("Private").check()
    press("Upload")

    page.get_by_label("Day first").check()
    press("Use this answer")
    expect(page.get_by_label("Result", exact=True)).to_have_value("score")
    expect(page.get_by_text("4 rows are skipped")).to_be_visible()
    press("Continue")

    page.get_by_label("The same: call them Chris", exact=True).check()
    press("Continue")
    expect(page.get_by_role("rowheader")).to_have_count(3)
    assert not Competition.objects.exists()
    press("Import")

    expect(page.get_by_text("ping pong.csv is now in Second floor")).to_be_visible()
    assert Player.objects.get(name="Chris").standings.get().played == 3
    page.get_by_role("link", name="See or undo imports").click()
    page.get_by_role("link", name="Undo", exact=True).click()
    expect(page.get_by_role("cell", name="leaves")).to_have_count(3)
    press("Undo the import")
    expect(page.get_by_text("The import has been undone.")).to_be_visible()
    assert not Match.objects.exists()
    assert not Player.objects.exists()
