import pytest

from league.importing.rules.sheets import Question, parse_column_map
from ratings.errors import Refused


@pytest.mark.parametrize(
    "sheet",
    [
        "HOME_TEAM,AWAYTEAM,Home Score,away-score\nAda,Bo,3,1",
        "Away goals,Home goals,Away,Home\n1,3,Bo,Ada",
        "HomeTeam,AwayTeam,HTHG,HTAG,FTHG,FTAG,FTR,HS,AS\nAda,Bo,0,1,3,1,H,9,12",
        "Heim;Gast;Tore Heim;Tore Gast\nAda;Bo;3;1",
        "Équipe 1;Équipe 2;Résultat\nAda;Bo;3-1",
        "Local,Visitante,Resultado\nAda,Bo,3:1",
        "Thuis,Uit,Uitslag\nAda,Bo,3 – 1",
        "P1,P2,P1 score,P2 score\nAda,Bo,3,1",
        "Player A,Player A's score,Player B,Player B's score\nAda,3,Bo,1",
        "Blue,Red,Red score,Blue score\nAda,Bo,1,3",
        "Player,Opponent,Score,Opponent score\nAda,Bo,3,1",
        "Player,Score,Player,Score\nAda,3,Bo,1",
        "Home,Score,,Away\nAda,3,1,Bo",
        "Team 1,Team 2,HT,Whatever\nAda,Bo,0-1,3-1",
        "Season,Kick-off,Team 1,Team 2,Standing\n2011-12,18:30,Ada,Bo,3-1",
        "Player 1,Team 1,Player 2,Team 2,Score\nAda,Spain,Bo,Italy,3-1",
        "Player 1,Player 1 rating,Player 2,Player 2 (Elo),Score 1,Score 2\nAda,1000,Bo,900,3,1",
        "Home,Away,Home points,Away points,Score\nAda,Bo,2,0,3-1",
        "Winner,Loser,Winner score,Loser score\nAda,Bo,3,1",
        "Player 1,Player 2,Score,Result\nAda,Bo,3-1,Confirmed",
    ],
)
def test_common_headers_are_recognised(told, sheet):
    assert told(sheet) == ["Ada 3-1 Bo a"]


@pytest.mark.parametrize(
    "header",
    [
        "Team 1 Player 1,Team 1 Player 2,Team 2 Player 1,Team 2 Player 2",
        "Player 1 (team 1),Player 2 (team 1),Player 1 (team 2),Player 2 (team 2)",
        "A1,A2,B1,B2",
        "Player 1a,Player 1b,Player 2a,Player 2b",
        "Red defence,Red attack,Blue defence,Blue attack",
        "Player,Partner,Opponent 1,Opponent 2",
        "Player 1,Player 2,Opponent 1,Opponent 2",
        "Player 1,Partner 1,Player 2,Partner 2",
        "Winner 1,Winner 2,Loser 1,Loser 2",
    ],
)
def test_partners_can_have_columns_of_their_own(told, header):
    assert told(f"{header},Score\nAda,Bo,Cy,Di,2-1\nAda,,Cy,,2-0") == ["Ada+Bo 2-1 Cy+Di a", "Ada 2-0 Cy a"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Player 1,Player 2,Player 3,Player 4,Score\nAda,Bo,Cy,Di,2-1",
        "Us,Them,Score\nAda,Bo,2-1",
        "Winner 1,Winner 2,Loser 1,Lsr 2\nAda,Bo,Cy,Di",
        "Player 1,Player 2,Player 1,Player 2,Score\nAda,Bo,Cy,Di,2-1",
        "Team 1,,Team 2,,Score\nAda,Spain,Bo,Italy,2-1",
        "Away,Home,Score\nAda,Bo,2-1",
        "Home,Away,Mine,Yours\nAda,Bo,2,1",
        "Home,Away,Early,Late\nAda,Bo,0-1,2-1",
        "Home,Away,Score,Booked,Held\nAda,Bo,2-1,2024-03-01,2024-03-04",
        "2024-03-04,Ada,Bo,2,1",
    ],
)
def test_columns_that_leave_doubt_raise_a_question_that_shows_map(read, sheet):
    with pytest.raises(Question, match="--map") as asked:
        read(sheet)
    assert asked.value.option in ("columns", "map", "wins")


def test_a_map_names_columns_by_heading_letter_or_number_and_the_rest_is_recognised(told):
    columns = parse_column_map(["side_a=player_1, Player 3", "side_b=B,4"])
    sheet = "Player 1,Player 2,Player 3,Player 4,Score\nAda,Bo,Cy,Di,2-1"
    assert told(sheet, columns=columns) == ["Ada+Cy 2-1 Bo+Di a"]


def test_a_sheet_without_a_header_keeps_its_first_row(told):
    columns = parse_column_map(["side_a=B", "side_b=C"])
    assert told("2024-03-04,Ada,Bo,2-1\n2024-03-05,Bo,Ada,0-0", columns=columns) == ["Ada 2-1 Bo a", "Bo 0-0 Ada draw"]


def test_a_field_mapped_to_nothing_is_not_read(read):
    assert read("Date,Home,Away,Score\n1/2/24,Ada,Bo,2-1", columns={"played_at": []}).results[0].played_at is None


@pytest.mark.parametrize(("pair", "cause"), [("side_a", "FIELD=COLUMN"), ("x=Home", "no field"), ("score=Z9", "Z9")])
def test_a_wrong_map_is_refused(read, pair, cause):
    with pytest.raises(Refused, match=cause):
        read("Home,Away,Score\nAda,Bo,2-1", columns=parse_column_map([pair]))


def test_the_report_says_how_each_column_was_read(read):
    assert read("Home,Away,Note,FT,\nAda,Bo,close,2-1,").columns == [
        ("Home", "side_a"),
        ("Away", "side_b"),
        ("Note", None),
        ("FT", "score"),
        ("(E)", None),
    ]


def test_rows_for_each_player_are_grouped_even_when_numbering_restarts_each_day(told):
    sheet = """\
        Date,Match,Team,Player,Goals,Team score
        2024-03-04,1,Blue,Ada,4,10
        ,1,Red,Cy,3,7
        ,1,Blue,Bo,6,10
        ,1,Red,Di,4,7
        2024-03-05,1,Red,Ada,1,1
        2024-03-05,1,Blue,Bo,2,2"""
    assert told(sheet) == ["Ada+Bo 10-7 Cy+Di a", "Ada 1-2 Bo b"]


def test_rows_for_each_player_can_say_how_that_player_did(told):
    assert told("Game,Player,Result\n1,Ada,L\n1,Bo,W\n2,Ada,draw\n2,Bo,draw") == ["Ada v Bo b", "Ada v Bo draw"]


def test_rows_for_each_player_must_agree_and_make_two_sides(errors):
    sheet = "Match,Team,Player,Score\n1,A,Ada,2\n1,A,Bo,3\n1,B,Cy,0\n2,A,Ada,1\n3,A,Ada,1\n3,B,Ada,0"
    assert [error[:2] for error in errors(sheet)] == [(3, "Score"), (5, "Match"), (6, "Player")]


@pytest.mark.parametrize(
    ("header", "first_side"),
    [("Heim,Gast", "home"), ("White,Black", "white"), ("Winner,Loser", ""), ("White,Blue", ""), ("P1,P2", "")],
)
def test_the_headings_say_what_it_means_to_be_first(read, header, first_side):
    assert read(f"{header},Score\nAda,Bo,1-0").traits.first_side == first_side


def test_neutral_ground_is_read(read):
    results = read("Home,Away,Score,Neutral venue?\nAda,Bo,1-0,yes\nAda,Bo,1-0,").results
    assert [each.details and each.details.neutral for result in results for each in result.finishes] == [
        True,
        True,
        None,
        None,
    ]
