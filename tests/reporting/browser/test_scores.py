import pytest
from playwright.sync_api import expect

from league.core.models import Match
from ratings.events import Details
from tests.reporting.cast import FORM, account, between, code_of
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import season

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_tennis_score_takes_one_tap_and_its_digits(phone):
    season(sport="tennis")
    page = phone(account("Ada"), FORM + between("Ada", "Bob"), has_touch=True)
    page.get_by_label("Ada, Set 1").tap()
    page.keyboard.type("765" + "63")
    page.get_by_label("Ada, Set 3").tap()
    page.keyboard.type("26")
    expect(page.locator(".score-row", has_text="Set 3").first).to_contain_text("after the match was won")
    assert_fits(page)
    assert_accessible(page)

    for label, games in {"Ada, Set 2": "3", "Bob, Set 2": "6", "Ada, Set 3": "", "Bob, Set 3": ""}.items():
        page.get_by_label(label).fill(games)
    page.get_by_label("Ada, Set 3").tap()
    page.keyboard.type("107")
    expect(page.locator(".changes .change")).to_have_count(2)
    expect(page.locator(".errorlist")).to_have_count(0)
    page.get_by_role("button", name="Send the result").tap()
    expect(page.get_by_text("The result is in")).to_be_visible()
    assert [side.details for side in Match.objects.get().sides] == [Details((7, 3, 10)), Details((6, 6, 7), (5,))]


def test_a_board_game_is_tapped_in_finishing_order_with_a_tie_and_negative_scores(phone):
    code = code_of(season(sport="board_game"))
    page = phone(None, code + between("Ada", "Bob", "Cy", "Di"), has_touch=True)
    page.context.set_offline(True)
    for name in ("Bob", "Undo", "Ada", "Cy", "Next one tied", "Di", "Bob", "1 Ada", "Ada"):
        page.locator("finishing-order").get_by_role("button", name=name, exact=True).tap()
    page.context.set_offline(False)
    for box, digits in zip(page.get_by_label("Score").all(), ("5", "0", "9", "9"), strict=True):
        box.fill(digits)
    page.get_by_label("Score").first.tap()
    page.get_by_role("button", name="Minus").tap()
    expect(page.locator(".changes .change")).to_have_count(4)
    assert_fits(page)
    assert_accessible(page)
    page.get_by_role("button", name="Send the result").tap()
    expect(page.get_by_text("The result is in")).to_be_visible()
    assert [(side.place, side.score) for side in Match.objects.get().sides] == [(4, -5), (3, 0), (1, 9), (1, 9)]
