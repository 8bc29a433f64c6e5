"""A winner who contradicts the score, a date without a time, and an outcome that nobody chose."""

from datetime import UTC, datetime

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from league.core.admin.pages import page_url
from league.core.models import Adjustment, Match, OutcomeType, ScoreDoubt
from league.core.queries.competitions import offered_outcomes
from league.core.rules.results import contradicts_score
from league.core.services.disciplines import save_discipline
from league.core.services.matches import Result, record_match
from league.core.services.rules import propagate
from league.core.services.voids import void_matches
from league.tournaments.models import Fixture
from ratings.errors import Refused
from ratings.events import Side, places_from_scores
from tests.support.factories import day, play, player, ratings, season
from tests.support.forms import Fields, sides
from tests.tournaments.building import round_robin


@pytest.fixture
def ladder(db):
    player("Ada"), player("Bob")
    return season()


def tick(page):
    """The box that says that the score and the winner are both right."""
    [value] = Fields(page.html.replace('name="both_right"', 'name="both_right" checked')).values["both_right"]
    return {"both_right": value}


def against_the_score(competition):
    return record_match(competition, Result([Side((player("Ada").pk,), 1, 0), Side((player("Bob").pk,), 2, 8)]), None)


@given(st.lists(st.integers(0, 4), min_size=2, max_size=5), st.data())
def test_only_places_that_follow_the_scores_agree_with_them(scores, data):
    assert not contradicts_score([Side((0,), *each) for each in zip(places_from_scores(scores), scores, strict=True)])
    distinct = sorted(set(scores))
    places = data.draw(st.lists(st.integers(1, 5), min_size=len(distinct), max_size=len(distinct)))
    stated = [Side((0,), *each) for each in zip(places, distinct, strict=True)]
    assert contradicts_score(stated) == (places != sorted(set(places), reverse=True))


@pytest.mark.parametrize(
    ("scores", "winner", "outcome", "question"),
    [
        ((0, 8), "1", 0, "The score says that Bob won 8–0, but you chose Ada as the winner"),
        ((8, 0), "draw", 0, "The score says that Ada won 8–0, but you chose no winner"),
        ((3, 0), "2", 1, "The score says that Ada won 3–0, but you chose Bob as the winner"),
    ],
)
def test_the_form_asks_which_is_meant(admin, ladder, scores, winner, outcome, question):
    typed = sides("Ada", "Bob", scores=scores, winner=winner, outcome=ladder.ruleset.outcomes[outcome].id)
    asked = admin.visit(page_url(ladder, "enter_match")).press(values=typed).press()
    assert question in asked.text
    assert not Match.objects.exists()

    asked.preview(tick(asked)).press()
    assert tuple(side.score for side in Match.objects.get().sides) == scores
    assert not ScoreDoubt.objects.exists()


def test_an_answer_holds_for_that_result_only(admin, ladder):
    asked = admin.visit(page_url(ladder, "enter_match")).press(values=sides("Ada", "Bob", scores=(0, 8), winner="1"))
    assert "Bob won 9–0" in asked.preview(tick(asked) | {"side2-score": 9}).text


def test_level_scores_can_have_a_winner(admin, ladder):
    admin.visit(page_url(ladder, "enter_match")).preview(sides("Ada", "Bob", scores=(1, 1), winner="2")).press()
    assert [side.place for side in Match.objects.get().sides] == [2, 1]


def test_stored_contradictions_are_listed_until_each_is_dealt_with(admin, ladder):
    corrected, voided, right = (against_the_score(ladder) for _ in range(3))
    play(ladder, "Ada>Bob", (8, 0))
    assert "some results do not agree with their scores" in admin.visit("/admin/").text
    assert page_url(ladder, "check_scores") in admin.visit("/admin/").html

    admin.visit(page_url(corrected)).preview(winner="").press()
    void_matches(ladder, [voided.pk], None)
    listed = admin.visit(page_url(ladder, "check_scores"))
    assert listed.text.count("Ada beat Bob 0–8") == 1
    assert page_url(right) in listed.html

    against_the_score(ladder)
    listed = listed.press()
    assert "“Results to check” has changed to “2”" in listed.text
    listed.press()
    assert "not agree" not in admin.visit("/admin/").text


def test_a_date_without_a_time_is_that_day(admin, ladder):
    entry = admin.visit(page_url(ladder, "enter_match"))
    entry.preview(sides("Ada", "Bob", winner="1", played_at_0="2024-01-05")).press()
    assert Match.objects.get().at == datetime(2024, 1, 5, tzinfo=UTC)

    admin.visit(page_url(Match.objects.get())).preview(played_at_0="2024-07-03").press()
    assert str(Match.objects.get().played_on) == "2024-07-03"

    admin.visit(page_url(ladder, "adjust")).preview(player="Ada", amount=5, reason="Why", at_0="2024-01-06").press()
    assert str(Adjustment.objects.get().played_on) == "2024-01-06"


def test_today_without_a_time_comes_after_todays_other_matches(admin, ladder):
    earlier = play(ladder, "Ada>Bob")
    typed = sides("Ada", "Bob", winner="2", played_at_0=str(timezone.localdate()))
    admin.visit(page_url(ladder, "enter_match")).preview(typed).press()
    assert Match.objects.exclude(pk=earlier.pk).get().at > earlier.at


def test_a_time_without_a_date_is_asked_about(admin, ladder):
    typed = sides("Ada", "Bob", winner="1", played_at_1="10:00")
    assert "Give the day as well" in admin.visit(page_url(ladder, "enter_match")).press(values=typed).text


def test_a_correction_that_comes_too_late_keeps_what_was_typed(admin, ladder):
    match = play(ladder, "Ada>Bob", (8, 0), day(0))
    form = admin.visit(page_url(match))
    void_matches(ladder, [match.pk], None)
    refused = form.preview({"side2-score": 7})
    assert "This match is void" in refused.text
    assert Fields(refused.html).values["side2-score"] == ["7"]


def test_replacing_the_usual_outcome_never_leaves_a_match_unrated(admin, ladder):
    form = admin.visit(page_url(ladder.discipline))
    added = {"outcome_types-TOTAL_FORMS": 3, "outcome_types-0-archived": "on"} | {
        f"outcome_types-2-{name}": value
        for name, value in {
            "name": "Played",
            "counts": "on",
            "multiplier": 1,
            "winner_points": 3,
            "loser_points": 0,
        }.items()
    }
    assert "Tick the usual outcome type" in form.press(values=added).text
    form.press(values=added | {"outcome_types-2-is_usual": "on"})

    assert play(ladder, "Ada>Bob").outcome.name == "Normal"
    assert ratings(ladder) == {"Ada": 1016, "Bob": 984}
    propagate(ladder, None)
    ratings(ladder)
    assert [each.name for each in offered_outcomes(ladder)] == ["Played", "Forfeit"]
    assert play(ladder, "Ada>Bob").outcome.name == "Played"


def test_only_one_outcome_is_the_usual_one(ladder):
    with pytest.raises(Refused, match="Only one"):
        save_discipline(ladder.discipline, None, [OutcomeType(name=name, is_usual=True) for name in "AB"])


def test_two_organisers_who_enter_one_match_do_not_settle_the_return_leg(admin, db):
    league = round_robin(["Ada", "Bob"], legs=2)
    typed = sides("Ada", "Bob", scores=(1, 2))
    first, second = (admin.visit(page_url(league, "enter_match")).preview(typed) for _ in range(2))
    assert f"Round {Fixture.objects.get(event=Fields(first.html).values['_fixture'][0]).round}" in first.text
    first.press()
    assert "has a result already: Bob beat Ada 2–1" in second.press().text
    assert Match.objects.filter(status="final").count() == 1
