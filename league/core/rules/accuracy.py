"""Which rating system would have predicted a history best."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from league.core.rules.ruleset import Ruleset, own_settings
from ratings.evaluation import FEW_MATCHES, Score, latest_contests, score_of, worth_of
from ratings.events import Event
from ratings.systems import SYSTEMS
from ratings.translation import gettext as _

MOST_WORK = 40_000
"""In players' appearances, so that judging every system takes about a second."""
FEWEST_MATCHES = 30
ALLOWING_RESULTS = ("draws", "uneven_sides", "max_sides")


class Showing(NamedTuple):
    system: str
    log_loss: float
    favourites_won: float


class Verdict(NamedTuple):
    best: Showing
    other: Showing
    """The season's own system or, if that is the best, the next best."""
    matches: int

    def words(self, names: Mapping[str, object]) -> str:
        """`names` are what the systems are called on screen."""
        best, other, matches = self
        facts = {
            "best": names[best.system],
            "other": names[other.system],
            "matches": f"{matches:,}",
            "less": round(100 * (1 - best.log_loss / other.log_loss), 1),
            "won": round(100 * best.favourites_won),
            "other_won": round(100 * other.favourites_won),
        }
        sentences = [
            _(
                "%(best)s would have predicted this history best. Over the latest %(matches)s matches, its error was "
                "%(less)s%% smaller than that of %(other)s."
            )
        ]
        if round(100 * best.favourites_won) > round(100 * other.favourites_won):
            sentences.append(_("Its favourites won %(won)s%% of the time, against %(other_won)s%%."))
        if matches < FEW_MATCHES:
            sentences.append(_("With so few matches, that may well be luck."))
        return " ".join(each % facts for each in sentences)


def verdict_on(ruleset: Ruleset, events: Iterable[Event]) -> Verdict | None:
    """These rules against every other system that can rate the same matches, with its usual settings."""
    contests, _work = latest_contests(events, MOST_WORK)
    if worth_of(contests) < FEWEST_MATCHES:
        return None
    scores = {name: score_of(_under(ruleset, name).engine, contests) for name in SYSTEMS}
    showings = {name: _showing(name, score) for name, score in scores.items() if score}
    if len(showings) < 2:
        return None
    best, *others = sorted(showings.values(), key=lambda each: each.log_loss)
    return Verdict(best, next((each for each in others if each.system == ruleset.system), others[0]), len(contests))


def _under(ruleset: Ruleset, system: str) -> Ruleset:
    if system == ruleset.system:
        return ruleset
    shared = own_settings(SYSTEMS[system]).keys() & ruleset.settings.keys() & set(ALLOWING_RESULTS)
    chosen = Ruleset.choose(system, settings={name: ruleset.settings[name] for name in shared})
    return replace(ruleset, system=system, settings=chosen.settings)


def _showing(system: str, score: Score) -> Showing:
    won = sum(each.observed * each.matches for each in score.calibration)
    return Showing(system, score.total_log_loss / score.matches, won / score.matches)
