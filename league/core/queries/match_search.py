"""Finding a competition's matches, void and unconfirmed ones too, at a cost that does not grow with its history."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from django.db.models import Q, QuerySet

from league.core.models import AuditEntry, Competition, Event, Match, Participant, Player
from league.core.queries.calendar import end_of, start_of
from league.core.queries.history import earlier_than, newest_first
from league.core.queries.links import NO_SOURCES, Sources, shown_results
from league.infra.batches import batches

VOIDED = "match.voided"
MOST_AT_ONCE = 10_000


def statuses_before(ids: Sequence[int]) -> dict[int, str]:
    """Each match's status before it was voided, by id. A match that was imported as void has none."""
    found: dict[int, str] = {}
    for batch in batches(ids):
        entries = AuditEntry.objects.filter(event__in=batch, action=VOIDED).order_by("pk")
        found.update(entries.values_list("event", "before__status"))
    return found


def with_results(ids: Sequence[int]) -> list[int]:
    """Leave out matches that were voided before they had a result, as can happen to a queue's match."""
    statuses = statuses_before(ids)
    return [pk for pk in ids if statuses.get(pk) != Event.Status.SCHEDULED]


def voided_together(match: Match) -> list[int]:
    """The matches that were voided in the same step as this one, which is among them, and are still void."""
    entry = match.audit_entries.filter(action=VOIDED).order_by("pk").last()
    if entry is None:
        return [match.pk]
    # The log has no index by time, but entries that were written together have ids close together.
    near = AuditEntry.objects.filter(pk__range=(entry.pk - 2 * MOST_AT_ONCE, entry.pk + 2 * MOST_AT_ONCE))
    together = near.filter(at=entry.at, action=VOIDED, event__status__in=Event.VOIDS)
    return [pk for pk, owner in together.values_list("event", "competition") if owner == match.competition_id]


class MatchSearch(NamedTuple):
    competition: Competition
    player: Player | None = None
    since: date | None = None
    until: date | None = None
    sources: Sources = NO_SOURCES
    """Other competitions whose matches a page lists too, where they count for this one."""

    def page(self, size: int, before: Event | None = None) -> list[Match]:
        """A page of matches, newest first."""
        rows, key = self._index(self.sources)
        if before:
            rows = earlier_than(rows, before)
        ids = list(rows.values_list(key, flat=True)[:size])
        if not self.sources:
            return list(Match.objects.filter(pk__in=ids).order_by("-at", "-pk"))
        origins = {pk: origin or pk for pk, origin in Event.objects.filter(pk__in=ids).values_list("pk", "origin")}
        matches = Match.objects.select_related("competition").in_bulk(origins.values())
        return [matches[origins[pk]] for pk in ids if origins[pk] in matches]

    def ids(self, limit: int, *, void: bool) -> list[int]:
        """The ids of the competition's own matches that are found: either the void ones, or all the others."""
        rows, key = self._index(NO_SOURCES)
        is_void = Q(event__status__in=Event.VOIDS) if self.player else Event.pending(*Event.VOIDS)
        return list(rows.filter(is_void if void else ~is_void).values_list(key, flat=True)[:limit])

    def _index(self, sources: Sources) -> tuple[QuerySet, str]:
        """Rows in the order of `event_history` or `participant_history`, and their column for the match's id."""
        rows: QuerySet = Event.objects.filter(shown_results(sources)).exclude(status=Event.Status.REMOVED)
        if self.player:
            rows = Participant.objects.filter(shown_results(sources, "event__"), player=self.player)
        if self.since:
            rows = rows.filter(at__gte=start_of(self.since))
        if self.until:
            rows = rows.filter(at__lte=end_of(self.until))
        key = "event_id" if self.player else "id"
        return newest_first(rows.filter(competition=self.competition), self.competition), key
