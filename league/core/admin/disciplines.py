"""Disciplines and their outcome types."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import LeagueAdmin, inline_changes
from league.core.admin.pages import actor, page_url
from league.core.admin.rules import differences_of, open_competitions
from league.core.admin.site import COMPETITIONS, RULES, Link
from league.core.forms.disciplines import FIELDSETS, DisciplineForm, NewDisciplineForm
from league.core.labels import value_label
from league.core.models import Competition, Discipline, OutcomeType
from league.core.queries.organisers import known_disciplines, may_change_discipline
from league.core.services.disciplines import delete_discipline, save_discipline


class OutcomeTypeInline(admin.TabularInline):
    model = OutcomeType
    extra = 0
    fields = ["name", "is_usual", "counts", "stops_early", "multiplier", "winner_points", "loser_points", "archived"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is not None and may_change_discipline(actor(request), obj)

    has_add_permission = has_delete_permission = has_change_permission

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        """Label each input for screen readers, which do not take a label from the column's heading."""
        field: Any = super().formfield_for_dbfield(db_field, request, **kwargs)
        field.widget.attrs["aria-label"] = field.label
        return field

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        """Skip Django's check for types in use, which loads all their matches. The service checks that instead."""
        formset: Any = super().get_formset(request, obj, **kwargs)
        formset.form.hand_clean_DELETE = lambda form: None
        formset.deletion_widget = forms.CheckboxInput({"aria-label": _("Delete")})
        return formset


@admin.register(Discipline)
class DisciplineAdmin(LeagueAdmin):
    group = COMPETITIONS
    summary = gettext_lazy("The games or sports that you play, and the ways in which a match can end.")
    can_add = True

    actions = ["propagate"]
    change_form_template = "core/admin/discipline.html"
    list_display = ["name", "team_mode", "outcomes"]
    radio_fields = {"team_mode": admin.VERTICAL}
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return known_disciplines(actor(request)).prefetch_related("outcome_types")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or may_change_discipline(actor(request), obj)

    has_delete_permission = has_change_permission

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        if self.has_change_permission(request, obj):
            kwargs["form"] = DisciplineForm if obj else NewDisciplineForm
        return super().get_form(request, obj, change, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if not self.has_change_permission(request, obj):
            return [(None, {"fields": ["name", "played", "team_mode"]})]
        return FIELDSETS if obj else [(None, {"fields": ["sport", "name", "team_mode"]})]

    @admin.display(description=gettext_lazy("sport"))
    def played(self, discipline: Discipline) -> str:
        return value_label(discipline.scoring.sport)

    def get_inlines(self, request: HttpRequest, obj: Any) -> list[Any]:
        """Show no outcome types for a new discipline, which gets the default ones when it is saved."""
        return [OutcomeTypeInline] if obj else []

    @admin.display(description=gettext_lazy("outcome types"))
    def outcomes(self, discipline: Discipline) -> str:
        return ", ".join(each.name for each in discipline.outcome_types.all() if not each.archived)

    @admin.action(description=gettext_lazy("Propagate: copy their rules to their open competitions…"))
    def propagate(self, request: HttpRequest, disciplines: QuerySet[Discipline]) -> HttpResponse:
        return redirect(page_url(Competition, "differing", discipline=[each.pk for each in disciplines]))

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        help = _("The game or sport: how it is scored, and how its matches can end.")
        yield Link(
            _("Discipline: %(name)s") % {"name": competition.discipline}, page_url(competition.discipline), help, RULES
        )

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if discipline := context["original"]:
            context["show_delete"] = not discipline.competitions.exists()
            context["differing"] = differences_of(open_competitions(request).filter(discipline=discipline))
            if not self.has_change_permission(request, discipline):
                context["notice"] = _(
                    "Other organisers use this discipline, so only a site administrator can change it."
                )
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Discipline, form: Any, change: bool) -> None:
        """Do nothing here: `save_related` saves the discipline together with its outcome types."""

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        save_discipline(form.instance, actor(request), *inline_changes(formsets))

    def response_post_save_change(self, request: HttpRequest, obj: Discipline) -> Any:
        if differences_of(open_competitions(request).filter(discipline=obj)):
            return redirect(page_url(Competition, "differing", discipline=obj.pk))
        return super().response_post_save_change(request, obj)

    def delete_model(self, request: HttpRequest, obj: Discipline) -> None:
        delete_discipline(obj, actor(request))
