"""Handing one player's part in a season to another: an open season is recalculated, a finished one relabelled."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Min

from league.core import hooks
from league.core.models import Competition, Event, FormerId, LedgerRow, Participant, Player
from league.core.models.jobs import BEGINNING
from league.core.queries.history import decode_sides, decode_statistics
from league.core.queries.previews import Change
from league.core.queries.states import starts_after
from league.core.services.locks import locked
from league.core.services.recalculation import schedule_recalculation
from league.infra.batches import batches
from league.infra.db import writes
from league.infra.db.reads import raw_rows
from league.infra.models import to_json, to_packed
from league.merging.queries import MovingEvent
from league.tournaments.queries.state import ChangeWithRulings
from ratings.replay import relabel_entries, relabel_keys, relabel_sides


@dataclass
class Handover:
    competition: Competition
    giver: Player
    taker: Player
    events: list[MovingEvent] = field(default_factory=list)
    starts: Mapping[int, int | None] = field(default_factory=dict)
    """The starting ratings that would differ. `None` takes one away."""
    takes_place: bool = False
    """Whether the giver's place in a draw goes too, with what has been ruled about it."""
    kept_rulings: Collection[int] = ()
    """Those that stay with the giver."""

    @property
    def match_count(self) -> int:
        return sum(event.kind in Event.RESULTS for event in self.events)

    @property
    def takes_start(self) -> bool:
        return self.taker.pk in self.starts

    def change(self) -> Change:
        starts = starts_after(self.competition, self.starts) if self.starts else None
        rulings, labels = list(self.competition.rulings.order_by("at", "pk")), {self.giver.pk: self.taker.pk}
        for each in rulings:
            if each.player_id == self.giver.pk and each.pk not in self.kept_rulings:
                each.player_id = self.taker.pk
        events = list(Event.objects.in_bulk([each.pk for each in self.events]).values())
        for event in events:
            event.sides = relabel_sides(event.sides, labels)
            event.statistics = event.statistics and relabel_keys(event.statistics, labels)
        return ChangeWithRulings(self.competition, events, starts=starts, rulings=rulings, relabelled=labels)


def handovers(
    giver: Player, taker: Player, events: Iterable[MovingEvent], starts: Mapping[int, Mapping[int, int | None]]
) -> list[Handover]:
    """`starts` is by competition."""
    by_competition = defaultdict(list)
    for event in events:
        by_competition[event.competition_id].append(event)
    return [
        Handover(competition, giver, taker, by_competition[competition.pk], starts.get(competition.pk, {}))
        for competition in Competition.objects.filter(pk__in={*by_competition, *starts}).order_by("pk")
    ]


def hand_over(handover: Handover, cause: str) -> None:
    """Move a player's events to another player. Starting ratings are moved separately, with their other rows."""
    with locked(handover.competition) as competition:
        since = _relabel_events(competition, handover)
        if competition.is_finished or handover.takes_place:
            for rows in competition.entrants, competition.rulings, competition.final_places:
                rows.filter(player=handover.giver).update(player=handover.taker)
        if competition.is_finished:
            _relabel_numbers(competition, handover)
        elif handover.starts and competition.events.exists():
            schedule_recalculation(competition, BEGINNING, cause)
        elif since:
            schedule_recalculation(competition, since, cause)


def _relabel_events(competition: Competition, handover: Handover) -> datetime | None:
    """Returns the time of the earliest. Only the columns that name players are written, which spares the indexes."""
    giver, taker, times = handover.giver.pk, handover.taker.pk, []
    labels = {giver: taker}
    for ids in batches(sorted(event.pk for event in handover.events)):
        hooks.before_events_change(competition, ids)
        events = Event.objects.filter(pk__in=ids)
        times.append(events.aggregate(first=Min("at"))["first"])
        rows = [
            (
                to_json(relabel_sides(decode_sides(sides), labels)),
                statistics and to_json(relabel_keys(decode_statistics(statistics), labels)),
                pk,
            )
            for pk, sides, statistics in raw_rows(events.values_list("pk", "sides", "statistics"))
        ]
        writes.update(Event, ("sides", "statistics"), rows)
        Participant.objects.filter(event__in=ids, player=giver).update(player=taker)
        hooks.after_events_change(competition, ids)
    return min(times, default=None)


def _relabel_numbers(competition: Competition, handover: Handover) -> None:
    """Give all of the giver's stored numbers to the taker, who must have none in this season."""
    giver, taker = handover.giver.pk, handover.taker.pk
    for batch in batches(handover.events):
        stored = LedgerRow.objects.filter(pk__in=[event.pk for event in batch])
        rows = [(row.pk, to_packed(relabel_entries(row.entries, {giver: taker}))) for row in stored]
        writes.replace(LedgerRow, ("event", "entries"), rows)
    competition.standings.filter(player=giver).update(player=taker)

    former = competition.former_ids.filter(player=giver)
    rated_as = former.values_list("rated_as", flat=True).first() or giver
    former.delete()
    if rated_as != taker:
        FormerId.objects.create(competition=competition, player_id=taker, rated_as=rated_as)
