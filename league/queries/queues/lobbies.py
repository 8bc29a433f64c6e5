"""A lobby as its players, bots and game servers see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.models import Lobby, Seat
from league.rules.matchmaking import RecentMatch
from league.rules.matchmaking.ready_check import Answer
from league.rules.matchmaking.rematches import is_rematch_on_offer


@dataclass(frozen=True)
class Team:
    side: int
    seats: Sequence[Seat]
    """With any substitute who has yet to answer."""
    handicap: float

    @property
    def mean_rating(self) -> int:
        return round(fmean([seat.rating for seat in self.seats if seat.is_in_team] or [0]))


def with_seats(lobbies: QuerySet[Lobby]) -> QuerySet[Lobby]:
    seats = Seat.objects.select_related("player", "member__ticket").order_by("side", "-rating", "pk")
    return lobbies.select_related("queue__competition", "server").prefetch_related(Prefetch("seats", seats))


def teams_of(lobby: Lobby) -> list[Team]:
    seats = [seat for seat in lobby.seats.all() if seat.is_in_team or seat.is_pending]
    return [Team(side, [seat for seat in seats if seat.side == side], lobby.handicap * side) for side in (0, 1)]


def in_words(lobby: Lobby, quote: Callable[[str], str] = str) -> str:
    first, second = (" + ".join(quote(seat.player.name) for seat in team.seats) for team in teams_of(lobby))
    return _("%(first)s against %(second)s") % {"first": first, "second": second}


def offers_rematch(lobby: Lobby) -> bool:
    """Not once the teams have lost a player, nor after everyone has taken the offer."""
    seats = [seat for seat in lobby.seats.all() if seat.is_in_team]
    if lobby.state != Lobby.State.FINISHED or not lobby.ended_at or all(seat.wants_rematch for seat in seats):
        return False
    played = RecentMatch(((), ()), lobby.ended_at.timestamp(), lobby.rematches)
    is_whole = all(seat.answer == Answer.ACCEPTED for seat in seats)
    return is_whole and is_rematch_on_offer(played, timezone.now().timestamp(), lobby.queue.options)


def described(lobbies: QuerySet[Lobby], *, with_external_ids: bool) -> list[dict[str, Any]]:
    """As the API and webhooks give them. External ids are for those who run the queue."""
    lobbies = with_seats(lobbies)
    if with_external_ids:
        lobbies = lobbies.prefetch_related("seats__player__external_ids")
    return [_lobby(lobby, with_external_ids) for lobby in lobbies]


def _lobby(lobby: Lobby, with_external_ids: bool) -> dict[str, Any]:
    return {
        "id": lobby.pk,
        "queue": lobby.queue.slug,
        "state": lobby.state,
        "created_at": lobby.created_at,
        "due_at": None if lobby.ended_at else lobby.due_at,
        "match": lobby.match_id,
        "rematches": lobby.rematches,
        "rematch_on_offer": offers_rematch(lobby),
        "gap": round(lobby.gap, 1),
        "region": lobby.region or None,
        "server": lobby.server and {"name": lobby.server.name, "address": lobby.server.address},
        "teams": [
            {
                "mean_rating": team.mean_rating,
                "handicap": team.handicap,
                "players": [_seat(seat, with_external_ids) for seat in team.seats],
            }
            for team in teams_of(lobby)
        ],
    }


def _seat(seat: Seat, with_external_ids: bool) -> dict[str, Any]:
    return {
        "id": seat.player_id,
        "name": seat.player.name,
        "external_ids": [str(each) for each in seat.player.external_ids.all()] if with_external_ids else [],
        "rating": seat.rating,
        "role": seat.role or None,
        "party": seat.member.ticket_id if seat.member.ticket.code else None,
        "platform": seat.member.wishes.platform or None,
        "ping": seat.ping,
        "high_latency": seat.member.high_latency,
        "answer": seat.answer,
        "substitute": seat.replaces_id is not None,
        "wants_rematch": seat.wants_rematch,
        "votes_to_move": seat.votes_to_move,
    }
