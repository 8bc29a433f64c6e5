"""Editing a discipline changes no competition that is open: see `rules.propagate`."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import ProtectedError
from django.forms import model_to_dict
from django.utils.translation import gettext as _

from league.models import Discipline, OutcomeType
from league.services import audit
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
        try:
            outcome.delete()
        except ProtectedError:
            raise Refused(_("Matches have the outcome %(name)s. Archive it instead.") % {"name": outcome}) from None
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


def _facts(discipline: Discipline) -> dict[str, object]:
    return {**model_to_dict(discipline), "outcomes": list(OutcomeType.objects.filter(discipline=discipline).values())}
