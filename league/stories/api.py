from datetime import date
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router

from league.core.api.lookups import visible_competition
from league.core.api.schemas import Day, Id, Named, Output, Paging, Time
from league.core.queries.permissions import visible_competitions
from league.stories.queries.awards import Honour, awards_in, gather
from league.stories.queries.recaps import Figures, season_recap, week_of, week_recap
from league.stories.rules import Kind

router = Router(tags=["Competitions"])


class AwardFilter(Paging):
    player_id: Id | None = None
    match_id: Id | None = None


class AwardOut(Output):
    kind: Kind
    title: str
    reason: str
    figure: int
    """The number in `reason`: a percentage, or a count of wins, matches or points."""
    players: list[Named]
    match: int | None
    at: Time


class AwardsOut(Output):
    items: list[AwardOut]
    """Team-mates who share an award are listed together, though each counts towards `limit` and `offset`."""
    has_more: bool


class LeaderOut(Named):
    figure: int


class FiguresOut(Output):
    matches: int = 0
    players: int = 0
    leaders: dict[str, list[LeaderOut]] = {}
    """The best three by `most_wins` and `most_played`. A week adds `most_gained`, and a season `most_improved` and
    `longest_streak`."""


class WeekOut(FiguresOut):
    monday: date
    awards: list[AwardOut]


class RecapOut(FiguresOut):
    is_final: bool
    champions: list[Named]
    upsets: list[AwardOut]


@router.get("/competitions/{slug:slug}/awards", response=AwardsOut)
def list_awards(request: HttpRequest, slug: str, wanted: Query[AwardFilter]) -> object:
    """Upsets, streaks, milestones and the like, newest first. They follow a result by a few seconds."""
    competition = visible_competition(request, slug)
    awards = awards_in(competition, visible_competitions(request.user))
    if wanted.player_id:
        awards = awards.filter(player=wanted.player_id)
    if wanted.match_id:
        # In the order of the index by match. Any other would have SQLite walk all the awards.
        awards = awards.filter(match=wanted.match_id).order_by("-pk")
    found = list(awards[wanted.offset : wanted.offset + wanted.limit + 1])
    return {"items": _awards(gather(found[: wanted.limit], [competition])), "has_more": len(found) > wanted.limit}


@router.get("/competitions/{slug:slug}/weeks/{day}", response=WeekOut)
def get_week(request: HttpRequest, slug: str, day: Day) -> object:
    """The week, from Monday to Sunday, that has this day in it."""
    week = week_recap(visible_competition(request, slug), week_of(day), visible_competitions(request.user))
    return _figures(week.figures) | {"monday": week.monday, "awards": _awards(week.awards)}


@router.get("/competitions/{slug:slug}/recap", response=RecapOut)
def get_recap(request: HttpRequest, slug: str) -> object:
    """The season in figures, so far or as it finished."""
    competition = visible_competition(request, slug)
    recap = season_recap(competition, visible_competitions(request.user))
    facts = {"is_final": competition.is_finished, "champions": recap.champions, "upsets": _awards(recap.upsets)}
    return _figures(recap.figures) | facts


def _awards(found: list[Honour]) -> list[AwardOut]:
    return [AwardOut.model_validate(each) for each in found]


def _figures(figures: Figures | None) -> dict[str, Any]:
    if not figures:
        return {}
    leaders = {
        name: [{"id": player.pk, "name": player.name, "figure": figure} for player, figure in board]
        for name, board in figures.boards.items()
    }
    return {"matches": figures.matches, "players": figures.players, "leaders": leaders}
