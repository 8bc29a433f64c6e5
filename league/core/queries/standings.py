"""A competition's table: the current one, the provisional one, or that of an earlier day."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import date, datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import (
    BooleanField,
    Count,
    ExpressionWrapper,
    F,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
)
from django.db.models.expressions import Combinable
from django.db.models.functions import Greatest, Least
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Participant, Player, PreviousRank, Standing
from league.core.queries.calendar import EARLIEST_DAY, day_of, end_of
from league.core.queries.history import for_engine, newest_first
from league.core.queries.kinds import Table, kind_of
from league.core.queries.roster import plain_search
from league.core.queries.rows import Row, columns_under, make_row, ranks_from, shown_moment, table_of
from league.core.queries.states import MOST_NAMED_IN_A_QUERY, current_states, states_at
from league.core.rules.results import verdicts
from league.infra.batches import without_collecting
from league.infra.db.prepared import prepared, reading_ahead
from ratings.errors import Refused
from ratings.events import Side
from ratings.replay import replay

FORM_LENGTH = 5


def standings_of(competition: Competition, search: str = "", *, provisional: bool = False) -> Table:
    if competition.is_rated:
        return (ProvisionalStandings if provisional else Standings)(competition, search)
    return kind_of(competition).standings(competition, search, provisional=provisional)


def reading_tables(competitions: Iterable[Competition]) -> AbstractContextManager[None]:
    """Read together what `standings_of` needs for those that are not ladders."""
    calls = defaultdict(list)
    for competition in competitions:
        for query in () if competition.is_rated else kind_of(competition).standings_queries(competition):
            calls[query].append((competition.pk,))
    return reading_ahead(calls)


def standings_on(competition: Competition, day: date, search: str = "") -> list[Row]:
    """As they stood at the end of `day`."""
    if competition.is_rated:
        wanted = plain_search(search)
        return [row for row in table_on(competition, day) if wanted in row.player.plain_key]
    return kind_of(competition).standings(competition, search, until=end_of_past_day(day))[:]


def columns_of(competition: Competition) -> tuple[str, ...]:
    return (
        columns_under(competition.ruleset.engine) if competition.is_rated else kind_of(competition).columns(competition)
    )


class _Clock(NamedTuple):
    """What time has done to a table by some day. A finished season has its final values stored in the columns."""

    present_since: int | None = None
    idle_since: int | None = None
    per_day: int = 0
    limit: int = 0
    season_limit: int = 0

    @classmethod
    def of(cls, competition: Competition, day: int) -> "_Clock":
        if not competition.is_open:
            return cls()
        present_since = day - competition.inactive_days if competition.inactive_days else None
        if decay := competition.ruleset.engine.decay:
            return cls(present_since, day - decay.grace_days, decay.per_day, decay.limit, decay.season_limit)
        return cls(present_since)


def _listed(competition: int, clock: _Clock) -> QuerySet[Any]:
    """The SQL version of `make_row`."""
    rating: Combinable = F("rating")
    ranked: Combinable = F("ranked")
    if clock.idle_since is not None:
        idle = Greatest(Value(clock.idle_since) - F("last_day") - F("queued_days"), 0)
        left = Value(clock.season_limit) - F("decayed")
        rating = rating - Least(idle * clock.per_day, clock.limit, left, "rating", output_field=IntegerField())
    if clock.present_since is not None:
        ranked = ExpressionWrapper(Q(ranked=True, last_day__gte=clock.present_since), BooleanField())
    listed = Standing.objects.filter(competition=competition, played__gt=0).annotate(shown=rating, has_rank=ranked)
    return listed.order_by("-has_rank", "-shown", "player__key")


def leaders_of(ladders: Sequence[Competition], count: int) -> list[list[Row]]:
    """The first rows of each ladder's table, in at most two queries. Nobody further down is counted."""
    days = {ladder.pk: day_of(shown_moment(ladder)) for ladder in ladders}
    calls = {ladder.pk: (ladder.pk, _Clock.of(ladder, days[ladder.pk]), range(count)) for ladder in ladders}
    found = dict(zip(calls, _leading.each((*call, True) for call in calls.values()), strict=True))
    short = [pk for pk in calls if len(found[pk]) < count]
    found.update(zip(short, _leading.each((*calls[pk], False) for pk in short), strict=True))
    return [_leading_rows(ladder, found[ladder.pk], days[ladder.pk]) for ladder in ladders]


@prepared
def _leading(competition: int, clock: _Clock, places: range, only_contenders: bool) -> QuerySet[Any]:
    """The contenders are ranked, and stored within reach of the last place. There are none if it would be empty."""
    listed = _listed(competition, clock)
    if only_contenders:
        listed = listed.filter(ranked=Value(True), has_rank=True)
        lowest = Subquery(listed.order_by("-rating").values("rating")[places[-1] : places.stop])
        listed = listed.filter(rating__gte=lowest - clock.limit)
    previous = PreviousRank.objects.filter(competition=competition, player=OuterRef("player")).values("rank")
    leading: QuerySet[Any] = listed.select_related("player").annotate(previous_rank=Subquery(previous))
    return leading[: places.stop]


def _leading_rows(ladder: Competition, standings: Sequence[Any], day: int) -> list[Row]:
    ranks = ranks_from(Counter(each.shown for each in standings if each.has_rank))
    previous = {each.player_id: each.previous_rank for each in standings if each.previous_rank}
    return _ranked_rows(ladder, standings, day, ranks, previous if _shows_movement(ladder) else None)


def _shows_movement(competition: Competition) -> bool:
    return competition.is_open and competition.snapshot_at is not None


def _ranked_rows(
    ladder: Competition,
    standings: Iterable[Any],
    day: int,
    ranks: Mapping[int, int],
    previous: Mapping[int, int] | None,
) -> list[Row]:
    rows = []
    for standing in standings:
        row = make_row(ladder, ladder.ruleset, standing.player, standing.state, day, standing.has_rank)
        if standing.has_rank:
            row.rank = ranks[standing.shown]
            if previous is not None:
                row.movement = previous[row.player.pk] - row.rank if row.player.pk in previous else "new"
        rows.append(row)
    return rows


class Standings:
    """A ladder's published table, best first. It is read a slice at a time, so it can be handed to a `Paginator`."""

    def __init__(self, competition: Competition, search: str = "") -> None:
        self.competition = competition
        self.search = plain_search(search)
        self.day = day_of(shown_moment(competition))

    def count(self) -> int:
        return sum(self._found_holders.values())

    def __getitem__(self, part: slice) -> list[Row]:
        return self._rows(self._found[part] if part.stop is None else self._slice(part))

    def __iter__(self) -> Iterator[Row]:
        return iter(self[:])

    def top(self, count: int) -> list[Row]:
        return leaders_of([self.competition], count)[0]

    def of(self, players: Iterable[int]) -> dict[int, Row]:
        """Some players' rows, by id. Those who have not played have none."""
        return {row.player.pk: row for row in self._rows(self._listed.filter(player__in=players))}

    def places(self) -> dict[int, tuple[int, int | None]]:
        """Everyone's rating as shown and rank, by id. It is several times quicker than making their rows."""
        rows = self._listed.order_by().values_list("player", "shown", "has_rank")
        return {player: (rating, self._ranks[rating] if has_rank else None) for player, rating, has_rank in rows}

    @cached_property
    def _listed(self) -> QuerySet:
        return _listed(self.competition.pk, _Clock.of(self.competition, self.day))

    @property
    def _found(self) -> QuerySet:
        named = Player.objects.filter(plain_key__contains=self.search)
        return self._listed.filter(player__in=named) if self.search else self._listed

    @cached_property
    def _holders(self) -> dict[tuple[bool, int], int]:
        """How many ranked and unranked players hold each rating. The total, ranks and pages all follow from this."""
        return _holders_in(self._listed)

    @cached_property
    def _found_holders(self) -> dict[tuple[bool, int], int]:
        return _holders_in(self._found) if self.search else self._holders

    def _slice(self, part: slice) -> QuerySet:
        """Read one page. Only players on that page's ratings are sorted by name, so every page costs the same."""
        start, skipped, passed = part.start or 0, 0, 0
        ratings: dict[bool, list[int]] = {}
        for (has_rank, rating), count in self._found_holders.items():
            if passed + count <= start:
                skipped += count
            elif passed < part.stop:
                ratings.setdefault(has_rank, []).append(rating)
            passed += count
        decay, wanted = self.competition.ruleset.engine.decay, Q(player__in=[])
        for has_rank, found in ratings.items():
            stored = found[-1], found[0] + (decay.limit if decay else 0)
            # `= true` rather than the bare column, which SQLite would not look up in the index.
            wanted |= Q(has_rank=Value(has_rank), shown__in=found, rating__range=stored)
        if self.search:
            wanted &= Q(player__plain_key__contains=self.search)
        return self._listed.filter(wanted)[start - skipped : max(start, part.stop) - skipped]

    @without_collecting()
    def _rows(self, queryset: QuerySet) -> list[Row]:
        standings = list(queryset.select_related("player"))
        previous = self._previous_ranks([each.player_id for each in standings])
        return _ranked_rows(self.competition, standings, self.day, self._ranks, previous)

    @property
    def _ranked_holders(self) -> Counter[int]:
        return Counter({rating: count for (has_rank, rating), count in self._holders.items() if has_rank})

    @cached_property
    def _ranks(self) -> dict[int, int]:
        return ranks_from(self._ranked_holders)

    def _previous_ranks(self, players: list[int]) -> dict[int, int] | None:
        if not _shows_movement(self.competition):
            return None
        previous = self.competition.previous_ranks.values_list("player_id", "rank")
        return dict(previous.filter(player__in=players) if len(players) <= MOST_NAMED_IN_A_QUERY else previous)


def reported_results(competition: Competition) -> QuerySet[Event]:
    return competition.events.filter(Event.pending(Event.Status.REPORTED)).order_by("at", "pk")


class ProvisionalStandings(Standings):
    """The official ratings, followed by the reported results in order.

    Only those with a reported result are rated again. They are then merged into a slice of everyone else.
    """

    def __init__(self, competition: Competition, search: str = "") -> None:
        super().__init__(competition, search)
        ruleset, reported = competition.ruleset, list(reported_results(competition))
        players = Player.objects.in_bulk({player for event in reported for player in event.player_ids})
        states = current_states(competition, players)
        official = {pk: ruleset.engine.rating_on(self.day, states[pk]) for pk in players}
        replay(ruleset.engine, (for_engine(event, ruleset) for event in reported), states)

        rows = (make_row(competition, ruleset, player, states[pk], self.day) for pk, player in players.items())
        self._moved = sorted(rows, key=lambda row: (_order(row), row.player.key))
        self._moved_and_found = [row for row in self._moved if self.search in row.player.plain_key]
        self.pending = {row.player.pk: row.rating - official[row.player.pk] for row in self._moved}

    def count(self) -> int:
        return super().count() + len(self._moved_and_found)

    def __getitem__(self, part: slice) -> list[Row]:
        start = part.start or 0
        # Wherever the re-rated players end up, the page cannot start earlier than this among the other rows.
        skipped = max(0, start - len(self._moved_and_found))
        merged = list(heapq.merge(super().__getitem__(slice(skipped, part.stop)), self._moved_and_found, key=_order))
        rows = merged[start - skipped : None if part.stop is None else part.stop - skipped]
        ranks = ranks_from(self._ranked_holders + Counter(row.rating for row in self._moved if not row.unranked))
        for row in rows:
            row.rank, row.movement = None if row.unranked else ranks[row.rating], None
        return rows

    @cached_property
    def _listed(self) -> QuerySet:
        return super()._listed.exclude(player__in=self.pending)


def _order(row: Row) -> tuple[bool, int]:
    return bool(row.unranked), -row.rating


def _holders_in(listed: QuerySet) -> dict[tuple[bool, int], int]:
    counts = listed.values_list("has_rank", "shown").annotate(Count("rating"))
    return {(has_rank, rating): count for has_rank, rating, count in counts.order_by("-has_rank", "-shown")}


def end_of_past_day(day: date) -> datetime:
    return end_of(min(max(day, EARLIEST_DAY), timezone.localdate()))


def table_on(competition: Competition, day: date) -> list[Row]:
    """The table at the end of `day`."""
    moment = end_of_past_day(day)
    if competition.finished_at and competition.finished_at <= moment:
        return Standings(competition)[:]
    if competition.recalculating:
        # During a recalculation, edited events are at their new times but their ledger entries are out of date.
        raise Refused(_("Earlier standings will be back as soon as the recalculation has finished."))
    return table_of(competition, states_at(competition, moment), moment)


def recent_form(
    competition: Competition,
    players: Collection[int],
    until: datetime | None = None,
    statuses: Collection[str] = (Event.Status.FINAL,),
) -> dict[int, list[float]]:
    """Each player's last few results, oldest first. Every one is a short walk down the participant index."""
    played = Participant.objects.filter(
        competition=competition, player=OuterRef("pk"), event__kind__in=Event.RESULTS, event__status__in=statuses
    )
    latest = newest_first(played.filter(at__lte=until) if until else played, competition).values("event__sides")
    columns = [Subquery(latest[back : back + 1]) for back in reversed(range(FORM_LENGTH))]
    return {
        player: [result_for(player, sides) for sides in matches if sides]
        for player, *matches in Player.objects.filter(pk__in=players).values_list("pk", *columns)
    }


def side_of(player: int, sides: Sequence[Side]) -> Side:
    return next(side for side in sides if player in side.players)


def result_for(player: int, sides: Sequence[Side]) -> float:
    return verdicts(sides)[sides.index(side_of(player, sides))]
