import pytest

from league.core.rules.sports import Scoring
from league.importing.rules.sheets import BadRows, Question, read_sheet

ORDER = ["1. Ada, 2. Bo, 3. Cy", "1. Cy, 2. Di, 3. Ada, 4. Bo", "1. Bo, 2. Ada, 3. Di"]
POINTS = ["1. Ada 30, 2. Bo 21, 3. Cy -2", "3. Ada 12, 4. Bo 7.5, 1. Cy 40, 2. Di 33", "2. Ada 9, 1. Bo 15, 2. Di 9"]
COLUMNS = "Ada,Bo,Cy,Di\n30,21,-2,\n12,7.5,40,33\n9,15,-,9"


def rows_of(lines):
    return [(game, *side.split()) for game, line in enumerate(lines, 1) for side in line.split(", ")]


@pytest.mark.parametrize(
    "header",
    [
        "1st,2nd,3rd,4th",
        "First,Second,Third,Fourth",
        "1.,2.,3.,4.",
        "Platz 1,Platz 2,Platz 3,Platz 4",
        "Winner,2nd,3rd,4th",
        "1er,2e,3e,4e",
        "Primo,Secondo,Terzo,Quarto",
        "1st place,2nd place,3rd place,4th place",
    ],
)
def test_columns_can_be_in_finishing_order(told, header):
    rows = ["Ada,Bo,Cy,", "Cy,Di,Ada,Bo", "Bo,Ada,Di,"]
    assert told("\n".join([f"Date,Track,{header}", *(f"2024-03-13,Rainbow Road,{each}" for each in rows)])) == ORDER


def test_a_column_for_each_player_needs_to_know_which_score_wins(told):
    with pytest.raises(Question, match="--wins highest or --wins lowest"):
        told(COLUMNS)
    assert told(COLUMNS, wins="highest") == told(COLUMNS, scoring=Scoring(negative_scores=True)) == POINTS
    assert told(COLUMNS, wins="lowest")[0] == "3. Ada 30, 2. Bo 21, 1. Cy -2"


def test_a_winner_shows_which_score_wins(read):
    sheet = read(
        "Game,Ada,Bo,Cy,Total,Winner\nHearts,30,21,2,53,Cy\nHearts,12,7,,19,Bo\nHearts,,15,9,24,Cy\nUno,3,,4,7,Ada"
    )
    assert (sheet.traits.lowest_wins, sheet.traits.most_sides, sheet.names) == (True, 3, ["Ada", "Bo", "Cy"])


def test_numbers_that_may_be_places_are_asked_about_whatever_the_sport(told):
    sheet = "Ada,Bo,Cy,Di\n1,2,3,\n3,4,1,2\n2,1,,DNF"
    with pytest.raises(Question, match="--wins"):
        told(sheet, scoring=Scoring())
    assert told(sheet, scoring=Scoring(), wins="lowest")[::2] == ["1. Ada, 2. Bo, 3. Cy", "2. Ada, 1. Bo, 3. Di"]


def test_a_new_players_column_leaves_old_rows_as_they_were(read):
    grown = "Al,Ada,Bo,Cy,Di\n,30,21,-2,\n,12,7.5,40,33\n,9,15,-,9\n5,4,,,"
    old, new = ([each.fingerprint for each in read(text, wins="highest").results] for text in (COLUMNS, grown))
    assert old == new[:3]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Game no,Player,Points,Place", "{0},{2},{3},{1}"),
        ("Date,Spiel,Name,Punkte,Rang", "2024-03-1{0},Catan,{2},{3},{1}"),
        ("Partida,Jugador,Facción,Puntos,Puesto", "{0},{2},{2}s,{3},{1}"),
    ],
)
def test_a_row_for_each_player_can_have_a_score_and_a_place(told, header, row):
    assert told("\n".join([header, *(row.format(*each) for each in rows_of(POINTS))])) == POINTS


def test_a_column_for_each_player_can_hold_places_or_wins_and_losses(told):
    assert told("Ada,Bo,Cy,Di\n1st,2nd,3rd,\n3rd,,2nd,1st")[0] == ORDER[0]
    assert told("Ada,Bo,Cy,Di\nL,W,L,\nW,L,L,W\n,,D,D") == ["2. Ada, 1. Bo, 2. Cy", "Ada+Di v Bo+Cy a", "Cy v Di draw"]


def test_a_number_and_a_date_can_be_written_on_a_games_first_row_only(told):
    rows = ["1,2024-03-13,Ada,1st", ",,Bo,2nd", ",,Cy,3rd", "2,2024-03-13,Bo,1st", ",,Ada,2nd", ",,Di,3rd"]
    assert told("\n".join(["Game,Date,Player,How", *rows])) == ORDER[::2]


def test_a_forgotten_number_does_not_put_a_player_in_the_game_above(errors):
    assert errors("Game,Player,Points\n1,Ada,3\n1,Bo,2\n,Cy,9\n2,Ada,1\n2,Bo,5")[0].row == 4


def test_games_on_one_day_need_no_number_if_the_same_people_play_each(told, errors):
    rows = [
        f"2024-03-{day},{name},{score}"
        for day in (13, 13, *range(14, 19))
        for score, name in enumerate(["Cy", "Bo", "Ada"])
    ]
    sheet = "\n".join(["Date,Player,Score", *rows])
    assert told(sheet) == ["3. Cy 0, 2. Bo 1, 1. Ada 2"] * 7
    (error,) = errors(sheet.replace("13,Cy", "13,Di", 1))
    assert "a number of its own" in error.message


def test_the_score_on_a_score_pad_is_the_column_that_adds_up_the_others(told):
    rows = [f"{game},{name},{n},{9 - 2 * n},{9 - n}" for game in (1, 2) for n, name in enumerate(["Ada", "Bo", "Cy"])]
    assert told("\n".join(["No,Name,Birds,Eggs,", *rows]), wins="highest") == ["1. Ada 9, 2. Bo 8, 3. Cy 7"] * 2


def test_places_are_counted_among_those_listed(told):
    assert told("Race,Driver,Pos\n1,Ada,2\n1,Bo,7\n1,Cy,DNF\n2,Bo,1\n2,Ada,4") == [ORDER[0], "Bo v Ada a"]


def test_times_are_scores(read):
    sheet = read("Race,Player,Time\n1,Ada,1:23.456\n1,Bo,1:23.5\n1,Cy,1:30.0\n2,Bo,1:21.9\n2,Ada,1:25.0", wins="lowest")
    assert (sheet.results[0].finishes[0], sheet.traits.times) == ((1, 83.456, None), True)


@pytest.mark.parametrize(
    "sheet",
    [
        "Game,Players,Winner\nUno,Ada / Bo / Cy,Bo\nUno,Bo; Di; Cy; Ada,Di",
        "P1,P2,P3,P4,Winner\nAda,Bo,Cy,,Bo\nBo,Di,Cy,Ada,Di",
        "Game,Player,Won\n1,Ada,no\n1,Bo,yes\n1,Cy,no\n2,Bo,no\n2,Di,yes\n2,Cy,no\n2,Ada,no",
    ],
)
def test_if_only_the_winner_is_known_the_others_share_second_place(told, sheet):
    assert told(sheet) == ["2. Ada, 1. Bo, 2. Cy", "2. Bo, 1. Di, 2. Cy, 2. Ada"]


@pytest.mark.parametrize(("count", "is_read"), [(50, True), (51, False)])
def test_a_match_has_up_to_fifty_sides(options, count, is_read):
    rows = [f"{game},P{n},{n}" for game, size in ((1, 3), (2, count)) for n in range(size)]
    sheet = read_sheet("\n".join(["Game,Player,Points", *rows]).encode(), options(), errors := BadRows())
    assert (sheet.traits.most_sides, bool(errors.rows)) == ((50, False) if is_read else (3, True))


def test_a_bad_row_is_named_and_its_match_is_not_stored_without_it(options):
    text = "Game,Player,Points\n1,Ada,3\n1,Bo,lots\n1,Cy,1\n2,Ada,3\n2,Bo,2\n2,Cy,1"
    sheet = read_sheet(text.encode(), options(), errors := BadRows())
    assert (errors.rows, [each.row for each in sheet.results]) == ({3}, [5])


@pytest.mark.parametrize(("row", "why"), [("Ada,Bo,Ada", "twice"), ("Ada,,", "from 2 to 50")])
def test_a_row_that_cannot_be_a_match_is_an_error(errors, row, why):
    assert why in errors("1st,2nd,3rd\n" + "Ada,Bo,Cy\nBo,Cy,Ada\nCy,Ada,Bo\n" * 3 + row)[0].message


def test_the_sites_own_export_has_two_sides_and_more(read, told):
    sheet = """\
        played_at,side_a,side_b,score_a,score_b,winner,outcome,score,neutral,place_a,place_b,side_c,score_c,place_c
        2024-03-13,Ada,Bo,2,0,,Normal,6-4 7-6(5),TRUE,,,,,
        2024-03-13,Ada,Bo,5,7,,Normal,,,3,1,Cy,6.5,2"""
    assert told(sheet) == ["Ada 2-0 Bo a", "3. Ada 5, 1. Bo 7, 2. Cy 6.5"]
    assert read(sheet).results[0].finishes[1].details == ((4, 6), (None, 5), None, False, True)
