from django.conf import settings
from django.db import models
from django.utils.translation import gettext

from league.models.competition import Competition
from league.models.imports import Import
from league.models.job import Job


class Undoing(Job):
    """Taking back an import that is too large for a request."""

    record = models.OneToOneField(Import, models.CASCADE, related_name="+")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return gettext("Undoing the import of %(file)s") % {"file": self.record}

    @property
    def competition(self) -> Competition:
        return self.record.competition
