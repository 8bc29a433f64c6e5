"""Who played: cells split into names, each spelt one way."""

import re
from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import chain, filterfalse, islice
from operator import itemgetter
from typing import NamedTuple

from league.core.rules.names import LINE_UP_SEPARATOR, check_name, fingerprint_key, name_key, tidy_name
from league.importing.rules.sheets.errors import BadCell, Question, printable
from league.importing.rules.sheets.sheet import Options
from league.importing.rules.sheets.table import Table
from league.importing.rules.sheets.vocabulary import BYES
from league.infra.text import unguard_formula
from ratings.errors import Refused
from ratings.state import build
from ratings.translation import gettext as _

NEVER_SPLIT = "none"
ROWS_COUNTED_AT_ONCE = 50_000
NEW_LINE = "newline"
# In a few cells these are part of a name, as in Trinidad and Tobago.
JOINING_WORDS = (" and ", " und ", " et ", " y ", " - ", "\n")
DOUBTFUL_SEPARATORS = ("&", "/", ",", *JOINING_WORDS)
DOUBTFUL_SEPARATOR = re.compile("|".join(map(re.escape, DOUBTFUL_SEPARATORS)))
ANY_SEPARATOR = re.compile("|".join(map(re.escape, (LINE_UP_SEPARATOR, *DOUBTFUL_SEPARATORS))))
IN_A_LIST = re.compile(f"{ANY_SEPARATOR.pattern}|;")
JOINER = re.compile(r" (\w{1,4}) | ?([^\w\s.'’-]) ?")
SEEDING = re.compile(r"(?<=\w) ?\[\d\d?\]$")
FORMULA_ERROR = re.compile(r"#(N/A|REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!)")
NOBODY = {"", "-", "–", "—", "?", "n/a", *BYES}
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))


class LineUp(NamedTuple):
    names: tuple[str, ...]
    key: str  # The same however the cells are split, since that may be decided otherwise once the sheet has grown.


class LineUps:
    def __init__(self, tables: list[Table], options: Options, notes: list[str]) -> None:
        self.tables, self.options, self.notes = tables, options, notes
        self._known = {name_key(name): name for name in options.known_names}
        self._spellings = dict(self._known)
        self._read: dict[str, str] = {}
        self._spell = cache(self._names_and_keys)
        self._splits = cache(self._separates_partners)

    def read(self, *cells: str) -> LineUp:
        # A side of one shares its tuple with every other row that has it.
        names: tuple[str, ...] = ()
        keys: list[str] = []
        for cell in cells:
            for piece in self._split(cell):
                players, parts = self._spell(piece.strip())
                names += players
                keys += parts
        if len(names) > 1 and len(set(names)) < len(names):
            raise BadCell(_("The same name appears twice on one side."))
        keys.sort()
        return build(LineUp, (names, "+".join(keys)))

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
            cell = LINE_UP_SEPARATOR.join(_pieces(cell, separator))
        return cell.split(LINE_UP_SEPARATOR)

    def _names_and_keys(self, piece: str) -> tuple[tuple[str, ...], list[str]]:
        names = _pieces(piece, self._joiner) if self._joiner else [piece]
        parts = ANY_SEPARATOR.split(fingerprint_key(piece.translate(INVISIBLE)))
        return tuple(map(self._first_spelling, names)), [part.strip() for part in parts]

    def _first_spelling(self, piece: str) -> str:
        name = tidy_name(piece if name_key(piece) in self._known else SEEDING.sub("", piece))
        try:
            check_name(name, is_team=self.options.teams)
        except Refused as refusal:
            raise BadCell(str(refusal)) from refusal
        key = name_key(name)
        self._read[key] = name = self._spellings.setdefault(key, name)
        return name

    @cached_property
    def _joiner(self) -> str:
        """A word or mark in most cells. Unlike the van in a name, it has the same names on both sides of it."""
        tables = () if self.options.split or self.options.teams else self.tables
        cells = {name_key(row[i]) for each in tables for row in each.first_rows for i in chain(*each.sides)} - NOBODY
        counts = Counter(found[2] or found[0] for cell in cells for found in JOINER.finditer(cell))
        del counts[LINE_UP_SEPARATOR]
        joiner = max(counts, key=counts.__getitem__, default="")
        joined = [cell for cell in cells if joiner and joiner in cell]
        first, last = ({cell.split(joiner)[end].strip() for cell in joined} for end in (0, -1))
        are_pairs = len(joined) > len(cells) / 2 and len(first & last) > max(len(first | last) / 3, 2)
        if not are_pairs or not self._known.keys().isdisjoint(joined):
            return ""
        self.notes.append(_("Line-ups were split at “%(answer)s”.") % {"answer": joiner.strip()})
        return joiner

    def _separators_in(self, cell: str) -> list[str]:
        if not DOUBTFUL_SEPARATOR.search(lowered := cell.lower()):
            return self._given
        found = [separator for separator in DOUBTFUL_SEPARATORS if separator in lowered and self._splits(separator)]
        return self._given + found

    @cached_property
    def _given(self) -> list[str]:
        split = self.options.split
        if not split or split.lower() == NEVER_SPLIT:
            return []
        if split == "-":  # A hyphen inside a name, as in Anne-Marie, separates nothing.
            return [" - "] if any(" - " in cell for cell in self._cells) else ["-"]
        return ["\n"] if split == NEW_LINE else [f" {split} "] if split.isalpha() else list(split)

    @cached_property
    def _cells(self) -> dict[str, int]:
        """Each name cell, and how much more often than not it is one of several in its row that have a separator."""
        company: dict[str, int] = {}
        for table in (each for each in self.tables if all(each.sides)):
            rows = map(itemgetter(*table.sides[0], *table.sides[1]), map(itemgetter(1), table))
            while meetings := Counter(islice(rows, ROWS_COUNTED_AT_ONCE)):
                distinct = dict.fromkeys(chain.from_iterable(meetings))
                company |= dict.fromkeys((cell.strip() for cell in distinct if cell.strip() not in company), 0)
                joined = {cell for cell in distinct if ANY_SEPARATOR.search(cell.strip().lower())}
                for cells in filterfalse(joined.isdisjoint, meetings):
                    found = joined.intersection(cells)
                    for cell in found:
                        company[cell.strip()] += meetings[cells] * (1 if len(found) > 1 else -1)
        company.pop("", None)
        return company

    def _separates_partners(self, separator: str) -> bool:
        """Whether a separator divides partners. Partners also appear apart, unlike the halves of "Brighton & Hove"."""
        if (self.options.split or "").lower() == NEVER_SPLIT or separator in (*self._given, self._joiner):
            return False
        pieces = [piece for cell in self._cells for piece in cell.split(LINE_UP_SEPARATOR)]
        joined = {piece: {*map(name_key, _pieces(piece, separator))} for piece in pieces if separator in piece.lower()}
        alone = {name_key(piece) for piece in pieces if piece not in joined}
        # One that is known as a name stays one, unless this sheet shows it to be two of its players.
        groups = {
            group: keys
            for group, keys in joined.items()
            if (keys <= alone or name_key(group) not in self._known) and not FORMULA_ERROR.match(group)
        }
        if not groups:
            return False
        partners: defaultdict[str, set[str]] = defaultdict(set)
        for keys in groups.values():
            for key in keys:
                if len(partners[key]) < 2:
                    partners[key] |= keys - {key}
        mixing = {key for key, others in partners.items() if len(others) > 1}
        players = mixing | (alone & partners.keys())
        # Real pairs face other pairs, whereas a name like Serbia and Montenegro faces a single name like Peru.
        meet_pairs = sum(self._cells.get(group, 0) for group in groups) > 0
        are_pairs = meet_pairs and len(players) > len(partners) / 2
        answer = separator.strip() or NEW_LINE
        if separator != "," and (are_pairs or (len(mixing) > len(partners) / 2 and not self.options.split)):
            self.notes.append(_("Line-ups were split at “%(answer)s”.") % {"answer": answer})
            return True
        is_rare = separator in JOINING_WORDS and len(groups) <= len(self._cells) / 2
        if self.options.split or (is_rare and not players and not meet_pairs):
            return False
        raise self._question(next(iter(groups)), answer)

    def check_for_unsplit_pairs(self) -> None:
        """After reading, ask about a new name that is two other players joined by a short word in any language."""
        for key, name in self._read.items() if not (self.options.split or self.options.teams) else ():
            for match in JOINER.finditer(key) if key not in self._known else ():
                if key[: match.start()] in self._read and key[match.end() :] in self._read:
                    raise self._question(name, match[1] or match[2])

    def _question(self, cell: str, answer: str) -> Question:
        return self.tables[0].question(
            _(
                "“%(cell)s” could be one name or several players. Say which with --split %(never)s or --split "
                "'%(answer)s'."
            )
            % {"cell": printable(cell), "never": NEVER_SPLIT, "answer": answer},
            "split",
            {
                answer: _("“%(answer)s” separates teammates") % {"answer": answer},
                NEVER_SPLIT: _("“%(answer)s” is part of a name") % {"answer": answer},
            },
        )


def _pieces(cell: str, separator: str) -> list[str]:
    return re.split(re.escape(separator), cell, flags=re.IGNORECASE) if separator[1:] else cell.split(separator)
