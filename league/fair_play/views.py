"""The player's side of fair play: their notices, appealing, and reporting someone else.

A banned account cannot sign in, but whoever proves that it is theirs can read its notices and appeal.
"""

from datetime import timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from league.accounts.views.sign_in import page_for_inactive
from league.core.models import Player
from league.core.queries.results import listed_by_id
from league.core.views.access import View, page, view_tokens, visible_competition
from league.fair_play.forms import AppealForm, PlayerReportForm
from league.fair_play.queries.evidence import final_matches_of
from league.fair_play.queries.notices import banned_accounts, notice_of, notices_for, sanctions_told_to
from league.fair_play.services.cases import report_player
from league.fair_play.services.verdicts import appeal_sanction
from league.reporting.queries.reporters import Reporter
from ratings.errors import Refused

PASS = "fair_play_pass"
PASS_LASTS = timedelta(hours=1)
MATCHES_OFFERED = 20


@page_for_inactive.register
def admit_to_notices(user: User) -> HttpResponse | None:
    """They have given the right password, or a provider has vouched for them."""
    if not banned_accounts().contains(user):
        return None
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


@for_the_accused
@page
def notices(request: HttpRequest, user: User) -> HttpResponse:
    context = {"notices": notices_for(user), "is_banned": not user.is_active}
    return render(request, "fair_play/notices.html", context)


@for_the_accused
@never_cache
def appeal(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    sanction = get_object_or_404(sanctions_told_to(user), pk=pk)
    form = AppealForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            appeal_sanction(sanction, user, form.cleaned_data["reason"])
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The organisers have your appeal. Their answer will appear here."))
            return redirect("fair-play")
    elif not notice_of(sanction).can_appeal:
        return redirect("fair-play")
    return render(request, "fair_play/appeal.html", {"sanction": sanction, "form": form})


@login_required
@never_cache
def report(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    competition, accused = visible_competition(request, slug), get_object_or_404(Player, pk=pk)
    ids = list(final_matches_of(competition, accused.pk).values_list("event_id", flat=True)[:MATCHES_OFFERED])
    # A form that has been sent is refused in words instead, and keeps what was typed.
    if request.method != "POST" and not (competition.watches_fair_play and ids):
        raise Http404
    form = PlayerReportForm(listed_by_id(competition, ids), request.POST if request.method == "POST" else None)
    if form.is_valid():
        reporter = Reporter(request.user, view_tokens(request))
        try:
            report_player(competition, accused, reporter=reporter, **form.cleaned_data)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Thank you. The organisers will look into it."))
            return redirect(competition)
    context = {"competition": competition, "accused": accused, "form": form}
    return render(request, "fair_play/report.html", context)


urlpatterns = [
    path("fair-play/", notices, name="fair-play"),
    path("fair-play/<int:pk>/appeal/", appeal, name="appeal"),
    path("competitions/<slug:slug>/players/<int:pk>/report/", report, name="report-player"),
]
