"""A place in a draw goes back whole, with all that has happened in it since the merge."""

import pytest

from league.core.models import Match
from league.core.queries.previews import who_would_move
from league.core.queries.verification import first_difference
from league.core.services.seasons import finish_competition
from league.core.services.voids import void_matches
from league.merging.services.merges import merge_players, propose_unmerge, unmerge_players
from league.tournaments.services import rulings
from tests.support.factories import play, player
from tests.tournaments.building import draw, entered, free_play, play_out, play_round, round_robin, table

pytestmark = pytest.mark.django_db


def merged():
    return merge_players(player("A"), player("Ada"), None)


def check_undoing(merge, competition):
    before = table(competition)
    if competition.is_open:
        [handover] = propose_unmerge(merge)
        assert {move.player.name for move in who_would_move(handover.change()).moves} == {"A", "Ada"}
    unmerge_players(merge, None)
    assert table(competition) == [(rank, name.replace("Ada", "A"), points) for rank, name, points in before]
    assert not player("Ada").participations.exclude(event__status="void")
    assert not first_difference(competition)


@pytest.mark.parametrize("is_finished", [False, True])
@pytest.mark.parametrize("options", [{"mode": "bracket"}, {"mode": "championship", "fixtures": "round_robin"}])
def test_a_draw_that_was_made_after_the_merge(options, is_finished):
    cup = entered("cup", "ABCD", **options)
    merge = merged()
    play_out(draw(cup), choose=max)
    if is_finished:
        finish_competition(cup, None)
    check_undoing(merge, cup)


def test_a_fixture_that_was_played_again_and_a_deduction():
    play_round(groups := round_robin())
    merge = merged()
    void_matches(groups, [Match.objects.filter(participants__player=player("Ada")).earliest("pk").pk], None)
    play_round(groups, choose=max)
    rulings.make_rulings(groups, rulings.deduction(player("Ada"), 1, "Late"), None)
    check_undoing(merge, groups)


def test_free_play_that_has_finished_since():
    play(league := free_play(), "A>B")
    merge = merged()
    finish_competition(league, None)
    check_undoing(merge, league)


def test_in_free_play_the_survivors_own_deduction_stays_as_the_preview_says():
    league = free_play()
    for name, points in ("A", 1), ("Ada", 2):
        play(league, f"{name}>B")
        rulings.make_rulings(league, rulings.deduction(player(name), points, "Late"), None)
    [handover] = propose_unmerge(merge := merged())
    promised = {move.player.name: move.new.rating for move in who_would_move(handover.change()).moves}
    unmerge_players(merge, None)
    assert promised == {name: points for _rank, name, points in table(league)} == {"A": 2, "Ada": 1, "B": 0}
