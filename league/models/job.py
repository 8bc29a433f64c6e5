from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

LEASE = timedelta(seconds=20)
"""A running job that has been silent this long is taken to have lost its worker."""

MAX_FAILURES = 3
MAX_INTERRUPTIONS = 12
"""With the pauses between them, this takes some hours. It ends a job that itself exhausts the memory or the disk."""


class JobQuerySet(models.QuerySet):
    def unfinished(self) -> "JobQuerySet":
        return self.filter(finished_at=None)

    def due(self) -> "JobQuerySet":
        """Jobs that no live worker holds."""
        return self.filter(finished_at=None, due_at__lte=timezone.now()).exclude(state=Job.State.FAILED)

    def failed(self) -> "JobQuerySet":
        """Those that nobody has retried or dismissed yet."""
        return self.filter(finished_at=None, state=Job.State.FAILED)

    def retry(self) -> int:
        afresh = {"failures": 0, "interruptions": 0, "due_at": timezone.now(), "finished_at": None}
        return self.filter(state=Job.State.FAILED).update(state=Job.State.WAITING, **afresh)


class Job(models.Model):
    """Work that the database owes. Celery only delivers it, and may do so twice or never."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    LIVE = (State.WAITING, State.RUNNING)

    state = models.CharField(_("state"), max_length=10, choices=State, default=State.WAITING, editable=False)
    progress = models.FloatField(_("progress"), default=0, editable=False)
    # Each claim takes the next number, so a worker that was given up for dead can tell that it was.
    attempt = models.PositiveIntegerField(default=0, editable=False)
    failures = models.PositiveSmallIntegerField(_("failures"), default=0, editable=False)
    # Attempts that were cut short from outside: by a kill, a full disk, or a server that was away.
    interruptions = models.PositiveSmallIntegerField(_("interruptions"), default=0, editable=False)
    error = models.TextField(_("error"), blank=True, editable=False)
    created_at = models.DateTimeField(_("asked for"), default=timezone.now, editable=False)
    # When a worker may next take it. The one running it keeps pushing this ahead.
    due_at = models.DateTimeField(default=timezone.now, editable=False)
    started_at = models.DateTimeField(_("started"), null=True, editable=False)
    finished_at = models.DateTimeField(_("finished"), null=True, editable=False)

    objects = JobQuerySet.as_manager()

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["due_at"], condition=models.Q(finished_at=None), name="%(class)s_owed")]

    @property
    def is_live(self) -> bool:
        return self.state in self.LIVE

    @property
    def has_failed(self) -> bool:
        return self.state == self.State.FAILED

    @property
    def duration(self) -> timedelta | None:
        return (self.finished_at or timezone.now()) - self.started_at if self.started_at else None
