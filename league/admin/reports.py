"""The staff inbox of reported and contested results, and its items on the to-do list."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext_lazy

from league.admin.base import LeagueAdmin
from league.admin.pages import actor, found, page, page_url, render_page
from league.admin.questions import Question, ask
from league.admin.settling import in_words
from league.admin_site import RESULTS, SHARING, Link, Options, ToDo
from league.models import Competition, Event, Match, Report
from league.queries.access import managed_competitions
from league.queries.inbox import MOST_LISTED, contested, left_to_players, needing_staff
from league.queries.reports import cases
from league.rules.ids import is_id
from league.services.settling import propose_upholding_all, uphold_all
from ratings.errors import Refused

CONTESTED = ngettext_lazy(
    "%(count)s result in %(name)s is contested.", "%(count)s results in %(name)s are contested.", "count"
)
WAITING = ngettext_lazy(
    "%(count)s result in %(name)s is waiting for you.", "%(count)s results in %(name)s are waiting for you.", "count"
)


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
        return render_page(request, "admin/league/reports.html", _("Reported results"), **context)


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
