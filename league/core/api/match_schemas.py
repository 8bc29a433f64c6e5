from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic

from django.utils.translation import gettext as _
from ninja import Field

from league.core.api.schemas import Day, Id, Named, Output, Page, Paging, T, Time
from league.core.models import Event
from league.core.queries.courts import rounds_and_courts
from league.core.queries.links import event_numbered
from league.core.queries.match_lists import EventList
from league.core.queries.results import Listed
from league.core.rules.scores import match_details, side_details
from ratings.errors import Refused
from ratings.events import Score
from ratings.state import Entry

IF_ANY = Field(exclude_if=lambda value: value is None)
"""Most matches have none of these fields, so their answers leave them out."""


class ParticipantOut(Named):
    delta: int | None
    """What the match gave them, once it counts."""
    statistics: dict[str, bool | int | float | None] | None


class SideOut(Output):
    players: list[ParticipantOut]
    place: int
    score: Score | None
    """With sets, the number of them won."""
    sets: Annotated[list[int] | None, IF_ANY] = None
    tiebreaks: Annotated[list[int | None] | None, IF_ANY] = None
    """The side's points in each set's tie-break, where they are known."""
    penalties: Annotated[int | None, IF_ANY] = None


class MatchOut(Output):
    id: int
    competition: str
    status: str
    """scheduled, reported, disputed, final or void."""
    played_at: Time
    round: int | None
    """From 1, if a draw made the match. A knockout's rounds are counted in the order that they are played."""
    court: str | None
    scheduled_for: Time | None
    """When it is or was due to start. Midnight stands for the whole day."""
    outcome: str
    extra_time: Annotated[bool | None, IF_ANY] = None
    neutral: Annotated[bool | None, IF_ANY] = None
    sides: list[SideOut]
    """The first is at home, or has White."""


class ChangeOut(Named):
    before: int
    delta: int
    after: int


class EntryOut(ChangeOut):
    cause: str
    """match, or what came with it: decay, comeback or reversal."""
    working: dict[str, Any] | None
    """The rating system's own figures behind the change."""


def match_summaries(matches: Sequence[Listed]) -> list[dict[str, Any]]:
    """A `MatchOut` for each."""
    planned = rounds_and_courts(matches)
    return [match_summary(each) | planned[each.event.pk] for each in matches]


def match_summary(match: Listed) -> dict[str, Any]:
    """Without its round, court and time, which take a query."""
    event, statistics = match.event, match.event.statistics or {}
    assert event.outcome_id

    def participant(pk: int, name: str) -> dict[str, Any]:
        own = statistics.get(pk)
        return {"id": pk, "name": name, "delta": match.changes.get(pk), "statistics": own and own._asdict()}

    return {
        "id": event.pk,
        "competition": match.competition.slug,
        "status": Event.Status.VOID if event.is_void else event.status,
        "played_at": event.at,
        "outcome": match.competition.ruleset.outcome(event.outcome_id).name,
        **match_details(event.sides),
        "sides": [
            {
                "players": [participant(player.pk, player.name) for player in side.players],
                "place": side.place,
                "score": side.score,
                **side_details(side),
            }
            for side in match.sides
        ],
    }


def entry_figures(entry: Entry) -> dict[str, Any]:
    return {
        "before": entry.before.rating,
        "delta": entry.change,
        "after": entry.after,
        "cause": entry.cause.name.lower(),
    }


class HistoryPage(Page[T], Generic[T]):
    next_before: int | None
    """Send this as `before` for the next page. Unlike an offset, it is as quick at any depth."""


class HistoryPaging(Paging):
    """`before` and `until` choose where a page starts, and leave `count` as it is."""

    before: Id | None = Field(None, description="Start after this match, in place of `until`.")
    until: Day | None = Field(None, description="Start at the end of this day.")

    def history(self, events: EventList, describe: Callable[[Sequence[Listed]], object]) -> dict[str, Any]:
        if self.before and not event_numbered(events.competition, self.before, events.sources):
            raise Refused(_("before: This competition has no such match."))
        items, following = events.page(self.offset, self.limit, self.before, self.until)
        return {"items": describe(items), "count": events.count(), "next_before": following}
