from datetime import date
from functools import partial
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router

from league.core.api.lookups import visible_competition
from league.core.api.schemas import Output, Page, Paging
from league.core.models import Competition
from league.core.queries.competitions import offered_outcomes
from league.core.queries.permissions import visible_competitions

router = Router(tags=["Competitions"])


class CompetitionOut(Output):
    slug: str
    name: str
    description: str
    """Plain text, which may have line breaks."""
    discipline: str
    mode: str
    status: str
    visibility: str
    starts_on: date | None
    ends_on: date | None
    counts_for: str | None
    """The ladder whose ratings its results move too, as do those of its later seasons. Null if you may not see it."""
    match_count: int
    """Final matches. A ladder's include those of the competitions that count for it."""
    recalculating: bool
    revision: int
    """Rises with every change to the competition."""


class OutcomeOut(Output):
    name: str
    counts: bool
    multiplier: float
    winner_points: int | float
    loser_points: int | float
    stops_early: bool
    offered: bool
    """Whether a new match can have it. The first that is offered is the default."""


class TierOut(Output):
    name: str
    threshold: int


class RulesOut(Output):
    system: str
    entrants: str
    team_mode: str
    settings: dict[str, bool | int | float | str]
    scoring: dict[str, bool | int | str]
    """The sport, and how it is scored."""
    outcomes: list[OutcomeOut]
    tiers: list[TierOut]
    confirmation: str
    confirm_hours: int
    contest_days: int
    inactive_days: int | None


class CompetitionSearch(Paging):
    status: Competition.Status | None = None


@router.get("/competitions", response=Page[CompetitionOut], url_name="competitions")
def list_competitions(request: HttpRequest, search: Query[CompetitionSearch]) -> object:
    """Those that you may see, the newest first."""
    found = visible_competitions(request.user).select_related("discipline").order_by("-pk")
    return search.page(
        found.filter(status=search.status) if search.status else found, partial(described, request, slugs={})
    )


@router.get("/competitions/{slug:slug}", response=CompetitionOut, url_name="competition")
def get_competition(request: HttpRequest, slug: str) -> object:
    return described(request, visible_competition(request, slug), {})


@router.get("/competitions/{slug:slug}/rules", response=RulesOut)
def get_rules(request: HttpRequest, slug: str) -> object:
    """The rules in force, as they were frozen when the competition opened."""
    competition = visible_competition(request, slug)
    rules, offered = competition.rules, offered_outcomes(competition)
    outcomes = [{**outcome._asdict(), "offered": outcome in offered} for outcome in rules.outcomes]
    return (
        vars(competition)
        | vars(rules)
        | {"outcomes": outcomes, "settings": rules.all_settings, "scoring": rules.scoring.options()}
    )


def described(request: HttpRequest, competition: Competition, slugs: dict[int, str | None]) -> dict[str, Any]:
    """`slugs` keeps the ladders that have been looked up, since many competitions of a page count for the same one."""
    if (ladder := competition.counts_for_id) and ladder not in slugs:
        slugs[ladder] = visible_competitions(request.user).filter(pk=ladder).values_list("slug", flat=True).first()
    return vars(competition) | {
        "counts_for": slugs.get(ladder or 0),
        "discipline": competition.discipline.name,
        "recalculating": competition.recalculating,
    }
