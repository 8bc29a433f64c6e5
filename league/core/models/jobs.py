from datetime import UTC, datetime

from django.conf import settings
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.models.competition import Competition
from league.infra.models import Job, TypedJSONField

BEGINNING = datetime(100, 1, 1, tzinfo=UTC)
"""Before every event. Recalculating from here is a full replay."""


class CompetitionJob(Job):
    """A job that has a `competition`, whose organisers are told too if it keeps failing."""

    class Meta(Job.Meta):
        abstract = True

    def people_to_alert(self) -> models.Q:
        competition = self.competition  # type: ignore[attr-defined]
        return super().people_to_alert() | (models.Q(organised_competitions=competition) if competition else models.Q())


class Recalculation(CompetitionJob):
    """A job that recomputes a competition's ratings from `since`. Later changes join the unfinished job."""

    competition = models.ForeignKey(
        Competition, models.CASCADE, verbose_name=_("competition"), related_name="recalculations"
    )
    # Untranslated: callers mark it with `gettext_noop`.
    cause = models.CharField(_("cause"), max_length=200)
    changes = models.PositiveIntegerField(_("changes included"), default=1)
    since = models.DateTimeField(_("from"))
    # The earliest point that changed after the running attempt began.
    changed_since = models.DateTimeField(null=True)
    # New rules wait here, to be published together with their numbers.
    ruleset = TypedJSONField(shape="league.core.rules.ruleset.Ruleset", null=True)
    # The share of last season's leads in the published ratings, if this changes it.
    former_share = models.FloatField(null=True)
    engine_version = models.PositiveSmallIntegerField()

    class Meta(Job.Meta):
        verbose_name = _("recalculation")
        verbose_name_plural = _("recalculations")
        constraints = [
            models.UniqueConstraint(
                fields=["competition"], condition=models.Q(finished_at=None), name="one_recalculation_owed"
            )
        ]

    def __str__(self) -> str:
        return f"{self.competition}: {gettext(self.cause)}"

    @classmethod
    def owed_since(cls) -> datetime | None:
        """One that has failed counts too, because its competition is still stale."""
        return cls.objects.unfinished().order_by("created_at").values_list("created_at", flat=True).first()

    @property
    def is_full_replay(self) -> bool:
        return self.since == BEGINNING


class PreviewJob(CompetitionJob):
    """A replay that is too long for a request, and stores no ratings: a preview or, without a change, a check."""

    competition = models.ForeignKey(Competition, models.CASCADE, db_index=False, related_name="preview_jobs")
    # Identifies the question, so that requests which ask the same thing share one job.
    key = models.CharField(max_length=64)
    # The competition's revision when the job was asked for. At any other revision its result is out of date.
    revision = models.PositiveBigIntegerField()
    change = TypedJSONField(shape="league.core.rules.previews.StoredChange", null=True)
    preview = TypedJSONField(shape="league.core.rules.previews.StoredPreview", null=True)
    # The first difference that verifying found.
    answer = models.TextField(blank=True)

    class Meta(Job.Meta):
        # Its released name. Renaming the table would make SQLite give out its ids again.
        db_table = "league_rehearsal"
        constraints = [models.UniqueConstraint(fields=["competition", "key"], name="preview_job_unique")]

    def __str__(self) -> str:
        return gettext("A trial replay of %(name)s") % {"name": self.competition}


class LongRequest(Job):
    """A request to the admin that a worker answers, since it would keep the web server for more than a second."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Identifies the request, so that a form which is sent twice makes one job.
    key = models.CharField(max_length=64)
    address = models.TextField()
    # The form that was posted, URL-encoded. A page that was only opened has none.
    form = models.TextField(null=True)  # noqa: DJ001
    # The answer is a page, or else where to go next, with messages as pairs of level and text.
    page = models.TextField(blank=True)
    destination = models.TextField(blank=True)
    messages = models.JSONField(default=list)

    class Meta(Job.Meta):
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=models.Q(state__in=Job.LIVE), name="long_request_once")
        ]

    def __str__(self) -> str:
        return gettext("A long request to %(address)s") % {"address": self.address.partition("?")[0]}
