"""The wizard's side of the pipeline: a file waits in the database, and a job rehearses it and at last imports it."""

import zlib
from datetime import timedelta
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from league.models import Competition, ImportJob, Upload
from league.rules.importing import Choices, Obstacle, Report
from league.rules.progress import Progress
from league.rules.sheets import BadRows, Question
from league.rules.sheets.workbook import unpacked_size
from league.services import jobs
from league.services.delivery import deliver_on_commit
from league.services.importing.order import Order, shortened
from league.services.importing.pipeline import Imported, complete, import_file, rehearse
from league.services.importing.ratings import RatingSheet
from league.services.importing.undoing import dismiss_newcomers
from ratings.errors import Refused

KEPT_FOR = timedelta(days=1)
MAX_WAITING_UPLOADS = 10
# Up to these, the work takes about a second, and is done in the request rather than behind a progress bar.
QUICK_BYTES = 500_000
QUICK_UNPACKED_BYTES = 2_000_000
QUICK_MATCHES = 20_000


def keep_upload(owner: User, file_name: str, data: bytes) -> Upload:
    if Upload.objects.filter(owner=owner).count() >= MAX_WAITING_UPLOADS:
        raise Refused(
            _("You have %(limit)s uploads waiting. Finish or discard one first.") % {"limit": MAX_WAITING_UPLOADS}
        )
    return Upload.objects.create(owner=owner, **_stored(file_name, data))


def read_upload(upload_id: int | None, owner: User) -> bytes:
    for data in Upload.objects.filter(pk=upload_id or 0, owner=owner).values_list("data", flat=True):
        return zlib.decompress(data)
    raise Refused(_("That upload has been used or has expired. Upload the file again."))


def drop_upload(upload_id: int | None) -> None:
    Upload.objects.filter(pk=upload_id or 0).only("pk").delete()


@transaction.atomic
def use_rating_sheet(sheet: RatingSheet, upload_id: int | None, owner: User) -> None:
    sheet.store(owner)
    drop_upload(upload_id)


def begin(
    owner: User, file_name: str, data: bytes, competition: Competition | None, slug: str, options: dict[str, str]
) -> ImportJob:
    with transaction.atomic():
        upload = keep_upload(owner, file_name, data)
        job = ImportJob.objects.create(
            owner=owner, upload=upload, file_name=upload.file_name, competition=competition, slug=slug, options=options
        )
    _dispatch(job)
    return job


def revise(job: ImportJob, choices: Choices) -> None:
    if choices != job.choices or job.report.obstacle:
        _run_again(job, choices=choices)


def replace_file(job: ImportJob, file_name: str, data: bytes) -> None:
    """The answers so far are kept for the corrected file."""
    with transaction.atomic():
        if not _reset(job, file_name=shortened(file_name)):
            raise Refused(_("This upload has changed since that page was shown. Check it again."))
        Upload.objects.filter(job=job).update(**_stored(file_name, data))
    _dispatch(job)


def confirm(job: ImportJob) -> None:
    if job.report.obstacle:
        raise Refused(_("This file cannot be imported as it stands."))
    _run_again(job, confirmed=True)


@transaction.atomic
def discard(job: ImportJob) -> None:
    """A worker that still has it finds it gone when it comes to finish, and stores nothing."""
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
    """Reports name players, so those of finished uploads go as well."""
    stale = timezone.now() - KEPT_FOR
    ImportJob.objects.filter(due_at__lt=stale).only("pk").delete()
    Upload.objects.filter(at__lt=stale, job=None).only("pk").delete()
    dismiss_newcomers()


def _stored(file_name: str, data: bytes) -> dict[str, object]:
    return {"file_name": shortened(file_name), "data": zlib.compress(data, level=1), "size": len(data)}


def _run_again(job: ImportJob, **changes: object) -> None:
    if _reset(job, **changes):
        _dispatch(job)


def _reset(job: ImportJob, **changes: object) -> int:
    """Only as of the rehearsal that was shown, so that a form sent twice, or from an old tab, does nothing."""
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
    """A workbook is an archive, and may unpack to hundreds of times its size."""
    small = Upload.objects.filter(job=job, size__lte=QUICK_BYTES).values_list("data", flat=True)
    return any(unpacked_size(zlib.decompress(data)) <= QUICK_UNPACKED_BYTES for data in small)


def _work(job: ImportJob, progress: Progress, imported: list[tuple[Imported, User]]) -> None:
    report = Report()
    order = Order(
        file_name=job.file_name,
        slug=job.competition.slug if job.competition else job.slug,
        create=job.competition is None,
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
        data = read_upload(job.upload_id, job.owner)
        if job.confirmed:
            imported.append((import_file(data, order, report, progress, finish_import), job.owner))
        else:
            rehearse(data, order, report, progress)
            finish()
    except Refused as refusal:
        _note(refusal, report, job.report)
        finish(confirmed=False)


def _note(refusal: Refused, report: Report, last: Report) -> None:
    report.obstacle = obstacle = Obstacle(message=str(refusal))
    if isinstance(refusal, BadRows):
        obstacle.message, obstacle.errors, obstacle.unlisted = "", refusal.errors, refusal.unlisted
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
