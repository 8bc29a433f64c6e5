"""Challenges, and the list's other changes. A player acts for themselves, and an organiser for anyone."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Annotated, Any, Literal

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router
from pydantic import Field

from league.challenges.models import Challenge, ListChange
from league.challenges.queries import CurrentList, Places, challenges_of, is_challenge_ladder, stored_ladder
from league.challenges.rules import MAX_ENTRANTS
from league.challenges.services import challenges, lists
from league.challenges.services.challenges import Agent
from league.core.api.auth import account
from league.core.api.bots import ActingFor
from league.core.api.lookups import Name, PlayerRef, find_entrants, managed_competition, visible_competition
from league.core.api.schemas import WHOLE, Input, Moment, Named, Output, Page, Paging, Time
from league.core.models import Competition, Player
from league.core.queries.permissions import is_staff_of, selves_of, visible_competitions, with_teams
from league.core.services.validation import require_staff
from ratings.errors import Refused

router = Router(tags=["Challenge ladders"])
LADDER = "/competitions/{slug:slug}"


class ForEntrant(Input):
    player: PlayerRef | None = None
    """For whom this is done. By default it is the sender, or whoever `as_player` names, or else their team."""


class ChallengeIn(ForEntrant):
    opponent: PlayerRef


class HolidayIn(ForEntrant):
    last_day: Annotated[date, Field(strict=False)] | None
    """The holiday starts now. `null` ends it."""


class PlaceIn(Input):
    player: PlayerRef
    place: Annotated[int, Field(ge=1, le=MAX_ENTRANTS), WHOLE]


class OrderIn(Input):
    players: Annotated[list[Name], Field(max_length=MAX_ENTRANTS)]
    """From the top. Unknown names are added to the roster."""


class DeadlineIn(Input):
    due_at: Moment


class ChallengeOut(Output):
    id: int
    challenger: Named
    defender: Named
    state: Challenge.State
    made_at: Time
    due_at: Time | None
    """The deadline for accepting it, and then for playing it. It is `null` once the challenge has ended."""
    match_id: int | None
    """Once it is accepted, report the result as that of this scheduled match."""


class PlaceOut(Output):
    id: int
    name: str
    rank: int
    away_until: date | None


class ListChangeOut(Output):
    id: int
    player: Named
    kind: ListChange.Kind
    at: Time
    place: int | None
    until: Time | None


class ChallengeSearch(Paging):
    open: bool = Field(False, description="Only those that are waiting for an answer or a result.")


def _ladder(request: HttpRequest, slug: str) -> Competition:
    if not is_challenge_ladder(competition := visible_competition(request, slug)):
        raise Http404(_("%(name)s is not a challenge ladder.") % {"name": competition})
    return competition


def _agent(request: HttpRequest, competition: Competition, named: Player | None) -> Agent:
    user = account(request)
    if named:
        return Agent(user, with_teams(named))
    return Agent(user, None if is_staff_of(user, competition) else selves_of(user))


@contextmanager
def _acting(request: HttpRequest, competition: Competition, acting: ActingFor) -> Iterator[Agent]:
    """The player whom a bot names needs no account, and has only a player's rights."""
    with acting.logged(request, competition) as named:
        yield _agent(request, competition, named)


def _entrant(request: HttpRequest, competition: Competition, agent: Agent, ref: PlayerRef | None = None) -> Player:
    if ref:
        return find_entrants(request, competition, [ref])[0]
    selves = selves_of(request.user) if agent.selves is None else agent.selves
    listed = competition.rungs.filter(player__in=selves).exclude(rank=None).select_related("player")
    if len(listed) != 1:
        raise Refused(_("Say which entrant of this list you mean, with player or as_player."))
    return listed[0].player


def _places(competition: Competition, rows: Any = None) -> dict[str, Any]:
    rows = Places(stored_ladder(competition)) if rows is None else rows
    items = [row.facts() | {"id": row.player.pk} for row in rows]
    return {"items": items, "count": len(items)}


def _challenge(request: HttpRequest, pk: int) -> Challenge:
    if challenge := Challenge.objects.filter(pk=pk, competition__in=visible_competitions(request.user)).first():
        return challenge
    raise Http404(_("There is no such challenge, or it is private."))


@router.get(f"{LADDER}/challenges", response=Page[ChallengeOut], url_name="challenges")
def list_challenges(request: HttpRequest, slug: str, search: Query[ChallengeSearch]) -> object:
    """The newest first."""
    found = challenges_of(_ladder(request, slug)).order_by("-pk")
    return search.page(found.filter(due_at__isnull=False) if search.open else found)


@router.post(f"{LADDER}/challenges", response={201: ChallengeOut}, url_name="challenges")
def make_challenge(request: HttpRequest, slug: str, body: ChallengeIn, acting: Query[ActingFor]) -> object:
    """While the challenge is open, sending this again returns the same one."""
    competition = _ladder(request, slug)
    with _acting(request, competition, acting) as agent:
        [opponent] = find_entrants(request, competition, [body.opponent])
        return challenges.make_challenge(
            competition, _entrant(request, competition, agent, body.player), opponent, agent
        )


@router.get(f"{LADDER}/challenges/opponents", response=Page[PlaceOut])
def list_opponents(request: HttpRequest, slug: str, acting: Query[ActingFor]) -> object:
    """Whom the sender, or the player whom `as_player` names, can challenge just now."""
    competition = _ladder(request, slug)
    player = _entrant(request, competition, _agent(request, competition, acting.named(request, competition)))
    return _places(competition, CurrentList(competition).options_of(player.pk).opponents if competition.is_open else [])


@router.get("/challenges/{int:id}", response=ChallengeOut)
def get_challenge(request: HttpRequest, id: int) -> object:
    return _challenge(request, id)


@router.put("/challenges/{int:id}/deadline", response=ChallengeOut)
def extend_challenge(request: HttpRequest, id: int, body: DeadlineIn) -> object:
    """For organisers."""
    challenge = _challenge(request, id)
    require_staff(request.user, challenge.competition)
    return challenges.extend_challenge(challenge, body.due_at, account(request))


@router.post("/challenges/{int:id}/{action}", response=ChallengeOut)
def answer_challenge(
    request: HttpRequest, id: int, action: Literal["accept", "decline", "withdraw", "cancel"], acting: Query[ActingFor]
) -> object:
    """The challenged player accepts or declines, which is a forfeit. The challenger withdraws, and organisers cancel.

    The second time gets 409.
    """
    challenge = _challenge(request, id)
    if action == "cancel":
        require_staff(request.user, challenge.competition)
        return challenges.cancel_challenge(challenge, account(request))
    services = {
        "accept": challenges.accept_challenge,
        "decline": challenges.decline_challenge,
        "withdraw": challenges.withdraw_challenge,
    }
    with _acting(request, challenge.competition, acting) as agent:
        return services[action](challenge, agent)


@router.put(f"{LADDER}/list/holiday", response=Page[PlaceOut])
def set_holiday(request: HttpRequest, slug: str, body: HolidayIn, acting: Query[ActingFor]) -> object:
    """Start or end a holiday. Like the other changes to the list, it gives the list as it then is."""
    competition = _ladder(request, slug)
    with _acting(request, competition, acting) as agent:
        player = _entrant(request, competition, agent, body.player)
        if body.last_day:
            lists.start_holiday(competition, player, body.last_day, agent)
        else:
            lists.end_holiday(competition, player, agent)
    return _places(competition)


@router.post(f"{LADDER}/list/leave", response=Page[PlaceOut])
def leave_list(request: HttpRequest, slug: str, body: ForEntrant, acting: Query[ActingFor]) -> object:
    """It cancels their open challenge. Their results stay."""
    competition = _ladder(request, slug)
    with _acting(request, competition, acting) as agent:
        lists.leave_list(competition, _entrant(request, competition, agent, body.player), agent)
    return _places(competition)


@router.put(f"{LADDER}/list/place", response=Page[PlaceOut])
def set_place(request: HttpRequest, slug: str, body: PlaceIn) -> object:
    """For organisers: move someone. Those between make room."""
    competition = managed_competition(request, slug)
    lists.set_place(competition, find_entrants(request, competition, [body.player])[0], body.place, account(request))
    return _places(competition)


@router.put(f"{LADDER}/list/starting-order", response=Page[PlaceOut])
def set_starting_order(request: HttpRequest, slug: str, body: OrderIn) -> object:
    """For organisers: replace the list as it was before anything happened. Everything since is worked out again."""
    competition = managed_competition(request, slug)
    lists.set_starting_order(competition, body.players, account(request))
    return _places(competition)


@router.get(f"{LADDER}/list/changes", response=Page[ListChangeOut])
def list_changes(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    """For organisers: everything other than a result that bears on the list, the newest first."""
    return paging.page(managed_competition(request, slug).list_changes.select_related("player").order_by("-pk"))


@router.delete(LADDER + "/list/changes/{int:id}", response=Page[PlaceOut])
def take_back_change(request: HttpRequest, slug: str, id: int) -> object:
    """For organisers: make the list as if this change had never happened."""
    competition = managed_competition(request, slug)
    if not (change := competition.list_changes.filter(pk=id).first()):
        raise Http404(_("There is no such change."))
    lists.take_back(change, account(request))
    return _places(competition)
