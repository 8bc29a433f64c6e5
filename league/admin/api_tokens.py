from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy

from league.admin.base import LeagueAdmin
from league.admin.pages import actor
from league.admin_site import SITE
from league.models import ApiToken
from league.services.api_tokens import revoke_token


@admin.register(ApiToken)
class ApiTokenAdmin(LeagueAdmin):
    group = SITE
    summary = gettext_lazy("Keys for bots and scripts. People make their own on their account page; delete to revoke.")
    competition_path = None
    can_delete = True
    log_actions = {
        "token.acted_for": gettext_lazy("Acted for a player through the API"),
        "token.made": gettext_lazy("API token made"),
        "token.revoked": gettext_lazy("API token revoked"),
    }

    fields = ["name", "user", "ending", "created_at"]
    list_display = ["name", "user", "ending", "created_at"]
    list_select_related = ["user"]
    ordering = ["-pk"]

    def delete_model(self, request: HttpRequest, obj: ApiToken) -> None:
        revoke_token(obj, actor(request))
