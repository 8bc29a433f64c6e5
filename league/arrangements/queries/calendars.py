"""All of a person's matches as one iCalendar file, and the secrets in addresses that work without signing in."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import F
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from league.arrangements.queries.people import preferences_of
from league.arrangements.queries.plans import read_plans, unrated
from league.core.models import Event, Match, Participant
from league.core.queries.permissions import selves_of, visible_competitions
from league.core.queries.plans import with_plans
from league.tournaments.queries.calendars import Slot, calendar_entry, new_calendar, secret_of

KEPT_FOR = timedelta(days=90)


def own_calendar_secret(user: User) -> str:
    return secret_of(user, "all", preferences_of(user).calendar_salt)


def opt_out_secret(user: User) -> str:
    """It lets whoever has a reminder turn reminders off, and do nothing else."""
    return secret_of(user, "reminders", "")


def own_calendar(user: User) -> bytes:
    """What they may see at this moment. A match that has been played stays for a while."""
    competitions = {each.pk: each for each in unrated(visible_competitions(user))}
    selves, calendar = selves_of(user), new_calendar(_("My matches"))
    theirs = Participant.objects.filter(
        player__in=selves, competition__in=list(competitions), at__gte=timezone.now() - KEPT_FOR
    )
    matches = with_plans(Match.objects.filter(pk__in=theirs.values("event")).exclude(status__in=Event.VOIDS))
    timed = matches.exclude(starts_at=None).annotate(moves=Coalesce(F("fixture__moves"), 0)).order_by("starts_at", "pk")
    for plan in read_plans(timed, competitions):
        if plan.is_waiting or not plan.match.is_scheduled:
            entry = calendar_entry(
                f"own-match-{plan.match.pk}",
                Slot(plan.match.starts_at, plan.match.minutes, plan.where),
                plan.match.moves + plan.arrangement.version,
                " – ".join(" + ".join(each.name for each in side) for side in plan.sides),
                plan.competition.name,
            )
            entry.add("url", settings.SITE_URL + plan.match.get_absolute_url())
            calendar.add_component(entry)
    return bytes(calendar.to_ical())
