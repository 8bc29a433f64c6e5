from pathlib import Path

import pytest
from django.core.management import CommandError

from league.core.admin.pages import page_url
from league.core.models import Competition, Match, Player
from league.importing.models import Import, ImportJob
from league.importing.services.undo import undo_import
from league.merging.services.anonymity import anonymise_player
from tests.importing.commands import bring, named, sheet, table
from tests.importing.test_wizard import upload
from tests.support.factories import player, season
from tests.support.sites import contents

pytestmark = pytest.mark.django_db
GOOD = [f"2024-01-{day},Ada,Bo,{day},1" for day in range(13, 21)]
BAD = ["2024-01-21,Quill,Bo,ten,2", "2024-01-22,Bo,Ada,3,ten", "2024-01-23,Quill,Quill,4,2", "2024-01-24,Di,Bo,5,"]


def rows_page(admin, content, **more):
    upload(admin, content, **more)
    return admin.visit(page_url(ImportJob.objects.latest("pk"), "rows"))


def answered(admin):
    page = rows_page(admin, sheet(*GOOD, *BAD)).press(fix_0="10", cell_12_2="Ada", skip_13="on")
    assert "Every bad row has been corrected or skipped" in page.text
    return page


def scores():
    return [tuple(side.score for side in match.sides) for match in Match.objects.order_by("at", "pk")]


def test_by_default_a_bad_row_stops_everything():
    with pytest.raises(CommandError, match=r"has 4 errors.*--bad-rows skip"):
        bring((Path(__file__).parents[1] / "sheets/refuse-bad-rows.csv").read_bytes(), "--create")
    assert not Competition.objects.exists()


def test_skipped_rows_are_listed_and_stay_skipped_but_a_new_one_stops_the_import():
    said = bring(sheet(*GOOD, *BAD), "--create", "--bad-rows=skip")
    assert "Added 8 results and 2 new names (4 bad and skipped)" in said.out
    assert all(f"Row {row}, column" in said.err for row in range(10, 14))
    assert "Added 1 result " in bring(sheet(*BAD[::-1], "2024-02-01,Bo,Ada,1,0", *GOOD)).out
    with pytest.raises(CommandError, match=r"has 1 error.*\nRow 14"):
        bring(sheet(*GOOD, *BAD, BAD[0]))


@pytest.mark.parametrize("system", ["transfer", "championship"])
def test_a_row_that_breaks_the_rules_is_skipped_until_they_allow_it(system):
    content = sheet(*GOOD, "2023-12-31,Early,Bo,1,0")
    options = ["--create", "--set=starts_on=2024-01-01", f"--set=system={system}"]
    assert "1 bad and skipped" in bring(content, *options, "--bad-rows=skip").out
    assert not Player.objects.filter(name="Early").exists()
    assert "Added 0 results" in bring(content).out
    Competition.objects.update(starts_on=None)
    assert "Added 1 result " in bring(content).out


def test_a_sheet_of_nothing_but_bad_rows_makes_no_competition():
    with pytest.raises(CommandError, match="Every row is bad"):
        bring(sheet(*["2024-01-23,Ada,Ada,4,2"] * 2), "--create", "--bad-rows=skip")
    assert not Competition.objects.exists()


def test_there_is_a_limit(monkeypatch):
    monkeypatch.setattr("league.importing.rules.sheets.errors.MAX_BAD_ROWS", 3)
    with pytest.raises(CommandError, match="has 4 errors"):
        bring(sheet(*GOOD, *BAD), "--create", "--bad-rows=skip")


def test_corrections_hold_when_rows_are_added_and_moved(admin):
    answered(admin).press().press().press()
    assert scores()[8:] == [(10, 2), (3, 10), (4, 2)]
    said = bring(sheet(*BAD[::-1], "2024-02-01,Bo,Ada,ten,7", *GOOD))
    assert "Added 1 result and 0 new names (11 already imported, 1 bad and skipped)" in said.out
    assert scores()[-1] == (10, 7)
    assert table()


def test_equal_bad_rows_have_an_answer_each(admin):
    page = rows_page(admin, sheet(*GOOD, BAD[3], BAD[3]))
    page.press(cell_10_4="1", cell_11_4="7").press().press().press()
    assert scores()[8:] == [(5, 1), (5, 7)]


def test_a_correction_that_is_still_bad_is_shown_as_typed_and_a_contradiction_is_refused(admin):
    page = rows_page(admin, sheet(*GOOD, BAD[3]))
    assert "Correct or skip these rows to go on" in page.press().text
    both = page.press(cell_10_4="<b>x", skip_10="on")
    assert "Do one or the other" in both.text
    again = both.press(skip_10=None)
    assert 'value="&lt;b&gt;x"' in again.html
    assert "has changed since that page was shown" in page.press(cell_10_4="9").text
    again.press(cell_10_4="2").press().press().press()
    assert scores()[-1] == (5, 2)


def test_a_stale_page_gets_back_what_was_typed_for_the_rows_that_are_still_bad(admin):
    stale = rows_page(admin, sheet(*GOOD, *BAD))
    stale.press(cell_12_2="Ada")
    page = stale.press(cell_12_2="Di", cell_13_4="7", fix_0="10")
    assert "has changed since that page was shown" in page.text
    page.press().press().press().press()
    assert scores()[-4:] == [(10, 2), (3, 10), (4, 2), (5, 7)]


def test_answers_can_be_taken_back_before_and_after_the_import(admin):
    page = answered(admin).press(undo=["text-ten"])
    assert "“ten” is in 2 bad rows" in page.text
    page.press(fix_0="10").press().press().press()

    record = Import.objects.get()
    assert "4 rows" in admin.visit(page_url(Import, "changelist")).text
    page = admin.visit(page_url(record, "answers"))
    assert "In any bad row, “ten” is read as “10”." in page.text
    assert "is corrected: “Quill” → “Ada”" in page.text
    page.press(forget=[key for key, each in record.corrections.items() if each.after is None])
    with pytest.raises(CommandError, match=r"has 1 error.*\nRow 13"):
        bring(sheet(*GOOD, *BAD))
    undo_import(record, None)
    with pytest.raises(CommandError, match="has 4 errors"):
        bring(sheet(*GOOD, *BAD))


def test_all_the_rest_can_be_skipped_at_once(admin):
    page = rows_page(admin, sheet(*GOOD, *BAD * 10), into=season("club"))
    assert "40 rows cannot be imported as they are. These are the first 20." in page.text
    assert "Bad rows skipped 39" in page.press("_skip", cell_13_4="1").press().press().text


def test_anonymising_erases_the_rows_text_and_the_sheet_still_adds_nothing(admin):
    answered(admin).press().press().press()
    anonymise_player(player("Quill"), None)
    assert "quill" not in repr(contents()).lower()
    assert "Added 0 results" in bring(sheet(*GOOD, *BAD), "--changed-rows=replace").out
    assert named().match_count == 11


def test_skipping_one_players_row_leaves_out_the_whole_match():
    rows = [
        f"2024-01-1{game},{game},{name},{game + 7 * index}" for game in range(3, 9) for index, name in enumerate("ABC")
    ]
    rows[2] = "2024-01-13,3,C,lots"
    bring(sheet(*rows, header="Date,Match,Player,Points"), "--create", "--bad-rows=skip")
    assert [len(match.sides) for match in Match.objects.all()] == [3] * 5
