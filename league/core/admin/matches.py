"""The list of matches, one competition at a time, and the list of scores to check."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.core.admin.base import LeagueAdmin
from league.core.admin.jobs import progress_of
from league.core.admin.long_requests import may_take_long
from league.core.admin.match_entry import correct_match
from league.core.admin.pages import actor, found, page, page_url, render_page
from league.core.admin.previews import match_lines
from league.core.admin.questions import Question, ask
from league.core.admin.site import RESULTS, Link, ToDo
from league.core.forms.filters import MatchSearchForm
from league.core.models import Competition, Match, Player, ScoreDoubt
from league.core.queries.links import event_numbered, shown_sources
from league.core.queries.match_search import MatchSearch, voided_together
from league.core.queries.organisers import current_competition, known_entrants, running_competitions
from league.core.queries.permissions import managed_competitions, takes_part
from league.core.services.matches import accept_scores
from ratings.errors import Refused

MOST_DOUBTS_LISTED = 100
MOST_LISTED = 20


def scores_to_check(request: HttpRequest) -> Iterable[ToDo]:
    doubts = ScoreDoubt.objects.standing().filter(competition=OuterRef("pk"))
    for each in managed_competitions(request.user).filter(Exists(doubts)):
        text = _("In %(name)s, some results do not agree with their scores.") % {"name": each}
        yield ToDo(text, Link(_("Check them"), page_url(each, "check_scores")))


@page(Competition, "check_scores")
def check_scores(request: HttpRequest, competition: Competition) -> HttpResponse:
    ids = list(competition.score_doubts.standing().order_by("-pk").values_list("pk", flat=True))
    if not ids:
        raise Refused(_("No result is waiting to have its score checked."))
    listed = Match.objects.filter(pk__in=ids[:MOST_DOUBTS_LISTED]).order_by("-at", "-pk")
    question = Question(
        title=_("Check these scores"),
        text=_(
            "In each of these matches, a side scored more than another and was not placed above it. Open a match to "
            "correct it. If they are all right, as when the lowest score wins, say so below."
        ),
        competition=competition,
        shown={_("Results to check"): len(ids), _("The newest is match"): ids[0]},
        button=ngettext("It is right as it is", "They are right as they are", len(ids)),
        save=lambda: accept_scores(competition, ids, actor(request)),
        done=_("The results stay as they are."),
        template="core/admin/listed_matches.html",
        context={"lines": match_lines(competition, list(listed)), "more": len(ids[MOST_DOUBTS_LISTED:])},
    )
    return ask(request, question)


@admin.register(Match)
class MatchAdmin(LeagueAdmin):
    """Has its own list, because Django's counts rows and pages by offset: too slow for a million matches."""

    group = RESULTS
    leads = True
    summary = gettext_lazy("Find a result, and correct, void or restore it.")

    def menu_links(self, request: HttpRequest) -> Iterable[Link]:
        yield Link(_("Enter a match"), page_url(Match, "add"), _("See the rating changes before you save."))
        yield from super().menu_links(request)

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        return scores_to_check(request)

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if not competition.is_draft:
            yield Link(_("Matches"), page_url(Match, "changelist", competition=competition.pk), self.summary)

    def player_links(self, request: HttpRequest, player: Player) -> Iterable[Link]:
        played_in = managed_competitions(request.user).filter(takes_part(competition=OuterRef("pk"), player=player))
        for each in played_in.order_by("-pk")[:MOST_LISTED]:
            url = page_url(Match, "changelist", competition=each.pk, player=player.name)
            yield Link(_("Matches in %(name)s") % {"name": each}, url)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return choose_open_competition(request, _("Enter a match"), "enter_match")

    @method_decorator(may_take_long)
    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        match = found(request, Match, object_id)
        # A correction that comes too late is refused on its form, which keeps what was typed.
        if request.method == "POST" or (match.competition.is_open and not match.is_void):
            return correct_match(request, match)
        [line] = match_lines(match.competition, [match])
        title = _("Match %(id)s") % {"id": match.pk}
        context = {"line": line, "match": match, "batch": voided_together(match) if match.is_void else []}
        return render_page(request, "core/admin/match.html", title, competition=match.competition, **context)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        wanted = request.GET.get("competition")
        competition = found(request, Competition, wanted) if wanted else current_competition(actor(request))
        if competition is None:
            return choose_open_competition(request, _("Matches"), "enter_match")
        form, search = searched(request, competition)
        sources = shown_sources(competition, managed_competitions(request.user))
        before = event_numbered(competition, form.cleaned_data.get("before") or 0, sources)
        matches = search._replace(sources=sources).page(self.list_per_page + 1, before) if search else []
        return render_page(
            request,
            "core/admin/matches.html",
            _("Matches"),
            competition=competition,
            competitions=managed_competitions(request.user).order_by("-pk").only("name"),
            progress=competition.owed and progress_of(competition.owed),
            form=form,
            is_filtered=search != MatchSearch(competition),
            just_voided=form.cleaned_data.get("voided"),
            has_void=any(match.is_void for match in matches),
            lines=match_lines(competition, matches[: self.list_per_page]),
            older=len(matches) > self.list_per_page and matches[-2].pk,
        )


def choose_open_competition(request: HttpRequest, title: str, then: str) -> HttpResponse:
    links = [Link(each.name, page_url(each, then)) for each in running_competitions(request.user)]
    if len(links) == 1:
        return redirect(links[0].url)
    return render_page(request, "core/admin/choose.html", title, links=links)


def searched(request: HttpRequest, competition: Competition) -> tuple[MatchSearchForm, MatchSearch | None]:
    form = MatchSearchForm(known_entrants(actor(request), competition), request.GET)
    if not form.is_valid():
        return form, None
    return form, MatchSearch(competition, *(form.cleaned_data[name] for name in ("player", "since", "until")))
