"""Queueing, for a player or for a bot that acts for them."""

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router

from league.core.api.auth import account
from league.core.api.bots import ActingFor
from league.core.api.schemas import Page, Paging
from league.core.models import Player
from league.core.services.admissions import require_admitted
from league.infra.db.reads import snapshot
from league.queues.api.schemas import (
    GameOut,
    JoiningIn,
    QueueDetail,
    QueueOut,
    TicketOut,
    WishesIn,
    queue_summary,
    ticket_detail,
)
from league.queues.models import Queue
from league.queues.queries.permissions import managed_queues, visible_queues, with_crowds
from league.queues.queries.situation import recent_games, usual_wait
from league.queues.rules import Wishes
from league.queues.services import departures, tickets
from ratings.errors import NotAllowed

router = Router(tags=["Queues"])

NO_WISHES = JoiningIn()


def visible_queue(request: HttpRequest, slug: str) -> Queue:
    if queue := visible_queues(request.user).filter(slug=slug).first():
        return queue
    raise Http404(_("There is no such queue, or it is private."))


def runs(request: HttpRequest, queue: Queue) -> bool:
    return managed_queues(request.user).filter(pk=queue.pk).exists()


def require_runs(request: HttpRequest, queue: Queue) -> Queue:
    account(request)
    if not runs(request, queue):
        raise NotAllowed(_("Only the queue's organisers can do that."))
    return queue


def player_in(request: HttpRequest, queue: Queue, acting: ActingFor) -> Player:
    if acting.is_given:
        require_runs(request, queue)
    return acting.player(request, queue.competition)


@router.get("/queues", response=Page[QueueOut])
def list_queues(request: HttpRequest, paging: Query[Paging]) -> object:
    return paging.page(with_crowds(visible_queues(request.user)), queue_summary)


@router.get("/queues/{slug:slug}", response=QueueDetail)
def get_queue(request: HttpRequest, slug: str) -> object:
    queue = with_crowds(Queue.objects.all()).get(pk=visible_queue(request, slug).pk)
    return queue_summary(queue) | {
        "usual_wait": usual_wait(queue),
        "roles": [each.name for each in queue.rules.roles],
        "regions": [each.name for each in queue.rules.regions],
        "platforms": list(queue.rules.platforms),
        "maps": list(queue.rules.maps),
    }


@router.get("/queues/{slug:slug}/ticket", response=TicketOut, url_name="ticket")
def get_ticket(request: HttpRequest, slug: str, acting: Query[ActingFor]) -> object:
    """Where the player stands: their window, their estimate, what holds them up, and any lobby."""
    queue = visible_queue(request, slug)
    return _ticket(request, player_in(request, queue, acting), queue)


@router.post("/queues/{slug:slug}/ticket", response={201: TicketOut}, url_name="ticket")
def join_queue(request: HttpRequest, slug: str, acting: Query[ActingFor], body: JoiningIn = NO_WISHES) -> object:
    """Someone who is in a queue or a lobby already gets 409."""
    queue = visible_queue(request, slug)
    player, wishes = player_in(request, queue, acting), Wishes(**body.changes)
    # An external id says who is asking. A name, or the id that it was looked up as, does not.
    if (acting.as_player or acting.as_player_id) and queue.competition:
        require_admitted(queue.competition, player)
    if body.party:
        tickets.join_party(queue, player, wishes, body.pings, "" if body.party == "new" else body.party)
    else:
        tickets.join(queue, player, wishes, body.pings)
    return _ticket(request, player, queue)


@router.patch("/queues/{slug:slug}/ticket", response=TicketOut, url_name="ticket")
def change_ticket(request: HttpRequest, slug: str, acting: Query[ActingFor], body: WishesIn) -> object:
    """Change only what is sent, and renew the ticket. It keeps its waiting time."""
    queue = visible_queue(request, slug)
    tickets.change_wishes(queue, player := player_in(request, queue, acting), body.changes, body.pings)
    return _ticket(request, player, queue)


@router.delete("/queues/{slug:slug}/ticket", response=TicketOut, url_name="ticket")
def leave_queue(request: HttpRequest, slug: str, acting: Query[ActingFor]) -> object:
    """It costs nothing. Once a lobby has been found it gets 409: leave the lobby instead."""
    queue = visible_queue(request, slug)
    departures.leave_queue(queue, player := player_in(request, queue, acting))
    return _ticket(request, player, queue)


@router.post("/queues/{slug:slug}/ticket/search", response=TicketOut)
def start_search(request: HttpRequest, slug: str, acting: Query[ActingFor]) -> object:
    """Put the player's party in the queue."""
    queue = visible_queue(request, slug)
    tickets.start_search(queue, player := player_in(request, queue, acting))
    return _ticket(request, player, queue)


@router.get("/queues/{slug:slug}/games", response=Page[GameOut])
def list_own_games(request: HttpRequest, slug: str, acting: Query[ActingFor], paging: Query[Paging]) -> object:
    """The player's last ten waits, pings and opponents' ratings."""
    queue = visible_queue(request, slug)
    return paging.page(recent_games(player_in(request, queue, acting), queue))


def _ticket(request: HttpRequest, player: Player, queue: Queue) -> object:
    with snapshot():
        return ticket_detail(player, queue, for_staff=runs(request, queue))
