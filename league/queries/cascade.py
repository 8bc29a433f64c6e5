"""Fold history from some point on, and say how the result differs from what is stored. Nothing is written."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from league.models import Competition, Event
from league.models.fields import to_packed
from league.models.recalculation import BEGINNING
from league.queries.history import Row, from_row, in_order, rows_with_ledger
from league.queries.states import latest_states, rewound_states, starting_ratings
from league.rules.progress import Progress
from league.rules.ruleset import Ruleset
from ratings.relabelling import Labels, apply_as
from ratings.replay import apply
from ratings.state import Entry, State, States

EVENTS_PER_REPORT = 5000


@dataclass
class Cascade:
    """What publishing has to write."""

    ruleset: Ruleset
    is_full_replay: bool = False
    states: dict[int, State] = field(default_factory=dict)
    """Those that changed or, after a full replay, all."""
    ledger: list[tuple[int, bytes]] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)
    """Events that no longer count, and so lose their ledger row."""
    removed: list[int] = field(default_factory=list)


class Fold:
    """A pass through history from `since`. Iterating yields each event's row and entries, and advances `states`."""

    def __init__(
        self,
        competition: Competition,
        since: datetime = BEGINNING,
        *,
        ruleset: Ruleset | None = None,
        events: Sequence[Event] = (),
        starts: Mapping[int, int] | None = None,
        with_ledger: bool = False,
        former_ids: Labels | None = None,
    ) -> None:
        """`ruleset`, `events` and `starts` stand in for what is stored. See `FormerId` for `former_ids`."""
        self._apply = partial(apply_as, former_ids) if former_ids else apply
        self.ruleset: Ruleset = ruleset or competition.ruleset
        self.states = States(self.ruleset.engine.base, starting_ratings(competition) if starts is None else starts)
        self.published = latest_states(competition) if since > BEGINNING else {}
        if since > BEGINNING:
            self.states.update(self.published | rewound_states(competition, since))
        self._rows = rows_with_ledger(competition, since, events, ledger=with_ledger)

    def __iter__(self) -> Iterator[tuple[Row, list[Entry] | None]]:
        system, multipliers, states, counted = self.ruleset.engine, self.ruleset.multipliers, self.states, Event.COUNTED
        advance = self._apply
        for row in self._rows:
            yield row, advance(system, from_row(row, multipliers), states) if row[2] in counted else None


def compute(competition: Competition, since: datetime, ruleset: Ruleset, progress: Progress | None = None) -> Cascade:
    # New rules change nearly every row, so reading the old ones to compare would cost more than it saves.
    fold = Fold(competition, since, ruleset=ruleset, with_ledger=ruleset == competition.ruleset)
    cascade = Cascade(ruleset, is_full_replay=since == BEGINNING)
    total = competition.match_count if cascade.is_full_replay else in_order(competition, since).count()
    for done, (row, entries) in enumerate(fold, start=1):
        if entries is not None:
            if (packed := to_packed(entries)) != row[-1]:
                cascade.ledger.append((row[0], packed))
        else:
            if row[-1] is not None:
                cascade.dropped.append(row[0])
            if row[2] == Event.Status.REMOVED:
                cascade.removed.append(row[0])
        if not done % EVENTS_PER_REPORT and progress:
            progress(done / max(done, total))
    cascade.states = {player: state for player, state in fold.states.items() if state != fold.published.get(player)}
    return cascade
