"""A challenge ladder's public pages, and the buttons with which its players act."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from league.challenges.forms import HolidayForm
from league.challenges.models import Challenge
from league.challenges.queries import (
    CurrentList,
    challenges_of,
    holiday_days_left,
    is_challenge_ladder,
    moves_in,
    settings_of,
)
from league.challenges.services import challenges, lists
from league.challenges.services.challenges import Agent
from league.challenges.wording import challenge_in_words
from league.core.models import Competition, Event, Player
from league.core.queries.competitions import cached_by_revision
from league.core.queries.permissions import can_see, selves_of
from league.core.queries.results import Listed
from league.core.views.access import KIND_PAGES, KindPages, counting_for, visible_competition, visible_to
from league.core.views.wording.sports import scoring_in_words
from league.infra.text import is_id
from ratings.errors import Refused

Action = Callable[[HttpRequest, Competition, Player, Agent], str]
"""Does something for one of the user's entrants, and says what happened."""


def list_page(request: HttpRequest, competition: Competition) -> HttpResponse:
    current_list = cached_by_revision(competition, partial(CurrentList, competition), "current list")
    draw = partial(
        render_to_string, "challenges/parts/list.html", {"competition": competition, "lines": current_list.lines}
    )
    context = {
        "competition": competition,
        "current_list": current_list,
        "table": cached_by_revision(competition, draw, "list"),
    }
    today = timezone.localdate()
    own = (
        [pk for pk in _agent(request, competition).selves or () if pk in current_list.places]
        if competition.is_open
        else []
    )
    days_left = [holiday_days_left(competition, pk) for pk in own]
    context["panels"] = [
        (current_list.options_of(pk), days, today, today + timedelta(days=days - 1))
        for pk, days in zip(own, days_left, strict=True)
    ]
    return render(request, "challenges/list.html", context)


def rules_page(request: HttpRequest, competition: Competition) -> HttpResponse:
    context = {
        "competition": competition,
        "settings": settings_of(competition),
        "scoring": scoring_in_words(competition.rules.scoring),
        "counting": counting_for(request, competition),
    }
    return render(request, "challenges/rules.html", context)


def tv_screen(competition: Competition, number: str, rows: int, results: list[Listed]) -> tuple[str, int]:
    page = Paginator(CurrentList(competition).lines, rows).get_page(number)
    context = {"competition": competition, "lines": list(page), "results": results}
    return render_to_string("challenges/tv_screen.html", context), page.number % page.paginator.num_pages + 1


def match_context(competition: Competition, match: Event) -> dict[str, Any]:
    challenge = challenges_of(competition).filter(match=match).first()
    if challenge and challenge.is_forfeited and not competition.ruleset.outcome(match.outcome_id or 0).is_forfeit:
        # The forfeit has been corrected to a match that was played.
        challenge.state = Challenge.State.PLAYED
    # The match page takes a scheduled match's time from its `fixture`.
    return {"challenge": challenge, "fixture": challenge, "list_moves": moves_in(competition, match)}


def _agent(request: HttpRequest, competition: Competition) -> Agent:
    """On these pages organisers act as players too. A view link is not enough, since it lets its holder only look."""
    selves = selves_of(request.user)
    return Agent(cast(User, request.user), selves if selves and can_see(request.user, competition) else ())


def _attempt(request: HttpRequest, competition: Competition, act: Callable[[], str]) -> HttpResponse:
    try:
        messages.success(request, act())
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(competition)


def _posted_entrant(request: HttpRequest, competition: Competition, name: str) -> Player:
    pk = request.POST.get(name, "")
    if player := Player.objects.filter(pk=pk, rungs__competition=competition).first() if is_id(pk) else None:
        return player
    raise Refused(_("They are no longer in this list."))


def for_entrant(action: Action) -> Callable[..., HttpResponse]:
    @require_POST
    @login_required
    def view(request: HttpRequest, slug: str) -> HttpResponse:
        competition = visible_competition(request, slug)
        if not is_challenge_ladder(competition):
            raise Http404
        agent = _agent(request, competition)
        return _attempt(
            request,
            competition,
            lambda: action(request, competition, _posted_entrant(request, competition, "player"), agent),
        )

    return view


@for_entrant
def challenge(request: HttpRequest, competition: Competition, player: Player, agent: Agent) -> str:
    opponent = _posted_entrant(request, competition, "opponent")
    challenges.make_challenge(competition, player, opponent, agent)
    done = _("You have challenged %(name)s.") % {"name": opponent}
    if opponent.user_id or opponent.is_team:
        return done
    return " ".join([done, _("They have no account here, so please tell them. An organiser can accept for them.")])


@for_entrant
def holiday(request: HttpRequest, competition: Competition, player: Player, agent: Agent) -> str:
    if "back" in request.POST:
        lists.end_holiday(competition, player, agent)
        return _("Welcome back. You can challenge, and be challenged.")
    if not (form := HolidayForm(request.POST)).is_valid():
        raise Refused(_("Choose the last day of your holiday."))
    lists.start_holiday(competition, player, form.cleaned_data["last_day"], agent)
    return _("Your holiday has started, and your place is safe.")


@for_entrant
def leave(request: HttpRequest, competition: Competition, player: Player, agent: Agent) -> str:
    lists.leave_list(competition, player, agent)
    return _("You have left the list.")


@require_POST
@login_required
def answer(request: HttpRequest, pk: int, service: Callable[[Challenge, Agent], Challenge]) -> HttpResponse:
    found = get_object_or_404(Challenge, pk=pk, competition__in=visible_to(request))
    agent = _agent(request, found.competition)
    return _attempt(request, found.competition, lambda: challenge_in_words(service(found, agent)))


KIND_PAGES[Competition.Mode.CHALLENGE] = KindPages(list_page, rules_page, tv_screen, match_context)

urlpatterns = [
    path("competitions/<slug:slug>/list/challenge/", challenge, name="make-challenge"),
    path("competitions/<slug:slug>/list/holiday/", holiday, name="list-holiday"),
    path("competitions/<slug:slug>/list/leave/", leave, name="leave-list"),
    path("challenges/<int:pk>/accept/", answer, {"service": challenges.accept_challenge}, "accept-challenge"),
    path("challenges/<int:pk>/decline/", answer, {"service": challenges.decline_challenge}, "decline-challenge"),
    path("challenges/<int:pk>/withdraw/", answer, {"service": challenges.withdraw_challenge}, "withdraw-challenge"),
]
