"""Where players begin: set by staff, or carried over from an earlier season."""

from collections.abc import Collection, Mapping

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core.models import Competition, Player, Recalculation, StartingRating
from league.core.models.jobs import BEGINNING
from league.core.queries.carry_over import CarryOver
from league.core.queries.previews import Change
from league.core.queries.states import starting_ratings, starts_after
from league.core.services import audit
from league.core.services.locks import locked, require_rated, require_unfinished
from league.core.services.recalculation import schedule_recalculation
from league.core.services.validation import check_entrants
from league.infra.batches import batches
from league.infra.db import writes
from league.infra.db.reads import raw_rows
from ratings.errors import Refused

Changes = Mapping[int, int | None]
"""A starting rating by player id. `None` takes it away."""
CARRY_OPTIONS = frozenset({"carry_over", "carry_source", "soft_reset"})


def propose_starting_ratings(competition: Competition, changes: Changes) -> Change:
    _check(competition, changes)
    return Change(competition, starts=starts_after(competition, changes))


def set_starting_ratings(
    competition: Competition, changes: Changes, actor: audit.Actor, *, carried: bool = False
) -> None:
    with locked(competition) as competition:
        _check(competition, changes)
        stored = starting_ratings(competition)
        _store(competition, changes, carried)
        if changed := {player: rating for player, rating in changes.items() if rating != stored.get(player)}:
            if competition.events.exists():
                schedule_recalculation(competition, BEGINNING, gettext_noop("Starting ratings"))
            audit.log(
                actor, "starting_ratings.set", competition, before={pk: stored.get(pk) for pk in changed}, after=changed
            )


def _store(competition: Competition, changes: Changes, carried: bool) -> None:
    """A row keeps its id, by which a merge remembers it."""
    rows = raw_rows(competition.starting_ratings.values_list("player", "pk", "rating", "carried"))
    stored = {player: (pk, tuple(values)) for player, pk, *values in rows}
    wanted = {player: (rating, carried) for player, rating in changes.items() if rating is not None}
    new = [(competition.pk, player, *values) for player, values in wanted.items() if player not in stored]
    writes.insert(StartingRating, ("competition", "player", "rating", "carried"), new)
    changed = [(*wanted[player], pk) for player, (pk, values) in stored.items() if wanted.get(player, values) != values]
    writes.update(StartingRating, ("rating", "carried"), changed)
    for batch in batches([player for player, rating in changes.items() if rating is None]):
        competition.starting_ratings.filter(player__in=batch).delete()


def carry_source(competition: Competition) -> Competition | None:
    if competition.carry_source:
        return competition.carry_source
    finished = competition.discipline.competitions.filter(
        status=Competition.Status.FINISHED, mode=Competition.Mode.RANKED
    )
    return next(
        (each for each in finished.order_by("-finished_at") if each.ruleset.is_same_kind(competition.ruleset)), None
    )


def carry_over_into(competition: Competition) -> CarryOver:
    source = carry_source(competition)
    if source is None:
        raise Refused(_("There is no finished season of the same kind to carry ratings over from."))
    if not source.is_finished:
        raise Refused(_("Finish %(name)s before carrying its ratings over.") % {"name": source})
    if not source.ruleset.is_same_kind(competition.ruleset):
        raise Refused(_("%(name)s has another rating system or other entrants.") % {"name": source})
    return CarryOver.of(source, competition.next_rules.engine, competition.soft_reset)


def carried_ratings(competition: Competition) -> Changes:
    """What deriving the starting ratings now would change. Those that staff set themselves are left alone."""
    changes: dict[int, int | None] = {**carry_over_into(competition).starts}
    for player, carried in competition.starting_ratings.values_list("player_id", "carried"):
        if carried:
            changes.setdefault(player, None)
        else:
            changes.pop(player, None)
    return changes


def derive_starting_ratings(competition: Competition, actor: audit.Actor) -> None:
    with locked(competition) as competition:
        former_share = competition.share_carried
        if not competition.carries_over:
            competition.carry_over = True
        recarry(competition, carried_ratings(competition), former_share, actor)


def changes_from_options(competition: Competition, changed: Collection[str]) -> Changes | None:
    """How these newly set options change an open season's starting ratings, or `None` if they do not."""
    if not (competition.is_open and competition.is_rated and CARRY_OPTIONS.intersection(changed)):
        return None
    carried = list(competition.starting_ratings.filter(carried=True).values_list("player", flat=True))
    if not competition.carries_over:
        return dict.fromkeys(carried) or None
    # With nothing to carry from, the options are only for the seasons that follow.
    has_source = carried or competition.carry_source or ("carry_over" in changed and carry_source(competition))
    return carried_ratings(competition) if has_source else None


def recarry(competition: Competition, changes: Changes, former_share: float, actor: audit.Actor) -> None:
    """Update the carried ratings, under the lock. The rules page shows `former_share` until they are published."""
    set_starting_ratings(competition, changes, actor, carried=True)
    if competition.carries_over:
        competition.carry_source = carry_source(competition)
    Recalculation.objects.filter(pk=competition.owed_id or 0, former_share=None).update(former_share=former_share)


def _check(competition: Competition, changes: Changes) -> None:
    require_unfinished(competition)
    if changes:
        require_rated(competition)
    # Of a whole roster, only those who may be refused are loaded.
    ordinary = Player.objects.filter(alias_of=None, is_team=competition.ruleset.rates_teams).values_list("pk")
    passed = {pk for batch in batches(list(changes)) for (pk,) in raw_rows(ordinary.filter(pk__in=batch))}
    doubtful = [pk for pk in changes if pk not in passed]
    check_entrants(competition, doubtful, Player.objects.in_bulk(doubtful))
    system = competition.next_rules.engine
    # A margin team can be under its floor, and be carried over there.
    lowest = min(1, system.lowest_rating)
    for player, rating in changes.items():
        if rating is not None and not lowest <= rating <= system.highest_rating:
            raise Refused(
                _("The starting rating of %(name)s must be from %(lowest)s to %(highest)s.")
                % {"name": Player.objects.get(pk=player), "lowest": lowest, "highest": f"{system.highest_rating:,}"}
            )
