"""Editing a discipline changes no competition that is open: see `rules.propagate`."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.forms import model_to_dict
from django.utils.translation import gettext as _

from league.models import Competition, Discipline, OutcomeType
from league.services import audit
from league.services.locking import locked
from league.services.validation import validate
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
    discipline.save()
    for outcome in deleted:
        _delete_outcome(outcome)
    if not outcomes and not discipline.outcome_types.exists():
        outcomes = [OutcomeType(name=_("Normal")), OutcomeType(name=_("Forfeit"), counts=False)]
    for outcome in outcomes:
        outcome.discipline = discipline
        validate(outcome)
        outcome.save()
    if not discipline.outcome_types.filter(archived=False).exists():
        raise Refused(_("A discipline needs at least one outcome type that is not archived."))
    audit.log(actor, "discipline.saved", before=before, after=_facts(discipline))
    return discipline


@transaction.atomic
def delete_discipline(discipline: Discipline, actor: audit.Actor) -> None:
    if competition := discipline.competitions.first():
        raise Refused(_("%(name)s uses this discipline.") % {"name": competition})
    audit.log(actor, "discipline.deleted", before=_facts(discipline))
    discipline.delete()


def _delete_outcome(outcome: OutcomeType) -> None:
    """It leaves the frozen rules too, so that they never offer what is gone. No match has it, so no number changes."""
    for competition in outcome.discipline.competitions.exclude(status=Competition.Status.DRAFT).order_by("pk"):
        with locked(competition) as competition:
            frozen, names = competition.ruleset.outcomes, {"name": outcome, "competition": competition}
            if competition.events.filter(outcome=outcome).exists():
                raise Refused(_("Matches have the outcome %(name)s. Archive it instead.") % names)
            if frozen[0].id == outcome.pk:
                raise Refused(_("%(name)s is the usual outcome in %(competition)s. Archive it instead.") % names)
            if competition.recalculating:
                raise Refused(_("%(competition)s is being recalculated. Try again when that is done.") % names)
            kept = tuple(each for each in frozen if each.id != outcome.pk)
            competition.ruleset = replace(competition.ruleset, outcomes=kept)
    outcome.delete()


def _facts(discipline: Discipline) -> dict[str, object]:
    return {**model_to_dict(discipline), "outcomes": list(OutcomeType.objects.filter(discipline=discipline).values())}
