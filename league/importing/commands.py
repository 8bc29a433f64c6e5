from argparse import ArgumentParser
from pathlib import Path

from league.importing.rules.sheets import MAX_BYTES
from ratings.errors import Refused


def add_file_arguments(parser: ArgumentParser, help: str) -> None:
    parser.add_argument("file", type=Path, help=help)
    parser.add_argument("--competition", required=True, metavar="SLUG", help="the competition's short name")
    parser.add_argument("--encoding", help="of a text file that is not UTF-8, UTF-16 or Windows-1252")
    parser.add_argument("--sheet", metavar="NAME", help="the worksheet to read")
    parser.add_argument("--dry-run", action="store_true", help="show what would happen, and store nothing")


def read_file(path: Path) -> bytes:
    """Just enough of an overlarge file for the reader to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from None
