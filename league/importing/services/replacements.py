"""The events that an import removes, and the copies from which undoing it brings them back as they were."""

from collections import defaultdict
from collections.abc import Sequence, Set

from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core.models import Competition, Event
from league.core.queries.competitions import offered_outcomes
from league.core.services import history
from league.core.services.fixtures import delete_scheduled
from league.importing.models import Import, ReplacedEvent, ReplacedPlayer, pack, unpack
from league.importing.queries.imports import Recognition
from league.infra.batches import batches
from league.tournaments.models import Fixture
from league.tournaments.services.upkeep import reconcile
from ratings.errors import Refused
from ratings.replay import relabel_keys, relabel_sides

COPIED = ("id", "kind", "status", "at", "day", "sides", "outcome_id", "statistics", "amount", "reason", "reverses")


def copy_lost(recognition: Recognition, ids: Set[int]) -> list[ReplacedEvent]:
    """Make unsaved copies of the events and of any reversals of them. Call it before they are removed."""
    if not ids:
        return []
    fingerprints = {pk: row for rows in recognition.sheets.values() for pk, row in rows.items() if pk in ids}
    origins = {}
    for each in recognition.imports:
        for pk in ids & (added := each.added).keys():
            origins[pk], fingerprints[pk] = each, added[pk]
    stored = Event.objects.exclude(status=Event.Status.REMOVED)
    events = stored.values(*COPIED, round=F("fixture__round"), starts_at=F("fixture__starts_at"))
    copies = {}
    for batch in batches(list(fingerprints)):
        for facts in [*events.filter(pk__in=batch), *events.filter(reverses__in=batch)]:
            row = facts["id"] if facts["id"] in fingerprints else facts["reverses"]
            copies[facts["id"]] = ReplacedEvent(origin=origins.get(row), fingerprint=fingerprints[row], **facts)
    return list(copies.values())


def remove(competition: Competition, imports: Sequence[Import], ids: Set[int]) -> None:
    """Take these events out of the history, and out of the imports that added them. Call under the lock."""
    history.remove(competition, sorted(ids), gettext_noop("Import"))
    for each in imports if ids else ():
        if not ids.isdisjoint(rows := each.added):
            left = {pk: fingerprint for pk, fingerprint in rows.items() if pk not in ids}
            each.fingerprints, each.event_ids, each.size = pack(list(left.values())), pack(list(left)), len(left)
            each.save(update_fields=["fingerprints", "event_ids", "size"])


def set_aside(copies: list[ReplacedEvent], source: Import) -> None:
    for copy in copies:
        copy.source = source
    ReplacedEvent.objects.bulk_create(copies)
    ReplacedPlayer.objects.bulk_create(
        ReplacedPlayer(event=copy, player_id=pk, listed_as=pk)
        for copy in copies
        for side in copy.sides
        for pk in side.players
    )


class Return:
    """What undoing an import brings back: all that it replaced, but for rows that a later one has added again."""

    def __init__(self, record: Import) -> None:
        self.record = record
        copies = list(self.record.replaced.order_by("at", "pk").prefetch_related("players"))
        known = self._rows_of_other_imports() if copies else set()
        self._copies = [copy for copy in copies if copy.fingerprint not in known]
        self.events = [self._event(copy) for copy in self._copies]

    def carry_out(self, competition: Competition) -> None:
        """Call under the lock, with no recalculation owed from before: it would delete these ids."""
        if self.events:
            history.store_events(competition, self.events, gettext_noop("Import undone"))
        if self.events and competition.is_tournament:
            self._take_fixtures(competition)
        rows: defaultdict[int | None, dict[int, int]] = defaultdict(dict)
        for copy in self._copies:
            rows[copy.origin_id].setdefault(copy.fingerprint, copy.pk)  # A match comes before its reversal.
        for origin in Import.objects.filter(pk__in=rows.keys() - {None}):
            origin.fingerprints = pack([*unpack(origin.fingerprints), *rows[origin.pk]])
            origin.event_ids = pack([*unpack(origin.event_ids), *rows[origin.pk].values()])
            origin.size += len(rows[origin.pk])
            origin.save()
        self.record.replaced.all().delete()
        self.record.lost.all().delete()

    def _rows_of_other_imports(self) -> set[int]:
        """Rows that other imports hold. An equal row in a different dateless sheet is a different match."""
        record, rows = self.record, set[int]()
        for each in record.competition.imports.filter(undone_at=None).exclude(pk=record.pk):
            if each.kind != Import.Kind.DATELESS or each.sheet_id == record.sheet_id:
                rows.update(unpack(each.fingerprints))
        return rows

    def _take_fixtures(self, competition: Competition) -> None:
        reconcile(competition)  # The import's own results give theirs back first.
        for copy, event in zip(self._copies, self.events, strict=True):
            if copy.round is None:
                continue
            if copy.round:
                waiting = Event.objects.filter(
                    fixture__round=copy.round, competition=competition, status=Event.Status.SCHEDULED
                )
                same = [each.pk for each in waiting if set(each.player_ids) == set(event.player_ids)]
                if not same:
                    raise Refused(_("A fixture whose result this import replaced has another now. Void that first."))
                delete_scheduled(same[:1])
            Fixture.objects.create(competition=competition, event=event, round=copy.round, starts_at=copy.starts_at)

    def _event(self, copy: ReplacedEvent) -> Event:
        event = Event(competition=self.record.competition, **{name: getattr(copy, name) for name in COPIED})
        labels = {each.listed_as: each.player_id for each in copy.players.all()}
        if len(set(labels.values())) < len(labels):
            raise Refused(_("Two players of a match that this import replaced have been merged. Undo that first."))
        event.sides = relabel_sides(event.sides, labels)
        event.statistics = event.statistics and relabel_keys(event.statistics, labels)
        outcomes = self.record.competition.ruleset.outcomes
        if event.outcome_id and event.outcome_id not in {outcome.id for outcome in outcomes}:
            event.outcome_id = offered_outcomes(self.record.competition)[0].id
        return event
