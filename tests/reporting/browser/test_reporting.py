import pytest
from playwright.sync_api import expect

from league.core.models import Match
from league.core.services.adjustments import adjust_rating
from tests.reporting.cast import account, organiser, report
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import play, player, ratings, season

pytestmark = pytest.mark.django_db(transaction=True)


def check(page):
    assert_fits(page)
    assert_accessible(page)


def tap(page, name):
    """Press a button, and let htmx take charge of whatever it brings."""
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_load_state()
    expect(page.locator(".htmx-request, .htmx-settling, .htmx-added")).to_have_count(0)


def follow(page, name):
    page.get_by_role("link", name=name).click()
    page.wait_for_load_state()


def test_one_player_reports_the_other_confirms_and_both_see_the_previewed_change(phone):
    ladder = season()
    play(ladder, "Bob>Cy", (11, 2))
    before, opponent = ratings(ladder), account("Bob")
    ada = phone(account("Ada"), "/competitions/ladder/")
    follow(ada, "Report a result")
    check(ada)
    ada.get_by_label("Who played against Ada?").press_sequentially("bo")
    expect(ada.locator("#offered button")).to_have_text(["Bob"])
    tap(ada, "Bob")
    ada.get_by_label("Score", exact=True).first.fill("11")
    ada.get_by_label("Score", exact=True).last.fill("7")
    expect(ada.locator(".changes .change")).to_have_count(2)
    expect(ada.get_by_label("Score", exact=True).last).to_be_focused()
    previewed = ada.locator(".changes .change").all_inner_texts()
    check(ada)
    tap(ada, "Send the result")
    expect(ada.get_by_text("waits to be confirmed")).to_be_visible()

    bob = phone(opponent, "/")
    follow(bob, "Inbox 1 to confirm")
    check(bob)
    follow(bob, "View or contest")
    expect(bob.locator(".total .change")).to_have_text(previewed)
    tap(bob, "Confirm")
    ada.reload()
    for page in (ada, bob):
        expect(page.get_by_text("Why did Ada get")).to_be_visible()
        expect(page.locator(".total .change")).to_have_text(previewed)
    gain = int(previewed[0])
    assert ratings(ladder) == before | {"Ada": 1000 + gain, "Bob": before["Bob"] - gain}

    follow(ada, "Report a rematch")
    ada.get_by_role("radio", name="Bob").check()
    tap(ada, "Send the result")
    assert [side.place for side in Match.objects.latest("pk").sides] == [2, 1]


def test_a_contested_result_reaches_staff_and_is_settled(phone):
    ladder = season()
    match = report(ladder, "Ada", "Ada>Bob", (11, 9))
    bob = phone(account("Bob"), match.get_absolute_url())
    bob.get_by_text("This is not right").click()
    bob.get_by_label("What is wrong with it?").fill("The scores are the wrong way round")
    check(bob)
    tap(bob, "Contest the result")

    staff = phone(organiser(ladder), "/admin/")
    follow(staff, "Settle")
    expect(staff.get_by_text("The scores are the wrong way round")).to_be_visible()
    check(staff)
    follow(staff, "Correct…")
    staff.locator("#id_side1-score").fill("9")
    staff.locator("#id_side2-score").fill("11")
    tap(staff, "See who would move")
    check(staff)
    tap(staff, "Save it as final")
    expect(staff.get_by_text("Nothing is waiting")).to_be_visible()

    bob.reload()
    expect(bob.get_by_text("Why did Bob get +")).to_be_visible()
    assert list(ratings(ladder)) == ["Bob", "Ada"]


def test_a_table_of_four_scans_the_code_and_plays_the_fairest_teams(phone):
    ladder = season(visibility="private")
    play(ladder, "Ada+Bob>Cy+Di")
    for name in ("Ada", "Bob"):
        adjust_rating(ladder, player(name), 100, "Handicap", None)
    staff = phone(organiser(ladder), f"/admin/league/competition/{ladder.pk}/change/")
    follow(staff, "QR code")
    tap(staff, "Make a code")
    check(staff)

    table = phone(None, "/")
    table.goto(staff.locator(".poster a").inner_text())
    for name in ("Ada", "Bob", "Cy", "Di", "Fairest teams"):
        tap(table, name)
    table.get_by_role("radio", name="Ada + ").check()
    expect(table.locator(".changes .change")).to_have_text(["+16", "+16", "−16", "−16"])
    check(table)
    tap(table, "Send the result")
    expect(table.get_by_text("The result is in: Ada + Cy beat Bob + Di.")).to_be_visible()
    expect(table.get_by_text("unless it is contested")).to_be_visible()

    table.get_by_role("radio", name="Ada + ").check()
    expect(table.get_by_text("An earlier result of these players is still unconfirmed")).to_be_visible()
