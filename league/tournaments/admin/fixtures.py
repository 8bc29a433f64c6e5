"""A round's fixtures on one page, for their results or their times."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.admin.pages import actor, page, page_url
from league.core.admin.questions import Question, ask, posted
from league.core.models import Competition, Event
from league.core.services.locks import require_unfinished
from league.tournaments.forms.fixtures import ResultsForm, ScheduleForm
from league.tournaments.queries.open_fixtures import is_played_out, next_step
from league.tournaments.queries.rounds import Entry, Stage, pairing_of, stage_numbered, stages, with_all_that_is_ready
from league.tournaments.queries.state import Tournament
from league.tournaments.services.draws import obstacle_to_drawing
from league.tournaments.services.fixtures import RefusedResults, schedule_fixtures, settle_round
from league.tournaments.services.rulings import require_tournament
from league.tournaments.services.upkeep import MOST_NAMED
from ratings.errors import Refused

FIXTURES_PER_PAGE = 128
MOST_FIELDS = 900
"""Django takes a thousand in one form."""


class Programme:
    """The round that the request asks for, by default the one being played."""

    def __init__(self, request: HttpRequest, competition: Competition, *, ahead: bool = False) -> None:
        """With `ahead`, it has the ties of a knockout whose entrants are not known yet."""
        require_unfinished(competition)
        require_tournament(competition)
        self.tournament = Tournament(competition)
        found = stages(self.tournament, undated=ahead)
        self.stages = found if ahead else with_all_that_is_ready([each for each in found if each.games or each.is_over])
        self.stage = stage_numbered(self.stages, request.GET.get("round"))
        entries = (self.stage.entries if ahead else self.stage.engagements) if self.stage else []
        size = FIXTURES_PER_PAGE
        if entries and not ahead:
            size = min(size, MOST_FIELDS // ResultsForm.fields_for_each(competition))
        self.page: Page = Paginator(entries, size).get_page(request.GET.get("page"))

    @property
    def from_here_on(self) -> list[Stage]:
        return [each for each in self.stages if self.stage and each.number >= self.stage.number]

    @property
    def context(self) -> dict[str, Any]:
        return {"stages": self.stages, "stage": self.stage, "page": self.page}


@page(Competition, "results")
def results(request: HttpRequest, competition: Competition) -> HttpResponse:
    programme = Programme(request, competition)
    if programme.stage is None:
        return _without_fixtures(request, programme.tournament)
    # The round being played may have ended since the page was opened.
    others = (each for stage in programme.stages for each in stage.engagements)
    form = ResultsForm(competition, list(programme.page), others, posted(request))

    def save() -> None:
        if not form.filled:
            raise Refused(_("Fill in at least one result."))
        try:
            settle_round(competition, form.results, form.confirmed, actor(request))
        except RefusedResults as refused:
            form.refuse(refused.reasons)
            raise

    context = programme.context | {
        "is_over": is_played_out(competition),
        "unconfirmed": sum(game.status in Event.UNSETTLED for game in programme.tournament.games),
    }
    question = Question(
        title=_("Results"),
        competition=competition,
        form=form,
        button=_("Save the results"),
        save=save,
        done=_("The results have been saved."),
        then=lambda _nothing: _onwards(competition, programme, len(form.results) + len(form.confirmed)),
        template="tournaments/admin/results.html",
        context=context,
    )
    return ask(request, question)


@page(Competition, "schedule")
def schedule(request: HttpRequest, competition: Competition) -> HttpResponse:
    programme = Programme(request, competition, ahead=True)
    if (stage := programme.stage) is None:
        return _without_fixtures(request, programme.tournament)
    form = ScheduleForm(programme.from_here_on, list(programme.page), posted(request))

    def save() -> None:
        overrule = form.cleaned_data["overrule"]
        if kept := {*schedule_fixtures(competition, form.times, actor(request), form.round_times, overrule=overrule)}:
            _tell_of_kept(request, [each for stage in form.stages for each in stage.entries if each.key in kept])

    question = Question(
        title=_("Dates"),
        competition=competition,
        form=form,
        shown={_("Round"): stage.title} | {pairing_of(each): each.score for each in stage.entries if not each.is_open},
        button=_("Save the dates"),
        save=save,
        done=_("The dates have been saved."),
        then=lambda _nothing: request.get_full_path(),
        template="tournaments/admin/schedule.html",
        context=programme.context | {"has_later_rounds": programme.from_here_on[1:]},
    )
    return ask(request, question)


def _tell_of_kept(request: HttpRequest, kept: Sequence[Entry]) -> None:
    names = [f"{pairing_of(each)} ({each.round})" for each in kept[:MOST_NAMED]] + ["…"] * (len(kept) > MOST_NAMED)
    message = ngettext(
        "%(count)s match has a date of its own, and keeps it: %(matches)s.",
        "%(count)s matches have dates of their own, and keep them: %(matches)s.",
        len(kept),
    )
    messages.warning(request, message % {"count": len(kept), "matches": ", ".join(names)})


def _onwards(competition: Competition, programme: Programme, entered: int) -> str:
    """Stay with the round while it has matches to play, then move on to whichever is next."""
    assert programme.stage
    if entered < len(programme.stage.unfinished):
        return page_url(competition, "results", round=programme.stage.number, page=programme.page.number)
    return page_url(competition, "draw" if next_step(competition) == "draw" else "results")


def _without_fixtures(request: HttpRequest, tournament: Tournament) -> HttpResponse:
    if request.method == "POST":
        messages.error(request, _("Nothing has been saved, because those fixtures have been taken back."))
    return redirect(page_url(tournament.competition, "enter_match" if obstacle_to_drawing(tournament) else "draw"))
