"""Sheets that are laid out for people to read."""

from datetime import date

import pytest

from league.importing.rules.sheets import Question, grid, parse_column_map
from ratings.errors import Refused

RESULTS = "Winner,Loser\nAda,Bo\nCy,Ada"
STANDINGS = "Player,Wins,Losses,Points\nAda,1,1,3\nCy,1,0,3\nBo,0,1,0"


@pytest.mark.parametrize(
    "sheet",
    [
        f"{RESULTS}\n\n{STANDINGS}",
        f"{STANDINGS}\n\n{RESULTS}",
        f"Winner,Loser\nAda,Bo\n{STANDINGS}\n\nCy,Ada",
        "Winner,Loser,,Player,Played,Won\nAda,Bo,,Ada,2,1\nCy,Ada,,Cy,1,1\n,,,Bo,1,0",
        "Rank,Player,Won,,Player 1,Player 2,Winner\n1,Ada,1,,Ada,Bo,Ada\n2,Cy,1,,Cy,Ada,Cy\n3,Bo,0",
    ],
)
def test_standings_around_the_results_are_not_results(told, sheet):
    assert told(sheet) == ["Ada v Bo a", "Cy v Ada a"]


def test_standings_that_were_passed_over_are_listed(read):
    assert [each.row for each in read(f"{RESULTS}\n\n{STANDINGS}").skipped] == [5, 6, 7, 8]


def test_names_that_look_like_headings_do_not_start_standings(told):
    assert told("Player,Opponent,Result\nP,MP,W\nKeeper,T,L") == ["P v MP a", "Keeper v T b"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Match,Result\nAda v Bo,3-1",
        "Begegnung;Ergebnis\nAda - Bo;3:1",
        "What,Score 1,Score 2\nAda vs. Bo,3,1",
        "Players,Score\nAda vs Bo,3-1",
        "Game,Players,Score\n1,Ada,3\n1,Bo,1",
        "P1,P2,Score,P1 wins,P2 wins\nAda,Bo,3-1,4,9",
        "Player 1,Player 2,Player 1 wins,Player 2 wins\nAda,Bo,3,1",
        "Home,Away,Home win,Draw,Away win,Score\nAda,Bo,1.5,3,4,3-1",
        "Home,,,Away\nAda,3,1,Bo",
        "Home,,,,Away\nAda,3,-,1,Bo",
        "Team A,Team B,A,B\nAda,Bo,3,1",
        "Player,Opponent,For,Against\nAda,Bo,3,1",
        "Joueur 1;Joueur 2;Résultat\nAda;Bo;3 à 1",
        "P1,P2,Game 1,,Game 2,,Game 3,,Game 4,\nAda,Bo,5,11,11,2,11,3,11,4",
        "P1,P2,G1 P1,G1 P2,G2 P1,G2 P2,G3 P1,G3 P2,G4 P1,G4 P2\nAda,Bo,5,11,11,2,11,3,11,4",
    ],
)
def test_sides_and_scores_are_found_however_they_are_arranged(told, sheet):
    assert told(sheet) == ["Ada 3-1 Bo a"]


def test_a_cell_for_both_sides_can_be_mapped_and_must_name_two(told, errors):
    columns = parse_column_map(["sides=Who"])
    assert told("Who,Winner\nAda + Bo - Cy + Di,Cy + Di", columns=columns) == ["Ada+Bo v Cy+Di b"]
    assert [error[:3] for error in errors("Match,Score\nAda v Bo,1-0\nAda Bo,1-0")] == [(3, "Match", "Ada Bo")]


@pytest.mark.parametrize(
    "sheet",
    [
        "Team 1,,Team 2,,Score\n{},{},{},{},2-1",
        "Team A,,Team B,,\nPlayer 1,Player 2,Player 1,Player 2,Score\n{},{},{},{},2-1",
        "Red,,Blue,,Goals,\nAttack,Defence,Attack,Defence,Red,Blue\n{},{},{},{},2,1",
        "Player 1,Partner,Player 2,Partner,Score\n{},{},{},{},2-1",
        'Team 1,Team 2,Score\n"{}\n{}","{}\n{}",2-1',
        "Team 1,Team 2,Score\n{} und {},{} und {},2-1",
        "Pareja 1,Pareja 2,Resultado\n{} - {},{} - {},2-1",
    ],
)
def test_no_partner_is_lost(told, sheet):
    start = sheet.rindex("\n", 0, sheet.index("{"))
    rows = [sheet[start:].format(*names) for names in (["Ada", "Bo", "Cy", "Di"], ["Bo", "Cy", "Di", "Ada"])]
    assert told(sheet[:start] + "".join(rows)) == ["Ada+Bo 2-1 Cy+Di a", "Bo+Cy 2-1 Di+Ada a"]


@pytest.mark.parametrize(("between", "answer"), [("\n", "newline"), (" - ", "-")])
def test_fixed_pairs_are_asked_about_and_the_answer_works(told, between, answer):
    sheet = f'Winner,Loser\n"Anne-Marie{between}Bo","Cy{between}Di"'
    with pytest.raises(Question) as asked:
        told(sheet)
    assert answer in asked.value.choices
    assert told(sheet, split=answer) == ["Anne-Marie+Bo v Cy+Di a"]


def test_a_bye_is_not_a_player(read):
    sheet = read("White,Black,Result\nAda,Bo,1-0\nCy,BYE,1-0")
    assert (sheet.names, [each.row for each in sheet.skipped]) == (["Ada", "Bo"], [3])


def test_a_formula_that_calls_empty_scores_a_draw_is_not_believed(told):
    sheet = "Home,Away,Score 1,Score 2,Winner\nAda,Bo,2,1,{}\nAda,Cy,,,Draw"
    assert told(sheet.format("Ada")) == ["Ada 2-1 Bo a"]
    assert told(sheet.format("")) == ["Ada 2-1 Bo a", "Ada v Cy draw"]


def test_matches_listed_once_for_each_side_count_once(told):
    sheet = "Player,Opponent,Result\nAda,Bo,W\nAda,Bo,W\nBo,Ada,L\nBo,Ada,L"
    assert told(sheet) == ["Ada v Bo a"] * 2
    assert len(told(sheet + "\nAda,Cy,W")) == 5


def test_a_form_can_ask_whether_you_won(told):
    assert told("Your name,Who did you play?,Did you win?\nAda,Bo,No\nAda,Cy,Yes") == ["Ada v Bo b", "Ada v Cy a"]


@pytest.mark.parametrize("score", ["1-1 (3-4 pens)", "1:1 n.V., 3:4 i.E.", "1-1 (pens 3-4)", "1-1 3-4 on penalties"])
def test_a_shoot_out_decides_a_level_score(told, score):
    assert told(f'Home,Away,Score\nAda,Bo,"{score}"') == ["Ada 1-1 Bo b"]


def test_a_date_written_once_for_an_evening_carries_on(read):
    sheet = read("Date,Winner,Loser\n2024-03-04,Ada,Bo\n,Bo,Cy\n2024-03-11,,\n,Cy,Ada")
    assert [each.played_at.day for each in sheet.results] == [4, 4, 11]


@pytest.mark.parametrize("stamp", ["1709550000", "1709550000123"])
def test_unix_times_are_dates(read, stamp):
    assert read(f"timestamp,winner,loser\n{stamp},Ada,Bo").results[0].played_at.date() == date(2024, 3, 4)


@pytest.mark.parametrize("encoding", ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"])
@pytest.mark.parametrize("limit", [40, 41])
def test_the_encoding_is_told_from_a_part_that_has_an_accent(told, monkeypatch, encoding, limit):
    monkeypatch.setattr(grid, "MAX_LINE_LENGTH", limit)
    plain = "Ada,Bo\n" * 50
    assert told(f"Winner,Loser\n{plain}Zoë,Bo\n{plain}".encode(encoding))[50] == "Zoë v Bo a"


def test_a_question_about_columns_still_shows_the_date_as_read(read):
    with pytest.raises(Question) as asked:
        read("Date,Home,Away,Early,Late\n2024-03-04,Ada,Bo,0-1,2-1")
    assert asked.value.columns[0] == ("Date", "played_at")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (",Ada,Bo\nAda,,3-1\nBo,2-3,", ["Ada 3-1 Bo a", "Bo 2-3 Ada b"]),
        (",Ada,Bo,Cy\nAda,X,3-1,\nBo,1-3,X,2-2\nCy,-,2-2,X", ["Ada 3-1 Bo a", "Bo 2-2 Cy draw"]),
        (
            ",Ada,Bo,Cy,Goals\nAda,,3-0 w/o,½-½,3:0\nBo,0-3 w/o,,1-1 (4-3 pens),1:4\nCy,½-½,,,1:1",
            ["Ada 3-0 Bo a", "Ada 0.5-0.5 Cy draw", "Bo 1-1 Cy a"],
        ),
        (
            "Box 1\n#,Player,Ada,Bo,Cy,Pts\n1,Ada,,1-1,2-0,4\n2,Bo,1-1,,3-0,4\n3,Cy,1-0,,,3",
            ["Ada 1-1 Bo draw", "Ada 2-0 Cy a", "Bo 1-1 Ada draw", "Bo 3-0 Cy a", "Cy 1-0 Ada a"],
        ),
    ],
)
def test_a_cross_table_is_home_and_away_unless_its_halves_mirror_each_other(told, content, expected):
    assert told(content) == expected


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (
            ",Ada,Bo,Cy\nAda,,3-1,2-0\nBo,1-3,,1-0\nCy,0-2,0-2,",
            "Row 4, column “Bo”.*Row 3 gives .* another score",
        ),
        (",Ada,Bo,Cyril\nAda,,3-1,2-0\nBo,,,1-0\nCy,0-1,,", "row 4 is repeated or is not across the top"),
        (",Ada,Bo,Cyril\nAda,,3-1,2-0\nBo,,,1-0\nCy,,,", "“Cyril” is not down the side"),
        (",Ada,Bo,Cy\nAda,,3-1,2-0\nBo,,,1-0", "“Cy” is not down the side"),
        (",Ada,Bo,,,Cy,Di\nAda,,3-1,,Cy,,2-0\nBo,1-3,,,Di,0-2,", "“Cy” is not down the side"),
        (",Ada,Bo,,Ada,Bo\nAda,,3-1,,,0-1\nBo,,,,,", "“Ada” is across the top twice"),
        ("Team,#,1,2,3,Pts\nAda,1,X,3-1,2-0,6\nBo,2,1-3,X,1-0,3\nCy,3,0-2,0-1,X,0", "Put the names"),
        (",Ada,Bo,Cy\nAda,,3-1,2-0\nBo,3-1,,2-1\nCy,2-0,2-1,", "does not say who won"),
        (",Ada,Bo\nAda,,W\nBo,L,", "must hold both sides' scores"),
    ],
)
def test_a_cross_table_that_does_not_add_up_is_refused(read, content, why):
    with pytest.raises(Refused, match=why):
        read(content)


@pytest.mark.parametrize(("back", "note"), [("1-3", "so each match was read once"), ("2-3", "a match of its own")])
def test_the_report_says_how_a_cross_tables_halves_were_taken(read, back, note):
    assert note in read(f",Ada,Bo\nAda,,3-1\nBo,{back},").notes[-1]


@pytest.mark.parametrize("date", ["4/3", "13.3.", "4-Mar", "Mon March 4"])
def test_dates_without_a_year_are_refused_once_with_the_ways_out(read, told, date):
    content = f"Date,Home,Away,Score\n{date},Ada,Bo,3-1"
    with pytest.raises(Question, match=r"have no year.*workbook.*--map played_at="):
        read(content)
    assert told(content, columns={"played_at": []}) == ["Ada 3-1 Bo a"]
