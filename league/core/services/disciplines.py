"""Editing a discipline changes no competition that is open: see `rules.propagate`."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.forms import model_to_dict
from django.utils.translation import gettext as _

from league.core.models import Competition, Discipline, OutcomeType
from league.core.rules.names import name_key
from league.core.services import audit
from league.core.services.locks import locked
from league.core.services.validation import validate
from ratings.errors import Refused


@transaction.atomic
def save_discipline(
    discipline: Discipline,
    actor: audit.Actor,
    outcomes: Sequence[OutcomeType] = (),
    deleted: Sequence[OutcomeType] = (),
) -> Discipline:
    """Save it with its new, changed and deleted outcome types. One that has none gets Normal and Forfeit."""
    before = _facts(Discipline.objects.get(pk=discipline.pk)) if discipline.pk else None
    validate(discipline)
    key = name_key(discipline.name)
    is_renamed = not before or name_key(str(before["name"])) != key
    if is_renamed and key in map(name_key, Discipline.objects.values_list("name", flat=True)):
        raise Refused(_("There is a discipline called %(name)s already.") % {"name": discipline})
    discipline.save()
    for outcome in deleted:
        _delete_outcome(outcome)
    if not outcomes and not discipline.outcome_types.exists():
        outcomes = [OutcomeType(name=_("Normal")), OutcomeType(name=_("Forfeit"), counts=False)]
    _choose_usual(discipline, outcomes)
    for outcome in outcomes:
        outcome.discipline = discipline
        validate(outcome)
        outcome.save()
    if not discipline.outcome_types.filter(is_usual=True, archived=False).exists():
        raise Refused(
            _("Tick the usual outcome type, which a match has unless another is chosen. It cannot be archived.")
        )
    audit.log(actor, "discipline.saved", before=before, after=_facts(discipline))
    return discipline


@transaction.atomic
def delete_discipline(discipline: Discipline, actor: audit.Actor) -> None:
    if competition := discipline.competitions.first():
        raise Refused(_("%(name)s uses this discipline.") % {"name": competition})
    audit.log(actor, "discipline.deleted", before=_facts(discipline))
    discipline.delete()


def _choose_usual(discipline: Discipline, outcomes: Sequence[OutcomeType]) -> None:
    """Keep exactly one usual outcome type. A newly ticked one wins, and the default is the first rated one."""
    stored = dict(discipline.outcome_types.values_list("pk", "is_usual"))
    ticked = [each for each in outcomes if each.is_usual and not stored.get(each.pk)]
    if len(ticked) > 1:
        raise Refused(_("Only one outcome type can be the usual one."))
    if not stored and not ticked:
        ticked = [max(outcomes, key=lambda each: (not each.archived, each.counts))]
    if ticked:
        discipline.outcome_types.update(is_usual=False)
        for each in outcomes:
            each.is_usual = each is ticked[0]


def _delete_outcome(outcome: OutcomeType) -> None:
    """Delete an outcome type, from competitions' frozen rules too. No match uses it, so no number changes."""
    for competition in outcome.discipline.competitions.exclude(status=Competition.Status.DRAFT).order_by("pk"):
        with locked(competition) as competition:
            frozen, names = competition.ruleset.outcomes, {"name": outcome, "competition": competition}
            if competition.events.filter(outcome=outcome).exists():
                raise Refused(_("Matches have the outcome %(name)s. Archive it instead.") % names)
            if frozen[0].id == outcome.pk:
                raise Refused(_("%(competition)s was opened with %(name)s. Archive it instead.") % names)
            if competition.recalculating:
                raise Refused(_("%(competition)s is being recalculated. Try again when that is done.") % names)
            kept = tuple(each for each in frozen if each.id != outcome.pk)
            competition.ruleset = replace(competition.ruleset, outcomes=kept)
    outcome.delete()


def _facts(discipline: Discipline) -> dict[str, object]:
    return {**model_to_dict(discipline), "outcomes": list(OutcomeType.objects.filter(discipline=discipline).values())}
