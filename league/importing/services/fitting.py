"""What a ladder learns from the first history that is imported into it.

A system that fits itself takes its settings from that history, and the organiser hears which system predicts it best.
The preview and the import each work this out, and agree because nothing in it is random.
"""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from league.core.labels import SYSTEMS
from league.core.queries.states import starts_after
from league.core.rules.accuracy import verdict_on
from league.core.rules.ruleset import Ruleset
from league.core.services.rules import with_outcomes
from league.importing.services.plan import ImportPlan
from ratings.events import Event
from ratings.fitting import fit
from ratings.settings import Value


def fitted_settings(plan: ImportPlan) -> dict[str, Value]:
    return _fitted(plan, with_outcomes(plan.competition.next_rules, plan.outcomes))


def previewed_rules(plan: ImportPlan) -> Ruleset:
    """The rules as they will be after the import."""
    ruleset = with_outcomes(plan.competition.next_rules, plan.outcomes)
    if values := _fitted(plan, ruleset):
        ruleset = ruleset.with_settings(values)
    if _is_first_history(plan) and (verdict := verdict_on(ruleset, _events(plan, ruleset))):
        plan.report.notes.append(verdict.words({name: label.name for name, label in SYSTEMS.items()}))
    return ruleset


def _fitted(plan: ImportPlan, ruleset: Ruleset) -> dict[str, Value]:
    if not (_is_first_history(plan) and ruleset.engine.doubts):
        return {}
    chosen = {name for name, each in ruleset.engine.settings().items() if getattr(ruleset.engine, name) != each.default}
    keep = {*chosen, *plan.order.options, *plan.contents.options}
    starts = starts_after(plan.competition, plan.contents.starts(plan.cast))
    if values := fit(ruleset.engine, _events(plan, ruleset), keep, starts):
        plan.report.notes.append(_("The rating settings were fitted to these matches."))
    return values


def _is_first_history(plan: ImportPlan) -> bool:
    return plan.competition.is_rated and not plan.competition.match_count


def _events(plan: ImportPlan, ruleset: Ruleset) -> Iterator[Event]:
    return (event for _at, event in plan.contents.preview(ruleset, plan.cast))
