from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from shlex import quote
from typing import Any

from league.core.commands import LeagueCommand, add_pairs_argument, aligned, matches_in
from league.importing.rules.report import CORRECT, COUNT, FILL_IN, KEEP, REPLACE, SEPARATE, SKIP, Choices, Line, Report
from league.importing.rules.sheets import FIELDS, MAX_BYTES, BadRows, parse_column_map
from league.importing.rules.sheets.errors import MAX_BAD_ROWS
from league.importing.services.contents import Order
from league.importing.services.pipeline import complete, import_file, preview_file
from ratings.errors import Refused

MAX_LISTED = 20


class Command(LeagueCommand):
    help = "Imports a sheet of results, or a JSON export. Rows that were imported before are left alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_file_arguments(parser, "CSV, TSV, xlsx, xls, ods, PGN, or JSON from export_matches")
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
        parser.add_argument("--wins", metavar="highest|lowest|CODE", help="who wins, if the sheet is unclear")
        parser.add_argument("--bad-rows", choices=[SKIP], help="list the rows that cannot be imported, and go on")
        parser.add_argument(
            "--old-rows",
            choices=[KEEP, FILL_IN, CORRECT],
            help="what to do where a row that was imported before says more than its match, such as its sets",
        )
        parser.add_argument(
            "--competition-column", metavar="COLUMN", help="import into SLUG-VALUE for each value of this column"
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
            wins=options["wins"],
            bad_rows=options["bad_rows"],
            old_rows=options["old_rows"],
            competition_column=options["competition_column"],
            same=dict(options["same"]),
        )
        order = Order(
            file_name=file.name,
            slug=competition,
            create=options["create"],
            options=dict(options["set"]),
            choices=choices,
        )
        report = Report()
        try:
            (self._preview if dry_run else self._import)(file, order, report)
        except BadRows as errors:
            heading, _newline, rows = str(errors).partition("\n")
            raise Refused(" ".join([heading, *_advice_on(report)]) + f"\n{rows}") from None

    def _preview(self, file: Path, order: Order, report: Report) -> None:
        with self.progress(f"Reading {file.name}") as progress:
            preview_file(read_file(file), order, report, progress)
        self.tell("\n".join([*_findings(report), f"Dry run: nothing was stored. Would add {_counts(report)}."]))
        for part in report.parts or [report]:
            if report.parts:
                self.stdout.write(f"\n{part.name} ({part.slug}): {_counts(part)}")
            shown = [name for name in Line._fields if part.has_figure or name not in ("rating", "change")]
            headings = [name if part.is_rated or name != "rating" else "points" for name in shown]
            self.stdout.write(aligned(headings, [[getattr(line, name) for name in shown] for line in part.table]))
            for ladder in part.ladders:
                self.tell(f"\nIt counts for {ladder.name} ({ladder.slug}), which would then be:")
                self.tell(aligned(Line._fields, ladder.table))

    def _import(self, file: Path, order: Order, report: Report) -> None:
        with self.progress(f"Importing {file.name}") as progress:
            imports = import_file(read_file(file), order, report, progress)
        for line in _findings(report):
            self.tell(line)
        for imported, part in zip(imports, report.parts or [report], strict=True):
            competition = imported.competition
            with self.progress(f"Recalculating {competition.slug}") as progress:
                complete(imported, None, progress)
            if imported.created:
                self.stdout.write(f"Created {competition} ({competition.slug}).")
            self.stdout.write(f"Added {_counts(part)}. {competition} has {matches_in(competition)}.")
            if not competition.is_public:
                self.stdout.write(f"It is private. Anyone with this link can see it: {competition.view_link}")


def _counts(report: Report) -> str:
    noun = "event" if report.is_archive else "result"
    added = [_many(report.added - report.fixtures, noun), *[_many(report.fixtures, "fixture")] * bool(report.fixtures)]
    parts = [", ".join(added), _many(len(report.newcomers), "new name")]
    counts = {
        "already imported": report.known,
        "left to other seasons": report.of_other_seasons,
        "removed": report.removed,
        "filled in": report.filled_in,
        "corrected": report.put_right,
        "overlooked before and left out": report.overlooked,
        "bad and skipped": report.skipped_bad_rows,
    }
    asides = [f"{count:,} {words}" for words, count in counts.items() if count]
    return " and ".join(parts) + (f" ({', '.join(asides)})" if asides else "")


def _advice_on(report: Report) -> Iterator[str]:
    if report.bad_rows:
        yield "Correct the sheet, or use --bad-rows skip to import the rest."
    elif report.bad_row_count > MAX_BAD_ROWS:
        yield f"At most {MAX_BAD_ROWS:,} bad rows can be skipped. With so many, a column has probably been misread."
    yield from _advice_on_games(report)


def _advice_on_games(report: Report) -> Iterator[str]:
    if column := report.column_of_games:
        yield f"“{column}” may hold several games. --competition-column {quote(column)} makes a competition for each."


def _findings(report: Report) -> Iterator[str]:
    if report.columns:
        yield "Columns:"
        yield from (f"  {heading} → {field}" for heading, field in report.columns if field)
    if ignored := [heading for heading, field in report.columns if not field]:
        yield f"  Ignored: {', '.join(ignored)}"
    yield from report.notes
    for part in report.parts or [report]:
        if part.learnt:
            options = ", ".join(f"{name}={value}" for name, value in part.learnt.items())
            yield f"From the sheet, {part.slug or 'the new competition'} takes {options}."
    yield from _advice_on_games(report)
    yield from (each.message for each in report.questions if each.option == "old_rows")
    if report.identical:
        yield f"Kept {_many(report.identical, 'identical row')}, as rematches."
    if report.skipped:
        yield f"Skipped {_many(report.skipped_count, 'row')}:"
        yield from (f"  Row {row}: {text}" for row, text in report.skipped)
    if report.corrected:
        yield f"Read {_many(len(report.corrected), 'row')} as corrected in the admin:"
        changes = [(each.row, [f"“{was}” → “{now}”" for was, now in each.changes]) for each in report.corrected]
        yield from _listed([f"Row {row}: {', '.join(cells)}" for row, cells in changes], len(changes))
    if report.skipped_errors:
        yield f"Skipped {_many(report.skipped_bad_rows, 'bad row')}:"
        yield from (f"  {error}" for error in report.skipped_errors)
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
