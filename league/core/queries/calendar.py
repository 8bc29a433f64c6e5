"""Days are calendar days in the site's time zone."""

from datetime import date, datetime, time

from django.utils import timezone

from league.core.models import Competition, Event
from league.infra.deadlines import arrived_at

EARLIEST_DAY = date(1000, 1, 1)


def day_of(moment: datetime) -> int:
    return moment.astimezone(timezone.get_default_timezone()).toordinal()


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_default_timezone())


def end_of(day: date) -> datetime:
    # Where the clocks go back at midnight, the day's last hour comes twice.
    return datetime.combine(day, time.max.replace(fold=1), timezone.get_default_timezone())


def default_time(competition: Competition, scheduled: Event | None = None) -> datetime:
    """When a result that gives no time was played. That is now, unless the season's last day has just ended.

    Then it is when the request arrived, or when a queue began the `scheduled` match, if that was within the season.
    """
    now = timezone.now()
    moments = [now, arrived_at(), *([scheduled.at] if scheduled and competition.is_rated else [])]
    return next((each for each in moments if not competition.ends_on or each <= end_of(competition.ends_on)), now)
