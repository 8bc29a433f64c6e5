"""What the buttons do."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from league.db.reading import snapshot
from league.forms.queues import WishesForm
from league.forms.staleness import overtaken
from league.models import Lobby, Player, Queue
from league.queries.queues.finding import is_invited, live_member, player_of
from league.rules.matchmaking import Wishes
from league.services.queues import finishing, leaving, ready_check, servers, tickets
from league.web.queues.pages import visible_queue
from league.web.queues.screen import render_queue
from ratings.errors import Refused

LOBBY_ACTIONS: dict[str, Callable[[Lobby, Player], None]] = {
    "accept": ready_check.accept,
    "decline": partial(leaving.leave_lobby, meant=leaving.Exit.DECLINE),
    "back-out": partial(leaving.leave_lobby, meant=leaving.Exit.BACK_OUT),
    "follow": partial(leaving.leave_lobby, meant=leaving.Exit.FOLLOW),
    "leave": leaving.leave_lobby,
    "finish": finishing.finish_unrated,
    "rematch": finishing.ask_for_rematch,
    "move": servers.vote_to_move,
}


@require_POST
@login_required
def join(request: HttpRequest, slug: str) -> HttpResponse:
    """Alone, as a new party, or with a party's code."""
    queue = visible_queue(request, slug)

    def enter(player: Player, form: WishesForm) -> None:
        if not is_invited(request.user, queue):
            raise Refused(_("To play here you need an organiser's invitation."))
        if (member := live_member(player)) and member.ticket.queue_id == queue.pk:
            messages.info(request, _("You are in this queue already."))
        elif "party" in request.POST:
            tickets.join_party(queue, player, Wishes(**form.changes), code=request.POST.get("party", ""))
        else:
            tickets.join(queue, player, Wishes(**form.changes))

    return _save_wishes(request, queue, enter)


@require_POST
@login_required
def ticket(request: HttpRequest, slug: str, action: str) -> HttpResponse:
    queue = visible_queue(request, slug)
    if action == "change":
        return _change_wishes(request, queue)

    def take_role(player: Player) -> None:
        member = live_member(player)
        roles = (*(member.wishes.roles if member else ()), request.POST.get("role", ""))
        tickets.change_wishes(queue, player, {"roles": roles})

    actions: dict[str, Callable[[Player], None]] = {
        "search": lambda player: tickets.start_search(queue, player),
        "leave": lambda player: leaving.leave_queue(queue, player),
        "renew": lambda player: tickets.change_wishes(queue, player, {}),
        "anywhere": lambda player: tickets.change_wishes(queue, player, {"cross_region": True}),
        "role": take_role,
    }
    if action not in actions:
        raise Http404
    return _act(request, queue, actions[action])


@require_POST
@login_required
def lobby(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    own = Lobby.objects.filter(seats__player__user=request.user.pk).distinct()
    lobby = get_object_or_404(own, pk=pk)
    if action not in LOBBY_ACTIONS:
        raise Http404
    return _act(request, lobby.queue, lambda player: LOBBY_ACTIONS[action](lobby, player))


def _change_wishes(request: HttpRequest, queue: Queue) -> HttpResponse:
    member = live_member(player) if (player := player_of(request.user)) else None
    if member and (stale := overtaken(request.POST, {}, WishesForm(queue, member.wishes))):
        return _refuse(request, queue, WishesForm(queue, Wishes(), stale.data), stale.message)
    return _save_wishes(request, queue, lambda player, form: tickets.change_wishes(queue, player, form.changes))


def _save_wishes(request: HttpRequest, queue: Queue, save: Callable[[Player, WishesForm], None]) -> HttpResponse:
    form = WishesForm(queue, Wishes(), request.POST)
    if not form.is_valid():
        return _refuse(request, queue, form)
    try:
        save(_player(request), form)
    except Refused as refusal:
        return _refuse(request, queue, form, str(refusal))
    return redirect(queue)


def _refuse(request: HttpRequest, queue: Queue, form: WishesForm, why: str = "") -> HttpResponse:
    """The page again, with what they chose."""
    if why:
        form.add_error(None, why)
    with snapshot():
        return render_queue(request, queue, form)


def _act(request: HttpRequest, queue: Queue, act: Callable[[Player], None]) -> HttpResponse:
    try:
        act(_player(request))
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(queue)


def _player(request: HttpRequest) -> Player:
    if player := player_of(request.user):
        return player
    raise Refused(_("To queue you need an account that is linked to a player."))
