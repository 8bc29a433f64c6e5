"""The ways to the reporting form: a new match, a scheduled one, an edit, and the QR code's link."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from league.forms.line_up import line_up_query
from league.forms.reports import as_filled_in
from league.models import Competition, Event, Match, Player
from league.queries.inbox import to_confirm
from league.queries.queues.finding import queue_played_in
from league.queries.reporters import Reporter
from league.queries.reports import cases
from league.queries.result_words import result_in_words
from league.queries.results import listed
from league.queries.tournaments.waiting import open_fixtures, takes_only_fixtures
from league.services.confirming import current_case
from league.services.rate_limits import Limit, TooOften
from league.services.reporting import amend_report, propose_amendment, propose_report, report_result
from league.web.access import view_tokens, visible_competition
from league.web.inbox import visible_match, with_results
from league.web.report_form import Entry, enter

LINK_VISITS = Limit("link visits", 300, 60)
MOST_REMINDERS = 3


@never_cache
@login_required
def report(request: HttpRequest, slug: str) -> HttpResponse:
    competition, reporter = visible_competition(request, slug), _reporter(request)
    if not competition.is_open or not reporter.may_report_in(competition):
        return render(request, "league/cannot_report.html", {"competition": competition}, status=403)
    entry = Entry(
        competition=competition,
        reporter=reporter,
        propose=lambda result: propose_report(competition, result, reporter),
        save=lambda result: report_result(competition, result, reporter),
        then=lambda match: _to_match(request, match),
        start=request.GET,
    )
    if request.POST:
        return enter(request, entry)
    # The match that they came to report may be here already.
    asked = to_confirm(request.user, reporter.selves).filter(competition=competition).order_by("-at")[:MOST_REMINDERS]
    scheduled = listed(competition, open_fixtures(competition, reporter.selves)[:MOST_REMINDERS])
    return enter(request, entry, asked=with_results(cases(asked, request.user, reporter.selves)), scheduled=scheduled)


@never_cache
@login_required
def report_scheduled(request: HttpRequest, pk: int) -> HttpResponse:
    match, reporter = visible_match(request, pk), _reporter(request)
    if match.status != Event.Status.SCHEDULED:
        messages.info(request, _("This match has a result already."))
        return redirect(match)
    entry = Entry(
        competition=match.competition,
        reporter=reporter,
        propose=lambda result: propose_report(match.competition, result, reporter, match),
        save=lambda result: report_result(match.competition, result, reporter, match),
        then=lambda match: _to_queue_or_match(request, match),
        start=QueryDict(line_up_query(match.sides)),
        has_fixed_sides=True,
    )
    return enter(request, entry)


@never_cache
@login_required
def amend(request: HttpRequest, pk: int) -> HttpResponse:
    match, reporter = visible_match(request, pk), _reporter(request)
    case = current_case(match, request.user)
    if not case.can_amend:
        messages.error(request, _("You cannot edit this result."))
        return redirect(match)
    entry = Entry(
        competition=match.competition,
        reporter=reporter,
        propose=lambda result: propose_amendment(match, result, reporter),
        save=lambda result: amend_report(match, result, reporter),
        then=lambda match: _to_match(request, match),
        start=as_filled_in(match),
        amended=match,
        has_fixed_sides=bool(case.report.scheduled_at),
    )
    return enter(request, entry)


@never_cache
def report_link(request: HttpRequest, token: str) -> HttpResponse:
    """The link leaves nothing in the session, so it opens no other page."""
    competition = Competition.objects.filter(report_token=token, status=Competition.Status.OPEN).first()
    if competition is None:
        return render(request, "league/report_link_gone.html", status=404)
    reporter = _reporter(request, token)
    try:
        LINK_VISITS.spend(token)
    except TooOften as refusal:
        response = render(request, "league/too_often.html", {"refusal": refusal}, status=429)
        response["Retry-After"] = refusal.retry_after
        return response
    entry = Entry(
        competition=competition,
        reporter=reporter,
        propose=lambda result: propose_report(competition, result, reporter),
        save=lambda result: report_result(competition, result, reporter),
        then=lambda match: _to_rematch(request, token, match),
        start=request.GET,
        template="league/report_link.html",
    )
    return enter(request, entry)


def _reporter(request: HttpRequest, link_token: str = "") -> Reporter:
    return Reporter(request.user, view_tokens(request), link_token)


def _announce(request: HttpRequest, match: Event) -> None:
    sent = _("The result is in, and counts.") if match.counts else _("The result is in, and waits to be confirmed.")
    messages.success(request, sent)


def _to_match(request: HttpRequest, match: Event) -> HttpResponse:
    _announce(request, match)
    return redirect(match)


def _to_queue_or_match(request: HttpRequest, match: Event) -> HttpResponse:
    """The queue's offer of a rematch soon runs out, so whoever reported for their lobby must see it too."""
    _announce(request, match)
    return redirect(queue_played_in(request.user, match) or match)


def _to_rematch(request: HttpRequest, token: str, match: Event) -> HttpResponse:
    """The same players stay on the form, ready for their next score, unless a draw says who is next."""
    # Whoever came by the link cannot open the match's page, which says all this.
    state = _("It counts.") if match.counts else _("It waits to be confirmed.")
    if when := current_case(Match.objects.get(pk=match.pk), request.user).final_at:
        state = _("Nobody needs to do anything: it counts from %(when)s, unless it is contested.")
        state %= {"when": date_format(localtime(when), "DATETIME_FORMAT")}
    result = result_in_words(match.sides, Player.objects.in_bulk(match.player_ids))
    messages.success(request, _("The result is in: %(result)s. %(state)s") % {"result": result, "state": state})
    form = reverse("report-link", args=[token])
    return redirect(form if takes_only_fixtures(match.competition) else f"{form}?{line_up_query(match.sides)}")


urlpatterns = [
    path("competitions/<slug:slug>/report/", report, name="report"),
    path("matches/<int:pk>/report/", report_scheduled, name="report-scheduled"),
    path("matches/<int:pk>/edit/", amend, name="amend-report"),
    path("report/<slug:token>/", report_link, name="report-link"),
]
