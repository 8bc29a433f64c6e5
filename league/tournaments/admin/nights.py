"""The one page from which a club night is run."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from league.core.admin.pages import actor, page, page_url
from league.core.admin.questions import Question, ask, posted
from league.core.models import Competition, Match
from league.core.queries.organisers import may_change_player
from league.core.services.locks import locked, require_unfinished
from league.core.services.matches import edit_match, propose_edit
from league.core.services.rules import change_settings
from league.tournaments.admin.draws import draw_shown, signed
from league.tournaments.forms.nights import CorrectionForm, NightForm
from league.tournaments.queries.nights import Night, possible_guests
from league.tournaments.queries.placings import Placings
from league.tournaments.queries.rounds import Contender, Engagement, stage_numbered
from league.tournaments.rules.formats.club_night import is_club_night
from league.tournaments.services import draws, nights
from league.tournaments.services.fixtures import RefusedResults, settle_round
from ratings.errors import Refused


@page(Competition, "night")
def night_page(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_unfinished(competition)
    if not is_club_night(competition.ruleset):
        raise Refused(_("That is only for an Americano or a Mexicano."))
    night = Night(competition)
    if wanted := request.GET.get("correct"):
        played = (each for stage in night.stages for each in stage.engagements if night.tournament.counts(each.game))
        if engagement := next((each for each in played if str(each.game.id) == wanted), None):
            return _correct(request, competition, engagement)
        raise Refused(_("That match has no result to correct."))
    stage = stage_numbered(night.stages, request.GET.get("round", str(night.next_round - 1)))
    guests = [each for each in possible_guests(competition) if may_change_player(actor(request), each)]
    form = NightForm(night, stage.engagements if stage else [], guests, posted(request))
    context = {
        "night": night,
        "stage": stage,
        "table": list(Placings(night.tournament)) if competition.match_count else [],
        "can_take_back": draws.can_take_back(night.tournament),
    }
    if stage is night.latest:
        context |= _next_round(night, regardless="ahead" in request.GET)
    question = Question(
        title=_("Run the night"),
        competition=competition,
        form=form,
        shown={_("The next round"): night.next_round},
        button=_("Save"),
        save=lambda: _answer(request, night, form),
        then=str,
        template="tournaments/admin/night.html",
        context=context,
    )
    return ask(request, question)


def _next_round(night: Night, *, regardless: bool) -> dict[str, Any]:
    """The draw to offer, or why there can be none."""
    if night.latest and night.latest.unfinished and not regardless:
        return {}
    try:
        draw = draws.propose_draw(night.tournament.competition, regardless=regardless)
    except Refused as refusal:
        return {"obstacle": str(refusal)}
    [[proposed]], players = draw.rounds, night.tournament.players
    return {
        "courts": [[Contender([players[pk] for pk in side], False) for side in sides] for sides in proposed.doubles],
        "resting": [players[pk] for pk in proposed.resting],
        "repeats": len(proposed.repeats),
        "signed": signed(draw),
    }


def _answer(request: HttpRequest, night: Night, form: NightForm) -> str:
    """Do what the button says, and return the address to go to next."""
    competition, action = night.tournament.competition, request.POST.get("_save", "")
    if action == "start" and not form.changes_next_round:
        nights.start_round(competition, draw_shown(request), actor(request))
        return page_url(competition, "night")
    if newcomers := _save(night, form, action, actor(request)):
        messages.info(request, _("New to the roster: %(names)s.") % {"names": ", ".join(newcomers)})
    news = {
        "start": _("Your changes have been saved. Check the new draw, and then start the round."),
        "take_back": _("The round has been taken back."),
        "finish": _("The night has finished."),
    }
    messages.success(request, news.get(action, _("Saved.") if form.changes_next_round else ""))
    # Someone who was drawing ahead goes on doing so.
    query = {"ahead": 1} if "ahead" in request.GET and action in ("", "start") else {}
    return page_url(competition, "change" if action == "finish" else "night", **query)


def _save(night: Night, form: NightForm, action: str, user: User) -> list[str]:
    """Everything that was filled in, or nothing. Returns the names that were new to the roster."""
    newcomers = []
    with locked(night.tournament.competition) as competition:
        if action == "take_back":
            nights.take_back_round(competition, night.next_round - 1, user)
        elif form.results or form.confirmed:
            try:
                settle_round(competition, form.results, form.confirmed, user)
            except RefusedResults as refused:
                form.refuse(refused.reasons)
                raise
        if {"here", "names"}.intersection(form.changed_data):
            here, before = set(form.cleaned_data["here"]), set(night.here)
            newcomers = nights.come_and_go(competition, here - before, before - here, form.cleaned_data["names"], user)
        if "courts" in form.changed_data:
            change_settings(competition, {"courts": form.cleaned_data["courts"]}, user)
        if action == "finish":
            nights.finish_night(competition, form.cleaned_data["guests"], user)
    return newcomers


def _correct(request: HttpRequest, competition: Competition, engagement: Engagement) -> HttpResponse:
    form, match = CorrectionForm(competition, engagement, posted(request)), Match.objects.get(pk=engagement.game.id)
    question = Question(
        title=_("Correct a score"),
        text=_("The table follows the new score. Rounds that have been drawn stay as they are."),
        competition=competition,
        form=form,
        button=_("Save the correction"),
        propose=lambda: propose_edit(match, form.corrected),
        save=lambda: edit_match(match, form.corrected, actor(request)),
        done=_("The score has been corrected."),
        back=page_url(competition, "night"),
        template="tournaments/admin/night_correction.html",
        context={"each": engagement},
    )
    return ask(request, question)
