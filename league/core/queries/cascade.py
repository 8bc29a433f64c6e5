"""Fold history from some point on, and say how the result differs from what is stored. Nothing is written."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from league.core.models import Competition, Event
from league.core.models.jobs import BEGINNING
from league.core.queries.history import Row, from_row, in_order, particulars_of, rows_with_ledger
from league.core.queries.states import latest_states, rewind, starting_ratings
from league.core.rules.ruleset import Ruleset
from league.infra.batches import Progress, reporting
from league.infra.models import to_packed
from ratings.replay import Labels, apply, apply_as
from ratings.state import Entry, State, States

MOST_EVENTS_IN_A_REQUEST = 20_000
"""Folding these takes under a second. More are left to a job."""


@dataclass
class Cascade:
    """The changes to the ledger and the standings that a recalculation has to write."""

    ruleset: Ruleset
    is_full_replay: bool = False
    states: dict[int, State] = field(default_factory=dict)
    """Those that changed or, after a full replay, all."""
    ledger: list[tuple[int, bytes]] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)
    """Events that no longer count, and so lose their ledger row."""
    removed: list[int] = field(default_factory=list)


class Fold:
    """A pass through history from `since`. Iterating yields each event's row and entries, and advances `states`.

    Unless it starts from the beginning, it reads and holds only the players whom it will meet.
    """

    def __init__(
        self,
        competition: Competition,
        since: datetime = BEGINNING,
        *,
        ruleset: Ruleset | None = None,
        events: Sequence[Event] = (),
        without: Set[int] = frozenset(),
        starts: Mapping[int, int] | None = None,
        with_ledger: bool = False,
        former_ids: Labels | None = None,
        progress: Progress | None = None,
    ) -> None:
        """`ruleset`, `events` and `starts` stand in for what is stored. See `FormerId` for `former_ids`.

        The events in `without` are left out, and so are any reversals of them.
        """
        self._apply = partial(apply_as, former_ids) if former_ids else apply
        self.ruleset: Ruleset = ruleset or competition.ruleset
        self.is_whole = since == BEGINNING
        self.published: dict[int, State] = {}
        rewound: dict[int, State] = {}
        players = None
        if not self.is_whole:
            rewound, players = rewind(competition, since)
            players.update(rewound, *(event.player_ids for event in events))
            self.published = latest_states(competition, players)
        starts = starting_ratings(competition, players) if starts is None else starts
        self.states = States(self.ruleset.engine.base, starts)
        self.states.update(self.published | rewound)

        self._rows = rows_with_ledger(competition, since, events, ledger=with_ledger)
        if progress:
            expected = competition.match_count if self.is_whole else in_order(competition, since).count()
            self._rows = reporting(self._rows, expected, progress)
        if without:
            self._rows = (row for row in self._rows if without.isdisjoint((row[0], particulars_of(row).reverses)))

    def __iter__(self) -> Iterator[tuple[Row, list[Entry] | None]]:
        system, multipliers, states, counted = self.ruleset.engine, self.ruleset.multipliers, self.states, Event.COUNTED
        advance = self._apply
        for row in self._rows:
            if row[4] is None or particulars_of(row).status in counted:
                yield row, advance(system, from_row(row, multipliers), states)
            else:
                yield row, None

    def changed_states(self) -> dict[int, State]:
        """The players' states that differ from the published ones. After a full replay, all of them."""
        return {player: state for player, state in self.states.items() if state != self.published.get(player)}


def is_long_way_back(competition: Competition, since: datetime = BEGINNING) -> bool:
    return competition.is_rated and in_order(competition, since)[MOST_EVENTS_IN_A_REQUEST:].exists()


def compute(
    competition: Competition,
    since: datetime,
    ruleset: Ruleset,
    progress: Progress | None = None,
    former_ids: Labels | None = None,
) -> Cascade:
    # New rules change nearly every row, so reading the old ones to compare would cost more than it saves.
    with_ledger = ruleset == competition.ruleset
    fold = Fold(competition, since, ruleset=ruleset, with_ledger=with_ledger, former_ids=former_ids, progress=progress)
    cascade = Cascade(ruleset, is_full_replay=fold.is_whole)
    for row, entries in fold:
        if entries is not None:
            packed = to_packed(entries)
            if not with_ledger or packed != row[-1]:
                cascade.ledger.append((row[0], packed))
        else:
            if not with_ledger or row[-1] is not None:
                cascade.dropped.append(row[0])
            if particulars_of(row).status == Event.Status.REMOVED:
                cascade.removed.append(row[0])
    cascade.states = fold.changed_states()
    return cascade
