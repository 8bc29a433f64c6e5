"""Laying a message out within a platform's limit on length."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from rich.cells import cell_len, set_cell_size

from league.chat.rules.messages import Message, Piece, Table, joined, pieces_of

WIDEST_CELL = 24
# Invisible, but what it splits is no longer a mention.
BREAK = "\u200b"


@dataclass(frozen=True)
class Grid:
    """A table as lines of text, for a font in which every letter is as wide as the next."""

    text: str


Part: TypeAlias = Piece | Grid


def parts_of(message: Message, written: Callable[[Part], str], limit: int) -> list[Part]:
    """As much as fits once each part is `written`. It is never cut inside an escape, a mention or a table's row."""
    parts: list[Part] = [part for part in pieces_of(joined(message.lines, "\n")) if part]
    if message.table:
        parts.append(_grid(message.table))
    room = limit - 1
    for index, part in enumerate(parts):
        if _length(written(part)) > room:
            rest: Part | None = part
            while rest and _length(written(rest)) > room:
                rest = _shorter(rest)
            return [*parts[:index], *([rest] if rest else []), "…"]
        room -= _length(written(part))
    return parts or ["…"]


def clipped(label: str, limit: int) -> str:
    if _length(label) <= limit:
        return label
    return label.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"


def _length(text: str) -> int:
    """An emoji counts as two, which is the stricter reading of a limit."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _shorter(part: Part) -> Part | None:
    if isinstance(part, Grid):
        rows = part.text.rpartition("\n")[0]
        return Grid(rows) if rows else None
    return part[: len(part) * 9 // 10] if isinstance(part, str) else None


def _grid(table: Table) -> Grid:
    columns = []
    for cells in zip(table.header, *table.rows, strict=True):
        width = min(max(map(cell_len, cells)), WIDEST_CELL)
        is_words = any(character.isalpha() for cell in cells[1:] for character in cell)
        columns.append([_padded(cell, width, is_words=is_words) for cell in cells])
    return Grid("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))


def _padded(cell: str, width: int, *, is_words: bool) -> str:
    if cell_len(cell) > width:
        return set_cell_size(cell, width - 1) + "…"
    gap = " " * (width - cell_len(cell))
    return cell + gap if is_words else gap + cell
