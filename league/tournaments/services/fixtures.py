"""Giving fixtures their times, and their results."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Match
from league.core.services import audit
from league.core.services.fixtures import move_scheduled
from league.core.services.locks import between_writes, locked, require_open
from league.core.services.matches import Result, edit_match
from league.core.services.validation import check_in_season
from league.features import Hook
from league.infra.batches import batches
from league.tournaments.models import Booking, CalendarKey, Fixture
from league.tournaments.queries.calendars import calendar_secret
from league.tournaments.queries.state import Tournament
from ratings.errors import Outdated, Refused

Key = int | str
"""A match's id, or a knockout's node."""
Times = Mapping[Key, datetime | None]
"""`None` is a time yet to be arranged."""


class NewTime(NamedTuple):
    starts_at: datetime | None
    round_starts_at: datetime | None
    moves: bool


class RefusedResults(Refused):
    def __init__(self, reasons: Mapping[int, str]) -> None:
        super().__init__(_("Nothing has been saved. Please correct what is marked below."))
        self.reasons = reasons


def schedule_fixtures(
    competition: Competition, times: Times, actor: audit.Actor, rounds: Times | None = None, *, overrule: bool = False
) -> list[Key]:
    """Give matches `times` of their own, and the times of their `rounds`. Those that have a result are left alone.

    One that has a time of its own keeps it when its round moves, unless that is overruled. Those are returned.
    """
    rounds = rounds or {}
    with locked(competition) as competition:
        require_open(competition)
        timings, kept = _timings(competition, {*times, *rounds}), []
        changes: defaultdict[NewTime, list[Fixture | Booking]] = defaultdict(list)
        for key, old in timings.items():
            with_round = rounds.get(key, old.round_starts_at)
            follows = key in rounds and (overrule or old.starts_at == old.round_starts_at)
            starts_at = times.get(key, with_round if follows else old.starts_at)
            if key in rounds and key not in times and starts_at != with_round:
                kept.append(key)
            if (starts_at, with_round) != (old.starts_at, old.round_starts_at):
                changes[NewTime(starts_at, with_round, starts_at != old.starts_at)].append(old)
        for change, rows in changes.items():
            _change(competition, rows, change)
        if moved := sum(len(rows) for change, rows in changes.items() if change.moves):
            audit.log(actor, "fixtures.scheduled", competition, after={"fixtures": moved})
    return kept


def enter_results(competition: Competition, results: Mapping[int, Result], actor: audit.Actor) -> None:
    """Save many fixtures' results, given by match id. Either all are saved or none."""
    with locked(competition) as competition:
        require_open(competition)
        waiting = Match.objects.filter(competition=competition, status=Event.Status.SCHEDULED).in_bulk(list(results))
        reasons = {}
        for pk, result in results.items():
            try:
                if pk not in waiting:
                    raise Refused(_("This match is no longer waiting for a result."))
                waiting[pk].competition = competition
                edit_match(waiting[pk], result, actor)
            except Refused as refusal:
                reasons[pk] = str(refusal)
        if reasons:
            raise RefusedResults(reasons)


@Hook
def report_versions(ids: Sequence[int]) -> dict[int, int]:  # type: ignore[empty-body]
    """For each of these matches whose result a player has reported, the version of that report."""


@Hook
def confirm_reports(competition: Competition, versions: Mapping[int, int], user: User) -> int:  # type: ignore[empty-body]
    """Make those versions of reports final, by match. Returns how many had not changed, and so were confirmed."""


def settle_round(
    competition: Competition, results: Mapping[int, Result], reports: Mapping[int, int], user: User
) -> None:
    """Enter results and confirm those versions of reports, by match: all of them or none."""
    with locked(competition) as competition:
        enter_results(competition, results, user)
        if reports and sum(confirm_reports(competition, reports, user)) < len(reports):
            raise Refused(_("Nothing has been saved, because a report that you ticked has just changed."))


def _timings(competition: Competition, keys: Collection[Key]) -> dict[Key, Fixture | Booking]:
    """The timings of the fixtures that are still to be played. A tie that has no match gets a booking."""
    tournament = Tournament(competition)
    if unmatched := tournament.nodes.keys() & keys:
        unmatched -= {game.node for game in tournament.games} | tournament.bookings.keys()
        Booking.objects.bulk_create(Booking(competition=competition, node=node) for node in sorted(unmatched))
    found: dict[Key, Fixture | Booking] = {each.node: each for each in competition.bookings.all()}
    for each in competition.fixtures.filter(event__status=Event.Status.SCHEDULED):
        found[each.node if each.node in keys else each.event_id] = each
    return {key: each for key, each in found.items() if key in keys}


def _change(competition: Competition, rows: Sequence[Fixture | Booking], change: NewTime) -> None:
    values: dict[str, object] = {"starts_at": change.starts_at, "round_starts_at": change.round_starts_at}
    if change.moves:
        values |= {"moves": F("moves") + 1, "moved_at": timezone.now()}
        if change.starts_at:
            check_in_season(competition, change.starts_at)
    Booking.objects.filter(pk__in=[each.pk for each in rows if isinstance(each, Booking)]).update(**values)
    ids = [each.event_id for each in rows if isinstance(each, Fixture)]
    for batch in batches(ids):
        Fixture.objects.filter(event__in=batch).update(**values)
    if change.moves:
        move_scheduled(ids, change.starts_at or timezone.now())


def replace_calendar_secret(competition: Competition, user: User, seen: str) -> None:
    """Replace the secret only if it is still the one `seen`, so that a resent form does not break the new address."""
    with between_writes(competition):
        if seen != calendar_secret(competition, user):
            raise Outdated(_("That address had been replaced already. This is the one that works."))
        CalendarKey.objects.update_or_create(
            competition=competition, user=user, defaults={"salt": secrets.token_hex(16)}
        )
