"""Stored events as the engine takes them."""

import heapq
from collections.abc import Iterator, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, cast

import msgspec
from django.db.models import BigIntegerField, F, QuerySet, Value
from django.db.models.functions import Coalesce

from league.core.models import Competition, Event
from league.core.models.jobs import BEGINNING
from league.core.rules.results import Entries, Sides, StatisticsByPlayer
from league.core.rules.ruleset import Ruleset
from league.infra.db.reads import CHUNK_SIZE, raw_rows
from league.infra.models import to_json
from ratings import events as engine
from ratings.state import State, build

COLUMNS = ("id", "kind", "status", "day", "outcome_id", "sides", "statistics", "amount", "reverses")
Row = tuple[Any, ...]
UNREAD = ""
"""In place of a ledger row that was not asked for. It equals no real one, and is not `None` either."""

FIRST_UNSAVED_ID = 2**62
"""Events that are only proposed are numbered from here, since saving them would put them after all others."""

decode_sides = msgspec.json.Decoder(Sides).decode
decode_statistics = msgspec.json.Decoder(StatisticsByPlayer).decode
decode_entries = msgspec.msgpack.Decoder(Entries).decode
decode_state = msgspec.json.Decoder(State).decode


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
    """`COLUMNS` and the packed ledger row of each event. `proposed` events stand in for their stored selves."""
    stored = in_order(competition, since)
    rows = raw_rows(stored.values_list(*COLUMNS, "ledger__entries" if ledger else Value(UNREAD)))
    if not proposed:
        return rows
    additions = sorted(
        ((event.at, event.origin or key, key), (key, *to_row(event)[1:], None))
        for key, event in zip(ids_of(proposed), proposed, strict=True)
    )
    replaced = {event.pk for event in proposed}
    places = stored.values_list("at", "origin", "id").iterator(CHUNK_SIZE)
    positioned = zip(((at, origin or pk, pk) for at, origin, pk in places), rows, strict=True)
    kept = (each for each in positioned if each[1][0] not in replaced)
    return map(itemgetter(1), heapq.merge(kept, additions, key=itemgetter(0)))


def ids_of(proposed: Sequence[Event]) -> list[int]:
    return [event.pk or FIRST_UNSAVED_ID + index for index, event in enumerate(proposed)]


def from_row(row: Row, multipliers: dict[int, float]) -> engine.Event:
    if row[1] == "match" or row[1] == "link":
        statistics = row[6] and decode_statistics(row[6])
        facts = (row[0], row[3], decode_sides(row[5]), multipliers[row[4]], statistics, row[2] == "reversed")
        return build(engine.Match, facts)
    if row[1] == "adjustment":
        return engine.Adjustment(row[0], decode_sides(row[5])[0].players[0], row[7])
    if row[1] == "queue_day":
        return engine.QueueDay(row[0], decode_sides(row[5])[0].players[0], row[3])
    if row[1] in Event.FREEZES:
        return engine.Freeze(row[0], decode_sides(row[5])[0].players[0], row[7], row[1] == "suspension")
    if row[1] == "reset":
        return engine.Reset(row[0], decode_sides(row[5])[0].players[0])
    return engine.Reversal(row[0], row[8], decode_sides(row[5]))


def to_row(event: Event) -> Row:
    statistics = to_json(event.statistics) if event.statistics else None
    return (
        event.pk, event.kind, event.status, event.day, event.outcome_id,
        to_json(event.sides), statistics, event.amount, event.reverses,
    )  # fmt: skip


def for_engine(event: Event, ruleset: Ruleset) -> engine.Event:
    return from_row(to_row(event), ruleset.multipliers)
