"""Read results from a spreadsheet as its organiser keeps it, or say exactly why they cannot be read."""

from league.importing.rules.sheets.errors import BadRows, Question, RowError
from league.importing.rules.sheets.grid import MAX_BYTES
from league.importing.rules.sheets.reader import read_sheet
from league.importing.rules.sheets.sheet import (
    FIELDS,
    Column,
    Finish,
    Fixture,
    Options,
    Result,
    Sheet,
    SkippedRow,
    Traits,
    Winner,
    parse_answer,
    parse_column_map,
)
from league.importing.rules.sheets.similar import similar_names
from league.importing.rules.sheets.starting_ratings import StartingRating, read_starting_ratings
from league.infra.text import guard_formula, unguard_formula

__all__ = [
    "FIELDS",
    "MAX_BYTES",
    "BadRows",
    "Column",
    "Finish",
    "Fixture",
    "Options",
    "Question",
    "Result",
    "RowError",
    "Sheet",
    "SkippedRow",
    "StartingRating",
    "Traits",
    "Winner",
    "guard_formula",
    "parse_answer",
    "parse_column_map",
    "read_sheet",
    "read_starting_ratings",
    "similar_names",
    "unguard_formula",
]
