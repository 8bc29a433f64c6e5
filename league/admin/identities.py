"""Who people are elsewhere: other services' ids for players, and the services that people can sign in with."""

from collections.abc import Iterable
from typing import Any

import allauth.account.admin
import allauth.socialaccount.admin  # noqa: F401
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.admin.base import LeagueAdmin
from league.admin.pages import actor, page_url
from league.admin_site import SITE, Link
from league.forms.providers import ProviderForm
from league.models import ExternalId, Player, SignInProvider
from league.services.accounts import delete_provider, save_provider
from league.services.external_ids import delete_external_id, save_external_id

admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken])


@admin.register(ExternalId)
class ExternalIdAdmin(LeagueAdmin):
    summary = gettext_lazy("Players' ids on Discord or elsewhere, by which a bot can find them.")
    competition_path = None
    can_add = can_change = can_delete = True
    log_actions = {
        "external_id.deleted": gettext_lazy("External id deleted"),
        "external_id.saved": gettext_lazy("External id saved"),
    }

    autocomplete_fields = ["player"]
    list_display = ["player", "provider", "uid"]
    list_select_related = ["player"]
    ordering = ["-pk"]
    search_fields = ["=uid", "player__name"]

    def player_links(self, request: HttpRequest, player: Player) -> Iterable[Link]:
        if player.is_team:
            return
        group = SITE._replace(name=_("External ids"), folded=False)
        for each in player.external_ids.order_by("pk"):
            yield Link(str(each), page_url(each), group=group)
        yield Link(_("Add an external id"), page_url(ExternalId, "add", player=player.pk), self.summary, group)

    def save_model(self, request: HttpRequest, obj: ExternalId, form: Any, change: bool) -> None:
        save_external_id(obj, actor(request))

    def delete_model(self, request: HttpRequest, obj: ExternalId) -> None:
        delete_external_id(obj, actor(request))


@admin.register(SignInProvider)
class ProviderAdmin(LeagueAdmin):
    summary = gettext_lazy("Let people sign in with Discord, or with their account at work.")
    competition_path = None
    can_add = can_change = can_delete = True
    log_actions = {
        "provider.deleted": gettext_lazy("Way to sign in deleted"),
        "provider.saved": gettext_lazy("Way to sign in saved"),
    }

    form = ProviderForm
    fieldsets = [
        (None, {"fields": ["provider", "name", "client_id", "secret"]}),
        (gettext_lazy("Only for OpenID Connect"), {"fields": ["provider_id", "issuer"]}),
    ]

    def save_model(self, request: HttpRequest, obj: SignInProvider, form: Any, change: bool) -> None:
        save_provider(obj, actor(request))

    def delete_model(self, request: HttpRequest, obj: SignInProvider) -> None:
        delete_provider(obj, actor(request))
