"""A padel night of 14 on 3 courts, run from a phone."""

import re

from playwright.sync_api import expect

from league.core.admin.pages import page_url
from league.core.models import Competition
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import ratings, season
from tests.tournaments.test_files import run

NAMES = ["Ada", "Bob", "Cy", "Di", "Eve", "Fay", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lou", "Max", "Mia-Wilhelmina Ng"]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def play_round(page, number):
    press(page, f"Start round {number}")
    for court, points in zip(page.locator("[data-total]").all(), (15, 12, 4), strict=True):
        court.get_by_role("textbox").first.press_sequentially(str(points))
        expect(court.get_by_role("textbox").last).to_have_value(str(24 - points))
    press(page, "Save the scores")


def test_people_come_and_go_and_a_wrong_score_is_corrected(phone, owner):
    ladder = season(sport="padel", system="skill")
    options = {"fixtures": "mexicano", "sport": "padel", "counts_for": "ladder"}
    night = season("night", system="championship", **options)
    page = phone(owner, page_url(night), has_touch=True)
    page.get_by_role("link", name="Run the night").first.click()
    page.get_by_label("Add players or guests").fill("\n".join(NAMES))
    page.get_by_label("Courts").fill("3")
    press(page, "Save the changes")
    play_round(page, 1)

    page.get_by_role("group", name=re.compile("Here for")).get_by_label("Bob").uncheck()
    page.get_by_label("Add players or guests").fill("Zed")
    press(page, "Save the changes")
    expect(page.locator(".next-round ol")).to_contain_text("Zed")
    expect(page.locator(".next-round")).not_to_contain_text("Bob")
    play_round(page, 2)
    assert_fits(page)
    assert_accessible(page)

    before = ratings(ladder)
    page.get_by_role("link", name=re.compile("^Round 1")).click()
    page.get_by_role("link", name="Correct it Ada + Di").click()
    page.get_by_label("Score of Ada + Di").fill("9")
    expect(page.get_by_label("Score of Bob + Cy")).to_have_value("15")
    press(page, "See who would move")
    assert_fits(page)
    press(page, "Save the correction")
    expect(page.get_by_text("The score has been corrected.")).to_be_visible()
    after = ratings(Competition.objects.get(slug="ladder"))
    assert (after["Ada"] < before["Ada"], after["Bob"] > before["Bob"]) == (True, True)

    press(page, "Start round 3")
    watcher = phone(None, night.get_absolute_url())
    expect(watcher.locator(".on-court")).to_contain_text(re.compile("Round 3.*Court 3.*Resting", re.DOTALL))
    assert_fits(watcher)
    press(page, "Take the round back")
    page.get_by_text("Finish the night").click()
    page.get_by_role("group", name=re.compile("only a guest")).get_by_label("Zed").check()
    press(page, "Finish")
    expect(page.get_by_text("The night has finished.")).to_be_visible()
    assert all("correct" in run("verify", slug) for slug in ("night", "ladder"))
