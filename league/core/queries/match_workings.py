"""One match's numbers, the working behind them, and how it has been corrected."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from django.db.models import QuerySet

from league.core.models import AuditEntry, Competition, Event, LedgerRow, Player
from league.core.queries.history import for_engine
from league.core.queries.links import Links, counted_links, link_to
from league.core.queries.permissions import Visitor, can_see, is_staff_of, selves_of
from league.core.queries.results import Listed, listed_across
from league.core.queries.states import lineup_at
from league.infra.db.prepared import prepared
from ratings import ENGINE_VERSION
from ratings import events as engine
from ratings.replay import apply, explain
from ratings.state import Cause, Entry
from ratings.systems.base import Move

Basis = Literal["official", "preview", "stale", "older engine", "none"]
Facts = dict[str, Any]


class Report(NamedTuple):
    basis: Basis
    entries: Sequence[Entry]
    """The match's own and then, once it has been handed back, its reversal's."""
    working: Mapping[int, Move]
    withheld: Collection[int] = ()
    """Those whose working would tell this reader of a sanction that is not public."""

    @property
    def is_explained(self) -> bool:
        """Whether the working matches the stored numbers. It does not if the result or engine has changed since."""
        return self.basis in ("official", "preview")


class Correction(NamedTuple):
    """An audit entry without who made it or why, neither of which is public."""

    at: datetime
    before: Facts
    after: Facts


def as_rated(match: Listed, visible: QuerySet[Competition]) -> Listed:
    """The match as the ladder that it counts for has it, if the reader may see that ladder. Otherwise as it is."""
    link = None if match.competition.is_rated or not match.event.counts else link_to(match.event, visible)
    return listed_across([link])[0] if link else match


def as_rated_for(reader: Visitor, match: Listed) -> Listed:
    """The same for a reader who has no view links, without the cost of building `visible_competitions`."""
    links = [] if match.competition.is_rated or not match.event.counts else counted_links(match.event)
    return next((listed_across([link])[0] for link in links if can_see(reader, link.competition)), match)


def why_unrated(match: Listed, visible: QuerySet[Competition]) -> str:
    """Why a result moved no ratings, though its competition counts for a ladder that the reader may see."""
    if not (match.competition.counts_for_id and match.event.is_final_match):
        return ""
    links = Links(match.competition)
    season = links.season_at(match.event.at) or links.run[-1]
    if not visible.filter(pk=season.pk).exists() or link_to(match.event, Competition.objects.all()):
        return ""
    return links.why_not_counted(match.event)


def report_on(match: Listed) -> Report:
    event, competition = match.event, match.competition
    system = competition.ruleset.engine
    if not competition.is_rated:
        return Report("none", [], {})
    if event.status in Event.UNSETTLED and not competition.recalculating:
        basis: Basis = "preview"
        states = lineup_at(competition, event.player_ids, event.at, event.pk).states
        entries = apply(system, for_engine(event, competition.ruleset), states)
    elif not event.counts:
        return Report("none", [], {})
    elif competition.owed and competition.owed.since <= event.at:
        return Report("stale", match.entries, {})
    else:
        basis, entries = "official", list(match.entries)

    handed_back: list[Entry] = []
    if event.status == Event.Status.REVERSED:
        handed_back = LedgerRow.objects.filter(event__reverses=event.pk).values_list("entries", flat=True).first() or []
    if basis == "official" and competition.engine_version != ENGINE_VERSION:
        return Report("older engine", [*entries, *handed_back], {})
    played = for_engine(event, competition.ruleset)
    assert isinstance(played, engine.Match)
    return Report(basis, [*entries, *handed_back], explain(system, played, entries))


def report_for(reader: Visitor, match: Listed) -> Report:
    """Only the player and the organisers see the working of a gain that a freeze discarded."""
    report = report_on(match)
    held = {
        each.player for each in report.entries if each.before.is_frozen(match.event.day) and _lost_gain(each, report)
    }
    if not held or is_staff_of(reader, match.competition):
        return report
    withheld = held.difference(selves_of(reader))
    working = {player: move for player, move in report.working.items() if player not in withheld}
    return report._replace(working=working, withheld=withheld)


def _lost_gain(entry: Entry, report: Report) -> bool:
    if entry.cause == Cause.MATCH and entry.player in report.working:
        return bool(entry.change != report.working[entry.player][0])
    return entry.cause == Cause.COMEBACK and not entry.change


def corrections(event: Event) -> tuple[list[Correction], dict[int, Player]]:
    """The changes to a match, oldest first, and everyone whom they name."""
    found = [Correction(*entry) for entry in _corrections(event.pk)]
    if not found:
        return [], {}
    sides = (side for each in found for facts in (each.before, each.after) for side in facts["sides"])
    named = Player.objects.select_related("alias_of").in_bulk({player for side in sides for player in side["players"]})
    return found, {pk: player.alias_of or player for pk, player in named.items()}


@prepared
def _corrections(event: int) -> QuerySet[AuditEntry, Any]:
    changed = AuditEntry.objects.filter(event=event, before__has_key="sides", after__has_key="sides")
    changed = changed.exclude(action__startswith="report.").exclude(action="match.recorded")
    return changed.order_by("at", "pk").values_list("at", "before", "after")
