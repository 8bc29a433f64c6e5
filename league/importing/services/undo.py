"""Taking a whole import back out, as if it had never been."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from django.db import transaction
from django.db.models import ForeignObjectRel
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core.models import Competition, Event, Participant, Player, PreviousRank
from league.core.queries.cascade import MOST_EVENTS_IN_A_REQUEST
from league.core.queries.links import Links
from league.core.queries.previews import Batch, Change
from league.core.queries.states import starts_after
from league.core.services import audit, history
from league.core.services.locks import locked, require_open
from league.core.services.starting_ratings import set_starting_ratings
from league.importing.models import Import, Undoing, unpack
from league.importing.services import old_rows
from league.importing.services.replacements import Return
from league.infra import jobs
from league.infra.batches import Progress, batches
from league.infra.db.staging import Overtaken, staging
from league.infra.db.turns import Turns
from league.infra.job_alerts import deliver_on_commit
from ratings.errors import Refused


def propose_undo(record: Import) -> Change:
    competition = record.competition
    _check(competition, record)
    events, batch = Return(record).events, Batch(record.pk, unpack(record.event_ids))
    events = [*events, *old_rows.amended(record.amendments, undoing=True)]
    if not competition.is_rated:
        imported = Event.objects.in_bulk(batch.event_ids).values()
        for event in imported:
            event.status = Event.Status.REMOVED
        return Change(competition, [*imported, *events], undoing=batch)
    changes = _earlier_starts(competition, record)
    return Change(competition, events, starts=starts_after(competition, changes) if changes else None, undoing=batch)


def undo_import(record: Import, actor: audit.Actor, removal: history.Removal | None = None) -> None:
    """Its players stay until `dismiss_newcomers` runs after the recalculation."""
    with locked(record.competition) as competition:
        record = Import.objects.get(pk=record.pk)
        _check(competition, record)
        remove = removal.count if removal else history.remove
        remove(competition, unpack(record.event_ids), gettext_noop("Import undone"))
        Return(record).carry_out(competition)
        old_rows.amend(competition, record.amendments, undoing=True)
        if starts := _earlier_starts(competition, record):
            set_starting_ratings(competition, starts, actor)
        record.spellings.all().delete()
        record.undone_at = timezone.now()
        record.fingerprints = record.event_ids = record.links = record.dropped = b""
        record.corrections, record.amendments = {}, {}
        record.save()
        # This one may have been all that kept an earlier one's players.
        competition.imports.exclude(undone_at=None).update(newcomers_to_go=True)
        audit.log(actor, "import.undone", competition, before={"import": record.pk, "removed": record.size})


def forget_corrections(record: Import, keys: Collection[str], actor: audit.Actor) -> None:
    """The matches stay. The next import of the sheet stops at these rows again."""
    with locked(record.competition) as competition:
        stored = Import.objects.filter(pk=record.pk)
        answers = stored.values_list("corrections", flat=True).get()
        left = {key: each for key, each in answers.items() if key not in keys}
        if len(left) < len(answers):
            stored.update(corrections=left)
            counts = {"import": record.pk, "rows": len(answers) - len(left)}
            audit.log(actor, "import.answers_forgotten", competition, before=counts)


def dismiss_newcomers() -> None:
    """Delete the players whom undone imports brought, unless they have an account or anything else has them."""
    for record in Import.objects.filter(newcomers_to_go=True, competition__owed=None).only("newcomers", "competition"):
        # The standings of a ladder that it counts for hold on to them until that has been recalculated too.
        if _is_unsettled(record.competition) or any(season.recalculating for season in Links(record.competition).run):
            continue
        Turns().share_out(unpack(record.newcomers), _delete_unused)
        Import.objects.filter(pk=record.pk, competition__owed=None).update(newcomers_to_go=False)


def _delete_unused(players: Sequence[int]) -> None:
    for ids in batches(players):
        list(Player.objects.filter(pk__in=ids).order_by("pk").select_for_update().values("pk"))
        Player.objects.filter(pk__in=_unused(ids), user=None, alias_of=None).delete()


def _is_unsettled(competition: Competition, **which: object) -> bool:
    """Whether removed events may still be stored. Very many of them outlast their recalculation for a while."""
    removed = competition.events.filter(Event.pending(Event.Status.REMOVED), **which)
    return competition.recalculating or (competition.is_rated and removed.exists())


def _unused(ids: Sequence[int]) -> set[int]:
    unused = set(ids)
    for relation in Player._meta.get_fields(include_hidden=True):
        is_derived = relation.related_model is PreviousRank or getattr(relation.related_model, "is_derived", False)
        if isinstance(relation, ForeignObjectRel) and not is_derived:
            rows, name = relation.field.model._base_manager, relation.field.name
            unused -= set(rows.filter(**{f"{name}__in": unused}).order_by().values_list(name, flat=True).distinct())
    return unused


def _earlier_starts(competition: Competition, record: Import) -> dict[int, int | None]:
    starters = competition.starting_ratings.values_list("player_id", flat=True)
    return {pk: record.earlier_starts[str(pk)] for pk in starters if str(pk) in record.earlier_starts}


def _check(competition: Competition, record: Import) -> None:
    require_open(competition)
    if record.undone_at:
        raise Refused(_("That import has been undone already."))
    if record.replaced.exists() and record.lost.filter(status__in=Event.COUNTED).exists():
        # The first version of a row would come back, and count beside its last.
        raise Refused(_("A later import has replaced some of this one's results. Undo that import first."))
    later = competition.imports.filter(pk__gt=record.pk).values_list("amendments", flat=True)
    if record.amendments and any(each.keys() & record.amendments.keys() for each in later):
        raise Refused(_("A later import has changed some of the same matches. Undo that import first."))
    # Only the ids that come back must be free. A large undo has marked its own events as removed by now.
    if record.replaced.exists() and _is_unsettled(competition, pk__in=record.replaced.values("pk")):
        raise Refused(_("The ratings are being recalculated. Try again when that has finished."))


@transaction.atomic
def begin_undoing(record: Import, actor: audit.Actor) -> Undoing | None:
    """Undo an import, and return the job if it is large enough to need one. Asking again returns the same job."""
    if record.size + len(record.amendments) <= MOST_EVENTS_IN_A_REQUEST:
        undo_import(record, actor)
        return None
    Undoing.objects.filter(record=record, state=Undoing.State.FAILED).delete()
    undoing: Undoing = Undoing.objects.get_or_create(record=record, defaults={"actor": actor})[0]
    deliver_on_commit(undoing)
    return undoing


def run_undoing(job_id: int) -> None:
    jobs.run(Undoing, job_id, _undo)


def _undo(undoing: Undoing, progress: Progress) -> None:
    while True:
        with suppress(Overtaken):
            return _attempt(undoing)


def _attempt(undoing: Undoing) -> None:
    record = undoing.record
    _check(record.competition, record)
    is_large = record.competition.is_rated and record.size > MOST_EVENTS_IN_A_REQUEST
    with staging(Event, Participant, is_large=is_large) as stage:
        removal = history.Removal(record.competition, unpack(record.event_ids), stage) if is_large else None
        with stage.ending():
            stage.publish()
            undo_import(record, undoing.actor, removal)
            jobs.finish(undoing)
