"""The competition that a file goes into, which may have to be made for it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core.models import Competition, Discipline, OutcomeType
from league.core.models.jobs import BEGINNING
from league.core.queries.competitions import competition_named
from league.core.queries.history import FIRST_UNSAVED_ID
from league.core.queries.permissions import managed_competitions
from league.core.rules.names import name_key
from league.core.rules.ruleset import Ruleset
from league.core.services.audit import Actor
from league.core.services.competitions import set_tiers
from league.core.services.disciplines import save_discipline
from league.core.services.options import POINTS, apply_options, plain_options, points_in
from league.core.services.recalculation import schedule_recalculation
from league.core.services.seasons import start_competition
from league.importing.rules.report import DESTINATION
from league.importing.rules.sheets import Question
from league.importing.services.contents import Contents, Order
from ratings.errors import Refused


def existing(order: Order) -> Competition | None:
    """`None` if it is to be created."""
    if order.options.get("slug", order.slug) != order.slug:
        raise Refused(_("The short name is given by --competition, not by --set."))
    if order.create and not Competition.objects.filter(slug=order.slug).exists():
        return None
    if order.must_be_new:
        problem = _("Since this file was uploaded, another competition has taken the short name “%(slug)s”.")
        raise Question(problem % {"slug": order.slug}, option=DESTINATION, choices={})
    try:
        competition = competition_named(order.slug)
    except Refused as refusal:
        raise Refused(f"{refusal} " + _("Add --create to make it.")) from None
    if order.actor and not managed_competitions(order.actor).filter(pk=competition.pk).exists():
        raise Refused(_("You are not an organiser of “%(slug)s”.") % {"slug": order.slug})
    _check_options(competition, order.options)
    return competition


def outline(order: Order) -> Competition:
    """The competition or, if it is yet to be made, an unsaved one with the rules that it will have."""
    competition = existing(order)
    if competition is None:
        competition = Competition(discipline=Discipline(), ruleset=None)
        apply_options(competition, order.options)
    return competition


def find_or_create(order: Order, contents: Contents) -> tuple[Competition, bool]:
    if competition := existing(order):
        return competition, False
    try:
        return _create(order, contents), True
    except (IntegrityError, Refused):
        # The same import may be running twice.
        if competition := existing(order):
            return competition, False
        raise


def stand_in(order: Order, contents: Contents) -> Competition:
    """The competition exactly as it would be made, under ids that no stored row has."""
    with transaction.atomic():
        competition = _create(order, contents)
        transaction.set_rollback(True)
    competition.pk = competition.discipline_id = FIRST_UNSAVED_ID
    return competition


def lacking_outcomes(competition: Competition, wanted: Sequence[OutcomeType]) -> list[OutcomeType]:
    frozen = {name_key(outcome.name) for outcome in competition.ruleset.outcomes}
    return [outcome for outcome in wanted if name_key(outcome.name) not in frozen]


def with_outcomes(ruleset: Ruleset, outcomes: Sequence[OutcomeType]) -> Ruleset:
    known = {outcome.id for outcome in ruleset.outcomes}
    frozen = [each.frozen()._replace(id=each.pk or FIRST_UNSAVED_ID + index) for index, each in enumerate(outcomes)]
    return replace(ruleset, outcomes=(*ruleset.outcomes, *(each for each in frozen if each.id not in known)))


def add_outcomes(competition: Competition, outcomes: Sequence[OutcomeType], actor: Actor) -> None:
    """Add outcome types, under the lock. No match uses them yet, so unlike propagating this changes no rating."""
    live = {name_key(outcome.name): outcome for outcome in competition.discipline.outcome_types.all()}
    outcomes = [live.get(name_key(outcome.name), outcome) for outcome in outcomes]
    save_discipline(competition.discipline, actor, outcomes)
    if competition.recalculating:
        schedule_recalculation(
            competition, BEGINNING, gettext_noop("Import"), with_outcomes(competition.next_rules, outcomes)
        )
    competition.ruleset = with_outcomes(competition.ruleset, outcomes)


@transaction.atomic
def _create(order: Order, contents: Contents) -> Competition:
    options = dict(contents.options)
    if Competition.objects.filter(name=options.get("name")).exists():
        del options["name"]
    competition = start_competition(order.slug, options | order.options, order.actor, contents.founding_outcomes())
    if contents.tiers and "tiers" not in order.options:
        set_tiers(competition, contents.tiers, order.actor)
    competition.paused_at = contents.finished_at or contents.paused_at
    competition.save(update_fields=["paused_at"])
    return competition


def _check_options(competition: Competition, options: Mapping[str, str]) -> None:
    """Refuse options for an existing competition, unless they match it or repeat those of an earlier import."""
    if not options or dict(options) in competition.imports.values_list("options", flat=True):
        return
    asked = copy(competition)
    asked.discipline = copy(competition.discipline)
    apply_options(asked, options)
    now = _facts(competition) | {name: getattr(competition.rules.outcomes[0], name) for name in POINTS}
    wanted = _facts(asked) | points_in(options)
    if differing := [name for name in options if now.get(name) != wanted.get(name)]:
        raise Refused(
            _("%(name)s exists already, with another %(options)s. Change that in the admin, or leave out --set.")
            % {"name": competition, "options": ", ".join(differing)}
        )


def _facts(competition: Competition) -> dict[str, object]:
    return {
        **{name: getattr(competition, name) for name in (*plain_options(), "tiers", "carry_source", "counts_for")},
        **competition.ruleset.all_settings,
        **competition.ruleset.scoring.options(),
        "system": competition.ruleset.system,
        "entrants": competition.ruleset.entrants,
        "team_mode": competition.discipline.team_mode,
    }
