"""A restored match fits its fixture, or is refused with the reason."""

import pytest

from league.core.models import Match
from league.core.queries.previews import who_would_move
from league.core.services.voids import propose_restore, restore_matches, void_matches
from league.tournaments.models import FormerFixture
from league.tournaments.queries.placings import tournament_differences
from league.tournaments.services.fixtures import schedule_fixtures
from league.tournaments.services.rulings import make_rulings, withdrawal
from ratings.errors import Refused
from tests.support.factories import day, play, player
from tests.tournaments.building import at_node, bracket, free_play, play_out, round_robin, swiss, table, waiting

pytestmark = pytest.mark.django_db


def played(competition):
    return list(Match.objects.filter(competition=competition, status="final").values_list("pk", flat=True))


def programme(competition):
    return sorted(competition.fixtures.values_list("event", "round", "node", "starts_at"))


@pytest.mark.parametrize(
    "start", [round_robin, swiss, bracket, lambda: round_robin(legs=4), lambda: bracket(elimination="double")]
)
def test_voiding_everything_and_restoring_it_changes_nothing(start):
    competition = start()
    schedule_fixtures(competition, {"W2-1": day(3), Match.objects.earliest("pk").pk: day(1)}, None)
    play_out(competition)
    before, ids = (table(competition), programme(competition)), played(competition)
    void_matches(competition, ids, None)
    assert who_would_move(propose_restore(competition, ids)).moves
    restore_matches(competition, ids, None)
    assert (table(competition), programme(competition)) == before
    assert (waiting(competition), list(tournament_differences(competition))) == ([], [])


def test_a_match_never_settles_a_later_meeting_of_the_same_pair():
    cup = bracket("AB", elimination="double")
    first = play(cup, "A>B")
    void_matches(cup, [first.pk], None)
    again = play(cup, "B>A")
    with pytest.raises(Refused, match=f"has another result, in match {again.pk}"):
        restore_matches(cup, [first.pk], None)
    void_matches(cup, [again.pk], None)
    with pytest.raises(Refused, match="for the same fixture"):
        restore_matches(cup, [first.pk, again.pk], None)


def test_a_final_is_not_restored_before_its_semi_final():
    cup = play_out(bracket())
    semi, final = at_node(cup, "W1-1").pk, at_node(cup, "W2-1").pk
    void_matches(cup, [semi, final], None)
    with pytest.raises(Refused, match="do not meet in that round"):
        restore_matches(cup, [final], None)
    restore_matches(cup, [semi], None)
    restore_matches(cup, [final], None)
    assert table(cup)[0][:2] == (1, "A")


@pytest.mark.parametrize("start", [round_robin, bracket])
def test_a_restored_result_replaces_the_forfeit_that_a_withdrawal_gave(start):
    competition = start("AB")
    match = play(competition, "A>B")
    void_matches(competition, [match.pk], None)
    make_rulings(competition, withdrawal(player("A"), "forfeit_rest"), None)
    moves = who_would_move(propose_restore(competition, [match.pk])).moves
    foreseen = {(move.new.rank, move.player.name, move.new.rating) for move in moves}
    restore_matches(competition, [match.pk], None)
    assert set(table(competition)) == foreseen
    assert table(competition)[0][:2] == (1, "A")


def test_a_match_whose_place_was_not_kept_returns_only_to_the_one_that_it_can_have_had():
    groups = round_robin("AB", legs=3)
    odd, even = play(groups, "A>B"), play(groups, "B>A")
    odd, even = sorted((odd, even), key=lambda match: match.fixture.round)
    void_matches(groups, [odd.pk, even.pk], None)
    FormerFixture.objects.all().delete()
    restore_matches(groups, [even.pk], None)
    assert groups.fixtures.get(event=even).round == 2
    with pytest.raises(Refused, match="no place in the draw"):
        restore_matches(groups, [odd.pk], None)


def test_free_play_keeps_to_its_caps():
    league = free_play(max_against_opponent=1)
    first = play(league, "A>B")
    void_matches(league, [first.pk], None)
    play(league, "B>A")
    with pytest.raises(Refused, match="the most allowed"):
        restore_matches(league, [first.pk], None)
