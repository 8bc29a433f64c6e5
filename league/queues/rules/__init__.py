"""The decisions of a matchmaking queue, with no storage and no clock. Times are seconds, as from `timestamp()`.

    queue = Queue.from_preset("community", team_size=2)
    tickets = [Ticket(id, (Member(player, rating),), joined_at), ...]
    lobbies, backfills, leftovers = run_pass(queue, tickets, now)

What to call, and when:

    A queue is made      schedules.preset gives `Step` rows and settings to store; roles.FIVE_A_SIDE is a template
    A queue is saved     QueueSettings.configure, then Queue(...): both raise Refused
    Pings arrive         regions.read_ping, for `Member.pings`
    A ticket joins       wishes.fitted for each member, wishes.make_ticket, then
                         entry.check_ticket; then show parties.spans_many_tiers and parties.role_swaps
    Every second or two  run_pass. Each `Leftover` has what its players should see
    Everyone accepts     drafts.Draft if there are captains, then maps.Maps
    A lobby fails        ready_check.fall_through
    A player leaves      ready_check.penalty; if backfill.is_backfilled, pass a `Seat` until it is filled or has_lapsed
    A match ends         ready_check.is_rematch_on_offer; pass a `RecentMatch`
    A server reports     servers.after_handshake, after_failed_connection and next_attempt_after;
                         standby.needs_standby, then choose_standby
    Now and then         servers.concerns

The caller sees to it that a player has one ticket or live lobby, that a party's members agreed, that the banned and
those serving a penalty stay out, and that a lobby is stored only if all its tickets are still waiting and unchanged.
"""

from league.queues.rules.backfill import Backfill, Seat
from league.queues.rules.lobbies import Lobby
from league.queues.rules.matcher import Pass, run_pass
from league.queues.rules.queues import Queue
from league.queues.rules.ready_check import RecentMatch
from league.queues.rules.regions import Region
from league.queues.rules.roles import Role
from league.queues.rules.search_status import HoldUp, Leftover
from league.queues.rules.servers import Server
from league.queues.rules.settings import QueueSettings
from league.queues.rules.tickets import Member, Ticket
from league.queues.rules.widening import Step
from league.queues.rules.wishes import Wishes

__all__ = [
    "Backfill", "HoldUp", "Leftover", "Lobby", "Member", "Pass", "Queue", "QueueSettings", "RecentMatch", "Region",
    "Role", "Seat", "Server", "Step", "Ticket", "Wishes", "run_pass",
]  # fmt: skip
