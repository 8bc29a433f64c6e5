"""Each request's language, and the page on which to choose it.

A cookie carries the choice, so it costs no query. Signing in copies the account's choice to the cookie.
"""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.core.exceptions import PermissionDenied
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import get_resolver, path
from django.utils.cache import patch_vary_headers
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation.trans_real import parse_accept_lang_header
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from league.infra.languages import in_language, offered, preference_of, remember

View = Callable[[HttpRequest], HttpResponse]

COOKIE = "language"
COOKIE_LASTS = timedelta(days=365)
ALWAYS_ENGLISH = ("/admin/", "/api/")
WORDLESS = ("image/", "text/css")


def speak_readers_language(get_response: View) -> View:
    """Middleware. It also sends the cookie, if anything has changed it in `request.COOKIES`."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # The first request imports the views, and what they work out then must not be in that reader's language.
        _patterns = get_resolver().url_patterns
        is_english, cookie = request.path_info.startswith(ALWAYS_ENGLISH), request.COOKIES.get(COOKIE, "")
        with in_language(settings.LANGUAGE_CODE if is_english else _asked_for(request)):
            response = get_response(request)
        if not (is_english or response.get("Content-Type", "").startswith(WORDLESS)):
            patch_vary_headers(response, ["Cookie", "Accept-Language"])
        if (chosen := request.COOKIES.get(COOKIE, "")) != cookie:
            lasts = COOKIE_LASTS if chosen else 0
            response.set_cookie(COOKIE, chosen, lasts, secure=request.is_secure(), httponly=True, samesite="Lax")
        return response

    return middleware


def _asked_for(request: HttpRequest) -> str:
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    return offered(request.COOKIES.get(COOKIE, ""), *(code for code, weight in accepted if weight))


@receiver(user_logged_in)
def follow_account(request: HttpRequest, user: User, **details: Any) -> None:
    if chosen := preference_of(user).chosen:
        request.COOKIES[COOKIE] = chosen
    elif detected := _asked_for(request):
        remember(user, detected=detected)


# Pages that are cached for strangers can hold no CSRF token, so the origin is checked in its place.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def choose_language(request: HttpRequest) -> HttpResponse:
    back = request.POST.get("next") or request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(back, request.get_host()):
        back = "/"
    if request.method == "POST":
        own = f"{request.scheme}://{request.get_host()}"
        if request.headers.get("Origin", own) not in (own, settings.SITE_URL):
            raise PermissionDenied
        if (code := request.POST.get("language")) in ("", *dict(settings.LANGUAGES)):
            request.COOKIES[COOKIE] = code
            if isinstance(request.user, User):
                remember(request.user, chosen=code, detected=_asked_for(request))
            return redirect(back if "/" in back else "/")
        messages.error(request, _("The site does not have that language. Choose one of these."))
    return render(request, "languages/choose.html", {"back": back, "chosen": offered(request.COOKIES.get(COOKIE, ""))})


urlpatterns = [path("language/", choose_language, name="language")]
