"""A grid with the same names across the top and down the side. A cell gives the score of its row's side first."""

from dataclasses import dataclass

from league.core.rules.names import name_key
from league.importing.rules.sheets.errors import BadRows
from league.importing.rules.sheets.headings import STANDINGS_HEADINGS, is_heading
from league.importing.rules.sheets.scores import figures_in, is_blank, looks_like_score
from league.importing.rules.sheets.sheet import Column, Reason
from league.importing.rules.sheets.table import DerivedTable, Table
from league.importing.rules.sheets.vocabulary import TOTALS, plain
from ratings.errors import Refused
from ratings.translation import gettext as _

Meeting = tuple[str, str]


@dataclass(frozen=True, eq=False)
class CrossTable(DerivedTable):
    is_mirrored: bool = False

    @property
    def columns(self) -> list[Column]:
        """A cross table has no columns for the user to choose."""
        return []

    @property
    def note(self) -> str:
        read = _("This was read as a cross table, row by row, with the score of the row's side first.")
        if self.is_mirrored:
            return read + " " + _("Its halves mirror each other, so each match was read once.")
        return read + " " + _("Every cell was read as a match of its own.")


def unfold(table: Table) -> CrossTable | None:
    """A row for each match, if this is a cross table."""
    for column in range(len(table.header)):
        down = {name_key(cells[column]): cells[column] for cells in table.first_rows if cells[column].strip()}
        across = {index: down[key] for index, key in enumerate(map(name_key, table.header)) if key in down}
        # A column of winners has the same names too, but many times over.
        is_listed_once = sum(bool(cells[column].strip()) for cells in table.first_rows) < 2 * len(down)
        if len(across) >= 2 and column not in across and is_listed_once:
            meetings = _meetings(table, column, across)
            _check_names(list(across.values()))
            _check_no_column_is_left_out(table, across)
            rows = [(row, [*names, score]) for names, (row, score) in _each_once(meetings).items()]
            fields = {"side_a": [0], "side_b": [1], "score": [2]}
            header, is_mirrored = [_("Name"), _("Opponent"), _("Score")], len(rows) < len(meetings)
            cross = CrossTable(header, rows, table.header_row, table.worksheet, fields, is_mirrored=is_mirrored)
            with_matches = {row for row, _cells in rows}
            for row, cells in table:
                if row not in with_matches:
                    is_listed = name_key(cells[column]) in map(name_key, across.values())
                    cross.passed_over[row] = Reason.REPEAT if is_listed else Reason.REMARK
            cross.passed_over.update(table.passed_over)
            return cross
    return None


def _meetings(table: Table, column: int, across: dict[int, str]) -> dict[Meeting, tuple[int, str]]:
    """The row and the text of each filled cell."""
    unlisted = {name_key(name): name for name in across.values()}
    meetings: dict[Meeting, tuple[int, str]] = {}
    for row, cells in table:
        if name := unlisted.pop(name_key(cells[column]), None):
            filled = [index for index in across if across[index] != name and not is_blank(cells[index])]
            meetings |= {(name, across[index]): (row, cells[index].strip()) for index in filled}
        elif any(looks_like_score(cells[index]) for index in across):
            raise Refused(
                _("This looks like a cross table, but the name in row %(row)s is repeated or is not across the top.")
                % {"row": row}
            )
    if not any(looks_like_score(score) for _row, score in meetings.values()):
        raise Refused(_("This looks like a cross table. To be read, its cells must hold both sides' scores, like 3-1."))
    return meetings


def _check_names(names: list[str]) -> None:
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Refused(_("This looks like a cross table, but “%(name)s” is across the top twice.") % {"name": twice})
    if not any(map(str.isalpha, "".join(names))):
        raise Refused(_("This looks like a cross table with numbers across the top. Put the names there."))


def _check_no_column_is_left_out(table: Table, across: dict[int, str]) -> None:
    """Refuse a column of scores with no matching row, which would be lost. Totals are known by their heading."""
    for index, heading in enumerate(table.header):
        is_explained = index in across or is_heading(heading) or plain(heading) in {*STANDINGS_HEADINGS, *TOTALS}
        if not is_explained and any(looks_like_score(cells[index]) for cells in table.first_rows):
            message = _(
                "This looks like a cross table, but “%(name)s” is not down the side. Add its row, or take its column "
                "out. Each cross table needs a sheet of its own."
            )
            raise Refused(message % {"name": table.headings[index]})


def _each_once(meetings: dict[Meeting, tuple[int, str]]) -> dict[Meeting, tuple[int, str]]:
    """List each match once. The grid's two halves are either home and away matches, or mirror images."""
    scores = {names: figures_in(score) for names, (_row, score) in meetings.items()}
    mirrored = {(a, b) for (a, b), pairs in scores.items() if pairs and scores.get((b, a)) == [p[::-1] for p in pairs]}
    is_copied = len(scores) > 2 and all(scores.get((b, a)) == pairs for (a, b), pairs in scores.items())
    if is_copied and len(mirrored) < len(scores):
        raise Refused(
            _("This cross table has the same scores in both halves, so it does not say who won. Put the row's first.")
        )
    if len(mirrored) <= len(meetings) / 2:
        return meetings
    errors, firsts = BadRows(), {}
    for (a, b), (row, score) in meetings.items():
        if (b, a) not in firsts:
            firsts[a, b] = row, score
        elif (a, b) not in mirrored and (scores[a, b] or score != firsts[b, a][1]):
            errors.add(row, b, score, _("Row %(row)s gives this match another score.") % {"row": firsts[b, a][0]})
    errors.raise_if_any()
    return firsts
