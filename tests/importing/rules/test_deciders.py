"""Penalties, deciding sets, and whatever else is written only beside a level score."""

import pytest

from league.core.rules.notation import write_line
from league.importing.rules.sheets import Question, parse_column_map


def football(headings, level, other=""):
    return f"Home;Away;Home goals;Away goals;{headings}\nAda;Bo;1;0;{other}\nAda;Bo;2;2;{level}\nCy;Di;0;0;\n"


DECIDED = ["Ada 1-0 Bo a", "Ada 2-2 Bo b", "Cy 0-0 Di draw"]


@pytest.mark.parametrize(
    ("headings", "level", "other"),
    [
        ("Home pens;Away pens", "3;4", ""),
        ("Away pens;Home pens", "4;3", "-;-"),
        ("Pens A;Pens H", "4;3", "0;0"),
        ("Penalties;", "0;3", ""),
        ("Elfmeter Gast;Elfmeter Heim", "4;3", ""),
        ("Tirs au but", "3-4", ""),
        ("i.E.", "(3:4)", ""),
        ("Shoot-out winner", "bo", ""),
        ("Penalties", "Bo won 4-3", ""),
        ("ET home;ET away;Pens home;Pens away", "1;1;3;4", ""),
        ("Home ET;Home pens;Away ET;Away pens", "1;3;1;4", ""),
        ("Note;Pens", "what a game;3-4", ""),
    ],
)
def test_a_column_that_is_called_a_decider_is_read(told, headings, level, other):
    assert told(football(headings, level, other)) == DECIDED


@pytest.mark.parametrize(
    ("headings", "level"),
    [
        ("Rozstřel", "3-4"),
        ("Büntetők 1;Büntetők 2", "3;4"),
        ("", "3:4"),
        ("Dalej, tzn.", "Bo"),
        ("Note", "3-4 on pens"),
    ],
)
def test_any_other_is_asked_about_and_either_answer_holds(told, headings, level):
    sheet = football(headings, level)
    with pytest.raises(Question, match=r"(?s)Ada – Bo ended level.*--map decider=.*--map ignore=") as asked:
        told(sheet)
    yes, no = (told(sheet, columns=parse_column_map([answer])) for answer in asked.value.choices)
    assert (yes, no[1]) == (DECIDED, "Ada 2-2 Bo draw")
    assert told(sheet, columns={"decider": []}) == no


def test_penalties_among_other_remarks_are_asked_about(told):
    sheet = football("Notes", "Bo won on pens", "rain")
    with pytest.raises(Question, match="Bo won on pens"):
        told(sheet)
    assert told(sheet, columns=parse_column_map(["decider=Notes"])) == DECIDED


def test_a_column_that_keeps_to_level_scores_is_read_whatever_its_heading(read):
    sheet = read("Home,Away,Score,Σ\n" + "Ada,Bo,1-0,\nAda,Bo,1-1,3-4\nAda,Bo,0-0,5-4\n" * 3)
    assert [each.finishes[0].place for each in sheet.results[:3]] == [1, 2, 1]
    assert (sheet.columns[-1], sheet.notes) == (("Σ", "decider"), ["Level scores were decided by “Σ”."])


@pytest.mark.parametrize(
    "sheet",
    [
        football("Note", "Bo, after a replay"),
        football("Outcome", "Bo on pens"),
        football("Home won?;Away won?", ";x"),
        "Home,Away,Score,Rozstřel\nAda,Bo,1-1,3-4",
        football("Home penalties;Away penalties", "6;8", "4;2"),
        "Home,Away,Score,Result,Pens\nAda,Bo,1-1,D,3-4",
        "Home,Away,Score,Pens\n" + "Ada,Bo,1-1,5-4\n" * 5,
        "Home,Away,Score,X\n" + "Ada,Bo,1-0,\n" * 900 + "Ada,Bo,1-1,3-4",
        "Home,Away,Score,X\nAda,Bo,2-1,5-4\n" + "Ada,Bo,1-0,\nAda,Bo,1-1,3-4\n" * 5,
        "White,Black,Result,Blitz\nAda,Bo,1-0,\nAda,Bo,½-½,0-1",
        "Home,Away,Mine,Yours,Then\nAda,Bo,1,0,\nAda,Bo,1,1,3-4",
    ],
)
def test_no_draw_is_stored_while_there_is_doubt(read, sheet):
    with pytest.raises(Question):
        read(sheet)


@pytest.mark.parametrize(
    "sheet",
    [
        football("Venue", "Hall", "Park"),
        football("HT", "0-1", "1-0"),
        football("Note", "draw"),
        football("Draw?", "yes"),
        football("Outcome", "Abandoned"),
        "Home,Away,Score,Winner,Note\nAda,Bo,1-0,Ada,\nAda,Bo,2-2,Bo,coin toss",
    ],
)
def test_columns_that_can_change_no_result_are_not_asked_about(read, sheet):
    assert "decider" not in dict(read(sheet).columns).values()


@pytest.mark.parametrize(
    "sheet",
    [
        "Team A,Team B,Set 1,Set 2,TB\nAda,Bo,6-1,4-6,8-10",
        "P1,P2,Score,Match tie-break\nAda,Bo,6-1 4-6,[8-10]",
        "P1,P2,Set 1 P1,Set 1 P2,Set 2 P1,Set 2 P2,MTB P1,MTB P2\nAda,Bo,6,1,4,6,8,10",
        "Match,Set 1,Set 2,Decider\nAda v Bo,6-1,4-6,8-10",
        "P1,P2,Winner,Set 1,Set 2,Tiebreak\nAda,Bo,Bo,6-1,4-6,8-10",
    ],
)
def test_a_deciding_set_is_a_set_won(told, sheet):
    assert told(sheet) == ["Ada 1-2 Bo b"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Match,Player,Goals,Pens\n1,Ada,1,3\n1,Bo,1,4",
        "Away,Home,Away goals,Home goals,Pens\nBo,Ada,1,1,4-3",
        "Home,Away,Score\nAda,Bo,1-1 (3-4)",
        "Home,Away,Score\nHome,Away,Score,Pens\nAda,Bo,1-1,3-4",
    ],
)
def test_penalties_are_read_in_any_layout(told, sheet):
    assert told(sheet) == ["Ada 1-1 Bo b"]


def test_a_half_time_score_decides_nothing(told):
    assert told("Home,Away,Score\nAda,Bo,1-1 (0-1)") == ["Ada 1-1 Bo draw"]


def test_a_decider_that_cannot_be_read_is_an_error(errors):
    found = errors("Home,Away,Score,Pens\nAda,Bo,1-1,3-4\nAda,Bo,1-1,4-3\nAda,Bo,1-1,Bo 4-3")
    assert [error[:3] for error in found] == [(4, "Pens", "Bo 4-3")]


def test_figures_beyond_the_header_do_not_leave_a_draw(errors):
    assert "more cells" in errors("Home,Away,Score,Venue\nAda,Bo,1-1,Hall,3-4")[0].message


def test_a_row_that_was_imported_as_a_draw_is_still_known(read):
    sheet = read(football("Pens", "3-4"))
    fingerprints = [each.fingerprint for each in read(football("Pens", "")).results]
    assert ([each.fingerprint for each in sheet.results], sheet.decidable) == (fingerprints, set(fingerprints[1:]))


REMARKS = "Home,Away,Score,Notes\n" + "".join(f"Ada,Bo,2-0,remark {n}\n" for n in range(30)) + "Ada,Bo,0-0,so dull\n"


def test_penalties_far_down_among_remarks_are_asked_about(told):
    assert told(REMARKS)[-1] == "Ada 0-0 Bo draw"
    sheet = REMARKS + "Ada,Bo,1-1,Bo won on pens"
    with pytest.raises(Question, match="Bo won on pens"):
        told(sheet)
    assert told(sheet, columns={"decider": ["Notes"]})[-2:] == ["Ada 0-0 Bo draw", "Ada 1-1 Bo b"]


@pytest.mark.parametrize(
    ("sheet", "line"),
    [
        ("Home,Away,Score\nAda,Bo,6-4 6-7(5) 10-7", "6–4 6–7(5) 10–7"),
        ("Home,Away,Set 1,Set 2,Set 3\nAda,Bo,7-6(3),6-2,", "7–6(3) 6–2"),
        ("Home,Away,Set 1,Set 2,TB\nAda,Bo,7-6(3),4-6,8-10", "7–6(3) 4–6 8–10"),
        ("Home,Away,Set 1,Set 2,Tie-break winner\nAda,Bo,6-1,4-6,Bo", "1–2"),
        ("Home,Away,Sets,Set 1,Set 2\nAda,Bo,2-0,6-1,6-4", "6–1 6–4"),
        ("Winner,Loser,W1,L1,W2,L2,Wsets,Lsets\nAda,Bo,6,1,6,4,2,0\nBo,Ada,6,3,6,0,2,0", "6–1 6–4"),
        ("Home,Away,Score\nAda,Bo,2-1 aet", "2–1 aet"),
        ("Home,Away,Score\nAda,Bo,1-1 (3-4)", "1–1 (3–4 pens)"),
        ("Home,Away,Score,Extra time\nAda,Bo,1-1,2-1", "1–1 aet"),
        ("Home,Away,Score,Pens away,Pens home\nAda,Bo,1-1,4,3", "1–1 (3–4 pens)"),
        ("side_a,side_b,score_a,score_b,winner,score\nAda,Bo,1,1,Bo,1-1 aet (3-4 pens)", "1–1 aet (3–4 pens)"),
        ("side_a,side_b,score_a,score_b,winner,outcome,score\nAda,Bo,1,0,Bo,Retirement,6-4 2-1", "6–4 2–1"),
        ("side_a,side_b,score_a,score_b,score\nAda,Bo,1,0,11-7", "11–7"),
    ],
)
def test_sets_and_how_a_match_was_decided_are_kept(read, sheet, line):
    assert write_line(read(sheet).results[0].finishes) == line
