from random import Random

import pytest

from league.tournaments.rules.formats import KnockoutSettings
from league.tournaments.rules.formats.bracket import Bracket, Decision
from league.tournaments.rules.formats.excerpts import excerpts_of


@pytest.mark.parametrize("options", [{"third_place": True}, {"elimination": "double"}])
@pytest.mark.parametrize("size", [2, 3, 5, 11, 16, 37])
def test_in_any_order_of_play_every_match_that_is_ready_is_in_a_part_that_fits(size, options):
    random, decisions = Random(size), {}
    while True:
        bracket = Bracket(range(1, size + 1), KnockoutSettings(**options), dict(decisions))
        for rounds in 3, 4:
            parts = excerpts_of(bracket, rounds)
            columns = [column for part in parts for column in (*part.columns, [part.third_place])]
            assert {tie.node.id for tie in bracket.ready} <= {tie.node.id for each in columns for tie in each if tie}
            assert all(1 <= len(column) <= 2 ** (rounds - 1) for column in columns)
        if not bracket.ready:
            break
        tie = random.choice(bracket.ready)
        decisions[tie.node.id] = Decision(frozenset(tie.entrants), random.choice(tie.entrants))
    assert [part.columns[-1][0].winner for part in parts] == [bracket.champion]
