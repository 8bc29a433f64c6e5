"""Recognise a table of standings, which organisers keep above, below or beside their results."""

from collections.abc import Sequence
from itertools import groupby

from league.importing.rules.sheets.headings import NAME_KINDS, is_heading, read_heading
from league.importing.rules.sheets.vocabulary import HEADING_WORDS, TALLIES, VERDICTS, plain

STANDINGS_HEADINGS = TALLIES | {word for word, meaning in HEADING_WORDS.items() if meaning in NAME_KINDS}
STANDINGS_HEADINGS |= {"player name", "team name", "équipe"}


def heads_standings(cells: Sequence[str]) -> bool:
    """Someone's name and some tallies, and nothing about an opponent or a match."""
    tallies = [cell for cell in cells if plain(cell) in TALLIES]
    if all(plain(cell) in VERDICTS for cell in tallies) and len(tallies) < 2:
        return False  # A lone W or L is somebody's result.
    others = [read_heading(cell) for cell in cells if is_heading(cell) and cell not in tallies]
    names = [heading for heading in others if heading.kind in NAME_KINDS]
    is_about_matches = any(heading.label or heading.kind in ("match", "sides", "date") for heading in others)
    is_about_matches |= any(character.isdigit() for cell in cells for character in cell)
    return 0 < len(names) == len(set(names)) and not is_about_matches


def standings_beside(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """The columns of any standings that an empty column parts from the results."""

    def values(index: int) -> list[str]:
        return [value for cells in rows if (value := cells[index].strip())]

    def lists_everyone_once(block: list[int]) -> bool:
        names = [values(index) for index in block if read_heading(header[index]).kind in NAME_KINDS]
        return any(len(each) == len(set(each)) for each in names)

    runs = groupby(range(len(header)), lambda index: bool(header[index].strip() or values(index)))
    blocks = [list(block) for is_used, block in runs if is_used]
    tables = [block for block in blocks if heads_standings([header[i] for i in block]) and lists_everyone_once(block)]
    return [index for block in tables for index in block] if len(tables) < len(blocks) else []
