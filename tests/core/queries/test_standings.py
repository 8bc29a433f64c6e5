from datetime import date, timedelta

import pytest
from django.utils import timezone

from league.core.models import Competition, Player
from league.core.queries.standings import Standings, standings_of, standings_on, table_on
from league.core.services.players import save_player
from league.core.services.schedule import retake_snapshots
from tests.support.factories import day, play, player, season

pytestmark = pytest.mark.django_db


def places(rows):
    return [(row.rank, row.player.name) for row in rows]


def test_equals_share_a_rank_on_any_page_and_in_a_search():
    ladder = season()
    play(ladder, "A>D")
    play(ladder, "B=C")
    assert places(Standings(ladder)) == [(1, "A"), (2, "B"), (2, "C"), (4, "D")]
    assert places(Standings(ladder)[2:4]) == [(2, "C"), (4, "D")]
    assert places(Standings(ladder, search=" d ")) == [(4, "D")]


def test_a_search_needs_no_accents_on_any_board():
    ladder = season()
    play(ladder, "Zoë>Bo")
    boards = (
        standings_of(ladder, "zoe"),
        standings_of(ladder, "ZOE", provisional=True),
        standings_on(ladder, timezone.localdate(), "zoe"),
    )
    assert [places(board) for board in boards] == [[(1, "Zoë")]] * 3


def test_newcomers_the_retired_and_the_absent_come_last_without_a_rank():
    ladder = season(placement_matches=2, inactive_days=30)
    for text, at in [("Absent>Regular", day(0))] * 2 + [("Retired>Regular", None)] * 2 + [("New>Regular", None)]:
        play(ladder, text, at=at)
    retired = player("Retired")
    retired.retired = True
    save_player(retired, None)

    assert {row.player.name: (row.rank, row.unranked, row.placement) for row in Standings(ladder)} == {
        "Regular": (1, "", None),
        "Absent": (None, "absent", None),
        "Retired": (None, "retired", None),
        "New": (None, "placement", (1, 2)),
    }


def test_decay_reorders_the_table_without_any_job_having_run():
    arena = season(system="arena")
    play(arena, "A>B", at=timezone.now() - timedelta(days=10))
    play(arena, "C=D")
    assert [(row.rank, row.player.name, row.rating) for row in Standings(arena)] == [
        (1, "C", 1500),
        (1, "D", 1500),
        (3, "A", 1485),
        (4, "B", 1455),
    ]


def test_movement_starts_with_the_first_weekly_snapshot():
    ladder = season()
    play(ladder, "A>B")
    retake_snapshots()
    ladder.refresh_from_db()
    assert [row.movement for row in Standings(ladder)] == [None, None]

    Competition.objects.update(opened_at=day(0))
    retake_snapshots()
    play(ladder, "B>A")
    play(ladder, "B>C")
    retake_snapshots()
    assert {row.player.name: row.movement for row in Standings(ladder)} == {"B": 1, "A": -1, "C": "new"}


def test_standings_as_of_a_date_include_that_whole_day():
    ladder = season()
    play(ladder, "A>B", at=day(0, hour=23))
    play(ladder, "C>A", at=day(1, hour=0))
    assert [(row.player.name, row.rating) for row in table_on(ladder, date(2024, 1, 1))] == [("A", 1016), ("B", 984)]
    assert table_on(ladder, date.min) == []
    assert table_on(ladder, date.max) == Standings(ladder)[:]


@pytest.mark.parametrize("system", ["transfer", "arena"])
def test_every_slice_agrees_with_the_whole_table_through_ties_decay_and_the_unranked(system):
    ladder = season(system=system, placement_matches=2)
    for days_ago, pair in (90, "A>B"), (80, "A>B"), (30, "C>D"), (25, "C>D"), (2, "E>F"), (1, "E>F"), (0, "G>H"):
        play(ladder, pair, at=timezone.now() - timedelta(days=days_ago))
    table = Standings(ladder)
    whole = places(table_on(ladder, timezone.localdate()))
    assert table.count() == len(whole) == 8
    for start in range(10):
        assert places(table.top(start + 1)) == whole[: start + 1]
        for size in (0, 1, 3):
            assert places(table[start : start + size]) == whole[start : start + size]
    for name in "BDG":
        Player.objects.filter(name=name).update(plain_key="wanted")
    found, wanted = Standings(ladder, "want"), [each for each in whole if each[1] in "BDG"]
    assert found.count() == 3
    assert [places(found[start : start + 2]) for start in range(4)] == [wanted[start : start + 2] for start in range(4)]
