"""The reporting form, wherever it appears. Every tap is a plain submission, which htmx only makes smoother."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext as _

from league.forms.browsing import NameFilter
from league.forms.line_up import LineUp, line_up_query
from league.forms.reports import ReportForm
from league.models import Competition, Event, Match, Player
from league.queries.inbox import unconfirmed_of
from league.queries.opponents import offered_players, recent_matches
from league.queries.previews import Proposal, match_changes
from league.queries.reporters import Reporter, sides_of
from league.queries.tournaments.waiting import takes_only_fixtures
from league.rules.hashing import hashed
from league.services.matches import Result
from league.services.submissions import submit_once, submitted
from league.web.tournaments.reporting import fixture_choices
from ratings.errors import Refused


@dataclass(kw_only=True)
class Entry:
    competition: Competition
    reporter: Reporter
    propose: Callable[[Result], Proposal]
    save: Callable[[Result], Match]
    then: Callable[[Event], HttpResponse]
    start: QueryDict
    """What the form opens with. By default it has the reporter on the first side."""
    amended: Match | None = None
    has_fixed_sides: bool = False
    template: str = "league/report.html"


def enter(request: HttpRequest, entry: Entry, **context: Any) -> HttpResponse:
    competition, reporter = entry.competition, entry.reporter
    known = reporter.known_entrants(competition)
    me = Player.objects.filter(pk__in=reporter.selves, is_team=competition.ruleset.rates_teams).order_by("pk").first()
    data = request.POST or entry.start or QueryDict(f"side1={me.pk}" if me else "")
    line_up = LineUp(competition, known, data)
    form, key = ReportForm(line_up, entry.amended), request.POST.get("key") or secrets.token_urlsafe()

    if not (entry.has_fixed_sides or entry.amended) and takes_only_fixtures(competition):
        entry = replace(entry, has_fixed_sides=True)
        context["is_chosen_fixture"] = line_up.is_playable
        if not line_up.is_playable:
            context |= fixture_choices(request, competition, reporter)

    if form.is_valid():
        seen = hashed(repr(form.result))
        try:
            # Only a result whose changes were on the screen is sent.
            if "send" in request.POST and request.POST.get("seen") == seen:
                return entry.then(_send_once(request, entry, form.result, f"{key}:{seen}"))
            context |= {"changes": match_changes(entry.propose(form.result)), "seen": seen}
            waiting = unconfirmed_of([player.pk for player in line_up.players], competition)
            context["unconfirmed"] = waiting.exclude(pk=entry.amended.pk) if entry.amended else waiting
        except Refused as refusal:
            form.add_error(None, str(refusal))

    if not entry.has_fixed_sides:
        context |= _choices(entry, line_up, known, me)
    context |= {"competition": competition, "entry": entry, "form": form, "line_up": line_up, "key": key}
    return render(request, entry.template, context | {"shows_ratings": reporter.can_see(competition)})


def _send_once(request: HttpRequest, entry: Entry, result: Result, key: str) -> Event:
    """Each opening of the form has its own key, so a rematch with the same score is a new match."""
    key = f"report:{request.user.pk}:{request.path}:{key}"
    return submitted(key) or submit_once(key, "", lambda: entry.save(result))


def _prompt(line_up: LineUp, filling: int) -> str:
    if teammates := line_up.sides[filling - 1]:
        return _("Who played with %(names)s?") % {"names": " + ".join(each.name for each in teammates)}
    if len(line_up.sides) == 2 and line_up.players:
        return _("Who played against %(names)s?") % {"names": " + ".join(each.name for each in line_up.players)}
    return _("Who else played?") if line_up.players else _("Who played?")


def _choices(entry: Entry, line_up: LineUp, known: QuerySet[Player], me: Player | None) -> dict[str, Any]:
    competition = entry.competition
    recent = recent_matches(competition, me)
    filling = line_up.side_to_fill(recent.side_size)
    if filling is None:
        return {}
    typed = "" if "add" in line_up.data else NameFilter(line_up.data).chosen.get("q", "")
    offered = offered_players(competition, known, recent, [player.pk for player in line_up.players], typed)
    choices = {"filling": filling, "prompt": _prompt(line_up, filling), "typed": typed, "offered": offered}
    if me and recent.own and line_up.players == [me] and not entry.amended:
        last = recent.own[0]
        own = sides_of([me.pk], last)
        opponents = [pk for index, side in enumerate(last) if index not in own for pk in side.players]
        choices |= {
            "rematch": line_up_query(last),
            "last_opponents": Player.objects.filter(pk__in=opponents).order_by("key"),
        }
    return choices
