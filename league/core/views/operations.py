"""Pages for whoever runs the site: its health, and its first administrator."""

import logging
import sys

from django.conf import settings
from django.contrib import admin
from django.contrib.auth import login
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import REASON_BAD_ORIGIN
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from league.accounts.forms import FirstAdministratorForm
from league.accounts.services import accounts
from league.core.views.middleware import offer_to_resend
from league.infra.db.diagnosis import RETRY_AFTER_SECONDS, Outage, describe, diagnose, is_full
from league.infra.delivery import oldest_owed_job
from ratings.errors import Refused

logger = logging.getLogger(__name__)


@never_cache
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        oldest = oldest_owed_job()
    except Error as error:
        logger.error("The health check failed. %s", describe(error) or error)
        outage = diagnose(error) or Outage.UNREACHABLE
        return JsonResponse({"database": outage.value, "oldest_owed_job_seconds": None}, status=503)
    age = max(0, int((timezone.now() - oldest).total_seconds())) if oldest else None
    state, status = (Outage.FULL.value, 503) if is_full() else ("ok", 200)
    return JsonResponse({"database": state, "oldest_owed_job_seconds": age}, status=status)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the exception, whether that came from a view or from middleware."""
    return _outage_page(request, sys.exception()) or defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django takes a session that it could not save for one that has been deleted, and blames the request."""
    return _outage_page(request, exception) or defaults.bad_request(request, exception)


def _outage_page(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if not (outage := diagnose(error)):
        return None
    # Without the request, since finding out who is signed in needs the database.
    page = render_to_string("503.html", {"cause": outage.cause, "sent_form": request.method == "POST"})
    return HttpResponse(page, status=503, headers={"Retry-After": RETRY_AFTER_SECONDS, "Cache-Control": "no-store"})


@never_cache
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    context = {"site_title": admin.site.site_title, "site_header": admin.site.site_header}
    if not accounts.is_usable(token):
        context |= {"title": _("This link no longer works")}
        return render(request, "accounts/first_run.html", {**context, "has_staff": accounts.has_staff()}, status=404)
    form = FirstAdministratorForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            user = accounts.create_administrator(token, form.save(commit=False))
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            login(request, user, settings.AUTHENTICATION_BACKENDS[0])
            return redirect("admin:index")
    return render(request, "accounts/first_run.html", {**context, "title": _("Welcome to Ladderhouse"), "form": form})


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
