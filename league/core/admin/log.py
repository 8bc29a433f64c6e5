"""The change log: who changed what, and when."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import LeagueAdmin
from league.core.admin.log_words import in_words
from league.core.admin.pages import actor, found, page_url, render_page, site
from league.core.admin.site import RECORDS, Link
from league.core.forms.filters import LogSearchForm
from league.core.models import AuditEntry, Competition
from league.core.queries.organisers import current_competition
from league.core.queries.permissions import managed_competitions


@admin.register(AuditEntry)
class LogAdmin(LeagueAdmin):
    """The log grows with every match, so it is paged by id and its rows are never counted."""

    group = RECORDS
    summary = gettext_lazy("Who changed what, and when.")
    log_actions = {
        "adjustment.posted": gettext_lazy("Adjustment posted"),
        "adjustment.withdrawn": gettext_lazy("Adjustment withdrawn"),
        "competition.changed": gettext_lazy("Options changed"),
        "competition.created": gettext_lazy("Competition created"),
        "competition.deleted": gettext_lazy("Competition deleted"),
        "competition.finished": gettext_lazy("Season finished"),
        "competition.opened": gettext_lazy("Season opened"),
        "competition.reopened": gettext_lazy("Season reopened"),
        "competition.replayed": gettext_lazy("Full replay asked for"),
        "counting.started": gettext_lazy("Results now count for a ladder"),
        "counting.stopped": gettext_lazy("Results no longer count for a ladder"),
        "source.added": gettext_lazy("Another competition's results now count here"),
        "source.removed": gettext_lazy("Another competition's results no longer count here"),
        "discipline.deleted": gettext_lazy("Discipline deleted"),
        "discipline.saved": gettext_lazy("Discipline saved"),
        "match.edited": gettext_lazy("Match corrected"),
        "match.recorded": gettext_lazy("Match entered"),
        "match.restored": gettext_lazy("Match restored"),
        "match.voided": gettext_lazy("Match voided"),
        "player.added": gettext_lazy("Added to the roster"),
        "player.changed": gettext_lazy("Roster changed"),
        "player.deleted": gettext_lazy("Deleted from the roster"),
        "rules.changed": gettext_lazy("Rating settings changed"),
        "rules.propagated": gettext_lazy("Discipline's rules copied (propagated)"),
        "scores.accepted": gettext_lazy("Scores checked"),
        "site.set_up": gettext_lazy("Site set up"),
        "starting_ratings.set": gettext_lazy("Starting ratings set"),
        "tiers.set": gettext_lazy("Tiers set"),
        "user.saved": gettext_lazy("Account saved"),
        "view_link.replaced": gettext_lazy("View link replaced"),
    }

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        yield Link(_("Change log"), page_url(AuditEntry, "changelist", competition=competition.pk), self.summary)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        entry = found(request, AuditEntry, object_id)
        return redirect(page_url(AuditEntry, "changelist", competition=entry.competition_id or "", before=entry.pk + 1))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        user = actor(request)
        wanted = request.GET.get("competition")
        competition = found(request, Competition, wanted) if wanted else None
        if wanted is None and not user.is_superuser:
            competition = current_competition(user)
        entries: QuerySet[AuditEntry] = AuditEntry.objects.select_related("actor", "competition").order_by("-pk")
        if competition:
            entries = entries.filter(competition=competition)
        elif not user.is_superuser:
            entries = entries.filter(competition=None, actor=user)
        form = LogSearchForm(request.GET)
        form.is_valid()
        if event := form.cleaned_data.get("event"):
            entries = entries.filter(event=event)
        if before := form.cleaned_data.get("before"):
            entries = entries.filter(pk__lt=before)
        shown = list(entries[: self.list_per_page + 1])
        actions = {action: words for each in site.contributors(request) for action, words in each.log_actions.items()}
        return render_page(
            request,
            "core/admin/log.html",
            _("Change log"),
            competition=competition,
            competitions=managed_competitions(user).order_by("-pk").only("name"),
            lines=in_words(shown[: self.list_per_page], actions),
            older=len(shown) > self.list_per_page and shown[-2].pk,
        )
