"""An organiser puts one player in another's seat."""

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Player
from league.core.services import audit
from league.core.services.admissions import require_admitted
from league.queues.models import Lobby, Seat, Ticket, TicketMember
from league.queues.queries.matcher_input import waiting_members
from league.queues.rules import Member, Wishes
from league.queues.rules.ready_check import Answer
from league.queues.services.locks import locked_lobby, release, requeue, unseat
from league.queues.services.news import LobbyNews, announce_lobby
from league.queues.services.ready_check import conclude_check
from league.queues.services.seasons import schedule_match
from league.queues.services.tickets import admit
from ratings.errors import Outdated, Refused


def substitute(lobby: Lobby, leaving: Player, joining: Player, actor: audit.Actor) -> None:
    """It costs nobody a penalty, and the result counts for the substitute, who is taken to have accepted."""
    with locked_lobby(lobby, with_season=True) as lobby:
        seat = seat_to_fill(lobby, leaving, joining)
        member = _enter(lobby, joining)
        if lobby.is_playing:
            _take_over(lobby, seat, member)
        else:
            # Nothing has been played, so the seat simply changes hands, with its place in any draft.
            release(TicketMember.objects.filter(pk=seat.member_id))
            seat.member, seat.player, seat.rating, seat.ping = member, joining, member.facts.rating, None
            seat.answer, seat.map_vote = Answer.ACCEPTED, ""
            seat.save()
        announce_lobby(lobby, LobbyNews.CHANGED)
        after = {"player": joining.pk, "lobby": lobby.pk}
        audit.log(actor, "lobby.substituted", lobby.queue.competition, before={"player": leaving.pk}, after=after)
    if lobby.is_checking:
        conclude_check(lobby)


def seat_to_fill(lobby: Lobby, leaving: Player, joining: Player) -> Seat:
    """Refuses a substitution that does not fit the lobby. It saves nothing, so it also serves a preview."""
    if lobby.ended_at or (lobby.match and not lobby.match.is_scheduled):
        raise Outdated(_("That match is over, or has fallen through."))
    seats = {seat.player_id: seat for seat in lobby.seats.all() if seat.is_in_team}
    if leaving.pk not in seats:
        raise Outdated(_("%(name)s is not in that match.") % {"name": leaving})
    if joining.pk in seats:
        raise Refused(_("%(name)s is in that match already.") % {"name": joining})
    if lobby.queue.competition:
        require_admitted(lobby.queue.competition, joining)
    return seats[leaving.pk]


def _enter(lobby: Lobby, player: Player) -> TicketMember:
    """Someone who is waiting in this queue gives up that search."""
    queue = lobby.queue
    release(waiting_members(queue).filter(player=player))
    ticket = queue.tickets.create(state=Ticket.State.MATCHED, expires_at=timezone.now())
    member = TicketMember(ticket=ticket, player=player, wishes=Wishes(), facts=Member(0, 0, pings={}))
    admit(member, queue)
    return member


def _take_over(lobby: Lobby, seat: Seat, member: TicketMember) -> None:
    # Whoever had been offered a leaver's seat goes back to waiting.
    offers = seat.substitutes.filter(live=True)
    requeue(lobby.queue, dict(offers.values_list("member__ticket", "member__ticket__retries")))
    offers.update(live=False, due_at=None)
    if seat.live:
        unseat([seat], Answer.LEFT)
    seat.answer, seat.vacancy, seat.due_at = Answer.LEFT, Seat.Vacancy.FILLED, None
    seat.save()
    lobby.seats.create(
        member=member,
        player=member.player,
        side=seat.side,
        role=seat.role,
        rating=member.facts.rating,
        wait=0,
        answer=Answer.ACCEPTED,
        replaces=seat,
    )
    schedule_match(lobby)
    lobby.save()
