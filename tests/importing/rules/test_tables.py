"""Several tables in one sheet, and rows that only look like the furniture around them."""

import pytest

from league.importing.rules.sheets import Question, parse_column_map, read_starting_ratings
from ratings.errors import Refused

SINGLES = "Date,Winner,Loser,Score\n2024-03-04,Ada,Bo,3-1\n"
DOUBLES = "Date,Winner 1,Winner 2,Loser 1,Loser 2,Score\n2024-03-05,Ada,Bo,Cy,Di,3-2\n"
BOTH = ["Ada 3-1 Bo a", "Ada+Bo 3-2 Cy+Di a"]


@pytest.mark.parametrize(
    "sheet",
    [
        SINGLES + DOUBLES,
        SINGLES + "Date,Winner,Partner,Loser,Partner,Score\n2024-03-05,Ada,Bo,Cy,Di,3-2",
        f"Singles\n{SINGLES}\nDoubles\n\n{DOUBLES}",
        SINGLES + "\n" * 80 + "Notes\n" * 80 + DOUBLES,
        "Winner,Loser,Score\nAda,Bo,3-1\nDoubles\nWinners,Losers,Score\nAda + Bo,Cy + Di,3-2",
        "Heim;Gast;Ergebnis\nAda;Bo;3:1\n\nDoppel\nTore B;Tore A;A1;A2;B1;B2\n2;3;Ada;Bo;Cy;Di",
        SINGLES + "\nDate,Red,,Blue,,Goals,\n,Attack,Defence,Attack,Defence,Red,Blue\n2024-03-05,Ada,Bo,Cy,Di,3,2",
        SINGLES + "Date,Match,Team,Player,Score\n2024-03-05,1,X,Ada,3\n,1,X,Bo,3\n,1,Y,Cy,2\n,1,Y,Di,2",
        SINGLES + "Date,Fixture,Result\n2024-03-05,Ada + Bo v Cy + Di,3-2",
        "Date,Winner,Loser,Score,,Date,Winner 1,Winner 2,Loser 1,Loser 2,Score\n"
        "2024-03-04,Ada,Bo,3-1,,2024-03-05,Ada,Bo,Cy,Di,3-2",
        "Date,Home,Away,Score,Date,Home,Away,Score\n2024-03-04,Ada,Bo,3-1,,,,\n,,,,2024-03-05,Ada + Bo,Cy + Di,3-2",
    ],
)
def test_every_table_is_read(told, sheet):
    assert told(sheet) == BOTH


def test_a_header_that_comes_back_continues_its_table(read):
    sheet = read(DOUBLES + SINGLES + DOUBLES + SINGLES)
    assert [each.row for each in sheet.results] == [2, 4, 6, 8]
    assert [heading for heading, field in sheet.columns if field == "score"] == ["Score (table 1)", "Score (table 2)"]
    assert sheet.sample[0][5:8] == ["3-2", "2024-03-04", "Ada"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,Winner,Loser,Score,Venue", "2024-03-05,Cy,Di,3-0,Hall"),
        ("Date,Time,Winner,Loser,Score", "2024-03-05,18:30,Cy,Di,3-0"),
        ("Date,Winner,Venue,Loser,Score", "2024-03-05,Cy,Hall,Di,3-0"),
        ("Date,Loser,Winner,Score", "2024-03-05,Di,Cy,3-0"),
    ],
)
def test_a_repeated_header_can_gain_or_move_a_column(told, header, row):
    assert told(f"{SINGLES}{header}\n{row}") == ["Ada 3-1 Bo a", "Cy 3-0 Di a"]


def test_weekly_headers_are_one_table(read):
    sheet = read("".join(f"Week {week},Home,Away,Score\n,Ada,Bo,{week}-0\n" for week in range(1, 40)))
    assert (len(sheet.results), len(sheet.columns)) == (39, 4)


def test_rows_from_before_there_was_a_date_column_keep_their_place_and_their_fingerprint(read):
    earlier = "Winner,Loser,Score\nCy,Di,3-0\n"
    first, second = read(earlier + SINGLES).results
    assert (first.played_at, first.fingerprint) == (second.played_at, read(earlier).results[0].fingerprint)


def test_all_tables_share_the_order_of_dates_and_the_spelling_of_names(read):
    sheet = read("Date,Winner,Loser\n3/4/24,Zoë,Bo\nDate,Home,Away,Score\n3/13/24,ZOË,Bo,1-0")
    assert (sheet.results[0].played_at.month, sheet.names) == (3, ["Zoë", "Bo"])


FOURS = "Player 1,Player 2,Score\nAda,Bo,3-1\n\nPlayer 1,Player 2,Player 3,Player 4,Score\nAda,Bo,Cy,Di,3-2"


def test_a_table_that_cannot_be_read_is_asked_about_with_the_columns_of_all(read):
    with pytest.raises(Question, match=r"Table 2 has its header in row 4\. What happened") as asked:
        read(FOURS)
    assert asked.value.columns[1::3] == [
        ("Player 2 (table 1)", "side_b"),
        ("Player 2 (table 2)", None),
        ("Score (table 2)", "score"),
    ]


@pytest.mark.parametrize(
    "pairs",
    [
        ["side_a=Player 1,Player 2", "side_b=Player 3,Player 4"],
        ["side_a=Player 1,Player 2,Player 1 (table 1)", "side_b=Player 3,Player 4"],
        [
            "side_a=Player 1 (table 1),Player 1 (table 2),Player 2 (table 2)",
            "side_b=Player 2 (table 1),Player 3 (table 2),Player 4 (table 2)",
            "winner=",
        ],
    ],
)
def test_a_map_holds_for_the_tables_that_have_its_columns(told, pairs):
    assert told(FOURS, columns=parse_column_map(pairs)) == BOTH


def test_a_summary_is_not_taken_for_results_unasked(read):
    sheet = SINGLES + "\nPlayer 1,Player 2,Player 1 wins,Player 2 wins\nAda,Bo,7,4"
    with pytest.raises(Question, match="may only sum up") as asked:
        read(sheet)
    yes, no = (read(sheet, columns=parse_column_map([answer])) for answer in asked.value.choices)
    assert (len(yes.results), len(no.results)) == (2, 1)
    assert no.skipped[-1] == (5, "In a table that you chose to leave out: “Ada Bo 7 4”")


@pytest.mark.parametrize(
    "other",
    [
        "Date,Player,Paid\n2024-03-01,Ada,5",
        "Player,Team,Goals,Assists\nAda,Reds,4,2",
        "Date,Time,Home,Away\n2030-03-04,18:30,Ada,Bo",
    ],
)
def test_a_table_of_something_else_is_listed(read, other):
    sheet = read(f"{SINGLES}\n{other}")
    assert (len(sheet.results), [each.row for each in sheet.skipped]) == (1, [4, 5])


@pytest.mark.parametrize(
    ("sheet", "row"),
    [
        ("2024-03-01,Cy,Di,3-0\n" + SINGLES, 1),
        ("Quand,Nous,Eux,Combien\n2024-03-01,Cy,Di,3-0\n\n" + SINGLES, 2),
        ("2024-03-01,Cy,Di,3,0\nDate,Home,Away,Score 1,Score 2\n2024-03-04,Ada,Bo,3,1", 1),
        ("Winner,Loser,,\nAda,Bo,,\nAda,Bo,Cy,Di", 3),
        ("Winner,Loser,\nAda,Bo,\n\nTeam 1,Team 2,Who\nAda,Bo,Bo", 5),
        ("Bo,Ada\nWinner,Loser\nAda,Bo", 1),
        ("Winner,Loser\nAda,Bo\nPlayer,Wins,Losses\nAda,1,0\nBo,Ada", 5),
        (SINGLES + ",,,,2024-03-01,Cy,Di,3-0", 3),
    ],
)
def test_a_result_outside_every_table_is_an_error(errors, sheet, row):
    assert [error.row for error in errors(sheet)] == [row]


@pytest.mark.parametrize(
    "above", ["Updated,2024-03-04,Games,12,Players,5", "Player,Wins,Losses,Form,Since\nAda,1,0,WW,4.3.24"]
)
def test_figures_and_dates_alone_do_not_make_a_result(told, above):
    assert told(f"{above}\n\n{SINGLES}") == BOTH[:1]


def test_dated_results_end_the_standings_above_them(told):
    assert len(told(SINGLES + "Rank,Player,Wins,Losses\n1,Ada,1,0\n2024-03-05,Cy,Di,3-0")) == 2


@pytest.mark.parametrize(
    "sides",
    [
        "Team A,Team B",
        "Total Football,Average Joes",
        "Red,Blue",
        "Home,Away",
        "Player 1,Player 2",
        "Sum Of Us,Team B",
        "Winners,Team B",
    ],
)
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Team A,Team B,Score", "{},3-1"),
        ("Home,Away,Winner", "{0},{1}"),
        ("Date,Player 1,Player 2,Result", "2024-03-04,{},Win"),
        ("Winner,Loser", "{}"),
    ],
)
def test_sides_can_be_named_like_headings_and_totals(read, header, row, sides):
    row = row.format(sides, sides.split(",")[0])
    results = read(f"{header}\n{row}\n{header}\n{row}").results
    assert [(",".join(each.names), each.finishes[1].place) for each in results] == [(sides, 2)] * 2


def test_names_like_totals_are_kept_in_every_layout(told, options):
    assert len(told("Match,Score\nTotal Football v Average Joes,3-1")) == 1
    assert len(told("Match,Player,Score\n1,Total Football,3\n1,Average Joes,1")) == 1
    assert len(told("Home,Away,Score\nTotal Football,Total Chaos,3-1\nTotal Chaos,Rovers,1-0")) == 2
    assert len(read_starting_ratings(b"name,rating\nTotal Football,900\nAverage,900", options())) == 1


@pytest.mark.parametrize("row", ["Total,,3,1", "Total goals,Average goals,3,1", "Total Ada,Total Bo,3,1", ",Sum,3,1"])
def test_totals_are_listed(read, row):
    sheet = read(f"Home,Away,Score 1,Score 2\nAda,Bo,3,1\n{row}")
    assert (len(sheet.results), sheet.skipped[0].text[:7]) == (1, "A total")


def test_a_second_table_of_starting_ratings_is_not_lost(options):
    with pytest.raises(Refused, match=r"Row 4.*Another table"):
        read_starting_ratings(b"name,rating\nAda,900\n\nPlayer,Elo,Played\nBo,800,3", options())
