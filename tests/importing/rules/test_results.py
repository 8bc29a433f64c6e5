import pytest

from league.importing.rules.sheets import BadRows


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("10:8", "10-8 Bo a"),
        ("1 – 1", "1-1 Bo draw"),
        ("2-3 (1-0) aet", "2-3 Bo b"),
        ("21-15, 19-21, 21-18", "2-1 Bo a"),
        ("6-7(4) 6-0 [8-10]", "1-2 Bo b"),
        ("03:01:00", "3-1 Bo a"),
        ("½-½", "0.5-0.5 Bo draw"),
        ("1/2-1/2", "0.5-0.5 Bo draw"),
        ("1½–2½", "1.5-2.5 Bo b"),
    ],
)
def test_a_score_in_one_cell_is_read(told, cell, expected):
    assert told(f"Home;Away;Result\nAda;Bo;{cell}") == [f"Ada {expected}"]


@pytest.mark.parametrize("cell", ["02-Jan", "2024-02-01", "2/1/2024", "45323"])
def test_a_score_that_became_a_date_is_an_error_that_says_so(errors, cell):
    assert "into a date" in errors(f"Home,Away,Score\nAda,Bo,{cell}")[0].message


def test_a_score_that_became_a_date_is_not_taken_for_the_date_when_a_winner_is_named(errors):
    assert "into a date" in errors("Winner,Loser,Score\nAda,Bo,2024-02-01")[0].message


@pytest.mark.parametrize("cell", ["10", "10.0", "10,0", " 10 ", "１０", "1.00E+01"])
def test_a_whole_number_is_a_score_however_it_is_formatted(told, cell):
    assert told(f"Home;Away;Score 1;Score 2\nAda;Bo;{cell};0") == ["Ada 10-0 Bo a"]


@pytest.mark.parametrize("cell", ["-1", "2.5001", "1.000", "ten", "#N/A", "inf", "", "9" * 12])
def test_anything_else_is_an_error(errors, cell):
    assert [error[:3] for error in errors(f"Home;Away;Score 1;Score 2\nAda;Bo;{cell};0")] == [(2, "Score 1", cell)]


def test_a_lone_set_among_sets_counts_as_one_set(told):
    assert told("Home;Away;Score\nAda;Bo;6-1 6-2\nAda;Bo;6-1 6-2\nAda;Bo;4-6")[2] == "Ada 0-1 Bo b"


def test_sets_can_have_a_column_for_each_side(told):
    sheet = "Home,Away,Set 1 home,Set 1 away,Set 2 home,Set 2 away,Set 3 home,Set 3 away\nAda,Bo,6,1,7,5,,"
    assert told(sheet) == ["Ada 2-0 Bo a"]


@pytest.mark.parametrize(
    "cells", ["a b draw", "W L D", "H A D", "1 2 X", "1 0 0.5", "ada BO tie", "Home Away Draw", "won lost drawn"]
)
@pytest.mark.parametrize("heading", ["Winner", "Result", "Outcome"])
def test_a_column_can_say_who_won(told, heading, cells):
    sheet = f"Home,Away,{heading}\n" + "".join(f"Ada,Bo,{cell}\n" for cell in cells.split())
    assert told(sheet) == ["Ada v Bo a", "Ada v Bo b", "Ada v Bo draw"]


def test_a_lone_a_is_the_away_side_only_where_there_is_one(told):
    assert told("Home,Away,Result\nAda,Bo,A") == ["Ada v Bo b"]
    assert told("side_a,side_b,winner\nAda,Bo,A") == ["Ada v Bo a"]


def test_the_winner_can_be_a_line_up_in_any_order(told):
    assert told("side_a,side_b,winner\nAda + Bo,Cy + Di,di+cy") == ["Ada+Bo v Cy+Di b"]


def test_a_named_winner_stands_on_level_scores(told):
    assert told("Winner,Loser,Score\nAda,Bo,1-1\nAda,Bo,") == ["Ada 1-1 Bo a", "Ada v Bo a"]
    assert told("side_a,side_b,score_a,score_b,winner\nAda,Bo,1,1,b") == ["Ada 1-1 Bo b"]


@pytest.mark.parametrize("row", ["2,1,b", "2,1,draw", "2,1,Cy"])
def test_a_winner_that_contradicts_the_row_is_an_error(errors, row):
    assert len(errors(f"side_a,side_b,score_a,score_b,winner\nAda,Bo,{row}")) == 1


def test_an_outcome_explains_a_winner_who_was_behind(read):
    (result,) = read("side_a,side_b,score_a,score_b,winner,outcome\nAda,Bo,2,1,b,Retired").results
    assert (result.finishes[0], result.outcome) == ((2, 2, None), "Retired")


def test_a_habit_of_writing_the_winners_score_first_is_followed(told):
    assert told("Player 1,Player 2,Winner,Score\n" + "Ada,Bo,Ada,3-1\nAda,Bo,Bo,3-2\n" * 3)[1] == "Ada 2-3 Bo b"


def test_rows_with_no_result_yet_are_fixtures(read):
    sheet = read("Date,Home,Away,Score\n2024-03-04,Ada,Bo,2-1\n2030-01-01,Ada,Cy,\nTBA,Bo,Cy,P-P\nWeek 2,,,\n,Di,,")

    assert [(fixture.row, bool(fixture.played_at), fixture.side_b) for fixture in sheet.fixtures] == [
        (3, True, ("Cy",)),
        (4, False, ("Cy",)),
    ]
    assert sheet.skipped == [(5, "Does not name two sides: “Week 2”"), (6, "Does not name two sides: “Di”")]
    assert sheet.names == ["Ada", "Bo"]


def test_everything_wrong_with_a_row_is_reported(errors):
    found = errors("Date,Home,Away,Score\n2024-03-04,Ada,Bo,1-0\nsoon,,Bo,lots\n2024-03-04,Ada,Bo,1-0\nsoon,,Bo,1-")
    assert [error[:2] for error in found] == [(row, column) for row in (3, 5) for column in ("Date", "Home", "Score")]


def test_only_the_first_errors_are_listed_and_the_rest_are_counted(read):
    with pytest.raises(BadRows, match=r"(?s)150 errors.*and 50 more"):
        read("Home,Away,Score\n" + "Ada,Ada,1-0\n" * 150)


@pytest.mark.parametrize(
    ("heading", "won", "drew"), [("Draw?", "", "x"), ("Tie", "FALSE", "TRUE"), ("Result", "Win", "Draw")]
)
def test_a_sheet_of_winners_and_losers_can_mark_draws(told, heading, won, drew):
    assert told(f"Winner,Loser,{heading}\nAda,Bo,{won}\nAda,Bo,{drew}") == ["Ada v Bo a", "Ada v Bo draw"]


@pytest.mark.parametrize(("cell", "score"), [("W/O", "v"), ("ret.", "v"), ("1-6 0-2 ret.", "0-1")])
def test_an_unfinished_match_needs_a_named_winner(told, errors, cell, score):
    assert told(f"Winner,Loser,Score\nAda,Bo,{cell}") == [f"Ada {score} Bo a"]
    assert len(errors(f"Home,Away,Score\nAda,Bo,{cell}")) == 1


@pytest.mark.parametrize(
    ("content", "result"),
    [
        ("Winner,Loser,Score\nAda,Bo,W/O", (None, "a", "W/O")),
        ("Home,Away,Home score,Away score,Winner\nAda,Bo,,no show,Ada", (None, "a", "W/O")),
        ("Home,Away,Score\nAda,Bo,0-3 (w/o)", (0, "b", "W/O")),
        ("Home,Away,Score,Winner\nAda,Bo,3-0 w/o,", (3, "a", "W/O")),
        ("Winner,Loser,Score,Outcome\nAda,Bo,w/o,Late", (None, "a", "Late")),
        ("Winner,Loser,Score\nAda,Bo,6-1 2-0 ret.", (1, "a", "Retired")),
    ],
)
def test_a_walkover_is_an_outcome_whereas_a_retirement_was_played(read, content, result):
    assert [
        (each.finishes[0].score, " ab"[each.finishes[0].place], each.outcome) for each in read(content).results
    ] == [result]


@pytest.mark.parametrize("cell", ["P", "P-P", "abd"])
def test_a_match_that_was_put_off_has_no_result_yet(read, cell):
    assert [each.row for each in read(f"Home,Away,Score\nAda,Bo,3-1\nAda,Cy,{cell}").fixtures] == [3]


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        ("w/o,", "does not say who won"),
        ("w/o,draw", "does not say who won"),
        ("6-4 2-0 ret.,", "does not say who won"),
        ("postponed,Bo", "was not played"),
        ("def. 6-4 6-3,Ada", "not a score"),
    ],
)
def test_a_match_is_neither_dropped_nor_counted_on_a_guess(errors, cells, why):
    [error] = errors(f"Home,Away,Score,Winner\nAda,Cy,2-1,Ada\nAda,Bo,{cells}\nBo,Cy,1-0,Bo")
    assert why in error.message


def test_a_misspelt_winner_stands_only_if_the_score_agrees(told, errors):
    assert told("Home,Away,Score,Winner\nAda,Chriso,1-3,Chris") == ["Ada 1-3 Chriso b"]
    assert "neither of the sides" in errors("Home,Away,Score,Winner\nAda,Chriso,3-1,Chris")[0].message


def test_scores_with_colons_are_told_from_times_by_the_whole_column(told):
    assert told("Home,Away,Slot,Stand\nAda,Bo,18:30,7:10\nAda,Bo,19:00,7:10\nAda,Bo,19:30,10:8")[0] == "Ada 7-10 Bo b"
