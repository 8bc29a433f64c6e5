"""Two months of a squash club's boxes, run from a phone."""

from django.contrib.auth.models import User
from playwright.sync_api import expect

from league.core.admin.pages import page_url
from league.core.models import Competition, Match, Player
from league.core.services.matches import Result
from league.core.services.recalculation import catch_up
from league.tournaments.queries.state import Tournament
from league.tournaments.services.fixtures import enter_results
from ratings.events import Side
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import ratings, season
from tests.tournaments.test_files import run

NAMES = [
    "Ada Byrne", "Bob Okafor", "Cy Twombly", "Di Patel", "Eve Marchetti-Lund", "Fay Wong", "Gus Hill", "Hal Jones",
    "Ivy Novak", "Jo March", "Ned Kelly",
]  # fmt: skip


def press(page, name):
    assert_fits(page)
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def play_without(competition, *absent):
    away = Player.objects.filter(name__in=absent).values_list("pk", flat=True)
    games = [game for game in Tournament(competition).games if game.is_scheduled and {*away}.isdisjoint(game.pairing)]
    results = {
        game.id: Result([Side((pk,), *((1, 3) if pk == min(game.pairing) else (2, pk % 3))) for pk in game.pairing])
        for game in games
    }
    enter_results(competition, results, None)


def test_two_months_with_a_dropout_a_newcomer_and_a_correction(phone, owner):
    ladder = season(sport="squash", system="skill")
    page = phone(owner, page_url(Competition, "add"))
    page.locator("#id_name").fill("Boxes")
    page.get_by_role("radio", name="League").check()
    page.locator("[name=visibility][value=public]").check()
    page.locator("#id_counts_for").select_option(str(ladder.pk))
    page.get_by_label("Who plays whom").select_option("boxes")
    press(page, "Create it")
    page.get_by_label("Names:").fill("\n".join(NAMES))
    page.get_by_label("Add new names to the roster").check()
    press(page, "Save the entrants")
    press(page, "Publish the draw")
    first = Competition.objects.get(slug="boxes")
    play_without(first, "Ned Kelly")

    Player.objects.filter(name="Jo March").update(user=(user := User.objects.create(username="jo")))
    reader = phone(user, first.get_absolute_url())
    expect(reader.locator(".box").first).to_contain_text("Box 2")
    assert_fits(reader)
    assert_accessible(reader)

    site = page.url.split("/admin/")[0]
    page.goto(site + page_url(first))
    follow(page, "Start the next period")
    follow(page, "Add newcomers first")
    page.get_by_label("Names:").fill("Zed Adams")
    page.get_by_label("Add new names to the roster").check()
    press(page, "Add them")
    expect(page.locator(".box-lists section").last).to_contain_text("Ned Kelly")
    assert_accessible(page)
    press(page, "Start the next period")
    expect(page.get_by_text("The new period is open.")).to_be_visible()

    page.goto(site + page_url(first, "reopen"))
    press(page, "Reopen")
    before = ratings(ladder)
    theirs = Match.objects.filter(competition=first, participants__player__name="Hal Jones")
    page.goto(site + page_url(theirs.get(participants__player__name="Ivy Novak")))
    page.get_by_label("Side 1, Games").fill("3")
    page.get_by_label("Side 2, Games").fill("1")
    press(page, "See who would move")
    page.locator("[name=_save]").first.click()
    expect(page.locator(".messagelist .success")).to_be_visible()
    page.goto(site + page_url(first))
    follow(page, "Review the boxes")
    press(page, "Update the boxes")
    expect(page.get_by_text("The boxes have been updated.")).to_be_visible()
    catch_up(ladder)
    assert ratings(ladder)["Ivy Novak"] > before["Ivy Novak"]

    second = Competition.objects.get(predecessor=first)
    play_without(second)
    reader.goto(site + second.get_absolute_url())
    expect(reader.locator("#box-1")).to_contain_text("Ivy Novak")
    follow(reader, "Ivy Novak")
    expect(reader.get_by_role("img", name="Moved up")).to_be_visible()
    catch_up(ladder)
    assert all("correct" in run("verify", slug) for slug in ("boxes", second.slug, "ladder"))
