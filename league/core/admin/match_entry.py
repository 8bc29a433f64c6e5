"""Entering and correcting a match, on one form that shows the rating changes before it saves."""

from collections.abc import Callable

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _

from league.core.admin.pages import actor, page, page_url
from league.core.admin.previews import match_lines
from league.core.admin.questions import Question, ask, posted
from league.core.forms.matches import CorrectionForm, MatchForm
from league.core.models import Competition, Match, Player
from league.core.queries.kinds import kind_of
from league.core.queries.match_search import MatchSearch
from league.core.queries.organisers import known_entrants
from league.core.queries.previews import Change, Preview, match_changes
from league.core.queries.roster import suggested_names
from league.core.queries.states import lineup_at
from league.core.services.locks import require_open
from league.core.services.matches import edit_match, propose_edit, propose_match, record_match
from league.core.services.players import find_or_create_players, require_usable
from ratings.errors import Refused

LATEST = 5


@page(Competition, "enter_match")
def enter_match(request: HttpRequest, competition: Competition) -> HttpResponse:
    # If the season has finished meanwhile, the service refuses the form, which keeps what was typed.
    if request.method != "POST":
        require_open(competition)
    form = _with_newcomers(request, competition, lambda known: MatchForm(competition, known, posted(request)))
    is_live = "HX-Request" in request.headers
    context: dict[str, object] = {"is_live": is_live}
    if not is_live:
        context["lines"] = match_lines(competition, MatchSearch(competition).page(LATEST))

    def own_changes(change: Change) -> Preview | None:
        """Preview only this match's players. Finding who else would move is too slow for every keystroke."""
        match = change.events[0]
        if not competition.is_rated:
            if match.pk:
                context.update(fixture=match.pk, fixture_name=kind_of(competition).fixture_name(competition, match))
            return None
        if not lineup_at(competition, match.player_ids, match.at).has_later_events:
            return Preview([], match_changes(change))
        context["is_partial"] = is_live
        return Preview([], match_changes(change)) if is_live else None

    question = Question(
        title=_("Enter a match"),
        competition=competition,
        form=form,
        propose=lambda: propose_match(competition, form.result),
        shortcut=own_changes,
        button=_("Save the match"),
        save=lambda: record_match(competition, form.result, actor(request)),
        once=True,
        done=_("The match has been saved."),
        then=lambda _match: page_url(competition, "enter_match"),
        template="core/admin/match_preview.html" if is_live else "core/admin/match_entry.html",
        context=context,
    )
    return ask(request, question)


def correct_match(request: HttpRequest, match: Match) -> HttpResponse:
    competition = match.competition
    form = _with_newcomers(request, competition, lambda known: CorrectionForm(match, known, posted(request)))
    question = Question(
        title=_("Correct match %(id)s") % {"id": match.pk},
        competition=competition,
        form=form,
        propose=lambda: propose_edit(match, form.result),
        button=_("Save the correction"),
        save=lambda: edit_match(match, form.result, actor(request), form.cleaned_data["reason"]),
        done=_("The match has been corrected."),
        back=_where_listed(match),
        template="core/admin/match_correction.html",
        context={"match": match},
    )
    return ask(request, question)


def _where_listed(match: Match) -> str:
    if not match.competition.is_rated and (listing := kind_of(match.competition).page_listing(match)):
        name, query = listing
        return page_url(match.competition, name, **query)
    return page_url(Match, "changelist", competition=match.competition_id)


@page(Competition, "names")
def names(request: HttpRequest, competition: Competition) -> HttpResponse:
    known = known_entrants(actor(request), competition)
    return JsonResponse({"names": suggested_names(known, competition, request.GET.get("q", ""))})


def _with_newcomers(
    request: HttpRequest, competition: Competition, make_form: Callable[[QuerySet[Player]], MatchForm]
) -> MatchForm:
    """Add the form's unknown names to the roster if the user pressed that button, and return the form."""
    known, teams = known_entrants(actor(request), competition), competition.ruleset.rates_teams
    form = make_form(known)
    if "_add" not in request.POST or form.is_valid() or not form.strangers:
        return form
    try:
        require_usable(actor(request), form.strangers, teams=teams)
    except Refused as refusal:
        form.refuse_strangers(str(refusal))
        return form
    find_or_create_players(form.strangers, teams=teams)
    return make_form(known)
