"""The player's side of fair play: their notices, appealing, and reporting someone else."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from league.forms.fair_play import AppealForm, PlayerReportForm
from league.models import Player
from league.queries.fair_play.evidence import final_matches_of
from league.queries.fair_play.notices import notice_of, notices_for, sanctions_told_to
from league.queries.reporters import Reporter
from league.queries.results import listed_by_id
from league.services.fair_play.cases import report_player
from league.services.fair_play.verdicts import appeal_sanction
from league.web.access import page, view_tokens, visible_competition
from league.web.banned import for_the_accused
from ratings.errors import Refused

MATCHES_OFFERED = 20


@for_the_accused
@page
def notices(request: HttpRequest, user: User) -> HttpResponse:
    context = {"notices": notices_for(user), "is_banned": not user.is_active}
    return render(request, "league/fair_play/notices.html", context)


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
    return render(request, "league/fair_play/appeal.html", {"sanction": sanction, "form": form})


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
    return render(request, "league/fair_play/report.html", context)


urlpatterns = [
    path("fair-play/", notices, name="fair-play"),
    path("fair-play/<int:pk>/appeal/", appeal, name="appeal"),
    path("competitions/<slug:slug>/players/<int:pk>/report/", report, name="report-player"),
]
