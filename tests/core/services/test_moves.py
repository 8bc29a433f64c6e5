"""Reading only the players whom a change touches gives what ranking everyone twice would."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from league.core.models import Player
from league.core.queries import moves
from league.core.queries.calendar import day_of
from league.core.queries.cascade import Cascade
from league.core.queries.previews import who_would_move
from league.core.queries.rows import table_of
from league.core.services.ledger import publish
from league.core.services.voids import propose_void
from ratings.state import State
from tests.support.factories import day, play, player, season

NAMES = "KCAJEHBLDGIF"
# Few values, for many ties. Between them are new players, decay, absence and not being listed at all.
facts = st.tuples(st.sampled_from([1500, 1510, 1520, 1600]), st.sampled_from([0, 1, 5, 5]), st.sampled_from([0, 9, 40]))


@pytest.mark.django_db
def test_the_largest_moves_and_their_number_are_those_between_the_whole_tables(monkeypatch):
    arena = season(system="arena", placement_matches=2, inactive_days=30)
    ids, today = [player(name).pk for name in NAMES], day_of(timezone.now())
    Player.objects.filter(name="A").update(retired=True)

    def states(chosen):
        return {pk: State(rating, rating, 1, played, last_day=today - idle) for pk, (rating, played, idle) in chosen}

    @settings(max_examples=150)
    @given(st.tuples(*[facts] * len(ids)), st.dictionaries(st.sampled_from(ids), facts), st.integers(1, len(ids)))
    def check(everyone, changes, most):
        monkeypatch.setattr(moves, "MOST_MOVES", most)
        before, changed = states(zip(ids, everyone, strict=True)), states(changes.items())
        with transaction.atomic():
            publish(arena, Cascade(arena.ruleset, is_full_replay=True, states=before))
            expected = moves.compare_tables(table_of(arena, before), table_of(arena, before | changed))
            assert moves.ChangedStandings(arena).with_rows(table_of(arena, changed), changed) == expected
            assert moves.ChangedStandings(arena).with_rows(table_of(arena, before | changed)) == expected

    check()


def test_a_preview_lists_the_largest_moves_and_counts_the_rest(db, monkeypatch):
    monkeypatch.setattr(moves, "MOST_MOVES", 3)
    ladder = season()
    for text in "A=B", "C=D":
        play(ladder, text, at=day(0))
    match = play(ladder, "W>L", at=day(1))
    with CaptureQueriesContext(connection) as queries:
        preview = who_would_move(propose_void(ladder, [match.pk]))
    assert [(move.player.name, move.places) for move in preview.moves] == [("A", 1), ("W", None), ("L", None)]
    assert preview.left_out == 3
    assert all('"player_id" IN' in each["sql"] for each in queries if '"league_standing"."state"' in each["sql"])
