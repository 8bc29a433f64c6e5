from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps
from django.utils import translation

from ratings.translation import translate_with


class LeagueConfig(AppConfig):
    name = "league"
    default = True

    def ready(self) -> None:
        from league import checks  # noqa: F401
        from league.db import planning  # noqa: F401

        translate_with(translation)


class AdminConfig(admin_apps.AdminConfig):
    default = False
    default_site = "league.admin_site.LadderhouseAdminSite"
