"""What the season after this one would be called, and when it would be played."""

from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from django.utils import timezone
from django.utils.dates import MONTHS, MONTHS_3
from django.utils.text import capfirst, slugify

from league.core.models import Competition
from league.core.rules.succession import DAY, months_later, next_dates, next_name, next_slugs, whole_months_to

MOST_OF_A_YEAR = timedelta(days=300)
NAME_LENGTH, SLUG_LENGTH = 100, 50


def season_after(competition: Competition) -> tuple[str, dict[str, object]]:
    """A free short name, and options. A season without a last day is followed by one without dates."""
    options: dict[str, object] = {}
    name, is_next_year = None, False
    if competition.ends_on:
        began = _first_day(competition, competition.ends_on)
        first, last = next_dates(began, competition.ends_on)
        # After a long outage, skip the seasons in which nobody could have played.
        while last < timezone.localdate():
            first, last = next_dates(first, last)
        # One that is started early must take results at once.
        options = {"starts_on": first} if first <= timezone.localdate() else {}
        options |= {"ends_on": last, "rolls_over": competition.rolls_over}
        is_next_year = last - first >= MOST_OF_A_YEAR
        name = _named_after_month(competition.name, began, first) if competition.ruleset.runs_in_periods else None
    elif competition.ruleset.runs_in_periods and competition.opened_at:
        # A month's boxes are often drawn a few days before it starts.
        during = timezone.localdate(competition.opened_at) + timedelta(weeks=1)
        name = _named_after_month(competition.name, during, during + relativedelta(months=1))
    slug = slugify(name or "")[:SLUG_LENGTH]
    slugs = next_slugs(slug or competition.slug, SLUG_LENGTH, is_next_year=is_next_year)
    while not slug or Competition.objects.filter(slug=slug).exists():
        slug = next(slugs)
    return slug, options | {"name": name or next_name(competition.name, NAME_LENGTH, is_next_year=is_next_year)}


def _first_day(competition: Competition, last: date) -> date:
    if competition.starts_on:
        return competition.starts_on
    opened = min(timezone.localdate(competition.opened_at), last)
    if not competition.ruleset.runs_in_periods:
        return opened
    before = competition.predecessor and competition.predecessor.ends_on
    return before + DAY if before and opened <= before < last else whole_months_to(last, opened)


def _named_after_month(name: str, was: date, now: date) -> str | None:
    for months in MONTHS, MONTHS_3:
        if later := months_later(name, was, now, [str(capfirst(each)) for each in months.values()]):
            return later[:NAME_LENGTH]
    return None
