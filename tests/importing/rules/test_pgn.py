import csv
import io
import random

import pytest

from league.importing.rules.pgn import is_pgn, read_pgn
from ratings.errors import Refused


def game(white="Ada", black="Bo", result="1-0", date="2024.03.13", moves="1. e4 e5"):
    tags = {"Event": "Club night", "Date": date, "White": white, "Black": black, "Result": result}
    return "".join(f'[{tag} "{value}"]\n' for tag, value in tags.items()) + f"\n{moves} {result}\n"


def rows(content):
    data = content if isinstance(content, bytes) else content.encode()
    assert is_pgn(data)
    lines = enumerate(csv.reader(io.StringIO(read_pgn(data).csv.decode())), 1)
    return {number: cells for number, cells in lines if cells and number > 1}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_game_is_a_row_with_the_number_of_its_line(encoding, line_end):
    text = "\n".join([game("Zoë"), game(r"Bo \"Rook\" \\", "?", "*")]).replace("\n", line_end)
    assert rows(text.encode(encoding)) == {
        2: ["2024-03-13", "Zoë", "Bo", "1-0"],
        9: ["2024-03-13", 'Bo "Rook" \\', "", "*"],
    }


def test_nothing_in_the_moves_or_comments_is_taken_for_a_tag():
    noise = [
        '{ as in\n[White "X"] }',
        '; [Result "0-1"] {\n',
        '\n%[Black "Y"]\n',
        "{[%clk 0:01:00]}",
        "(1. d4 $2)",
        "e4",
    ]
    chance = random.Random(1)
    games = [game(f"P{number}", moves=" ".join(chance.choices(noise, k=5))) for number in range(50)]
    expected = [["2024-03-13", f"P{number}", "Bo", "1-0"] for number in range(50)]
    assert list(rows("{ A preface }\n" + "".join(games)).values()) == expected


def test_games_without_moves_are_still_apart():
    assert len(rows('[White "A"][Black "B"][Result "1-0"]\n' * 3)) == 3


def test_a_comment_that_would_hide_games_is_refused():
    with pytest.raises(Refused, match="Line 7 opens a comment"):
        rows(game(moves="1. e4 {oops") + game() + game(moves="1. d4 {fine}"))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["????.??.??", "2024.03.13", "????.??.??"], ["2024-03-13"] * 3),
        (["2024.03.13", "2024.??.??", "2024.05.??"], ["2024-03-13", "2024-03-13", "2024-05-01"]),
        (["2024.03.13", "2024.13.45", "soon"], ["2024-03-13", "2024.13.45", "soon"]),
    ],
)
def test_unknown_dates_are_completed_and_wrong_ones_left_to_be_refused(written, read):
    assert [cells[0] for cells in rows("".join(game(date=each) for each in written)).values()] == read


def test_a_file_without_any_date_is_a_sheet_without_dates():
    assert list(rows(game(date="????.??.??")).values()) == [["Ada", "Bo", "1-0"]]


def test_a_sheet_or_an_export_is_no_pgn_file():
    assert not is_pgn(b"Event,White,Black\n[Event],Ada,Bo\n")
    assert not is_pgn(b'{"events": [\n["White "]]}')
