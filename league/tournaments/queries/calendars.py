"""Fixtures as an iCalendar file, and the secret that lets a user's calendar app fetch a private one."""

import re
from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from icalendar import Calendar, Event, vText

from league.core.models import AuditEntry, Competition, Match
from league.core.queries.club import club_name
from league.core.queries.courts import court_in_words
from league.core.queries.plans import MATCH_MINUTES, with_plans
from league.tournaments.models import CalendarKey, Timing
from league.tournaments.queries.rounds import Engagement, Entry, stages
from league.tournaments.queries.state import Tournament

# Escaping covers a line feed. The format allows none of these at all.
CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")


class Slot(NamedTuple):
    starts_at: datetime | None
    minutes: int = MATCH_MINUTES
    where: str = ""


def calendar_secret(competition: Competition, user: User) -> str:
    """The secret in a user's calendar address. It is computed, so that a page can show it without writing."""
    salt = CalendarKey.objects.filter(competition=competition, user=user).values_list("salt", flat=True).first()
    return secret_of(user, str(competition.pk), salt or "")


def secret_of(user: User, subject: str, salt: str) -> str:
    # Restoring a backup can hand an id out again, but not with the same time of joining.
    facts = f"{subject} {user.pk} {user.date_joined.timestamp()} {salt}"
    return salted_hmac("league.calendar", facts, algorithm="sha256").hexdigest()[:32]


def new_calendar(name: str) -> Calendar:
    calendar = Calendar(version="2.0", prodid="-//Ladderhouse//Fixtures//EN")
    calendar.add("x-wr-calname", _text(f"{name} · {club_name()}"))
    return calendar


def calendar_entry(uid: str, slot: Slot, version: int, summary: str, description: str) -> Event:
    start, entry = timezone.localtime(slot.starts_at), Event()
    entry.add("uid", f"{uid}@{urlsplit(settings.SITE_URL).hostname}")
    entry.add("dtstamp", timezone.now())
    entry.add("sequence", version)
    if start.time() == time.min:
        entry.add("dtstart", start.date())
    else:
        entry.add("dtstart", start.astimezone(UTC))
        entry.add("duration", timedelta(minutes=slot.minutes))
    entry.add("summary", _text(summary))
    entry.add("description", _text(description))
    if slot.where:
        entry.add("location", _text(slot.where))
    return entry


def calendar_of(competition: Competition, player: int | None) -> bytes:
    calendar, tournament = new_calendar(competition.name), Tournament(competition)
    timed = with_plans(Match.objects.filter(competition=competition, fixture__starts_at__isnull=False))
    minutes = dict(timed.values_list("pk", "minutes"))
    fixtures = {each.event_id: each for each in competition.fixtures.exclude(starts_at=None)}
    logged = AuditEntry.objects.filter(event__in=competition.fixtures.exclude(starts_at=None).values("event"))
    results_changed = dict(logged.values_list("event").annotate(Max("at")))
    for each in (each for stage in stages(tournament, player) for each in stage.entries if each.starts_at):
        if isinstance(each, Engagement) and not tournament.is_forfeited(each.game):
            pk = each.game.id
            entry = _entry(competition, each, f"match-{pk}", fixtures[pk], results_changed.get(pk), minutes[pk])
            entry.add("url", settings.SITE_URL + reverse("match", args=[pk]))
        elif each.is_open:
            booking = tournament.bookings[str(each.key)]
            # The entry's id includes who plays, so that calendar apps drop a placeholder such as "Winner of 3".
            known = "".join(f"-{player.pk}" for side in (each.home, each.away) for player in side.players)
            entry = _entry(competition, each, f"tie-{booking.pk}{known}", booking, None, MATCH_MINUTES)
            entry.add("url", settings.SITE_URL + competition.get_absolute_url())
        else:
            continue
        calendar.add_component(entry)
    return bytes(calendar.to_ical())


def _entry(
    competition: Competition, fixture: Entry, uid: str, timing: Timing, changed_at: datetime | None, minutes: int
) -> Event:
    summary = f"{fixture.home.name} {fixture.scoreline or '–'} {fixture.away.name}"
    description = f"{competition.name}, {fixture.round}"
    slot = Slot(fixture.starts_at, minutes, court_in_words(timing.court, competition))
    entry = calendar_entry(uid, slot, timing.moves, summary, description)
    if changes := list(filter(None, (timing.moved_at, changed_at))):
        entry.add("last-modified", max(changes))
    return entry


def _text(value: str) -> vText:
    """The library escapes a property that it does not know only if it is told that it is text."""
    return vText(CONTROLS.sub(" ", value))
