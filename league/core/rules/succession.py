"""The name and dates of the season that follows one which rolls over."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import count

from dateutil.relativedelta import relativedelta

from ratings.translation import gettext as _

DAY = timedelta(days=1)
NUMBERED = re.compile(r" (\d{1,3})$")
YEARS = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[/–-](?:(?:19|20)\d\d|\d\d))?(?!\d)")


def next_dates(first: date, last: date) -> tuple[date, date]:
    """A season of whole months is followed by as many whole months; any other, by as many days."""
    start = last + DAY
    length = relativedelta(start, first)
    return start, start + (start - first if length.days else length) - DAY


def whole_months_to(last: date, began: date) -> date:
    """The first day of a period that has none of its own. One that ends with a month is taken as whole months."""
    if (last + DAY).day != 1:
        return began
    return last + DAY - relativedelta(months=max(1, round((last - began).days / 30)))


def months_later(label: str, was: date, now: date, months: Sequence[str]) -> str | None:
    """`Boxes, December 2025` becomes `Boxes, January 2026`. `None` unless it names the month that `was` is in."""
    later, found = re.subn(rf"\b{re.escape(months[was.month - 1])}\b", months[now.month - 1], label, flags=re.I)
    return later.replace(str(was.year), str(now.year)) if found and was.month != now.month else None


def next_name(name: str, max_length: int, *, is_next_year: bool = True) -> str:
    """`Darts` becomes `Darts 2`, and `Darts 2025` becomes `Darts 2026` or, within the year, `Darts 2025, season 2`."""
    if is_next_year and not NUMBERED.search(name) and (later := a_year_later(name)):
        return later
    if found := NUMBERED.search(name):
        stem, ending = name[: found.start()], f" {int(found[1]) + 1}"
    else:
        stem, ending = name, _(", season 2") if YEARS.search(name) else " 2"
    return stem[: max_length - len(ending)] + ending


def next_slugs(slug: str, max_length: int, *, is_next_year: bool) -> Iterator[str]:
    """An endless series of short names for the next season, because any of them may be taken."""
    found = re.search(r"-(\d{1,3})$", slug)
    if is_next_year and (later := a_year_later(slug)):
        yield later
    stem = slug[: found.start()] if found else slug
    for number in count(int(found[1]) + 1 if found else 2):
        yield f"{stem[: max_length - len(str(number)) - 1]}-{number}"


def a_year_later(label: str) -> str | None:
    """`2025` becomes `2026`, and `2025/26` becomes `2026/27`. `None` if it has no year."""

    def following(digits: re.Match[str]) -> str:
        return f"{int(digits[0]) + 1:02}"[-len(digits[0]) :]

    later, found = YEARS.subn(lambda years: re.sub(r"\d+", following, years[0]), label)
    return later if found else None
