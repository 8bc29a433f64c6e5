"""Days are calendar days in the site's time zone."""

from datetime import date, datetime, time

from django.utils import timezone

EARLIEST_DAY = date(1000, 1, 1)


def day_of(moment: datetime) -> int:
    return moment.astimezone(timezone.get_default_timezone()).toordinal()


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_default_timezone())


def end_of(day: date) -> datetime:
    # Where the clocks go back at midnight, the day's last hour comes twice.
    return datetime.combine(day, time.max.replace(fold=1), timezone.get_default_timezone())
