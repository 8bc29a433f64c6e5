import struct
from collections.abc import Sequence

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.core.models.jobs import CompetitionJob
from league.core.models.player import Player
from league.core.rules.names import MAX_NAME_LENGTH
from league.importing.rules.report import Choices, Reading, Report
from league.infra.batches import batches
from league.infra.models import Job, TypedJSONField

MAX_FILE_NAME_LENGTH = 100


def pack(numbers: Sequence[int]) -> bytes:
    return b"".join(struct.pack(f"<{len(batch)}q", *batch) for batch in batches(numbers))


def unpack(packed: bytes | memoryview) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 8}q", packed)


class Import(models.Model):
    """What one file added. Its lists are packed, since a row for each match would cost as much as the match."""

    class Kind(models.TextChoices):
        DATED = "dated"
        DATELESS = "dateless"
        EXPORT = "export"

    PACKED = ("fingerprints", "event_ids", "links", "dropped", "newcomers", "amendments")

    competition = models.ForeignKey(Competition, models.CASCADE, verbose_name=_("competition"), related_name="imports")
    file_name = models.CharField(_("file"), max_length=MAX_FILE_NAME_LENGTH)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, verbose_name=_("who"), null=True, related_name="+"
    )
    at = models.DateTimeField(_("when"), default=timezone.now)
    size = models.PositiveIntegerField(_("results"))
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.DATED)
    options = models.JSONField(default=dict)
    reading = TypedJSONField(shape="league.importing.rules.report.Reading", default=Reading)
    corrections = TypedJSONField(shape="league.importing.rules.corrections.Corrections", default=dict)
    amendments = TypedJSONField(shape="league.importing.rules.report.Amendments", default=dict)
    # Of the importer. Version 1 understood less of some sheets than is read from them now.
    version = models.PositiveSmallIntegerField(default=2)
    # The first import of the same sheet, if this one added what it had grown by.
    continues = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    # Whether the sheet also had rows of another season.
    runs_on = models.BooleanField(default=False)
    fingerprints = models.BinaryField()
    event_ids = models.BinaryField()
    # For rows that turned out to be matches that were there already: each match's id, and then its row's fingerprint.
    links = models.BinaryField(default=b"")
    # Ids of matches whose rows had left the sheet, and that the organiser chose to keep.
    dropped = models.BinaryField(default=b"")
    newcomers = models.BinaryField()
    earlier_starts = models.JSONField(default=dict)
    # Of an export: the keys that it shares with the exports of its groups or play-offs.
    stages = models.JSONField(default=list)
    undone_at = models.DateTimeField(_("undone"), null=True)
    # The published table lists an undone import's newcomers until the recalculation is done, so they go afterwards.
    newcomers_to_go = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")

    def __str__(self) -> str:
        return self.file_name

    @property
    def sheet_id(self) -> int:
        return self.continues_id or self.pk

    @property
    def added(self) -> dict[int, int]:
        """Fingerprints by event id."""
        return dict(zip(unpack(self.event_ids), unpack(self.fingerprints), strict=True))

    @property
    def linked(self) -> dict[int, int]:
        numbers = unpack(self.links)
        return dict(zip(numbers[::2], numbers[1::2], strict=True))


class ReplacedEvent(models.Model):
    """An event that an import removed because its row had left the sheet, kept until that import is undone."""

    id = models.BigIntegerField(primary_key=True)
    source = models.ForeignKey(Import, models.CASCADE, related_name="replaced")
    # Empty for a match that was entered on the site, and later found in the sheet.
    origin = models.ForeignKey(Import, models.CASCADE, null=True, related_name="lost")
    fingerprint = models.BigIntegerField()
    kind = models.CharField(max_length=10)
    status = models.CharField(max_length=10)
    at = models.DateTimeField()
    day = models.PositiveIntegerField()
    sides = TypedJSONField(shape="league.core.rules.results.Sides")
    outcome_id = models.BigIntegerField(null=True)
    statistics = TypedJSONField(shape="league.core.rules.results.StatisticsByPlayer", null=True)
    amount = models.IntegerField(null=True)
    reason = models.TextField(blank=True)
    reverses = models.BigIntegerField(null=True)
    # Of its fixture, if it had one.
    round = models.PositiveSmallIntegerField(null=True)
    starts_at = models.DateTimeField(null=True)

    about_player = "players__player"
    described_as = _("result that an import replaced")

    def __str__(self) -> str:
        return f"Replaced event {self.pk}"


class ReplacedPlayer(models.Model):
    """Links a replaced event to one of its players, so that merges update it and the player cannot be deleted."""

    event = models.ForeignKey(ReplacedEvent, models.CASCADE, related_name="players")
    player = models.ForeignKey(Player, models.PROTECT, related_name="+")
    listed_as = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Player {self.player_id} in replaced event {self.event_id}"


class Spelling(models.Model):
    """The organiser's answer about which player a name means. Later imports into the competition reuse it."""

    identifies_player = True

    source = models.ForeignKey(Import, models.CASCADE, related_name="spellings")
    key = models.CharField(max_length=3 * MAX_NAME_LENGTH)
    player = models.ForeignKey(Player, models.CASCADE, related_name="spellings")

    def __str__(self) -> str:
        return self.key


class Upload(models.Model):
    """A file that is waiting to be confirmed. It is kept here because the worker may be on another machine."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    file_name = models.CharField(max_length=MAX_FILE_NAME_LENGTH)
    data = models.BinaryField()
    size = models.PositiveIntegerField()
    # For starting ratings, which have no job: what the organiser said that their names stand for.
    same = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.file_name


class ImportJob(CompetitionJob):
    """A file on its way through the wizard. It is previewed after each answer, and imported once confirmed."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    upload = models.OneToOneField(Upload, models.SET_NULL, null=True, related_name="job")
    file_name = models.CharField(_("file"), max_length=MAX_FILE_NAME_LENGTH)
    # Without one, `slug` and `options` describe the competition to create.
    competition = models.ForeignKey(Competition, models.CASCADE, null=True, related_name="+")
    slug = models.SlugField(db_index=False)
    options = models.JSONField(default=dict)
    choices = TypedJSONField(shape="league.importing.rules.report.Choices", default=Choices)
    report = TypedJSONField(shape="league.importing.rules.report.Report", default=Report)
    confirmed = models.BooleanField(default=False)
    # Confirmed even if further results change the table.
    regardless = models.BooleanField(default=False)

    class Meta(Job.Meta):
        verbose_name = _("upload")
        verbose_name_plural = _("uploads")

    def __str__(self) -> str:
        return self.file_name

    @property
    def is_imported(self) -> bool:
        return self.confirmed and self.state == self.State.DONE


class Undoing(CompetitionJob):
    """Taking back an import that is too large for a request."""

    record = models.OneToOneField(Import, models.CASCADE, related_name="+")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return gettext("Undoing the import of %(file)s") % {"file": self.record}

    @property
    def competition(self) -> Competition:
        return self.record.competition
