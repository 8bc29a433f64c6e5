"""When each match was played. A date is read in the light of its whole column."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from league.importing.rules.sheets.date_notation import (
    DAY_THEN_CLOCK,
    ISO,
    SERIAL,
    UNIX_TIME,
    YEAR_FIRST,
    YEAR_LAST,
    YEARS,
    looks_like_clock,
    parse_clock,
    spelt_out,
)
from league.importing.rules.sheets.errors import BadCell, printable
from league.importing.rules.sheets.sheet import Options
from league.importing.rules.sheets.table import Table
from league.importing.rules.sheets.vocabulary import plain
from ratings.state import build
from ratings.translation import gettext as _

YEARS_AHEAD = 20  # So that 13/3/29 is reported as lying in the future, and not taken for 1929.
SERIAL_EPOCH = date(1899, 12, 30)
ORDERS = ("dmy", "mdy")


class Moment(NamedTuple):
    played_at: datetime | None
    has_time: bool
    is_future: bool
    key: str  # To the minute, since a spreadsheet drops the seconds when it saves.


NO_MOMENT = Moment(None, False, False, "")


class Dates:
    def __init__(self, tables: list[Table], options: Options, notes: list[str]) -> None:
        self.tables, self.options, self.notes = tables, options, notes

    def read(self, table: Table, *cells: str) -> Moment:
        """From a date; a date and a time; or a year, a month and a day."""
        if len(cells) == 3:
            cells = (("-" if cells[1].strip().isdigit() else " ").join(filter(None, map(str.strip, cells))),)
        text = " ".join(cells[0].split()).strip("'")  # As a database quotes it.
        clock = " ".join(cells[1].split()) if len(cells) == 2 else ""
        if not text:
            if self._has_dates[self.tables.index(table)]:
                raise BadCell(_("The date is missing, though other rows have one."))
            return NO_MOMENT
        try:
            written = self._parse(text)
            if clock and plain(clock):
                written = datetime.combine(written, parse_clock(clock))
            if written.year not in YEARS:
                raise ValueError
        except ValueError as error:
            raise BadCell(self._complaint(text, clock)) from error
        if self._half_converted and written.day != written.month and ISO.fullmatch(text):
            raise BadCell(
                _(
                    "A spreadsheet seems to have swapped the day and the month here, and to have left as text the "
                    "dates that it could not swap."
                )
            )
        zone = self.options.zone
        local = written.astimezone(zone) if written.tzinfo else datetime.combine(written, written.time(), zone)
        has_time = bool(written.tzinfo or written.hour or written.minute or written.second)
        key = (written.astimezone(UTC) if written.tzinfo else written).isoformat("T", "minutes")
        return build(Moment, (local, has_time, local.date() > self.options.today, key))

    def _parse(self, text: str) -> datetime:
        if ISO.fullmatch(text):
            return datetime.fromisoformat(text)
        if SERIAL.fullmatch(text):
            seconds = round(float(text.replace(",", ".")) * 86_400)
            return datetime.combine(SERIAL_EPOCH, time()) + timedelta(seconds=seconds)
        if match := UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(int(match[1]), UTC)
        if match := DAY_THEN_CLOCK.fullmatch(text):
            return datetime.combine(self._parse_day(match["day"]), parse_clock(match["clock"]))
        return datetime.combine(self._parse_day(text), time())

    def _parse_day(self, text: str) -> date:
        if match := YEAR_FIRST.fullmatch(text):
            return date(*map(int, filter(None, match.groups())))
        if match := YEAR_LAST.fullmatch(text):
            day, month, year = int(match[1]), int(match[3]), match[4]
            if day != month and self._order == "mdy":
                day, month = month, day
        elif parts := spelt_out(text):
            year, month, day = parts
        else:
            raise ValueError
        if len(year) == 4:
            return date(int(year), month, day)
        latest = self.options.today.year + YEARS_AHEAD
        return date(latest - (latest - int(year)) % 100, month, day)

    def _complaint(self, text: str, clock: str) -> str:
        if plain(clock) and not looks_like_clock(clock):
            return _("This is not a time of day. Write it like 18:30.")
        if YEAR_LAST.match(text):
            order = _order_names()[self._order]
            return _("There is no such date or time when the column is read %(order)s (see --date-order).") % {
                "order": order
            }
        return _("This is not a date with a day, a month and a year. Write it like 2024-03-04.")

    @cached_property
    def _has_dates(self) -> list[bool]:
        return [any(_dates_in([table])) for table in self.tables]

    @cached_property
    def _half_converted(self) -> bool:
        """Find dates that a spreadsheet in another locale misread: it swaps 4/3, but leaves 13/3 as text."""
        as_written, swapped, has_text = [], [], False
        for text in _dates_in(self.tables):
            try:
                day = self._parse(text).date()
            except ValueError:
                continue
            is_real = bool(ISO.fullmatch(text))
            if is_real == (day.day > 12) or not (is_real or YEAR_LAST.match(text)):
                return False
            has_text |= not is_real
            as_written.append(day)
            swapped.append(date(day.year, day.day, day.month) if is_real else day)
        return has_text and _distance_travelled(swapped) < _distance_travelled(as_written) / 2

    @cached_property
    def _order(self) -> str:
        if self.options.date_order:
            return self.options.date_order
        # Dates that are punctuated differently were typed by someone else, and say nothing about each other.
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        doubtful: dict[str, str] = {}
        for match in filter(None, map(YEAR_LAST.match, _dates_in(self.tables))):
            first, mark, second = int(match[1]), match[2], int(match[3])
            if second <= 12 < first <= 31:
                votes[mark]["dmy"] += 1
            elif first <= 12 < second <= 31:
                votes[mark]["mdy"] += 1
            elif first != second and max(first, second) <= 12:
                doubtful.setdefault(mark, match[0])
        if "." in doubtful and "." not in votes:
            votes["."]["dmy"] = 0  # Nearly everyone who writes dates with dots puts the day first.
        orders = {max(ORDERS, key=each.__getitem__) for each in votes.values()}
        if unsettled := [text for mark, text in doubtful.items() if mark not in votes or len(orders) > 1]:
            raise self.tables[0].question(
                _(
                    "Dates such as “%(date)s” could have the day or the month first. Say which with --date-order dmy "
                    "or --date-order mdy."
                )
                % {"date": printable(unsettled[0])},
                "date_order",
                _order_names(),
            )
        order = max(ORDERS, key=sum(votes.values(), Counter()).__getitem__)
        self.notes.append(_("Dates were read %(order)s.") % {"order": _order_names()[order]})
        return order


def _dates_in(tables: list[Table]) -> Iterator[str]:
    for table in tables:
        if columns := table.fields.get("played_at"):
            yield from table.values(columns[0])


def _order_names() -> dict[str, str]:
    return {"dmy": _("day first"), "mdy": _("month first")}


def _distance_travelled(days: list[date]) -> int:
    return sum(abs((later - earlier).days) for earlier, later in pairwise(days))
