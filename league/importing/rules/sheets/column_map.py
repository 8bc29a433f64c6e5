"""Apply `--map` to a sheet of several tables, each of which has only some of the columns that it names."""

from collections.abc import Mapping, Sequence

from league.importing.rules.sheets.table import Table

ColumnMap = Mapping[str, Sequence[str]]

# Each group is mapped as a whole. Half of another table's mapping of sides or scores would be wrong for this one.
GO_TOGETHER = [
    ("side_a", "side_b", "sides", "winner", "loser", "match", "team", "player", "ranking", "entrants", "points"),
    ("score_a", "score_b", "score", "team_score", "entrant_scores", "place"),
]
ONE_BY_ONE = ("decider", "ignore")


def map_for(table: Table, tables: Sequence[Table], columns: ColumnMap) -> ColumnMap:
    """The part of `--map` that applies to one table. A name that no table has is kept, so that it is reported."""
    if len(tables) == 1:
        return columns
    own: dict[str, list[str]] = {}
    lacking = set()
    for field, names in _without_general(columns, table).items():
        found = [_find(name, table, tables) for name in names if not _is_anothers(name, table, tables)]
        if not all(found) and field not in ONE_BY_ONE:
            lacking.add(field)
        if any(found) or not names:
            own[field] = list(filter(None, found))
    for group in GO_TOGETHER:
        is_anothers = any(columns.get(field) for field in group) and not any(own.get(field) for field in group)
        if is_anothers or not lacking.isdisjoint(group):
            lacking.update(group)
    return {field: names for field, names in own.items() if field not in lacking}


def _without_general(columns: ColumnMap, table: Table) -> ColumnMap:
    """Prefer a mapping that names this table by number to one that applies to any table."""
    kept = dict(columns)
    for group in GO_TOGETHER:
        own = {field: [name for name in columns.get(field, ()) if name in table.headings] for field in group}
        if any(own.values()):
            kept = {field: own.get(field, names) for field, names in kept.items() if own.get(field, True) or not names}
    return kept


def _is_anothers(name: str, table: Table, tables: Sequence[Table]) -> bool:
    return any(name.strip() in other.headings for other in tables if other is not table)


def _find(name: str, table: Table, tables: Sequence[Table]) -> str | None:
    """A letter or a number stands for that column's heading in the first table."""
    index, first = table.index_headed(name), tables[0]
    if all(each.index_headed(name) is None for each in tables):
        if (index := first.index_of(name)) is None:
            return name
        if table is not first:
            index = table.index_headed(first.header[index])
    return None if index is None else table.headings[index]
