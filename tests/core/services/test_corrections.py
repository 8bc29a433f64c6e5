from datetime import timedelta

import pytest
from django.utils import timezone

from league.core.models import Event, LedgerRow, Match, Recalculation
from league.core.queries.cascade import compute
from league.core.queries.standings import Standings
from league.core.queries.verification import first_difference
from league.core.services.adjustments import adjust_rating
from league.core.services.locks import submit_once
from league.core.services.matches import Result, edit_match, record_match
from league.core.services.recalculation import catch_up, request_replay
from league.core.services.starting_ratings import set_starting_ratings
from league.core.services.voids import void_matches
from ratings.errors import Outdated, Refused
from tests.support.factories import day, play, player, ratings, result, season

pytestmark = pytest.mark.django_db


@pytest.fixture
def ladder():
    return season()


@pytest.fixture
def first(ladder):
    matches = [play(ladder, text, at=day(number)) for number, text in enumerate(["A>B", "B>C", "C>A"])]
    assert not ladder.recalculating
    assert ratings(ladder) == {"A": 998, "B": 1001, "C": 1001}
    return matches[0]


def test_correcting_a_match_reaches_everyone_after_it_and_is_logged(ladder, first, owner):
    edit_match(first, result(ladder, "B>A"), owner, "Wrong way round")

    assert ratings(ladder) == {"A": 968, "B": 1031, "C": 1001}
    entry = first.audit_entries.get(action="match.edited")
    assert (entry.actor, entry.reason) == (owner, "Wrong way round")
    assert [each["sides"][0]["players"] for each in (entry.before, entry.after)] == [[player("A").pk], [player("B").pk]]


def test_a_voided_match_is_as_if_never_played_and_cannot_change_again(ladder, first):
    void_matches(ladder, [first.pk], None)

    assert ratings(ladder) == {"A": 983, "B": 1016, "C": 1001}
    with pytest.raises(Outdated, match="void already"):
        void_matches(ladder, [first.pk], None)
    with pytest.raises(Refused, match="Restore it first"):
        edit_match(first, result(ladder, "B>A"), None)


def test_results_entered_out_of_order_are_rated_in_order(ladder):
    play(ladder, "B>C", at=day(2))
    play(ladder, "A>B", at=day(1))
    assert ratings(ladder) == {"A": 1016, "B": 1001, "C": 983}


def test_an_earlier_match_between_the_same_players(ladder):
    play(ladder, "A>B", at=day(2))
    play(ladder, "A>B", at=day(1))
    assert ratings(ladder) == {"A": 1031, "B": 969}


def test_a_starting_rating_survives_a_replay(ladder):
    set_starting_ratings(ladder, {player("A").pk: 1200, player("Absent").pk: 1300}, None)
    play(ladder, "A>B")
    assert ratings(ladder) == {"A": 1208, "B": 992}
    request_replay(ladder, None)
    assert ratings(ladder) == {"A": 1208, "B": 992}


def test_an_old_match_between_players_with_no_later_one_is_rated_at_once(ladder, first):
    play(ladder, "D>E", at=day(-5))
    assert not ladder.recalculating


def test_the_last_consistent_numbers_show_until_one_recalculation_serves_a_burst(ladder, first):
    before = Standings(ladder)[:]
    edit_match(first, result(ladder, "B>A"), None)
    play(ladder, "A>C")
    void_matches(ladder, [first.pk], None)

    assert Standings(ladder)[:] == before
    catch_up(ladder)
    assert list(Recalculation.objects.values_list("state", "changes")) == [("done", 3)]
    assert first_difference(ladder) is None


def test_a_cascade_rewrites_only_what_changed(ladder, first):
    play(ladder, "D>E", at=day(5))
    edit_match(first, result(ladder, "B>A"), None)
    cascade = compute(ladder, first.at, ladder.ruleset)
    assert (len(cascade.ledger), cascade.states.keys()) == (3, {player("A").pk, player("B").pk})


def test_voiding_in_margin_leaves_later_changes_and_follows_earlier_corrections():
    league = season(system="margin")
    earliest = play(league, "A>C", (3, 2), day(0))
    voided = play(league, "A>B", (3, 0), day(1))
    later = play(league, "B>D", (3, 0), day(2))
    void_matches(league, [voided.pk], None)
    edit_match(earliest, result(league, "A>C", (3, 0)), None)

    table = ratings(league)
    gain = LedgerRow.objects.get(pk=later.pk).entries[0]
    assert gain.before.rating < 1500
    assert (table["A"], table["B"]) == (1562, 1500 + gain.change)
    assert {row.player.name: (row.state.won, row.state.lost) for row in Standings(league)}["B"] == (1, 0)


def test_a_match_backdated_into_an_absence_refunds_its_decay():
    arena, now = season(system="arena"), timezone.now()
    play(arena, "A=B", at=now - timedelta(days=10))
    play(arena, "A=B", at=now)
    assert ratings(arena) == {"A": 1470, "B": 1470}
    play(arena, "A=B", at=now - timedelta(days=5))
    assert ratings(arena) == {"A": 1500, "B": 1500}


def test_an_adjustment_stops_at_the_floor_and_needs_a_reason(ladder, first):
    adjust_rating(ladder, player("A"), -5000, "Cheating", None)
    assert ratings(ladder)["A"] == 1
    with pytest.raises(Refused, match="Give a reason"):
        adjust_rating(ladder, player("A"), 5, " ", None)


@pytest.mark.parametrize(
    ("details", "message"),
    [({"at": day(100_000)}, "future"), ({"at": day(-40)}, "first day"), ({"outcome": "Walkover"}, "Normal, Forfeit")],
)
def test_a_refused_match_leaves_nothing_behind(details, message):
    ladder = season(starts_on="2024-01-01")
    with pytest.raises(Refused, match=message):
        play(ladder, "A>B", **details)
    assert not Event.objects.exists()


def test_an_archived_outcome_leaves_match_entry_but_still_resolves(ladder):
    match = play(ladder, "A>B", outcome="forfeit")
    ladder.discipline.outcome_types.filter(name="Forfeit").update(archived=True)

    with pytest.raises(Refused, match="not an outcome here"):
        play(ladder, "A>B", outcome="Forfeit")
    edit_match(match, result(ladder, "B>A"), None)
    assert ratings(ladder) == {"A": 1000, "B": 1000}


def test_sending_twice_under_one_key_makes_one_match(ladder):
    sent = [submit_once("key", "A>B", lambda: play(ladder, "A>B")).pk for _ in range(2)]
    assert sent == [Match.objects.get().pk] * 2
    with pytest.raises(Refused, match="different contents"):
        submit_once("key", "B>A", lambda: play(ladder, "B>A"))


@pytest.mark.parametrize("text", ["A>B", "A+B+C+D+E>F+G+H+I+J"])
def test_recording_takes_at_most_twelve_queries(ladder, text, django_assert_max_num_queries):
    sides = result(ladder, text).sides
    with django_assert_max_num_queries(12):
        record_match(ladder, Result(sides), None)


def test_verify_names_the_first_difference(ladder, first):
    row = LedgerRow.objects.get(pk=first.pk)
    row.entries[0] = row.entries[0]._replace(change=17)
    row.save()
    assert first_difference(ladder).startswith(f"Match {first.pk} on 2024-01-01: the ledger has A 1000 +17")

    type(ladder).objects.update(engine_version=0)
    assert first_difference(ladder).endswith("A starts on 1016, but was on 1017.")
