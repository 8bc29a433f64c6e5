"""The wizard's side of the pipeline: a file waits in the database, and a job previews it and at last imports it."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.queries.permissions import managed_competitions
from league.importing.models import ImportJob, Upload
from league.importing.rules.report import Choices, Obstacle, Report
from league.importing.rules.sheets import BadRows, Question
from league.importing.rules.sheets.errors import MAX_LISTED_ERRORS
from league.importing.rules.sheets.workbook import unpacked_size
from league.importing.services.contents import Order, shortened
from league.importing.services.pipeline import Imported, complete, import_file, preview_file
from league.importing.services.ratings import RatingSheet
from league.importing.services.undo import dismiss_newcomers
from league.infra import jobs
from league.infra.batches import Progress
from league.infra.job_alerts import deliver_on_commit
from ratings.errors import Outdated, Refused

KEPT_FOR = timedelta(days=1)
MAX_WAITING_UPLOADS = 10
# Up to these, the work takes about a second, and is done in the request rather than behind a progress bar.
QUICK_BYTES = 500_000
QUICK_UNPACKED_BYTES = 2_000_000
QUICK_MATCHES = 20_000


def jobs_of(owner: User) -> QuerySet[ImportJob]:
    """Those that the owner can still open, and so finish or discard."""
    return ImportJob.objects.filter(Q(competition=None) | Q(competition__in=managed_competitions(owner)), owner=owner)


def keep_upload(owner: User, file_name: str, data: bytes) -> Upload:
    return _keep(owner, _stored(file_name, data))


@transaction.atomic
def _keep(owner: User, stored: dict[str, object]) -> Upload:
    """Store an upload. Those without a job, such as starting ratings, are on no page, so the oldest are deleted."""
    loose = Upload.objects.filter(owner=owner, job=None).order_by("-pk").values_list("pk", flat=True)
    Upload.objects.filter(pk__in=list(loose[MAX_WAITING_UPLOADS:])).only("pk").delete()
    return Upload.objects.create(owner=owner, **stored)


def find_upload(upload_id: int | None, owner: User) -> Upload:
    if upload := Upload.objects.filter(pk=upload_id or 0, owner=owner).first():
        return upload
    raise Refused(_("That upload has been used or has expired. Upload the file again."))


def contents_of(upload: Upload) -> bytes:
    return zlib.decompress(upload.data)


def drop_upload(upload_id: int | None) -> None:
    Upload.objects.filter(pk=upload_id or 0).only("pk").delete()


def rating_sheet(upload: Upload, competition: Competition, same: dict[str, str]) -> RatingSheet:
    return RatingSheet(competition, contents_of(upload), Choices(same=same), upload.owner)


def revise_rating_sheet(upload: Upload, competition: Competition, same: dict[str, str]) -> None:
    rating_sheet(upload, competition, same)
    Upload.objects.filter(pk=upload.pk).update(same=same)


@transaction.atomic
def use_rating_sheet(sheet: RatingSheet, upload: Upload) -> None:
    sheet.store(upload.owner)
    drop_upload(upload.pk)


def begin(
    owner: User, file_name: str, data: bytes, competition: Competition | None, slug: str, options: dict[str, str]
) -> ImportJob:
    if jobs_of(owner).exclude(upload=None).count() >= MAX_WAITING_UPLOADS:
        message = _("You have %(limit)s uploads waiting. Finish or discard one first, from the home page.")
        raise Refused(message % {"limit": MAX_WAITING_UPLOADS})
    stored = _stored(file_name, data)
    with transaction.atomic():
        upload = _keep(owner, stored)
        job = ImportJob.objects.create(
            owner=owner, upload=upload, file_name=upload.file_name, competition=competition, slug=slug, options=options
        )
    _dispatch(job)
    return job


def revise(job: ImportJob, choices: Choices) -> None:
    if choices != job.choices or job.report.obstacle:
        _run_again(job, choices=choices)


def redirect_upload(job: ImportJob, competition: Competition | None, slug: str, options: dict[str, str]) -> None:
    """Send an upload to another competition, and forget the answers about the first one's matches."""
    choices = replace(job.choices, changed_rows=None, rematches=None, other_seasons=None, old_rows=None, bad_rows=None)
    choices = replace(choices, competition_column=None) if competition else choices
    if not _reset(job, competition=competition, slug=slug, options=options, choices=choices):
        raise Outdated(_("This upload has changed since that page was shown. Check it again."))
    job.competition = competition
    _dispatch(job)


def replace_file(job: ImportJob, file_name: str, data: bytes) -> None:
    """The answers so far are kept for the corrected file, except one that skips every bad row or numbers rows."""
    stored = _stored(file_name, data)
    with transaction.atomic():
        if not _reset(job, file_name=shortened(file_name), choices=replace(job.choices, rematches=None, bad_rows=None)):
            raise Refused(_("This upload has changed since that page was shown. Check it again."))
        Upload.objects.filter(job=job).update(**stored)
    _dispatch(job)


def confirm(job: ImportJob, *, regardless: bool = False) -> None:
    """`regardless` goes ahead even if further results have changed the table."""
    if job.report.obstacle:
        raise Refused(_("This file cannot be imported as it stands."))
    _run_again(job, confirmed=True, regardless=regardless)


@transaction.atomic
def discard(job: ImportJob) -> None:
    """Delete an upload. A worker that is still on it notices when it tries to finish, and stores nothing."""
    ImportJob.objects.filter(pk=job.pk).delete()
    drop_upload(job.upload_id)


def is_quick(competition: Competition | None) -> bool:
    return competition is None or competition.match_count <= QUICK_MATCHES


def run_import_job(job_id: int) -> None:
    imported: list[tuple[Imported, User]] = []
    jobs.run(ImportJob, job_id, partial(_work, imported=imported))
    for each, owner in imported:
        complete(each, owner)


def tidy_up() -> None:
    """Delete old uploads. Finished uploads' reports go too, because they name players."""
    stale = timezone.now() - KEPT_FOR
    ImportJob.objects.filter(due_at__lt=stale).only("pk").delete()
    Upload.objects.filter(at__lt=stale, job=None).only("pk").delete()
    dismiss_newcomers()


def _stored(file_name: str, data: bytes) -> dict[str, object]:
    """Call it outside a transaction, since compressing a large file takes a second."""
    return {"file_name": shortened(file_name), "data": zlib.compress(data, level=1), "size": len(data)}


def _run_again(job: ImportJob, **changes: object) -> None:
    if _reset(job, **changes):
        _dispatch(job)


def _reset(job: ImportJob, **changes: object) -> int:
    """Restart the job, but only from the preview that was shown, so that a repeated or outdated form does nothing."""
    shown = ImportJob.objects.filter(pk=job.pk, attempt=job.attempt, state=ImportJob.State.DONE, confirmed=False)
    return shown.update(
        state=ImportJob.State.WAITING, progress=0, failures=0, due_at=timezone.now(), finished_at=None, **changes
    )


def _dispatch(job: ImportJob) -> None:
    if is_quick(job.competition) and _is_small(job):
        run_import_job(job.pk)
    else:
        deliver_on_commit(job)


def _is_small(job: ImportJob) -> bool:
    """Whether a file can be handled within a request. A workbook may unpack to hundreds of times its size."""
    small = Upload.objects.filter(job=job, size__lte=QUICK_BYTES).values_list("data", flat=True)
    return any(unpacked_size(zlib.decompress(data)) <= QUICK_UNPACKED_BYTES for data in small)


def _work(job: ImportJob, progress: Progress, imported: list[tuple[Imported, User]]) -> None:
    report = Report()
    order = Order(
        file_name=job.file_name,
        slug=job.competition.slug if job.competition else job.slug,
        create=job.competition is None,
        must_be_new=job.competition is None,
        options=job.options,
        choices=job.choices,
        actor=job.owner,
    )

    @transaction.atomic
    def finish(**changes: object) -> None:
        jobs.finish(job)
        ImportJob.objects.filter(pk=job.pk).update(report=report, **changes)

    def finish_import(competition: Competition) -> None:
        finish(competition=competition)
        drop_upload(job.upload_id)

    try:
        data = contents_of(find_upload(job.upload_id, job.owner))
        if job.confirmed and (done := _import_as_shown(job, data, order, report, progress, finish_import)):
            imported += [(each, job.owner) for each in done]
        else:
            report = Report(is_stale=job.confirmed)
            preview_file(data, order, report, progress)
            finish(confirmed=False)
    except Refused as refusal:
        _note(refusal, report, job.report)
        finish(confirmed=False)


def _import_as_shown(
    job: ImportJob, data: bytes, order: Order, report: Report, progress: Progress, then: Callable[[Competition], None]
) -> list[Imported] | None:
    """`None` if the preview that was confirmed no longer holds."""
    shown = job.report
    if job.competition and job.competition.revision != shown.revision:
        preview_file(data, order, now := Report(), progress)
        if not (now.treats_rows_like(shown) and (job.regardless or now.has_the_table_of(shown))):
            return None
        shown = now

    def finish(competition: Competition) -> None:
        if not report.treats_rows_like(shown):
            raise Outdated
        then(competition)

    revision = shown.revision if job.competition and not job.regardless else None
    with suppress(Outdated):
        return import_file(data, replace(order, revision=revision), report, progress, finish)
    return None


def _note(refusal: Refused, report: Report, last: Report) -> None:
    report.obstacle = obstacle = Obstacle(message=str(refusal))
    if isinstance(refusal, BadRows):
        obstacle.message, obstacle.errors = "", refusal.errors[:MAX_LISTED_ERRORS]
        obstacle.unlisted = len(refusal.errors) + refusal.unlisted - len(obstacle.errors)
    if isinstance(refusal, Question):
        obstacle.option, obstacle.answers = refusal.option, dict(refusal.choices)
        if refusal.columns:
            report.columns, report.sample = list(refusal.columns), [list(row) for row in refusal.sample]
        if refusal.option == "worksheet":
            report.worksheets = list(refusal.choices)
    # A wrong answer must not take away the means to change it.
    report.worksheets = report.worksheets or last.worksheets
    if not report.columns and obstacle.option != "worksheet":
        report.columns, report.sample = last.columns, last.sample
