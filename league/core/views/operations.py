"""The health check, news for open pages, and the pages that say what went wrong."""

import logging
import sys

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import REASON_BAD_ORIGIN
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import path
from django.utils import timezone
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from league.core.views.middleware import offer_to_resend
from league.infra import live
from league.infra.db.diagnosis import RETRY_AFTER_SECONDS, Outage, describe, diagnose, is_full
from league.infra.job_alerts import oldest_owed_job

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


@never_cache
@require_safe
def news(request: HttpRequest) -> HttpResponse:
    """Answers at once. Under `serve`, the web worker takes these requests and holds them until there is news."""
    [changes] = live.news_for([live.question_in(request.GET)])
    return JsonResponse(changes)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the exception, whether that came from a view or from middleware."""
    return _outage_page(request, sys.exception()) or defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Check for an outage first: when Django cannot save a session, it wrongly reports a bad request."""
    # Without the request, which may have a host or a body that cannot be read.
    return _outage_page(request, exception) or HttpResponse(render_to_string("400.html"), status=400)


def _outage_page(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if not (outage := diagnose(error)):
        return None
    # Without the request, since finding out who is signed in needs the database.
    page = render_to_string("503.html", {"cause": outage.cause, "sent_form": request.method == "POST"})
    return HttpResponse(page, status=503, headers={"Retry-After": RETRY_AFTER_SECONDS, "Cache-Control": "no-store"})


def refuse_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Explain a CSRF failure. If SITE_URL is wrong, every form fails, so advice to reload would not help."""
    if offer := offer_to_resend(request):
        return offer
    from_elsewhere = reason.startswith(REASON_BAD_ORIGIN.partition("%s")[0])
    return render(request, "403_csrf.html", {"site_url": from_elsewhere and settings.SITE_URL}, status=403)


urlpatterns = [path("healthz", health, name="health"), path(live.PATH.lstrip("/"), news, name="live")]
