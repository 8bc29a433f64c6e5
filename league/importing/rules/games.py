"""A sheet that holds several games, with a column that says which. It becomes one sheet for each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from league.core.rules.sports import presets
from league.importing.rules.corrections import Corrections, keyed
from league.importing.rules.sheets import Question, Sheet
from league.importing.rules.sheets.errors import column_letter, printable
from league.importing.rules.sheets.grid import Grid, Row, as_csv, open_grids
from league.importing.rules.sheets.vocabulary import plain
from league.importing.rules.sheets.workbook import which_worksheet
from league.infra.text import hashed
from ratings.translation import gettext as _

MAX_GAMES = 50
MAX_KEY_LENGTH = 24
SURVEYED_ROWS = 500
HEADINGS = {
    *("game", "sport", "discipline", "competition", "league", "ladder", "division", "category", "boardgame"),
    *("spiel", "sportart", "disziplin", "jeu", "juego", "deporte", "jogo", "gioco", "spel", "gra"),
}
OTHER_NAMES = {
    "table_tennis": "pingpong tischtennis tafeltennis tennisdetable tenisdemesa",
    "foosball": "tablefootball tablesoccer kicker tischfußball babyfoot futbolin",
    "football": "soccer fußball futbol voetbal calcio",
    "pool": "billiards billard 8ball 9ball",
    "chess": "schach echecs ajedrez scacchi schaken xadrez",
    "darts": "dart",
    "board_game": "boardgames",
    "video_game": "videogames",
}


class Game(NamedTuple):
    name: str
    key: str
    """What its competition's short name ends in."""
    csv: bytes
    """Its rows keep their numbers."""
    rows: set[int]
    strays: dict[int, str]
    """Rows that name no game, with the heading of the empty cell. They go with the first game, to be reported once."""


def sport_named(text: str) -> str | None:
    word = plain(text)
    named = (sport for sport in presets() if word in map(plain, [sport, *OTHER_NAMES.get(sport, "").split()]))
    return next(named, None)


def column_of_games(sheet: Sheet) -> str | None:
    """The heading of an unread column that seems to say which game each row is of."""
    rows = {each.row for each in sheet.results[:SURVEYED_ROWS]}
    unread = {heading for heading, field in sheet.columns if not field}
    values = defaultdict(set)
    for number, cells in islice(sheet.grid, 2 * SURVEYED_ROWS):
        for heading, cell in zip(sheet.headings_at(number), cells, strict=False) if number in rows else ():
            if heading in unread and cell.strip():
                values[heading].add(plain(cell))
    for heading, words in values.items():
        is_few = 2 <= len(words) <= min(MAX_GAMES, len(rows) - 1) and not any(map(str.isdigit, words))
        if is_few and (plain(heading) in HEADINGS or 2 * sum(bool(sport_named(each)) for each in words) > len(words)):
            return heading
    return None


def split_by_game(
    data: bytes, column: str, corrections: Corrections, *, encoding: str | None, worksheet: str | None
) -> list[Game]:
    """Rows stay as they are written, but one whose game has been corrected goes to that game."""
    grid, header_row, index = _find_column(open_grids(data, encoding=encoding, worksheet=worksheet)[0], column)
    heading, shared, strays = column, list[Row](), list[Row]()
    names: dict[str, str] = {}
    rows: defaultdict[str, list[Row]] = defaultdict(list)
    for row_key, number, cells in keyed(grid):
        meant = (row_key in corrections and corrections[row_key].after) or cells
        if number == header_row or (0 < header_row < number and heading in cells):
            # A table further down may have the column in another place.
            index = index if number == header_row else cells.index(heading)
            heading = cells[index]
            shared.append((number, cells))
        elif number > header_row and (name := " ".join("".join(meant[index : index + 1]).split())):
            names.setdefault(key := _key(name), printable(name))
            rows[key].append((number, cells))
            if len(names) > MAX_GAMES:
                raise _ask(_("The column “%(column)s” has more than %(limit)s different values."), column)
        else:
            (shared if number < header_row else strays).append((number, cells))
    if not names:
        raise _ask(_("The column “%(column)s” is empty."), column)
    games = []
    for key, name in names.items():
        own, strays = strays, []
        csv = as_csv(sorted([*shared, *rows[key], *own]))
        games.append(Game(name, key, csv, {row for row, _cells in rows[key]}, {row: heading for row, _cells in own}))
    return games


def _key(name: str) -> str:
    """Letters that a short name cannot hold must still tell two games apart."""
    words = list(filter(None, map(plain, re.split(r"[\s_/:–-]+", name))))
    key = "-".join(word for word in words if word.isascii())
    if words and len(key) <= MAX_KEY_LENGTH and all(map(str.isascii, words)):
        return key
    return f"{key[: MAX_KEY_LENGTH - 7]}-{hashed(' '.join(words) or name)[:6]}".strip("-")


def _find_column(grids: Sequence[Grid], column: str) -> tuple[Grid, int, int]:
    """The grid, the number of its header row or else 0, and the column's index."""
    found = [each for grid in grids for each in islice(_headed(grid, column), 1)]
    if len({grid.worksheet for grid, _row, _index in found}) > 1:
        names = [grid.worksheet or "" for grid, _row, _index in found]
        raise which_worksheet(_("Several worksheets hold results."), names)
    if found:
        return found[0]
    # The wizard calls a column without a heading (C).
    letter = column.rpartition("(")[2].strip(") ").upper()
    widest = [(grid, max(islice(grid, SURVEYED_ROWS), key=_filled, default=(0, []))) for grid in grids]
    grid, (number, cells) = max(widest, key=lambda each: _filled(each[1]))
    for index in range(len(cells)):
        if letter in (column_letter(index), str(index + 1)):
            return grid, 0 if any(cell[:1].isdigit() for cell in cells) else number, index
    raise _ask(_("The sheet has no column “%(column)s”."), column)


def _headed(grid: Grid, column: str) -> Iterator[tuple[Grid, int, int]]:
    wanted = plain(re.sub(r" \(\w+ \d+\)$", "", column))
    for number, cells in islice(grid, SURVEYED_ROWS):
        if (
            wanted
            and not wanted.isdigit()
            and _filled((number, cells)) > 1
            and wanted in (words := [*map(plain, cells)])
        ):
            yield grid, number, words.index(wanted)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row[1])


def _ask(problem: str, column: str) -> Question:
    message = problem % {"column": printable(column), "limit": MAX_GAMES}
    advice = _("Give --competition-column the column that says which game each row is of.")
    return Question(f"{message} {advice}", option="competition_column", choices={})
