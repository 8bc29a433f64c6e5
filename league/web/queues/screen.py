"""What one visitor is shown of a queue."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from league.forms.queues import WishesForm
from league.forms.staleness import stamp
from league.models import Queue
from league.models.ticket import typed_party_code
from league.queries.queues.finding import forming_party, has_used_code, is_invited, player_of
from league.queries.queues.lobbies import has_just_started, offers_rematch, sides_gone, teams_of
from league.queries.queues.matcher_input import waiting_members
from league.queries.queues.situation import Situation, last_result, recent_games, situation_of, usual_wait, withdrawn_in
from league.queries.queues.wording import why_waiting
from league.rules.hashing import hashed
from league.rules.matchmaking import Wishes

RENEWAL_OFFERED = timedelta(minutes=10)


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
        "is_invited": is_invited(request.user, queue),
        "withdrawn": withdrawn_in(player, queue) if player else [],
        "games": recent_games(player, queue) if player else [],
        "site_url": settings.SITE_URL,
    }
    return render(request, "league/queues/queue.html", context)


def live_state(request: HttpRequest, queue: Queue) -> dict[str, Any]:
    player = player_of(request.user)
    now = situation_of(player, queue) if player else Situation(queue, "out")
    lobby, seat, member = now.lobby, now.seat, now.member
    # Whatever the page shows outside the part that each poll replaces.
    layout = {
        "set_up": (queue.slug, queue.name, queue.competition_id, queue.casual, _choices(queue)),
        "result": last_result(now),
        "is_deserted": bool(lobby and seat and now.stage == "playing" and 1 - seat.side in sides_gone(lobby)),
        "can_finish": bool(lobby and now.stage == "playing" and not (lobby.match_id or has_just_started(lobby))),
        "stage": now.stage,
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
        "teams": sorted(teams_of(lobby), key=lambda team: team.side != seat.side) if lobby and seat else [],
        "why": now.search and why_waiting(now.search),
        "crowd": waiting_members(queue).count() if now.stage == "out" else 0,
        "usual_wait": usual_wait(queue) if now.stage == "out" else None,
    }


def _choices(queue: Queue) -> tuple[object, ...]:
    rules = queue.rules
    return rules.team_size, rules.platforms, rules.roles, rules.regions, rules.settings
