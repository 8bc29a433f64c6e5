"""The competition that a file goes into, which may have to be made for it."""

from collections.abc import Mapping, Sequence
from copy import copy

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from league.core.models import Competition, Discipline, OutcomeType
from league.core.queries.competitions import competition_named, offered_outcomes
from league.core.queries.history import FIRST_UNSAVED_ID
from league.core.queries.permissions import managed_competitions
from league.core.rules.names import name_key
from league.core.rules.ruleset import Outcome
from league.core.rules.sports import Scoring
from league.core.services.competitions import set_tiers
from league.core.services.options import POINTS, apply_options, plain_options, points_in
from league.core.services.seasons import start_competition
from league.importing.rules.report import DESTINATION, Report
from league.importing.rules.sheets import Question
from league.importing.services.contents import Contents, Order
from ratings.errors import Refused
from ratings.events import MAX_SIDES

OFFERED = "_offered_outcomes"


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
    return existing(order) or _unsaved(order)


def settled_scoring(competition: Competition, order: Order) -> Scoring | None:
    """`None` if it is left to the sheet to show whether the lowest score wins, and whether one can be negative."""
    scoring = competition.ruleset.scoring
    is_said = scoring.sport != Scoring.sport or not order.options.keys().isdisjoint(["lowest_wins", "negative_scores"])
    return scoring if competition.pk or is_said else None


def find_or_create(order: Order, contents: Contents, report: Report) -> tuple[Competition, bool]:
    if competition := existing(order):
        return competition, False
    try:
        return _create(order, contents, report), True
    except (IntegrityError, Refused):
        # The same import may be running twice.
        if competition := existing(order):
            return competition, False
        raise


def stand_in(order: Order, contents: Contents, report: Report) -> Competition:
    """The competition exactly as it would be made, under ids that no stored row has."""
    with transaction.atomic():
        competition = _create(order, contents, report)
        vars(competition)[OFFERED] = offered_outcomes(competition)
        transaction.set_rollback(True)
    competition.pk = competition.discipline_id = FIRST_UNSAVED_ID
    return competition


def outcomes_of(competition: Competition) -> list[Outcome]:
    """`offered_outcomes`, which a stand-in has to remember, since its discipline is not stored."""
    return vars(competition).get(OFFERED) or offered_outcomes(competition)


def lacking_outcomes(competition: Competition, wanted: Sequence[OutcomeType]) -> list[OutcomeType]:
    frozen = {name_key(outcome.name) for outcome in competition.ruleset.outcomes}
    return [outcome for outcome in wanted if name_key(outcome.name) not in frozen]


@transaction.atomic
def _create(order: Order, contents: Contents, report: Report) -> Competition:
    report.learnt = _learnt_from(contents, order)
    options = {**report.learnt, **order.defaults, **contents.options}
    if Competition.objects.filter(name=options.get("name")).exists():
        del options["name"]
    competition = start_competition(order.slug, options | order.options, order.actor, contents.founding_outcomes())
    if contents.tiers and "tiers" not in order.options:
        set_tiers(competition, contents.tiers, order.actor)
    competition.paused_at = contents.finished_at or contents.paused_at
    competition.save(update_fields=["paused_at"])
    return competition


def _learnt_from(contents: Contents, order: Order) -> dict[str, str]:
    """The options that a new competition takes from its rows, where neither its sport nor the organiser gives them."""
    if not contents.results:
        return {}
    competition, traits = _unsaved(order), contents.traits
    ruleset, learnt = competition.ruleset, dict[str, str]()
    if not settled_scoring(competition, order):
        learnt |= {name: "on" for name in ("lowest_wins", "negative_scores") if getattr(traits, name)}
    if traits.times and not ruleset.scoring.times:
        learnt["times"] = "on"
    if traits.most_sides > 2 and not ruleset.scoring.many_sides:
        learnt["many_sides"] = "on"
    if traits.most_sides > ruleset.engine.most_sides and hasattr(ruleset.engine, "max_sides"):
        learnt["max_sides"] = str(min(traits.most_sides, MAX_SIDES))
    if traits.has_sets and not ruleset.scoring.part:
        learnt["part"] = "set"
    if traits.first_side and not ruleset.scoring.first_side:
        learnt["first_side"] = traits.first_side
    return {name: value for name, value in learnt.items() if name not in order.options}


def _unsaved(order: Order) -> Competition:
    competition = Competition(discipline=Discipline(), ruleset=None)
    apply_options(competition, order.defaults | order.options)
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
