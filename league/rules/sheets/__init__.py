"""Read results from a spreadsheet as its organiser keeps it, or say exactly why they cannot be read."""

from league.rules.sheets.errors import BadRows, Question, RowError
from league.rules.sheets.formulas import guard_formula, unguard_formula
from league.rules.sheets.grid import MAX_BYTES
from league.rules.sheets.options import FIELDS, Options, parse_column_map
from league.rules.sheets.reader import read_sheet
from league.rules.sheets.sheet import Column, Fixture, Result, Sheet, SkippedRow, Winner
from league.rules.sheets.similar import similar_names
from league.rules.sheets.starting_ratings import StartingRating, read_starting_ratings

__all__ = [
    "FIELDS",
    "MAX_BYTES",
    "BadRows",
    "Column",
    "Fixture",
    "Options",
    "Question",
    "Result",
    "RowError",
    "Sheet",
    "SkippedRow",
    "StartingRating",
    "Winner",
    "guard_formula",
    "parse_column_map",
    "read_sheet",
    "read_starting_ratings",
    "similar_names",
    "unguard_formula",
]
