"""Many events at once, whose ratings are left to a recalculation."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import itemgetter
from typing import NamedTuple

from django.db.models import QuerySet

from league.db import writing
from league.models import Competition, Event, Participant
from league.models.fields import to_json
from league.queries.calendar import day_of
from league.queries.history import COLUMNS, to_row
from league.rules.bulk import batches
from league.services import participants
from league.services.fair_play.owing import owe_evaluation
from league.services.history.single import resume_play
from league.services.recalculation import owe
from league.services.score_doubts import note_doubts
from league.services.tournaments import totals
from ratings.events import Side

ALL_FIELDS = (*COLUMNS, "competition", "at", "reason")
MATCH_FIELDS = ("id", "competition", "kind", "status", "at", "day", "outcome", "sides")
# Enough to amortise a round trip, and few enough that a million matches are never all in memory twice.
MATCHES_PER_WRITE = 50_000


class BulkMatch(NamedTuple):
    at: datetime
    sides: Sequence[Side]
    outcome: int


def store_matches(competition: Competition, matches: Sequence[BulkMatch], cause: str) -> list[int]:
    """Save many checked, final matches. Those at the same time keep their order. Returns their ids."""
    ids: list[int] = []
    key = competition.pk
    for batch in batches(matches, MATCHES_PER_WRITE):
        batch_ids = writing.reserve_ids(Event, len(batch))
        times = {at: (writing.adapt_time(at), day_of(at)) for at in {match.at for match in batch}}
        events, index = [], []
        for pk, (at, sides, outcome) in zip(batch_ids, batch, strict=True):
            stored_at, day = times[at]
            events.append((pk, key, "match", "final", stored_at, day, outcome, to_json(sides)))
            index += participants.rows_of(pk, key, stored_at, sides)
        writing.insert(Event, MATCH_FIELDS, events)
        if competition.match_count >= MATCHES_PER_WRITE:
            # Once the index by player outgrows the cache, visiting each of its pages once halves the time.
            index.sort(key=itemgetter(1))
        writing.insert(Participant, participants.FIELDS, index)
        ids += batch_ids
    if matches:
        competition.match_count += len(matches)
        resume_play(competition, [Event(at=max(match.at for match in matches))])
        _owe_look_back(competition, matches)
        writing.refresh_statistics(Event, Participant)
        totals.put_in(competition, ids)
        owe(competition, min(match.at for match in matches), cause)
    return ids


def store_events(competition: Competition, events: Sequence[Event], cause: str) -> None:
    """Save many checked events of any kind and status, whose ids come from `writing.reserve_ids`."""
    writing.insert(Event, ALL_FIELDS, _rows(competition, events))
    participants.index(competition, events, replacing=False)
    note_doubts(competition, events)
    resume_play(competition, events)
    _owe_look_back(competition, (each for each in events if each.is_final_match))
    if events:
        competition.match_count += sum(event.is_final_match for event in events)
        writing.refresh_statistics(Event, Participant)
        totals.put_in(competition, [event.pk for event in events])
        owe(competition, min(event.at for event in events), cause)


def store_changed(competition: Competition, events: Sequence[Event], cause: str) -> None:
    """Save the new statuses of many stored events."""
    for batch in batches(events):
        ids = [event.pk for event in batch]
        competition.match_count -= _final_matches(Event.objects.filter(pk__in=ids))
        competition.match_count += sum(event.is_final_match for event in batch)
        totals.take_out(competition, ids)
        for status in {event.status for event in batch}:
            Event.objects.filter(pk__in=[event.pk for event in batch if event.status == status]).update(status=status)
        totals.put_in(competition, ids)
    if events:
        owe(competition, min(event.at for event in events), cause)


def store_relabelled(competition: Competition, events: Sequence[Event], giver: int, taker: int) -> None:
    """Save copies of stored events that name one player in place of another. The ledger is the caller's to mend."""
    for batch in batches(events):
        ids = [event.pk for event in batch]
        totals.take_out(competition, ids)
        writing.replace(Event, ALL_FIELDS, _rows(competition, batch))
        Participant.objects.filter(event__in=ids, player=giver).update(player=taker)
        totals.put_in(competition, ids)


def postpone(competition: Competition, ids: Sequence[int], until: datetime, cause: str) -> None:
    """Move events to a later moment of the same day."""
    for batch in batches(ids):
        events = Event.objects.filter(pk__in=batch)
        owe(competition, events.earliest("at").at, cause)
        events.update(at=until)
        Participant.objects.filter(event__in=batch).update(at=until)


def remove(competition: Competition, ids: Sequence[int], cause: str) -> None:
    """Take events out of the history as if they had never been entered, along with any reversals of them."""
    times: list[datetime] = []
    for batch in batches(ids):
        reversals = Event.objects.filter(reverses__in=batch).values_list("pk", flat=True)
        events = Event.objects.filter(pk__in=[*batch, *reversals], competition=competition)
        times += events.order_by("at").values_list("at", flat=True)[:1]
        competition.match_count -= _final_matches(events)
        totals.take_out(competition, batch)
        Participant.objects.filter(event__in=events).delete()
        events.update(status=Event.Status.REMOVED)
    if times:
        owe(competition, min(times), cause)


def _rows(competition: Competition, events: Sequence[Event]) -> list[writing.Row]:
    return [(*to_row(each), competition.pk, writing.adapt_time(each.at), each.reason) for each in events]


def _final_matches(events: QuerySet[Event]) -> int:
    return events.filter(kind=Event.Kind.MATCH, status=Event.Status.FINAL).count()


def _owe_look_back(competition: Competition, matches: Iterable[Event | BulkMatch]) -> None:
    """History that arrives in bulk can open fair play cases, but penalises nobody."""
    players = (pk for match in matches for side in match.sides for pk in side.players)
    owe_evaluation(competition, players, cases_only=True)
