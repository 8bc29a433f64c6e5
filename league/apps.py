from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps


class LeagueConfig(AppConfig):
    name = "league"
    default = True

    def ready(self) -> None:
        from league import checks  # noqa: F401
        from league.db import planning  # noqa: F401


class AdminConfig(admin_apps.AdminConfig):
    default = False
    default_site = "league.admin_site.LadderhouseAdminSite"
