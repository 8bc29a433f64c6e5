"""Storing events. These keep the participant index, counts, totals and ratings in step, and need the lock.

A single event is rated on the spot if nothing comes after it. Events stored in bulk are left to a recalculation.
"""

from array import array
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from itertools import chain
from operator import attrgetter, itemgetter
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext_noop

from league.core import hooks
from league.core.models import Competition, Event, Participant, ScoreDoubt
from league.core.queries.calendar import day_of
from league.core.queries.cascade import Cascade
from league.core.queries.history import for_engine
from league.core.queries.states import Lineup, lineup_at
from league.core.rules.results import contradicts_score
from league.core.services import ledger
from league.core.services.recalculation import schedule_recalculation
from league.infra.batches import batches
from league.infra.db import instances, writes
from league.infra.db.staging import Stage
from league.infra.models import to_json, to_packed
from ratings import ENGINE_VERSION
from ratings.events import Side
from ratings.replay import apply
from ratings.state import Entry

MATCH_FIELDS = ("id", "competition", "kind", "status", "at", "day", "outcome", "sides")
ALL_FIELDS = (*MATCH_FIELDS, "statistics", "amount", "reverses", "reason", "origin", "source")
PLAYED = (*Event.RESULTS, Event.Kind.QUEUE_DAY)
# Enough to amortise a round trip, and few enough that a million matches are never all in memory twice.
MATCHES_PER_WRITE = 50_000


def store(
    competition: Competition, event: Event, cause: str, was: Event | None = None, lineup: Lineup | None = None
) -> Sequence[Entry]:
    """Save a new event, or a changed copy of `was`, and return its ledger entries if it was rated on the spot.

    Pass `lineup` if it has been read already.
    """
    if lineup and (freezes := freezes_before(competition, lineup, event.at)):
        store_freezes(competition, freezes)
        lineup = None
    if was and was.is_final_match:
        hooks.before_events_change(competition, [was.pk])
    instances.save(event)
    if event.is_final_match:
        hooks.after_events_change(competition, [event.pk])
    resume_play(competition, [event])
    if was is None or (was.at, was.sides) != (event.at, event.sides):
        ledger.index(competition, [event], replacing=was is not None)
    competition.match_count += event.is_final_match - bool(was and was.is_final_match)

    entries: Sequence[Entry] | None = None
    if was and was.counts:
        schedule_recalculation(competition, min(was.at, event.at), cause)
    elif event.counts and (entries := _rate_at_once(competition, event, lineup)) is None:
        schedule_recalculation(competition, event.at, cause)
    if event.is_final_match:
        hooks.results_stored(competition, [event], in_bulk=False)
    return entries or ()


def freezes_before(competition: Competition, lineup: Lineup, moment: datetime) -> list[Event]:
    return list(chain(*hooks.freezes_before(competition, lineup, moment)))


def store_freezes(competition: Competition, changes: Sequence[Event]) -> None:
    for event in changes:
        store(competition, event, gettext_noop("Fair play"), Event.objects.get(pk=event.pk) if event.pk else None)


def resume_play(competition: Competition, events: Iterable[Event]) -> None:
    """A reopened season's clock runs again once someone plays or queues after it had finished."""
    played = (each.at for each in events if each.kind in PLAYED)
    if (paused := competition.paused_at) and any(at > paused for at in played):
        competition.paused_at = None


def _rate_at_once(competition: Competition, event: Event, lineup: Lineup | None) -> Sequence[Entry] | None:
    if not competition.is_rated or competition.recalculating or competition.engine_version != ENGINE_VERSION:
        return None
    lineup = lineup or lineup_at(competition, event.player_ids, event.at, event.number)
    if lineup.has_later_events:
        return None
    ruleset = competition.ruleset
    entries = apply(ruleset.engine, for_engine(event, ruleset), lineup.states)
    cascade = Cascade(ruleset, states=lineup.states, ledger=[(event.pk, to_packed(entries))])
    ledger.publish(competition, cascade, retired={pk for pk, player in lineup.players.items() if player.retired})
    return entries


class BulkMatch(NamedTuple):
    at: datetime
    sides: Sequence[Side]
    outcome: int


class Intake:
    """Many new, checked events. Writing their rows needs no lock if it is staged, and `count` then takes them in."""

    def __init__(self, competition: Competition, stage: Stage | None = None) -> None:
        self._competition, self._stage = competition, stage or Stage()
        self.ids = array("q")
        self._match_count = 0
        self._results: dict[int, Event | BulkMatch] = {}
        self._marks: list[Event] = []
        """Of each batch, the earliest event and the latest that was played."""
        self.suspects: list[Event] = []
        """Those that may contradict their scores."""

    def reserve_ids(self, count: int) -> Sequence[int]:
        return self._stage.reserve_ids(Event, count)

    def write_matches(self, matches: Sequence[BulkMatch]) -> None:
        """Final ones. Those at the same time keep their order."""
        ids, key = self.reserve_ids(len(matches)), self._competition.pk
        adapt, moment, stored_at, day = writes.time_adapter(), None, None, 0
        events: list[writes.Row] = []
        index = []
        for pk, (at, sides, outcome) in zip(ids, matches, strict=True):
            if at is not moment:
                moment, stored_at, day = at, adapt(at), day_of(at)
            events.append((pk, key, "match", "final", stored_at, day, outcome, to_json(sides)))
            index += ledger.rows_of(pk, key, stored_at, sides)
        self._write(ids, MATCH_FIELDS, events, index, matches)
        times = [match.at for match in matches]
        self._marks += Event(at=min(times)), Event(at=max(times))

    def write_events(self, events: Sequence[Event]) -> None:
        """Of any kind and status. Their ids must have been reserved."""
        key, scoring = self._competition.pk, self._competition.next_rules.scoring
        index = [row for each in events for row in ledger.rows_of(each.pk, key, writes.adapt_time(each.at), each.sides)]
        results = [event for event in events if event.is_final_match]
        self._write([each.pk for each in events], ALL_FIELDS, _rows(self._competition, events), index, results)
        in_order = sorted(events, key=attrgetter("at"))
        self._marks += in_order[:1] + [each for each in in_order if each.kind in PLAYED][-1:]
        self.suspects += [each for each in events if contradicts_score(each.sides, scoring)]

    def count(self, competition: Competition, cause: str) -> None:
        """Call under the lock, once the rows are in their tables."""
        if self.ids:
            competition.match_count += self._match_count
            note_doubts(competition, self.suspects)
            resume_play(competition, self._marks)
            hooks.results_stored(competition, list(self._results.values()), in_bulk=True)
            hooks.after_events_change(competition, self.ids)
            schedule_recalculation(competition, min(each.at for each in self._marks), cause)

    def _write(
        self,
        ids: Sequence[int],
        fields: Sequence[str],
        events: Sequence[writes.Row],
        index: list[writes.Row],
        results: Sequence[Event | BulkMatch],
    ) -> None:
        self._stage.write(events, partial(writes.insert, Event, fields), Event)
        # In player order, each page of the index is written only once.
        index.sort(key=itemgetter(1))
        self._stage.write(index, partial(writes.insert, Participant, ledger.FIELDS), Participant)
        self.ids.extend(ids)
        if self._competition.is_rated:
            self._results |= {player: each for each in results for side in each.sides for player in side.players}
        else:
            self._results |= enumerate(results, self._match_count)
        self._match_count += len(results)


def store_matches(competition: Competition, matches: Sequence[BulkMatch], cause: str) -> list[int]:
    """Save many checked, final matches. Those at the same time keep their order. Returns their ids."""
    intake = Intake(competition)
    for batch in batches(matches, MATCHES_PER_WRITE):
        intake.write_matches(batch)
    if matches:
        writes.refresh_statistics(Event, Participant)
    intake.count(competition, cause)
    return intake.ids.tolist()


def store_events(competition: Competition, events: Sequence[Event], cause: str) -> None:
    """Save many checked events of any kind and status, whose ids come from `writes.reserve_ids`."""
    if events:
        intake = Intake(competition)
        intake.write_events(events)
        writes.refresh_statistics(Event, Participant)
        intake.count(competition, cause)


def store_together(competition: Competition, changes: Sequence[tuple[Event | None, Event]], cause: str) -> None:
    """`store` for many events that are not matches, each with what it was unless it is new."""
    new = [event for was, event in changes if was is None]
    for event, pk in zip(new, writes.reserve_ids(Event, len(new)), strict=True):
        event.pk = pk
    store_events(competition, new, cause)
    for batch in batches([(was, event) for was, event in changes if was]):
        events = [event for _was, event in batch]
        writes.replace(Event, ALL_FIELDS, _rows(competition, events))
        ledger.index(competition, events, replacing=True)
        schedule_recalculation(competition, min(min(was.at, event.at) for was, event in batch), cause)


def store_changed(competition: Competition, events: Sequence[Event], cause: str) -> None:
    """Save the new statuses of many stored events."""
    for batch in batches(events):
        ids = [event.pk for event in batch]
        competition.match_count -= _final_matches(Event.objects.filter(pk__in=ids))
        competition.match_count += sum(event.is_final_match for event in batch)
        hooks.before_events_change(competition, ids)
        for status in {event.status for event in batch}:
            Event.objects.filter(pk__in=[event.pk for event in batch if event.status == status]).update(status=status)
        hooks.after_events_change(competition, ids)
    if events:
        schedule_recalculation(competition, min(event.at for event in events), cause)


def store_corrected(competition: Competition, events: Sequence[Event], cause: str) -> None:
    """Save the new places, scores and details of many stored matches, whose players are as they were."""
    for batch in batches(events):
        ids = [event.pk for event in batch]
        hooks.before_events_change(competition, ids)
        writes.replace(Event, ALL_FIELDS, _rows(competition, batch))
        ScoreDoubt.objects.filter(event__in=ids).delete()
        hooks.after_events_change(competition, ids)
    if events:
        note_doubts(competition, events)
        hooks.results_stored(competition, [event for event in events if event.is_final_match], in_bulk=True)
        schedule_recalculation(competition, min(event.at for event in events), cause)


def postpone(competition: Competition, ids: Sequence[int], until: datetime, cause: str) -> None:
    """Move events to a later moment of the same day."""
    for batch in batches(ids):
        events = Event.objects.filter(pk__in=batch)
        schedule_recalculation(competition, events.earliest("at").at, cause)
        hooks.before_events_change(competition, batch)
        events.update(at=until)
        Participant.objects.filter(event__in=batch).update(at=until)
        hooks.after_events_change(competition, batch)


def remove(competition: Competition, ids: Sequence[int], cause: str) -> None:
    """Take events out of the history as if they had never been entered, along with any reversals of them."""
    times: list[datetime] = []
    for batch in batches(ids):
        reversals = Event.objects.filter(reverses__in=batch).values_list("pk", flat=True)
        events = Event.objects.filter(pk__in=[*batch, *reversals], competition=competition)
        times += events.order_by("at").values_list("at", flat=True)[:1]
        competition.match_count -= _final_matches(events)
        hooks.before_events_change(competition, batch)
        Participant.objects.filter(event__in=events).delete()
        events.update(status=Event.Status.REMOVED)
    if times:
        schedule_recalculation(competition, min(times), cause)


class Removal:
    """`remove` for very many events of a ladder. Their rows are changed on a stage, and `count` takes them out."""

    def __init__(self, competition: Competition, ids: Sequence[int], stage: Stage) -> None:
        self._times: list[datetime] = []
        is_removed = Exists(Event.objects.filter(pk=OuterRef("event"), status=Event.Status.REMOVED))
        for batch in batches(sorted(ids), 2 * MATCHES_PER_WRITE):
            stage.write(batch, self._mark, Event)
            theirs = Participant.objects.filter(event__gte=batch[0], event__lte=batch[-1])
            # In player order, each page of the index is written only once. Repeats measure the work.
            players = sorted(theirs.values_list("player", flat=True))
            stage.write(players, partial(_unlist, theirs.filter(is_removed, competition=competition)), Participant)

    def count(self, competition: Competition, ids: Sequence[int], cause: str) -> None:
        """Call under the lock, once the stage is published. `ids` are those that are to go by now."""
        events, wanted = competition.events, set(ids)
        # An event that was changed meanwhile is back as it was saved.
        there = events.filter(pk__range=(min(ids, default=0), max(ids, default=0))).exclude(status=Event.Status.REMOVED)
        reversed_ids = Event.objects.filter(reverses__isnull=False).values_list("reverses", flat=True)
        remove(competition, sorted(wanted.intersection([*there.values_list("pk", flat=True), *reversed_ids])), cause)
        # Each of these three is counted from an index alone.
        others = events.exclude(kind=Event.Kind.MATCH).filter(status=Event.Status.FINAL)
        competition.match_count = events.count() - events.exclude(status=Event.Status.FINAL).count() - others.count()
        if self._times:
            schedule_recalculation(competition, min(self._times), cause)

    def _mark(self, ids: Sequence[int]) -> None:
        for batch in batches(ids):
            events = Event.objects.filter(pk__in=batch)
            self._times += events.order_by("at").values_list("at", flat=True)[:1]
            events.update(status=Event.Status.REMOVED)


def _unlist(participants: QuerySet[Participant], players: Sequence[int]) -> None:
    for batch in batches(sorted(set(players))):
        participants.filter(player__in=batch).delete()


def _rows(competition: Competition, events: Sequence[Event]) -> list[writes.Row]:
    return [
        (
            each.pk, competition.pk, each.kind, each.status, writes.adapt_time(each.at), each.day, each.outcome_id,
            to_json(each.sides), to_json(each.statistics) if each.statistics else None,
            each.amount, each.reverses, each.reason, each.origin, each.source,
        )
        for each in events
    ]  # fmt: skip


def _final_matches(events: QuerySet[Event]) -> int:
    return events.filter(kind=Event.Kind.MATCH, status=Event.Status.FINAL).count()


def note_doubts(competition: Competition, events: Iterable[Event]) -> None:
    """List the results that contradict their scores, until somebody says that both are right."""
    rules = competition.next_rules
    retirements = {outcome.id for outcome in rules.outcomes if outcome.is_retirement}
    doubts = [
        ScoreDoubt(event_id=each.pk, competition=competition)
        for each in events
        if contradicts_score(each.sides, rules.scoring)
        and each.kind == Event.Kind.MATCH
        and each.outcome_id not in retirements
    ]
    if doubts:
        ScoreDoubt.objects.bulk_create(doubts, ignore_conflicts=True)
