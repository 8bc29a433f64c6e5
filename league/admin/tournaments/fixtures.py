"""A round's fixtures on one page, for their results or their times."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from league.admin.pages import actor, page, page_url
from league.admin.questions import Question, ask, posted
from league.forms.fixtures import ResultsForm, ScheduleForm
from league.models import Competition, Event
from league.queries.tournaments.rounds import Stage, stage_numbered, stages, with_all_that_is_ready
from league.queries.tournaments.state import Tournament
from league.queries.tournaments.waiting import is_played_out, next_step
from league.services.locking import require_unfinished
from league.services.settling import uphold_all
from league.services.tournaments.draws import obstacle_to_drawing
from league.services.tournaments.fixtures import RefusedResults, enter_results, schedule_fixtures
from league.services.tournaments.rulings import require_tournament
from ratings.errors import Refused

# At four fields each, well under the thousand that Django takes in one form.
FIXTURES_PER_PAGE = 128


class Programme:
    """The round that the request asks for, by default the one being played."""

    def __init__(self, request: HttpRequest, competition: Competition, *, gathering: bool = False) -> None:
        require_unfinished(competition)
        require_tournament(competition)
        self.tournament = Tournament(competition)
        self.stages = with_all_that_is_ready(stages(self.tournament)) if gathering else stages(self.tournament)
        self.stage = stage_numbered(self.stages, request.GET.get("round"))
        engagements = self.stage.engagements if self.stage else []
        self.page: Page = Paginator(engagements, FIXTURES_PER_PAGE).get_page(request.GET.get("page"))

    @property
    def from_here_on(self) -> list[Stage]:
        return [each for each in self.stages if self.stage and each.number >= self.stage.number]

    @property
    def context(self) -> dict[str, Any]:
        return {"stages": self.stages, "stage": self.stage, "page": self.page}


@page(Competition, "results")
def results(request: HttpRequest, competition: Competition) -> HttpResponse:
    programme = Programme(request, competition, gathering=True)
    if programme.stage is None:
        return _without_fixtures(programme.tournament)
    form = ResultsForm(competition, list(programme.page), posted(request))

    def save() -> None:
        try:
            if form.results:
                enter_results(competition, form.results, actor(request))
        except RefusedResults as refused:
            for pk, reason in refused.reasons.items():
                form.parts[pk].add_error(None, reason)
            raise
        confirmed = uphold_all(competition, form.confirmed, actor(request)) if form.confirmed else 0
        if form.came_too_late or confirmed < len(form.confirmed):
            messages.warning(request, _("Some of these matches had a result by then, and were left as they were."))
        elif not (form.results or confirmed):
            raise Refused(_("Fill in at least one result."))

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
        template="admin/league/tournament/results.html",
        context=context,
    )
    return ask(request, question)


@page(Competition, "schedule")
def schedule(request: HttpRequest, competition: Competition) -> HttpResponse:
    programme = Programme(request, competition)
    if programme.stage is None:
        return _without_fixtures(programme.tournament)
    form = ScheduleForm(list(programme.page), posted(request))
    question = Question(
        title=_("Dates"),
        competition=competition,
        form=form,
        button=_("Save the dates"),
        save=lambda: schedule_fixtures(competition, form.times(programme.from_here_on), actor(request)),
        done=_("The dates have been saved."),
        then=lambda _nothing: request.get_full_path(),
        template="admin/league/tournament/schedule.html",
        context=programme.context
        | {"has_later_rounds": programme.from_here_on[1:] and not programme.tournament.is_bracket},
    )
    return ask(request, question)


def _onwards(competition: Competition, programme: Programme, entered: int) -> str:
    """Stay with the round while it has matches to play, then move on to whichever is next."""
    assert programme.stage
    if entered < len(programme.stage.unfinished):
        return page_url(competition, "results", round=programme.stage.number, page=programme.page.number)
    return page_url(competition, "draw" if next_step(competition) == "draw" else "results")


def _without_fixtures(tournament: Tournament) -> HttpResponse:
    return redirect(page_url(tournament.competition, "enter_match" if obstacle_to_drawing(tournament) else "draw"))
