"""The score fields that every result form shares, as the admin's match form has them."""

import re

import pytest

from league.core.admin.pages import page_url
from league.core.models import Match
from league.core.rules.notation import write_line
from league.core.services.matches import Result, record_match
from ratings.events import Details, Side
from tests.support.factories import play, player, season
from tests.support.forms import Fields, sets, sides
from tests.tournaments.building import round_robin, table, waiting

pytestmark = pytest.mark.django_db


def form_for(admin, sport, **options):
    for name in "ABC":
        player(name)
    competition = season(sport=sport, **options)
    return admin.visit(page_url(competition, "enter_match")), {
        each.name: each.id for each in competition.ruleset.outcomes
    }


def stored():
    match = Match.objects.get()
    return write_line(match.sides, match.competition.ruleset.scoring), [side.place for side in match.sides]


def penalties(first, second):
    return {"side1-penalties": first, "side2-penalties": second}


@pytest.mark.parametrize(
    ("sport", "typed", "line", "places"),
    [
        ("tennis", sets("6-4 3-6 10-7"), "6–4 3–6 10–7", [1, 2]),
        ("tennis", sets("6-7 6-7", tiebreak1="5", tiebreak2="10-3"), "6–7(5) 6–7(3–10)", [2, 1]),
        ("tennis", sets("6-4 2-1", winner="2", outcome="Retirement"), "6–4 2–1", [2, 1]),
        ("tennis", {"winner": "2", "outcome": "Walkover"}, "", [2, 1]),
        ("squash", sides(scores=(3, 1)), "3–1", [1, 2]),
        (
            "football",
            sides(scores=(1, 1), extra_time="on", neutral="on") | penalties(3, 4),
            "1–1 aet (3–4 pens)",
            [2, 1],
        ),
        ("chess", {"winner": "draw"}, "½–½", [1, 1]),
        ("chess", sides(scores=("1,5", "2½")), "1½–2½", [2, 1]),
        ("golf", sides("A", "B", "C", scores=("−3", "2", "-3")), "−3, 2, −3", [1, 3, 1]),
        ("racing", sides("A", "B", "C", scores=("dnf", "1:02", "59")), "DNF, 1:02, 59", [3, 2, 1]),
        ("racing", sides(scores=("1:23.456", "59,123")), "1:23.456 – 59.123", [2, 1]),
    ],
)
def test_a_sports_score_is_stored_and_survives_a_correction(admin, sport, typed, line, places):
    page, outcomes = form_for(admin, sport)
    page.preview(sides("A", "B") | typed | {"outcome": outcomes[typed.get("outcome", "Normal")]}).press()
    assert stored() == (line, places)

    before = Match.objects.get().sides
    corrected = admin.visit(page_url(Match.objects.get())).preview(played_at_0="2024-01-02", played_at_1="").press()
    assert "has been corrected" in corrected.text
    assert Match.objects.get().sides == before


@pytest.mark.parametrize(
    ("sport", "cases"),
    [
        (
            "tennis",
            [
                (sets("6-4 6-4 3-6"), "side2-set3", "after the match was won"),
                (sets("6-4 6-4", tiebreak1="5"), "tiebreak1", "no tie-break at 6–4"),
                (sets("7-6 6-4", tiebreak1="five"), "tiebreak1", "such as the 5"),
                (sets("6-4 6-4") | sides(scores=(2, 1)), "side2-score", "which is 2–0"),
                (sets("6-x"), "side2-set1", "whole number"),
                (sets("6-4 6-"), None, "Set 2: give both"),
                (sets("6-4 - 6-4"), None, "Set 2: give both"),
                (sets("6-4 4-6"), None, "The score is level"),
                (sets("6-4 2-1", outcome="Retirement"), None, "say who won"),
            ],
        ),
        (
            "football",
            [
                (sides(scores=(2, 1)) | penalties(4, 3), "side2-penalties", "score is level"),
                (sides(scores=(1, 1), winner="2") | penalties(4, 3), "side2-penalties", "must be the winner"),
                (sides(scores=(1, 1)) | penalties(4, ""), None, "Penalties: give both"),
                (sides(scores=(-1, 1)), "side1-score", "negative_scores"),
            ],
        ),
    ],
)
def test_an_impossible_score_is_refused_beside_its_field_and_kept(admin, sport, cases):
    page, outcomes = form_for(admin, sport)
    for typed, field, message in cases:
        sent = sides("A", "B") | typed | {"outcome": outcomes[typed.get("outcome", "Normal")]}
        refused = page.press(values=sent)
        assert message in (re.search(f'id="id_{field}_error">(.*?)</ul>', refused.html)[1] if field else refused.text)
        assert {name: [str(value)] for name, value in sent.items()}.items() <= Fields(refused.html).values.items()
    assert not Match.objects.exists()


def test_an_unusual_score_is_asked_about_once(admin):
    asked = form_for(admin, "tennis")[0].press(values=sides("A", "B") | sets("6-5 6-0"))
    assert "6–5 is an unusual score" in asked.text
    tick = dict(re.findall(r'name="(both_right)" value="(\w+)"', asked.html))
    assert "4–1 is an unusual score" in asked.preview(tick | sets("4-1")).text
    asked.preview(tick).press()
    assert stored() == ("6–5 6–0", [1, 2])
    assert "unusual" not in admin.visit(page_url(Match.objects.get())).preview(played_at_0="2024-01-02").text


def test_correcting_a_set_corrects_the_winner_and_keeps_what_the_sport_does_not_ask_for(admin):
    first, second = Details((7, 3, 6), (7,), neutral=True), Details((6, 6, 4), (5,), neutral=True)
    played = [Side((player("A").pk,), 1, 2, first), Side((player("B").pk,), 2, 1, second)]
    match = record_match(season(), Result(played), None)
    one, other = (admin.visit(page_url(match)) for _tab in range(2))
    one.preview({"side2-set3": 8}).press()
    assert stored() == ("7–6(5) 3–6 6–8", [2, 1])

    again = other.press(values={"side1-set2": 2})
    assert "“Side 2, Set 3” has changed to “8”" in again.text
    again.press()
    assert [side.details for side in Match.objects.get().sides] == [
        first._replace(sets=(7, 2, 6)),
        second._replace(sets=(6, 6, 8)),
    ]


def test_the_form_starts_as_the_sport_is_played(admin):
    def fields(sport):
        return Fields(admin.visit(page_url(season(sport, sport=sport), "enter_match")).html).values

    assert {"side1-2-name", "side2-2-name"} <= fields("padel").keys()
    assert "side50-place" in fields("racing")
    plain = {name for name in fields("other") if not name.startswith(("_", "csrf", "played_at"))}
    assert plain == {"side1-1-name", "side1-score", "side2-1-name", "side2-score", "winner"}


def test_a_fixture_that_was_played_at_the_other_ground_can_be_swapped(admin):
    league = round_robin("AB", sport="football", legs=2)
    match = play(league, "A>B", (2, 1))
    before = table(league)
    admin.visit(page_url(match)).preview(swaps_sides="on").press()
    assert Match.objects.get(pk=match.pk).sides == match.sides[::-1]
    assert (table(league), len(waiting(league))) == (before, 1)
