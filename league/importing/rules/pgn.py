"""A chess program's PGN file as a sheet. Only the White, Black, Result and Date tags are read, never the moves."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from league.importing.rules.sheets.grid import as_csv, open_grids
from ratings.errors import Refused
from ratings.translation import gettext as _
from ratings.translation import ngettext

OPENING = re.compile(rb'^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[ \t]*\[[ \t]*(?:Event|White|Black)[ \t]+"', re.MULTILINE)
BYTES_TO_RECOGNISE = 10_000
# Some programs do not escape a quotation mark, so a value runs to the first one that a bracket follows.
TOKEN = re.compile(
    r"""
      \[ [ \t]* (?P<tag>\w+) [ \t]+ " (?P<value>(?:\\.|[^\\\n]){0,1000}?) " [ \t]* \]
    | (?P<comment>\{ [^}]* \}?)
    | (?:;|^%) .*
    | (?P<moves>[^\s{;] [^\n{;\[]*)
    """,
    re.VERBOSE | re.MULTILINE,
)
LINE_OF_TAGS = re.compile(r'^\[(?:Event|White) "', re.MULTILINE)
ESCAPED = re.compile(r'\\(["\\])')
KNOWN_PART_OF_A_DATE = re.compile(r"(?:(\d{4})(?:[./-](\d\d?)(?:[./-](\d\d?))?)?)?[?./-]*")
TAGS = {"played_at": "Date", "side_a": "White", "side_b": "Black", "score": "Result"}


class Game(NamedTuple):
    line: int
    tags: dict[str, str]


class Games(NamedTuple):
    csv: bytes
    columns: dict[str, list[str]]
    notes: list[str]


def is_pgn(data: bytes) -> bool:
    return bool(OPENING.search(data[:BYTES_TO_RECOGNISE].replace(b"\0", b"")))


def read_pgn(data: bytes, encoding: str | None = None) -> Games:
    """A game's row has the number of the line on which it begins, so that an error says where to look."""
    encoding = open_grids(data, encoding=encoding, worksheet=None)[0][0].encoding
    try:
        text = data.decode(encoding).replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError:
        message = _("The file is not %(encoding)s text. Name its encoding with --encoding.")
        raise Refused(message % {"encoding": encoding}) from None
    games = list(_games(text))
    days, guessed = _days([tags.get("Date", "").rstrip("?.") or tags.get("UTCDate", "") for _line, tags in games])
    fields = {field: tag for field, tag in TAGS.items() if any(days) or tag != "Date"}

    rows = [(1, list(fields.values()))]
    for (line, tags), day in zip(games, days, strict=True):
        names = {tag: "" if tags.get(tag) == "?" else tags.get(tag, "") for tag in ("White", "Black")}
        cells = {"Date": day, "Result": tags.get("Result") or "*", **names}
        rows.append((max(line, rows[-1][0] + 1), [cells[tag] for tag in fields.values()]))
    notes = [_("This is a PGN file. Each game is a row, numbered by its line in the file.")]
    if guessed:
        note = ngettext(
            "%(count)s game has no full date. It took a neighbouring game's, or the first day that fits.",
            "%(count)s games have no full date. Each took a neighbouring game's, or the first day that fits.",
            guessed,
        )
        notes.append(note % {"count": f"{guessed:,}"})
    return Games(as_csv(rows), {field: [tag] for field, tag in fields.items()}, notes)


def _games(text: str) -> Iterator[Game]:
    tags: dict[str, str] = {}
    line, counted, has_moves = 1, 0, False
    for token in TOKEN.finditer(text):
        if comment := token["comment"]:
            # One that is left open runs to the end of a later game's comment, and would hide the games between.
            if LINE_OF_TAGS.search(comment) and (comment.count("{") > 1 or not comment.endswith("}")):
                number = text.count("\n", 0, token.start()) + 1
                raise Refused(_("Line %(number)s opens a comment with { and does not close it.") % {"number": number})
        elif token["moves"]:
            has_moves = True
        elif name := token["tag"]:
            if tags and (has_moves or name in tags):
                yield Game(line, tags)
                tags = {}
            if not tags:
                line, counted = line + text.count("\n", counted, token.start()), token.start()
            tags[name], has_moves = ESCAPED.sub(r"\1", token["value"]).strip(), False
    if tags:
        yield Game(line, tags)


def _days(written: Sequence[str]) -> tuple[list[str], int]:
    """Each game's date, and how many had to be completed. One that makes no sense is left for the reader to refuse."""
    known = [
        tuple(int(part) for part in found.groups() if part) if (found := KNOWN_PART_OF_A_DATE.fullmatch(text)) else None
        for text in written
    ]
    latest = next(((*parts, 1, 1)[:3] for parts in known if parts), None)
    if latest is None:
        return [text if parts is None else "" for text, parts in zip(written, known, strict=True)], 0
    days = list(written)
    for index, parts in enumerate(known):
        if parts is not None:
            whole = latest if latest[: len(parts)] == parts else (*parts, 1, 1)[:3]
            with suppress(ValueError):
                days[index], latest = date(*whole).isoformat(), whole
    return days, sum(parts is not None and len(parts) < 3 for parts in known)
