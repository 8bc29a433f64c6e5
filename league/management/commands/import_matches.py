from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from league.core.commands import LeagueCommand, add_pairs_argument, aligned, matches_in
from league.importing.rules.report import COUNT, KEEP, REPLACE, SEPARATE, SKIP, Choices, Line, Report
from league.importing.rules.sheets import FIELDS, MAX_BYTES, parse_column_map
from league.importing.services.contents import Order
from league.importing.services.pipeline import complete, import_file, start_preview_job
from ratings.errors import Refused

MAX_LISTED = 20


class Command(LeagueCommand):
    help = "Imports a sheet of results, or a JSON export. Rows that were imported before are left alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_file_arguments(parser, "CSV, TSV, xlsx, xls, ods, or JSON from export_matches")
        parser.add_argument("--create", action="store_true", help="make and open the competition if it is not there")
        add_pairs_argument(parser, "--set", "KEY=VALUE", "an option or rating setting of the new competition")
        parser.add_argument(
            "--map", action="append", default=[], metavar="FIELD=COLUMN", help=f"fields: {', '.join(FIELDS)}"
        )
        parser.add_argument("--date-order", choices=["dmy", "mdy"], help="for dates such as 03/04/2024")
        parser.add_argument("--split", metavar="CHAR|none", help="what separates teammates, besides +")
        add_pairs_argument(parser, "--same", "SPELLING=NAME", "read one name in the file as another")
        parser.add_argument(
            "--changed-rows",
            choices=[KEEP, REPLACE, SEPARATE],
            help="what becomes of matches whose rows have left the sheet",
        )
        parser.add_argument(
            "--rematches",
            metavar="none|all|ROWS",
            help="which rows to count as rematches, of those that equal a stored match",
        )
        parser.add_argument(
            "--other-seasons", choices=[SKIP, COUNT], help="what to do with rows that may belong to another season"
        )

    def handle(self, *args: Any, file: Path, competition: str, dry_run: bool, **options: Any) -> None:
        choices = Choices(
            columns=parse_column_map(options["map"]),
            date_order=options["date_order"],
            split=options["split"],
            encoding=options["encoding"],
            worksheet=options["sheet"],
            changed_rows=options["changed_rows"],
            rematches=options["rematches"],
            other_seasons=options["other_seasons"],
            same=dict(options["same"]),
        )
        order = Order(
            file_name=file.name,
            slug=competition,
            create=options["create"],
            options=dict(options["set"]),
            choices=choices,
        )
        if dry_run:
            self._preview(file, order)
        else:
            self._import(file, order)

    def _preview(self, file: Path, order: Order) -> None:
        report = Report()
        with self.progress(f"Reading {file.name}") as progress:
            start_preview_job(read_file(file), order, report, progress)
        self.tell("\n".join([*_findings(report), f"Dry run: nothing was stored. Would add {_counts(report)}."]))
        headings = [name if report.is_rated or name != "rating" else "points" for name in Line._fields]
        self.stdout.write(aligned(headings, [list(line) for line in report.table]))

    def _import(self, file: Path, order: Order) -> None:
        report = Report()
        with self.progress(f"Importing {file.name}") as progress:
            imported = import_file(read_file(file), order, report, progress)
        for line in _findings(report):
            self.tell(line)
        with self.progress(f"Recalculating {order.slug}") as progress:
            complete(imported, None, progress)
        competition = imported.competition
        if imported.created:
            self.stdout.write(f"Created {competition} ({competition.slug}).")
        self.stdout.write(f"Added {_counts(report)}. {competition} has {matches_in(competition)}.")
        if not competition.is_public:
            self.stdout.write(f"It is private. Anyone with this link can see it: {competition.view_link}")


def _counts(report: Report) -> str:
    noun = "event" if report.is_archive else "result"
    added = [_many(report.added - report.fixtures, noun), *[_many(report.fixtures, "fixture")] * bool(report.fixtures)]
    parts = [", ".join(added), _many(len(report.newcomers), "new name")]
    asides = [f"{report.known:,} already imported"] * bool(report.known)
    asides += [f"{report.of_other_seasons:,} left to other seasons"] * bool(report.of_other_seasons)
    asides += [f"{report.removed:,} removed"] * bool(report.removed)
    return " and ".join(parts) + (f" ({', '.join(asides)})" if asides else "")


def _findings(report: Report) -> Iterator[str]:
    if report.columns:
        yield "Columns:"
        yield from (f"  {heading} → {field}" for heading, field in report.columns if field)
    if ignored := [heading for heading, field in report.columns if not field]:
        yield f"  Ignored: {', '.join(ignored)}"
    yield from report.notes
    if report.identical:
        yield f"Kept {_many(report.identical, 'identical row')}, as rematches."
    if report.skipped:
        yield f"Skipped {_many(report.skipped_count, 'row')}:"
        yield from (f"  Row {row}: {text}" for row, text in report.skipped)
    yield from similar_names_in(report)


def similar_names_in(report: Report) -> Iterator[str]:
    if report.similar:
        yield "Similar names, kept apart (--same SPELLING=NAME reads one as the other):"
        yield from _listed([f"{one} / {other}" for one, other in report.similar], len(report.similar))


def _listed(lines: list[str], total: int) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:MAX_LISTED])
    if total > MAX_LISTED:
        yield f"  … and {total - MAX_LISTED:,} more."


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def add_file_arguments(parser: ArgumentParser, help: str) -> None:
    parser.add_argument("file", type=Path, help=help)
    parser.add_argument("--competition", required=True, metavar="SLUG", help="the competition's short name")
    parser.add_argument("--encoding", help="the encoding of a text file that is not UTF-8, UTF-16 or Windows-1252")
    parser.add_argument("--sheet", metavar="NAME", help="the worksheet to read")
    parser.add_argument("--dry-run", action="store_true", help="show what would happen, and store nothing")


def read_file(path: Path) -> bytes:
    """Read a file. Of one that is too large, read only enough for the reader to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from None
