"""Scheduling and running recalculations. While one is pending, nothing else writes the competition's ledger."""

import time
from contextlib import suppress
from datetime import datetime
from functools import partial

from django.db.models import Exists, F, OuterRef
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core import hooks
from league.core.models import Competition, Event, LedgerRow, Player, Recalculation
from league.core.models.jobs import BEGINNING
from league.core.queries.cascade import Cascade, compute
from league.core.queries.history import in_order
from league.core.queries.links import SeasonIds
from league.core.rules.ruleset import Ruleset
from league.core.services import audit, ledger
from league.core.services.locks import between_writes, current_writes, lock_in_order, locked, require_open
from league.infra import jobs
from league.infra.batches import Progress, without_collecting
from league.infra.db import writes
from league.infra.db.reads import snapshot
from league.infra.db.staging import Overtaken, staging
from league.infra.db.turns import Turns
from league.infra.job_alerts import deliver_on_commit
from ratings import ENGINE_VERSION
from ratings.errors import Refused
from ratings.tiers import default_tiers

# Changes made during a run are replayed under the lock, which must be brief. More than this are left to the next run.
MOST_EVENTS_UNDER_LOCK = 10_000
# Either of these takes about a third of a second. Past them, the work is done in steps that keep nobody waiting.
MOST_ROWS_UNDER_LOCK = 100_000
MOST_DELETED_UNDER_LOCK = 5000
POLL_SECONDS = 0.2


def schedule_recalculation(
    competition: Competition, since: datetime, cause: str, ruleset: Ruleset | None = None
) -> None:
    """Record that the numbers are stale from `since`. Call under the lock, in the transaction that makes them so."""
    if not competition.is_rated:
        # Its tables are worked out as they are read, so new rules and their numbers appear together at once.
        competition.ruleset, competition.engine_version = ruleset or competition.ruleset, ENGINE_VERSION
        return
    if ruleset:
        current_writes()[competition.pk].is_sweeping = True
    if ruleset or competition.engine_version < ENGINE_VERSION:
        since = BEGINNING
    if competition.owed is None:
        competition.owed = Recalculation.objects.create(
            competition=competition,
            cause=cause,
            since=since,
            ruleset=ruleset,
            engine_version=max(ENGINE_VERSION, competition.engine_version),
        )
        deliver_on_commit(competition.owed)
        return
    job = competition.owed
    job.since, job.changed_since = min(since, job.since), min(since, job.changed_since or since)
    job.ruleset = ruleset or job.ruleset
    job.engine_version = max(ENGINE_VERSION, job.engine_version)
    job.changes += 1
    # The worker owns the other fields.
    job.save(update_fields=["since", "changed_since", "ruleset", "engine_version", "changes"])


def request_replay(competition: Competition, actor: audit.Actor) -> None:
    with locked(competition) as competition:
        require_open(competition)
        schedule_recalculation(competition, BEGINNING, gettext_noop("Full replay"))
        current_writes()[competition.pk].is_sweeping = True
        hooks.replay_requested(competition)
        audit.log(actor, "competition.replayed", competition)
        _revive(competition)


def resume_recalculations() -> None:
    """Retry failed or paused recalculations at start-up, since a restart or upgrade may have fixed the cause."""
    stalled = Recalculation.State.FAILED, Recalculation.State.WAITING
    for competition in Competition.objects.filter(owed__state__in=stalled):
        with locked(competition):
            _revive(competition)
    replay_older_engines()


def replay_older_engines() -> None:
    for competition in Competition.objects.filter(status=Competition.Status.OPEN, engine_version__lt=ENGINE_VERSION):
        with locked(competition):
            if competition.is_open and competition.engine_version < ENGINE_VERSION:
                schedule_recalculation(competition, BEGINNING, gettext_noop("New engine version"))


def run_recalculation(job_id: int, progress: Progress | None = None) -> None:
    if not Recalculation.objects.due().filter(pk=job_id, engine_version__lte=ENGINE_VERSION).exists():
        return
    try:
        jobs.run(Recalculation, job_id, _recalculate, progress)
    finally:
        # Pages say that it has failed, and they are cached by revision.
        Competition.objects.filter(owed=job_id, owed__state=Recalculation.State.FAILED).update(
            revision=F("revision") + 1
        )


def retry_recalculation(job: Recalculation) -> None:
    with locked(job.competition):
        jobs.retry(job)


def catch_up(competition: Competition, progress: Progress | None = None) -> None:
    """Return once what is owed now has been published, by this process or by the worker that already has it.

    What a league or knockout owes is the ratings of the ladder that it counts for.
    """
    competition.refresh_from_db()
    if competition.counts_for_id:
        for season in Competition.objects.filter(pk__in=SeasonIds.of(competition).run).exclude(owed=None):
            catch_up(season, progress)
    # A job that had already read the history leaves the latest changes to a second one.
    for _turn in range(2):
        if job := competition.owed:
            _wait_for(competition, job, progress)
            competition.refresh_from_db()


def delete_removed_events() -> None:
    """Those that were too many for their recalculation to delete. They have no ledger rows, and nothing shows them."""
    removed = Event.objects.filter(Event.pending(Event.Status.REMOVED))
    settled = Competition.objects.filter(mode=Competition.Mode.RANKED, owed=None)

    def delete_some(competition: Competition, count: int) -> int:
        # A new recalculation may need the ledger rows of events that have been removed since.
        if not lock_in_order(settled.filter(pk=competition.pk)):
            return 0
        return writes.delete(removed.filter(competition=competition).order_by("at", "pk"), count)

    for competition in settled.filter(Exists(removed.filter(competition=OuterRef("pk")))):
        Turns().repeat(partial(delete_some, competition))


def _wait_for(competition: Competition, job: Recalculation, progress: Progress | None) -> None:
    if job.engine_version > ENGINE_VERSION:
        raise Refused(_("%(name)s was computed by a newer Ladderhouse. Upgrade this one.") % {"name": competition})
    if job.has_failed:
        with locked(competition):
            _revive(competition)
    while True:
        run_recalculation(job.pk, progress)
        job.refresh_from_db()
        if job.state == job.State.DONE:
            return
        if job.has_failed:
            raise Refused(_("The recalculation failed: %(error)s") % {"error": job.error})
        jobs.hurry(job)
        time.sleep(POLL_SECONDS)


def _revive(competition: Competition) -> None:
    if competition.owed and competition.owed.has_failed:
        jobs.retry(competition.owed)
    elif competition.owed:
        jobs.hurry(competition.owed)


@without_collecting()
def _recalculate(job: Recalculation, progress: Progress) -> None:
    while True:
        with suppress(Overtaken):
            return _attempt(job, progress)
        progress(0)


def _attempt(job: Recalculation, progress: Progress) -> None:
    competition = job.competition
    # Take the lock, because other writers read the job and then update it.
    with between_writes(competition):
        if not Recalculation.objects.filter(pk=job.pk, attempt=job.attempt).update(changed_since=None):
            raise jobs.Superseded

    with snapshot():
        competition.refresh_from_db()
        if competition.owed is None or competition.owed_id != job.pk:
            raise jobs.Superseded
        since = competition.owed.since
        # Rewinding reads the history once more, for nothing if it goes back to the start.
        if competition.engine_version != ENGINE_VERSION or not competition.events.filter(at__lt=since).exists():
            since = BEGINNING
        terms, cascade = _terms(competition), compute(competition, since, competition.next_rules, progress)

    if deletes_later := len(cascade.removed) > MOST_DELETED_UNDER_LOCK:
        cascade.removed = []
    if len(cascade.ledger) + len(cascade.dropped) <= MOST_ROWS_UNDER_LOCK:
        _publish(job, cascade, terms)
    else:
        with staging(LedgerRow) as stage:
            cascade = ledger.write_ahead(cascade, stage)
            with stage.ending():
                stage.publish()
                _publish(job, cascade, terms)
    if deletes_later:
        delete_removed_events()


def _publish(job: Recalculation, cascade: Cascade, terms: object) -> None:
    with locked(job.competition) as competition:
        owed = competition.owed
        if owed is None or (owed.pk, owed.attempt) != (job.pk, job.attempt) or owed.engine_version > ENGINE_VERSION:
            raise jobs.Superseded
        late = owed.changed_since
        is_left_behind = late and in_order(competition, late)[MOST_EVENTS_UNDER_LOCK:].exists()
        if _terms(competition) != terms or (is_left_behind and _names_deleted_players(cascade)):
            raise Overtaken
        if competition.tiers == default_tiers(competition.ruleset.engine):
            competition.tiers = default_tiers(cascade.ruleset.engine)
        ledger.publish(competition, cascade)
        if late and not is_left_behind:
            ledger.publish(competition, compute(competition, late, cascade.ruleset))
        competition.engine_version, competition.owed = ENGINE_VERSION, None
        jobs.finish(job)
        if late and is_left_behind:
            # These numbers are right for the history that was read. Waiting for a quiet spell might take for ever.
            schedule_recalculation(competition, late, gettext_noop("Changes during a recalculation"))


def _terms(competition: Competition) -> tuple[object, ...]:
    """Numbers are never published under rules that have been replaced meanwhile."""
    return competition.next_rules, competition.carry_over, competition.soft_reset


def _names_deleted_players(cascade: Cascade) -> bool:
    return not cascade.states.keys() <= set(Player.objects.values_list("pk", flat=True))
