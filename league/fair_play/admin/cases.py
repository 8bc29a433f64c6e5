"""The queue of fair play cases, and each one's evidence. None of it shows until a competition turns fair play on."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.core.admin.base import CompetitionFilter, LeagueAdmin
from league.core.admin.jobs import JobAdmin
from league.core.admin.pages import actor, found, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import Group, Link, ToDo
from league.core.models import Competition, Player
from league.core.queries.organisers import known_entrants
from league.fair_play.forms import WhoForm
from league.fair_play.models import TRIGGERS, FairPlayCase, FairPlayCheck
from league.fair_play.queries.cases import cases_for, dossier_of, moved_on_to, needing_attention, uses_fair_play
from league.fair_play.queries.penalties import penalties_of
from league.fair_play.services.cases import open_case
from league.fair_play.services.penalties import standing_resets
from league.fair_play.services.permissions import require_on
from league.infra.db.reads import snapshot
from league.infra.models import Job
from league.queues.admin.queues import online_play

FAIR_PLAY = Group(40, gettext_lazy("Fair play"))
MOST_LINKED = 5


def open_cases_url(**filters: object) -> str:
    return page_url(FairPlayCase, "changelist", status__exact=FairPlayCase.Status.OPEN, **filters)


class StatusFilter(admin.SimpleListFilter):
    """A closed case with an appeal waiting is listed among the open ones."""

    title = gettext_lazy("status")
    parameter_name = "status__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return [each for each in FairPlayCase.Status.choices if each[0] != FairPlayCase.Status.JOINED]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() == FairPlayCase.Status.OPEN:
            return needing_attention(queryset)
        return queryset.filter(status=self.value()) if self.value() in FairPlayCase.Status.values else queryset


@admin.register(FairPlayCase)
class CaseAdmin(LeagueAdmin):
    group = FAIR_PLAY
    summary = gettext_lazy("Suspected second accounts and arranged results. A case is a question, not a verdict.")
    log_actions = {"rating.reset": gettext_lazy("Rating reset"), "rating.reset_undone": gettext_lazy("Reset undone")}

    list_display = ["player", "why", "score", "state", "competition", "opened_at"]
    list_filter = [StatusFilter, ("competition", CompetitionFilter)]
    list_select_related = ["player", "competition"]
    search_fields = ["player__name"]
    ordering = ["-urgent", "id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return cases_for(actor(request)).order_by(*self.ordering)

    @admin.display(description=gettext_lazy("why"))
    def why(self, case: FairPlayCase) -> str:
        return "; ".join(str(TRIGGERS[trigger]) for trigger in case.triggers)

    @admin.display(description=gettext_lazy("risk"))
    def score(self, case: FairPlayCase) -> str | None:
        return f"{case.risk.score:.2f}" if case.risk else None

    @admin.display(description=gettext_lazy("status"))
    def state(self, case: Any) -> str:
        if case.is_appealed:
            return _("Appeal waiting")
        return _("Urgent") if case.urgent else str(case.get_status_display())

    def menu_links(self, request: HttpRequest) -> Iterable[Link]:
        if uses_fair_play(request.user):
            yield Link(_("Cases"), open_cases_url(), self.summary)

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        waiting = needing_attention(self.get_queryset(request))
        if count := waiting.count():
            text = ngettext("%(count)s fair play case is open.", "%(count)s fair play cases are open.", count)
            yield ToDo(
                text % {"count": count}, Link(_("Review"), open_cases_url()), waiting.filter(urgent=True).exists()
            )

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        mode = page_url(competition, "fair_play_mode")
        if competition.watches_fair_play and moved_on_to(competition):
            yield Link(_("Fair play log"), page_url(competition, "fair_play_log"))
        elif competition.watches_fair_play:
            yield Link(_("Observe or enforce"), mode, competition.get_fair_play_display())
            yield Link(_("Cases"), open_cases_url(competition__id__exact=competition.pk))
            yield Link(_("Open a case"), page_url(competition, "open_case"), _("Look into a player yourself."))
            yield Link(_("Tuning"), page_url(competition, "fair_play"), _("Thresholds, and how well they are doing."))
            yield Link(_("Fair play log"), page_url(competition, "fair_play_log"))
        elif competition.is_rated and not competition.is_finished:
            summary = _("Look for second accounts and arranged results.")
            yield Link(_("Turn on fair play"), mode, summary, online_play(competition))

    def player_links(self, request: HttpRequest, player: Player) -> Iterable[Link]:
        for case in self.get_queryset(request).filter(player=player, joined_to=None).order_by("-pk")[:MOST_LINKED]:
            yield Link(_("Case %(id)s") % {"id": case.pk}, page_url(case), self.why(case))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        with snapshot():
            case = found(request, FairPlayCase, object_id)
            if case.joined_to:
                return redirect(page_url(case.joined_to))
            penalties = [each for each in penalties_of(case, actor(request)) if not each.sanction]
            context = {
                "case": case,
                "dossier": dossier_of(case),
                "was_reset": bool(standing_resets(case)),
                "penalties": penalties,
                "can_undo": not all(each.obstacle for each in penalties),
            }
        title = _("Case %(id)s: %(name)s") % {"id": case.pk, "name": case.player}
        return render_page(request, "fair_play/admin/case.html", title, competition=case.competition, **context)


@admin.register(FairPlayCheck)
class CheckAdmin(JobAdmin):
    """Fair play's background checks, which are shown only when one has failed."""

    in_menu = False
    list_select_related = ("competition",)

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        if failed := self.get_queryset(request).filter(finished_at=None, state=Job.State.FAILED).first():
            yield ToDo(_("A fair play check failed."), Link(_("Try again"), page_url(failed, "retry")), urgent=True)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(page_url(found(request, FairPlayCheck, object_id).competition))


@page(Competition, "open_case")
def open_by_hand(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_on(competition)
    form = WhoForm(known_entrants(actor(request), competition), posted(request))
    question = Question(
        title=_("Open a case"),
        text=_("It gathers the evidence on one page. The player is not told, and nothing happens to them."),
        competition=competition,
        form=form,
        button=_("Open the case"),
        save=lambda: open_case(competition, form.cleaned_data["player"], actor(request)),
        done=_("The case is open."),
        then=page_url,
    )
    return ask(request, question)
