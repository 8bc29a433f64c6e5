"""Admin pages that are not one of Django's lists or forms. Unlike those, they open no transaction."""

from collections.abc import Callable
from typing import Any, TypeVar, cast
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from league.core.admin.long_requests import may_take_long
from league.core.admin.site import LadderhouseAdminSite
from ratings.errors import Refused

M = TypeVar("M", bound=Model)
View = TypeVar("View", bound=Callable[..., HttpResponse])

site = cast(LadderhouseAdminSite, admin.site)


def page(model: type[Model], name: str, *, of_list: bool = False) -> Callable[[View], View]:
    """Serve `view(request, row)`, or `view(request)` for a page of the list, to those whom the model's admin allows.

    A `Refused` that escapes is shown on the row's own page, or on the list.
    """

    def register(view: View) -> View:
        def serve(request: HttpRequest, pk: int | None = None) -> HttpResponse:
            if not site.get_model_admin(model).has_view_permission(request):
                raise PermissionDenied
            try:
                rows = [] if pk is None else [found(request, model, pk)]
            except Http404:
                if request.method != "POST":
                    raise
                messages.warning(request, _("If you sent this form twice, it worked the first time."))
                gone = render_page(request, "core/admin/page.html", _("That no longer exists"))
                gone.status_code = 404
                return gone
            try:
                return view(request, *rows)
            except Refused as refusal:
                messages.error(request, str(refusal))
                return redirect(page_url(rows[0]) if rows else page_url(model, "changelist"))

        app, label = model._meta.app_label, model._meta.model_name
        route = f"{app}/{label}/{'' if of_list else '<int:pk>/'}{name.replace('_', '-')}/"
        site.pages.append(path(route, site.admin_view(may_take_long(serve)), name=f"{app}_{label}_{name}"))
        return view

    return register


def page_url(subject: Model | type[Model], name: str = "change", **query: object) -> str:
    """The address of one of Django's pages or ours, for a row or for its model."""
    args = [subject.pk] if isinstance(subject, Model) else []
    url = reverse(f"admin:{subject._meta.app_label}_{subject._meta.model_name}_{name}", args=args)
    return f"{url}?{urlencode(query, doseq=True)}" if query else url


def link_to(row: Model, name: str, label: object) -> str:
    return format_html('<a href="{}">{}</a>', page_url(row, name), label)


def found(request: HttpRequest, model: type[M], pk: object) -> M:
    """Fetch a row, or raise 404. A row that the user may not open is treated as missing."""
    row: M | None = site.get_model_admin(model).get_object(request, str(pk))
    if row is None:
        raise Http404
    return row


def render_page(request: HttpRequest, template: str, title: object, **context: Any) -> TemplateResponse:
    """For templates that extend `core/admin/page.html`. A `competition` in the context joins the breadcrumbs."""
    return TemplateResponse(request, template, {**site.each_context(request), "title": title, **context})


def actor(request: HttpRequest) -> User:
    return cast(User, request.user)
