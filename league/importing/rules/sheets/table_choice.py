"""Which worksheet holds the results, and which of its tables."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from league.importing.rules.sheets.column_map import ColumnMap, map_for
from league.importing.rules.sheets.cross_table import unfold
from league.importing.rules.sheets.errors import Question
from league.importing.rules.sheets.grid import Grid
from league.importing.rules.sheets.header_row import find_tables, headings_in, heads_results
from league.importing.rules.sheets.headings import NAME_KINDS, REMARK, is_heading, read_heading
from league.importing.rules.sheets.layout import lay_out
from league.importing.rules.sheets.outline import Outline
from league.importing.rules.sheets.row_account import RowAccount, has_sides_and_score
from league.importing.rules.sheets.sheet import OF_MANY_SIDES, Options, Reason
from league.importing.rules.sheets.table import Table, sample_of
from league.importing.rules.sheets.vocabulary import plain
from league.importing.rules.sheets.workbook import which_worksheet
from ratings.translation import gettext as _

RESULT_FIELDS = (
    "score",
    "score_a",
    "team_score",
    "winner",
    "loser",
    *OF_MANY_SIDES,
)  # To map one is to say that it holds results.
TALLY = re.compile(r"\b(wins|won|losses|lost|played|draws|drawn)\b", re.IGNORECASE)


class Chosen(NamedTuple):
    tables: list[Table]  # Those that are read, laid out.
    shown: list[Table]  # With those that the organiser has left out, so that they can be taken in again.
    account: RowAccount


def choose_tables(grids: list[Grid], options: Options) -> Chosen:
    """A workbook's other worksheets usually hold standings or notes, but they may be other years."""
    names = [name for names in options.columns.values() for name in names if not name.isdigit()]
    mapped = {plain(each) for name in names for each in (name, REMARK.sub("", name))} - {""}

    def is_known(cell: str) -> bool:
        return is_heading(cell) or plain(cell) in mapped

    outlines = [Outline(table, is_known) for table in find_tables(grids, is_known, heads_results)]
    laid_out, questions, unsure = [], [], []
    for outline in outlines:
        try:
            laid_out.append(_lay_out_all(outline, options))
        except Question as question:
            questions.append(question)
            unsure += [outline.first] * (len(outline.tables) > 1 and heads_results(outline.first.header))
    if not (laid_out or unsure):
        laid_out = [Chosen([table], [table], each.account) for each in outlines if (table := unfold(each.first))]
    filled = [each for each in laid_out if any(table.first_rows for table in each.tables)]
    if len(rivals := [each.tables[0] for each in filled] + unsure) > 1:
        raise which_worksheet(_("Several worksheets hold results."), [table.worksheet or "" for table in rivals])
    if laid_out:
        return (filled or laid_out)[0]
    if len(outlines) > 1:
        questions[0].args = (
            _("%(question)s That is worksheet “%(name)s”; --sheet chooses another.")
            % {"question": questions[0], "name": outlines[0].first.worksheet},
        )
    raise questions[0]


def _lay_out_all(outline: Outline, options: Options) -> Chosen:
    tables = outline.tables
    if len(tables) > 1:
        tables = [table for table in tables if _may_hold_results(table, options)] or tables[:1]
    if len(tables) == 1:
        table = lay_out(tables[0], options)
        return Chosen([table], [table], outline.account)

    tables = [replace(table, number=number) for number, table in enumerate(tables, start=1)]
    maps = [map_for(table, tables, options.columns) for table in tables]
    laid_out, columns, questions = [], [], []
    for position, (table, own) in enumerate(zip(tables, maps, strict=True)):
        try:
            tables[position] = table = lay_out(table, replace(options, columns=own))
            laid_out.append(table)
            columns += table.columns
        except Question as question:
            is_left_out = _is_left_out(table, own)
            columns += table.columns if is_left_out else question.columns
            if is_left_out:
                outline.account.reasons |= {row: Reason.IGNORED for row, _cells in table.source}
            else:
                advice = _("If it holds no results, take it out.")
                question.args = (f"{table.whereabouts} {question} {advice}",)
                questions.append(question)
    for table in laid_out:
        if not any(maps[table.number - 1].get(field) for field in RESULT_FIELDS):
            questions += _doubts_about(table, laid_out)
    if not (laid_out or questions):
        questions.append(tables[0].question(_("Every table is ignored, so there is nothing to import."), "columns"))
    if questions:
        questions[0].columns, questions[0].sample = columns, sample_of(tables)
        raise questions[0]
    return Chosen(laid_out, tables, outline.account)


def _is_left_out(table: Table, columns: ColumnMap) -> bool:
    """The organiser has said to ignore who played in it, and has given no column of it a meaning."""
    ignored = [
        cell for cell, name in zip(table.header, table.headings, strict=True) if name in columns.get("ignore", ())
    ]
    ignores_a_side = any(read_heading(cell).kind in (*NAME_KINDS, "sides", "match") for cell in ignored)
    return ignores_a_side and not any(names for field, names in columns.items() if field != "ignore")


def _may_hold_results(table: Table, options: Options) -> bool:
    """Whether a table may hold results, not fees, addresses or dates. An unreadable one is then asked about."""
    if not table.first_rows:
        return False
    with suppress(Question):
        return bool(lay_out(table, replace(options, columns={})))
    headings = headings_in(table.header)
    names = [each for each in headings if each.kind in NAME_KINDS]
    is_about_matches = any(each.label or each.kind in ("date", "match", "sides") for each in headings)
    if not is_about_matches and 0 < len(names) == len(set(names)):  # Such as the top scorers and their teams.
        return False
    return {each.label for each in names} >= {"winner", "loser"} or any(map(has_sides_and_score, table.first_rows))


def _doubts_about(table: Table, tables: list[Table]) -> list[Question]:
    """Ask about a table with no dates and different headings, which may only sum up who has beaten whom."""

    def words(each: Table) -> set[str]:
        return {plain(each.header[index]) for columns in each.fields.values() for index in columns}

    dated = [each for each in tables if "played_at" in each.fields]
    is_unlike = bool(dated) and not any(words(table) <= words(each) for each in dated)
    if "played_at" in table.fields or not (is_unlike or any(map(TALLY.search, table.header))):
        return []
    field = next(name for name in RESULT_FIELDS if name in table.fields)
    names = table.map_value(table.fields[field])
    everything = table.map_value(sorted(index for columns in table.fields.values() for index in columns))
    message = _(
        "%(where)s It has no dates, so it may only sum up the results. Is each of its rows a match?\nIf so, use "
        "--map %(field)s='%(names)s', and otherwise --map ignore='%(everything)s'."
    ) % {"where": table.whereabouts, "field": field, "names": names, "everything": everything}
    choices = {f"{field}={names}": _("Yes, import them"), f"ignore={everything}": _("No, leave that table out")}
    return [table.question(message, "map", choices)]
