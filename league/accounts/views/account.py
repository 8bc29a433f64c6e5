"""A user's own page, and the page that creates a new site's first administrator."""

from typing import cast

from allauth.account.decorators import reauthentication_required
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from league.accounts.forms import EmailForm, FirstAdministratorForm, NewPlayerForm
from league.accounts.services import (
    change_email,
    create_administrator,
    create_own_player,
    has_staff,
    is_usable,
)
from league.core.models import Player
from ratings.errors import Refused


def has_password(request: HttpRequest) -> bool:
    """Whether the user has a password to confirm. Without one, allauth would refuse instead of asking."""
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
    """Change the address.

    It allows a password reset, so the password is asked for again, in case of a borrowed phone.
    """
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


@never_cache
def first_run(request: HttpRequest, token: str) -> HttpResponse:
    context = {"site_title": admin.site.site_title, "site_header": admin.site.site_header}
    if not is_usable(token):
        context |= {"title": _("This link no longer works")}
        return render(request, "accounts/first_run.html", {**context, "has_staff": has_staff()}, status=404)
    form = FirstAdministratorForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            user = create_administrator(token, form.save(commit=False))
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            login(request, user, settings.AUTHENTICATION_BACKENDS[0])
            return redirect("admin:index")
    return render(request, "accounts/first_run.html", {**context, "title": _("Welcome to Ladderhouse"), "form": form})


urlpatterns = [
    path("setup/<slug:token>/", first_run, name="first-run"),
    path("accounts/", account, name="account"),
    path("accounts/email/", email, name="account_email"),
]
