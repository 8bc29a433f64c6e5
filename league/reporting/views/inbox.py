"""A player's inbox, and their answers to a reported result."""

from collections.abc import Sequence
from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from league.core.forms.staleness import Facts, as_shown, overtaken, require_unchanged, stamp
from league.core.models import Match
from league.core.queries.results import Listed, listed_across
from league.core.rules.names import isolated
from league.core.views.access import page, visible_to
from league.core.views.wording.shared import signed
from league.reporting.forms import ContestForm, VersionForm, result_facts
from league.reporting.models import Report
from league.reporting.queries.inbox import Scope, inbox_of
from league.reporting.queries.reports import Case, sides_in_words
from league.reporting.services.confirmations import confirm_result, contest_result, current_case
from league.reporting.services.reports import require_withdrawable, withdraw_report
from ratings.errors import NotAllowed, Refused


@login_required
@page
def inbox(request: HttpRequest) -> HttpResponse:
    scope = Scope.of(request.user)
    lists = inbox_of(request.user, scope)
    headed = {
        _("To confirm"): lists.to_confirm,
        _("Contested"): lists.disputed,
        _("Settled or withdrawn"): lists.decided,
        _("Recently confirmed"): lists.confirmed,
        _("Waiting for others"): lists.waiting,
        _("Counted without your confirmation"): lists.contestable,
    }
    rows = iter(with_results([case for cases in headed.values() for case in cases]))
    sections = [(heading, [next(rows) for _case in cases]) for heading, cases in headed.items() if cases]
    return render(request, "reporting/inbox.html", {"sections": sections, "topic": scope.topic()})


@require_POST
@login_required
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    match, form = visible_match(request, pk), VersionForm(request.POST)
    try:
        version = form.cleaned_data["version"] if form.is_valid() else 0
        confirm_result(match, cast(User, request.user), version)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(match)
    messages.success(request, _describe_confirmed(current_case(match, request.user)))
    return redirect("inbox" if "from_inbox" in request.POST else match)


@require_POST
@login_required
def contest(request: HttpRequest, pk: int) -> HttpResponse:
    """A refusal shows the result as it is, and the reason as it was typed."""
    match, form = visible_match(request, pk), ContestForm(request.POST, label_suffix="")
    if form.is_valid():
        try:
            require_unchanged(request.POST, as_shown(request.POST, lambda: result_facts(match)))
            contest_result(match, cast(User, request.user), form.cleaned_data["reason"])
        except NotAllowed as refusal:
            messages.error(request, str(refusal))
            return redirect(match)
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, _("The organisers have your objection, and will settle it."))
            return redirect(match)
    case = current_case(match, request.user)
    context = {"competition": match.competition, "case": case, "results": listed_across([case.match])}
    return render(request, "reporting/contest.html", context | {"form": form, "shown": stamp(result_facts(case.match))})


@never_cache
@login_required
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    match = visible_match(request, pk)
    return ask_to_withdraw(request, current_case(match, request.user), back=match.get_absolute_url())


def ask_to_withdraw(request: HttpRequest, case: Case, back: str) -> HttpResponse:
    """Say what withdrawing does, and do it once that is confirmed."""
    match = case.match

    def facts() -> Facts:
        return result_facts(match) | {_("Contested"): _("yes") if case.disputes else _("no")}

    if case.is_own_report and case.ending == Report.Ending.WITHDRAWN:
        messages.success(request, _("Your report has been withdrawn."))
        return redirect(back)
    try:
        require_withdrawable(case)
        outdated = overtaken(request.POST, as_shown(request.POST, facts))
        if request.method == "POST" and not outdated:
            withdraw_report(match, case.user, case.device)
            messages.success(request, _("Your report has been withdrawn."))
            return redirect(back)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(back)
    context = {
        "case": case,
        "result": sides_in_words(match.sides, match.competition.ruleset.scoring),
        "outdated": outdated,
        "back": back,
    }
    return render(request, "reporting/withdraw.html", context | {"shown": stamp(facts())})


def visible_match(request: HttpRequest, pk: int) -> Match:
    return get_object_or_404(Match, pk=pk, competition__in=visible_to(request))


def with_results(cases: Sequence[Case]) -> list[tuple[Case, list[Listed]]]:
    """The rows of `reporting/parts/cases.html`."""
    results = listed_across([case.match for case in cases])
    return [(case, [result]) for case, result in zip(cases, results, strict=True)]


def _describe_confirmed(case: Case) -> str:
    if not case.match.counts:
        return _("Confirmed. It needs another side to agree before it counts.")
    done = _("Confirmed. The result now counts.")
    [result] = listed_across([case.match])
    changes = [
        f"{isolated(player.name)} {signed(result.changes[player.pk])}"
        for side in result.sides
        for player in side.players
        if player.pk in result.changes
    ]
    if changes:
        return " ".join([done, _("Rating changes: %(list)s.") % {"list": ", ".join(changes)}])
    if result.competition.is_rated and result.competition.recalculating:
        return " ".join([done, _("Its rating changes are being worked out, and will be shown beside it shortly.")])
    return done


urlpatterns = [
    path("inbox/", inbox, name="inbox"),
    path("matches/<int:pk>/confirm/", confirm, name="confirm-result"),
    path("matches/<int:pk>/contest/", contest, name="contest-result"),
    path("matches/<int:pk>/withdraw/", withdraw, name="withdraw-report"),
]
