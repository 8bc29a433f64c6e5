"""What a new competition takes from its sheet, and files that are more than one plain sheet."""

import re
from io import BytesIO

import pytest
from django.core.management import CommandError
from openpyxl import Workbook

from league.core.admin.pages import page_url
from league.core.models import Competition, Match, Player
from league.core.queries.standings import standings_of
from league.importing.models import Import, ImportJob
from league.importing.services.undo import undo_import
from tests.importing.commands import bring, named, sheet, table
from tests.importing.rules.test_pgn import game
from tests.importing.test_bad_rows import rows_page
from tests.importing.test_wizard import file, upload
from tests.support.factories import day, play, ratings, season

pytestmark = pytest.mark.django_db
HEADER = "Date,Game,Player 1,Player 2,Score 1,Score 2"
ROWS = [
    "2024-01-13,Chess,Ada,Bo,1,0",
    "2024-01-13,Golf,Ada,Bo,72,80",
    "2024-01-14,chess,Bo,Cy,0,1",
    "2024-01-15,Table Tennis,Cy,Ada,3,1",
    "2024-01-16,Шашки,Cy,Ada,2,1",
]
SPLIT = "--competition-column=Game"
RACES = sheet("2024-01-13,Ada,Bo,Cy", "2024-01-14,Cy,Ada,Bo", "2024-01-15,Bo,Cy,Ada", header="Date,1st,2nd,3rd")
GOLF = sheet(
    *(f"2024-01-{day},{a},{b},{day + 50},90,{a}" for day in range(13, 17) for a, b in [("Ada", "Bo"), ("Cy", "Ada")]),
    *(f"2024-01-{day},Bo,Cy,90,{day + 50},Cy" for day in range(17, 20)),
    header="Date,Player 1,Player 2,Score 1,Score 2,Winner",
)


def sports():
    return {each.slug: (each.ruleset.scoring.sport, each.match_count) for each in Competition.objects.all()}


@pytest.mark.parametrize("system", ["transfer", "championship"])
def test_a_new_competition_takes_what_the_sheet_shows_and_says_so(system):
    options = "--create", f"--set=system={system}"
    assert "max_sides=3" in bring(RACES, *options, slug="races").err
    assert [len(match.sides) for match in Match.objects.all()] == [3, 3, 3]
    assert "lowest_wins=on" in bring(GOLF, *options, slug="golf").err
    assert named("golf").ruleset.scoring.lowest_wins
    tennis = sheet("2024-01-13,Ada,Bo,6-4 6-7(5) 10-7", header="Date,Winner,Loser,Score")
    assert "part=set" in bring(tennis, *options).err
    assert [side.details.sets for side in named().events.get().sides] == [(6, 6, 10), (4, 7, 7)]


@pytest.mark.parametrize(
    ("content", "setting"),
    [(RACES, "max_sides"), (GOLF, "lowest_wins"), (sheet("2024-01-13,A,B,-1,2"), "negative_scores")],
)
def test_an_existing_competition_is_not_changed_and_the_setting_is_named(content, setting):
    rules = season("club").ruleset
    with pytest.raises(CommandError, match=setting):
        bring(content)
    assert (named().ruleset, named().match_count) == (rules, 0)


def test_each_game_gets_a_competition_and_a_discipline_and_nothing_doubles():
    assert "--competition-column Game" in bring(sheet(*ROWS, header=HEADER), "--create", "--dry-run").err
    bring(sheet(*ROWS[:4], header=HEADER), "--create", SPLIT)
    assert sports() == {"club-chess": ("chess", 2), "club-golf": ("golf", 1), "club-table-tennis": ("table_tennis", 1)}
    assert len({each.discipline_id for each in Competition.objects.all()}) == 3
    assert [side.place for side in named("club-golf").events.get().sides] == [1, 2]
    for _time in range(2):
        bring(sheet(*ROWS[::-1], header=HEADER), "--create", SPLIT)
    assert (Competition.objects.count(), Match.objects.count(), Player.objects.count()) == (4, 5, 3)
    assert table("club-chess")


def test_a_bad_row_in_one_game_stops_them_all_and_keeps_its_number():
    content = sheet(*ROWS, "2024-01-17,Golf,Ada,Ada,70,71", "2024-01-18,,Ada,Bo,1,0", header=HEADER)
    with pytest.raises(CommandError, match=r"(?s)2 errors.*Row 7.*both sides.*Row 8.*names no game"):
        bring(content, "--create", SPLIT)
    assert not Competition.objects.exists()
    assert not Player.objects.exists()
    bring(content, "--create", SPLIT, "--bad-rows=skip")
    assert Match.objects.count() == 5


def test_the_column_can_be_in_a_workbook_or_go_by_its_letter_but_must_exist():
    book, saved = Workbook(), BytesIO()
    for line in ["Games night", HEADER, *ROWS[:3]]:
        book.active.append(line.split(","))
    book.save(saved)
    bring(saved.getvalue(), "--create", "--competition-column=B")
    assert sports() == {"club-chess": ("chess", 2), "club-golf": ("golf", 1)}
    with pytest.raises(CommandError, match="no column “Sport”"):
        bring(saved.getvalue(), "--create", "--competition-column=Sport")


def test_the_wizard_offers_to_split_and_previews_each_game(admin):
    for added in (4, 0):
        page = upload(admin, sheet(*ROWS[:4], header=HEADER))
        assert "The column “Game” seems to say which game was played" in page.text
        preview = page.press(competition_column="Game").press().press()
        assert f"New results {added} " in preview.text
        assert "Club: Table Tennis" in preview.text
        assert "is now in Club: Chess, Club: Golf, Club: Table Tennis" in preview.press().text
        assert Match.objects.count() == 4


def test_corrections_hold_across_the_split_and_can_name_a_rows_game(admin):
    content = sheet(*ROWS[:4], "2024-01-17,Golf,Ada,Ada,70,71", "2024-01-18,,Ada,Bo,70,75", header=HEADER)
    rows_page(admin, content).press(cell_6_3="Cy")
    job = ImportJob.objects.get()
    assert "names no game" in admin.visit(page_url(job)).press(competition_column="Game").text
    admin.visit(page_url(job, "rows")).press(cell_7_1="Golf").press().press().press()
    bring(content, SPLIT)
    assert sports() == {"club-chess": ("chess", 2), "club-golf": ("golf", 3), "club-table-tennis": ("table_tennis", 1)}


def test_penalties_that_were_added_later_reach_a_league_and_its_ladder_and_can_be_undone():
    def results(penalties):
        return sheet(f"2024-01-13,Ada,Bo,1-1,{penalties}", "2024-01-14,Bo,Cy,2-0,", header="Date,Home,Away,Score,Pens")

    def facts():
        return {row.player.name: row.rating for row in standings_of(named())}["Ada"], ratings(ladder)["Ada"]

    ladder = season("ladder")
    bring(results(""), "--create", "--set=system=championship", "--set=counts_for=ladder")
    assert "1 corrected" in bring(results("4-3"), "--old-rows=correct").out
    bring(results("4-3"), "--create", "--set=placement_matches=0", slug="fresh")
    assert facts() == (3, ratings(named("fresh"))["Ada"])
    undo_import(named().imports.latest("pk"), None)
    assert facts() == (1, 1000)


def test_a_pgn_file_is_chess_with_white_first():
    games = [game("Polgar, Judit", "Bo", "0-1"), game("Bo", "Cy", "1/2-1/2"), game("Cy", "Bo", "*")]
    assert "Added 2 results" in bring("\n".join(games), "--create").out
    assert (named().ruleset.scoring.sport, named().ruleset.scoring.first_side) == ("chess", "white")
    assert [[side.place for side in each.sides] for each in Match.objects.order_by("pk")] == [[2, 1], [1, 1]]
    assert Player.objects.earliest("pk").name == "Polgar, Judit"
    games[2] = game("Cy", "Bo", "1-0")
    assert "Added 1 result " in bring("\n".join(games)).out


def test_cells_can_be_pasted_and_the_sport_chosen(admin):
    page = admin.visit(page_url(Import, "upload"))
    values = {"name": "Club", "visibility": "private", "sport": "darts"}
    cells = "\tWinner\tLoser\r\n1\tZoë\tBo\r\n2\tBo\tCy\r\n"
    assert "Choose a file, or paste cells" in page.press(**values).text
    both = page.press(cells=cells, file=file(RACES), **values)
    assert "but not both" in both.text
    assert "Zoë" in both.html
    page.press(cells=cells, **values).press().press().press()
    assert sports() == {"club": ("darts", 2)}


@pytest.mark.parametrize("date", ["2024-01-13,", ""])
@pytest.mark.parametrize("count", [1, 12])
@pytest.mark.parametrize("earlier_name", ["results.csv", "another.csv"])
def test_correcting_a_name_that_is_in_every_row_does_not_double_the_matches(date, count, earlier_name):
    def log(name):
        header = "played_at," * bool(date) + "side_a,side_b,score_a,score_b"
        return sheet(*(f"{date}{name},Bo,{score + 2},1" for score in range(count)), header=header)

    bring(log("Chriss"), "--create")
    Import.objects.update(file_name=earlier_name)
    with pytest.raises(CommandError, match=f"{count} of its rows ha"):
        bring(log("Chris"))
    bring(log("Chris"), "--changed-rows=replace")
    assert named().match_count == count


def test_another_file_with_another_opponent_is_simply_added():
    bring(sheet("2024-01-13,Ada,Bo,1,0"), "--create")
    Import.objects.update(file_name="another.csv")
    assert "Added 1 result " in bring(sheet("2024-01-13,Ada,Cy,1,0")).out


@pytest.mark.parametrize("count", [2, 30], ids=["rated singly", "recalculated"])
def test_a_dry_run_shows_the_ladder_that_the_results_count_for(count):
    ladder = season()
    play(ladder, "Ada>Di", at=day(0))
    before = ratings(ladder)
    rows = [f"2025-03-{number + 1:02},Ada,Bob,{number % 3},5" for number in range(count)]
    order = (sheet(*rows), "--create", "--set=system=championship", "--set=counts_for=ladder")
    shown = bring(*order, "--dry-run")
    assert ratings(ladder) == before
    bring(*order)
    for name, rating in ratings(ladder).items():
        assert re.search(rf"{name} +{rating} ", shown.err)
