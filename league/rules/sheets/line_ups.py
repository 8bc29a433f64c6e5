"""Who played: cells split into names, each spelt one way."""

import re
from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

from league.rules.names import LINE_UP_SEPARATOR, check_name, fingerprint_key, name_key, tidy_name
from league.rules.sheets.errors import BadCell, printable
from league.rules.sheets.formulas import unguard_formula
from league.rules.sheets.options import Options
from league.rules.sheets.table import Table
from league.rules.sheets.vocabulary import BYES
from ratings.errors import Refused
from ratings.translation import gettext as _

NEVER_SPLIT = "none"
NEW_LINE = "newline"
# In a few cells these are part of a name, as in Trinidad and Tobago.
JOINING_WORDS = (" and ", " und ", " et ", " y ", " - ", "\n")
DOUBTFUL_SEPARATORS = ("&", "/", ",", *JOINING_WORDS)
ANY_SEPARATOR = re.compile("|".join(map(re.escape, (LINE_UP_SEPARATOR, *DOUBTFUL_SEPARATORS))))
FORMULA_ERROR = re.compile(r"#(N/A|REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!)")
NOBODY = {"", "-", "–", "—", "?", "n/a", *BYES}
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))


class LineUp(NamedTuple):
    names: tuple[str, ...]
    key: str  # The same however the cells are split, since that may be decided otherwise once the sheet has grown.


class LineUps:
    def __init__(self, table: Table, columns: list[int], options: Options, notes: list[str]) -> None:
        self.table, self.columns, self.options, self.notes = table, columns, options, notes
        self._known = {name_key(name): name for name in options.known_names}
        self._spellings = dict(self._known)
        self._spell = cache(self._first_spelling)
        self._splits = cache(self._separates_partners)

    def read(self, *cells: str) -> LineUp:
        names: list[str] = []
        keys: list[str] = []
        for cell in cells:
            for name, parts in map(self._spell, map(str.strip, self._split(cell))):
                names.append(name)
                keys += parts
        if len(set(names)) < len(names):
            raise BadCell(_("The same name appears twice on one side."))
        return LineUp(tuple(names), "+".join(sorted(keys)))

    def _split(self, cell: str) -> list[str]:
        cell = cell.strip()
        if cell.lower() in NOBODY:
            return []
        if FORMULA_ERROR.fullmatch(cell):
            raise BadCell(_("This is a formula's error, not a name."))
        cell = unguard_formula(cell)
        if self.options.teams:
            return [cell]
        for separator in self._separators_in(cell):
            cell = cell.replace(separator, LINE_UP_SEPARATOR)
        return cell.split(LINE_UP_SEPARATOR)

    def _first_spelling(self, piece: str) -> tuple[str, list[str]]:
        name = tidy_name(piece)
        try:
            check_name(name, is_team=self.options.teams)
        except Refused as refusal:
            raise BadCell(str(refusal)) from refusal
        parts = ANY_SEPARATOR.split(fingerprint_key(piece.translate(INVISIBLE)))
        return self._spellings.setdefault(name_key(name), name), [part.strip() for part in parts]

    def _separators_in(self, cell: str) -> list[str]:
        if self.options.split == NEW_LINE:
            return ["\n"]
        if self.options.split == "-":  # Not the one in Anne-Marie.
            return [" - "] if self._spaces_its_dashes else ["-"]
        if split := self.options.split:
            return [] if split.lower() == NEVER_SPLIT else [f" {split} "] if split.isalpha() else list(split)
        return [separator for separator in DOUBTFUL_SEPARATORS if separator in cell and self._splits(separator)]

    @cached_property
    def _spaces_its_dashes(self) -> bool:
        return any(" - " in cell for cell in self.table.values(*self.columns))

    def _separates_partners(self, separator: str) -> bool:
        """Partners change, whereas the halves of "Brighton & Hove" only ever turn up together."""
        cells = dict.fromkeys(self.table.values(*self.columns))
        groups = [piece for cell in cells for piece in cell.split(LINE_UP_SEPARATOR) if separator in piece]
        groups = [group for group in groups if name_key(group) not in self._known and not FORMULA_ERROR.match(group)]
        partners: defaultdict[str, set[str]] = defaultdict(set)
        for group in groups:
            keys = {name_key(piece) for piece in group.split(separator)}
            for key in keys:
                if len(partners[key]) < 2:
                    partners[key] |= keys - {key}
        mostly_mixing = sum(len(others) > 1 for others in partners.values()) > len(partners) / 2
        answer = separator.strip() or NEW_LINE
        if mostly_mixing and separator != ",":
            self.notes.append(_("Line-ups were split at “%(answer)s”.") % {"answer": answer})
            return True
        if not groups or (separator in JOINING_WORDS and len(groups) <= len(cells) / 2):
            return False
        raise self.table.question(
            _(
                "“%(cell)s” could be one name or several players. Say which with --split %(never)s or --split "
                "'%(answer)s'."
            )
            % {"cell": printable(groups[0]), "never": NEVER_SPLIT, "answer": answer},
            "split",
            {
                answer: _("“%(answer)s” separates teammates") % {"answer": answer},
                NEVER_SPLIT: _("“%(answer)s” is part of a name") % {"answer": answer},
            },
        )
