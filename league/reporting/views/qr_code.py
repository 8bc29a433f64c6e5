"""The pages behind the QR code. The link leaves nothing in the session, so it opens no other page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from league.core.models import Competition, Event, Match
from league.core.rules.results import LONGEST_BACKDATING
from league.core.views.access import DeviceCookie, view_tokens
from league.infra.rate_limits import Limit, TooOften
from league.reporting.forms import line_up_query
from league.reporting.queries.reporters import Reporter
from league.reporting.queries.reports import case_of, sent_by_link, sides_in_words
from league.reporting.services.confirmations import current_case
from league.reporting.views.form import Entry, enter
from league.reporting.views.inbox import ask_to_withdraw
from league.reporting.views.kept import takes_kept_results
from league.tournaments.queries.open_fixtures import takes_only_fixtures

View = Callable[..., HttpResponse]

LINK_VISITS = Limit("link visits", 300, 60)
DEVICE_COOKIE = "reporter"


def link_page(view: View) -> View:
    """It is given the competition and the reporter in place of the address's `token`."""

    @never_cache
    @wraps(view)
    def serve(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponse:
        competition = Competition.objects.filter(report_token=token, status=Competition.Status.OPEN).first()
        if competition is None:
            return render(request, "reporting/report_link_gone.html", status=404)
        try:
            LINK_VISITS.spend(token)
        except TooOften as refusal:
            response = render(request, "core/too_often.html", {"refusal": refusal}, status=429)
            response["Retry-After"] = refusal.retry_after
            return response
        cookie = DeviceCookie(request, DEVICE_COOKIE)
        device = "" if request.user.is_authenticated else cookie.device
        response = view(request, competition, Reporter(request.user, view_tokens(request), token, device), **kwargs)
        cookie.set_on(response, LONGEST_BACKDATING, _form_url(token))
        return response

    return serve


@takes_kept_results
@link_page
def report(request: HttpRequest, competition: Competition, reporter: Reporter) -> HttpResponse:
    entry = Entry(
        competition=competition,
        reporter=reporter,
        then=lambda match: _to_rematch(request, reporter.link_token, match),
        start=request.GET,
        template="reporting/report_link.html",
    )
    sent = [] if request.POST else sent_by_link(competition, reporter)
    return enter(
        request,
        entry,
        sent=[(case.match, sides_in_words(case.match.sides, competition.ruleset.scoring)) for case in sent],
    )


@link_page
def withdraw(request: HttpRequest, competition: Competition, reporter: Reporter, pk: int) -> HttpResponse:
    match = Match.objects.filter(pk=pk, competition=competition).first()
    case = case_of(match, request.user, reporter.device) if match else None
    if not (case and case.is_own_report):
        raise Http404
    return ask_to_withdraw(request, case, back=_form_url(reporter.link_token))


def _form_url(token: str) -> str:
    return reverse("report-link", args=[token])


def _to_rematch(request: HttpRequest, token: str, match: Event) -> HttpResponse:
    """The same players stay on the form, ready for their next score, unless a draw says who is next."""
    # Whoever came by the link cannot open the match's page, which says all this.
    state = _("It counts.") if match.counts else _("It waits to be confirmed.")
    if when := current_case(match, request.user).final_at:
        state = _("Nobody needs to do anything: it counts from %(when)s, unless it is contested.")
        state %= {"when": date_format(localtime(when), "DATETIME_FORMAT")}
    result = sides_in_words(match.sides, match.competition.ruleset.scoring)
    messages.success(request, _("The result is in: %(result)s. %(state)s") % {"result": result, "state": state})
    form = _form_url(token)
    return redirect(form if takes_only_fixtures(match.competition) else f"{form}?{line_up_query(match.sides)}")
