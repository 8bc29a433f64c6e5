from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.core.management import CommandError
from django.db import connection, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from league.core.models import Competition, Event, Match, Player
from league.core.queries.previews import who_would_move
from league.core.services.competitions import change_options
from league.core.services.matches import edit_match
from league.core.services.voids import void_matches
from league.importing.models import Import
from league.importing.services.undo import dismiss_newcomers, propose_undo, undo_import
from ratings.errors import Refused
from tests.importing.commands import bring, named, sheet, table
from tests.support.factories import day, play, player, ratings, result, season

pytestmark = pytest.mark.django_db
ROWS = ["2024-01-01,A,B,1,0", "2024-01-01,A,B,1,0", "2024-01-02,B,C,2,0", "2024-01-03,C,A,3,0"]
COMMAND = ("--create", "--set", "visibility=public", "--set", "placement_matches=0")


def test_the_same_command_adds_only_what_is_new():
    bring(sheet(*ROWS), *COMMAND)
    assert "Added 0 results" in bring(sheet(*ROWS), *COMMAND).out
    change_options(named(), {"visibility": "private"}, None)
    assert "Added 2 results" in bring(sheet(*ROWS, ROWS[0], "2024-01-04,D,A,1,0"), *COMMAND).out
    assert (named().match_count, named().is_public, Import.objects.count()) == (6, False, 2)


def test_other_settings_for_a_competition_that_exists_are_refused():
    bring(sheet(*ROWS), *COMMAND)
    bring(sheet(*ROWS), "--set", "system=transfer")
    with pytest.raises(CommandError, match="another placement_matches"):
        bring(sheet(*ROWS), "--create", "--set", "placement_matches=3")


def test_a_row_is_known_after_its_match_was_corrected_or_voided():
    bring(sheet(*ROWS), *COMMAND)
    first, second, *_rest = Match.objects.order_by("pk")
    edit_match(first, result(named(), "C>B", at=day(9)), None)
    void_matches(named(), [second.pk], None)
    before = ratings(named())
    assert "4 already imported" in bring(sheet(*ROWS)).out
    assert ratings(named()) == before


@pytest.mark.parametrize(("answer", "matches"), [("keep", 5), ("replace", 4)])
def test_a_changed_row_is_asked_about_once(answer, matches):
    bring(sheet(*ROWS[:3]), *COMMAND)
    bring(sheet(*ROWS))
    changed = sheet(*ROWS[:3], "2024-01-03,C,A,0,3")
    with pytest.raises(CommandError, match=r"(?s)1 of its rows.*3 Jan 2024, C – A, 3–0.*--changed-rows"):
        bring(changed)
    assert named().match_count == 4
    bring(changed, "--changed-rows", answer)
    assert "Added 0 results" in bring(changed).out
    assert named().match_count == Match.objects.count() == matches


def test_another_sheet_is_not_taken_for_a_changed_one():
    bring(sheet(*ROWS), *COMMAND)
    assert "Added 2 results" in bring(sheet(ROWS[3], "2024-02-01,A,B,1,0", "2024-02-02,A,B,1,0")).out


def test_a_spelling_is_remembered_for_later_imports():
    bring(sheet(*ROWS), *COMMAND, "--same", "c=Cy")
    assert "“C” was read as Cy" in bring(sheet(*ROWS, "2024-01-04,C,B,1,0")).err
    assert {row["name"]: row["played"] for row in table()} == {"A": 3, "B": 4, "Cy": 3}


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 2), st.integers(0, 2)), min_size=2, max_size=9), st.booleans())
def test_a_sheet_that_grows_anywhere_keeps_file_order(rows, dated):
    header = "played_at," * dated + "side_a,side_b,score_a,score_b"
    with transaction.atomic():
        for version in range(3):
            lines = [
                f"2024-01-0{date}," * dated + f"A,B,{number},4"
                for number, (date, added_in) in enumerate(rows)
                if added_in <= version
            ]
            if lines:
                bring(sheet(*lines, header=header), *COMMAND)
        order = [match.sides[0].score for match in Match.objects.order_by("at", "pk")]
        assert order == sorted(range(len(rows)), key=lambda number: dated and rows[number][0])
        assert table()
        transaction.set_rollback(True)


@pytest.mark.django_db(transaction=True)
def test_two_racing_imports_of_one_file_add_it_once():
    together = Barrier(2)

    def race(_number):
        together.wait()
        try:
            return bring(sheet(*ROWS), *COMMAND).out
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        said = "".join(pool.map(race, range(2)))
    assert "Added 4 results" in said
    assert "Added 0 results" in said
    assert (Competition.objects.count(), Match.objects.count(), Player.objects.count()) == (1, 4, 3)


@pytest.mark.parametrize("system", ["transfer", "arena"])
def test_undoing_leaves_what_was_there_before(system):
    club = season("club", system=system)
    play(club, "A>E", at=day(5))
    before = ratings(club)
    bring(sheet(*ROWS))
    void_matches(club, [Match.objects.earliest("at").pk], None)
    ratings(club)
    play(season("other"), "C>E")
    record = Import.objects.get()
    moves = {move.player.name: move.new and move.new.rating for move in who_would_move(propose_undo(record)).moves}

    undo_import(record, None)
    dismiss_newcomers()
    assert Player.objects.filter(name="B").exists(), "the published table still lists them"
    assert ratings(club) == before
    dismiss_newcomers()
    assert moves["B"] is None
    assert moves["A"] == before["A"]
    assert sorted(Player.objects.values_list("name", flat=True)) == ["A", "C", "E"]
    assert Event.objects.filter(competition=club).count() == club.match_count == 1
    with pytest.raises(Refused, match="undone already"):
        undo_import(record, None)
    assert "Added 4 results" in bring(sheet(*ROWS)).out


def test_a_newcomer_goes_with_the_last_import_that_has_them(owner):
    bring(sheet(*ROWS[:3]), *COMMAND)
    bring(sheet(*ROWS))
    Player.objects.filter(pk=player("B").pk).update(user=owner)
    for record in Import.objects.order_by("pk"):
        undo_import(record, None)
        ratings(named())
        dismiss_newcomers()
    assert [each.name for each in Player.objects.all()] == ["B"]


def test_a_grown_sheet_is_read_as_it_was_last_time_but_another_sheet_is_asked_about(db):
    rows, header = ['03/04/2024,"A, B","C, D",1,0', '05/04/2024,"A, C","B, D",2,0'], "when,us,them,ours,theirs"
    meanings = [f"--map={each}" for each in ("side_a=us", "side_b=them", "score_a=ours", "score_b=theirs")]
    bring(sheet(rows[0], header=header), "--create", "--date-order=mdy", "--split=,", *meanings)
    assert "Added 1 result" in bring(sheet(*rows, header=header)).out
    assert [str(each.played_on) for each in named().events.order_by("at")] == ["2024-03-04", "2024-05-04"]
    with pytest.raises(CommandError, match="day or the month first"):
        bring(sheet("06/04/2024,E,F,1,0"))
