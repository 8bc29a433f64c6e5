"""A lobby as its players, bots and game servers see it, and a queue's figures added up from its lobbies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from statistics import fmean
from typing import Any

from django.db.models import Avg, Count, Prefetch, Q, QuerySet, Sum, prefetch_related_objects
from django.db.models.functions import TruncHour
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Event
from league.core.queries.calendar import day_of
from league.core.queries.rows import knows_deviation
from league.core.queries.states import current_states
from league.infra.db.prepared import prepared
from league.infra.deadlines import arrived_at
from league.queues.models import Lobby, Queue, Seat, TicketMember
from league.queues.queries.choices import turn_in, unpicked, will_be_drafted
from league.queues.queries.conduct import is_anyone_barred
from league.queues.queries.matcher_input import fleet_of
from league.queues.rules import RecentMatch
from league.queues.rules.ready_check import Answer, is_rematch_on_offer
from league.queues.rules.servers import Figures, Fleet

Totals = dict[str, Any]

_DRAWN = Q(rematches=0)
_TOTALS = {
    "lobbies": Count("pk"),
    "accepted": Count("started_at"),
    "repeated": Count("pk", filter=~_DRAWN),
    "mean_gap": Avg("gap"),
    "wait": Avg("mean_wait", filter=_DRAWN),
    "ping": Avg("mean_ping"),
    "party_size": Avg("mean_party_size"),
    "filled": Sum("seats_filled", default=0),
    "lapsed": Sum("seats_lapsed", default=0),
    "disconnects": Sum("early_disconnects", default=0),
}


@dataclass(frozen=True)
class Team:
    side: int
    seats: Sequence[Seat]
    """With any substitute who has yet to answer."""
    handicap: float

    @property
    def has_vacancy(self) -> bool:
        return any(seat.vacancy == Seat.Vacancy.OPEN for seat in self.seats)

    @property
    def mean_rating(self) -> int:
        return round(fmean([seat.rating for seat in self.seats if seat.is_in_team] or [0]))


def with_seats(lobbies: QuerySet[Lobby]) -> QuerySet[Lobby]:
    return lobbies.select_related("queue__competition", "server", "match").prefetch_related(_seats())


def seats_in(lobby: Lobby) -> list[Seat]:
    """As they are stored now, oldest first."""
    seats = _stored_seats(lobby.pk)
    for seat in seats:
        seat.lobby = lobby
    return seats


@prepared
def _stored_seats(lobby: int) -> QuerySet[Seat]:
    return Seat.objects.filter(lobby=lobby).order_by("pk")


def load_seats(lobby: Lobby) -> None:
    prefetch_related_objects([lobby], _seats())


def _seats() -> Prefetch:
    seats = Seat.objects.select_related("player", "member__ticket")
    return Prefetch("seats", seats.order_by("side", "-is_captain", "-rating", "pk"))


def teams_of(lobby: Lobby) -> list[Team]:
    seats = [seat for seat in lobby.seats.all() if seat.is_in_team or seat.is_pending]
    if lobby.is_drafting:
        seats = [seat for seat in seats if seat.pick is not None]
    return [Team(side, [seat for seat in seats if seat.side == side], lobby.handicap * side) for side in (0, 1)]


def chance_of(lobby: Lobby, side: int) -> float | None:
    """A team's expected score, under a system whose chances say more than the teams' average ratings do."""
    season = lobby.queue.competition
    if not (season and knows_deviation(season.ruleset.engine)) or lobby.is_drafting or will_be_drafted(lobby):
        return None
    teams = [[seat.player_id for seat in team.seats] for team in teams_of(lobby)]
    if not all(teams):
        return None
    states = current_states(season, teams[0] + teams[1])
    first, second = ([states[player] for player in team] for team in teams)
    expected: float = season.ruleset.engine.chances(first, second, day=day_of(timezone.now()), home=1).expected
    return 1 - expected if side else expected


def in_words(lobby: Lobby, quote: Callable[[str], str] = str) -> str:
    first, second = (" + ".join(quote(seat.player.name) for seat in team.seats) for team in teams_of(lobby))
    return _("%(first)s against %(second)s") % {"first": first, "second": second}


def has_just_started(lobby: Lobby) -> bool:
    settling_in = timedelta(seconds=lobby.queue.options.backfill_within)
    return bool(lobby.started_at and timezone.now() < lobby.started_at + settling_in)


def sides_gone(lobby: Lobby) -> set[int]:
    """The sides whose players have all left."""
    return {team.side for team in teams_of(lobby) if not any(seat.answer == Answer.ACCEPTED for seat in team.seats)}


def side_to_forfeit(lobby: Lobby) -> int | None:
    """Of the sides that have gone, the one whose player left first."""
    gone = sides_gone(lobby)
    left = [(seat.left_at, seat.side) for seat in lobby.seats.all() if seat.is_in_team and seat.left_at]
    return next((side for _at, side in sorted(left) if side in gone), None)


def offers_rematch(lobby: Lobby) -> bool:
    return not obstacle_to_rematch(lobby)


def obstacle_to_rematch(lobby: Lobby) -> str:
    """Why the same teams cannot play again, in words for any of them. Empty if they can."""
    queue, seats = lobby.queue, [seat for seat in lobby.seats.all() if seat.is_in_team]
    if not _is_time_for_rematch(lobby, seats) or not queue.is_open or len(seats) != 2 * queue.team_size:
        return _("A rematch is no longer on offer.")
    players = [seat.player_id for seat in seats]
    if TicketMember.objects.filter(live=True, player__in=players).exists():
        return _("Someone has joined a queue again, so there is no rematch.")
    if is_anyone_barred(players, queue):
        return _("Someone cannot play just now, so there is no rematch.")
    fleet = fleet_of(queue)
    if fleet and Fleet(fleet, timezone.now().timestamp(), queue.rules).assign(lobby.region) is None:
        return _("No game server is free for a rematch.")
    return ""


def _is_time_for_rematch(lobby: Lobby, seats: Sequence[Seat]) -> bool:
    """Whether a rematch is still on offer. It ends if a player leaves, the result is withdrawn, or all accept."""
    if lobby.state != Lobby.State.FINISHED or not lobby.ended_at or all(seat.wants_rematch for seat in seats):
        return False
    played = RecentMatch(((), ()), lobby.ended_at.timestamp(), lobby.rematches)
    return (
        all(seat.answer == Answer.ACCEPTED for seat in seats)
        and is_rematch_on_offer(played, arrived_at().timestamp(), lobby.queue.options)
        and not (lobby.match and lobby.match.status == Event.Status.SCHEDULED)
    )


def described(lobbies: QuerySet[Lobby], *, with_external_ids: bool) -> list[dict[str, Any]]:
    """Lobbies as the API and webhooks show them. Only those who run the queue get external ids."""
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
        "unpicked": [_seat(seat, with_external_ids) for seat in unpicked(lobby)],
        "turn": _turn(lobby),
        "map": lobby.map or None,
        "banned_maps": list(lobby.maps.banned) if lobby.maps else [],
    }


def _turn(lobby: Lobby) -> dict[str, Any] | None:
    if not (turn := turn_in(lobby)):
        return None
    return {
        "captain": turn.captain and turn.captain.player_id,
        "players": [seat.player_id for option in turn.options for seat in option.seats] if lobby.is_drafting else [],
        "maps": [] if lobby.is_drafting else lobby.maps.left,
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
        "captain": seat.is_captain,
        "map_vote": seat.map_vote or None,
    }


def checked_lobbies(queue: Queue, since: datetime, region: str = "") -> QuerySet[Lobby]:
    lobbies = queue.lobbies.filter(created_at__gte=since).exclude(state__in=(Lobby.State.CHECKING, *Lobby.CHOOSING))
    return lobbies.filter(region=region) if region else lobbies


def totals(lobbies: QuerySet[Lobby]) -> Totals:
    return lobbies.aggregate(**_TOTALS)


def totals_by_region(lobbies: QuerySet[Lobby]) -> list[Totals]:
    return list(lobbies.exclude(region="").values("region").annotate(**_TOTALS).order_by("region"))


def totals_by_hour(lobbies: QuerySet[Lobby], first: datetime, hours: int) -> dict[datetime, Totals | None]:
    """`first` is on the hour in UTC."""
    found = {row["hour"]: row for row in lobbies.values(hour=TruncHour("created_at", tzinfo=UTC)).annotate(**_TOTALS)}
    return {hour: found.get(hour) for hour in (first + timedelta(hours=each) for each in range(hours))}


def as_figures(row: Totals) -> Figures:
    opened = row["filled"] + row["lapsed"]
    return Figures(row["lobbies"], row["accepted"], row["repeated"], row["mean_gap"] or 0, opened, row["filled"])
