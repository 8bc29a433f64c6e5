"""Opening a draft, which freezes its rules and carries ratings and tiers over."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from league.models import Competition, Discipline, OutcomeType
from league.rules.names import name_key
from league.services import audit
from league.services.competitions import create_competition, fitted_tiers
from league.services.disciplines import save_discipline
from league.services.locking import locked
from league.services.options import apply_options, apply_points
from league.services.starting_ratings import carry_source, derive_starting_ratings
from ratings import ENGINE_VERSION
from ratings.errors import Refused
from ratings.tiers import Tier, default_tiers


def require_draft(competition: Competition) -> None:
    if not competition.is_draft:
        raise Refused(_("%(name)s has been opened already.") % {"name": competition})


def open_competition(competition: Competition, actor: audit.Actor) -> None:
    with locked(competition) as competition:
        require_draft(competition)
        competition.ruleset = competition.rules
        competition.status, competition.opened_at = Competition.Status.OPEN, timezone.now()
        competition.engine_version = ENGINE_VERSION
        source = carry_source(competition) if competition.carries_over else None
        if source:
            derive_starting_ratings(competition, actor)
        if competition.is_rated:
            competition.tiers = competition.tiers or _inherited_tiers(competition, source or competition.predecessor)
        audit.log(actor, "competition.opened", competition, after=competition.ruleset)


@transaction.atomic
def start_competition(
    slug: str, options: Mapping[str, str], actor: audit.Actor, outcomes: Sequence[OutcomeType] = ()
) -> Competition:
    """Create and open a competition, with a discipline of its own, from `--set` options."""
    competition = Competition(slug=slug, name=name_from(slug), discipline=Discipline(), ruleset=None)
    apply_options(competition, options)
    taken = set(map(name_key, Discipline.objects.values_list("name", flat=True)))
    names = (competition.name, *(f"{competition.name[:90]} ({number})" for number in range(2, len(taken) + 3)))
    competition.discipline.name = next(name for name in names if name_key(name) not in taken)
    competition.discipline = save_discipline(competition.discipline, actor, outcomes)
    apply_points(competition.discipline, options, actor)
    open_competition(create_competition(competition, actor), actor)
    return competition


@transaction.atomic
def launch_competition(
    draft: Competition, points: Mapping[str, str], actor: audit.Actor, *, stays_draft: bool
) -> Competition:
    """Create it, and open it if it is ready. `points` are for its discipline, if that is new."""
    is_new_game = draft.discipline.pk is None
    competition = create_competition(draft, actor)
    if is_new_game:
        apply_points(competition.discipline, points, actor)
    # A field must be entered first, and carried ratings looked at.
    carries = competition.carries_over and carry_source(competition)
    if not (stays_draft or competition.ruleset.needs_a_draw or carries):
        open_competition(competition, actor)
    return competition


def name_from(slug: str) -> str:
    return slug.replace("-", " ").replace("_", " ").capitalize()


def _inherited_tiers(competition: Competition, source: Competition | None) -> tuple[Tier, ...]:
    if source is None or not source.ruleset.is_same_kind(competition.ruleset):
        return default_tiers(competition.ruleset.engine)
    if competition.recompute_tiers and source.match_count:
        return fitted_tiers(source)
    # Thresholds keep their distance from the base rating, should that differ.
    shift = competition.ruleset.engine.base - source.ruleset.engine.base
    return tuple(tier._replace(threshold=tier.threshold + shift) for tier in source.tiers)
