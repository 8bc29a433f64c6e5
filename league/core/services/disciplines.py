"""Editing a discipline changes no competition that is open: see `rules.propagate`."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.forms import model_to_dict
from django.utils.translation import gettext as _

from league.core.models import Competition, Discipline, OutcomeType
from league.core.rules.names import name_key
from league.core.rules.sports import presets
from league.core.services import audit
from league.core.services.locks import lock_in_order, locked
from league.core.services.validation import validate
from ratings.errors import Refused


@transaction.atomic
def save_discipline(
    discipline: Discipline,
    actor: audit.Actor,
    outcomes: Sequence[OutcomeType] = (),
    deleted: Sequence[OutcomeType] = (),
) -> Discipline:
    """Save it with its new, changed and deleted outcome types. One that has none gets those of its sport."""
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
        outcomes = usual_outcomes(discipline.scoring.sport)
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


def usual_outcomes(sport: str) -> list[OutcomeType]:
    """Unsaved. Whoever does not finish a match gets no points for it, even in a sport where a loss earns some."""
    preset = presets()[sport]
    win, loss = preset.points
    unfinished = (
        OutcomeType(name=each.capitalize(), counts=each == "retirement", stops_early=True, winner_points=win)
        for each in preset.outcomes
    )
    return [OutcomeType(name="Normal", winner_points=win, loser_points=loss), *unfinished]


def free_name(name: str) -> str:
    """The name for a new discipline, with a number after it if it is taken."""
    taken = set(map(name_key, Discipline.objects.values_list("name", flat=True)))
    names = (name, *(f"{name[:90]} ({number})" for number in range(2, len(taken) + 3)))
    return next(each for each in names if name_key(each) not in taken)


def branch_off(discipline: Discipline, name: str, actor: audit.Actor) -> Discipline:
    """If its scoring has been changed in memory, save that as a new discipline, so that no other competition has it."""
    stored = Discipline.objects.get(pk=discipline.pk)
    if discipline.scoring == stored.scoring:
        return discipline
    kept = stored.outcome_types.all() if discipline.scoring.sport == stored.scoring.sport else ()
    outcomes = [OutcomeType(**model_to_dict(each, exclude=["id", "discipline"])) for each in kept]
    branch = Discipline(name=free_name(name), team_mode=discipline.team_mode, scoring=discipline.scoring)
    return save_discipline(branch, actor, outcomes)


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
    opened = outcome.discipline.competitions.exclude(status=Competition.Status.DRAFT)
    lock_in_order(opened)
    for competition in opened.order_by("pk"):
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
    outcomes = list(OutcomeType.objects.filter(discipline=discipline).values())
    return {**model_to_dict(discipline), "scoring": discipline.scoring.options(), "outcomes": outcomes}
