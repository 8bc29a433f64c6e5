"""From a file's bytes to its results."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Literal

from league.importing.rules.row_matching import Fingerprints
from league.importing.rules.sheets.cross_table import CrossTable
from league.importing.rules.sheets.dates import Dates
from league.importing.rules.sheets.errors import BadRows, Question
from league.importing.rules.sheets.fields import Fields
from league.importing.rules.sheets.free_for_alls import FreeForAllReader
from league.importing.rules.sheets.grid import open_grids
from league.importing.rules.sheets.headings import contrast, marks_of
from league.importing.rules.sheets.line_ups import LineUps
from league.importing.rules.sheets.packed_results import column_of
from league.importing.rules.sheets.player_rows import group_players
from league.importing.rules.sheets.rows import Reader, RowReader
from league.importing.rules.sheets.sheet import OF_MANY_SIDES, Column, Options, Result, Sheet, Traits
from league.importing.rules.sheets.table import Table, part_duels, part_sides, sample_of
from league.importing.rules.sheets.table_choice import choose_tables
from ratings.errors import Refused
from ratings.translation import gettext as _

ROW = attrgetter("row")


def read_sheet(data: bytes, options: Options, gathered: BadRows | None = None) -> Sheet:
    """Raises `Question` if an option would settle the matter, `BadRows` for mistakes in rows, or else `Refused`.

    A caller with checks of its own passes `gathered`. It gets the good rows, and must raise the errors itself.
    """
    grids, worksheets = open_grids(data, encoding=options.encoding, worksheet=options.worksheet, edits=options.edits)
    tables, shown, account = choose_tables(grids, options)
    errors, fingerprints, first = gathered or BadRows(), Fingerprints(), tables[0]
    notes = _notes_on_tables(tables, worksheets)
    try:
        readers = _read_rows(tables, options, fingerprints, errors, notes)
    except Question as question:
        question.columns, question.sample = _columns(shown, []), sample_of(shown)
        raise
    results = _in_order(readers, notes)
    fixtures = sorted(chain.from_iterable(reader.fixtures for reader in readers), key=ROW)
    names = list(dict.fromkeys(chain.from_iterable(chain.from_iterable(column_of(results, "line_ups")))))

    account.use(chain([first.header_row], column_of(results, "row"), map(ROW, fixtures), errors.rows))
    omissions = account.close([*tables, *(reader.table for reader in readers)], names, errors)
    if not gathered:
        errors.raise_if_any()
    if not (results or fixtures or errors.errors):
        raise Refused(_("No row below the header names two sides, so there is nothing to import."))
    if grids[0].encoding == "cp1252" and not options.encoding:
        notes.append(_("The text was read as Windows-1252. If names look garbled, give another --encoding."))
    if isinstance(first, CrossTable):
        notes.append(first.note)
    return Sheet(
        results=results,
        fixtures=fixtures,
        traits=_traits(tables, results),
        omissions=omissions,
        decidable={fingerprint for reader in readers for fingerprint in reader.decidable},
        identical_rows=fingerprints.repeats,
        names=names,
        columns=_columns(shown, readers),
        sample=sample_of(shown),
        notes=list(dict.fromkeys(notes)),
        worksheet=first.worksheet,
        worksheets=worksheets,
        grid=account.grid,
        headers=account.headers,
    )


def _read_rows(
    tables: list[Table], options: Options, fingerprints: Fingerprints, errors: BadRows, notes: list[str]
) -> list[Reader]:
    """Names and dates are written in one way throughout a sheet, so each table is read in the light of them all."""
    tables = [each for table in tables for each in _row_for_each_match(table, errors, notes)]
    line_ups, dates = LineUps(tables, options, notes), Dates(tables, options, notes)
    kinds = [RowReader if table.fields.keys().isdisjoint(OF_MANY_SIDES) else FreeForAllReader for table in tables]
    readers: list[Reader] = [
        kind(Fields(table, line_ups, dates, notes), options, fingerprints, errors)
        for kind, table in zip(kinds, tables, strict=True)
    ]
    for reader in readers:
        reader.read_all()
    line_ups.check_for_unsplit_pairs()
    return readers


def _row_for_each_match(table: Table, errors: BadRows, notes: list[str]) -> list[Table]:
    if "player" in table.fields:
        return group_players(table, errors, notes)
    if table.fields.get("entrants", ())[1:]:
        return part_duels(table)
    return [part_sides(table) if "sides" in table.fields else table]


def _traits(tables: list[Table], results: Sequence[Result]) -> Traits:
    # Rows share them, and hashing is slow.
    ways = {id(each): each for each in column_of(results, "finishes")}.values()
    finishes = list(chain.from_iterable(ways))
    first_sides = {_first_side(table) for table in tables}
    return Traits(
        lowest_wins=any(table.scoring.lowest_wins for table in tables),
        negative_scores=any(each.score and each.score < 0 for each in finishes),
        times=any(table.scoring.times for table in tables),
        most_sides=max(map(len, ways), default=2),
        has_sets=any(each.details and each.details.sets for each in finishes),
        first_side=first_sides.pop() if len(first_sides) == 1 else "",
    )


def _first_side(table: Table) -> Literal["", "home", "white"]:
    a, b = contrast(
        *([marks_of(table.header[i]) for i in table.fields.get(side, ())[:1]] for side in ("side_a", "side_b"))
    )
    return "home" if "home" in a and "away" in b else "white" if "white" in a and "black" in b else ""


def _in_order(readers: list[Reader], notes: list[str]) -> Sequence[Result]:
    """Put the results in file order. A table without dates keeps its place among the tables that have them."""
    if len(readers) == 1:
        return readers[0].results
    results = sorted(chain.from_iterable(reader.results for reader in readers), key=ROW)
    dated = [result for result in results if result.played_at]
    if 0 < len(dated) < len(results):
        notes.append(_("The rows of a table without dates were given the date of the nearest result that has one."))
        for index, result in enumerate(results):
            if not result.played_at:
                nearest = dated[max(bisect_right(dated, result.row, key=ROW) - 1, 0)]
                results[index] = result._replace(played_at=nearest.played_at, has_time=nearest.has_time)
    return results


def _columns(tables: list[Table], readers: list[Reader]) -> list[Column]:
    deciding = {heading for reader in readers for heading in reader.deciding_headings}
    columns = [column for table in tables for column in table.columns]
    return [Column(heading, "decider" if heading in deciding else field) for heading, field in columns]


def _notes_on_tables(tables: list[Table], worksheets: list[str]) -> list[str]:
    notes = []
    if others := [f"“{name}”" for name in worksheets if name != tables[0].worksheet]:
        note = _("Only the worksheet “%(name)s” was read, and not %(others)s.")
        notes.append(note % {"name": tables[0].worksheet, "others": ", ".join(others)})
    return notes + [table.whereabouts for table in tables if table.number]
