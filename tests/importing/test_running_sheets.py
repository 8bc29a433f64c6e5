"""One sheet that is kept going from season to season."""

import pytest
from django.core.management import CommandError

from league.core.models import Player
from league.core.services.seasons import reopen_competition
from tests.importing.commands import bring, named, run, sheet, table

pytestmark = pytest.mark.django_db
DATED = [f"2024-01-0{day},A,B,{day},0" for day in range(1, 7)]


def dateless(*scores):
    return sheet(*(f"A,B,{score},0" for score in scores), header="side_a,side_b,score_a,score_b")


def first_season(content, *options):
    bring(content, "--create", *options)
    run("next_season", "club", "second")


def scores(slug="second"):
    assert table(slug)
    return [each.sides[0].score for each in named(slug).events.exclude(status="removed").order_by("at", "pk")]


def test_each_season_counts_only_its_own_rows():
    first_season(sheet(*DATED[:2]))
    assert "Added 1 result and 0 new names (2 left to other seasons)" in bring(sheet(*DATED[:3]), slug="second").out
    assert "(1 already imported, 2 left to other seasons)" in bring(sheet(*DATED[:4]), slug="second").out
    run("next_season", "second", "third")
    bring(sheet(*DATED), slug="third")
    assert [scores(slug) for slug in ("club", "second", "third")] == [[1, 2], [3, 4], [5, 6]]


def test_a_rematch_on_the_day_that_the_season_changed_counts():
    first_season(sheet(DATED[0]))
    bring(sheet(DATED[0], DATED[0]), slug="second")
    bring(sheet(DATED[0], DATED[0], "2024-01-01,A,B,9,0"), slug="second")
    assert scores() == [1, 9]


def test_how_the_sheet_is_read_and_who_its_names_mean_carry_on():
    rows = ["04/03/2024,Chris,Bo,1,0", "04/03/2024,Chriso,Bo,2,0", "05/03/2024,Chriso,Bo,3,0"]
    first_season(sheet(*rows[:2]), "--date-order", "dmy", "--same", "Chriso=Chris")
    bring(sheet(*rows), slug="second")
    assert (scores(), Player.objects.count()) == ([3], 2)


def test_a_correction_to_an_earlier_seasons_row_is_asked_about_once():
    first_season(sheet(*DATED[:3]))
    corrected = ["2024-01-01,A,B,9,0", *DATED[1:]]
    with pytest.raises(CommandError, match="dated among an earlier season's results:\nRow 2: A against B"):
        bring(sheet(*corrected[:4]), slug="second")
    bring(sheet(*corrected[:4]), "--other-seasons", "skip", slug="second")
    bring(sheet(*corrected), slug="second")
    assert scores() == [4, 5, 6]


def test_so_is_a_correction_to_its_last_day():
    first_season(sheet(*DATED[:3]))
    with pytest.raises(CommandError, match="dated among an earlier season's results:\nRow 4: A against B\nUse"):
        bring(sheet(*DATED[:2], "2024-01-03,A,B,9,0", DATED[3]), slug="second")


def test_a_correction_to_this_seasons_only_row_is_noticed():
    first_season(sheet(*DATED[:2]))
    bring(sheet(*DATED[:3]), slug="second")
    with pytest.raises(CommandError, match="changed or deleted"):
        bring(sheet(*DATED[:2], "2024-01-03,A,B,9,0"), slug="second")


def test_a_dateless_sheet_that_plainly_runs_on_needs_no_question():
    first_season(dateless(*range(1, 11)))
    bring(dateless(*range(1, 11), 1), slug="second")
    bring(dateless(*range(1, 11), 1, 2), slug="second")
    assert scores() == [1, 2]


@pytest.mark.parametrize(("answer", "counted"), [("skip", [3]), ("count", [1, 2, 3])])
def test_a_few_identical_dateless_rows_are_asked_about_in_each_season(answer, counted):
    first_season(dateless(1, 2))
    with pytest.raises(CommandError, match="2 rows have no date"):
        bring(dateless(1, 2, 3), slug="second")
    bring(dateless(1, 2, 3), "--other-seasons", answer, slug="second")
    assert scores() == counted
    run("next_season", "second", "third")
    with pytest.raises(CommandError, match="3 rows have no date"):
        bring(dateless(1, 2, 3, 4), slug="third")


def test_a_championship_leaves_out_old_results_but_has_the_same_fixtures_again():
    first_season(sheet(DATED[0], ",B,A,,"), "--set", "system=championship")
    assert "1 result, 1 fixture" in bring(sheet(*DATED[:2], ",B,A,,"), slug="second").out


def test_a_reopened_season_takes_the_sheets_correction_but_not_the_next_seasons_rows():
    first_season(sheet(*DATED[:3]))
    bring(sheet(*DATED[:5]), slug="second")
    reopen_competition(named(), None)
    bring(sheet("2024-01-01,A,B,9,0", *DATED[1:]), "--changed-rows", "replace")
    assert scores("club") == [9, 2, 3]
