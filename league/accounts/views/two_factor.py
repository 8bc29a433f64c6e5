"""Two-factor sign-in: its pages, and where `allauth.mfa` meets this site."""

from typing import Any, cast

from allauth.account.decorators import reauthentication_required
from allauth.account.stages import LoginStage
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authenticator_added
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY
from allauth.mfa.totp.internal.flows import activate_totp
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import validate_ipv46_address
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render
from django.urls import include, path, reverse
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from league.accounts.queries import may_remove_factor
from league.accounts.services import note_new_factor, remove_factor, replacing_app
from league.core.queries.club import club_name
from league.core.queries.two_factor import factors_of, is_held_back
from ratings.errors import Refused


class MFAAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": gettext_lazy("That code is wrong, or has been used already.")
    }

    def get_totp_issuer(self) -> str:
        return club_name()

    def get_totp_label(self, user: User) -> str:
        return user.username

    def get_public_key_credential_rp_entity(self) -> dict[str, str]:
        return {**super().get_public_key_credential_rp_entity(), "name": club_name()}

    def generate_authenticator_name(self, user: User, type: str) -> str:
        return _("Passkey %(number)s") % {"number": factors_of(user).filter(type=type).count() + 1}


class SecondStep(LoginStage):  # type: ignore[misc]
    """Every way of signing in passes through this. allauth's own stage would import fido2 for everybody."""

    key = urlname = "mfa_authenticate"

    def handle(self) -> tuple[HttpResponse | None, bool]:
        is_needed = self.login.user and factors_of(self.login.user).exists()
        return redirect(self.urlname) if is_needed else None, True

    def is_resumable(self, request: HttpRequest) -> bool:
        """The sign-in page starts again, so that nobody is stuck at this step."""
        return False


@receiver(authenticator_added)
def _added(request: HttpRequest, user: User, authenticator: Authenticator, **kwargs: Any) -> None:
    if authenticator.type != Authenticator.Type.RECOVERY_CODES:
        request.session.cycle_key()
        note_new_factor(user, request.session.session_key)


def passkeys_work(request: HttpRequest) -> bool:
    """Browsers allow them on localhost, and over HTTPS at a name, but never at an IP address."""
    host = split_domain_port(request.get_host())[0]
    try:
        validate_ipv46_address(host.strip("[]"))
    except ValidationError:
        return request.is_secure() or host.rpartition(".")[2] == "localhost"
    return False


def _allauth(request: HttpRequest, view: str, **context: object) -> HttpResponse:
    """Import the view only now, since fido2 is large and most sites never need it."""
    response: HttpResponse = import_string(f"allauth.mfa.{view}")(request)
    getattr(response, "context_data", {}).update(context)
    return response


def authenticate(request: HttpRequest) -> HttpResponse:
    response = _allauth(request, "base.views.authenticate", passkeys_work=passkeys_work(request))
    if request.method == "POST" and response.get("Location") == reverse("account_login"):
        messages.warning(request, _("That sign-in has expired. Start again."))
    return response


@require_safe
@never_cache
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    factors = list(factors_of(user).order_by("pk"))
    context = {
        "factors": factors,
        "has_app": any(each.type == Authenticator.Type.TOTP for each in factors),
        "is_held_back": is_held_back(user),
        "may_remove": may_remove_factor(user),
        "passkeys_work": passkeys_work(request),
    }
    return render(request, "mfa/index.html", context)


@never_cache
@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
def set_up_app(request: HttpRequest) -> HttpResponse:
    """Unlike allauth's page, this can replace an app, which an organiser with no other factor may not remove first."""
    from league.accounts.two_factor_forms import AppForm

    user = cast(User, request.user)
    if request.method == "POST" and SECRET_SESSION_KEY not in request.session:
        # It has been sent already.
        return redirect("mfa_index")
    form = AppForm(user=user, data=request.POST if request.method == "POST" else None)
    if form.is_valid():
        with replacing_app(user):
            _app, new_codes = activate_totp(request, form)
        return redirect("mfa_view_recovery_codes" if new_codes else "mfa_index")
    address = MFAAdapter().build_totp_url(user, form.secret)
    context = {"form": form, "address": address, "qr_code": MFAAdapter().build_totp_svg(address)}
    return render(request, "mfa/app.html", context)


@never_cache
@login_required
def add_passkey(request: HttpRequest) -> HttpResponse:
    return _allauth(request, "webauthn.views.add_webauthn") if passkeys_work(request) else redirect("mfa_index")


@never_cache
@login_required
def recovery_codes(request: HttpRequest, view: str) -> HttpResponse:
    if not factors_of(cast(User, request.user)).exists():
        return redirect("mfa_index")
    return _allauth(request, f"recovery_codes.views.{view}_recovery_codes")


@never_cache
@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    user = cast(User, request.user)
    # One that is gone has been removed already, as when the button is pressed twice.
    if factor := factors_of(user).filter(pk=pk).first():
        if request.method != "POST":
            return render(request, "mfa/remove.html", {"factor": factor, "is_last": factors_of(user).count() == 1})
        try:
            remove_factor(user, pk)
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, _("It has been removed."))
    return redirect("mfa_index")


two_factor_patterns = [
    path("", overview, name="mfa_index"),
    path("sign-in/", authenticate, name="mfa_authenticate"),
    path("app/", set_up_app, name="mfa_activate_totp"),
    path("passkey/", add_passkey, name="mfa_add_webauthn"),
    path("codes/", recovery_codes, {"view": "view"}, name="mfa_view_recovery_codes"),
    path("codes/new/", recovery_codes, {"view": "generate"}, name="mfa_generate_recovery_codes"),
    path("codes/download/", recovery_codes, {"view": "download"}, name="mfa_download_recovery_codes"),
    path("<int:pk>/remove/", remove, name="remove-factor"),
]

urlpatterns = [path("accounts/two-factor/", include(two_factor_patterns))]
