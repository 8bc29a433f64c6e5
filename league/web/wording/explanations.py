"""“Why did I get +4?”, for each player of a match."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.models import Player
from league.queries.form import side_of
from league.queries.match_reports import Report
from league.queries.results import Listed
from league.web.wording import WORDING, arena
from league.web.wording.figures import signed
from league.web.wording.shared import Case, Step, say
from ratings.events import Statistics
from ratings.state import Cause, Entry
from ratings.systems import Arena

CAUSES = {
    Cause.DECAY: gettext_lazy("Absence cost them points first."),
    Cause.COMEBACK: gettext_lazy("This ended their placement after an absence."),
    Cause.REVERSAL: gettext_lazy("When the match was voided, exactly this was handed back."),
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
        yield Step(say(text, name=outcome.name), "0")
        return
    statistics = (event.statistics or {}).get(entry.player, Statistics())
    case = Case(entry.before, side_of(entry.player, event.sides), event.sides, outcome, statistics)
    yield from WORDING[ruleset.system].steps(ruleset.engine, case, report.working[entry.player])
    if entry.change != report.working[entry.player][0]:
        yield Step(str(ON_HOLD), "0")


def _asides(match: Listed, report: Report, entries: Sequence[Entry]) -> list[Step]:
    """The entries that came with a match, though not from its result."""
    system, steps = match.competition.ruleset.engine, []
    for entry in entries:
        text, comeback = str(CAUSES[entry.cause]), entry.before.remembered.comeback
        if report.is_explained and entry.player not in report.withheld and isinstance(system, Arena):
            if entry.cause == Cause.DECAY:
                text = arena.decay(system, match.event.day - entry.before.last_day, entry.before.remembered.queued_days)
            elif entry.cause == Cause.COMEBACK and comeback:
                text = arena.blend(system, comeback)
                if entry.before.is_frozen(match.event.day) and not entry.change:
                    text = f"{text} {ON_HOLD}"
        steps.append(Step(f"{text} ({entry.before.rating} → {entry.after})", signed(entry.change)))
    return steps
