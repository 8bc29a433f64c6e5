"""The content security policy, and keeping what was typed when a sign-in ends under an open page.

`requests.js` is the browser's half of the second.
"""

import secrets
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRedirect

POLICY = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"


View = Callable[[HttpRequest], HttpResponse]

HELD_FORMS = "held_forms"
MOST_HELD = 3
LARGEST_HELD = 100_000
NEVER_HELD = ("password", "secret")


class HeldForm(NamedTuple):
    address: str
    page: str
    """Where it was filled in."""
    fields: list[tuple[str, str]]


def mind_redirects(get_response: View) -> View:
    """Middleware for redirects to the sign-in page, which would lose a form or nest a whole page in a fragment."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not isinstance(response, HttpResponseRedirect):
            return response
        if (request.method == "POST" or _is_background(request)) and _asks_for_sign_in(request, response):
            return _to_sign_in(request)
        return HttpResponseClientRedirect(response.url) if _is_background(request) else response

    return middleware


def page_of(request: HttpRequest) -> str:
    """The address of the page that the visitor has open, with its query."""
    if request.method == "GET" and not _is_background(request):
        return request.get_full_path()
    referrer = request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(referrer, request.get_host()):
        address = urlsplit(referrer)._replace(scheme="", netloc="").geturl()
        if url_has_allowed_host_and_scheme(address, None):
            return address
    return reverse("home")


def offer_to_resend(request: HttpRequest) -> HttpResponse | None:
    """Offer to resend a form whose CSRF token predates the sign-in, but only if it came from this site's own page."""
    is_own = request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"
    if is_own and "CSRF_COOKIE" in request.META and (held := _held(request)):
        return render(request, "core/resend.html", {"held": held, "action": held.address}, status=403)
    return None


@never_cache
@login_required
def resend(request: HttpRequest, key: str) -> HttpResponse:
    """Ask before resending a kept form, because whoever signed in may not be the person who filled it in."""
    forms = request.session.get(HELD_FORMS, {})
    if key not in forms:
        messages.info(request, _("That form is no longer kept. If you sent it, there is nothing more to do."))
        return redirect("home")
    held = HeldForm(*forms[key])
    if request.method != "POST":
        return render(request, "core/resend.html", {"held": held, "action": request.path})
    request.session[HELD_FORMS] = {each: form for each, form in forms.items() if each != key}
    return redirect(held.address, preserve_request=True)


def _is_background(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def _asks_for_sign_in(request: HttpRequest, response: HttpResponseRedirect) -> bool:
    """Whether this redirect demands a sign-in. Signing out goes to the same page, but without a return address."""
    target = urlsplit(response.url)
    is_sign_in = target.path in (reverse(settings.LOGIN_URL), reverse("admin:login"))
    is_guarded = not request.path.startswith(target.path) and target.query.startswith("next=")
    return is_sign_in and is_guarded and not request.user.is_authenticated


def _to_sign_in(request: HttpRequest) -> HttpResponse:
    held = _held(request)
    sign_in = reverse(settings.LOGIN_URL, query={"next": _hold(request, held) if held else page_of(request)})
    if _is_background(request):
        return render(request, "core/signed_out.html", {"sign_in": sign_in, "is_kept": bool(held)}, status=401)
    kept = _("You have been signed out. Sign in to carry on: what you entered has been kept.")
    messages.warning(request, kept if held else _("You have been signed out, so nothing was saved."))
    return redirect(sign_in)


def _held(request: HttpRequest) -> HeldForm | None:
    """The form to keep, unless it has a file, which cannot be put back, or a password, which must not be stored."""
    sent = [(name, value) for name, values in request.POST.lists() for value in values]
    fields = [(name, value) for name, value in sent if name != "csrfmiddlewaretoken"]
    has_secret = any(word in name and value for name, value in fields for word in NEVER_HELD)
    is_too_large = sum(len(name) + len(value) for name, value in fields) > LARGEST_HELD
    if request.method != "POST" or request.FILES or has_secret or is_too_large:
        return None
    return HeldForm(request.get_full_path(), page_of(request), fields)


def _hold(request: HttpRequest, held: HeldForm) -> str:
    """Keep the form in the session, which survives signing in. It replaces any earlier copy of the same form."""
    forms = request.session.get(HELD_FORMS, {})
    key = next((key for key, form in forms.items() if HeldForm(*form).address == held.address), secrets.token_hex(8))
    request.session[HELD_FORMS] = dict([*(forms | {key: held}).items()][-MOST_HELD:])
    return reverse("resend-form", args=[key])


urlpatterns = [path("resend/<slug:key>/", resend, name="resend-form")]


def content_security_policy(get_response: View) -> View:
    """No inline script or style, and nothing from another host."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware
