"""Which rows have been imported already, and the table that adding or removing many would give."""

import heapq
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence, Set
from datetime import date, datetime
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.formats import date_format

from league.core.models import Competition, Event, Participant, Player
from league.core.queries.calendar import start_of
from league.core.queries.competitions import earlier_seasons, later_seasons
from league.core.queries.history import counted_events, in_order
from league.core.queries.results import result_in_words
from league.core.queries.rows import Row, table_of
from league.core.queries.states import starts_after
from league.core.rules.notation import write_line
from league.core.rules.results import Sides, is_whole_day
from league.core.rules.ruleset import Ruleset
from league.importing.models import Import, unpack
from league.importing.rules.corrections import Corrections
from league.importing.rules.row_matching import Meaning
from league.infra.batches import Progress, batches, reporting
from league.infra.db.reads import CHUNK_SIZE
from ratings import events as engine
from ratings.replay import Labels, apply, apply_as
from ratings.state import States

Timed = tuple[datetime, engine.Event]
# For more, it is quicker to read everything from the first day to the last.
MOST_DAYS_LOOKED_UP = 100


def other_seasons_of(competition: Competition) -> list[Competition]:
    return [*earlier_seasons(competition), *later_seasons(competition)]


def rows_imported_into(seasons: Iterable[Competition]) -> list[tuple[int, ...]]:
    """The fingerprints of each import, the oldest first."""
    imports = Import.objects.filter(competition__in=list(seasons), undone_at=None).order_by("pk")
    return [rows for each in imports for rows in (unpack(each.fingerprints), tuple(each.linked.values())) if rows]


def corrections_in(competitions: Iterable[Competition]) -> Corrections:
    """The answers about bad rows that their imports were given. Of two for one row, the later holds."""
    answers = Import.objects.filter(competition__in=competitions).order_by("pk").values_list("corrections", flat=True)
    return {key: correction for each in answers for key, correction in each.items()}


class Recognition:
    """Compares a file's rows with everything that a competition has imported, starting from their fingerprints."""

    def __init__(self, competition: Competition, fingerprints: Sequence[int]) -> None:
        self.imports = list(competition.imports.filter(undone_at=None).order_by("pk"))
        self.kinds = {each.sheet_id: each.kind for each in self.imports}
        self.kept = {pk for each in self.imports for pk in unpack(each.dropped)}
        """Matches that stay, although their rows have gone."""
        self.sheets: dict[int, dict[int, int]] = {}
        """What each sheet held when it was last imported: fingerprints by event id."""
        for each in self.imports:
            self.sheets.setdefault(each.sheet_id, {}).update(_still_there(each.linked) | each.added)
        self._fingerprints, self._left_out = fingerprints, set[int]()
        ids = {fingerprint: pk for rows in self.sheets.values() for pk, fingerprint in rows.items()}
        known = {index: ids[each] for index, each in enumerate(fingerprints) if each in ids}
        # Without its correction, which anonymising erased, a row can no longer be read.
        erased = {one.fingerprint for each in self.imports for one in each.corrections.values() if one.is_erased}
        self.kept.update(ids[each] for each in erased - set(fingerprints if erased else ()) if each in ids)
        self.start_over(known, [])
        self._worked_out.clear()
        rows = {fingerprints[index] for index in known}
        shared = {sheet: len(rows.intersection(theirs.values())) for sheet, theirs in self.sheets.items()}
        self.overlapping = {sheet for sheet, count in shared.items() if count}
        self.continue_sheets(sheet for sheet in self.overlapping if self._is_mostly(sheet, shared[sheet]))

    def start_over(self, known: dict[int, int], sheets: Iterable[int]) -> None:
        self.known = known
        """Event ids by position."""
        self.sheet_ids = set(sheets)
        """The earlier sheets that this one mostly is."""
        self._also_lost: set[int] = set()
        self._worked_out = set(known)
        self._find_new()

    def continue_sheets(self, sheets: Iterable[int]) -> None:
        self.sheet_ids.update(sheets)

    def leave_out(self, positions: Collection[int]) -> None:
        """Skip another season's rows.

        An earlier sheet that also had such rows counts as this sheet, whatever else differs.
        """
        if positions:
            self.pass_over(positions)
            self.continue_sheets(each.sheet_id for each in self.imports if each.runs_on)

    def pass_over(self, positions: Collection[int]) -> None:
        if positions:
            self._left_out.update(positions)
            self._find_new()

    def add(self, pairs: Mapping[int, int], *, similar: Set[int], kind: str) -> None:
        """Mark more rows as known, matched by meaning.

        `similar` has the matches that other rows may be corrections of.
        """
        self.known |= pairs
        self._worked_out.update(pairs)
        self._find_new()
        claimed, touched = set(self.known.values()), {*pairs.values(), *similar}
        for sheet, rows in self.sheets.items():
            if touched.isdisjoint(rows):
                continue
            found, alike = len(claimed & rows.keys()), similar & rows.keys()
            if not (self._is_mostly(sheet, found) or 2 * (found + len(alike)) > len(rows.keys() - self.kept)):
                continue
            if self.kinds[sheet] == Import.Kind.EXPORT != kind:
                # An export holds more than the sheet ever did, so nothing else is missed.
                self.lose(alike)
            else:
                self.sheet_ids.add(sheet)

    def disown(self, ids: Set[int]) -> None:
        """Treat these matches as gone from the sheet, and their rows as new."""
        if ids:
            self.known = {index: pk for index, pk in self.known.items() if pk not in ids}
            self._worked_out &= self.known.keys()
            self._find_new()
            self.lose(ids)

    def lose(self, ids: Iterable[int]) -> None:
        """Treat some of the missing matches as gone from this sheet."""
        self._also_lost.update(ids)

    @property
    def continued(self) -> int | None:
        return max(self.sheet_ids, default=None)

    @property
    def lost(self) -> list[int]:
        """The ids of events whose rows were in earlier versions of this sheet, but are not in this one."""
        return sorted((self._unclaimed(self.sheet_ids) | self._also_lost) - self.kept)

    @property
    def missing(self) -> list[int]:
        """Like `lost`, but for every earlier sheet, related to this one or not."""
        return sorted(self._unclaimed(self.sheets) - self.kept)

    @property
    def last_kept(self) -> list[int]:
        """The matches that the organiser kept, if that was their latest answer about this sheet's changed rows."""
        for each in reversed(self.imports):
            if each.sheet_id in self.sheet_ids and (each.dropped or each.replaced.exists()):
                return sorted(self._unclaimed(self.sheets).intersection(unpack(each.dropped)))
        return []

    @property
    def links(self) -> dict[int, int]:
        """Fingerprints by event id, for the known rows that their fingerprints alone would not find again."""
        recorded = self.sheets[self.continued] if self.continued else {}
        rows = ((self.known[index], self._fingerprints[index]) for index in sorted(self._worked_out))
        return {pk: row for pk, row in rows if recorded.get(pk) != row}

    def matches_from(self, kind: str) -> list[int]:
        return [pk for each in self.imports if each.kind == kind for pk in unpack(each.event_ids)]

    def _find_new(self) -> None:
        self.new: Sequence[int] = range(len(self._fingerprints))
        """The positions of the other rows."""
        if self.known or self._left_out:
            self.new = [index for index in self.new if index not in self.known and index not in self._left_out]

    def _unclaimed(self, sheets: Iterable[int]) -> set[int]:
        return set[int]().union(*map(self.sheets.__getitem__, sheets)).difference(self.known.values())

    def _is_mostly(self, sheet: int, found: int) -> bool:
        """Whether most of either sheet is in the other. A sheet may have doubled since, or lost half its rows."""
        missing = max(0, len(self.sheets[sheet].keys() - self.kept) - found)
        return found > min(missing, len(self._fingerprints) - found)


def _still_there(rows: dict[int, int]) -> dict[int, int]:
    """Keep only matches that still exist. An import does not own those that it only linked to, so they may be gone."""
    stored = Event.objects.exclude(status=Event.Status.REMOVED).values_list("pk", flat=True)
    there = {pk for batch in batches(list(rows)) for pk in stored.filter(pk__in=batch)}
    return {pk: fingerprint for pk, fingerprint in rows.items() if pk in there}


class Stored(NamedTuple):
    """A match with a result, as a row is compared with it."""

    meaning: Meaning
    latest_day: int
    status: str
    outcome: int

    def without_day(self) -> "Stored":
        return self._replace(meaning=Meaning(self.meaning.sides))


def matches_on(competition: Competition, days: Collection[int], *, without: Container[int]) -> dict[int, Stored]:
    ordered = sorted(days)
    spans = [(day, day) for day in ordered] if len(days) <= MOST_DAYS_LOOKED_UP else [(ordered[0], ordered[-1])]
    # The index is by time. A day either side allows for a change of the site's time zone.
    lookups = (
        competition.events.filter(at__range=(_start(first - 1), _start(last + 2)), day__range=(first, last))
        for first, last in spans
    )
    return {pk: each for pk, each in _results(lookups, without).items() if each.latest_day in days}


def matches_of(competition: Competition, players: Sequence[int], *, without: Container[int]) -> dict[int, Stored]:
    theirs = (Participant.objects.filter(competition=competition, player__in=batch) for batch in batches(players))
    return _results((Event.objects.filter(pk__in=each.values("event")) for each in theirs), without)


def matches_with_ids(ids: Sequence[int]) -> dict[int, Stored]:
    return _results(Event.objects.filter(pk__in=batch) for batch in batches(ids))


def sides_of_matches(ids: Sequence[int]) -> dict[int, Sides]:
    lookups = (Event.objects.filter(pk__in=batch).values_list("pk", "sides") for batch in batches(ids))
    return {pk: sides for each in lookups for pk, sides in each}


def describe_matches(ids: Sequence[int]) -> dict[int, str]:
    events = Event.objects.filter(pk__in=ids).select_related("competition").order_by("at", "pk")
    players = Player.objects.in_bulk([pk for event in events for pk in event.player_ids])
    lines = {}
    for event in events:
        sides = [" + ".join(players[pk].name for pk in side.players if pk in players) for side in event.sides]
        scoring = event.competition.ruleset.scoring
        score = write_line(event.sides, scoring)
        words = [" – ".join(sides), score]
        if not score:
            words = [result_in_words(event.sides, players, scoring, scheduled=event.status == Event.Status.SCHEDULED)]
        status = "" if event.status == Event.Status.FINAL else event.get_status_display().lower()
        lines[event.pk] = ", ".join(filter(None, [date_format(event.played_on), *words, status]))
    return lines


def _results(lookups: Iterable[QuerySet[Event]], without: Container[int] = ()) -> dict[int, Stored]:
    """In the order of play. Status and kind are tested here, so that they tempt no database to use their indexes."""
    columns = ("at", "pk", "kind", "status", "day", "sides", "outcome")
    rows = (row for each in lookups for row in each.values_list(*columns).iterator(CHUNK_SIZE) if row[1] not in without)
    return {
        pk: Stored(Meaning(sides, day, _time(at)), day, status, outcome)
        for at, pk, kind, status, day, sides, outcome in sorted(rows, key=itemgetter(0, 1))
        if kind == Event.Kind.MATCH and status not in (Event.Status.SCHEDULED, Event.Status.REMOVED)
    }


def _time(at: datetime) -> datetime | None:
    return None if is_whole_day(at.astimezone(timezone.get_default_timezone())) else at.replace(microsecond=0)


def _start(day: int) -> datetime:
    return start_of(date.fromordinal(day))


def table_after(
    competition: Competition,
    ruleset: Ruleset,
    *,
    added: Iterable[Timed] = (),
    removed: Collection[int] = (),
    moved: Mapping[int, datetime] | None = None,
    corrected: Mapping[int, Sides] | None = None,
    starts: Mapping[int, int | None] | None = None,
    unsaved: Iterable[Player] = (),
    former_ids: Labels | None = None,
    progress: Progress | None = None,
    expected: int = 0,
) -> list[Row]:
    """A full replay that stores nothing. `added` is in time order, and holds about `expected` events."""
    moved, removed = moved or {}, set(removed)
    kept = (
        (at, event)
        for at, event in _stored(competition, ruleset)
        if not (event.id in removed or event.id in moved or getattr(event, "match", None) in removed)
    )
    later = (
        [(moved[event.id], event) for _at, event in _stored(competition, ruleset) if event.id in moved] if moved else []
    )
    history = heapq.merge(kept, sorted(later, key=_position), added, key=_position)

    events: Iterable[engine.Event] = map(itemgetter(1), history)
    if corrected:
        events = (_corrected(event, corrected) for event in events)
    if progress:
        events = reporting(events, competition.match_count + expected, progress)
    system, advance = ruleset.engine, partial(apply_as, former_ids) if former_ids else apply
    states = States(system.base, starts_after(competition, starts or {}))
    for event in events:
        advance(system, event, states)
    return table_of(competition, states, ruleset=ruleset, unsaved=unsaved)


def _corrected(event: engine.Event, sides: Mapping[int, Sides]) -> engine.Event:
    return event._replace(sides=sides[event.id]) if isinstance(event, engine.Match) and event.id in sides else event


def _stored(competition: Competition, ruleset: Ruleset) -> Iterator[Timed]:
    times = in_order(competition).filter(status__in=Event.COUNTED).values_list("at", flat=True)
    return zip(times.iterator(CHUNK_SIZE), counted_events(competition, ruleset), strict=True)


def _position(timed: Timed) -> tuple[datetime, int]:
    return timed[0], timed[1].id
