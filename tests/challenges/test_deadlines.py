"""Who is to blame when a challenge runs out, and what a forfeit is worth."""

import re
from datetime import timedelta

import pytest

from league.arrangements.services import times
from league.challenges.services import challenges
from league.core.models import Match, OutcomeType
from league.core.services.rules import propagate
from tests.challenges.club import accepted, by, challenge, club, order, run_on, state
from tests.reporting.cast import account
from tests.support.factories import player, ratings, season

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("story", "ending"),
    [
        ("Ada proposes", "lapsed"),
        ("Bo proposes", "unplayed"),
        ("Ada proposes, Bo proposes", "unplayed"),
        ("Ada proposes, Bo drops", "lapsed"),
        ("Ada proposes, Ada drops", "unplayed"),
        ("Bo proposes, Ada picks", "lapsed"),
        ("Bo proposes, Ada picks, Bo proposes", "lapsed"),
        ("Bo proposes, Ada picks, all wait, Bo cancels", "lapsed"),
        ("Bo proposes, Ada picks, all wait, Ada cancels", "unplayed"),
        ("Bo proposes, all wait, Ada proposes", "unplayed"),
        ("Ada proposes, all wait, Bo proposes, Ada drops", "lapsed"),
    ],
)
def test_the_challenged_player_forfeits_only_if_they_held_the_match_up(travel, story, ending):
    ladder = club("Ada Bo")
    made = accepted(ladder, "Bo", "Ada")
    match, moment = Match.objects.get(), made.due_at - timedelta(hours=1)
    steps = {
        "proposes": lambda name: times.propose_times(match, player(name), [moment]),
        "picks": lambda name: times.pick_time(match, player(name), moment, None),
        "drops": lambda name: times.drop_proposal(match, player(name)),
        "cancels": lambda name: times.call_off(match, player(name), None),
        "wait": lambda _all: run_on(travel, days=13, hours=12),
    }
    for name, verb in map(str.split, story.split(", ")):
        steps[verb](name)
    run_on(travel, days=16)
    assert (state(made), order(ladder)) == (ending, "Ada Bo" if ending == "lapsed" else "Bo Ada")


def test_nobody_loses_their_place_for_having_no_account_to_answer_with(travel, client, owner):
    ladder = club()
    for name in "Bo", "Cy", "Di", "Flo":
        account(name)
    made = [challenge(ladder, *pair) for pair in (("Bo", "Ada"), ("Di", "Cy"), ("Flo", "Ed"))]
    challenges.accept_challenge(made[2], challenges.Agent(None))
    client.force_login(owner)
    assert re.findall(r"(\w+), who has no account", client.get("/admin/").text) == ["Ada"]
    run_on(travel, days=15)
    assert (list(map(state, made)), order(ladder)) == (["lapsed", "unanswered", "unplayed"], "Ada Bo Di Cy Flo Ed")


@pytest.mark.parametrize("change", [{"counts": True}, {"archived": True}])
def test_a_forfeit_moves_no_rating_even_if_the_discipline_has_no_unrated_outcome(travel, change):
    rated, ladder = season("ratings"), club(counts_for="ratings")
    OutcomeType.objects.filter(counts=False).update(**change)
    propagate(ladder, None)
    challenges.decline_challenge(challenge(ladder, "Bo", "Ada"), by("Ada"))
    challenge(ladder, "Di", "Cy")
    run_on(travel, days=4)
    assert (order(ladder), ratings(rated)) == ("Bo Ada Di Cy Ed Flo", {})
    assert {match.outcome.name for match in Match.objects.all()} == {"Forfeit (2)"}
