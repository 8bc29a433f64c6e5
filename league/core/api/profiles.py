"""Players within one competition."""

from typing import Any

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router

from league.core.api.lookups import visible_competition, visible_player, visible_sources
from league.core.api.match_schemas import HistoryPage, HistoryPaging, MatchOut, entry_figures, match_summaries
from league.core.api.schemas import Named, Output, Time
from league.core.api.standings import StandingOut, standing
from league.core.models import Event
from league.core.queries.calendar import day_of
from league.core.queries.head_to_head import rivalry, stakes
from league.core.queries.kinds import Table
from league.core.queries.match_lists import EventList
from league.core.queries.profiles import profile
from league.core.queries.results import Listed
from league.core.queries.rows import Row, shown_moment
from league.core.queries.standings import standings_of
from ratings.errors import Refused
from ratings.events import DRAW, LOSS, WIN

router = Router(tags=["Players"])

RESULTS = {WIN: "won", DRAW: "drawn", LOSS: "lost"}


class TallyOut(Output):
    won: int
    drawn: int
    lost: int


class RivalOut(TallyOut, Named):
    pass


class ProfileOut(StandingOut):
    peak: int | None
    streak: int | None
    """Straight wins, or straight losses if negative. Only a ladder has these two."""
    form: list[str]
    """The latest results, oldest first."""
    matches_considered: int
    """The figures below cover this many of the latest matches."""
    longest_winning_streak: int
    best_partners: list[RivalOut]
    toughest_opponents: list[RivalOut]


class StepOut(Output):
    cause: str
    before: int
    delta: int
    after: int


class HistoryOut(Output):
    id: int
    kind: str
    """match, adjustment, reversal or private: a match that you may not see, with only its day and its points."""
    at: Time
    changes: list[StepOut]
    """In order. A match can bring decay with it. Empty until a recalculation has reached it."""


class StakeOut(Output):
    winner: int | None
    """A player's id, or null for a draw."""
    margin: int | None
    changes: list[int]


class HeadToHeadOut(Output):
    """All figures are from the first player's point of view."""

    players: list[StandingOut]
    against: TallyOut
    together: TallyOut
    complete: bool
    """False if both have played so much that only their latest matches were searched."""
    chance: float | None
    """Only a ladder has this, and stakes."""
    stakes: list[StakeOut]
    meetings: list[MatchOut]


@router.get("/competitions/{slug:slug}/players/{int:id}", response=ProfileOut)
def get_profile(request: HttpRequest, slug: str, id: int) -> object:
    competition = visible_competition(request, slug)
    row = _row(request, standings_of(competition), id)
    figures = profile(row.player, competition, visible_sources(request, competition))
    return standing(row) | {
        "peak": row.state.peak if competition.is_rated else None,
        "streak": row.state.streak if competition.is_rated else None,
        "form": [RESULTS[result] for result in figures.form],
        "matches_considered": figures.matches,
        "longest_winning_streak": figures.longest_winning_streak,
        "best_partners": [vars(player) | vars(tally) for player, tally in figures.partners],
        "toughest_opponents": [vars(player) | vars(tally) for player, tally in figures.opponents],
    }


@router.get("/competitions/{slug:slug}/players/{int:id}/history", response=HistoryPage[HistoryOut])
def get_rating_history(request: HttpRequest, slug: str, id: int, paging: Query[HistoryPaging]) -> object:
    """Everything that has moved the player's rating, the newest first."""
    competition, player = visible_competition(request, slug), visible_player(request, id)

    def described(item: Listed) -> dict[str, Any]:
        changes = [entry_figures(entry) for entry in item.entries if entry.player == player.pk]
        kind = "private" if item.event.kind == Event.Kind.LINK else item.event.kind
        return {"id": item.event.pk, "kind": kind, "at": item.event.at, "changes": changes}

    sources = visible_sources(request, competition)
    return paging.history(
        EventList(competition, Event.COUNTED, player, all_kinds=True, sources=sources),
        lambda items: list(map(described, items)),
    )


@router.get("/competitions/{slug:slug}/head-to-head/{int:first}/{int:second}", response=HeadToHeadOut)
def get_head_to_head(request: HttpRequest, slug: str, first: int, second: int) -> object:
    competition = visible_competition(request, slug)
    table = standings_of(competition)
    a, b = _row(request, table, first), _row(request, table, second)
    if a.player == b.player:
        raise Refused(_("Name two different players."))
    past = rivalry(competition, a, b, visible_sources(request, competition))
    system, day = competition.ruleset.engine, day_of(shown_moment(competition))
    at_stake = stakes(competition, a, b, day) if competition.is_rated else []
    return {
        "players": [standing(a), standing(b)],
        "against": past.against,
        "together": past.together,
        "complete": past.limited_by is None,
        "chance": system.chances([a.state], [b.state], day=day).expected if competition.is_rated else None,
        "stakes": [{**stake._asdict(), "winner": stake.winner and stake.winner.player.pk} for stake in at_stake],
        "meetings": match_summaries(past.meetings),
    }


def _row(request: HttpRequest, table: Table, pk: int) -> Row:
    player = visible_player(request, pk)
    if row := table.of([player.pk]).get(player.pk):
        return row
    raise Http404(_("%(name)s is not in this competition's standings.") % {"name": player})
