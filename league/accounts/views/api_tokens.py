"""A user's own API tokens."""

from typing import cast

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from league.accounts.forms import TokenForm
from league.accounts.views.account import has_password
from league.core.models import ApiToken
from league.core.services.api_tokens import create_token, revoke_token
from league.core.services.locks import submit_once
from ratings.errors import Outdated, Refused


@never_cache
@login_required
@reauthentication_required(enabled=has_password)  # type: ignore[untyped-decorator]
def tokens(request: HttpRequest) -> HttpResponse:
    """A new token is shown in the response itself: to survive a redirect it would have to be stored."""
    user, secret = cast(User, request.user), None
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        name, key = form.cleaned_data["name"], form.cleaned_data["key"]
        try:
            secret = submit_once(f"token:{user.pk}:{key}:{name}", "", lambda: create_token(user, name, user))
            form = TokenForm()
        except Outdated:
            message = _("That token was made already, and cannot be shown again. If you have no copy, revoke it.")
            messages.warning(request, message)
            return redirect("tokens")
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, "secret": secret, "tokens": user.api_tokens.order_by("-pk")}
    return render(request, "accounts/tokens.html", context)


@require_POST
@login_required
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    user = cast(User, request.user)
    # One that is gone already has been revoked too, as when the button is pressed twice.
    if token := ApiToken.objects.filter(pk=pk).first():
        if token.user != user:
            raise Http404
        revoke_token(token, user)
    messages.success(request, _("The token has been revoked."))
    return redirect("tokens")


urlpatterns = [
    path("accounts/tokens/", tokens, name="tokens"),
    path("accounts/tokens/<int:pk>/revoke/", revoke, name="revoke-token"),
]
