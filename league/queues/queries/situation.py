"""Where one player stands in a queue just now."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import fmean
from typing import Any, Literal, NamedTuple

from django.db.models import QuerySet, Subquery, prefetch_related_objects
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from league.core.models import Match, Player
from league.core.queries.results import Lineup, Listed, listed, listed_by_id
from league.core.rules.notation import write_line
from league.infra.db.prepared import prepared
from league.queues.models import Lobby, Queue, Seat, Ticket, TicketMember
from league.queues.queries.conduct import Conduct, conduct_of
from league.queues.queries.lobbies import load_seats, teams_of
from league.queues.queries.matcher_input import entered_as, recent_waits
from league.queues.queries.permissions import with_crowds, withdrawn_matches
from league.queues.rules import HoldUp, Leftover
from league.queues.rules.parties import role_swaps, spans_many_tiers
from league.queues.rules.ready_check import Answer
from league.queues.rules.search_status import Crowd, describe_one
from league.queues.rules.searches import Search

# How long the end of a search or a lobby is still worth mentioning.
FRESH = timedelta(minutes=15)
RECENT_GAMES = 10

Stage = Literal["out", "elsewhere", "forming", "waiting", "checking", "choosing", "playing"]
HOLD_UPS = {
    HoldUp.SEARCHING: _("Looking for a match."),
    HoldUp.SERVER: _("No game server within your reach is working just now."),
    HoldUp.REGION: _("Too few players are in the regions within your reach."),
    HoldUp.PLATFORM: _("Too few players are on your platform. Crossplay would help."),
    HoldUp.RATING: _("Too few players are near your rating."),
    HoldUp.OWN_WINDOW: _("Too few players are within the rating limit that you asked for."),
    HoldUp.TIER: _("Too few players are in your tier."),
    HoldUp.PARTIES: _("The parties that are waiting do not add up to two teams."),
    HoldUp.ROLES: _("The players near your rating cannot fill every role. Accepting more roles would help."),
    HoldUp.BALANCE: _("The teams on offer would be too uneven."),
    HoldUp.REMATCH: _("The only teams on offer have just played each other."),
}


@dataclass
class Situation:
    queue: Queue
    stage: Stage
    member: TicketMember | None = None
    """Their live one or, if they are out, their last in this queue."""
    party: list[TicketMember] = field(default_factory=list)
    conduct: Conduct = field(default_factory=Conduct)
    search: Leftover | None = None
    rating: int = 0
    """The one that the window is around."""
    spans_many_tiers: bool = False
    role_swaps: list[tuple[Player, str]] = field(default_factory=list)
    lobby: Lobby | None = None
    """Their live one, or one that has just ended."""
    seat: Seat | None = None

    @property
    def was_excused(self) -> bool:
        """Whether they missed their last ready check without penalty, because the site had been down."""
        missed = self.seat and self.seat.answer == Answer.MISSED
        return bool(missed and self.member and self.member.ticket.interrupted)

    @property
    def was_unsuited(self) -> bool:
        """A change to the queue has just ended their search."""
        return bool(self.member and was_just_unsuited(self.member.ticket))

    @property
    def accept_by(self) -> datetime | None:
        return (
            (self.seat.due_at or self.lobby.due_at) if self.stage == "checking" and self.seat and self.lobby else None
        )


class Game(NamedTuple):
    at: datetime
    match: int | None
    wait: float
    ping: float | None
    rating: int
    opponents_rating: int


class Result(NamedTuple):
    status: str
    own: Lineup
    other: Lineup
    score: str
    change: int | None
    """None until the result is final and rated."""


def situation_of(player: Player, queue: Queue) -> Situation:
    member = _live_member.first(player)
    if member and member.ticket.queue_id != queue.pk:
        return Situation(queue, "elsewhere", member)
    if member is None:
        last = TicketMember.objects.filter(player=player, ticket__queue=queue).select_related("ticket").last()
        situation = Situation(queue, "out", last, conduct=conduct_of(player, queue))
    else:
        situation, member.ticket.queue = Situation(queue, "forming", member), queue
        situation.party = _party(member.ticket_id)
        if member.ticket.state != Ticket.State.MATCHED:
            _add_search(situation, member.ticket)
    _add_lobby(situation, player)
    return situation


@prepared
def _live_member(player: Player) -> QuerySet[TicketMember]:
    # Without the queue and its season, which cost more to load than all the rest.
    return TicketMember.objects.filter(player=player, live=True).select_related("ticket")


@prepared
def _party(ticket: int) -> QuerySet[TicketMember]:
    return TicketMember.objects.filter(ticket=ticket, live=True).select_related("player").order_by("pk")


@prepared
def _last_seat(player: Player) -> QuerySet[Seat]:
    return Seat.objects.filter(player=player).select_related("lobby").order_by("-pk")[:1]


@prepared
def _seats_played(player: Player, queue: Queue) -> QuerySet[Seat]:
    played = Seat.objects.filter(player=player, lobby__queue=queue, lobby__started_at__isnull=False, answer="accepted")
    return played.select_related("lobby").order_by("-pk")[:RECENT_GAMES]


@prepared
def _crowd_and_first_arrival(queue: Queue) -> QuerySet[Queue, Any]:
    first = queue.tickets.waiting().order_by("joined_at").values("joined_at")[:1]
    return with_crowds(Queue.objects.filter(pk=queue.pk)).values_list("crowd", Subquery(first))


def was_just_unsuited(ticket: Ticket) -> bool:
    return ticket.state == Ticket.State.UNSUITED and bool(ticket.ended_at and ticket.ended_at > timezone.now() - FRESH)


def recent_games(player: Player, queue: Queue) -> list[Game]:
    seats = _seats_played(player, queue)
    prefetch_related_objects([seat.lobby for seat in seats], "seats")
    games = []
    for seat in seats:
        lobby = seat.lobby
        opponents = teams_of(lobby)[1 - seat.side].mean_rating
        games.append(Game(lobby.created_at, lobby.match_id, seat.wait, seat.ping, seat.rating, opponents))
    return games


def last_result(situation: Situation) -> Result | None:
    """The result of the lobby that has just finished, unless it has been withdrawn."""
    lobby, seat, season = situation.lobby, situation.seat, situation.queue.competition
    if not (lobby and seat and season and lobby.state == Lobby.State.FINISHED):
        return None
    for match in listed(season, Match.objects.filter(pk=lobby.match_id or 0, competition=season)):
        own, other, *_ = sorted(match.sides, key=lambda side: seat.player not in side.players)
        if seat.player in own.players and match.event.status != Match.Status.SCHEDULED:
            change = match.changes.get(seat.player_id) if match.event.is_final_match else None
            status = Match.Status.VOID if match.event.is_void else match.event.status
            return Result(status, own, other, write_line((own, other), season.ruleset.scoring), change)
    return None


def withdrawn_in(player: Player, queue: Queue) -> list[Listed]:
    """Their matches in its season whose results have been withdrawn, and can be reported again."""
    season = queue.ranked_season
    ids = [match.pk for match in withdrawn_matches(player) if match.competition_id == queue.competition_id]
    return listed_by_id(season, ids) if ids and season and season.is_open else []


def usual_wait(queue: Queue) -> float | None:
    return fmean(waits) if (waits := recent_waits(queue, timezone.now())) else None


def _add_search(situation: Situation, stored: Ticket) -> None:
    queue, now = situation.queue, timezone.now()
    ticket = entered_as(stored).ticket
    players = {member.player_id: member.player for member in situation.party}
    situation.spans_many_tiers = len(players) > 1 and spans_many_tiers(ticket.members, queue.options)
    situation.role_swaps = [(players[pk], role) for pk, role in role_swaps(ticket.members, queue.rules)]
    if stored.state == Ticket.State.WAITING:
        [(waiting, first_arrival)] = _crowd_and_first_arrival(queue)
        crowd = Crowd(waiting, (now - (first_arrival or now)).total_seconds(), sorted(recent_waits(queue, now)))
        search = Search(ticket, queue.rules, now.timestamp())
        situation.stage, situation.rating = "waiting", round(search.rating)
        situation.search = describe_one(search, HoldUp(stored.hold_up), queue.rules, crowd)


def _add_lobby(situation: Situation, player: Player) -> None:
    seat = _last_seat.first(player)
    if not (seat and situation.member and seat.member_id == situation.member.pk):
        return
    if seat.live or (seat.lobby.ended_at and seat.lobby.ended_at > timezone.now() - FRESH):
        situation.seat, situation.lobby, seat.lobby.queue = seat, seat.lobby, situation.queue
        load_seats(seat.lobby)
    if seat.live and seat.lobby.is_choosing:
        situation.stage = "choosing"
    elif seat.live:
        situation.stage = "checking" if seat.lobby.is_checking or seat.is_pending else "playing"


def why_waiting(search: Leftover) -> str:
    if search.hold_up != HoldUp.PLAYERS:
        return str(HOLD_UPS[search.hold_up])
    text = ngettext("Waiting for %(count)s more player.", "Waiting for %(count)s more players.", search.players_needed)
    return text % {"count": search.players_needed}
