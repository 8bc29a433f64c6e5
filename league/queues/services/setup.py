"""Making, changing and deleting a queue."""

from collections.abc import Iterable, Mapping
from itertools import count

from django.db import transaction
from django.db.models import F, Model, Q
from django.utils.text import slugify
from django.utils.translation import gettext as _

from league.core.models import Competition, Event
from league.core.rules.names import clean_name
from league.core.services import audit
from league.core.services.locks import locked
from league.core.services.validation import validate
from league.queues.models import Queue, QueuePenalty, QueueRole, QueueStep, Seat, TicketMember
from league.queues.models.queue import MAX_LABEL_LENGTH, listed_names
from league.queues.queries.permissions import can_have_queues
from league.queues.rules import QueueSettings
from league.queues.rules.roles import FIVE_A_SIDE
from league.queues.rules.widening import PRESETS, preset
from league.queues.rules.wishes import Renamed, carried_over
from league.queues.services.locks import end_unsuited, locked_queue
from ratings.errors import Refused


@transaction.atomic
def create_queue(queue: Queue, actor: audit.Actor) -> Queue:
    """It starts with its preset's schedule and settings."""
    _refresh_tabs(queue)
    _name(queue)
    queue.save()
    _follow_preset(queue)
    _check_and_log(queue, actor, "queue.created")
    return queue


@transaction.atomic
def change_queue(queue: Queue, actor: audit.Actor, saved: Iterable[Model] = (), deleted: Iterable[Model] = ()) -> None:
    """`saved` and `deleted` are its steps, roles, regions and servers. Another preset replaces the schedule."""
    _refresh_tabs(queue)
    with locked_queue(queue) as was:
        if (was.competition_id, was.casual) != (queue.competition_id, queue.casual) and was.tickets.live().exists():
            raise Refused(_("Close the queue and let its matches end before changing what they count for."))
        queue.settings, queue.is_followed = was.settings, was.is_followed
        names = part_names(queue)
        _name(queue)
        queue.save()
        for row in deleted:
            row.delete()
        for row in saved:
            if isinstance(row, QueueRole):
                row.name = clean_name(row.name, MAX_LABEL_LENGTH)
            row.save()
        follow_renames(queue, renamed := renamed_since(queue, names))
        if queue.preset != was.preset:
            _follow_preset(queue)
        _check_and_log(queue, actor, "queue.changed")
        refit_tickets(Queue.objects.get(pk=queue.pk), renamed)


def change_queue_settings(queue: Queue, values: Mapping[str, object], actor: audit.Actor) -> None:
    with locked_queue(queue) as queue:
        chosen, usual = QueueSettings.configure({**queue.settings, **values}).values(), QueueSettings().values()
        queue.settings = {name: value for name, value in chosen.items() if value != usual[name]}
        queue.save()
        _check_and_log(queue, actor, "queue.changed")
        end_unsuited(Queue.objects.get(pk=queue.pk), queue.tickets.unmatched())


def follow_queue(queue: Queue) -> None:
    """From now on, the hook `queue_changed` is called for it."""
    Queue.objects.filter(pk=queue.pk).update(is_followed=True)


def add_role_template(queue: Queue, actor: audit.Actor) -> None:
    with locked_queue(queue) as queue:
        if queue.roles.exists():
            raise Refused(_("%(name)s has roles already.") % {"name": queue})
        QueueRole.objects.bulk_create(QueueRole(queue=queue, **role._asdict()) for role in FIVE_A_SIDE)
        _check_and_log(queue, actor, "queue.changed")


@transaction.atomic
def delete_queue(queue: Queue, actor: audit.Actor) -> None:
    _refresh_tabs(queue)
    with locked_queue(queue) as queue:
        withdrawn = Q(match__status=Event.Status.SCHEDULED, match__competition__status=Competition.Status.OPEN)
        if queue.lobbies.filter(Q(ended_at=None) | withdrawn).exists():
            raise Refused(_("%(name)s has matches in progress. Close it, and let them end first.") % {"name": queue})
        audit.log(actor, "queue.deleted", queue.competition, before={"name": queue.name})
        queue.delete()


@transaction.atomic
def lift_penalty(penalty: QueuePenalty, actor: audit.Actor) -> None:
    """Lift a penalty, which then no longer counts against the player's conduct either."""
    audit.log(actor, "queue_penalty.lifted", penalty.queue.competition, before={"player": penalty.player_id})
    penalty.delete()


def _refresh_tabs(queue: Queue) -> None:
    """Give the queue's old and new seasons a new revision, because their cached pages link to their queues."""
    seasons = Competition.objects.filter(Q(pk=queue.competition_id or 0) | Q(queues=queue.pk or 0))
    for competition in seasons.distinct().order_by("pk"):
        with locked(competition):
            pass


def _name(queue: Queue) -> None:
    queue.name = clean_name(queue.name)
    queue.platforms = ", ".join(clean_name(each, 200) for each in listed_names(queue.platforms))
    queue.maps = ", ".join(clean_name(each, MAX_LABEL_LENGTH) for each in listed_names(queue.maps))
    if not queue.slug:
        stem = slugify(queue.name)[:40] or "queue"
        slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        queue.slug = next(each for each in slugs if not Queue.objects.filter(slug=each).exclude(pk=queue.pk).exists())
    validate(queue)


def _follow_preset(queue: Queue) -> None:
    schedule, own_settings = preset(queue.preset, ranked=bool(queue.ranked_season))
    queue.steps.all().delete()
    QueueStep.objects.bulk_create(QueueStep(queue=queue, **step._asdict()) for step in schedule)
    presets_own = {name for each in PRESETS for name in preset(each).settings}
    queue.settings = {name: value for name, value in queue.settings.items() if name not in presets_own} | own_settings
    queue.save()


def _check_and_log(queue: Queue, actor: audit.Actor, action: str) -> None:
    queue = Queue.objects.get(pk=queue.pk)
    if queue.competition and not can_have_queues(queue.competition):
        raise Refused(_("A queue needs a ladder that rates players, not named teams."))
    regions = {region.name for region in queue.rules.regions}
    named = {name for region in queue.rules.regions for name in region.adjacent}
    if regions:
        named |= set(queue.servers.values_list("region", flat=True))
    if "" in named:
        raise Refused(_("This queue has regions, so each game server needs one."))
    if unknown := sorted(named - regions):
        raise Refused(_("This queue has no region called “%(name)s”.") % {"name": unknown[0]})
    facts = {"name": queue.name, "team_size": queue.team_size, "active": queue.active, "preset": queue.preset}
    audit.log(actor, action, queue.competition, after=facts | queue.settings)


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
    """Update whatever refers to a renamed region or role, since those references are by name."""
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
    """Adapt tickets to the changed queue, keeping their waiting time. One in a lobby is checked only if it returns."""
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
