"""A banned account cannot sign in, but whoever proves that it is theirs can read its notices and appeal."""

from datetime import timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from league.queries.fair_play.notices import banned_accounts
from league.web.access import View

PASS = "fair_play_pass"
PASS_LASTS = timedelta(hours=1)


def admit_to_notices(user: User) -> HttpResponse:
    """Call it only once they have given the right password, or a provider has vouched for them."""
    response = redirect("fair-play")
    response.set_signed_cookie(
        PASS, str(user.pk), path=response.url, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax"
    )
    return response


def for_the_accused(view: View) -> View:
    """Like `login_required`, but it lets in the holder of a pass too, and gives the view their account."""

    @wraps(view)
    def admitting(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if request.user.is_authenticated:
            return view(request, request.user, **kwargs)
        holder = request.get_signed_cookie(PASS, default=None, max_age=PASS_LASTS)
        if holder and (user := banned_accounts().filter(pk=holder).first()):
            return view(request, user, **kwargs)
        return redirect_to_login(request.get_full_path())

    return admitting
