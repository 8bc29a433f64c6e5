"""Ending a user's secret calendar address."""

import secrets

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from league.models import Competition
from league.models.tournament import CalendarKey
from league.queries.tournaments.calendars import calendar_secret
from league.services.errors import Outdated
from league.services.locking import between_writes


def replace_calendar_secret(competition: Competition, user: User, seen: str) -> None:
    """Only the one that was `seen`, so that a form sent again does not end the address that they have moved to."""
    with between_writes(competition):
        if seen != calendar_secret(competition, user):
            raise Outdated(_("That address had been replaced already. This is the one that works."))
        CalendarKey.objects.update_or_create(
            competition=competition, user=user, defaults={"salt": secrets.token_hex(16)}
        )
