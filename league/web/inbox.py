"""A player's inbox, and their answers to a reported result."""

from collections.abc import Callable, Sequence
from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from league.forms.reports import ContestForm, VersionForm
from league.models import Match
from league.queries.inbox import inbox_of
from league.queries.reports import Case
from league.queries.results import Listed, listed_across
from league.services.confirming import confirm_result, contest_result
from league.services.reporting import withdraw_report
from league.web.access import page, visible_to
from ratings.errors import Refused


@login_required
@page
def inbox(request: HttpRequest) -> HttpResponse:
    lists = inbox_of(request.user)
    headings = _("To confirm"), _("Contested"), _("Waiting for others"), _("Counted without your confirmation")
    sections = [(heading, with_results(cases)) for heading, cases in zip(headings, lists, strict=True) if cases]
    return render(request, "league/inbox.html", {"sections": sections})


@require_POST
@login_required
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    def act(match: Match, user: User, version: int) -> str:
        if confirm_result(match, user, version).counts:
            return _("Confirmed. The result now counts.")
        return _("Confirmed. It needs another side to agree before it counts.")

    return _answer(request, pk, VersionForm, act)


@require_POST
@login_required
def contest(request: HttpRequest, pk: int) -> HttpResponse:
    def act(match: Match, user: User, reason: str) -> str:
        contest_result(match, user, reason)
        return _("The organisers have your objection, and will settle it.")

    return _answer(request, pk, ContestForm, act)


@require_POST
@login_required
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    def act(match: Match, user: User) -> str:
        withdraw_report(match, user)
        return _("Your report has been withdrawn.")

    return _answer(request, pk, Form, act)


def visible_match(request: HttpRequest, pk: int) -> Match:
    return get_object_or_404(Match, pk=pk, competition__in=visible_to(request))


def with_results(cases: Sequence[Case]) -> list[tuple[Case, list[Listed]]]:
    """The rows of `league/parts/cases.html`."""
    results = listed_across([case.match for case in cases])
    return [(case, [result]) for case, result in zip(cases, results, strict=True)]


def _answer(request: HttpRequest, pk: int, form_class: type[Form], act: Callable[..., str]) -> HttpResponse:
    """`act` is given the form's fields, and says what it did."""
    match, form = visible_match(request, pk), form_class(request.POST)
    if not form.is_valid():
        messages.error(request, " ".join(str(error) for errors in form.errors.values() for error in errors))
        return redirect(match)
    try:
        messages.success(request, act(match, cast(User, request.user), **form.cleaned_data))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(match)
    return redirect("inbox" if "from_inbox" in request.POST else match)


urlpatterns = [
    path("inbox/", inbox, name="inbox"),
    path("matches/<int:pk>/confirm/", confirm, name="confirm-result"),
    path("matches/<int:pk>/contest/", contest, name="contest-result"),
    path("matches/<int:pk>/withdraw/", withdraw, name="withdraw-report"),
]
