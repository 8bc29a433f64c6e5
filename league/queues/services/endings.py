"""The end of a lobby's match, and playing again."""

from contextlib import suppress

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Event, Player
from league.core.services import audit
from league.queues import rules
from league.queues.models import Lobby, Seat, Ticket, TicketMember
from league.queues.queries.conduct import conduct_of
from league.queues.queries.lobbies import has_just_started, obstacle_to_rematch, side_to_forfeit
from league.queues.queries.matcher_input import entered, fleet_of
from league.queues.rules.parties import team_gap
from league.queues.rules.ready_check import Answer
from league.queues.rules.servers import Fleet
from league.queues.services.choices import choose_map
from league.queues.services.draws import store_lobbies
from league.queues.services.locks import end_lobby, locked_lobby
from league.queues.services.seasons import drop_match, forfeit_match
from league.queues.services.starts import fall_through, seat_in
from league.queues.services.tickets import admit
from ratings.errors import NotAllowed, Outdated, Refused


def settle(lobby: Lobby) -> None:
    """End the lobby if its match has been given a result or voided, by whatever route."""
    with locked_lobby(lobby) as lobby:
        if lobby.is_playing and lobby.match and lobby.match.status != Event.Status.SCHEDULED:
            end_lobby(lobby, Lobby.State.ABANDONED if lobby.match.is_void else Lobby.State.FINISHED)


def finish_unrated(lobby: Lobby, player: Player | None = None) -> None:
    """End a casual match. It has no result to wait for, so any of its players or the queue's organiser may do so."""
    with locked_lobby(lobby) as lobby:
        if lobby.state == Lobby.State.FINISHED:
            return
        if not (lobby.is_playing and lobby.started_at) or (player and seat_in(lobby, player).is_pending):
            raise Outdated(_("That match is not being played."))
        if lobby.match_id:
            raise Refused(_("This match is rated. It ends when its result is reported."))
        # Without a minimum length, ending the match would be a way to leave it with no penalty.
        if player and has_just_started(lobby):
            raise NotAllowed(_("This match has only just started."))
        end_lobby(lobby, Lobby.State.FINISHED)


def call_off(lobby: Lobby, actor: audit.Actor) -> None:
    """Cancel a lobby's match without penalising anyone."""
    with locked_lobby(lobby, with_season=True) as lobby:
        if lobby.ended_at:
            raise Outdated(_("That match is over, or has fallen through."))
        abandon(lobby)
        audit.log(actor, "lobby.called_off", lobby.queue.competition, after={"lobby": lobby.pk})


def end_unreported(lobby: Lobby) -> None:
    """End a match that nobody reported, once everyone has left or time is up. Needs the season's lock as well."""
    if (loser := side_to_forfeit(lobby)) is not None:
        # If the season cannot take the result, its players must still be let go.
        with suppress(Refused), transaction.atomic():
            forfeit_match(lobby, loser)
    abandon(lobby)


def abandon(lobby: Lobby) -> None:
    """Needs the season's lock as well."""
    if lobby.is_preparing:
        fall_through(lobby)
    else:
        drop_match(lobby)
        end_lobby(lobby, Lobby.State.FINISHED if lobby.match_id else Lobby.State.ABANDONED)


def ask_for_rematch(lobby: Lobby, player: Player) -> None:
    """Ask for a rematch, which starts when everyone has asked.

    Asking counts as accepting, so there is no ready check.
    """
    with locked_lobby(lobby, with_season=True) as lobby:
        seats = [seat for seat in lobby.seats.select_related("member__player").order_by("pk") if seat.is_in_team]
        if player.pk not in [seat.player_id for seat in seats]:
            raise Outdated(_("A rematch is no longer on offer."))
        if bar := conduct_of(player, lobby.queue).bar:
            raise NotAllowed(bar)
        if obstacle := obstacle_to_rematch(lobby):
            raise Outdated(obstacle)
        lobby.seats.filter(player=player).update(wants_rematch=True)
        if all(seat.wants_rematch or seat.player_id == player.pk for seat in seats):
            _play_again(lobby, seats)


def _play_again(played: Lobby, seats: list[Seat]) -> None:
    queue, now = played.queue, timezone.now()
    tickets: dict[int, Ticket] = {}
    for seat in seats:
        member, earlier = seat.member, seat.member.ticket
        if earlier.pk not in tickets:
            if earlier.code and queue.tickets.live().filter(code=earlier.code).exists():
                earlier.code = ""
            tickets[earlier.pk] = queue.tickets.create(state=Ticket.State.MATCHED, code=earlier.code, expires_at=now)
        member.pk, member.ticket = None, tickets[earlier.pk]
        admit(member, queue)

    server = Fleet(fleet_of(queue), now.timestamp(), queue.rules).assign(played.region)
    again = entered(TicketMember.objects.filter(ticket__in=tickets.values()))
    sides = {seat.member.ticket_id: seat.side for seat in seats}
    first, second = (tuple(again[pk].ticket for pk in sides if sides[pk] == side) for side in (0, 1))
    roles = {seat.player_id: seat.role for seat in seats}
    gap = team_gap((first, second), queue.options)
    drawn = rules.Lobby((first, second), gap, played.handicap, roles, played.region, played.mean_ping, server)
    lobby = queue.lobbies.get(pk__in=store_lobbies(queue, [drawn], again))
    lobby.seats.update(answer=Answer.ACCEPTED)
    lobby.rematches = played.rematches + 1
    choose_map(lobby)
