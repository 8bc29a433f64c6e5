"""The list of queues, and each one's live page. News replaces only its figures, so its buttons stay still."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from league.core.forms.score_fields import ROLES
from league.core.forms.staleness import overtaken, stamp
from league.core.models import Competition, Player
from league.core.queries.permissions import player_of
from league.core.views.access import competition_page, page, view_tokens
from league.infra.db.reads import snapshot
from league.infra.text import hashed, is_id
from league.queues.forms import WishesForm
from league.queues.models import Lobby, Queue
from league.queues.models.ticket import typed_party_code
from league.queues.queries import feeds
from league.queues.queries.choices import turn_in, unpicked, will_be_drafted
from league.queues.queries.lobbies import chance_of, has_just_started, offers_rematch, sides_gone, teams_of
from league.queues.queries.matcher_input import waiting_members
from league.queues.queries.permissions import (
    find_visible_queue,
    forming_party,
    has_used_code,
    is_invited,
    live_member,
    own_lobby,
    visible_queues,
    with_crowds,
)
from league.queues.queries.situation import (
    Situation,
    last_result,
    recent_games,
    situation_of,
    usual_wait,
    why_waiting,
    withdrawn_in,
)
from league.queues.rules import Wishes
from league.queues.services import choices, departures, endings, ready_check, servers, tickets
from ratings.errors import Refused

RENEWAL_OFFERED = timedelta(minutes=10)
LOBBY_ACTIONS: dict[str, Callable[[Lobby, Player], None]] = {
    "accept": ready_check.accept,
    "decline": partial(departures.leave_lobby, meant=departures.Exit.DECLINE),
    "back-out": partial(departures.leave_lobby, meant=departures.Exit.BACK_OUT),
    "follow": partial(departures.leave_lobby, meant=departures.Exit.FOLLOW),
    "leave": departures.leave_lobby,
    "finish": endings.finish_unrated,
    "rematch": endings.ask_for_rematch,
    "move": servers.vote_to_move,
}


def render_queue(request: HttpRequest, queue: Queue, form: WishesForm | None = None) -> HttpResponse:
    context = live_state(request, queue)
    player, member = context["player"], context["now"].member
    typed = request.POST.get("party") or request.GET.get("party", "")
    code = typed_party_code(typed)
    hosts = forming_party(queue, code) if player else []
    stored = WishesForm(queue, member.wishes if member else Wishes())
    context |= {
        "form": form or stored,
        "shown": stamp({}, stored),
        "typed_code": typed,
        "code": code if hosts or (player and has_used_code(player, queue, code)) else "",
        "hosts": hosts,
        "is_invited": partial(is_invited, request.user, queue),
        "withdrawn": partial(withdrawn_in, player, queue) if player else [],
        "games": recent_games(player, queue) if player else [],
        "site_url": settings.SITE_URL,
    }
    return render(request, "queues/queue.html", context)


def live_state(request: HttpRequest, queue: Queue) -> dict[str, Any]:
    player = player_of(request.user)
    now = situation_of(player, queue) if player else Situation(queue, "out")
    lobby, seat, member = now.lobby, now.seat, now.member
    turn = turn_in(lobby) if lobby and now.stage == "choosing" else None
    options = turn.options if turn and seat and turn.is_for(seat) else []
    # Whatever the page shows outside the part that news replaces.
    layout = {
        "set_up": (queue.slug, queue.name, queue.competition_id, queue.casual, _choices(queue)),
        "result": last_result(now),
        "is_deserted": bool(lobby and seat and now.stage == "playing" and 1 - seat.side in sides_gone(lobby)),
        "can_finish": bool(lobby and now.stage == "playing" and not (lobby.match_id or has_just_started(lobby))),
        "stage": now.stage,
        "choice": turn and lobby and seat and (lobby.state, seat.map_vote, [option.value for option in options]),
        "ticket": member and (member.ticket_id, member.wishes),
        "is_open": queue.is_open,
        "is_barred": bool(now.conduct.bar),
        "own_swaps": [role for who, role in now.role_swaps if who == player],
        "offers_anywhere": bool(
            now.search and now.search.offer_cross_region and not (member and member.wishes.cross_region)
        ),
        "offers_renewal": bool(now.search and member and member.ticket.expires_at < timezone.now() + RENEWAL_OFFERED),
        "offers_rematch": bool(lobby and seat and seat.is_in_team and not now.conduct.bar and offers_rematch(lobby)),
        "seated": lobby and seat and (lobby.pk, lobby.match_id, seat.answer, seat.wants_rematch, seat.votes_to_move),
    }
    return layout | {
        "layout": hashed(repr(layout))[:16],
        "queue": queue,
        "player": player,
        "now": now,
        "teams": sorted(teams_of(lobby), key=lambda team: seat not in team.seats) if lobby and seat else [],
        "side_names": queue.competition and ROLES.get(queue.competition.ruleset.scoring.first_side),
        "turn": turn,
        "options": options,
        "unpicked": unpicked(lobby) if lobby else [],
        "will_be_drafted": bool(lobby and will_be_drafted(lobby)),
        "chance": chance_of(lobby, seat.side) if lobby and seat else None,
        "why": now.search and why_waiting(now.search),
        "crowd": waiting_members(queue).count() if now.stage == "out" else 0,
        "usual_wait": usual_wait(queue) if now.stage == "out" else None,
        "topics": partial(feeds.topics_of, now, player),
        "seconds_unchanged": partial(feeds.seconds_unchanged, now),
    }


def _choices(queue: Queue) -> tuple[object, ...]:
    rules = queue.rules
    return rules.team_size, rules.platforms, rules.roles, rules.regions, rules.settings


@page
def queues(request: HttpRequest) -> HttpResponse:
    return _choose_among(request, visible_queues(request.user, view_tokens(request)), base="core/base.html")


@competition_page
def competition_queues(request: HttpRequest, competition: Competition) -> HttpResponse:
    return _choose_among(request, competition.queues.all(), base="core/competition.html", competition=competition)


@page
def queue(request: HttpRequest, slug: str) -> HttpResponse:
    return render_queue(request, visible_queue(request, slug))


@page
def live(request: HttpRequest, slug: str) -> HttpResponse:
    """The page names its queue by id as well, so that it can follow one whose address changes."""
    pk, tokens = request.GET.get("id", ""), view_tokens(request)
    queue = find_visible_queue(request.user, tokens, pk=int(pk)) if is_id(pk) else visible_queue(request, slug)
    if queue is None:
        if not request.user.is_authenticated:
            raise Http404
        messages.warning(request, _("That queue has been deleted, or is no longer open to you. You are not in it."))
        return HttpResponseClientRedirect(reverse("queues"))
    context = live_state(request, queue)
    if context["layout"] == request.GET.get("layout"):
        return render(request, "queues/live.html", context)
    # Reloading a page that answered a form would send the form again.
    address = queue.get_absolute_url()
    if urlsplit(request.headers.get("HX-Current-URL", address)).path == address:
        return HttpResponseClientRefresh()
    party = request.GET.get("party")
    return HttpResponseClientRedirect(reverse("queue", args=[queue.slug], query={"party": party} if party else None))


def visible_queue(request: HttpRequest, slug: str) -> Queue:
    if queue := find_visible_queue(request.user, view_tokens(request), slug=slug):
        return queue
    raise Http404


def _choose_among(request: HttpRequest, queues: QuerySet[Queue], **context: object) -> HttpResponse:
    found = [queue for queue in with_crowds(queues) if queue.is_open]
    if len(found) == 1:
        return redirect(found[0])
    return render(request, "queues/list.html", {"queues": found, **context})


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
        "leave": lambda player: departures.leave_queue(queue, player),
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
    if not (lobby := own_lobby.first(request.user, pk)):
        raise Http404
    chosen = request.POST.get("choice", "")
    actions = LOBBY_ACTIONS | {
        "pick": partial(choices.pick, player_id=int(chosen) if is_id(chosen) else 0),
        "vote": partial(choices.vote_for_map, name=chosen),
        "ban": partial(choices.ban_map, name=chosen),
    }
    if action not in actions:
        raise Http404
    return _act(request, lobby.queue, lambda player: actions[action](lobby, player))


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
    """Show the page again with the error, keeping what the player chose."""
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


urlpatterns = [
    path("queues/", queues, name="queues"),
    path("queues/<slug:slug>/", queue, name="queue"),
    path("queues/<slug:slug>/live/", live, name="queue-live"),
    path("queues/<slug:slug>/join/", join, name="join-queue"),
    path("queues/<slug:slug>/ticket/<slug:action>/", ticket, name="queue-ticket"),
    path("lobbies/<int:pk>/<slug:action>/", lobby, name="answer-lobby"),
    path("competitions/<slug:slug>/queues/", competition_queues, name="competition-queues"),
]
