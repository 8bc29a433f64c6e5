"""Stored events as the engine takes them."""

import heapq
from collections.abc import Iterator, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple, cast

import msgspec
from django.db.models import BigIntegerField, Case, F, Q, QuerySet, TextField, When
from django.db.models.functions import Cast, Coalesce, JSONArray

from league.core.models import Competition, Event
from league.core.models.jobs import BEGINNING
from league.core.rules.results import Entries, Sides, StatisticsByPlayer
from league.core.rules.ruleset import Ruleset
from league.infra.db.reads import CHUNK_SIZE, raw_rows
from league.infra.models import to_json
from ratings import events as engine
from ratings.state import State, build


class Particulars(NamedTuple):
    """The columns that are the same for nearly every event."""

    kind: str = Event.Kind.MATCH.value
    status: str = Event.Status.FINAL.value
    statistics: str | None = None
    amount: int | None = None
    reverses: int | None = None


USUAL = Particulars()
_IS_USUAL = Q(kind__in=Event.RESULTS, status=USUAL.status, statistics=None)
# Every column slows a replay, even an empty one. So the particulars share one, which is null if they are the usual.
COLUMNS = (
    *("id", "day", "outcome_id", "sides"),
    Case(When(_IS_USUAL, then=None), default=Cast(JSONArray(*Particulars._fields), TextField())),
)
Row = tuple[Any, ...]

FIRST_UNSAVED_ID = 2**62
"""Events that are only proposed are numbered from here, since saving them would put them after all others."""

decode_sides = msgspec.json.Decoder(Sides).decode
decode_statistics = msgspec.json.Decoder(StatisticsByPlayer).decode
decode_entries = msgspec.msgpack.Decoder(Entries).decode
decode_state = msgspec.json.Decoder(State).decode
_decode_particulars = msgspec.json.Decoder(Particulars).decode


def numbered(rows: QuerySet, competition: Competition) -> QuerySet:
    """Let a competition's events or participants be sorted and filtered by `Event.number`.

    Without links that is the id, which the indexes hold. With them, the database sorts the rows of each moment.
    """
    pk, origin = ("id", "origin") if issubclass(rows.model, Event) else ("event_id", "event__origin")
    number = Coalesce(origin, pk, output_field=BigIntegerField()) if competition.linked_counts else F(pk)
    return cast(QuerySet, rows.alias(number=number))


def newest_first(rows: QuerySet, competition: Competition) -> QuerySet:
    return numbered(rows, competition).order_by("-at", "-number")


def earlier_than(rows: QuerySet, event: Event) -> QuerySet:
    """Of `numbered` rows. It seeks in the index, which is faster than an offset."""
    return rows.filter(at__lte=event.at).exclude(at=event.at, number__gte=event.number)


def in_order(competition: Competition, since: datetime = BEGINNING) -> QuerySet[Event]:
    events = numbered(Event.objects.filter(competition=competition, at__gte=since), competition)
    # A removed link shares its number with one that replaces it.
    return events.order_by("at", "number", "id") if competition.linked_counts else events.order_by("at", "id")


def event_positions(competition: Competition) -> dict[int, int]:
    """By id, each event's place in the list of a JSON export."""
    history = in_order(competition).exclude(status=Event.Status.REMOVED).values_list("pk", flat=True)
    return {pk: index for index, pk in enumerate(history)}


def counted_events(competition: Competition, ruleset: Ruleset | None = None) -> Iterator[engine.Event]:
    """The whole official history, oldest first."""
    multipliers = (ruleset or competition.ruleset).multipliers
    rows = raw_rows(in_order(competition).filter(status__in=Event.COUNTED).values_list(*COLUMNS))
    return (from_row(row, multipliers) for row in rows)


def rows_with_ledger(
    competition: Competition, since: datetime, proposed: Sequence[Event] = (), *, ledger: bool = True
) -> Iterator[Row]:
    """Each event's `COLUMNS` and, with `ledger`, its packed row. `proposed` events stand in for their stored selves."""
    stored = in_order(competition, since)
    rows = raw_rows(stored.values_list(*COLUMNS, "ledger__entries") if ledger else stored.values_list(*COLUMNS))
    if not proposed:
        return rows
    additions = sorted(
        ((event.at, event.origin or key, key), (key, *_to_row(event)[1:], None))
        for key, event in zip(ids_of(proposed), proposed, strict=True)
    )
    replaced = {event.pk for event in proposed}
    places = stored.values_list("at", "origin", "id").iterator(CHUNK_SIZE)
    positioned = zip(((at, origin or pk, pk) for at, origin, pk in places), rows, strict=True)
    kept = (each for each in positioned if each[1][0] not in replaced)
    return map(itemgetter(1), heapq.merge(kept, additions, key=itemgetter(0)))


def ids_of(proposed: Sequence[Event]) -> list[int]:
    return [event.pk or FIRST_UNSAVED_ID + index for index, event in enumerate(proposed)]


def particulars_of(row: Row) -> Particulars:
    return _decode_particulars(row[4]) if row[4] else USUAL


def from_row(row: Row, multipliers: dict[int, float]) -> engine.Event:
    pk, sides, statistics, is_reversed = row[0], decode_sides(row[3]), None, False
    if row[4]:
        kind, status, reported, amount, reverses = cast(Row, particulars_of(row))
        if kind == "adjustment":
            return engine.Adjustment(pk, sides[0].players[0], amount)
        if kind == "queue_day":
            return engine.QueueDay(pk, sides[0].players[0], row[1])
        if kind in Event.FREEZES:
            return engine.Freeze(pk, sides[0].players[0], amount, kind == "suspension")
        if kind == "reset":
            return engine.Reset(pk, sides[0].players[0])
        if kind == "reversal":
            return engine.Reversal(pk, reverses, sides)
        statistics, is_reversed = reported and decode_statistics(reported), status == "reversed"
    return build(engine.Match, (pk, row[1], sides, multipliers[row[2]], statistics, is_reversed))


def for_engine(event: Event, ruleset: Ruleset) -> engine.Event:
    return from_row(_to_row(event), ruleset.multipliers)


def _to_row(event: Event) -> Row:
    statistics = to_json(event.statistics) if event.statistics else None
    particulars = Particulars(event.kind, event.status, statistics, event.amount, event.reverses)
    return event.pk, event.day, event.outcome_id, to_json(event.sides), to_json(particulars)
