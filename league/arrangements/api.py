"""A player's matches, arranging them, and nudging. No call gives contact details."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router
from pydantic import Field

from league.arrangements.queries.people import agenda, running
from league.arrangements.queries.plans import Plan, plan_of, plans_of
from league.arrangements.queries.reminders import Reach, Straggler, overdue_in, stragglers
from league.arrangements.rules import LONGEST_PLACE, MOST_TIMES
from league.arrangements.services import times
from league.arrangements.services.reminders import nudge
from league.core.api.auth import account
from league.core.api.bots import ActingFor
from league.core.api.lookups import managed_competition, visible_match
from league.core.api.schemas import Input, Moment, Named, Output, Page, Paging, Time
from league.core.models import Competition, Match, Player
from league.core.queries.permissions import managed_competitions, visible_competitions, with_teams

router = Router(tags=["My matches"])


class Seen(Input):
    version: Annotated[int, Field(ge=0)] | None = None
    """If it is given, and the arrangement has changed since, the answer is 409."""


class ProposalIn(Seen):
    times: Annotated[list[Moment], Field(min_length=1, max_length=MOST_TIMES)]
    place: Annotated[str, Field(max_length=LONGEST_PLACE)] = ""


class PickIn(Seen):
    time: Moment


class ChoiceOut(Output):
    time: Time
    clashes: list[int]
    """The player's other matches that it would overlap."""


class ProposalOut(Output):
    by: Named
    times: list[ChoiceOut]
    place: str


class PlanOut(Output):
    match: int
    competition: str
    sides: list[list[Named]]
    own_side: int
    """From 0."""
    scheduled_for: Time | None
    court: str | None
    place: str | None
    deadline: Time | None
    is_agreed: bool
    """The players chose its time."""
    can_be_arranged: bool
    clashes: list[int]
    proposal: ProposalOut | None
    next_step: Literal["propose", "pick", "wait", "play", "report"]
    version: int


class ErrandOut(Output):
    kind: str
    competition: str
    text: str
    url: str
    due_at: Time | None


class AgendaOut(Page[PlanOut]):
    waiting: list[ErrandOut]
    """Whatever else waits for the player, such as results to confirm."""


class StragglerOut(Named):
    matches: list[int]
    reach: Reach
    """`yes` if a nudge reaches them, and otherwise why it does not."""


UNSEEN = Seen()


@router.get("/me/matches", response=AgendaOut)
def list_my_matches(request: HttpRequest, acting: Query[ActingFor], paging: Query[Paging]) -> object:
    """What the player still has to play, soonest first. A bot gets those in the competitions that it organises."""
    player = acting.player(request, None)
    found = agenda(player.user, with_teams(player), _among(request, acting))
    waiting = [
        each._asdict() | {"competition": each.competition.slug, "url": settings.SITE_URL + each.address}
        for each in found.errands
    ]
    return paging.page(found.plans, _described) | {"waiting": waiting}


@router.get("/matches/{int:id}/arrangement", response=PlanOut)
def get_arrangement(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """For the match's players."""
    match = visible_match(request, id)
    return _as_seen(request, acting, match, acting.player(request, match.competition))


@router.post("/matches/{int:id}/propose", response=PlanOut)
def propose_times(request: HttpRequest, id: int, body: ProposalIn, acting: Query[ActingFor]) -> object:
    """These replace any times that either side had proposed. An agreed time stands until another is picked."""
    with _acting(request, id, acting) as (match, player, _actor):
        times.propose_times(match, player, body.times, body.place, body.version)
    return _as_seen(request, acting, match, player)


@router.post("/matches/{int:id}/pick", response=PlanOut)
def pick_time(request: HttpRequest, id: int, body: PickIn, acting: Query[ActingFor]) -> object:
    """Agree to one of the times that the other side proposed."""
    with _acting(request, id, acting) as (match, player, actor):
        times.pick_time(match, player, body.time, actor, body.version)
    return _as_seen(request, acting, match, player)


@router.post("/matches/{int:id}/drop-proposal", response=PlanOut)
def drop_proposal(request: HttpRequest, id: int, acting: Query[ActingFor], body: Seen = UNSEEN) -> object:
    """Take back your own times, or turn down the other side's."""
    with _acting(request, id, acting) as (match, player, _actor):
        times.drop_proposal(match, player, body.version)
    return _as_seen(request, acting, match, player)


@router.post("/matches/{int:id}/call-off", response=PlanOut)
def call_off_time(request: HttpRequest, id: int, acting: Query[ActingFor], body: Seen = UNSEEN) -> object:
    """The match loses its agreed time, and is still to be played."""
    with _acting(request, id, acting) as (match, player, actor):
        times.call_off(match, player, actor, body.version)
    return _as_seen(request, acting, match, player)


@router.get("/competitions/{slug:slug}/overdue", response=Page[StragglerOut])
def list_overdue(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    """For organisers: who has a match that is overdue, or that has no time within a week of its deadline."""
    competition = managed_competition(request, slug)
    return paging.page(stragglers(competition, overdue_in(competition)), _straggler)


@router.post("/competitions/{slug:slug}/nudge", response=Page[StragglerOut])
def nudge_overdue(request: HttpRequest, slug: str) -> object:
    """For organisers. Those whose `reach` is `yes` have been sent a message. Nobody gets two in a day."""
    found = nudge(managed_competition(request, slug), account(request))
    return {"items": list(map(_straggler, found)), "count": len(found)}


def _among(request: HttpRequest, acting: ActingFor) -> QuerySet[Competition]:
    return (managed_competitions if acting.is_given else visible_competitions)(account(request))


@contextmanager
def _acting(request: HttpRequest, pk: int, acting: ActingFor) -> Iterator[tuple[Match, Player, User]]:
    """The player needs no account."""
    match, user = visible_match(request, pk), account(request)
    with acting.logged(request, match.competition) as named:
        yield match, named or acting.player(request, match.competition), user


def _as_seen(request: HttpRequest, acting: ActingFor, match: Match, player: Player) -> dict[str, Any]:
    plan = plan_of(match, with_teams(player))
    if not (plan and plan.is_waiting):
        raise Http404(_("That player has no such match to play."))
    plan.others = plans_of(plan.selves, running(_among(request, acting)))
    return _described(plan)


def _described(plan: Plan) -> dict[str, Any]:
    choices = [{"time": moment, "clashes": [each.match.pk for each in clashes]} for moment, clashes in plan.choices]
    proposal = {"by": plan.proposer, "times": choices, "place": plan.arrangement.proposed_place}
    same = ("sides", "own_side", "deadline", "is_agreed", "can_be_arranged", "next_step")
    return {name: getattr(plan, name) for name in same} | {
        "match": plan.match.pk,
        "competition": plan.competition.slug,
        "scheduled_for": plan.starts_at,
        "court": plan.match.court or None,
        "place": plan.place or None,
        "clashes": [each.match.pk for each in plan.clashes],
        "proposal": proposal if choices else None,
        "version": plan.arrangement.version,
    }


def _straggler(found: Straggler) -> dict[str, Any]:
    matches = [each.match.pk for each in found.plans]
    return {"id": found.player.pk, "name": found.player.name, "matches": matches, "reach": found.reach}
