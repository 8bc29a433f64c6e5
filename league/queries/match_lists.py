"""A competition's or one player's events by status, with a count that does not walk the competition's history."""

from collections.abc import Collection
from datetime import date

from django.db.models import QuerySet

from league.models import Competition, Event, Match, Player
from league.queries.results import Listed, listed_by_id, older, shown_history_of


class EventList:
    """Newest first. Only a player's list can hold anything but matches."""

    def __init__(
        self, competition: Competition, statuses: Collection[str], player: Player | None = None, all_kinds: bool = False
    ) -> None:
        self.competition, self.statuses, self.player = competition, statuses, player
        self.index: QuerySet
        if player:
            kinds = list(Event.Kind) if all_kinds else [Event.Kind.MATCH]
            self.index = shown_history_of(player.pk, competition).filter(
                event__status__in=statuses, event__kind__in=kinds
            )
        elif Event.Status.FINAL in statuses:
            self.index = Match.objects.filter(competition=competition, status__in=statuses).order_by("-at", "-id")
        else:
            self.index = self._not_final().order_by("-at", "-id")

    def count(self) -> int:
        if self.player:
            return self.index.count()
        return self._not_final().count() + (self.competition.match_count if Event.Status.FINAL in self.statuses else 0)

    def page(
        self, offset: int, limit: int, before: int | None = None, until: date | None = None
    ) -> tuple[list[Listed], int | None]:
        """Some events, and the one to continue from if there are more."""
        key = "event_id" if self.player else "id"
        index = older(self.index, key, self.competition, before, until)
        ids = list(index.values_list(key, flat=True)[offset : offset + limit + 1])
        return listed_by_id(self.competition, ids[:limit]), ids[limit - 1] if len(ids) > limit else None

    def _not_final(self) -> QuerySet[Match]:
        return Match.objects.filter(Event.pending(*self.statuses), competition=self.competition)
