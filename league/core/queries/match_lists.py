"""A competition's or one player's events by status, with a count that does not walk the competition's history."""

from collections.abc import Collection
from datetime import date

from django.db.models import Exists, OuterRef, Q, QuerySet

from league.core.models import Competition, Event, Participant, Player
from league.core.queries.history import newest_first
from league.core.queries.links import NO_SOURCES, Sources, hidden_count, shown_results
from league.core.queries.results import UNSHOWN_KINDS, Slice, history_of, older, results_of, slice_of


class EventList:
    """Newest first. Only a player's list can hold anything but matches."""

    def __init__(
        self,
        competition: Competition,
        statuses: Collection[str],
        player: Player | None = None,
        all_kinds: bool = False,
        sources: Sources = NO_SOURCES,
    ) -> None:
        self.competition, self.statuses, self.player, self.sources = competition, statuses, player, sources
        self._all_kinds = all_kinds
        self.index: QuerySet
        if player:
            self.index = history_of(player.pk, competition).filter(self._of_kind("event__"), event__status__in=statuses)
        elif Event.Status.FINAL in statuses:
            self.index = results_of(competition, statuses, sources)
        else:
            self.index = newest_first(self._not_final(), competition)

    def count(self) -> int:
        if self.player:
            return self._count_for(self.player)
        final = self.competition.match_count - hidden_count(self.competition, self.sources)
        return self._not_final().count() + (final if Event.Status.FINAL in self.statuses else 0)

    def page(self, offset: int, limit: int, before: int | None = None, until: date | None = None) -> Slice:
        key = "event_id" if self.player else "id"
        ids = older(self.index, self.competition, before, until, self.sources).values_list(key, flat=True)
        return slice_of(self.competition, list(ids[offset : offset + limit + 1]), limit, self.sources)

    def _of_kind(self, path: str = "") -> Q:
        shown = sorted(set(Event.Kind) - set(UNSHOWN_KINDS))
        return Q(**{f"{path}kind__in": shown}) if self._all_kinds else shown_results(self.sources, path)

    def _count_for(self, player: Player) -> int:
        """Count a player's events. Nearly all are final matches, so only the others are read, through their indexes."""
        plays = Participant.objects.filter(event=OuterRef("pk"), player=player)
        theirs = self.competition.events.filter(Exists(plays))
        wanted = Q(self._of_kind(), status__in=self.statuses)
        not_final = theirs.exclude(status=Event.Status.FINAL)
        if Event.Status.FINAL not in self.statuses:
            return not_final.filter(wanted).count()
        everything = history_of(player.pk, self.competition)
        unlisted = UNSHOWN_KINDS if self._all_kinds else sorted(set(Event.Kind) - set(Event.RESULTS))
        other_kinds = theirs.exclude(kind=Event.Kind.MATCH).filter(kind__in=unlisted, status=Event.Status.FINAL)
        hidden = () if self._all_kinds else self.competition.linked_counts.keys() - self.sources.keys()
        links = everything.filter(event__source__in=hidden, event__status=Event.Status.FINAL)
        return everything.count() - not_final.exclude(wanted).count() - other_kinds.count() - links.count()

    def _not_final(self) -> QuerySet[Event]:
        return self.competition.events.filter(Event.pending(*self.statuses), shown_results(self.sources))
