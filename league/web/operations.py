"""Pages for whoever runs the site: its health, and its first administrator."""

import logging

from django.conf import settings
from django.contrib import admin
from django.contrib.auth import login
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import REASON_BAD_ORIGIN
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from league.forms.first_run import FirstAdministratorForm
from league.queries.health import oldest_owed_job
from league.services import first_run
from league.web.interruptions import offer_to_resend
from ratings.errors import Refused

logger = logging.getLogger(__name__)


@never_cache
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        oldest = oldest_owed_job()
    except Error as error:
        logger.error("The database does not answer: %s", error)
        return JsonResponse({"database": "unreachable", "oldest_owed_job_seconds": None}, status=503)
    age = max(0, int((timezone.now() - oldest).total_seconds())) if oldest else None
    return JsonResponse({"database": "ok", "oldest_owed_job_seconds": age})


@never_cache
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    context = {"site_title": admin.site.site_title, "site_header": admin.site.site_header}
    if not first_run.is_usable(token):
        context |= {"title": _("This link no longer works")}
        return render(request, "operations/first_run.html", {**context, "has_staff": first_run.has_staff()}, status=404)
    form = FirstAdministratorForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            user = first_run.create_administrator(token, form.save(commit=False))
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            login(request, user, settings.AUTHENTICATION_BACKENDS[0])
            return redirect("admin:index")
    return render(request, "operations/first_run.html", {**context, "title": _("Welcome to Ladderhouse"), "form": form})


def refuse_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """When SITE_URL is wrong every form fails, and reloading the page will never help."""
    if offer := offer_to_resend(request):
        return offer
    from_elsewhere = reason.startswith(REASON_BAD_ORIGIN.partition("%s")[0])
    return render(request, "403_csrf.html", {"site_url": from_elsewhere and settings.SITE_URL}, status=403)


urlpatterns = [
    path("healthz", health, name="health"),
    path("setup/<slug:token>/", set_up, name="first-run"),
]
