"""What one visitor is shown of a queue."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from league.forms.queues import WishesForm
from league.models import Queue
from league.models.ticket import CODE_LENGTH
from league.queries.queues.finding import forming_party, player_of
from league.queries.queues.lobbies import offers_rematch, teams_of
from league.queries.queues.matcher_input import waiting_members
from league.queries.queues.situation import Situation, last_result, recent_games, situation_of, usual_wait
from league.queries.queues.wording import why_waiting
from league.rules.hashing import hashed
from league.rules.matchmaking import Wishes

RENEWAL_OFFERED = timedelta(minutes=10)


def render_queue(request: HttpRequest, queue: Queue, form: WishesForm | None = None) -> HttpResponse:
    context = live_state(request, queue)
    player, member = context["player"], context["now"].member
    typed = (request.POST.get("party") or request.GET.get("party", "")).strip().upper()
    code = typed[:CODE_LENGTH] if typed.isalnum() else ""
    context |= {
        "form": form or WishesForm(queue, member.wishes if member else Wishes()),
        "code": code,
        "hosts": forming_party(queue, code) if code and player else [],
        "result": last_result(context["now"]),
        "games": recent_games(player, queue) if player else [],
        "site_url": settings.SITE_URL,
    }
    return render(request, "league/queues/queue.html", context)


def live_state(request: HttpRequest, queue: Queue) -> dict[str, Any]:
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
