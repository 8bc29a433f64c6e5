"""Changing the rules of a competition. Once it is open, they switch together with the numbers that follow from them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core import hooks
from league.core.models import Competition, OutcomeType
from league.core.models.jobs import BEGINNING
from league.core.queries.competitions import offered_outcomes
from league.core.queries.history import FIRST_UNSAVED_ID
from league.core.queries.kinds import all_kinds
from league.core.queries.links import check_alike, ladder_of
from league.core.queries.new_rules import Checked, check_ahead, check_matches_fit, must_read_matches
from league.core.queries.previews import Change
from league.core.rules.names import name_key
from league.core.rules.ruleset import Difference, Ruleset
from league.core.services import audit, history
from league.core.services.disciplines import save_discipline
from league.core.services.locks import locked, require_open, require_unfinished
from league.core.services.recalculation import schedule_recalculation
from ratings.errors import Refused


def discipline_differences(competition: Competition) -> list[Difference]:
    """What propagating would change."""
    return competition.next_rules.differences(competition.following_discipline(competition.next_rules))


def propose_propagation(competition: Competition) -> Change:
    return _checked(competition, competition.following_discipline(competition.next_rules))


def propagate(competition: Competition, actor: audit.Actor, checked: Checked | None = None) -> None:
    with locked(competition) as competition:
        _adopt(propose_propagation(competition), actor, "rules.propagated", gettext_noop("Propagation"), checked)


def propose_settings(competition: Competition, settings: Mapping[str, object]) -> Change:
    old, usual = competition.next_rules, competition.discipline.scoring
    new = old.with_settings(settings)
    # The frozen scoring stays, unless these settings bring their own.
    is_scored_alike = new.with_scoring(usual).scoring == old.with_scoring(usual).scoring
    return _checked(competition, new if is_scored_alike else new.with_scoring(usual))


def check_settings_ahead(competition: Competition, settings: Mapping[str, object]) -> Checked | None:
    """Call before taking the lock. Any refusal is left to `change_settings`."""
    with suppress(Refused):
        ruleset = propose_settings(competition, settings).ruleset
        if ruleset and competition.is_rated and must_read_matches(competition, ruleset):
            return check_ahead(competition, ruleset)
    return None


def change_settings(
    competition: Competition, settings: Mapping[str, object], actor: audit.Actor, checked: Checked | None = None
) -> None:
    with locked(competition) as competition:
        if competition.is_draft:
            choose_rules(competition, competition.ruleset.with_settings(settings), actor)
        else:
            _adopt(
                propose_settings(competition, settings), actor, "rules.changed", gettext_noop("New settings"), checked
            )


def choose_rules(competition: Competition, ruleset: Ruleset, actor: audit.Actor) -> None:
    """Replace a draft's own choices, its kind, system and entrants included."""
    with locked(competition) as competition:
        require_unfinished(competition)
        if competition.is_open:
            raise Refused(_("The rating system and the entrants are fixed once a competition is open."))
        has_other_entrants = ruleset.entrants != competition.ruleset.entrants
        for kind in all_kinds():
            if has_other_entrants or ruleset.mode not in kind.modes:
                kind.entrants().filter(competition=competition).delete()
        if has_other_entrants or not ruleset.is_rated:
            competition.starting_ratings.all().delete()
        audit.log(actor, "rules.changed", competition, before=competition.ruleset, after=ruleset)
        competition.ruleset, competition.mode = ruleset, ruleset.mode
        if ruleset.is_rated:
            competition.counts_for = None
        elif ladder := ladder_of(competition):
            check_alike(competition.rules, ladder.next_rules)


def with_outcomes(ruleset: Ruleset, outcomes: Sequence[OutcomeType]) -> Ruleset:
    known = {outcome.id for outcome in ruleset.outcomes}
    frozen = [each.frozen()._replace(id=each.pk or FIRST_UNSAVED_ID + index) for index, each in enumerate(outcomes)]
    return replace(ruleset, outcomes=(*ruleset.outcomes, *(each for each in frozen if each.id not in known)))


def add_outcomes(competition: Competition, outcomes: Sequence[OutcomeType], actor: audit.Actor) -> None:
    """Add outcome types, under the lock. No match uses them yet, so unlike propagating this changes no rating."""
    live = {name_key(outcome.name): outcome for outcome in competition.discipline.outcome_types.all()}
    outcomes = [live.get(name_key(outcome.name), outcome) for outcome in outcomes]
    save_discipline(competition.discipline, actor, outcomes)
    if competition.recalculating:
        schedule_recalculation(
            competition, BEGINNING, gettext_noop("Import"), with_outcomes(competition.next_rules, outcomes)
        )
    competition.ruleset = with_outcomes(competition.ruleset, outcomes)


def forfeit_outcome(competition: Competition, actor: audit.Actor) -> int:
    """The id of an outcome type that moves no rating. A competition that offers none is given one, under the lock."""
    if not any(each.is_forfeit for each in offered_outcomes(competition)):
        taken = {name_key(each.name) for each in competition.discipline.outcome_types.all()}
        name = "Forfeit"
        names = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
        new = OutcomeType(name=next(each for each in names if name_key(each) not in taken), counts=False)
        spare = competition.discipline.outcome_types.filter(counts=False, archived=False)
        add_outcomes(competition, [spare.exclude(pk__in=competition.ruleset.multipliers).first() or new], actor)
    return next(each.id for each in offered_outcomes(competition) if each.is_forfeit)


def _adopt(change: Change, actor: audit.Actor, action: str, cause: str, checked: Checked | None) -> None:
    competition, current = change.competition, change.competition.next_rules
    if change.ruleset and change.ruleset != current:
        check_matches_fit(competition, change.ruleset, checked)
        schedule_recalculation(competition, BEGINNING, cause, change.ruleset)
        if change.ruleset.scoring.lowest_wins != current.scoring.lowest_wins:
            # Winners stay as they were entered, so other results now contradict their scores.
            competition.score_doubts.all().delete()
            history.note_doubts(competition, competition.events.iterator())
        hooks.replay_requested(competition)
        audit.log(actor, action, competition, before=current, after=change.ruleset)


def _checked(competition: Competition, ruleset: Ruleset) -> Change:
    """A ladder's matches may be a million, so they are checked with the preview and when it is saved."""
    require_open(competition)
    hooks.check_new_rules(competition, ruleset)
    return Change(competition, ruleset=ruleset)
