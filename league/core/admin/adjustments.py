"""Adding or taking points by hand, and withdrawing that."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import CompetitionFilter, LeagueAdmin
from league.core.admin.matches import choose_open_competition
from league.core.admin.pages import actor, found, link_to, page, page_url
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import RECORDS, RESULTS, Link
from league.core.forms.fields import ReasonForm
from league.core.forms.ratings import AdjustmentForm
from league.core.models import Adjustment, AuditEntry, Competition, Event, Participant
from league.core.queries.organisers import known_entrants
from league.core.services import adjustments
from league.core.services.locks import require_open


@admin.register(Adjustment)
class AdjustmentAdmin(LeagueAdmin):
    group = RESULTS
    summary = gettext_lazy("Points added or taken by hand, with a reason.")
    can_add = True

    list_display = ["player", "points", "withdrawal", "at", "competition", "reason"]
    list_filter = [("competition", CompetitionFilter)]
    list_select_related = ["competition"]
    ordering = ["-at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        player = Subquery(Participant.objects.filter(event=OuterRef("pk")).values("player__name")[:1])
        # Repeating the condition of the `event_not_match` index is what lets SQLite use it.
        rows: QuerySet = super().get_queryset(request).exclude(kind=Event.Kind.MATCH).annotate(player_name=player)
        return rows

    @admin.display(description=gettext_lazy("who"))
    def player(self, adjustment: Any) -> str:
        return str(adjustment.player_name)

    @admin.display(description=gettext_lazy("points"))
    def points(self, adjustment: Adjustment) -> str:
        return f"{adjustment.amount:+}"

    @admin.display(description="")
    def withdrawal(self, adjustment: Adjustment) -> str:
        if adjustment.is_void:
            return _("Withdrawn")
        return link_to(adjustment, "withdraw", _("Withdraw")) if adjustment.competition.is_open else ""

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if competition.is_open and competition.is_rated:
            yield Link(_("Adjust a rating"), page_url(competition, "adjust"), _("Add or take points, with a reason."))
        if competition.is_rated and not competition.is_draft:
            url = page_url(Adjustment, "changelist", competition__id__exact=competition.pk)
            yield Link(_("Adjustments"), url, self.summary, RECORDS)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return choose_open_competition(request, _("Adjust a rating"), "adjust")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        adjustment = found(request, Adjustment, object_id)
        return redirect(page_url(AuditEntry, "changelist", competition=adjustment.competition_id, event=adjustment.pk))


@page(Competition, "adjust")
def adjust(request: HttpRequest, competition: Competition) -> HttpResponse:
    # If the season has finished meanwhile, the service refuses the form, which keeps what was typed.
    if request.method != "POST":
        require_open(competition)
    form = AdjustmentForm(known_entrants(actor(request), competition), posted(request))
    question = Question(
        title=_("Adjust a rating"),
        text=_("For a penalty or a bonus. If a result is wrong, correct the match instead."),
        competition=competition,
        form=form,
        propose=lambda: adjustments.propose_adjustment(competition, **form.cleaned_data),
        button=_("Post the adjustment"),
        save=lambda: adjustments.adjust_rating(competition, actor=actor(request), **form.cleaned_data),
        once=True,
        done=_("The adjustment has been posted."),
    )
    return ask(request, question)


@page(Adjustment, "withdraw")
def withdraw(request: HttpRequest, adjustment: Any) -> HttpResponse:
    form = ReasonForm(posted(request))
    question = Question(
        title=_("Withdraw an adjustment"),
        text=_("It will be as if %(name)s had never been given %(points)s.")
        % {"name": adjustment.player_name, "points": f"{adjustment.amount:+}"},
        competition=adjustment.competition,
        form=form,
        propose=lambda: adjustments.propose_withdrawal(adjustment),
        button=_("Withdraw it"),
        destructive=True,
        save=lambda: adjustments.withdraw_adjustment(adjustment, actor(request), form.cleaned_data["reason"]),
        done=_("The adjustment has been withdrawn."),
    )
    return ask(request, question)
