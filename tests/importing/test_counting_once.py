"""A match is never counted twice unasked, and a rematch is never dropped unasked."""

from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError
from django.db import connection, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from league.core.models import Match, Player
from league.core.services.matches import edit_match, record_match
from league.core.services.voids import void_matches
from league.importing.models import Import
from league.importing.services.undo import undo_import
from tests.importing.commands import HEADER, bring, named, run, sheet, table
from tests.support.factories import day, play, ratings, result, season
from tests.tournaments.building import round_robin

pytestmark = pytest.mark.django_db
ROWS = ["2024-01-01,A,B,1,0", "2024-01-01,A,B,1,0", "2024-01-02,B,C,2,0", "2024-01-03,C,A,3,0"]
NEW = "2024-01-04,A,C,4,0"


def timed(*rows):
    lines = [f"{row},19:{minute:02}" for minute, row in enumerate(rows)]
    return sheet(*lines, header=f"{HEADER},Time".replace("played_at", "Date"))


def dateless(*games):
    """`AB` is a win for A over B."""
    return sheet(*(",".join(game) for game in games), header="winner,loser")


def games(slug="club"):
    assert table(slug)
    names = dict(Player.objects.values_list("pk", "name"))
    matches = Match.objects.filter(competition=named(slug)).order_by("at", "pk")
    return ["".join(names[side.players[0]] for side in sorted(each.sides, key=lambda s: s.place)) for each in matches]


def undo_last():
    undo_import(Import.objects.filter(undone_at=None).latest("pk"), None)
    ratings(named())


def test_a_sheet_that_gains_a_time_column_is_asked_about_once():
    bring(sheet(*ROWS), "--create")
    with pytest.raises(CommandError, match=r"(?s)4 rows equal matches.*Row 4: 2 Jan 2024, B – C, 2–0.*--rematches"):
        bring(timed(*ROWS, NEW))
    assert "Added 1 result and 0 new names (4 already" in bring(timed(*ROWS, NEW), "--rematches", "none").out
    assert "Added 1 result" in bring(timed(*ROWS, NEW, NEW)).out
    assert games() == ["AB", "AB", "BC", "CA", "AC", "AC"]


def test_a_row_that_changes_along_with_the_columns_or_after_them_is_noticed():
    bring(sheet(*ROWS), "--create")
    with pytest.raises(CommandError, match=r"(?s)1 of its rows.*C – A, 3–0"):
        bring(timed(*ROWS[:3], "2024-01-03,C,B,3,0"), "--rematches", "none")
    bring(timed(*ROWS), "--rematches", "none")
    bring(timed(*ROWS[:3], "2024-01-03,C,B,3,0"), "--changed-rows", "replace")
    assert games() == ["AB", "AB", "BC", "CB"]
    undo_last()
    assert "Added 0 results" in bring(timed(*ROWS)).out
    assert games() == ["AB", "AB", "BC", "CA"]


def test_a_voided_match_stays_void_when_its_row_comes_in_another_form():
    bring(sheet(*ROWS), "--create")
    void_matches(named(), [Match.objects.latest("pk").pk], None)
    bring(timed(*ROWS), "--rematches", "none")
    assert named().match_count == 3


def test_rows_come_back_once_the_import_that_brought_their_matches_is_undone():
    bring(sheet(*ROWS), "--create")
    bring(timed(*ROWS), "--rematches", "none")
    undo_import(Import.objects.earliest("pk"), None)
    assert "Added 4 results" in bring(timed(*ROWS)).out


def test_a_sheet_follows_its_competition_to_another_site():
    with transaction.atomic():
        bring(sheet(*ROWS), "--create")
        play(named(), "B>A", (5, 0), day(2))
        export = run("export_matches", "club", "--format", "json").out
        transaction.set_rollback(True)
    bring(export, "--create")
    with pytest.raises(CommandError, match="4 rows equal"):
        bring(sheet(*ROWS, NEW))
    corrected = sheet(*ROWS[:3], "2024-01-03,C,A,0,3", NEW)
    with pytest.raises(CommandError, match=r"(?s)1 of its rows.*C – A, 3–0"):
        bring(corrected, "--rematches", "none")
    bring(corrected, "--rematches", "none", "--changed-rows", "replace")
    assert "Added 0 results" in bring(corrected).out
    assert games() == ["AB", "AB", "BC", "AC", "BA", "AC"]


def test_a_later_export_does_not_repeat_what_was_entered_on_both_sites():
    play(old := season("old"), "A>B", (1, 0), day(0))
    bring(run("export_matches", "old", "--format", "json").out, "--create")
    play(old, "B>A", (2, 0), day(1, hour=10))
    play(named(), "B>A", (2, 0), day(1, hour=11))
    with pytest.raises(CommandError, match="1 row equals"):
        bring(run("export_matches", "old", "--format", "json").out)


@pytest.mark.parametrize(
    "enter",
    [
        lambda club: play(club, "B>C", (2, 0), day(1)),
        lambda club: play(club, "C>B", (0, 2), day(1)),
        lambda club: play(club, "B>C", at=day(1)),
        lambda club: record_match(club, result(club, "B>C", (2, 0), day(1)), None, status="reported"),
    ],
    ids=["by hand", "the other way round", "without a score", "reported"],
)
@pytest.mark.parametrize(("answer", "matches"), [("none", 4), ("all", 5), ("4", 5)])
def test_a_match_from_the_site_that_is_then_written_in_the_sheet(enter, answer, matches):
    entered = enter(season("club"))
    with pytest.raises(CommandError, match=r"(?s)1 row equals.*Row 4"):
        bring(sheet(*ROWS))
    bring(sheet(*ROWS), "--rematches", answer)
    assert "Added 0 results" in bring(sheet(*ROWS)).out
    assert Match.objects.count() == matches
    undo_last()
    assert Match.objects.get() == entered
    with pytest.raises(CommandError, match="1 row equals"):
        bring(sheet(*ROWS))


def test_each_stored_match_accounts_for_one_row_and_rows_are_answered_one_by_one():
    play(club := season("club"), "A>B", (1, 0), day(0))
    play(club, "C>A", (3, 0), day(2))
    with pytest.raises(CommandError, match="Row 4 was named as a rematch, but is not one of these"):
        bring(sheet(*ROWS), "--rematches", "4")
    with pytest.raises(CommandError, match="takes none, all, or row numbers"):
        bring(sheet(*ROWS), "--rematches", "yes")
    bring(sheet(*ROWS), "--rematches", "5")
    assert games() == ["AB", "AB", "BC", "CA", "CA"]


def test_another_day_score_winner_or_a_match_voided_by_hand_raises_no_question():
    club = season("club")
    for text, scores, number in ("B>C", (2, 0), 0), ("B>C", (2, 1), 1), ("C>B", None, 1):
        play(club, text, scores, day(number))
    void_matches(club, [play(club, "B>C", (2, 0), day(1)).pk], None)
    assert "Added 4 results" in bring(sheet(*ROWS)).out


def test_a_competitions_own_csv_adds_nothing_to_it():
    play(season("club"), "A>B", (1, 0), day(0))
    assert "Added 0 results" in bring(run("export_matches", "club").out).out


def test_a_match_from_the_site_that_the_sheet_replaces_comes_back_with_an_undo():
    entered = play(season("club"), "C>A", (3, 0), day(2))
    bring(sheet(*ROWS), "--rematches", "none")
    bring(sheet(*ROWS[:3], "2024-01-03,C,A,0,3"), "--changed-rows", "replace")
    assert games()[3:] == ["AC"]
    undo_last()
    undo_last()
    assert Match.objects.get() == entered


def test_a_drawn_fixture_that_was_played_on_the_site_does_not_stop_its_sheet():
    play(groups := round_robin("ABC"), "A>B", (1, 0), day(0))
    bring(sheet(*ROWS[1:]), "--rematches", "none", slug=groups.slug)
    assert named("groups").match_count == 3


@pytest.mark.parametrize("rows", [1, 2])
def test_an_edit_is_noticed_in_the_smallest_sheet(rows):
    bring(sheet(*ROWS[-rows:]), "--create")
    with pytest.raises(CommandError, match="1 of its rows"):
        bring(sheet(*ROWS[-rows:-1], "2024-01-03,C,A,0,3"))


def test_a_sheet_that_is_read_in_another_way_is_still_that_sheet():
    content = sheet("03/04/2024,A,B,1,0", "05/04/2024,B,A,1,0")
    bring(content, "--create", "--date-order", "dmy")
    with pytest.raises(CommandError, match="2 of its rows"):
        bring(content, "--date-order", "mdy")
    bring(content, "--date-order", "mdy", "--changed-rows", "replace")
    assert "Added 0 results" in bring(content).out
    assert [str(each.played_on) for each in Match.objects.order_by("at")] == ["2024-03-04", "2024-05-04"]


@pytest.mark.parametrize("first", [lambda: bring(sheet(*ROWS)), lambda: play(named(), "C>A", (3, 0), day(2))])
def test_what_an_earlier_season_counted_is_recognised_by_its_meaning(first):
    season("club")
    first()
    run("next_season", "club", "second")
    with pytest.raises(CommandError, match="earlier season's results"):
        bring(timed(*ROWS, NEW), slug="second")
    bring(timed(ROWS[3], NEW), "--other-seasons", "skip", slug="second")
    assert games("second") == ["AC"]


@pytest.mark.parametrize(
    ("before", "after"),
    [("AB", "BA"), ("AB CD", "AB DC"), ("AB CD", "AB CE"), ("AB CD AB BC AB", "BA CD AB BC AB CD")],
)
def test_an_edited_row_of_a_dateless_sheet_takes_its_own_matchs_place(before, after):
    bring(dateless(*before.split()), "--create")
    with pytest.raises(CommandError, match="1 of its rows"):
        bring(dateless(*after.split()))
    bring(dateless(*after.split()), "--changed-rows", "replace")
    assert games() == after.split()
    assert "Added 0 results" in bring(dateless(*after.split())).out
    undo_last()
    assert games() == before.split()


@pytest.mark.parametrize(
    ("second", "answer"), [("DA CD BD", ["--rematches", "all"]), ("AB CD DB", ["--changed-rows", "separate"])]
)
def test_a_second_dateless_sheet_keeps_its_rematches_and_both_can_grow(second, answer):
    first = ["AB", "BC", "CD", "AC"]
    bring(dateless(*first), "--create")
    with pytest.raises(CommandError, match=" ".join(answer)):
        bring(dateless(*second.split()))
    bring(dateless(*second.split()), *answer)
    assert games() == first + second.split()
    assert "Added 1 result" in bring(dateless(*second.split(), "EA")).out
    assert "Added 1 result" in bring(dateless(*first, "EB")).out


def test_a_dateless_row_that_is_another_sheets_match_is_asked_about_once():
    bring(dateless("AB", "BC", "CD", "AC"), "--create")
    bring(dateless("DA", "CD", "BD"), "--rematches", "none")
    assert "Added 0 results" in bring(dateless("DA", "CD", "BD")).out
    assert Match.objects.count() == 6


def test_a_dateless_row_is_known_after_its_match_was_corrected():
    bring(dateless("AB", "BC", "CD"), "--create")
    edit_match(Match.objects.earliest("pk"), result(named(), "B>A", at=day(1)), None)
    assert "Added 1 result" in bring(dateless("AB", "BC", "CD", "AB")).out


def test_a_dateless_sheet_that_gains_dates_is_asked_about():
    bring(dateless("AB", "BC"), "--create")
    with pytest.raises(CommandError, match="2 rows equal"):
        bring(sheet(*ROWS[1:]))


@settings(max_examples=20)
@given(st.lists(st.lists(st.sampled_from(["AB", "BA", "AC"]), min_size=1, max_size=6), min_size=2, max_size=3))
def test_whatever_becomes_of_a_dateless_sheet_importing_it_twice_adds_nothing(versions):
    with transaction.atomic():
        for version in versions:
            bring(dateless(*version), "--create", "--changed-rows", "replace", "--rematches", "none")
            stored = games()
            assert all(stored.count(game) >= version.count(game) for game in version)
            assert "Added 0 results" in bring(dateless(*version)).out
        transaction.set_rollback(True)


CHANGED = sheet(*ROWS[:3], "2024-01-03,C,A,0,3")


@pytest.mark.parametrize("content", [CHANGED, sheet(*ROWS[:3])], ids=["changed", "deleted"])
def test_an_undo_forgets_that_a_match_was_kept(content):
    bring(sheet(*ROWS), "--create")
    bring(content, "--changed-rows", "keep")
    undo_last()
    with pytest.raises(CommandError, match="1 of its rows"):
        bring(content)


def test_keep_can_be_changed_to_replace():
    bring(sheet(*ROWS), "--create")
    bring(CHANGED, "--changed-rows", "keep")
    assert "1 removed" in bring(CHANGED, "--changed-rows", "replace").out
    assert games() == ["AB", "AB", "BC", "AC"]


def test_replacing_a_later_row_spares_what_was_kept_before():
    bring(sheet(*ROWS, NEW), "--create")
    bring(sheet(*ROWS), "--changed-rows", "keep")
    for _again in range(2):
        bring(CHANGED, "--changed-rows", "replace")
    assert games() == ["AB", "AB", "BC", "AC", "AC"]


def test_a_corrected_row_gives_the_days_later_matches_no_time(client):
    rows = [f"2024-01-01,A,B,{score},0" for score in (1, 2, 3)]
    bring(sheet(*rows), "--create", "--set", "visibility=public")
    bring(sheet("2024-01-01,A,B,9,0", *rows[1:]), "--changed-rows", "replace")
    last = Match.objects.latest("at", "pk")
    assert (last.sides[0].score, last.at.microsecond) == (3, 1)
    assert ">1 Jan 2024</time>" in client.get(last.get_absolute_url()).text


def test_the_imports_of_version_1_are_told_apart_and_keep_their_answers():
    bring(dateless("AB"), "--create", slug="dateless")
    bring(sheet(*ROWS), "--create")
    bring(CHANGED, "--changed-rows", "keep")
    undated, first, second = Import.objects.order_by("pk")
    Import.objects.update(kind=Import.Kind.DATED, dropped=b"")
    Import.objects.filter(pk=first.pk).update(dropped=bytes(first.fingerprints)[-8:])

    migration = import_module("league.migrations.0006_imports")
    for step in (migration.tell_kinds_apart, migration.move_kept_matches):
        step(apps, connection.schema_editor())
    assert Import.objects.exclude(kind=Import.Kind.DATED).get() == undated
    assert "Added 0 results" in bring(CHANGED).out
    undo_import(second, None)
    with pytest.raises(CommandError, match="1 of its rows"):
        bring(CHANGED)
