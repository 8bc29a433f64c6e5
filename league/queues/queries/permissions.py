"""Who may see and who may run a queue."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, Func, OuterRef, Q, QuerySet, Subquery

from league.core.models import Competition, Event, Match, Player
from league.core.queries.permissions import Visitor, managed_competitions, visible_competitions
from league.core.queries.two_factor import has_powers
from league.infra.db.prepared import prepared
from league.queues.models import Lobby, Queue, Seat, Ticket, TicketMember
from league.queues.queries.matcher_input import waiting_members
from league.queues.rules.ready_check import fixture
from ratings.events import Side, players_of

LATEST_SEATS = 50


def visible_queues(user: Visitor, view_tokens: Collection[str] = ()) -> QuerySet[Queue]:
    """A queue without a season is for everyone who can sign in. Nobody loses sight of one that they are in."""
    admitted = Q(competition__in=visible_competitions(user, view_tokens))
    if user.is_active:
        admitted |= Q(competition=None) | _is_in(user)
    return Queue.objects.filter(admitted).select_related("competition")


def find_visible_queue(user: Visitor, view_tokens: Collection[str], **lookup: object) -> Queue | None:
    """Most who ask are in the queue, which is much the cheaper thing to check."""
    own = _own_queue.first(user, **lookup) if user.is_active else None
    return own or visible_queues(user, view_tokens).filter(**lookup).first()


@prepared
def _own_queue(user: Visitor, **lookup: object) -> QuerySet[Queue]:
    return Queue.objects.filter(_is_in(user), **lookup).select_related("competition")


@prepared
def own_lobby(user: Visitor, pk: int) -> QuerySet[Lobby]:
    seated = Seat.objects.filter(lobby=pk, player__user=user.pk)
    return Lobby.objects.filter(Exists(seated), pk=pk).select_related("queue__competition")


def _is_in(user: Visitor) -> Q:
    return Q(pk__in=TicketMember.objects.filter(live=True, player__user=user.pk).values("ticket__queue"))


def is_invited(user: Visitor, queue: Queue) -> bool:
    """Whether the user may play here. A view link is not enough, since playing would give them permanent access."""
    return visible_queues(user).filter(pk=queue.pk).exists()


def managed_queues(user: Visitor) -> QuerySet[Queue]:
    queues = Queue.objects.select_related("competition")
    if isinstance(user, User) and user.is_active and user.is_superuser:
        return queues.filter(has_powers(user))
    return queues.filter(competition__in=managed_competitions(user))


def with_crowds(queues: QuerySet[Queue]) -> QuerySet[Queue]:
    """By name, each with `crowd`: how many players are waiting."""
    crowd = waiting_members(OuterRef("pk")).values(players=Func("pk", function="COUNT"))
    return queues.select_related("competition").annotate(crowd=Subquery(crowd)).order_by("name", "pk")


def can_have_queues(competition: Competition) -> bool:
    return competition.is_rated and not competition.ruleset.rates_teams


def live_member(player: Player) -> TicketMember | None:
    return TicketMember.objects.filter(player=player, live=True).select_related("ticket__queue__competition").first()


def forming_party(queue: Queue, code: str) -> list[Player]:
    if not code.isalnum():
        return []
    party = queue.tickets.live().filter(code=code, state=Ticket.State.FORMING).exclude(code="")
    members = TicketMember.objects.filter(ticket__in=party, live=True).select_related("player").order_by("pk")
    return [member.player for member in members]


def has_used_code(player: Player, queue: Queue, code: str) -> bool:
    return (
        code.isalnum() and TicketMember.objects.filter(player=player, ticket__queue=queue, ticket__code=code).exists()
    )


def latest_seat(player: Player) -> Seat | None:
    return Seat.objects.filter(player=player).select_related("lobby__queue__competition").order_by("-pk").first()


def queue_played_in(user: Visitor, match: Event) -> Queue | None:
    return Queue.objects.filter(lobbies__match=match, lobbies__seats__player__user=user.pk).first()


def withdrawn_matches(player: Player | int) -> list[Match]:
    """The matches of their latest finished lobbies whose results have been withdrawn, newest first."""
    seats = _latest_seats(player if isinstance(player, int) else player.pk)
    ids = [seat.lobby.match_id for seat in seats if seat.lobby.ended_at and seat.lobby.match_id and seat.is_in_team]
    return [each for each in _newest_first(ids) if each.status == Match.Status.SCHEDULED]


@prepared
def _latest_seats(player: int) -> QuerySet[Seat]:
    return Seat.objects.filter(player=player, live=False).select_related("lobby").order_by("-pk")[:LATEST_SEATS]


@prepared
def _newest_first(ids: Collection[int]) -> QuerySet[Match]:
    return Match.objects.filter(pk__in=ids).order_by("-pk")


@prepared
def _live_match_ids(players: Collection[int]) -> QuerySet[Seat, Any]:
    # Any other condition in SQL could tempt a planner to walk the season's history.
    return Seat.objects.filter(player__in=players, live=True).values_list("lobby__match", flat=True)


def match_in_play(competition: Competition, sides: Sequence[Side], played_at: datetime | None) -> Match | None:
    """A lobby's match between these very teams that awaits a result, unless this one is from before it began."""
    teams, players = fixture(*(side.players for side in sides)), players_of(sides)
    live = _newest_first(list(filter(None, _live_match_ids(players))))
    for match in (*live, *(withdrawn_matches(players[0]) if players else ())):
        is_open = (match.competition_id, match.status) == (competition.pk, Match.Status.SCHEDULED)
        is_theirs = fixture(*(side.players for side in match.sides)) == teams
        if is_open and is_theirs and (played_at or match.at) >= match.at:
            return match
    return None
