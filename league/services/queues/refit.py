"""Bringing tickets and lobbies into line with a queue that has been changed. These need the queue's lock."""

from collections.abc import Iterable, Mapping

from django.db.models import F

from league.models import Queue, Seat, TicketMember
from league.models.queue import listed_names
from league.rules.matchmaking.wishes import Renamed, carried_over
from league.services.queues.releasing import end_unsuited


def part_names(queue: Queue) -> tuple[dict[int, str], dict[int, str]]:
    """Of its roles and of its regions, by id."""
    return dict(queue.roles.values_list("pk", "name")), dict(queue.regions.values_list("pk", "name"))


def renamed_since(queue: Queue, names: Iterable[Mapping[int, str]]) -> Renamed:
    """`names` is what `part_names` gave before. An old name that is still in use goes on meaning what has it."""
    return Renamed._make(
        {old: now[pk] for pk, old in before.items() if pk in now and old not in now.values()}
        for before, now in zip(names, part_names(queue), strict=True)
    )


def follow_renames(queue: Queue, renamed: Renamed) -> None:
    """Regions and roles are referred to by name."""
    for old, new in renamed.regions.items():
        for rows in (queue.servers, queue.lobbies):
            rows.filter(region=old).update(region=new)
        queue.tickets.live().filter(last_region=old).update(last_region=new)
    for region in queue.regions.exclude(adjacent="") if renamed.regions else ():
        region.adjacent = ", ".join(renamed.regions.get(each, each) for each in listed_names(region.adjacent))
        region.save(update_fields=["adjacent"])
    for old, new in renamed.roles.items():
        Seat.objects.filter(lobby__in=queue.lobbies.filter(ended_at=None), role=old).update(role=new)


def refit_tickets(queue: Queue, renamed: Renamed) -> None:
    """Each keeps its waiting time. One that is in a lobby is only checked if it comes back to wait."""
    changed = []
    for member in TicketMember.objects.filter(live=True, ticket__in=queue.tickets.live()):
        wishes, pings = carried_over(member.wishes, member.facts.pings, queue.rules, renamed)
        if (wishes, pings) != (member.wishes, member.facts.pings):
            member.wishes, member.facts = wishes, member.facts._replace(pings=pings)
            changed.append(member)
    TicketMember.objects.bulk_update(changed, ["wishes", "facts"], batch_size=500)
    # A pass in progress knows only the queue as it was.
    queue.tickets.live().update(version=F("version") + 1)
    end_unsuited(queue, queue.tickets.unmatched())
