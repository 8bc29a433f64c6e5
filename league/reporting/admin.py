"""Reported and contested results as organisers see and settle them, and the poster with the QR code."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, ngettext_lazy

from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import actor, found, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import RESULTS, SHARING, Link, Options, ToDo
from league.core.forms.fields import ReasonForm
from league.core.forms.matches import CorrectionForm
from league.core.forms.staleness import overtaken, stamp
from league.core.models import Competition, Event, Match, Player
from league.core.queries.organisers import known_entrants
from league.core.queries.permissions import managed_competitions
from league.core.queries.results import result_in_words
from league.core.services.competitions import change_options
from league.core.services.locks import require_open
from league.core.services.voids import propose_void
from league.infra.text import hashed, is_id
from league.reporting.forms import UpholdingForm, result_facts
from league.reporting.models import Report
from league.reporting.queries.inbox import MOST_LISTED, contested, left_to_players, needing_staff
from league.reporting.queries.reports import Case, cases
from league.reporting.services.disputes import (
    correct_result,
    propose_as_final,
    propose_upholding_all,
    unsettled_case,
    uphold_all,
    uphold_result,
    void_result,
)
from league.reporting.services.reports import replace_reporting_link, revoke_reporting_link
from ratings.errors import Refused

CONTESTED = ngettext_lazy(
    "%(count)s result in %(name)s is contested.", "%(count)s results in %(name)s are contested.", "count"
)
WAITING = ngettext_lazy(
    "%(count)s result in %(name)s is waiting for you.", "%(count)s results in %(name)s are waiting for you.", "count"
)


def in_words(cases: Sequence[Case]) -> list[tuple[Case, str]]:
    """The rows of `reporting/admin/report.html`."""
    matches = [case.match for case in cases]
    prefetch_related_objects(matches, "competition", "report__reporter__player")
    prefetch_related_objects([dispute for case in cases for dispute in case.disputes], "user__player")
    players = Player.objects.in_bulk({pk for match in matches for pk in match.player_ids})
    return [
        (case, result_in_words(case.match.sides, players, case.match.competition.ruleset.scoring)) for case in cases
    ]


@page(Match, "uphold")
def uphold(request: HttpRequest, match: Match) -> HttpResponse:
    form = UpholdingForm(posted(request))
    return _ask(
        request,
        match,
        title=_("Confirm match %(id)s") % {"id": match.pk},
        text=_("This result counts already, so no number will change.") if match.counts else "",
        form=form,
        propose=None if match.counts else lambda: propose_as_final(match),
        button=_("Confirm the result"),
        save=lambda: uphold_result(match, actor(request), form.cleaned_data["version"], form.cleaned_data["reason"]),
        done=_("The result has been confirmed."),
    )


@page(Match, "overrule")
def overrule(request: HttpRequest, match: Match) -> HttpResponse:
    form = CorrectionForm(match, known_entrants(actor(request), match.competition), posted(request))
    return _ask(
        request,
        match,
        title=_("Correct match %(id)s") % {"id": match.pk},
        form=form,
        propose=lambda: propose_as_final(match, form.result),
        button=_("Save it as final"),
        save=lambda: correct_result(match, form.result, actor(request), form.cleaned_data["reason"]),
        done=_("The result has been corrected, and is final."),
        template="reporting/admin/overruling.html",
    )


@page(Match, "dismiss")
def dismiss(request: HttpRequest, match: Match) -> HttpResponse:
    form = ReasonForm(posted(request))
    return _ask(
        request,
        match,
        title=_("Void match %(id)s") % {"id": match.pk},
        text=_("A void match stays visible, but does not count. It can be restored later."),
        form=form,
        propose=lambda: propose_void(match.competition, [match.pk]),
        button=ngettext("Void this match", "Void these matches", 1),
        destructive=True,
        save=lambda: void_result(match, actor(request), form.cleaned_data["reason"]),
        done=_("The match has been voided."),
    )


def _ask(
    request: HttpRequest, match: Match, template: str = "reporting/admin/ruling.html", **asked: Any
) -> HttpResponse:
    inbox = page_url(Report, "changelist", competition=match.competition_id)
    try:
        [(case, result)] = in_words([unsettled_case(match, actor(request))])
        context = {"case": case, "result": result}
        # A ruling closes every objection, so refuse it if one has arrived that the organiser has not read.
        shown = result_facts(case.match) | {_("Objections"): len(case.disputes)}
        question = Question(
            competition=match.competition, back=inbox, template=template, context=context, shown=shown, **asked
        )
        return ask(request, question)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(inbox)


@admin.register(Report)
class ReportAdmin(LeagueAdmin):
    group = RESULTS
    competition_path = "event__competition"
    summary = gettext_lazy("Settle disputes, and confirm what players have reported.")
    competition_options = [
        Options(gettext_lazy("Results that players report"), ["confirmation", "confirm_hours", "contest_days"])
    ]
    log_actions = {
        "report.made": gettext_lazy("Scheduled match reported"),
        "report.confirmed": gettext_lazy("Result confirmed by a player"),
        "report.contested": gettext_lazy("Result contested"),
        "report.withdrawn": gettext_lazy("Result withdrawn"),
        "report.final": gettext_lazy("Result became final"),
        "report.timed_out": gettext_lazy("Result became final uncontested"),
        "report.upheld": gettext_lazy("Result confirmed by an organiser"),
        "reporting_link.replaced": gettext_lazy("New QR code made"),
        "reporting_link.revoked": gettext_lazy("QR code switched off"),
    }

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        for select, text, label in ((contested, CONTESTED, _("Settle")), (needing_staff, WAITING, _("Review"))):
            counts = Counter(select(_managed(request)).values_list("competition", "competition__name"))
            for (pk, name), count in sorted(counts.items()):
                link = Link(label, page_url(Report, "changelist", competition=pk))
                yield ToDo(text % {"count": count, "name": name}, link, urgent=select is contested)

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if not competition.is_draft:
            yield Link(_("Reported results"), page_url(Report, "changelist", competition=competition.pk), self.summary)
        if competition.is_open:
            about = _("Print it, and anyone at the table can report a result.")
            yield Link(_("QR code"), page_url(competition, "reporting_link"), about, SHARING)

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(page_url(Report, "changelist"))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        matches, wanted = _managed(request), request.GET.get("competition")
        competition = found(request, Competition, wanted) if wanted else None
        if competition:
            matches = matches.filter(competition=competition)
        lists = {
            _("Contested"): contested(matches),
            _("Waiting for you"): needing_staff(matches),
            _("Waiting for the players"): left_to_players(matches),
        }
        sections = [
            (heading, in_words(listed), len(listed) == MOST_LISTED)
            for heading, each in lists.items()
            if (listed := cases(each.order_by("at", "pk")[:MOST_LISTED], request.user, selves=()))
        ]
        waiting = [
            case
            for _heading, rows, _more in sections
            for case, _words in rows
            if case.match.status == Event.Status.REPORTED
        ]
        context = {"competition": competition, "sections": sections, "waiting": waiting}
        return render_page(request, "reporting/admin/reports.html", _("Reported results"), **context)


@page(Competition, "uphold_all")
def confirm_all(request: HttpRequest, competition: Competition) -> HttpResponse:
    """The list that was on the screen gives each match's id and version."""
    versions = {int(pk): int(version) for pk, version in request.GET.dict().items() if is_id(pk) and is_id(version)}
    inbox = page_url(Report, "changelist", competition=competition.pk)
    question = Question(
        title=_("Confirm the results that nobody contests"),
        competition=competition,
        text=_("Any that has been edited or contested since you saw the list is left as it is."),
        propose=lambda: propose_upholding_all(competition, versions, actor(request)),
        button=_("Confirm the results"),
        save=lambda: uphold_all(competition, versions, actor(request)),
        done=_("The results have been confirmed."),
        back=inbox,
    )
    try:
        return ask(request, question)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(inbox)


def _managed(request: HttpRequest) -> QuerySet[Match]:
    return Match.objects.filter(competition__in=managed_competitions(request.user))


@page(Competition, "reporting_link")
def reporting_link(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_open(competition)
    facts = {"code": hashed(competition.report_token)}
    if overtaken(request.POST, facts):
        messages.warning(request, _("The code had changed since you opened this page, so it was left as shown here."))
    elif "_revoke" in request.POST:
        revoke_reporting_link(competition, actor(request))
        messages.success(request, _("The code no longer works."))
    elif "_replace" in request.POST:
        if competition.report_token:
            messages.success(request, _("Here is the new code. No earlier one works."))
        replace_reporting_link(competition, actor(request))
    elif "_instant" in request.POST:
        change_options(competition, {"confirmation": Competition.Confirmation.INSTANT}, actor(request))
        messages.success(request, _("From now on, a reported result counts at once. It can still be contested."))
    if request.method == "POST":
        return redirect(request.path)
    link = competition.report_token and settings.SITE_URL + reverse("report-link", args=[competition.report_token])
    context = {"competition": competition, "link": link, "shown": stamp(facts)}
    return render_page(request, "reporting/admin/reporting_link.html", _("QR code"), **context)
