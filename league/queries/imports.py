"""Which rows have been imported already, and the table that adding or removing many would give."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from operator import itemgetter

from league.db.reading import CHUNK_SIZE
from league.models import Competition, Event, Import, Player
from league.models.imports import unpack
from league.queries.history import counted_events, in_order
from league.queries.rows import Row, table_of
from league.queries.states import starts_after
from league.rules.progress import Progress, reporting
from league.rules.ruleset import Ruleset
from ratings import events as engine
from ratings.replay import replay
from ratings.state import States

Timed = tuple[datetime, engine.Event]


def earlier_seasons(competition: Competition) -> Iterator[Competition]:
    """The latest first."""
    while competition.predecessor:
        yield (competition := competition.predecessor)


def later_seasons(competition: Competition) -> Iterator[Competition]:
    for successor in competition.successors.all():
        yield successor
        yield from later_seasons(successor)


def rows_imported_into(seasons: Iterable[Competition]) -> list[tuple[int, ...]]:
    """The fingerprints of each import, the oldest first."""
    imports = Import.objects.filter(competition__in=list(seasons), undone_at=None).order_by("pk")
    return [unpack(each) for each in imports.values_list("fingerprints", flat=True)]


class Recognition:
    """A file's rows, by fingerprint, against all that a competition has imported."""

    def __init__(self, competition: Competition, fingerprints: Sequence[int]) -> None:
        self.imports = list(competition.imports.filter(undone_at=None).order_by("pk"))
        self._rows = set(fingerprints) if self.imports else set()
        self.event_ids: dict[int, int] = {}
        """Of the file's known rows."""
        self._missing: dict[int, dict[int, int]] = {}
        found: dict[int, int] = {}
        for each in self.imports:
            before, dropped = len(self.event_ids), set(unpack(each.dropped))
            missing = self._missing.setdefault(each.sheet_id, {})
            for fingerprint, event_id in zip(unpack(each.fingerprints), unpack(each.event_ids), strict=True):
                if fingerprint in self._rows:
                    self.event_ids[fingerprint] = event_id
                elif fingerprint not in dropped:
                    missing[fingerprint] = event_id
            found[each.sheet_id] = found.get(each.sheet_id, 0) + len(self.event_ids) - before
        # Either way round: a sheet may have doubled since, or lost half its rows.
        self.sheet_ids = [
            sheet for sheet, count in found.items() if count > min(len(self._missing[sheet]), len(self._rows) - count)
        ]
        """The earlier sheets that this one mostly is."""
        self.new: Sequence[int] = range(len(fingerprints))
        """The positions of the other rows."""
        if self.event_ids:
            self.new = [index for index, each in enumerate(fingerprints) if each not in self.event_ids]

    def leave_out(self, positions: Collection[int]) -> None:
        """Pass over another season's rows. A sheet that had such rows too is this one, however little else is."""
        if positions:
            self.new = [index for index in self.new if index not in positions]
            self.sheet_ids = sorted({*self.sheet_ids, *(each.sheet_id for each in self.imports if each.runs_on)})

    @cached_property
    def lost(self) -> dict[int, int]:
        """Event ids by fingerprint, for rows that those sheets had and this one has not."""
        return {key: pk for sheet in self.sheet_ids for key, pk in self._missing[sheet].items()}

    @property
    def missing(self) -> dict[int, int]:
        """The same for every earlier sheet, related or not."""
        return {key: pk for rows in self._missing.values() for key, pk in rows.items()}

    def lose(self, ids: Collection[int]) -> None:
        """Count some of the missing as lost."""
        self.lost |= {key: pk for key, pk in self.missing.items() if pk in ids}


def table_after(
    competition: Competition,
    ruleset: Ruleset,
    *,
    added: Iterable[Timed] = (),
    removed: Collection[int] = (),
    moved: Mapping[int, datetime] | None = None,
    starts: Mapping[int, int | None] | None = None,
    unsaved: Iterable[Player] = (),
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
    if progress:
        events = reporting(events, competition.match_count + expected, progress)
    states = replay(ruleset.engine, events, States(ruleset.engine.base, starts_after(competition, starts or {})))
    return table_of(competition, states, ruleset=ruleset, unsaved=unsaved)


def _stored(competition: Competition, ruleset: Ruleset) -> Iterator[Timed]:
    times = in_order(competition).filter(status__in=Event.COUNTED).values_list("at", flat=True)
    return zip(times.iterator(CHUNK_SIZE), counted_events(competition, ruleset), strict=True)


def _position(timed: Timed) -> tuple[datetime, int]:
    return timed[0], timed[1].id
