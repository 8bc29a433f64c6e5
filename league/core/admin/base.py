"""The base of every model admin: who may use it, and how a service's refusal is shown.

Django's autocomplete widgets hand whatever was sent to the database, which fails on anything but an id.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin import widgets
from django.contrib.admin.utils import unquote
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import capfirst

from league.core.admin.pages import actor, page_url
from league.core.admin.questions import form_key, submission_key
from league.core.admin.site import REFUSAL, Contributor, Link, may_save, require_current
from league.core.forms.staleness import stamp, with_todays_rows
from league.core.labels import Text
from league.core.models import Competition
from league.core.queries.permissions import managed_competitions
from league.core.services.locks import submit_once
from league.infra.text import is_id
from ratings.errors import Refused

NO_ROW = "0"


class Autocomplete(widgets.AutocompleteSelect):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        sent = super().value_from_datadict(data, files, name)
        return sent if not sent or is_id(sent) else NO_ROW


class AutocompleteMany(widgets.AutocompleteSelectMultiple):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return [sent if is_id(sent) else NO_ROW for sent in super().value_from_datadict(data, files, name)]


class LeagueAdmin(Contributor, admin.ModelAdmin):
    """A model admin that is read-only unless a subclass allows more. It ignores Django's model permissions.

    `save_model` and `delete_model` should call a service. If that raises `Refused`, the user sees its message.
    """

    competition_path: str | None = "competition"
    """The lookup by which organisers are kept to their own rows. `None` is for site administrators only."""
    summary: Text = ""
    """One line on what this is for, shown in the menu and above the list."""
    in_menu = True
    can_add = can_change = can_delete = False

    actions: Any = None
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def menu_links(self, request: HttpRequest) -> Iterable[Link]:
        if self.in_menu:
            yield Link(capfirst(self.opts.verbose_name_plural) or "", page_url(self.model, "changelist"), self.summary)

    def get_view_on_site_url(self, obj: Any = None) -> str | None:
        return obj.get_absolute_url() if hasattr(obj, "get_absolute_url") else None

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = super().get_queryset(request)
        return rows if actor(request).is_superuser else self.organisers_rows(request, rows)

    def organisers_rows(self, request: HttpRequest, rows: QuerySet) -> QuerySet:
        if self.competition_path is None:
            return rows.none()
        return rows.filter(**{f"{self.competition_path}__in": managed_competitions(request.user)})

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is Competition:
            kwargs.setdefault("queryset", managed_competitions(request.user))
        if db_field.name in self.autocomplete_fields:
            kwargs["widget"] = Autocomplete(db_field, self.admin_site)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in self.autocomplete_fields:
            kwargs["widget"] = AutocompleteMany(db_field, self.admin_site)
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def has_module_permission(self, request: HttpRequest) -> bool:
        """Allow organisers if the model belongs to a competition. The admin site has turned away everyone else."""
        return request.user.is_authenticated and (request.user.is_superuser or self.competition_path is not None)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.can_add and self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.can_change and self.has_module_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.can_delete and self.has_module_permission(request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {"title": capfirst(self.opts.verbose_name_plural), "summary": self.summary}
        return super().changelist_view(request, context | (extra_context or {}))

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if may_save(request):
            try:
                with transaction.atomic():
                    self._require_current(request, object_id)
                    return super().changeform_view(request, object_id, form_url, extra_context)
            except Refused as refusal:
                # The save was rolled back. Run the view again, so that the form shows the refusal as its error.
                request.META[REFUSAL] = str(refusal)
        return super().changeform_view(request, object_id, form_url, extra_context)

    def _require_current(self, request: HttpRequest, object_id: str | None) -> None:
        row = object_id and self.get_object(request, unquote(object_id))
        if not row or not self.has_change_permission(request, row):
            return
        # Of two people who save at once, the second waits here, and then sees what the first changed.
        row.refresh_from_db(from_queryset=self.model._base_manager.select_for_update(no_key=True))
        inlines, changed = list(self.get_formsets_with_inlines(request, row)), {}
        for formset, inline in inlines:
            today = formset(instance=row)
            if data := with_todays_rows(request.POST, today):
                request.POST = data  # type: ignore[assignment]
                changed[inline.verbose_name_plural] = ", ".join(map(str, today.get_queryset()))
        form = self.get_form(request, row, change=True)(request.POST, instance=row)
        parts = [part for formset, _inline in inlines for part in formset(request.POST, instance=row).initial_forms]
        for part in parts:
            part.heading = str(part.instance)
        require_current(request, changed, form, *parts)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        parts = [part for each in context["inline_admin_formsets"] for part in each.formset.initial_forms]
        context |= {"key": form_key(request), "stamp": stamp({}, context["adminform"].form, *parts)}
        return super().render_change_form(request, context, *args, **kwargs)

    def save_form(self, request: HttpRequest, form: ModelForm, change: bool) -> Any:
        save = partial(super().save_form, request, form, change)
        return save() if change else submit_once(submission_key(request), "", save)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> type[ModelForm]:
        form = super().get_form(request, obj, change=change, **kwargs)
        if not (refusal := request.META.get(REFUSAL)):
            return form

        def refuse(form: ModelForm) -> None:
            raise ValidationError(refusal)

        return type(form.__name__, (form,), {"clean": refuse})

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        try:
            return super().delete_view(request, object_id, extra_context)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect(page_url(self.model, "changelist"))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Skip Django's list of related rows, which loads them all. The service refuses what cannot be deleted."""
        return [str(each) for each in objs], {self.opts.verbose_name_plural: len(objs)}, set(), []

    # Django's own log would repeat the change log, and keep the names of players who were anonymised.
    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        return None

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        return None

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        return None


def inline_changes(formsets: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The rows to save and the rows to delete, for a service that does both."""
    changed = [row for formset in formsets for row in formset.save(commit=False)]
    return changed, [row for formset in formsets for row in formset.deleted_objects]


class CompetitionFilter(admin.RelatedFieldListFilter):
    """Use as `list_filter = [("competition", CompetitionFilter)]`: Django's own would name everyone's competitions."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[Any]:
        return list(managed_competitions(request.user).order_by("-pk").values_list("pk", "name"))

    def has_output(self) -> bool:
        return True
