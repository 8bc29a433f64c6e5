"""Each row that is not empty is a result, a fixture, an error or the header, or else is listed with its reason."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from league.importing.rules.sheets import BadRows, read_sheet
from ratings.errors import Refused
from tests.importing.rules.test_files import ROWS, xlsx
from tests.importing.rules.test_properties import HEADINGS, as_csv, cells, seeded

NAMES = ["Ada", "Bo", "Cy", "Team A", "Team B", "Total Football", "Average Joes", "Home", "Red", "Player 1"]
LAYOUTS = {
    "Date,Winner,Loser,Score": "2024-03-04,{0},{1},3-1",
    "Date,Winner,Loser,Score,Venue": "2024-03-04,{0},{1},3-1,Hall",
    "Date,Winner 1,Winner 2,Loser 1,Loser 2,Score": "2024-03-04,{0},{2},{1},{3},3-1",
    "Date,Team A,Team B,Score A,Score B": "2024-03-04,{0},{1},3,1",
    "Date,Away,Home,Away goals,Home goals,Away pens,Home pens": "2024-03-04,{1},{0},1,1,3,4",
    "Home,Away,Winner,Date": "{1},{0},{0},2024-03-04",
    "Date,Fixture,Result": "2024-03-04,{0} v {1},3-1",
}
FURNITURE = ["", ",,,", "---,---,---", "Total,,,", "Player,Won,Lost\nAda,2,1\nBo,1,2\n"]
line_ups = st.permutations(NAMES).map(lambda names: names[:4])
blocks = st.tuples(
    st.sampled_from(["", "Spring", "Division 2"]),
    st.sampled_from(list(LAYOUTS)),
    st.lists(line_ups | st.sampled_from(FURNITURE[:4]), min_size=1, max_size=5),
)


def filled(rows):
    return [number for number, row in enumerate(rows, start=1) if "".join(row).strip()]


@seeded
@given(st.sampled_from(FURNITURE), st.lists(blocks, min_size=1, max_size=4), line_ups)
def test_every_result_among_any_tables_is_read_and_every_other_row_is_listed(read, preamble, blocks, last):
    lines, winners, headers = preamble.split("\n"), {}, []
    blocks[-1][2].append(last)
    for title, header, rows in blocks:
        lines += [title, header]
        headers.append(len(lines))
        for row in rows:
            lines.append(row if isinstance(row, str) else LAYOUTS[header].format(*row))
            if not isinstance(row, str):
                winners[len(lines)] = row[0]

    sheet = read("\n".join(lines).encode())

    assert {each.row: each.line_ups[each.finishes[0].place - 1][0] for each in sheet.results} == winners
    listed = [each.row for each in [*sheet.results, *sheet.skipped]]
    assert len(listed) == len(set(listed))
    (unlisted,) = set(filled(line.split(",") for line in lines)).symmetric_difference(listed)
    assert unlisted in headers


headers = st.tuples(
    st.sampled_from([["Home", "Away", "Score"], ["Winner", "Loser"], ["Player", "Opponent", "Result"]]),
    st.lists(st.sampled_from(HEADINGS[-12:]), max_size=2),
).map(lambda parts: parts[0] + parts[1])
anything = st.lists(cells.filter(str.isprintable) | st.sampled_from([*NAMES, "bye"]), max_size=5)


@seeded
@given(headers, st.lists(headers | anything, max_size=8))
def test_no_row_of_an_arbitrary_sheet_goes_unmentioned(options, header, rows):
    errors = BadRows()
    with suppress(Refused):
        sheet = read_sheet(as_csv([header, *rows]), options(encoding="utf-8"), errors)
        mentioned = {each.row for each in [*sheet.results, *sheet.fixtures, *sheet.skipped]} | errors.rows
        (unmentioned,) = set(filled([header, *rows])) - mentioned
        assert [header, *rows][unmentioned - 1][:2] in (["Home", "Away"], ["Winner", "Loser"], ["Player", "Opponent"])


def test_rows_that_repeat_a_match_are_listed_and_those_that_make_one_up_are_not(read):
    mirrored = read("Player,Opponent,Result\nAda,Bo,W\nAda,Cy,W\nBo,Ada,L\nCy,Ada,L")
    cross = read(",Ada,Bo\nAda,,3-1\nBo,1-3,")
    grouped = read("Match,Player,Score\n1,Ada,3\n1,Bo,1\nRained off,,")
    assert [each.row for each in mirrored.skipped] == [4, 5]
    assert cross.skipped == [(3, "Only repeats a match from another row: “Bo 1-3”")]
    assert grouped.skipped == [(4, "Does not name two sides: “Rained off”")]


def test_a_long_list_ends_with_the_numbers_of_the_other_rows(read):
    sheet = read("Home,Away,Score\n" + "Ada,bye,\n" * 103 + "Ada,Bo,\nAda,Bo,1-0\nAda,bye,")
    assert sheet.list_skipped(with_fixtures=True)[99:] == [
        (101, "A bye: “Ada bye”"),
        (102, "A bye. The same goes for these rows: 103–104, 107"),
        (105, "No result yet."),
    ]


def test_the_worksheets_that_were_not_read_are_named(read):
    assert read(xlsx(Notes=[["Hello"]], Results=ROWS)).notes == [
        "Only the worksheet “Results” was read, and not “Notes”."
    ]
