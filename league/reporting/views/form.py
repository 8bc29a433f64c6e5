"""The reporting form, wherever it appears. Every tap is a plain submission, which a script only makes smoother.

A report is for one fixture. Where a draw says who plays whom, reporting starts with choosing it.
"""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from league.core.forms.filters import NameFilter
from league.core.forms.matches import usual_side_size
from league.core.forms.score_fields import ROLES
from league.core.forms.staleness import as_shown, overtaken, stamp
from league.core.labels import Text
from league.core.models import Competition, Event, Match, Player
from league.core.queries.previews import Change, ladder_gains, match_changes, who_would_move
from league.core.queries.results import listed
from league.core.queries.roster import players_by_id
from league.core.services.fixtures import time_played
from league.core.services.locks import submit_once, submitted
from league.core.services.matches import Result
from league.core.views.access import visible_to
from league.infra.text import is_id
from league.reporting.forms import LineUp, ReportForm, line_up_query, result_facts, with_sides
from league.reporting.queries.inbox import unconfirmed_of
from league.reporting.queries.opponents import offered_players, recent_matches
from league.reporting.queries.reporters import Reporter, sides_of
from league.reporting.queries.reports import sides_in_words, twins_of
from league.reporting.rules import is_same_result, line_ups
from league.reporting.services.confirmations import current_case
from league.reporting.services.reports import (
    ReportedAlready,
    amend_report,
    fixture_meant,
    propose_amendment,
    propose_report,
    report_result,
    require_amendable,
)
from league.reporting.views import kept
from league.tournaments.queries.open_fixtures import open_fixtures, takes_only_fixtures
from league.tournaments.queries.rounds import fixture_names
from ratings.errors import Refused
from ratings.events import Side

MOST_OFFERED = 20
SALT = "league.report.fixture"


def fixture_token(match: Event) -> str:
    """Sign the fixture's id.

    The form shows a played fixture's result, which may be private, so ids must not be forged.
    """
    return Signer(salt=SALT).sign(str(match.pk))


def fixture_id_in(data: QueryDict) -> int | None:
    try:
        return int(Signer(salt=SALT).unsign(data.get("fixture", "")))
    except BadSignature:
        return None


def fixture_choices(request: HttpRequest, competition: Competition, reporter: Reporter) -> dict[str, Any]:
    is_anyones = reporter.holds_link_to(competition) or reporter.runs(competition)
    typed = NameFilter(request.GET).chosen.get("q", "")
    found = listed(
        competition, open_fixtures(competition, None if is_anyones else reporter.selves, typed)[: MOST_OFFERED + 1]
    )
    names = fixture_names(competition, [each.event for each in found])
    return {
        "fixtures": [(each, names.get(each.event.pk), _query(each.event)) for each in found[:MOST_OFFERED]],
        "has_more": len(found) > MOST_OFFERED,
        "typed": typed,
    }


def needs_fixture(competition: Competition, reporter: Reporter) -> bool:
    takes_any = competition.ruleset.takes_free_reports or reporter.runs(competition)
    return takes_only_fixtures(competition) or not takes_any


def _query(match: Event) -> str:
    return f"{line_up_query(match.sides)}&{urlencode({'fixture': fixture_token(match)})}"


@dataclass(kw_only=True)
class Entry:
    competition: Competition
    reporter: Reporter
    then: Callable[[Event], HttpResponse]
    start: QueryDict = field(default_factory=QueryDict)
    """What the form opens with. By default it has the reporter on the first side."""
    scheduled: Match | None = None
    amended: Match | None = None
    fixed_sides: Sequence[Side] = ()
    names_own_team: bool = False
    template: str = "reporting/report.html"


def enter(request: HttpRequest, entry: Entry, **context: Any) -> HttpResponse:
    visit = _Visit(request, entry)
    if kept.is_kept(request):
        return kept.stored(visit.send_kept())
    return visit.answer_repeat() or visit.turn_away() or visit.send() or visit.show(context)


class _Visit:
    """One request to the form. Each method but `send_kept` and `show` answers it only if it has reason to."""

    def __init__(self, request: HttpRequest, entry: Entry) -> None:
        self.request, self.entry = request, entry
        self.competition, self.reporter = competition, reporter = entry.competition, entry.reporter
        self.me = reporter.player_in(competition)
        # The reporter stands first, unless a fixture has said who is at home or has White.
        is_first = not (entry.fixed_sides and competition.ruleset.scoring.first_side)
        data = request.POST or entry.start or QueryDict(f"side1={self.me.pk}" if self.me and is_first else "")
        find = partial(reporter.find_entrants, competition)
        self.line_up = LineUp(competition, find, with_sides(data, entry.fixed_sides) if entry.fixed_sides else data)
        self.form = ReportForm(self.line_up, entry.amended)
        self.result = self.form.result if self.form.is_valid() else None
        self.key = request.POST.get("key") or secrets.token_urlsafe()
        self.is_sending = "send" in request.POST
        self.is_drawn = not (entry.scheduled or entry.amended) and needs_fixture(competition, reporter)
        self.shown_fixture = fixture_id_in(data)
        self.entered_at = kept.entered_at(request)
        self.fixture = entry.scheduled or self._find_fixture()
        if self.fixture and not (competition.is_rated or entry.amended):
            self.form["played_at"].help_text = _("Leave empty if it was played as planned, or just now.")
        outdated = overtaken(request.POST, as_shown(request.POST, self.facts))
        self.warning = outdated.message if outdated else ""

    def facts(self) -> dict[str, object]:
        """What the form rests on, besides what is typed into it."""
        facts: dict[str, object] = {_("Competition"): self.competition.name}
        if self.entry.amended:
            facts |= result_facts(self.entry.amended)
        elif self.entry.scheduled:
            facts[_("Players")] = sides_in_words(self.entry.scheduled.sides, scheduled=True)
        return facts

    @property
    def seen(self) -> str:
        return f"{self.competition.pk}:{self.fixture and self.fixture.pk}:{self.form.digest}"

    def answer_repeat(self) -> HttpResponse | None:
        """Answer a double tap or a retry with the same redirect as the first request."""
        if not (self.is_sending and self.result and (sent := submitted(self._submission))):
            return None
        try:
            return self.entry.then(self._submit(self.result))
        except Refused:
            warning = _("This form has been sent once already, as “%(result)s”. Check it before you send it again.")
            self.warning, self.key = (
                warning % {"result": sides_in_words(sent.sides, self.form.scoring)},
                secrets.token_urlsafe(),
            )
            return None

    def turn_away(self) -> HttpResponse | None:
        """Explain that the match which the form was opened for can no longer take a result."""
        if not (news := self._obstacle()):
            return None
        match = self.entry.amended or self.fixture
        typed = self.result if self.request.POST else None
        if typed and not (match and not match.is_void and is_same_result(match.sides, typed.sides)):
            unsent = _("What you entered was not sent: %(result)s.") % {
                "result": sides_in_words(typed.sides, self.form.scoring)
            }
            messages.error(self.request, f"{news} {unsent}")
        else:
            messages.warning(self.request, " ".join([news, _("Nothing more was sent.")]) if typed else news)
        return redirect(self._address_of(match))

    def send(self) -> HttpResponse | None:
        """Save the result, but only if the user has seen its rating changes."""
        if not (self.is_sending and self.result) or self.warning or self.request.POST.get("seen") != self.seen:
            return None
        try:
            return self.entry.then(self._submit(self.result))
        except ReportedAlready:
            return None
        except Refused as refusal:
            self.form.add_error(None, str(refusal))
        # Someone else's result may have come in while this one waited for the lock.
        self.fixture = self.fixture and Match.objects.filter(pk=self.fixture.pk).first()
        return self.turn_away()

    def send_kept(self) -> Event:
        """Save a result that a phone has kept. Nobody is there to see its rating changes, or to answer a question."""
        if not submitted(self._submission) and (obstacle := self._obstacle() or self.warning):
            raise Refused(obstacle)
        if not self.result:
            problems = [f"{label}: {error}" for _id, label, error in self.form.problems]
            raise Refused(" ".join(problems or map(str, self.form.non_field_errors())))
        try:
            return self._submit(self.result)
        except ReportedAlready:
            raise Refused(
                _("Somebody else has reported this result. Discard it, unless it was another match.")
            ) from None

    def show(self, context: dict[str, Any]) -> HttpResponse:
        entry, competition, fixture = self.entry, self.competition, self.fixture
        if self.result and self.form.is_valid():
            try:
                context |= self._verdict(self.result)
            except Refused as refusal:
                self.form.add_error(None, str(refusal))
        if self.is_drawn and not fixture:
            context |= fixture_choices(self.request, competition, self.reporter)
        elif not (self.is_drawn or entry.fixed_sides):
            context |= _choices(entry, self.line_up, self.me)
        if match := fixture or entry.amended:
            context["fixture_name"] = fixture_names(competition, [match]).get(match.pk)
        if entry.names_own_team and (own := sides_of(self.reporter.selves, self.line_up.unplayed_sides)):
            context["own_side"] = own[0] + 1
        context |= {
            "competition": competition,
            "entry": entry,
            "form": self.form,
            "line_up": self.line_up,
            "key": self.key,
            "shown": stamp(self.facts()),
            "warning": self.warning,
            "fixture_token": fixture and fixture_token(fixture),
            "is_drawn": self.is_drawn,
            "roles": self._roles(),
            "has_fixed_sides": self.is_drawn or bool(entry.fixed_sides),
            "shows_ratings": self.reporter.can_see(competition),
        }
        return render(self.request, entry.template, context)

    def _obstacle(self) -> str:
        match = self.fixture
        if self.entry.amended:
            try:
                require_amendable(current_case(self.entry.amended, self.reporter.user))
            except Refused as refusal:
                return str(refusal)
        elif match and match.status != Event.Status.SCHEDULED and not match.is_void:
            result = sides_in_words(match.sides, self.form.scoring)
            return _("This match has a result already: %(result)s.") % {"result": result}
        elif (match and match.is_void) or (self.is_drawn and self.shown_fixture and not match):
            return _("This match is no longer waiting for a result.")
        return ""

    def _roles(self) -> Sequence[Text]:
        """Such as Home and Away. A fixture decides them, in whatever order its sides stand here."""
        if len(self.line_up.sides) > 2:
            return ()
        roles = ROLES.get(self.competition.ruleset.scoring.first_side, ())
        is_reversed = self.fixture and {each.pk for each in self.line_up.sides[0]} != {*self.fixture.sides[0].players}
        return roles[::-1] if is_reversed else roles

    def _find_fixture(self) -> Match | None:
        """The one that the form showed, whatever has become of it, or else the next between these sides."""
        if self.entry.amended or not self.line_up.is_playable:
            return None
        sides = self.line_up.unplayed_sides
        if self.shown_fixture:
            shown = Match.objects.filter(pk=self.shown_fixture, competition=self.competition).first()
            if shown and line_ups(shown.sides) == line_ups(sides):
                # A queue's match is meant only by a result from after it began, so that is asked afresh.
                if not (self.competition.is_rated and shown.status == Event.Status.SCHEDULED):
                    return shown
            elif self.is_drawn:
                return None
        return fixture_meant(self.competition, self._dated(self.result or Result(sides)), self.reporter)

    def _dated(self, result: Result, fixture: Match | None = None) -> Result:
        """A result that had to wait for a signal gets the time that it would have got when it was entered."""
        if result.played_at or not self.entered_at or (fixture and time_played(fixture) <= self.entered_at):
            return result
        return replace(result, played_at=self.entered_at)

    def _verdict(self, result: Result) -> dict[str, Any]:
        amended = self.entry.amended
        waiting = unconfirmed_of([each.pk for each in self.line_up.players], self.competition)
        change = self._propose(result)
        verdict: dict[str, Any] = {
            "changes": match_changes(change),
            "moves": None if self.competition.ruleset.has_figure else who_would_move(change).moves,
            "rated": self.competition.counts_for_id and ladder_gains(change, visible_to(self.request)),
            "seen": self.seen,
            "unconfirmed": waiting.exclude(pk=amended.pk) if amended else waiting,
        }
        twins = [] if amended else twins_of(self.competition, result.sides, result.played_at, self.reporter)
        if twins:
            verdict |= {
                "twins": [(twin, sides_in_words(twin.sides, self.form.scoring)) for twin in twins],
                "twin_address": self._address_of(twins[0]),
            }
        return verdict

    def _propose(self, result: Result) -> Change:
        if self.entry.amended:
            return propose_amendment(self.entry.amended, result, self.reporter)
        return propose_report(self.competition, result, self.reporter, self.fixture)

    def _submit(self, result: Result) -> Event:
        def save() -> Match:
            if self.entry.amended:
                return amend_report(self.entry.amended, result, self.reporter)
            besides = [int(each) for each in self.request.POST.get("send", "").split() if is_id(each)]
            return report_result(
                self.competition, self._dated(result, self.fixture), self.reporter, self.fixture, besides
            )

        return submit_once(self._submission, self.form.digest, save)

    @property
    def _submission(self) -> str:
        return kept.submission_key(self.request, self.key)

    def _address_of(self, match: Match | None) -> str:
        """Where to go after reporting.

        Someone with only the reporting link cannot open the match, so they start again.
        """
        if match and self.reporter.can_see(self.competition):
            return match.get_absolute_url()
        return self.request.path


def _prompt(line_up: LineUp, filling: int) -> str:
    if filling > len(line_up.sides):
        return _("Who else played?")
    if teammates := line_up.sides[filling - 1]:
        return _("Who played with %(names)s?") % {"names": " + ".join(each.name for each in teammates)}
    if len(line_up.sides) == 2 and line_up.players:
        return _("Who played against %(names)s?") % {"names": " + ".join(each.name for each in line_up.players)}
    return _("Who else played?") if line_up.players else _("Who played?")


def _choices(entry: Entry, line_up: LineUp, me: Player | None) -> dict[str, Any]:
    competition = entry.competition
    recent = recent_matches(competition, me)
    filling = line_up.side_to_fill(recent.side_size if recent.anyones else usual_side_size(competition.ruleset))
    if filling is None:
        return {}
    typed = "" if "add" in line_up.data else NameFilter(line_up.data).chosen.get("q", "")
    known, lately = partial(entry.reporter.known_entrants, competition), recent.players()
    offered = offered_players(competition, known, lately, [player.pk for player in line_up.players], typed)
    choices = {"filling": filling, "prompt": _prompt(line_up, filling), "typed": typed, "offered": offered}
    if me and recent.own and line_up.players == [me] and not entry.amended:
        last = recent.own[0]
        own = sides_of([me.pk], last)
        opponents = [pk for index, side in enumerate(last) if index not in own for pk in side.players]
        choices |= {
            "rematch": line_up_query(last),
            "last_opponents": sorted(players_by_id(opponents, lately).values(), key=lambda player: player.key),
        }
    return choices
