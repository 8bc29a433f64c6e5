"""A grid with the same names across the top and down the side. A cell gives the score of its row's side first."""

from league.rules.names import name_key
from league.rules.sheets.errors import BadRows
from league.rules.sheets.scores import is_blank, looks_like_score, pairs_in
from league.rules.sheets.sheet import Column
from league.rules.sheets.table import DerivedTable, Table
from ratings.errors import Refused
from ratings.translation import gettext as _

Meeting = tuple[str, str]


class CrossTable(DerivedTable):
    @property
    def columns(self) -> list[Column]:
        """There is nothing to choose."""
        return []


def unfold(table: Table) -> CrossTable | None:
    """A row for each match, if this is a cross table."""
    for column in range(len(table.header)):
        down = {name_key(cells[column]): cells[column] for cells in table.first_rows if cells[column].strip()}
        across = {index: down[key] for index, key in enumerate(map(name_key, table.header)) if key in down}
        if len(across) >= 2 and column not in across:
            meetings = _meetings(table, column, across)
            _check_no_column_is_left_out(table, across, down.keys() - set(map(name_key, across.values())))
            rows = [(row, [*names, score]) for names, (row, score) in _each_once(meetings).items()]
            fields = {"side_a": [0], "side_b": [1], "score": [2]}
            return CrossTable([_("Name"), _("Opponent"), _("Score")], rows, worksheet=table.worksheet, fields=fields)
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


def _check_no_column_is_left_out(table: Table, across: dict[int, str], only_down: set[str]) -> None:
    """A name that is spelt in two ways would lose its results. Further right there may be totals, such as 12:5."""
    beside = range(max(min(across) - 1, 0), min(max(across) + 2, len(table.header)))
    for index in beside if only_down else ():
        if index not in across and any(looks_like_score(cells[index]) for cells in table.first_rows):
            message = _("This looks like a cross table, but “%(name)s” is not down the side.")
            raise Refused(message % {"name": table.headings[index]})


def _each_once(meetings: dict[Meeting, tuple[int, str]]) -> dict[Meeting, tuple[int, str]]:
    """Either the two halves are home and away, or one is the other from the opponents' side."""
    scores = {names: pairs_in(score) for names, (_row, score) in meetings.items()}
    mirrored = {(a, b) for (a, b), pairs in scores.items() if pairs and scores.get((b, a)) == [p[::-1] for p in pairs]}
    if len(mirrored) <= len(meetings) / 2:
        return meetings
    errors, firsts = BadRows(), {}
    for (a, b), (row, score) in meetings.items():
        if (b, a) not in firsts:
            firsts[a, b] = row, score
        elif (a, b) not in mirrored and (pairs_in(score) or score != firsts[b, a][1]):
            errors.add(row, b, score, _("Row %(row)s gives this match another score.") % {"row": firsts[b, a][0]})
    errors.raise_if_any()
    return firsts
