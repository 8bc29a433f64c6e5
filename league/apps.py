from typing import Any

from django.apps import AppConfig
from django.contrib import admin
from django.contrib.admin import apps as admin_apps
from django.contrib.admin import checks as admin_checks
from django.core import checks
from django.utils import translation

from ratings.translation import translate_with


class LeagueConfig(AppConfig):
    name = "league"
    default = True

    def ready(self) -> None:
        import league.checks  # noqa: F401
        from league.db import checkpoints, postgresql  # noqa: F401

        translate_with(translation)


class AdminConfig(admin_apps.SimpleAdminConfig):
    """Its pages are loaded by `league.urls`, or in order to be checked."""

    default = False
    default_site = "league.admin_site.LadderhouseAdminSite"

    def ready(self) -> None:
        checks.register(admin_checks.check_dependencies, checks.Tags.admin)
        checks.register(_check_admin, checks.Tags.admin)


def _check_admin(**options: Any) -> list[checks.CheckMessage]:
    admin.autodiscover()
    return admin_checks.check_admin_app(**options)
