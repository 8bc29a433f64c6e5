"""A mistaken case leaves nothing behind, or says what it leaves."""

import re

import pytest

from league.core.admin.pages import page_url
from league.core.models import Match
from league.core.queries.verification import first_difference
from league.core.services.api_tokens import create_token
from league.core.services.recalculation import catch_up
from league.core.services.seasons import next_season, reopen_competition
from league.core.services.voids import restore_matches, void_matches
from league.fair_play.queries.penalties import penalties_of
from league.fair_play.services.penalties import deduct_points, reset_rating, void_offenders_matches
from league.fair_play.services.verdicts import appeal_sanction, close_case
from tests.fair_play.cast import guarded_season, sanction, staff_of
from tests.reporting.cast import account
from tests.support.factories import day, play, ratings, season
from tests.support.forms import Fields, Organiser


def punish(ladder):
    """Returns the sanction, and the ratings that there would be without the case."""
    twin, staff = season("twin", system=ladder.ruleset.system, entrants="players"), staff_of(ladder)
    scores = (3, 1)
    for each in ladder, twin:
        play(each, "Ada>Bo", scores, at=day(1))
        play(each, "Ada>Cy", scores, at=day(2))
    held = sanction(ladder, "Ada", 1)
    void_offenders_matches(held.case, None, "Arranged", staff)
    deduct_points(held.case, 100, "Cheating", staff)
    reset_rating(held.case, "Second account", staff)
    for each in ladder, twin:
        play(each, "Ada>Di", scores)
    catch_up(ladder)
    return held, ratings(twin)


@pytest.mark.parametrize("system", ["transfer", "margin"])
def test_overturning_an_appeal_gives_everything_back(db, system):
    ladder = guarded_season(system=system, entrants="players")
    held, untouched = punish(ladder)
    appeal_sanction(held, ada := account("Ada"), "Not me")
    page = Organiser(staff_of(ladder)).visit(page_url(held.case, "decide", sanction=held.pk))
    assert "2 matches voided" in page.text
    assert "100 points taken" in page.text
    punished, preview = ratings(ladder), page.press(decision="overturned")
    moves = re.findall(r"([A-Z]\w+) (?:\d+|–) → (\d+) ", preview.text.partition("Who would move")[2])
    assert {name: int(rating) for name, rating in moves} == dict(untouched.items() - punished.items())
    assert ratings(ladder) == punished
    preview.press()
    assert ratings(ladder) == untouched
    assert first_difference(ladder) is None
    assert "no longer counts for anything" in Organiser(ada).visit("/fair-play/").text


def test_so_does_dismissing_the_case_and_upholding_it_does_not(ladder, staff):
    held, untouched = punish(ladder)
    punished, page = ratings(ladder), Organiser(staff).visit(page_url(held.case, "close"))
    page.press(status="upheld")
    assert ratings(ladder) == punished != untouched
    appeal_sanction(held, account("Ada"), "Not me")
    page.press(status="dismissed").press()
    assert ratings(ladder) == untouched


def test_what_is_unticked_stays_and_the_player_is_told(ladder, staff):
    held, _untouched = punish(ladder)
    page = Organiser(staff).visit(page_url(held.case, "close"))
    page.press(
        status="dismissed", undo=[each for each in Fields(page.html).values["undo"] if "points" not in each]
    ).press()
    assert [each.kind for each in penalties_of(held.case)] == ["points"]
    notice = Organiser(account("Ada")).visit("/fair-play/").text
    assert "This has not been given back: 100 points taken" in notice


def test_a_finished_season_gives_nothing_back_until_it_is_reopened(ladder, staff):
    held, untouched = punish(ladder)
    punished = ratings(ladder)
    next_season(ladder, "next", {}, None)
    page = Organiser(staff).visit(page_url(held.case, "close"))
    assert page.text.count("That season is finished") == 4
    assert "Any rating gains that were discarded" in page.text
    page.press(status="dismissed")
    assert ratings(ladder) == punished

    reopen_competition(ladder, staff)
    undo = Organiser(staff).visit(page_url(held.case, "undo"))
    assert "Nothing that this case" not in undo.text
    preview = undo.press()
    assert "These numbers are for Ladder" in preview.text
    preview.press()
    assert ratings(ladder) == untouched
    assert "It was saved the first time" in undo.press().text
    assert "Nothing that this case did still stands" in Organiser(staff).visit(page_url(held.case, "undo")).text


def test_a_match_that_was_voided_again_for_another_reason_stays_void(ladder, staff):
    held, _untouched = punish(ladder)
    first = Match.objects.filter(competition=ladder).earliest("at")
    restore_matches(ladder, [first.pk], staff)
    void_matches(ladder, [first.pk], staff, "Never played")
    close_case(held.case, "dismissed", staff)
    assert list(Match.objects.filter(status="void")) == [first]


def test_a_penalty_given_after_the_page_was_opened_is_shown_first(ladder, staff):
    held, untouched = punish(ladder)
    page = Organiser(staff).visit(page_url(held.case, "close"))
    deduct_points(held.case, 75, "More", staff)
    again = page.press(status="dismissed", reason="A mix-up")
    assert "out of date" in again.text
    assert "A mix-up" in again.html
    again.press().press()
    assert ratings(ladder) == untouched


def test_the_api_does_the_same(ladder, staff, client):
    held, untouched = punish(ladder)
    appeal_sanction(held, account("Ada"), "Not me")
    headers = {"Authorization": f"Bearer {create_token(staff, 'bot', staff)}"}

    def post(path, **body):
        return client.post(f"/api/v1/{path}", body, content_type="application/json", headers=headers)

    [listed] = client.get("/api/v1/competitions/ladder/cases", headers=headers).json()["items"]
    penalties = client.get(f"/api/v1/cases/{listed['id']}", headers=headers).json()["penalties"]
    assert [(each["kind"], each["appeal"]) for each in penalties] == [
        ("sanction", "Not me"),
        ("voids", None),
        ("points", None),
        ("reset", None),
    ]
    left = post(f"sanctions/{held.pk}/decision", decision="overturned", undo=[penalties[1]["id"]]).json()["penalties"]
    assert left == penalties[2:]
    assert post(f"cases/{listed['id']}/close", status="dismissed").json()["penalties"] == []
    assert post(f"cases/{listed['id']}/close", status="dismissed").status_code == 409
    assert ratings(ladder) == untouched
