"""“Why did I get +4?” for each player of a match, and the match's history of corrections.

Each rating system has a module of wording, with `steps`, for one player's change, and `rules`. One that has
none gets the general words in `shared`.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from league.core.labels import stock_name
from league.core.models import Competition, Event, Player
from league.core.queries.match_workings import Correction, Facts, Report
from league.core.queries.results import Listed, result_in_words
from league.core.queries.standings import side_of
from league.core.rules.scores import side_from_facts
from league.core.rules.sports import Scoring
from league.core.tags import moment
from league.core.views.wording import arena, climb, margin, shared, skill, transfer
from league.core.views.wording.shared import Case, Step, say, signed
from ratings.events import Statistics
from ratings.state import Cause, Entry
from ratings.systems import SYSTEMS
from ratings.systems.arena import Arena, Comeback

WORDING = dict.fromkeys(SYSTEMS, shared) | {
    "transfer": transfer,
    "margin": margin,
    "climb": climb,
    "arena": arena,
    "skill": skill,
}
CAUSES = {
    Cause.DECAY: gettext_lazy("Before this match, they lost points through absence."),
    Cause.COMEBACK: gettext_lazy("This completed their comeback after an absence."),
    Cause.REVERSAL: gettext_lazy("When the match was voided, these points were handed back."),
}
ON_HOLD = gettext_lazy("This rating was on hold that day, so it could not rise.")


class Explanation(NamedTuple):
    player: Player
    entry: Entry
    """The match's own."""
    earlier: list[Step]
    steps: list[Step]
    later: list[Step]


def explanations(match: Listed, report: Report) -> list[Explanation]:
    found = []
    for player in (player for side in match.sides for player in side.players):
        own = [entry for entry in report.entries if entry.player == player.pk]
        for index, entry in enumerate(own):
            if entry.cause == Cause.MATCH:
                earlier, later = (_asides(match, report, part) for part in (own[:index], own[index + 1 :]))
                found.append(Explanation(player, entry, earlier, list(_steps(match, report, entry)), later))
    return found


def _steps(match: Listed, report: Report, entry: Entry) -> Iterator[Step]:
    if not report.is_explained or entry.player in report.withheld:
        return
    event, ruleset = match.event, match.competition.ruleset
    assert event.outcome_id
    outcome = ruleset.outcome(event.outcome_id)
    if entry.player not in report.working:
        text = _("The outcome was “%(name)s”, which counts as played but moves no rating.")
        yield Step(say(text, name=stock_name(outcome.name)), "0")
        return
    statistics = (event.statistics or {}).get(entry.player, Statistics())
    case = Case(entry.before, side_of(entry.player, event.sides), event.sides, outcome, statistics, ruleset.scoring)
    yield from WORDING[ruleset.system].steps(ruleset.engine, case, report.working[entry.player])
    if entry.change != report.working[entry.player][0]:
        yield Step(str(ON_HOLD), "0")


def _asides(match: Listed, report: Report, entries: Sequence[Entry]) -> list[Step]:
    """The ledger entries made alongside a match that do not come from its result, such as decay."""
    system, steps = match.competition.ruleset.engine, []
    for entry in entries:
        text = str(CAUSES[entry.cause])
        if report.is_explained and entry.player not in report.withheld and isinstance(system, Arena):
            if entry.cause == Cause.DECAY:
                text = arena.decay(system, match.event.day - entry.before.last_day, entry.before.remembered.queued_days)
            elif entry.cause == Cause.COMEBACK and (comeback := entry.before.recall(Comeback)):
                text = arena.blend(system, comeback)
                if entry.before.is_frozen(match.event.day) and not entry.change:
                    text = f"{text} {ON_HOLD}"
        steps.append(Step(f"{text} ({entry.before.rating} → {entry.after})", signed(entry.change)))
    return steps


class Difference(NamedTuple):
    what: str
    was: str
    became: str


def describe_corrections(
    competition: Competition, corrections: Sequence[Correction], players: Mapping[int, Player]
) -> list[tuple[datetime, list[Difference]]]:
    outcomes = {outcome.id: stock_name(outcome.name) for outcome in competition.next_rules.outcomes}

    def in_words(facts: Facts) -> dict[str, str]:
        return {
            _("Status"): str(Event.Status(facts["status"]).label),
            _("Result"): _result(facts, players, competition.ruleset.scoring),
            _("Neutral ground"): _("Yes") if facts["sides"][0].get("neutral") else _("No"),
            pgettext("when it was played", "Time"): moment(timezone.localtime(datetime.fromisoformat(facts["at"]))),
            _("Outcome"): outcomes.get(facts["outcome"], "?"),
        }

    described = []
    for at, before, after in corrections:
        was, became = in_words(before), in_words(after)
        differences = [Difference(what, was[what], became[what]) for what in was if was[what] != became[what]]
        if before["statistics"] != after["statistics"]:
            differences.append(Difference(_("Statistics"), "", _("corrected")))
        if differences:
            described.append((at, differences))
    return described


def _result(facts: Facts, players: Mapping[int, Player], scoring: Scoring) -> str:
    sides, dress = list(map(side_from_facts, facts["sides"])), partial(format_html, "<bdi>{}</bdi>")
    scheduled = facts["status"] == Event.Status.SCHEDULED
    return mark_safe(result_in_words(sides, players, scoring, scheduled=scheduled, dress=dress))
