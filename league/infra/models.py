"""The fields and tables that background work and rate limits are built on."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import msgspec
from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

to_packed = msgspec.msgpack.Encoder().encode
LEASE = timedelta(seconds=20)
"""A running job that has been silent this long is taken to have lost its worker."""

MAX_FAILURES = 3
MAX_INTERRUPTIONS = 12
"""With the pauses between them, this takes some hours. It ends a job that itself exhausts the memory or the disk."""


class TypedJSONField(models.Field):
    """A value of one of the engine's types, kept as JSON text.

    JSONField would hand back untyped lists, and decode them several times slower than a replay can afford.
    `shape` is a dotted path, which unlike a type can be written into a migration.
    """

    codec: Any = msgspec.json

    def __init__(self, shape: str, **kwargs: Any) -> None:
        self.shape = shape
        super().__init__(**{**kwargs, "editable": False})

    @cached_property
    def decode(self) -> Callable[[str | bytes], Any]:
        """The shape is imported on first use, so that migrations still load when its feature has been removed."""
        return self.codec.Decoder(import_string(self.shape)).decode  # type: ignore[no-any-return]

    def deconstruct(self) -> Any:
        name, path, args, kwargs = super().deconstruct()
        del kwargs["editable"]
        return name, path, args, {**kwargs, "shape": self.shape}

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | bytes | None, expression: object, connection: object) -> Any:
        return None if value is None else self.decode(value)

    def to_python(self, value: Any) -> Any:
        return msgspec.json.decode(value, type=import_string(self.shape)) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else to_json(value)

    def value_to_string(self, obj: models.Model) -> str:
        return to_json(self.value_from_object(obj))


class PackedField(TypedJSONField):
    """The same as MessagePack, for the ledger: half the bytes to encode, hold and write in a replay."""

    codec = msgspec.msgpack

    def get_internal_type(self) -> str:
        return "BinaryField"

    def get_prep_value(self, value: Any) -> Any:
        return None if value is None else to_packed(value)


class SharedKeyField(models.OneToOneField):
    """A primary key of exactly its target's type. SQLite stores an `integer` key as the row id, sparing an index."""

    def db_type(self, connection: Any) -> str | None:
        return self.target_field.db_type(connection)


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class JobQuerySet(models.QuerySet):
    def unfinished(self) -> "JobQuerySet":
        return self.filter(finished_at=None)

    def due(self) -> "JobQuerySet":
        """Jobs that no live worker holds."""
        return self.filter(finished_at=None, due_at__lte=timezone.now()).exclude(state=Job.State.FAILED)

    def failed(self) -> "JobQuerySet":
        """Failed jobs that nobody has retried or dismissed yet."""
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
    is_outgoing = False
    """Whether it sends something out of the site. After a restore, such jobs wait for an administrator's decision."""

    state = models.CharField(_("state"), max_length=10, choices=State, default=State.WAITING, editable=False)
    progress = models.FloatField(_("progress"), default=0, editable=False)
    # Each claim raises this number, so that a worker which was presumed dead can tell that it has been replaced.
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

    @classmethod
    def owed_since(cls) -> datetime | None:
        """When the oldest job that still waits for a worker was asked for. The health check reports it."""
        owed = cls._default_manager.filter(finished_at=None, state__in=cls.LIVE)
        return owed.order_by("created_at").values_list("created_at", flat=True).first()

    def people_to_alert(self) -> models.Q:
        """Picks the users who are told if it keeps failing."""
        return models.Q(is_superuser=True)

    @property
    def is_live(self) -> bool:
        return self.state in self.LIVE

    @property
    def has_failed(self) -> bool:
        return self.state == self.State.FAILED

    @property
    def duration(self) -> timedelta | None:
        return (self.finished_at or timezone.now()) - self.started_at if self.started_at else None


class Message(Job):
    """What the outbox owes one person through one channel. It holds ids only, so no words, link or secret is stored."""

    kind = models.CharField(max_length=50)
    # The id of what it is about. Its kind says in which table, and the row may be gone by the time it is sent.
    subject = models.BigIntegerField(null=True, db_index=True)
    # Empty for somebody who has no account, whose address comes from the subject.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    channel = models.CharField(max_length=20, default="mail")

    is_outgoing = True

    class Meta(Job.Meta):
        verbose_name = _("message")
        verbose_name_plural = _("messages")

    def __str__(self) -> str:
        return _("Message %(id)s (%(kind)s)") % {"id": self.pk, "kind": self.kind}


class Usage(models.Model):
    """How much of a rate limit someone has used in one period. The database cache cannot count atomically."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.key}: {self.count}"
