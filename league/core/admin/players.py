"""Players, and teams with their rosters."""

from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import actor, site
from league.core.admin.site import PEOPLE
from league.core.models import Competition, Player, Team
from league.core.queries.organisers import has_results, known_players, may_change_player
from league.core.queries.permissions import takes_part
from league.core.queries.roster import plain_search
from league.core.services.players import delete_player, require_usable, save_player


@admin.register(Player)
class PlayerAdmin(LeagueAdmin):
    group = PEOPLE
    summary = gettext_lazy("One roster for every competition. Players need no account.")
    can_add = leads = True
    is_team = False

    autocomplete_fields = ["user", "members"]
    list_display = ["name", "standing", "has_account"]
    list_filter = ["retired"]
    list_per_page = 25
    list_select_related = ["user"]
    # These fields are unique together, so Django adds no id to the ordering and the index can supply it.
    ordering = ["key", "is_team"]
    search_fields = ["key"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return known_players(actor(request), self.model).filter(is_team=self.is_team).order_by(*self.ordering)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if not (key := plain_search(search_term)):
            return queryset, False
        # The rarest condition first, which is the order in which SQLite tries them.
        return self.model.objects.filter(plain_key__contains=key) & queryset, False

    def get_view_on_site_url(self, obj: Any = None) -> str | None:
        is_listed = obj and (
            obj.standings.exists()
            or Competition.objects.filter(takes_part(competition=OuterRef("pk"), player=obj)).exists()
        )
        return obj.get_absolute_url() if is_listed else None

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        if not actor(request).is_superuser:
            return ["name", "retired"]
        return ["name", "retired", "user", *(["vouched_everywhere"] if obj and obj.user_id else [])]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        if obj is None:
            return True
        # Remember the answer, because Django asks many times for one page.
        answers = request.META.setdefault("league.may_change_player", {})
        if obj.pk not in answers:
            answers[obj.pk] = may_change_player(actor(request), obj)
        return bool(answers[obj.pk])

    has_delete_permission = has_change_permission

    @admin.display(description=gettext_lazy("status"), ordering="retired")
    def standing(self, player: Player) -> str:
        return _("Retired") if player.retired else _("Active")

    @admin.display(description=gettext_lazy("has an account"))
    def has_account(self, player: Player) -> str:
        return _("Yes") if player.has_account else _("No")

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "members":
            kwargs |= {
                "queryset": known_players(actor(request)),
                "help_text": _("Changing who is in a team changes no rating."),
            }
        field: Any = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "user":
            # Without Django's row of icons, whose red cross would delete the account instead of taking it off.
            field.widget = field.widget.widget
        return field

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if player := context["original"]:
            context["link_groups"] = site.links(request, "player_links", player)
            context["show_delete"] = not has_results(player)
            if not self.has_change_permission(request, player):
                context["notice"] = _("They also play elsewhere, so only a site administrator can change them.")
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Player, form: Any, change: bool) -> None:
        obj.is_team = self.is_team
        require_usable(actor(request), [obj.name], teams=self.is_team)
        save_player(obj, actor(request), form.cleaned_data.get("members"))

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """Do nothing, because the service has already saved the team's roster."""

    def delete_model(self, request: HttpRequest, obj: Player) -> None:
        delete_player(obj, actor(request))


@admin.register(Team)
class TeamAdmin(PlayerAdmin):
    summary = gettext_lazy("Named teams, for competitions that rate a team as one.")
    is_team = True

    list_display = ["name", "standing"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["name", "members", "retired"]
