import pytest
from playwright.sync_api import expect

from tests.challenges.club import club, order
from tests.reporting.cast import account
from tests.support.browser import assert_accessible, assert_fits

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_challenge_is_made_accepted_and_reported_in_sets_on_a_phone(phone):
    ladder = club(sport="squash", confirmation="instant")
    ed = phone(account("Ed"), ladder.get_absolute_url())
    ed.get_by_role("button", name="Challenge Cy").click()
    expect(ed.get_by_text("You are waiting for Cy")).to_be_visible()
    cy = phone(account("Cy"), ladder.get_absolute_url())
    assert_fits(cy)
    assert_accessible(cy)
    cy.get_by_role("button", name="Accept").click()
    cy.get_by_role("link", name="Report the result").click()
    for game in range(1, 4):
        cy.get_by_label(f"Ed, Game {game}").fill("11")
        cy.get_by_label(f"Cy, Game {game}").fill("7")
    expect(cy.locator(".changes")).to_contain_text("5th → 3rd")
    cy.get_by_role("button", name="Send the result").click()
    expect(cy.get_by_text("Up 2: beat Cy, who was 3rd")).to_be_visible()
    assert order(ladder) == "Ada Bo Ed Cy Di Flo"
