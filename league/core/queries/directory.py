"""The players and teams whom a visitor can look up."""

from functools import cached_property

from django.contrib.auth.models import User
from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet

from league.core.models import Player, Standing
from league.core.queries.organisers import is_listed_in, is_organiser, known_players
from league.core.queries.permissions import Visitor, selves_of, takes_part, visible_competitions
from league.core.rules.names import name_key
from league.infra.db.reads import without_rows_in

MOST_EXCEPTIONS = 900
"""Beyond this many hidden players, it is no quicker to list them than to check everyone."""


class Directory:
    """In order of name. Count it and slice it, as a queryset."""

    def __init__(self, user: Visitor, search: str = "") -> None:
        self._named = Q(key__contains=name_key(search)) if search else Q()
        # Only those who can report a result know of players who have yet to play.
        self._insider = user if isinstance(user, User) and (is_organiser(user) or selves_of(user)) else None
        self._visible = visible_competitions(user)

    @property
    def players(self) -> QuerySet[Player]:
        """The same players as a queryset, for looking up a few of them."""
        if self._insider:
            return known_players(self._insider).filter(self._named)
        return Player.objects.filter(self._named, self._is_shown())

    def count(self) -> int:
        return self._listing[1]

    def __getitem__(self, part: slice) -> list[Player]:
        players, count = self._listing
        start, stop, _step = part.indices(count)
        # The database steps over every row that it skips, so start from the nearer end.
        if start > count - stop:
            return list(players.order_by("-key", "-is_team")[count - stop : count - start])[::-1]
        return list(players.order_by("key", "is_team")[start:stop])

    @cached_property
    def _listing(self) -> tuple[QuerySet[Player], int]:
        if not self._insider:
            named, count = self._everyone_named()
            hidden = self._hidden_among(named) if count else []
            if len(hidden) <= MOST_EXCEPTIONS:
                return named.exclude(pk__in=hidden), count - len(hidden)
        players = self.players
        return players, players.count()

    def _everyone_named(self) -> tuple[QuerySet[Player], int]:
        named = Player.objects.filter(self._named)
        if not self._named:
            return named, named.count()
        # A search reads every name. Remember its first and last match, so that the next two queries read only that
        # range.
        found = named.aggregate(count=Count("*"), first=Min("key"), last=Max("key"))
        return named.filter(key__range=(found["first"] or "", found["last"] or "")), found["count"]

    def _hidden_among(self, named: QuerySet[Player]) -> list[int]:
        """Most players are in the standings of the busiest competition, and only the rest need checking."""
        busiest = Standing.objects.filter(competition=self._seen[0] if self._seen else 0)
        rest = Player.objects.filter(pk__in=without_rows_in(named, busiest, "player"))
        return list(rest.exclude(self._is_shown()).values_list("pk", flat=True)[: MOST_EXCEPTIONS + 1])

    @cached_property
    def _seen(self) -> list[int]:
        return list(self._visible.order_by("-match_count").values_list("pk", flat=True))

    def _is_shown(self) -> Q:
        plays = takes_part(player=OuterRef("pk"), competition__in=self._seen)
        return is_listed_in(self._seen) | plays | Q(Exists(Player.objects.filter(plays, members=OuterRef("pk"))))
