"""Following an invitation's link, and accepting it with an account that exists already."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from league.accounts.models import Invitation
from league.accounts.queries import IN_SESSION, accepted_invitation, pending_invitation, usable_invitation
from league.accounts.services import accept_invitation
from league.core.queries.two_factor import is_held_back
from league.core.views.access import visible_to
from league.infra.text import hashed
from ratings.errors import Refused


@require_safe
@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    """Open an invitation without using it up, because chat apps and mail scanners open links too."""
    if not usable_invitation(hashed(token)):
        return _no_longer_works(request)
    request.session[IN_SESSION] = hashed(token)
    return redirect("invitation")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def answer(request: HttpRequest) -> HttpResponse:
    if accepted := accepted_invitation(request.session, request.user):
        return redirect(landing_page(request, accepted))
    invitation = pending_invitation(request.session)
    if invitation is None:
        return _no_longer_works(request)
    # Another tab may have followed another link since this form was shown.
    if isinstance(request.user, User) and request.POST.get("invitation") == str(invitation.pk):
        try:
            accept_invitation(invitation, request.user)
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, _("You have accepted the invitation."))
            return redirect(landing_page(request, invitation))
    return render(request, "accounts/invitation.html", {"invitation": invitation})


def landing_page(request: HttpRequest, invitation: Invitation | None) -> str:
    if is_held_back(request.user):
        return reverse("mfa_index")
    competition = invitation and visible_to(request).filter(pk=invitation.competition_id or 0).first()
    if not (invitation and competition):
        return reverse("home")
    if invitation.purpose == Invitation.Purpose.ORGANISE:
        return reverse("admin:league_competition_change", args=[competition.pk])
    return competition.get_absolute_url()


def _no_longer_works(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/invitation_gone.html", status=404)


urlpatterns = [
    path("invitation/", answer, name="invitation"),
    path("invitation/<slug:token>/", follow_link, name="invitation-link"),
]
