"""The steps of a season's life: opening, finishing, reopening and the season that follows."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from league.core.admin.log_words import rules_in_words
from league.core.admin.long_requests import leave_to_worker
from league.core.admin.pages import actor, page, page_url, site
from league.core.admin.questions import Question, ask, posted
from league.core.admin.starting_ratings import checked_carry_source
from league.core.forms.competitions import NextSeasonForm
from league.core.forms.fields import ReasonForm
from league.core.models import Competition
from league.core.queries.kinds import kind_of
from league.core.queries.previews import Change, Preview
from league.core.queries.rows import Row
from league.core.queries.standings import standings_of
from league.core.rules.ruleset import Ruleset
from league.core.services import seasons
from league.core.services.links import matches_to_relink
from league.core.services.locks import require_open
from league.core.services.starting_ratings import carry_over_into
from ratings.errors import Refused

PODIUM = 10


@page(Competition, "open")
def open_season(request: HttpRequest, competition: Competition) -> HttpResponse:
    seasons.require_draft(competition)
    rules = rules_in_words(competition.rules, fine_tuning=False)
    source = checked_carry_source(request, competition) if competition.carries_over else None
    question = Question(
        title=_("Open %(name)s") % {"name": competition},
        text=_(
            "Opening lets you enter results, and takes a copy of these rules. The rating system and who gets a rating "
            "are then fixed. You can still change the rest, after seeing who would move."
        )
        if competition.is_rated
        else _("Opening takes a copy of these rules, and lets you publish a draw and enter results.")
        if competition.ruleset.needs_a_draw
        else _("Opening takes a copy of these rules, and lets you enter results."),
        competition=competition,
        button=_("Open it"),
        save=lambda: seasons.open_competition(competition, actor(request)),
        done=_("%(name)s is open.") % {"name": competition},
        rows=source.standings.count() if source else 0,
        shown=rules,
        template="core/admin/opening.html",
        context={
            "rules": rules,
            "carry": carry_over_into(competition) if source else None,
        },
    )
    return ask(request, question)


@page(Competition, "finish")
def finish(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_open(competition)
    question = Question(
        title=_("Finish %(name)s") % {"name": competition},
        text=_("Finishing records the final places. Nothing can be changed afterwards, unless you reopen it."),
        competition=competition,
        button=_("Finish the season"),
        save=lambda: seasons.finish_competition(competition, actor(request)),
        done=_("%(name)s is finished.") % {"name": competition},
        rows=competition.standings.count(),
        shown={_("Matches played"): competition.match_count},
        template="core/admin/finishing.html",
        context={
            "obstacles": seasons.obstacles_to_finishing(competition),
            "top": _leaders(competition),
        },
    )
    return ask(request, question)


def _leaders(competition: Competition) -> list[Row]:
    if competition.is_rated:
        return standings_of(competition)[:PODIUM]
    return kind_of(competition).leaders(competition, PODIUM)


@page(Competition, "reopen")
def reopen(request: HttpRequest, competition: Competition) -> HttpResponse:
    seasons.require_finished(competition)
    form = ReasonForm(posted(request))
    question = Question(
        title=_("Reopen %(name)s") % {"name": competition},
        text=_(
            "Reopening replays the season and lets you change it. A season that carried ratings over from this one "
            "keeps them until you work them out again."
        )
        if competition.is_rated
        else _("Reopening lets you correct it. Its final places leave the players' pages until you finish it again."),
        competition=competition,
        form=form,
        propose=(lambda: seasons.propose_reopening(competition)) if competition.is_rated else None,
        button=_("Reopen"),
        save=lambda: seasons.reopen_competition(competition, actor(request), form.cleaned_data["reason"]),
        done=_("%(name)s is open again.") % {"name": competition},
        rows=competition.standings.count() + matches_to_relink(competition),
    )
    return ask(request, question)


@page(Competition, "next_season")
def next_season(request: HttpRequest, competition: Competition) -> HttpResponse:
    seasons.require_no_successor(competition)
    if competition.is_draft:
        require_open(competition)
    if own_page := not competition.is_rated and kind_of(competition).next_season_page(competition):
        return redirect(page_url(competition, own_page))
    form = NextSeasonForm(competition, posted(request), _tried_rules(request, competition))
    fitted = None
    if "_save" in request.POST and form.is_valid():
        rows = competition.standings.count() + matches_to_relink(competition)
        leave_to_worker(request, rows + competition.match_count * form.fits)
        try:
            fitted = seasons.fitted_settings(competition, form.options()) if form.fits else None
        except Refused as refusal:
            form.add_error(None, str(refusal))
    obstacles = seasons.obstacles_to_finishing(competition, hands_on=True) if competition.is_open else []
    carry = None if obstacles else form.carried()
    text = _("The new season opens with the same settings and organisers. Records start again at 0–0.")
    if form.tried:
        text = _("The new season opens with the system and settings that you tried. Records start again at 0–0.")
    if not competition.is_finished:
        text = _("This finishes %(name)s.") % {"name": competition} + " " + text
    question = Question(
        title=_("Start the next season"),
        text=text,
        competition=competition,
        form=form,
        # Nobody moves in this season. What has to be confirmed is where everyone starts in the next.
        propose=(lambda: Change(competition, starts=carry.all_starts)) if carry else None,
        shortcut=lambda _change: Preview([]),
        button=_("Start the next season"),
        save=lambda: seasons.next_season(
            competition, form.cleaned_data["slug"], form.options(), actor(request), fitted
        ),
        done=_("The new season is open."),
        then=page_url,
        template="core/admin/next_season.html",
        context={"obstacles": obstacles, "carry": carry},
    )
    return ask(request, question)


def _tried_rules(request: HttpRequest, competition: Competition) -> Ruleset | None:
    offered = (each.tried_rules(request) for each in site.contributors(request))
    return next(filter(None, offered), None) if competition.is_rated else None
