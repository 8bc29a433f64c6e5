"""One pass over a queue: read, work it out with no lock held, and store whatever is still true."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import timedelta

from django.utils import timezone

from league.infra.batches import batches, without_collecting
from league.infra.db.reads import snapshot
from league.queues.models import Queue, QueueReview, Ticket
from league.queues.queries import matcher_input as stored
from league.queues.queries.lobbies import as_figures, checked_lobbies, totals, totals_by_region
from league.queues.queries.matcher_input import Entered
from league.queues.rules import HoldUp, Pass, run_pass
from league.queues.rules.servers import concerns
from league.queues.services.draws import offer_seat, store_lobbies
from league.queues.services.locks import locked_queue
from league.queues.services.news import LobbyNews, announce_lobbies


@without_collecting()
def match_queue(queue: Queue) -> None:
    now = timezone.now()
    with snapshot():
        # Read again, so that the team size and the roles are of one moment.
        queue = Queue.objects.get(pk=queue.pk)
        members, open_seats = stored.waiting_members(queue), stored.open_seats(queue)
        if not open_seats and not members[2 * queue.team_size - 1 :].exists():
            return
        entered, rules, servers = stored.entered(members), queue.rules, stored.fleet_of(queue)
        waits, matches = stored.recent_waits(queue, now), stored.recent_matches(queue, now)

    tickets = [each.ticket for each in entered.values()]
    decided = run_pass(
        rules, tickets, now.timestamp(),
        recent_waits=waits, recent_matches=matches, open_seats=open_seats, servers=servers,
    )  # fmt: skip
    hold_ups = defaultdict(list)
    for leftover in decided.leftovers:
        # A page counts the players for itself.
        if leftover.hold_up not in (HoldUp.PLAYERS, entered[leftover.ticket.id].hold_up):
            hold_ups[leftover.hold_up.value].append(leftover.ticket.id)
    if decided.lobbies or decided.backfills or hold_ups:
        _store(queue, decided, hold_ups, entered)


def _store(queue: Queue, decided: Pass, hold_ups: Mapping[str, list[int]], entered: Mapping[int, Entered]) -> None:
    with locked_queue(queue) as queue:
        versions = queue.tickets.waiting().values_list("pk", "version")
        unchanged = {pk for pk, version in versions if pk in entered and entered[pk].version == version}
        servers = {None, *queue.servers.values_list("pk", flat=True)}
        lobbies = [
            lobby
            for lobby in decided.lobbies
            if lobby.server in servers and all(ticket.id in unchanged for ticket in lobby.tickets)
        ]
        announce_lobbies(queue, LobbyNews.FOUND, store_lobbies(queue, lobbies, entered))
        for seat, ticket in decided.backfills:
            if ticket.id in unchanged and (vacant := stored.vacancies(queue).filter(pk=seat.id).first()):
                offer_seat(vacant, entered[ticket.id])
        for hold_up, ids in hold_ups.items():
            for batch in batches(ids):
                Ticket.objects.filter(pk__in=batch).update(hold_up=hold_up)


def raise_reviews() -> None:
    for queue in Queue.objects.filter(active=True):
        since = timezone.now() - timedelta(hours=queue.options.review_hours)
        lobbies = checked_lobbies(queue, since)
        # One that was closed is not raised again on the same lobbies.
        known = set(queue.reviews.exclude(closed_at__lt=since).values_list("region", "measure"))
        regions = totals_by_region(lobbies)
        new = [
            QueueReview(queue=queue, region=row["region"], measure=measure, value=value, limit=limit)
            for row in ({"region": "", **totals(lobbies)}, *(regions if len(regions) > 1 else ()))
            for measure, value, limit in concerns(as_figures(row), queue.rules)
            if (row["region"], measure) not in known
        ]
        QueueReview.objects.bulk_create(new, ignore_conflicts=True)


def close_reviews(queue: Queue, ids: Collection[int]) -> None:
    queue.reviews.filter(pk__in=ids, closed_at=None).update(closed_at=timezone.now())
