"""From a file's bytes to its results."""

from league.rules.sheets.cross_table import CrossTable, unfold
from league.rules.sheets.errors import BadRows, Question
from league.rules.sheets.grid import open_grids
from league.rules.sheets.grouping import group_players
from league.rules.sheets.headings import is_heading
from league.rules.sheets.layout import lay_out
from league.rules.sheets.options import Options
from league.rules.sheets.rows import RowReader
from league.rules.sheets.sheet import Sheet, SkippedRow
from league.rules.sheets.table import Table, find_tables
from league.rules.sheets.versus import part_sides
from league.rules.sheets.vocabulary import plain
from league.rules.sheets.workbook import which_worksheet
from ratings.errors import Refused
from ratings.translation import gettext as _


def read_sheet(data: bytes, options: Options, gathered: BadRows | None = None) -> Sheet:
    """Raises `Question` if an option would settle the matter, `BadRows` for mistakes in rows, or else `Refused`.

    A caller with checks of its own passes `gathered`. It gets the good rows, and must raise the errors itself.
    """
    grids, worksheets = open_grids(data, encoding=options.encoding, worksheet=options.worksheet)
    mapped = {plain(name) for names in options.columns.values() for name in names if not name.isdigit()} - {""}
    tables = find_tables(grids, lambda cell: is_heading(cell) or plain(cell) in mapped)
    table = _table_of_results(tables, options)

    errors = gathered or BadRows()
    rows = RowReader(_row_for_each_match(table, errors), options, errors)
    rows.read_all()
    if not gathered:
        errors.raise_if_any()
    if not (rows.results or rows.fixtures or errors.errors):
        raise Refused(_("No row below the header names two sides, so there is nothing to import."))
    if grids[0].encoding == "cp1252" and not options.encoding:
        rows.fields.notes.append(
            _("The text was read as Windows-1252. If names look garbled, give another --encoding.")
        )
    if isinstance(table, CrossTable):
        rows.fields.notes.append(table.note)
    standings = [SkippedRow(row, _("Part of a table of standings.")) for row in table.standings_rows]
    return Sheet(
        results=rows.results,
        fixtures=rows.fixtures,
        skipped=sorted(rows.skipped + standings),
        identical_rows=rows.fingerprints.repeats,
        names=list(dict.fromkeys(name for result in rows.results for name in result.side_a + result.side_b)),
        columns=table.columns,
        sample=table.sample,
        notes=rows.fields.notes,
        worksheet=table.worksheet,
        worksheets=worksheets,
    )


def _row_for_each_match(table: Table, errors: BadRows) -> Table:
    if "player" in table.fields:
        return group_players(table, errors)
    return part_sides(table) if "sides" in table.fields else table


def _table_of_results(tables: list[Table], options: Options) -> Table:
    """A workbook's other worksheets usually hold standings or notes, but they may be other years."""
    laid_out, questions = [], []
    for table in tables:
        try:
            laid_out.append(lay_out(table, options))
        except Question as question:
            questions.append(question)
    laid_out = laid_out or list(filter(None, map(unfold, tables)))
    filled = [table for table in laid_out if table.first_rows]
    if len(filled) > 1:
        raise which_worksheet(_("Several worksheets hold results."), [table.worksheet or "" for table in filled])
    if laid_out:
        return (filled or laid_out)[0]
    if len(tables) > 1:
        questions[0].args = (
            _("%(question)s That is worksheet “%(name)s”; --sheet chooses another.")
            % {"question": questions[0], "name": tables[0].worksheet},
        )
    raise questions[0]
