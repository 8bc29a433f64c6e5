"""A competition's or one player's events by status, with a count that does not walk the competition's history."""

from collections.abc import Collection
from datetime import date

from django.db.models import Exists, OuterRef, Q, QuerySet

from league.core.models import Competition, Event, Match, Participant, Player
from league.core.queries.results import UNSHOWN_KINDS, Listed, history_of, listed_by_id, older


class EventList:
    """Newest first. Only a player's list can hold anything but matches."""

    def __init__(
        self, competition: Competition, statuses: Collection[str], player: Player | None = None, all_kinds: bool = False
    ) -> None:
        self.competition, self.statuses, self.player = competition, statuses, player
        self.index: QuerySet
        if player:
            self.kinds = sorted(set(Event.Kind) - set(UNSHOWN_KINDS)) if all_kinds else [Event.Kind.MATCH]
            self.index = history_of(player.pk, competition).filter(
                event__status__in=statuses, event__kind__in=self.kinds
            )
        elif Event.Status.FINAL in statuses:
            self.index = Match.objects.filter(competition=competition, status__in=statuses).order_by("-at", "-id")
        else:
            self.index = self._not_final().order_by("-at", "-id")

    def count(self) -> int:
        if self.player:
            return self._count_for(self.player)
        return self._not_final().count() + (self.competition.match_count if Event.Status.FINAL in self.statuses else 0)

    def page(
        self, offset: int, limit: int, before: int | None = None, until: date | None = None
    ) -> tuple[list[Listed], int | None]:
        """Some events, and the one to continue from if there are more."""
        key = "event_id" if self.player else "id"
        index = older(self.index, key, self.competition, before, until)
        ids = list(index.values_list(key, flat=True)[offset : offset + limit + 1])
        return listed_by_id(self.competition, ids[:limit]), ids[limit - 1] if len(ids) > limit else None

    def _count_for(self, player: Player) -> int:
        """Count a player's events. Nearly all are final matches, so only the others are read, through their indexes."""
        plays = Participant.objects.filter(event=OuterRef("pk"), player=player)
        theirs = self.competition.events.filter(Exists(plays))
        wanted = Q(status__in=self.statuses, kind__in=self.kinds)
        not_final = theirs.exclude(status=Event.Status.FINAL)
        if Event.Status.FINAL not in self.statuses:
            return not_final.filter(wanted).count()
        other_kinds = theirs.exclude(kind=Event.Kind.MATCH).filter(
            kind__in=sorted(set(Event.Kind) - set(self.kinds)), status=Event.Status.FINAL
        )
        return history_of(player.pk, self.competition).count() - not_final.exclude(wanted).count() - other_kinds.count()

    def _not_final(self) -> QuerySet[Match]:
        return Match.objects.filter(Event.pending(*self.statuses), competition=self.competition)
