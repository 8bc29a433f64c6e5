"""A backup is gzipped JSON, one record a line: a `Header`, each `Table` followed by its `Rows`, and an `End`."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import IO, Any

import msgspec

from ratings.errors import Refused
from ratings.translation import gettext as _

FORMAT = 1
"""Raise it only if this layout changes, and keep reading the old ones. Migrations take care of changes to models."""

MAGIC = b'{"type":"ladderhouse-backup"'
LONGEST_LINE = 2**30


class Header(msgspec.Struct, tag="ladderhouse-backup"):
    format: int
    made_at: datetime
    time_zone: str
    migrations: list[tuple[str, str]]
    """The last one applied in each app."""
    site_url: str = ""
    """Empty if it was not set."""


class Table(msgspec.Struct, tag="table"):
    model: str
    columns: list[str]
    last_id: int | None
    """The highest ever given out. Logs still refer to deleted rows, so their ids must not be used again."""


class Rows(msgspec.Struct, tag="rows"):
    columns: list[list[Any]]
    """Column by column, which compresses better and converts faster."""


class End(msgspec.Struct, tag="end"):
    rows: int


class _Version(msgspec.Struct):
    format: int


Record = Header | Table | Rows | End


class Damaged(Refused):
    def __init__(self) -> None:
        super().__init__(_("This backup is damaged or incomplete. Nothing was restored."))


class TooNew(Refused):
    def __init__(self) -> None:
        super().__init__(_("This backup was made by a newer Ladderhouse. Upgrade this one, then restore it."))


def write(records: Iterable[Record], file: IO[bytes]) -> None:
    with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file) as packed:
        for record in records:
            packed.write(msgspec.json.encode(record) + b"\n")


def is_backup(file: IO[bytes]) -> bool:
    file.seek(0)
    try:
        return gzip.GzipFile(fileobj=file).read(len(MAGIC)) == MAGIC
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False


def read(file: IO[bytes]) -> tuple[Header, Iterator[Record]]:
    """The checksum is tested first, so that damage is never mistaken for data."""
    if not is_backup(file):
        raise Refused(_("This is not a Ladderhouse backup, or its beginning is damaged."))
    file.seek(0)
    packed = gzip.GzipFile(fileobj=file)
    try:
        while packed.read(2**20):
            pass
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Damaged from None
    packed.seek(0)
    lines = iter(lambda: packed.readline(LONGEST_LINE), b"")
    first = next(lines)
    if _decode(first, _Version).format > FORMAT:
        raise TooNew
    return _decode(first, Header), (_decode(line, Table | Rows | End) for line in lines)


def _decode(line: bytes, shape: Any) -> Any:
    try:
        return msgspec.json.decode(line, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Damaged from None
