"""The ways to the reporting form: a new match, a scheduled one, an edit, and the QR code's link."""

from copy import copy

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from league.core.forms.staleness import STAMP
from league.core.models import Competition, Event, Match
from league.core.queries.permissions import Visitor
from league.core.queries.results import listed_in
from league.core.views.access import form_page, latest_season, view_tokens, visible_competition, visible_to
from league.infra.db.prepared import prepared
from league.queues.queries.permissions import queue_played_in
from league.reporting.forms import as_filled_in
from league.reporting.queries.inbox import to_confirm
from league.reporting.queries.reporters import Reporter, sides_of
from league.reporting.queries.reports import cases_from, with_reports
from league.reporting.services.confirmations import current_case
from league.reporting.views import qr_code
from league.reporting.views.form import Entry, enter
from league.reporting.views.inbox import visible_match, with_results
from league.reporting.views.kept import is_kept, takes_kept_results
from league.tournaments.queries.open_fixtures import open_fixtures

MOST_REMINDERS = 3
OF_ONE_OPENING = ("csrfmiddlewaretoken", "key", "seen", "send", "fixture", STAMP)


@never_cache
@takes_kept_results
@login_required
@form_page
def report(request: HttpRequest, slug: str) -> HttpResponse:
    competition, reporter = visible_competition(request, slug), _reporter(request)
    if not competition.is_open or not reporter.may_report_in(competition):
        return _to_next_season(request, competition) or _cannot_report(request, competition)
    entry = Entry(
        competition=competition, reporter=reporter, then=lambda match: _to_match(request, match), start=request.GET
    )
    if request.POST:
        return enter(request, entry)
    # The match that they came to report may be here already.
    asked = _to_confirm_in(competition.pk, request.user, reporter.selves)
    scheduled = listed_in(competition, _next_fixtures(competition, reporter.selves))
    return enter(
        request, entry, asked=with_results(cases_from(asked, request.user, reporter.selves)), scheduled=scheduled
    )


@prepared
def _to_confirm_in(competition: int, user: Visitor, selves: list[int]) -> QuerySet[Match]:
    return with_reports(to_confirm(user, selves).filter(competition=competition)).order_by("-at")[:MOST_REMINDERS]


@prepared
def _next_fixtures(competition: Competition, selves: list[int]) -> QuerySet[Match]:
    return open_fixtures(competition, selves).select_related("ledger")[:MOST_REMINDERS]


@never_cache
@takes_kept_results
@login_required
@form_page
def report_scheduled(request: HttpRequest, pk: int) -> HttpResponse:
    match, reporter = Match.objects.filter(pk=pk, competition__in=visible_to(request)).first(), _reporter(request)
    # A match that is called off leaves no trace.
    if match is None:
        return render(request, "reporting/match_gone.html", status=404)
    if match.status == Event.Status.SCHEDULED and not match.competition.is_open:
        return _cannot_report(request, match.competition)
    is_lobbys = match.lobbies.exists()
    entry = Entry(
        competition=match.competition,
        reporter=reporter,
        then=lambda match: _to_queue_or_match(request, match),
        scheduled=match,
        fixed_sides=(_own_team_first(match, reporter) if is_lobbys else match).sides,
        names_own_team=is_lobbys,
    )
    return enter(request, entry)


@never_cache
@login_required
@form_page
def amend(request: HttpRequest, pk: int) -> HttpResponse:
    match, reporter = visible_match(request, pk), _reporter(request)
    is_lobbys = match.lobbies.exists()
    shown = _own_team_first(match, reporter) if is_lobbys else match
    entry = Entry(
        competition=match.competition,
        reporter=reporter,
        then=lambda match: _to_match(request, match),
        start=as_filled_in(shown),
        amended=match,
        fixed_sides=shown.sides if current_case(match, request.user).report.scheduled_at else (),
        names_own_team=is_lobbys,
    )
    return enter(request, entry)


def _reporter(request: HttpRequest) -> Reporter:
    return Reporter(request.user, view_tokens(request))


def _own_team_first(match: Match, reporter: Reporter) -> Match:
    """Put the user's own team first, as the queue's page does, unless the order says who is at home or has White."""
    if match.competition.ruleset.scoring.first_side:
        return match
    shown = copy(match)
    shown.sides = tuple(sorted(match.sides, key=lambda side: not sides_of(reporter.selves, [side])))
    return shown


def _cannot_report(request: HttpRequest, competition: Competition) -> HttpResponse:
    return render(request, "reporting/cannot_report.html", {"competition": competition}, status=403)


def _to_next_season(request: HttpRequest, competition: Competition) -> HttpResponse | None:
    """Open the next season's form with what was typed into this one. Nothing is sent until the user confirms."""
    latest = latest_season(request, competition)
    if latest == competition or not latest.is_open or is_kept(request):
        return None
    typed = (request.POST or request.GET).copy()
    for name in OF_ONE_OPENING:
        typed.pop(name, None)
    news = _("%(old)s has finished, and nothing was sent there. This form is for %(new)s.")
    messages.warning(request, news % {"old": competition.name, "new": latest.name})
    return redirect(reverse("report", args=[latest.slug], query=typed))


def _announce(request: HttpRequest, match: Event) -> None:
    sent = _("The result is in, and counts.") if match.counts else _("The result is in, and waits to be confirmed.")
    messages.success(request, sent)


def _to_match(request: HttpRequest, match: Event) -> HttpResponse:
    _announce(request, match)
    return redirect(match)


def _to_queue_or_match(request: HttpRequest, match: Event) -> HttpResponse:
    """Send a lobby's reporter back to the queue, where the offer of a rematch soon expires, and others to the match."""
    _announce(request, match)
    return redirect(queue_played_in(request.user, match) or match)


urlpatterns = [
    path("competitions/<slug:slug>/report/", report, name="report"),
    path("matches/<int:pk>/report/", report_scheduled, name="report-scheduled"),
    path("matches/<int:pk>/edit/", amend, name="amend-report"),
    path("report/<slug:token>/", qr_code.report, name="report-link"),
    path("report/<slug:token>/withdraw/<int:pk>/", qr_code.withdraw, name="withdraw-by-link"),
]
