"""The name and dates of the season that follows one which rolls over."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

DAY = timedelta(days=1)


def next_dates(first: date, last: date) -> tuple[date, date]:
    """A season of whole months is followed by as many whole months; any other, by as many days."""
    start = last + DAY
    length = relativedelta(start, first)
    return start, start + (start - first if length.days else length) - DAY


def numbered(label: str, number: int, separator: str, max_length: int) -> str:
    """`Darts` or `Darts 2` becomes `Darts 3`. A year is not a season number, so `Darts 2025` becomes `Darts 2025 3`."""
    suffix = f"{separator}{number}"
    return re.sub(rf"{separator}\d{{1,3}}$", "", label)[: max_length - len(suffix)] + suffix


def season_number(label: str, separator: str) -> int:
    found = re.search(rf"{separator}(\d{{1,3}})$", label)
    return int(found[1]) if found else 1
