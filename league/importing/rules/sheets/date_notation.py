"""The ways in which dates and times of day are written."""

import re
from datetime import UTC, time, timedelta, timezone

from league.importing.rules.sheets.vocabulary import MONTHS, plain

YEARS = range(1800, 2200)

WEEKDAY = r"(?:[^\W\d]+[.,]*\s+)?"
ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:\d\d)?)?", re.ASCII)
YEAR_FIRST = re.compile(rf"{WEEKDAY}(\d{{4}})(?:[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?|(\d\d)(\d\d)(?:\.0)?)")
YEAR_LAST = re.compile(rf"{WEEKDAY}(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d)(?![\d:])\.?")
SERIAL = re.compile(r"[2-7]\d{4}(?:[.,]\d+)?")
UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")  # As bots log it, in seconds or milliseconds.
CLOCK = re.compile(
    r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?|h|(?=\s?[ap]\.?m))"
    r"\s?(?:(?P<half>[ap])\.?\s?m\.?)?\s?(?P<zone>[a-z]{1,4})?\s?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?",
    re.IGNORECASE,
)
DAY_THEN_CLOCK = re.compile(rf"(?P<day>.{{6,}}?)(?:,?\s(?:at\s|um\s|-\s)?|T)(?P<clock>{CLOCK.pattern})", re.IGNORECASE)


def parse_clock(text: str) -> time:
    """A zone's abbreviation, such as CET, is taken to be the site's own zone."""
    match = CLOCK.fullmatch(text)
    if not match or (match["half"] and int(match["hour"]) > 12):
        raise ValueError(text)
    hour, zone = int(match["hour"]), None
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        zone = timezone(-offset if match["sign"] == "-" else offset)
    elif (match["zone"] or "").upper() in ("Z", "UTC", "GMT"):
        zone = UTC
    return time(hour, int(match["minute"] or 0), int(match["second"] or 0), tzinfo=zone)


def looks_like_clock(text: str) -> bool:
    try:
        parse_clock(" ".join(text.split()))
    except ValueError:
        return False
    return True


def looks_like_date(text: str) -> bool:
    """A bare number could be anything, so it does not count."""
    if match := DAY_THEN_CLOCK.fullmatch(text := text.strip("'")):
        text = match["day"]
    if match := YEAR_FIRST.fullmatch(text):
        return int(match[1]) in YEARS and int(match[2] or match[4]) <= 12
    return bool(YEAR_LAST.fullmatch(text) or spelt_out(text))


def lacks_a_year(text: str) -> bool:
    """As in `13/3`, `4.3.` or `Mar 4`."""
    return not looks_like_date(text) and any(looks_like_date(f"{text.rstrip('.')}{mark}2000") for mark in "/-. ")


def spelt_out(text: str) -> tuple[str, int, int] | None:
    """The year, month and day of `Sat Aug 13 2011`, `4. März 2024` or `04-Mar-24`."""
    months = [MONTHS[word] for word in map(plain, re.findall(r"[^\W\d]+", text)) if word in MONTHS]
    numbers = re.findall(r"\d+", text)
    if not months or len(numbers) != 2:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    # The last, because "mar" is also Tuesday in three languages.
    return (year, months[-1], int(day)) if len(day) <= 2 and len(year) in (2, 4) else None
