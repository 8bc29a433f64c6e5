"""The live queue page. Its buttons stay still: polling replaces only the figures, or reloads it at a new stage."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from league.db.reading import snapshot
from league.forms.queues import WishesForm
from league.models import Competition, Lobby, Player, Queue
from league.models.ticket import CODE_LENGTH
from league.queries.queues.finding import live_member, player_of, visible_queues, with_crowds
from league.queries.queues.lobbies import offers_rematch, teams_of
from league.queries.queues.matcher_input import waiting_members
from league.queries.queues.situation import Situation, recent_games, situation_of, usual_wait
from league.queries.queues.wording import why_waiting
from league.rules.hashing import hashed
from league.rules.matchmaking import Wishes
from league.services.queues import finishing, leaving, ready_check, servers, tickets
from league.web.access import VIEW_TOKENS, competition_page, page
from ratings.errors import Refused

RENEWAL_OFFERED = timedelta(minutes=10)

LOBBY_ACTIONS: dict[str, Callable[[Lobby, Player], None]] = {
    "accept": ready_check.accept,
    "leave": leaving.leave_lobby,
    "finish": finishing.finish_unrated,
    "rematch": finishing.ask_for_rematch,
    "move": servers.vote_to_move,
}


@page
def queues(request: HttpRequest) -> HttpResponse:
    return render(
        request, "league/queues/list.html", {"queues": _open_among(_visible(request)), "base": "league/base.html"}
    )


@competition_page
def competition_queues(request: HttpRequest, competition: Competition) -> HttpResponse:
    found = _open_among(competition.queues.all())
    if len(found) == 1:
        return redirect(found[0])
    context = {"queues": found, "competition": competition, "base": "league/competition.html"}
    return render(request, "league/queues/list.html", context)


@page
def queue(request: HttpRequest, slug: str) -> HttpResponse:
    return _page(request, get_object_or_404(_visible(request), slug=slug))


@page
def live(request: HttpRequest, slug: str) -> HttpResponse:
    context = _state(request, get_object_or_404(_visible(request), slug=slug))
    if context["layout"] != request.GET.get("layout"):
        return HttpResponseClientRefresh()
    return render(request, "league/queues/live.html", context)


@require_POST
@login_required
def join(request: HttpRequest, slug: str) -> HttpResponse:
    """Alone, as a new party, or with a party's code."""
    queue = get_object_or_404(_visible(request), slug=slug)
    form = WishesForm(queue, Wishes(), request.POST)
    if form.is_valid():
        try:
            # A match would make a holder of the view link an entrant, who can no longer be shut out.
            if not visible_queues(request.user).filter(pk=queue.pk).exists():
                raise Refused(_("To play here you need an organiser's invitation."))
            player, wishes = _player(request), Wishes(**form.changes)
            if "party" in request.POST:
                tickets.join_party(queue, player, wishes, code=request.POST.get("party", ""))
            else:
                tickets.join(queue, player, wishes)
            return redirect(queue)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    with snapshot():
        return _page(request, queue, form)


@require_POST
@login_required
def ticket(request: HttpRequest, slug: str, action: str) -> HttpResponse:
    queue = get_object_or_404(_visible(request), slug=slug)

    def change(player: Player) -> None:
        form = WishesForm(queue, Wishes(), request.POST)
        if not form.is_valid():
            raise Refused(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
        tickets.change_wishes(queue, player, form.changes)

    def take_role(player: Player) -> None:
        member = live_member(player)
        roles = (*(member.wishes.roles if member else ()), request.POST.get("role", ""))
        tickets.change_wishes(queue, player, {"roles": roles})

    actions: dict[str, Callable[[Player], None]] = {
        "search": lambda player: tickets.start_search(queue, player),
        "leave": lambda player: leaving.leave_queue(queue, player),
        "renew": lambda player: tickets.change_wishes(queue, player, {}),
        "anywhere": lambda player: tickets.change_wishes(queue, player, {"cross_region": True}),
        "change": change,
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


def _visible(request: HttpRequest) -> QuerySet[Queue]:
    return visible_queues(request.user, request.session.get(VIEW_TOKENS, ()))


def _open_among(queues: QuerySet[Queue]) -> list[Queue]:
    return [queue for queue in with_crowds(queues) if queue.is_open]


def _page(request: HttpRequest, queue: Queue, form: WishesForm | None = None) -> HttpResponse:
    context = _state(request, queue)
    player, member = context["player"], context["now"].member
    code = (request.POST.get("party") or request.GET.get("party", "")).strip().upper()
    context |= {
        "form": form or WishesForm(queue, member.wishes if member else Wishes()),
        "code": code[:CODE_LENGTH] if code.isalnum() else "",
        "games": recent_games(player, queue) if player else [],
        "site_url": settings.SITE_URL,
    }
    return render(request, "league/queues/queue.html", context)


def _state(request: HttpRequest, queue: Queue) -> dict[str, Any]:
    player = player_of(request.user)
    now = situation_of(player, queue) if player else Situation(queue, "out")
    lobby, seat, member = now.lobby, now.seat, now.member
    # Whatever decides which buttons the page has.
    layout = {
        "stage": now.stage,
        "is_open": queue.is_open,
        "is_barred": bool(now.conduct.bar),
        "own_swaps": [role for who, role in now.role_swaps if who == player],
        "offers_anywhere": bool(
            now.search and now.search.offer_cross_region and not (member and member.wishes.cross_region)
        ),
        "offers_renewal": bool(now.search and member and member.ticket.expires_at < timezone.now() + RENEWAL_OFFERED),
        "offers_rematch": bool(lobby and seat and seat.is_in_team and offers_rematch(lobby)),
        "seated": lobby and seat and (lobby.pk, lobby.match_id, seat.answer, seat.wants_rematch, seat.votes_to_move),
    }
    return layout | {
        "layout": hashed(repr(layout))[:16],
        "queue": queue,
        "player": player,
        "now": now,
        "teams": teams_of(lobby) if lobby else [],
        "why": now.search and why_waiting(now.search),
        "crowd": waiting_members(queue).count() if now.stage == "out" else 0,
        "usual_wait": usual_wait(queue) if now.stage == "out" else None,
    }


urlpatterns = [
    path("queues/", queues, name="queues"),
    path("queues/<slug:slug>/", queue, name="queue"),
    path("queues/<slug:slug>/live/", live, name="queue-live"),
    path("queues/<slug:slug>/join/", join, name="join-queue"),
    path("queues/<slug:slug>/ticket/<slug:action>/", ticket, name="queue-ticket"),
    path("lobbies/<int:pk>/<slug:action>/", lobby, name="answer-lobby"),
    path("competitions/<slug:slug>/queues/", competition_queues, name="competition-queues"),
]
