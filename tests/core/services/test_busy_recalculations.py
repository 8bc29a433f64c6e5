"""The table keeps up while the distant past changes during every recalculation."""

from random import Random

import pytest

from league.core.models import Competition, Match, Recalculation
from league.core.queries.history import counted_events
from league.core.queries.states import latest_states
from league.core.queries.verification import first_difference
from league.core.services import history, recalculation
from league.core.services.locks import locked
from league.core.services.matches import edit_match
from league.core.services.players import delete_player
from league.core.services.recalculation import catch_up, request_replay, run_recalculation
from league.core.services.rules import change_settings
from league.core.services.starting_ratings import set_starting_ratings
from league.core.services.voids import void_matches
from ratings.replay import replay
from ratings.state import States
from tests.support.factories import day, play, player, result, season

pytestmark = pytest.mark.django_db


def started(**options):
    ladder = season(**options)
    for number, text in enumerate(["A>B", "B>C", "C>D", "D>A"] * 3):
        play(ladder, text, at=day(10 + number))
    request_replay(ladder, None)
    return ladder


@pytest.fixture
def meanwhile(monkeypatch):
    """A list of changes. One is made after each reading of the history, before its numbers are published."""
    changes, compute = [], recalculation.compute

    def interrupted(competition, *arguments):
        cascade = compute(competition, *arguments)
        if changes:
            changes.pop(0)(Competition.objects.get(pk=competition.pk))
        return cascade

    monkeypatch.setattr(recalculation, "compute", interrupted)
    monkeypatch.setattr(recalculation, "MOST_EVENTS_UNDER_LOCK", 0)
    return changes


def run_once(ladder):
    ladder.refresh_from_db()
    run_recalculation(ladder.owed_id)
    ladder.refresh_from_db()


@pytest.mark.parametrize("system", ["transfer", "skill"])
def test_each_run_publishes_exactly_the_history_that_it_read(meanwhile, system):
    ladder, random = started(system=system), Random(1)

    def pair():
        return ">".join(random.sample("ABCDE", 2))

    def some_match():
        return random.choice(Match.objects.filter(status="final").order_by("pk"))

    def remove(ladder):
        with locked(ladder):
            history.remove(ladder, [some_match().pk], "Undone")

    changes = 2 * [
        lambda ladder: play(ladder, pair(), at=day(random.randrange(10))),
        lambda ladder: edit_match(some_match(), result(ladder, pair(), at=day(random.randrange(30))), None),
        lambda ladder: void_matches(ladder, [some_match().pk], None),
        lambda ladder: set_starting_ratings(ladder, {player("A").pk: random.randrange(500, 1500)}, None),
        remove,
    ]
    for change in changes:
        starts = dict(ladder.starting_ratings.values_list("player", "rating"))
        expected = replay(ladder.ruleset.engine, counted_events(ladder), States(1000, starts))
        meanwhile.append(change)
        run_once(ladder)
        assert latest_states(ladder) == expected
        assert ladder.recalculating
    run_once(ladder)
    assert first_difference(ladder) is None


def test_waiting_for_the_numbers_ends_although_the_changes_do_not(meanwhile):
    ladder = started()
    meanwhile += [lambda ladder: play(ladder, "A>B", at=day(0))] * 5
    catch_up(ladder)
    assert ladder.recalculating
    assert latest_states(ladder)[player("A").pk].played == 7


def test_new_rules_come_into_force_with_their_first_numbers(meanwhile):
    ladder = started()
    change_settings(ladder, {"k": 64}, None)
    meanwhile.append(lambda ladder: play(ladder, "A>B", at=day(0)))
    run_once(ladder)
    assert (ladder.ruleset.engine.k, ladder.owed.ruleset, ladder.owed.since) == (64, None, day(0))
    assert Recalculation.objects.unfinished().count() == 1


def test_a_player_who_is_deleted_meanwhile_gets_no_standing(meanwhile):
    ladder = started()
    mistake = play(ladder, "Typo>B", at=day(0))

    def put_right(ladder):
        edit_match(mistake, result(ladder, "A>B", at=day(0)), None)
        delete_player(player("Typo"), None)

    meanwhile.append(put_right)
    run_once(ladder)
    assert latest_states(ladder).keys() == {player(name).pk for name in "ABCD"}
