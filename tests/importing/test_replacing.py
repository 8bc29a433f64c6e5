"""Undoing an import that replaced matches."""

import pytest

from league.core.models import Match, Player
from league.core.queries.previews import who_would_move
from league.core.services.matches import edit_match
from league.core.services.voids import void_matches
from league.importing.models import Import, ReplacedEvent
from league.importing.services.undo import dismiss_newcomers, propose_undo, undo_import
from league.merging.services.merges import merge_players, unmerge_players
from ratings.errors import Refused
from tests.importing.commands import bring, named, run, sheet, table
from tests.support.factories import day, player, ratings, result
from tests.tournaments.building import round_robin, waiting

pytestmark = pytest.mark.django_db
KEPT = [f"2024-01-01,A,B,{score},0" for score in (1, 2, 3, 4)]
LOST = ["2024-01-01,B,C,2,0", "2024-01-01,D,A,3,0"]
ROWS = [LOST[0], *KEPT, LOST[1]]


def follow(*rows):
    bring(sheet(*rows), "--changed-rows", "replace")
    return Import.objects.latest("pk")


def undo(record):
    undo_import(record, None)
    ratings(named())
    dismiss_newcomers()


@pytest.mark.parametrize("system", ["transfer", "arena"])
@pytest.mark.parametrize("added", [[], ["2024-01-01,A,E,3,0"]])
def test_replaced_matches_come_back_with_their_corrections(system, added):
    bring(sheet(*ROWS), "--create", "--set", f"system={system}")
    edit_match(Match.objects.latest("pk"), result(named(), "A>D", at=day(9)), None)
    ratings(named())
    void_matches(named(), [Match.objects.earliest("pk").pk], None)
    before, exported = ratings(named()), run("export_matches", "club", "--format", "json").out
    record = follow(*KEPT, *added)
    moves = {move.player.name: move.new and move.new.rating for move in who_would_move(propose_undo(record)).moves}
    undo(record)
    assert moves["D"] == before["D"]
    assert ratings(named()) == before
    assert run("export_matches", "club", "--format", "json").out == exported
    assert table()
    assert "Added 0 results" in bring(sheet(*ROWS)).out


def test_a_replaced_match_follows_its_player_through_a_merge():
    bring(sheet(*ROWS), "--create")
    record = follow(*KEPT)
    merge_players(player("D"), player("C"), None)
    undo(record)
    assert {row["name"]: row["played"] for row in table()} == {"A": 5, "B": 5, "C": 2}


def test_a_match_replaced_during_a_merge_comes_back_to_its_own_player_once_that_is_undone():
    bring(sheet(*ROWS), "--create")
    before = table()
    merge = merge_players(player("D"), player("C"), None)
    record = follow(*KEPT)
    unmerge_players(merge, None)
    undo(record)
    assert table() == before


def test_a_match_cannot_come_back_between_two_who_were_merged():
    bring(sheet(*ROWS), "--create")
    record = follow(*KEPT)
    merge_players(player("D"), player("A"), None)
    with pytest.raises(Refused, match="merged"):
        undo(record)


def test_a_row_that_was_imported_again_does_not_come_back_twice():
    bring(sheet(*ROWS), "--create")
    record = follow(*KEPT)
    follow(*KEPT, LOST[1])
    undo(record)
    assert named().match_count == Match.objects.count() == len(ROWS)


def test_nothing_comes_back_once_its_own_import_has_been_undone():
    bring(sheet(*ROWS), "--create")
    record = follow(*KEPT)
    undo(Import.objects.earliest("pk"))
    undo(record)
    assert Match.objects.count() == Player.objects.count() == ReplacedEvent.objects.count() == 0


def test_a_row_that_was_corrected_twice_is_undone_from_the_last_correction():
    bring(sheet(*ROWS), "--create")
    before = table()
    first, second = (follow(*ROWS[:-1], f"2024-01-01,D,A,0,{score}") for score in (1, 2))
    with pytest.raises(Refused, match="Undo that import first"):
        undo(first)
    undo(second)
    undo(first)
    assert table() == before


LEAGUE = ("--create", "--set", "mode=championship")


def test_a_championship_gets_back_its_results_and_its_fixtures():
    bring(sheet(*ROWS, "2024-02-01,C,D,,"), *LEAGUE)
    before = run("export_matches", "club", "--format", "json").out
    record = follow(LOST[0], *KEPT, "2024-01-01,D,A,0,3", "2024-02-01,C,D,1,1")
    assert "D" in {move.player.name for move in who_would_move(propose_undo(record)).moves}
    undo_import(record, None)
    assert run("export_matches", "club", "--format", "json").out == before


def test_a_result_that_comes_back_takes_its_place_in_the_draw():
    groups = round_robin("ABC")
    rows = ["2024-01-01,A,B,2,0", "2024-01-02,A,C,2,0"]
    bring(sheet(*rows, "2024-01-03,B,C,2,0"), slug="groups")
    places = groups.fixtures.values_list("event", "round", "event__sides").order_by("event")
    before = list(places.all())
    bring(sheet(*rows, "2024-01-03,B,C,0,2"), "--changed-rows", "replace", slug="groups")
    undo_import(Import.objects.latest("pk"), None)
    assert not waiting(groups)
    assert list(places.all()) == before
