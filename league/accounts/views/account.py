"""A user's own page."""

from typing import cast

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from league.accounts.forms import EmailForm, NewPlayerForm
from league.accounts.services.accounts import change_email, create_own_player
from league.core.models import Player
from ratings.errors import Refused


def has_password(request: HttpRequest) -> bool:
    """Without one there is nothing to ask for again, and allauth would refuse outright."""
    return isinstance(request.user, User) and request.user.has_usable_password()


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = NewPlayerForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            create_own_player(user, form.cleaned_data["player_name"])
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, _("You are on the roster."))
        return redirect("account")
    return render(request, "accounts/overview.html", {"player": Player.objects.filter(user=user).first(), "form": form})


@never_cache
@login_required
@reauthentication_required(enabled=has_password)  # type: ignore[untyped-decorator]
def email(request: HttpRequest) -> HttpResponse:
    """Whoever sets the address can reset the password, so a borrowed phone must not be enough."""
    user = cast(User, request.user)
    form = EmailForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            change_email(user, form.cleaned_data["email"])
        except Refused as refusal:
            form.add_error("email", str(refusal))
        else:
            messages.success(request, _("Your address has been saved."))
            return redirect("account")
    return render(request, "accounts/address.html", {"form": form})


urlpatterns = [
    path("accounts/", account, name="account"),
    path("accounts/email/", email, name="account_email"),
]
