"""The wizard's questions, and its pages once they are out of date."""

import pytest

from league.core.admin.pages import page_url
from league.core.models import Competition, Match, Player, ScoreDoubt
from league.core.services.players import save_player
from league.importing.models import ImportJob, Upload
from league.importing.services import uploads
from league.importing.services.undo import undo_import
from tests.importing.commands import HEADER, bring, named, sheet
from tests.importing.test_wizard import ROWS, file, upload
from tests.support.factories import day, play, player, ratings, season
from tests.tournaments.building import bracket, free_play


def finish(columns):
    return columns.press().press().press()


@pytest.fixture
def club():
    play(club := season("club"), "Chris>Bo", (1, 0), day(0))
    play(club, "Bo>Di", (2, 0), day(2))
    return club


def test_rematches_are_ticked_one_by_one(admin, club):
    asked = upload(admin, sheet(*ROWS), club)
    assert "2 rows equal matches that are here already" in asked.text
    assert "--rematches" not in asked.text
    assert "This field is required" in asked.press().text
    assert "Tick the rematches" in asked.press(rematches="some").text
    assert "Untick these" in asked.press(rematches="none", rows=["4"]).text
    assert "New results 2" in finish(asked.press(rematches="some", rows=["4"])).text
    assert [each.played_on.day for each in Match.objects.order_by("at")] == [1, 2, 3, 3]


def test_an_answer_can_be_changed_before_the_import_and_after_it(admin, club):
    finish(upload(admin, sheet(*ROWS), club).press(rematches="all").press(rematches="none"))
    assert Match.objects.count() == 3
    changed = sheet(ROWS[0], "2024-01-02,Chriso,Bo,0,2", ROWS[2])
    finish(upload(admin, changed, club).press(changed_rows="keep"))
    assert Match.objects.count() == 4
    assert "Removed 1" in finish(upload(admin, changed, club).press(changed_rows="replace")).text


@pytest.mark.parametrize(("answer", "names"), [("earlier", {"Diana"}), ("", {"Diana", "Di"})])
def test_a_former_name_is_shown_among_the_names_and_can_be_a_newcomer(admin, club, answer, names):
    renamed = player("Di")
    renamed.name = "Diana"
    save_player(renamed, None)
    review = upload(admin, sheet("2024-02-01,Di,Bo,1,0"), club).press()
    assert "Diana and Di" in review.text
    review.press(pair_0=answer).press()
    assert set(ratings(club)) == {"Chris", "Bo", *names}


@pytest.mark.parametrize("build", [season, free_play])
def test_a_preview_whose_numbers_have_changed_is_shown_again(admin, build):
    preview = upload(admin, sheet(*ROWS), club := build()).press().press()
    play(club, "Bo>Di", (9, 0))
    again = preview.press()
    assert "Something changed while you were looking" in again.text
    assert Match.objects.count() == 1
    assert "New results 3" in again.press().text
    assert Match.objects.count() == 4


def test_a_change_that_leaves_the_table_alone_does_not_hold_it_up(admin, club):
    preview = upload(admin, sheet(ROWS[1]), club).press().press()
    save_player(player("Bo"), None)
    assert "is now in Club" in preview.press().text


@pytest.mark.parametrize(("score", "matches"), [((9, 0), 5), ((1, 0), 2)])
def test_going_ahead_regardless_still_asks_about_a_match_that_the_sheet_repeats(admin, score, matches):
    preview = upload(admin, sheet(*ROWS), club := season()).press().press()
    play(club, "Bo>Di", (9, 0))
    again = preview.press()
    play(club, "Chris>Bo", score, day(0))
    again.press(button_value="regardless")
    assert Match.objects.count() == matches


def test_two_uploads_for_a_new_competition_of_one_name_do_not_land_in_one(admin):
    first, second = (upload(admin, sheet(row)).press().press() for row in ROWS[:2])
    first.press()
    assert "another competition has taken the short name “club”" in second.press().text
    assert named().match_count == 1
    choice = admin.visit(page_url(ImportJob.objects.latest("pk"), "destination"))
    assert "is taken" in choice.press().text
    finish(choice.press(name="Other club"))
    assert dict(Competition.objects.values_list("slug", "match_count")) == {"club": 1, "other-club": 1}


def test_a_bracket_offers_no_import(admin):
    cup = bracket()
    assert f"upload/?into={cup.pk}" not in admin.visit(page_url(cup)).html
    assert "Select a valid choice" in upload(admin, sheet(*ROWS), cup).text


def test_cancelled_sheets_of_starting_ratings_block_nothing(admin, club, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_WAITING_UPLOADS", 1)
    for _cancelled in range(4):
        review = admin.visit(page_url(club, "rating_sheet")).press(file=file("name,rating\nBo,1100"))
    assert Upload.objects.count() == 2
    assert "Check the columns" in upload(admin, sheet(ROWS[1]), club).text
    assert "have been set" in review.press().text


def test_the_names_of_starting_ratings_are_reviewed(admin, club):
    names = admin.visit(page_url(club, "rating_sheet")).press(file=file("name,rating\nChriss,1100\nEve,900\nBo,950"))
    assert "Chris and Chriss" in names.text
    assert "has a rating in another row" in names.press("_another", spelling="Eve", meant="Bo").text
    review = names.press(pair_0="earlier")
    assert "Chris 1100 Eve (new) 900" in review.text
    review.press()
    assert set(Player.objects.values_list("name", flat=True)) == {"Chris", "Bo", "Di", "Eve"}


def test_a_winner_who_scored_less_is_listed_for_checking_until_the_import_is_undone(db):
    bring(sheet("2024-01-01,A,B,0,8,A,Normal", header=f"{HEADER},winner,outcome"), "--create")
    assert ScoreDoubt.objects.get().pk == Match.objects.get().pk
    undo_import(named().imports.get(), None)
    assert ratings(named()) == {}
    assert not ScoreDoubt.objects.exists()
