"""Trying other systems and settings on a season's history, and adopting the ones that do better."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.admin.base import CompetitionFilter
from league.admin.jobs import JobAdmin, progress_of
from league.admin.pages import actor, found, page, page_url, render_page
from league.admin.questions import Question, ask, posted
from league.admin.what_if_report import AXES, columns_of
from league.admin_site import RECORDS, RULES, Link
from league.forms.what_if import WhatIfForm
from league.models import Competition, WhatIf
from league.rules.ruleset import Ruleset
from league.services import rules
from league.services.what_ifs import ask_what_if, require_history
from ratings.errors import Refused
from ratings.evaluation import FEW_MATCHES


@admin.register(WhatIf)
class WhatIfAdmin(JobAdmin):
    group = RECORDS
    summary = gettext_lazy("Other settings that were tried on a season's history.")

    list_display = ["created_at", "competition", "live_progress", "time_taken"]
    list_filter = [("competition", CompetitionFilter)]
    list_select_related = ["competition"]
    ordering = ["-pk"]

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if competition.is_rated and competition.match_count:
            help = _("Try other systems and settings on this season's matches, without saving.")
            yield Link(_("What if…"), page_url(competition, "what_if"), help, RULES)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        what_if = found(request, WhatIf, object_id)
        competition, findings = what_if.competition, what_if.findings
        adoptable_for = competition.next_rules if competition.is_open else None
        columns = columns_of(findings, adoptable_for, searched=what_if.search) if findings else []
        return render_page(
            request,
            "admin/league/what_if.html",
            _("What if…"),
            competition=competition,
            what_if=what_if,
            progress=progress_of(what_if),
            findings=findings,
            has_successor=competition.successors.exists(),
            few_matches=FEW_MATCHES,
            columns=columns,
            has_points=any(column.points for column in columns),
            axes=AXES,
        )


@page(Competition, "what_if")
def choose(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_history(competition)
    kept = _tried(found(request, WhatIf, request.GET["beside"]))[1:] if "beside" in request.GET else []
    form = WhatIfForm(competition.next_rules, kept, posted(request))
    question = Question(
        title=_("What if…"),
        text=_("Replay this season under other rules, and see which predict its matches best. Nothing is saved."),
        competition=competition,
        form=form,
        button=_("Add to the comparison") if kept else _("Compare"),
        save=lambda: ask_what_if(competition, form.candidates, search=form.cleaned_data["search"]),
        done=_("The season is being replayed. Its real numbers are not touched."),
        then=page_url,
    )
    return ask(request, question)


@page(WhatIf, "adopt")
def adopt(request: HttpRequest, what_if: WhatIf) -> HttpResponse:
    competition = what_if.competition
    ruleset = tried_in_column(request, what_if)
    if ruleset.system != competition.ruleset.system:
        raise Refused(_("A season keeps its rating system. Choose another when you start the next one."))
    question = Question(
        title=_("Adopt these settings"),
        text=_("New settings apply to the whole season, from its first match."),
        competition=competition,
        propose=lambda: rules.propose_settings(competition, ruleset.settings),
        button=_("Change the settings"),
        save=lambda: rules.change_settings(competition, ruleset.settings, actor(request)),
        done=_("The new settings will appear together with their numbers."),
        back=page_url(what_if),
        then=lambda saved: page_url(competition),
    )
    return ask(request, question)


def tried_in_column(request: HttpRequest, what_if: WhatIf) -> Ruleset:
    ruleset = {str(index): each for index, each in enumerate(_tried(what_if))}.get(request.GET.get("column", ""))
    if ruleset is None:
        raise Http404
    return ruleset


def _tried(what_if: WhatIf) -> list[Ruleset]:
    return [table.ruleset for table in what_if.findings.tables] if what_if.findings else []
