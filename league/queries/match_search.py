"""Finding a competition's matches, void and unconfirmed ones too, at a cost that does not grow with its history."""

from datetime import date
from typing import NamedTuple

from django.db.models import Q, QuerySet

from league.models import Competition, Event, Match, Participant, Player
from league.queries.calendar import end_of, start_of
from league.queries.voids import VOID


class MatchSearch(NamedTuple):
    competition: Competition
    player: Player | None = None
    since: date | None = None
    until: date | None = None

    def page(self, size: int, before: Event | None = None) -> list[Match]:
        """Newest first. Seeking past `before` in the index stands in for an offset."""
        rows, key = self._index()
        if before:
            rows = rows.filter(at__lte=before.at).exclude(at=before.at, **{f"{key}__gte": before.pk})
        ids = list(rows.values_list(key, flat=True)[:size])
        return list(Match.objects.filter(pk__in=ids).order_by("-at", "-pk"))

    def ids(self, limit: int, *, void: bool) -> list[int]:
        """Of the void ones, or of the others."""
        rows, key = self._index()
        is_void = Q(event__status__in=VOID) if self.player else Event.pending(*VOID)
        return list(rows.filter(is_void if void else ~is_void).values_list(key, flat=True)[:limit])

    def _index(self) -> tuple[QuerySet, str]:
        """Rows in the order of `event_history` or `participant_history`, and their column for the match's id."""
        rows: QuerySet = Match.objects.all()
        if self.player:
            rows = Participant.objects.filter(player=self.player, event__kind=Event.Kind.MATCH)
        if self.since:
            rows = rows.filter(at__gte=start_of(self.since))
        if self.until:
            rows = rows.filter(at__lte=end_of(self.until))
        key = "event_id" if self.player else "id"
        return rows.filter(competition=self.competition).order_by("-at", f"-{key}"), key
