"""Accounts, for site administrators. Rights come from the switches here and from being named an organiser."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.admin.base import LeagueAdmin
from league.admin.pages import actor, found, page_url
from league.admin_site import PEOPLE, Link
from league.services.accounts import delete_account, save_account

admin.site.unregister([Group, User])

RIGHTS = {
    "is_active": (gettext_lazy("Can sign in"), gettext_lazy("Untick this to switch the account and its tokens off.")),
    "is_superuser": (gettext_lazy("Site administrator"), gettext_lazy("Can see and change everything.")),
    "is_staff": (
        gettext_lazy("Can start competitions"),
        gettext_lazy("Not needed for someone whom you name as an organiser of a competition."),
    ),
}


@admin.register(User)
class UserAdmin(LeagueAdmin, auth_admin.UserAdmin):
    group = PEOPLE
    summary = gettext_lazy("Accounts that can sign in. The easiest way to make one is an invitation.")
    competition_path = None
    can_add = can_change = can_delete = True
    log_actions = {"user.deleted": gettext_lazy("Account deleted")}

    fieldsets = [
        (None, {"fields": ["username", "first_name", "last_name", "email", "plays_as"]}),
        (gettext_lazy("Rights"), {"fields": ["is_active", "is_staff", "is_superuser", "organises"]}),
    ]
    add_form = UserCreationForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]
    filter_horizontal = ()
    list_display = ["username", "plays_as", "email", "is_active", "last_login"]
    list_filter = ["is_active"]
    list_select_related = ["player"]
    readonly_fields = ["plays_as", "organises"]

    @admin.display(description=gettext_lazy("plays as"))
    def plays_as(self, user: User) -> str:
        player = getattr(user, "player", None)
        return format_html('<a href="{}">{}</a>', page_url(player), player) if player else _("Nobody")

    @admin.display(description=gettext_lazy("organises"))
    def organises(self, user: User) -> str:
        names = ", ".join(user.organised_competitions.values_list("name", flat=True))
        return names or _("Nothing yet. Name them under a competition's “Name, dates and access”.")

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in RIGHTS:
            kwargs["label"], kwargs["help_text"] = RIGHTS[db_field.name]
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if user := context["original"]:
            link = Link(_("Make a link to reset their password"), page_url(user, "reset_link"), _("It needs no email."))
            context["link_groups"] = [(PEOPLE._replace(name=_("Locked out?")), [link])]
        return super().render_change_form(request, context, *args, **kwargs)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        """With a link, only its owner knows the password, and is asked about their API tokens."""
        if not self.has_change_permission(request):
            raise PermissionDenied
        return redirect(page_url(found(request, User, id), "reset_link"))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)

    def render_delete_form(self, request: HttpRequest, context: dict[str, Any]) -> Any:
        context["consequences"] = _("Its API tokens and invitations go with it. Its player and their results stay.")
        return super().render_delete_form(request, context)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_account(obj, actor(request))

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        save_account(obj, actor(request))
