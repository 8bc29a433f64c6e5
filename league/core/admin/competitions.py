"""The list of competitions, and each one's own page, from which everything else about it is reached."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import LeagueAdmin
from league.core.admin.jobs import progress_of
from league.core.admin.pages import actor, found, page_url, render_page, site
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import COMPETITIONS, RECORDS, RULES, SHARING, Group, Link, Options, ToDo
from league.core.forms.competitions import NewCompetitionForm
from league.core.models import Competition
from league.core.queries.kinds import kind_of
from league.core.queries.organisers import known_disciplines, running_ladders
from league.core.services import seasons
from league.core.services.rules import discipline_differences

SEASON = Group(27, gettext_lazy("This season"))


@admin.register(Competition)
class CompetitionAdmin(LeagueAdmin):
    group = COMPETITIONS
    summary = gettext_lazy("Ladders, leagues and knockouts: create, open and finish them.")
    competition_path = "pk"
    can_add = can_delete = True
    competition_options = [
        Options("", ["name", "slug", "description", "discipline", "mode", "visibility"]),
        Options(gettext_lazy("People"), ["organisers", "guests"]),
        Options(gettext_lazy("Dates"), ["starts_on", "ends_on", "rolls_over", "inactive_days"]),
        Options(
            gettext_lazy("From the last season"),
            ["carry_over", "carry_source", "soft_reset", "recompute_tiers"],
            [Competition.Mode.RANKED],
        ),
    ]

    actions = ["propagate"]
    autocomplete_fields = ["organisers", "guests"]
    list_display = ["name", "state", "discipline", "public", "match_count"]
    list_filter = ["status"]
    list_select_related = ["discipline"]
    ordering = ["-pk"]
    search_fields = ["name", "slug"]

    @admin.display(description=gettext_lazy("status"), ordering="status")
    def state(self, competition: Competition) -> str:
        return format_html('<span class="badge {}">{}</span>', competition.status, competition.get_status_display())

    @admin.display(description=gettext_lazy("seen by"), ordering="visibility")
    def public(self, competition: Competition) -> str:
        return _("Public") if competition.is_public else _("Private")

    @admin.action(description=gettext_lazy("Propagate: copy their disciplines' changed rules to them…"))
    def propagate(self, request: HttpRequest, competitions: QuerySet[Competition]) -> HttpResponse:
        return redirect(page_url(Competition, "differing", competition=[each.pk for each in competitions]))

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        unfinished = self.get_queryset(request).exclude(status=Competition.Status.FINISHED)
        for each in unfinished.select_related("discipline", "owed").prefetch_related("discipline__outcome_types"):
            names = {"name": each, "discipline": each.discipline}
            if each.is_draft:
                yield ToDo(_("%(name)s is still a draft.") % names, Link(_("Open it"), page_url(each, "open")))
                continue
            if discipline_differences(each):
                text = _("%(discipline)s has changed since %(name)s took a copy of its rules.") % names
                yield ToDo(
                    text, Link(_("See the differences"), page_url(Competition, "differing", competition=each.pk))
                )
            if each.lacks_decay_limit:
                text = _("In %(name)s, there is no limit to what absence can cost a player.") % names
                yield ToDo(text, Link(_("See what a limit would change"), page_url(each, "limit_decay")))
            if each.ends_on and each.ends_on < timezone.localdate():
                yield ToDo(_("%(name)s is past its last day.") % names, Link(_("Finish it"), page_url(each, "finish")))

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        def link(group: Group, page: str, label: str, help: str = "") -> Link:
            return Link(label, page_url(competition, page), help, group)

        ranked = competition.mode == Competition.Mode.RANKED
        yield from (link(RULES, *each) for each in _rule_pages(competition))
        yield link(
            SEASON, "options", _("Name, dates and access"), _("Who can see it, and when a reported result counts.")
        )
        yield link(SHARING, "view_link", _("Share it"), _("A link for spectators, and one for a TV on the wall."))
        if competition.is_open:
            yield link(SEASON, "finish", _("Finish the season"), _("Record the final places."))
        if competition.is_finished:
            yield link(SEASON, "reopen", _("Reopen"), _("To correct something."))
        has_own_link = not competition.is_rated and kind_of(competition).next_season_page(competition)
        if not (competition.is_draft or has_own_link or competition.successors.exists()):
            yield link(SEASON, "next_season", _("Start the next season"), _("With the same settings."))
        if not competition.is_draft:
            yield link(RECORDS, "verify", _("Verify the numbers"), _("Work everything out again, and compare."))
        if ranked and competition.is_open:
            yield link(RECORDS, "replay", _("Force a full replay"))
        if seasons.can_delete(competition):
            yield link(SEASON, "delete", _("Delete"), _("Only while it has no matches."))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        competition = found(request, Competition, object_id)
        return render_page(
            request,
            "core/admin/competition.html",
            competition.name,
            original=competition,
            progress=competition.owed and progress_of(competition.owed),
            differs=competition.is_open and discipline_differences(competition),
            link_groups=site.links(request, "competition_links", competition),
        )

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = NewCompetitionForm(known_disciplines(actor(request)), running_ladders(request.user), posted(request))
        question = Question(
            title=_("Create a competition"),
            form=form,
            button=_("Create it"),
            save=lambda: seasons.launch_competition(
                form.draft(), form.points(), actor(request), stays_draft=form.cleaned_data["stays_draft"]
            ),
            done=_("The competition has been created."),
            then=lambda new: page_url(new, "change" if new.is_rated else kind_of(new).first_page(new)),
        )
        return ask(request, question)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """If the competition cannot be deleted, say so before the page asks for confirmation."""
        for competition in objs:
            seasons.require_deletable(competition)
        return super().get_deleted_objects(objs, request)

    def delete_model(self, request: HttpRequest, obj: Competition) -> None:
        seasons.delete_competition(obj, actor(request))


def _rule_pages(competition: Competition) -> Iterable[tuple[str, str, str]]:
    """The name, label and help of each."""
    if competition.is_rated and not competition.is_finished:
        yield "rules", _("Rating settings"), _("Points at stake, draws, new players and so on.")
        yield "starting_ratings", _("Starting ratings"), _("Start someone higher or lower than the rest.")
        yield "tiers", _("Tiers"), _("Names for bands of ratings.")
    if not competition.is_rated:
        if not competition.is_finished:
            yield "rules", _("Format"), _("Who plays whom, and what decides the places.")
        if competition.counts_for_id:
            yield (
                "counts_for",
                _("Count for a ladder"),
                _("These results move a ladder's ratings. Change or stop that."),
            )
        else:
            yield "counts_for", _("Count for a ladder"), _("Let these results move a ladder's ratings too.")
