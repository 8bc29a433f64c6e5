from functools import partial
from typing import Any

from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps
from django.contrib.admin import checks as admin_checks
from django.core import checks
from django.db.models.signals import pre_migrate
from django.utils import translation
from django.utils.formats import number_format

from league import features
from ratings.translation import translate_with


class LeagueConfig(AppConfig):
    name = "league"
    default = True

    def ready(self) -> None:
        import league.core.queries.club
        import league.core.services.links
        import league.infra.checks
        import league.infra.db.connections
        import league.infra.db.twins

        pre_migrate.connect(league.infra.db.twins.restore_names, sender=self)
        translate_with(translation, partial(number_format, force_grouping=True))


class AdminConfig(admin_apps.SimpleAdminConfig):
    """Its pages are loaded by `league.urls`, or in order to be checked."""

    default = False
    default_site = "league.core.admin.site.LadderhouseAdminSite"

    def ready(self) -> None:
        checks.register(admin_checks.check_dependencies, checks.Tags.admin)
        checks.register(_check_admin, checks.Tags.admin)


def _check_admin(**options: Any) -> list[checks.CheckMessage]:
    features.load("admin")
    return admin_checks.check_admin_app(**options)
