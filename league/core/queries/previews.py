"""What a change would do, worked out by the same code that will later do it."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from django.db.models import Min, QuerySet
from django.utils import timezone

from league.core import hooks
from league.core.models import Competition, Event, Player
from league.core.models.jobs import BEGINNING
from league.core.queries.cascade import MOST_EVENTS_IN_A_REQUEST, Fold, is_long_way_back
from league.core.queries.history import for_engine, ids_of
from league.core.queries.kinds import kind_of
from league.core.queries.links import Links, relinks_into, require_unfinished_seasons
from league.core.queries.moves import ChangedStandings, compare_tables
from league.core.queries.new_rules import check_matches_fit
from league.core.queries.rows import Row, table_of
from league.core.queries.standings import standings_of
from league.core.queries.states import latest_states, lineup_at
from league.core.rules.previews import EventFacts, Gain, Position, StoredChange, StoredPreview
from league.core.rules.ruleset import Ruleset
from league.infra.batches import Progress, batches
from league.infra.db.reads import snapshot
from ratings import ENGINE_VERSION
from ratings.replay import apply
from ratings.state import Cause, Entry


class PlayerGain(NamedTuple):
    player: Player
    before: int
    delta: int
    comeback: int = 0
    """The part of `delta` that comes from completing their comeback after an absence."""

    @property
    def after(self) -> int:
        return self.before + self.delta

    @property
    def from_match(self) -> int:
        return self.delta - self.comeback


class PlayerMove(NamedTuple):
    """A `Move`, with its player."""

    player: Player
    old: Position | None
    new: Position | None
    points: int | None
    places: int | None


@dataclass
class Preview:
    moves: list[PlayerMove]
    """The largest, in the new table's order."""
    changes: list[PlayerGain] = field(default_factory=list)
    """What the change's subject itself would do."""
    left_out: int = 0
    """How many others' rating or rank would differ."""
    undone: list[int] = field(default_factory=list)
    """A knockout's later matches, which would have to be voided."""

    @classmethod
    def of(cls, stored: StoredPreview, undone: Iterable[int] = ()) -> "Preview":
        """A player who has been deleted since the preview was made is passed over."""
        (largest, total), own = stored
        players = Player.objects.in_bulk({*(each.latest.player for each in largest), *(each.player for each in own)})
        known = [each for each in largest if each.latest.player in players]
        moves = [PlayerMove(players[each.latest.player], *each, each.points, each.places) for each in known]
        changes = [PlayerGain(players[pk], *figures) for pk, *figures in own if pk in players]
        return cls(moves, changes, total - len(moves), list(undone))


class Batch(NamedTuple):
    """Events that were added together, such as by one import. The `batch_events` hook finds them again by `id`."""

    id: int
    event_ids: Sequence[int]


@dataclass(frozen=True)
class Change:
    """A checked change that has not been saved."""

    competition: Competition
    events: Sequence[Event] = ()
    """New events, and changed copies of stored ones."""
    ruleset: Ruleset | None = None
    starts: Mapping[int, int] | None = None
    """All starting ratings, if any would differ."""
    relabelled: Mapping[int, int] | None = None
    """In a merge, the id that takes over another's place."""
    undoing: Batch | None = None
    """Its events would go. In a ladder they are not among `events`, since there may be a million."""
    counting: Competition | None = None
    """A copy of the competition that counts for another ladder, or for none."""

    @property
    def subject(self) -> Event | None:
        """The event whose own effect is worth showing."""
        is_batch = sum(event.kind in Event.RESULTS for event in self.events) > 1
        return None if self.relabelled or self.undoing or is_batch or not self.events else self.events[0]

    def since(self) -> datetime:
        """The earliest point from which ratings must be recomputed, for this change or for one already waiting."""
        competition = self.competition
        if self.ruleset or self.starts is not None or competition.engine_version != ENGINE_VERSION:
            return BEGINNING
        stored = [event.pk for event in self.events if event.pk] + self.removed()
        times = [event.at for event in self.events]
        times += [Event.objects.filter(pk__in=batch).aggregate(at=Min("at"))["at"] for batch in batches(stored)]
        times += [competition.owed.since] if competition.owed else []
        return min(filter(None, times), default=timezone.now())

    def removed(self) -> list[int]:
        return list(self.undoing.event_ids) if self.undoing else []

    def is_slow(self) -> bool:
        """Whether finding who would move takes too long for a request."""
        if not self.competition.is_rated:
            return False
        is_bulky = bool(self.undoing and len(self.undoing.event_ids) > MOST_EVENTS_IN_A_REQUEST)
        return is_bulky or is_long_way_back(self.competition, self.since())

    def stored(self) -> StoredChange:
        return StoredChange(
            [EventFacts(*(getattr(event, name) for name in EventFacts._fields)) for event in self.events],
            self.ruleset,
            None if self.starts is None else dict(self.starts),
            None if self.relabelled is None else dict(self.relabelled),
            self.undoing.id if self.undoing else None,
        )

    @classmethod
    def from_stored(cls, competition: Competition, stored: StoredChange) -> "Change":
        events = [Event(competition=competition, **facts._asdict()) for facts in stored.events]
        undoing = Batch(stored.undoing, *hooks.batch_events(competition, stored.undoing)) if stored.undoing else None
        return cls(competition, events, stored.ruleset, stored.starts, relabelled=stored.relabelled, undoing=undoing)


def match_changes(change: Change) -> list[PlayerGain]:
    """What the change's first event would do to its own players. Unlike `who_would_move`, it reads only them.

    Behind a long recalculation, it goes by the published ratings rather than wait.
    """
    competition, [event, *others] = change.competition, change.events
    with snapshot():
        competition.refresh_from_db()
        stored = event.pk and Event.objects.filter(pk=event.pk, status__in=Event.COUNTED).exists()
        if (stored or others or competition.recalculating or not competition.is_rated) and not change.is_slow():
            return who_would_move(change).changes
        lineup = lineup_at(competition, event.player_ids, event.at, event.number)
    rules = competition.next_rules
    entries = apply(rules.engine, for_engine(event, rules), lineup.states)
    return [PlayerGain(lineup.players[pk], *figures) for pk, *figures in _changes(entries)]


def who_would_move(change: Change) -> Preview:
    """Compare the published table with the one that would follow, any recalculation already owed included."""
    with snapshot():
        return Preview.of(work_out_preview(change)) if change.competition.is_rated else _unrated_preview(change)


@snapshot()
def work_out_preview(change: Change, progress: Progress | None = None) -> StoredPreview:
    """`who_would_move` in a ladder, by id."""
    competition, subject = change.competition, change.subject
    competition.refresh_from_db()
    events = change.events
    if change.ruleset:
        check_matches_fit(competition, change.ruleset)
        events = [*events, *_links_under(competition, change.ruleset)]
    fold = Fold(
        competition,
        change.since(),
        ruleset=change.ruleset or competition.next_rules,
        events=events,
        without=set(change.removed()),
        starts=change.starts,
        progress=progress,
    )
    watched = ids_of([subject]) if subject and not subject.is_void else []
    own = [entry for row, entries in fold if entries and row[0] in watched for entry in entries]
    changed = fold.changed_states()
    rows = table_of(competition, changed, ruleset=fold.ruleset)
    moves = ChangedStandings(competition).with_rows(rows, None if fold.is_whole else changed)
    # Take an adjustment's figures from the standings, because the ledger's figures leave out decay.
    is_told = moves.total and subject and subject.kind == Event.Kind.ADJUSTMENT
    return StoredPreview(moves, [] if is_told else _changes(own))


def table_once_recalculated(ladder: Competition) -> list[Row] | None:
    """The whole table, unless that takes too long for a request."""
    ladder.refresh_from_db()
    if (owed := Change(ladder)).is_slow():
        return None
    fold = Fold(ladder, owed.since(), ruleset=ladder.next_rules)
    deque(fold, maxlen=0)
    changed = fold.changed_states()
    return table_of(ladder, changed if fold.is_whole else latest_states(ladder) | changed, ruleset=fold.ruleset)


def ladder_changes(change: Change, undone: Collection[int] = ()) -> list[Change]:
    """What a change to a league or knockout is to each season that it counts for. See `Preview.undone`."""
    source = copy(change.counting or change.competition)
    # A merge has a change of its own for each ladder.
    if source.is_rated or source.is_draft or change.relabelled:
        return []
    source.ruleset = change.ruleset or source.ruleset
    voided = list(Event.objects.filter(pk__in=undone))
    for match in voided:
        match.status = Event.Status.VOID
    links = Links(source)
    relinks = links.relinks(None if change.counting or change.ruleset else (), [*change.events, *voided])
    require_unfinished_seasons(links, relinks)
    return [_change_to(links.seasons[pk], [link for _was, link in changes]) for pk, changes in relinks.items()]


class LadderGains(NamedTuple):
    ladder: Competition
    gains: list[PlayerGain]


def ladder_gains(change: Change, visible: QuerySet[Competition]) -> LadderGains | None:
    """`match_changes` in the ladder that a result would count for, if the reader may see it."""
    result = copy(change.events[0])
    result.status = Event.Status.FINAL
    for each in ladder_changes(Change(change.competition, [result])):
        if each.events[0].counts and visible.filter(pk=each.competition.pk).exists():
            return LadderGains(each.competition, match_changes(each))
    return None


def _change_to(season: Competition, links: Sequence[Event]) -> Change:
    if len(links) > 1 or not links[0].counts:
        return Change(season, links)
    lineup = lineup_at(season, links[0].player_ids, links[0].at, links[0].number)
    return Change(season, [*links, *chain(*hooks.freezes_before(season, lineup, links[0].at))])


def _links_under(season: Competition, ruleset: Ruleset) -> list[Event]:
    """New rules may rate results that the old ones could not, and a season that is reopened catches up."""
    proposed = copy(season)
    proposed.ruleset, proposed.owed, proposed.status = ruleset, None, Competition.Status.OPEN
    return [link for _was, link in relinks_into(proposed)]


def _unrated_preview(change: Change) -> Preview:
    competition = change.competition
    competition.refresh_from_db()
    after, undone = kind_of(competition).standings_after(change)
    tables = standings_of(competition), after
    old, new = ({row.player.pk: row.rating for row in table} for table in tables)
    own = change.subject.player_ids if change.subject and competition.ruleset.has_figure else []
    changes = [Gain(pk, old.get(pk, 0), new.get(pk, 0) - old.get(pk, 0)) for pk in own]
    return Preview.of(StoredPreview(compare_tables(*tables), changes), undone)


def _changes(entries: Sequence[Entry]) -> list[Gain]:
    """One line for each player. The change excludes decay, which the rating that they see already includes."""
    changes: dict[int, Gain] = {}
    for entry in entries:
        if entry.cause != Cause.DECAY:
            gain = changes.get(entry.player, Gain(entry.player, entry.before.rating, 0))
            comeback = entry.change if entry.cause == Cause.COMEBACK else gain.comeback
            changes[entry.player] = gain._replace(delta=gain.delta + entry.change, comeback=comeback)
    return list(changes.values())
