"""Ratings to start from, in a sheet of names and ratings."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from league.core.rules.names import check_name, name_key, tidy_name
from league.importing.rules.sheets.errors import BadRows
from league.importing.rules.sheets.grid import open_grids
from league.importing.rules.sheets.header_row import find_tables
from league.importing.rules.sheets.headings import NAME_KINDS, read_heading
from league.importing.rules.sheets.sheet import Options, Reason
from league.importing.rules.sheets.table import Table
from league.importing.rules.sheets.vocabulary import plain
from league.importing.rules.sheets.workbook import which_worksheet
from league.infra.text import unguard_formula
from ratings.errors import Refused
from ratings.translation import gettext as _

RATING_HEADINGS = ("startingrating", "initialrating", "rating", "elo", "elorating", "mmr", "wertung")
RATING = re.compile(r"-?\d{1,6}([.,](\d{1,2}|\d{4,}))?")  # But not 1,200, which reads two ways.


class StartingRating(NamedTuple):
    row: int
    name: str
    rating: float


def read_starting_ratings(data: bytes, options: Options) -> list[StartingRating]:
    table = _table_of_ratings(data, options)
    (name_column,), (rating_column,) = table.fields["player"], table.fields["rating"]
    known = {name_key(name): name for name in options.known_names}
    ratings: dict[str, StartingRating] = {}
    errors = BadRows()
    for row, cells in table:
        name, rating = tidy_name(unguard_formula(cells[name_column].strip())), cells[rating_column].strip()
        key = name_key(name)
        if not name and not rating:
            continue
        try:
            check_name(name, is_team=options.teams)
            if key in ratings:
                raise Refused(_("This name already has a rating in row %(row)s.") % {"row": ratings[key].row})
        except Refused as refusal:
            errors.add(row, table.headings[name_column], name, str(refusal))
        if RATING.fullmatch(rating):
            ratings.setdefault(key, StartingRating(row, known.get(key, name), float(rating.replace(",", "."))))
        else:
            errors.add(row, table.headings[rating_column], rating, _("A rating must be a number, written like 1200."))
    if second := [row for row, reason in table.passed_over.items() if reason is Reason.STANDINGS]:
        message = _("Another table starts here. Give it the same header as the first, or take it out.")
        errors.add(second[0], table.headings[name_column], "", message)
    errors.raise_if_any()
    if not ratings:
        raise Refused(_("There are no ratings below the header."))
    return list(ratings.values())


def _table_of_ratings(data: bytes, options: Options) -> Table:
    grids, _worksheets = open_grids(data, encoding=options.encoding, worksheet=options.worksheet)
    tables = []
    for table in find_tables(grids, lambda cell: _is_name(cell) or plain(cell) in RATING_HEADINGS, _is_header):
        header = [plain(cell) for cell in table.header]
        names = [index for index, cell in enumerate(table.header) if _is_name(cell)]
        names.sort(key=lambda index: (read_heading(table.header[index]).kind == "team") != options.teams)
        ratings = [header.index(heading) for heading in RATING_HEADINGS if heading in header]
        if names and ratings:
            tables.append(replace(table, fields={"player": names[:1], "rating": ratings[:1]}))
    if not tables:
        raise Refused(_("Starting ratings need a column headed “name” and one headed “rating”."))
    if len(tables) > 1:
        raise which_worksheet(_("Several worksheets hold ratings."), [table.worksheet or "" for table in tables])
    return tables[0]


def _is_header(cells: Sequence[str]) -> bool:
    return any(map(_is_name, cells)) and any(plain(cell) in RATING_HEADINGS for cell in cells)


def _is_name(cell: str) -> bool:
    kind, label = read_heading(cell)
    return kind in NAME_KINDS and not label and len(plain(cell)) > 1
