"""Everything that the core tells features or asks of them. A feature answers in its own `hooks` module.

Calling a hook returns a list with each feature's answer. Unless it says otherwise, a hook that is about a write runs
under the competition's lock, and can undo the whole write by raising `Refused`.
"""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from league.features import Hook

if TYPE_CHECKING:
    from datetime import datetime

    from django.contrib.auth.models import User
    from django.db.models import Exists, Q
    from django.db.models.expressions import Combinable

    from league.core.models import Competition, Event, Match, Player
    from league.core.models.event import Transition
    from league.core.queries.plans import Errand
    from league.core.queries.states import Lineup
    from league.core.rules.ruleset import Ruleset
    from league.core.services.audit import Actor
    from league.core.services.entrants import EntryList
    from league.core.services.fixtures import Step
    from league.core.services.history import BulkMatch
    from league.core.services.unsent_messages import Unsent
    from ratings.events import Side

MatchChanges = Sequence[tuple["Match | None", "Match"]]
"""Each match as it was, unless it is new, and as it is."""


# Matches


@Hook
def fixture_for(competition: Competition, sides: Sequence[Side]) -> Match | None:
    """The scheduled match, if any, that a result between these sides belongs to."""


@Hook
def check_match(match: Match, was: Match | None) -> None:
    """Refuse a new or changed result, or put its sides in order. Previews call it too, without the lock."""


@Hook
def flagged_players(moment: datetime) -> Exists:
    """A condition that picks the players for whom `freezes_before` matters. It joins the query that reads a line-up."""


@Hook
def freezes_before(competition: Competition, lineup: Lineup, moment: datetime) -> list[Event]:
    """Unsaved freezes that the history needs before these players play. Previews call it too, without the lock."""


@Hook
def check_restorable(competition: Competition, matches: Sequence[Match]) -> None:
    """Refuse to restore void matches, which show the statuses they would get. Previews call it without the lock."""


@Hook
def is_contested(match: Match) -> bool:
    """Whether an objection to a void match still stands, so that it is disputed again if restored. It only reads."""


@Hook
def before_restoring(competition: Competition, matches: Sequence[Match]) -> None:
    """Void matches have passed every check, and are about to be restored."""


@Hook
def matches_changed(competition: Competition, transition: Transition, changes: MatchChanges, actor: Actor) -> None:
    """Matches have gone through a transition. A reversal is told as `VOID`.

    Imports do not call it, because old results are not news.
    """


# Matches still to be played


@Hook
def plan_facts() -> dict[str, Combinable]:
    """Expressions on a `Match`, under the names in `queries.plans.DEFAULTS`. Each is null where it has no say."""


@Hook
def set_start(match: Match, starts_at: datetime | None, actor: Actor) -> bool:
    """Give a scheduled match the time that its players agreed. Returns whether this feature keeps that match's time."""


@Hook
def arranging_changed(match: Match, entrant: Player, step: Step) -> None:
    """One of its sides has proposed times, dropped those that were proposed, or called off the agreed one."""


# The stored history. Imports and merges call these too.


@Hook
def before_events_change(competition: Competition, ids: Sequence[int]) -> None:
    """Stored events, which may include final matches, are about to be changed or removed."""


@Hook
def after_events_change(competition: Competition, ids: Sequence[int]) -> None:
    """Events, which may include final matches, have been stored or changed."""


@Hook
def results_stored(competition: Competition, matches: Sequence[Event | BulkMatch], *, in_bulk: bool) -> None:
    """Final results have been entered or corrected. Of many new ones in a ladder, it is given one for each player."""


@Hook
def batch_events(competition: Competition, batch: int) -> Sequence[int]:
    """The ids of the events that were added together, such as by one import. It only reads."""


@Hook
def replay_requested(competition: Competition) -> None:
    """Rebuild whatever is derived from the competition's events."""


@Hook
def before_write_ends(competition: Competition) -> None:
    """The last step of every write to a competition, whatever it changed."""


# Competitions and seasons


@Hook
def check_new_rules(competition: Competition, ruleset: Ruleset) -> None:
    """Refuse a change to an open competition's rules. Previews call it too, without the lock."""


@Hook
def visibility_changed(competition: Competition) -> None:
    """Other people may now see the competition, or it is about to be deleted. Called without the lock."""


@Hook
def obstacles_to_finishing(competition: Competition, *, hands_on: bool) -> list[str]:
    """Why the season cannot finish yet. With `hands_on`, the next one starts at once. Pages call it too."""


@Hook
def before_finishing(competition: Competition, *, is_news: bool) -> None:
    """The season is about to finish. One that is imported as already finished is not news."""


@Hook
def before_next_season_opens(season: Competition, successor: Competition) -> None:
    """Copy settings to the successor, which is still a draft."""


@Hook
def after_next_season_opens(season: Competition, successor: Competition, actor: Actor) -> None:
    """Move whatever needs an open season to the successor."""


@Hook
def before_season_is_deleted(season: Competition, heir: Competition) -> None:
    """Give `heir` whatever the season took over from the one before it. Both are locked."""


@Hook
def entry_list(competition: Competition) -> EntryList | None:
    """Who is in the competition, if it is of one of this feature's kinds. It only reads."""


@Hook
def entrants_changed(competition: Competition, actor: Actor) -> None:
    """A feature has changed who is in the competition, or taken its draw back."""


@Hook
def export_extras(competition: Competition, players: Mapping[int, int]) -> dict[str, object]:
    """What a feature adds to a JSON export, under its own name. `players` gives their positions. It only reads."""


@Hook
def restore_extras(
    competition: Competition, extras: Mapping[str, object], players: Sequence[int], events: Sequence[int]
) -> None:
    """Check and store what `export_extras` gave. The ids of the export's players and events are in its order."""


# Players


@Hook
def errands_of(user: User | None, selves: Sequence[int], among: Sequence[int]) -> list[Errand]:
    """What waits for a player and their teams, in the competitions with these ids. It takes a fixed number of queries.

    `selves` starts with the player. `user` is their account, if they have one.
    """


@Hook
def errands_due(since: datetime, until: datetime) -> list[tuple[int, Errand]]:
    """Everyone's errands that fall due in that time and are worth a reminder, each with its player's or team's id."""


@Hook
def player_leaves(player: Player) -> None:
    """The player has retired, or is about to be deleted. No competition is locked."""


@Hook
def before_merge(duplicate: Player, survivor: Player) -> None:
    """Everything that belongs to the duplicate is about to be given to the survivor."""


@Hook
def after_unmerge(player: Player) -> None:
    """A merge has been undone."""


@Hook
def account_anonymised(account: User) -> None:
    """The account's player has been anonymised, and no longer has it. Erase what says who it was."""


@Hook
def signed_out_elsewhere(account: User) -> None:
    """The account's other sessions have ended, as after a new password. No competition is locked."""


# The site


@Hook
def restored_elsewhere() -> int:
    """A backup has been restored at another address. Switch off whatever posts outside, and say how many that was."""


@Hook
def unsent_messages() -> list[Unsent]:
    """Outgoing jobs that have failed, by where they were going. An administrator sends or dismisses them."""


# Pages


@Hook
def header_facts(user: User) -> dict[str, Combinable | Q]:
    """Expressions for what the links in a signed-in user's header show. Slots find their values in `header`.

    They are compiled once and read in one query, so they may depend only on the user's id and `is_superuser`.
    """
