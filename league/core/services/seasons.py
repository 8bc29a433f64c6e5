"""A season's life: draft, open, finished, and the one that follows."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import chain

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core import hooks
from league.core.models import Competition, Discipline, LedgerRow, Match, OutcomeType, Participant, Standing
from league.core.models.jobs import BEGINNING
from league.core.queries.cascade import Cascade
from league.core.queries.history import counted_events
from league.core.queries.previews import Change
from league.core.queries.standings import Standings
from league.core.queries.states import latest_states, starting_ratings
from league.core.queries.succession import season_after
from league.core.rules.kinds import unrated_kinds
from league.core.services import audit
from league.core.services.competitions import PEOPLE, create_competition, fitted_tiers
from league.core.services.disciplines import branch_off, free_name, save_discipline
from league.core.services.ledger import publish
from league.core.services.links import pass_counting_on
from league.core.services.locks import current_writes, lock_in_order, locked, require_open, require_unfinished
from league.core.services.options import apply_options, apply_points, plain_options
from league.core.services.recalculation import schedule_recalculation
from league.core.services.starting_ratings import carry_source, derive_starting_ratings
from league.core.services.view_links import pass_view_link_on
from league.infra.db import writes
from league.infra.db.reads import raw_rows, snapshot
from ratings import ENGINE_VERSION
from ratings.errors import Refused
from ratings.fitting import fit
from ratings.tiers import Tier, default_tiers

NOT_INHERITED = frozenset({"name", "slug", "starts_on", "ends_on", "rolls_over"})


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
    competition = draft_competition(slug, options, actor, outcomes)
    open_competition(competition, actor)
    return competition


@transaction.atomic
def draft_competition(
    slug: str, options: Mapping[str, str], actor: audit.Actor, outcomes: Sequence[OutcomeType] = ()
) -> Competition:
    competition = Competition(slug=slug, name=name_from(slug), discipline=Discipline(), ruleset=None)
    for mode, kind in unrated_kinds().items():
        if options.keys() & kind.implied_by:
            options = {"mode": mode, **options}
    apply_options(competition, options)
    competition.discipline.name = free_name(competition.name)
    competition.discipline = save_discipline(competition.discipline, actor, outcomes)
    apply_points(competition.discipline, options, actor)
    return create_competition(competition, actor)


@transaction.atomic
def launch_competition(
    draft: Competition, points: Mapping[str, str], actor: audit.Actor, *, stays_draft: bool
) -> Competition:
    """Create it, and open it if it is ready. `points` are for its discipline, if that is new."""
    is_new_game = draft.discipline.pk is None
    competition = create_competition(draft, actor)
    if is_new_game:
        apply_points(competition.discipline, points, actor)
    # It stays a draft if it still needs entrants, or if the organiser should check its carried ratings.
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


def obstacles_to_finishing(competition: Competition, *, hands_on: bool = False) -> list[str]:
    """A season `hands_on` if the next one starts with it, and takes over the matches that its queues are playing."""
    obstacles = list(chain(*hooks.obstacles_to_finishing(competition, hands_on=hands_on)))
    if competition.recalculating:
        obstacles.append(_("A recalculation has not finished."))
    return obstacles


def finish_competition(
    competition: Competition,
    actor: audit.Actor,
    at: datetime | None = None,
    *,
    is_news: bool = True,
    hands_on: bool = False,
) -> None:
    """Record the final places. Decay and absence are counted up to `at`: by default now, or where it was paused."""
    with locked(competition) as competition:
        require_open(competition)
        if obstacles := obstacles_to_finishing(competition, hands_on=hands_on):
            raise Refused(" ".join([_("%(name)s cannot finish yet.") % {"name": competition}, *obstacles]))
        hooks.before_finishing(competition, is_news=is_news)
        competition.finished_at, competition.paused_at = at or competition.paused_at or timezone.now(), None
        _archive_standings(competition)
        competition.status = Competition.Status.FINISHED
        audit.log(actor, "competition.finished", competition)


def _archive_standings(competition: Competition) -> None:
    kept = ("competition", "player", "state", "played", "last_day", "queued_days", "decayed")
    places = Standings(competition).places()
    stored = raw_rows(competition.standings.values_list(*kept))
    archive = [(*row, *place, bool(place[1])) for row in stored if (place := places.get(row[1]))]
    writes.replace(Standing, (*kept, "rating", "final_rank", "ranked"), archive)


def require_finished(competition: Competition) -> None:
    if not competition.is_finished:
        raise Refused(_("%(name)s is not finished.") % {"name": competition})


def propose_reopening(competition: Competition) -> Change:
    """The replay that reopening starts. It moves nobody unless the engine has changed since."""
    return Change(competition, ruleset=competition.ruleset)


def reopen_competition(competition: Competition, actor: audit.Actor, reason: str = "") -> None:
    with locked(competition) as competition:
        require_finished(competition)
        competition.status = Competition.Status.OPEN
        competition.paused_at, competition.finished_at = competition.finished_at, None
        if competition.is_rated:
            # The final standings include the last decay. Rewrite them without it, or the open season would count it
            # twice.
            publish(competition, Cascade(competition.ruleset, is_full_replay=True, states=latest_states(competition)))
        competition.opened_at = timezone.now()
        competition.former_ids.all().delete()
        competition.final_places.all().delete()
        schedule_recalculation(competition, BEGINNING, gettext_noop("Reopened"))
        audit.log(actor, "competition.reopened", competition, reason=reason)


def require_no_successor(competition: Competition) -> None:
    if competition.successors.exists():
        raise Refused(_("The season after %(name)s has been started already.") % {"name": competition})


def next_season(
    competition: Competition,
    slug: str,
    options: Mapping[str, str],
    actor: audit.Actor,
    fitted: Mapping[str, object] | None = None,
) -> Competition:
    """Finish a season, unless it is finished already, and open its successor with the same settings.

    Those that are `fitted` come from `fitted_settings`.
    """
    with locked(competition) as competition:
        require_no_successor(competition)
        if not competition.is_finished:
            finish_competition(competition, actor, hands_on=True)
        competition.save()
        successor = _successor(competition, slug, options)
        if fitted:
            successor.ruleset = successor.ruleset.with_settings(fitted)
        successor.discipline = branch_off(successor.discipline, successor.name, actor)
        if "carry_over" not in options and not successor.ruleset.engine.can_carry_over:
            successor.carry_over = None
        apply_points(successor.discipline, options, actor)
        if "team_mode" in options:
            save_discipline(successor.discipline, actor)
        if (
            successor.carries_over
            and not successor.carry_source
            and successor.ruleset.is_same_kind(competition.ruleset)
        ):
            successor.carry_source = competition
        successor.report_token, competition.report_token = competition.report_token, ""
        create_competition(successor, actor)
        if "counts_for" not in options:
            pass_counting_on(competition, successor)
        pass_view_link_on(competition, successor)
        successor.save(update_fields=["view_token"])
        for name in PEOPLE:
            getattr(successor, name).add(*getattr(competition, name).all())
        hooks.before_next_season_opens(competition, successor)
        open_competition(successor, actor)
        hooks.after_next_season_opens(competition, successor, actor)
    return successor


def _successor(last: Competition, slug: str, options: Mapping[str, str]) -> Competition:
    """It is unsaved."""
    successor = Competition(
        **{name: getattr(last, name) for name in plain_options().keys() - NOT_INHERITED},
        slug=slug,
        name=name_from(slug),
        discipline=last.discipline,
        ruleset=last.ruleset.with_usual_decay_limit() if last.lacks_decay_limit else last.ruleset,
        keeps_unlimited_decay=last.keeps_unlimited_decay,
        predecessor=last,
        took_over_at=last.finished_at,
    )
    apply_options(successor, {**_following_dates(last, options), **options})
    return successor


def _following_dates(last: Competition, given: Mapping[str, str]) -> dict[str, str]:
    """A period follows on from the last, unless it is given dates of its own."""
    if not last.ruleset.runs_in_periods or given.keys() & {"starts_on", "ends_on"}:
        return {}
    return {name: str(value) for name, value in season_after(last)[1].items() if name != "name"}


@snapshot()
def fitted_settings(last: Competition, options: Mapping[str, str]) -> Mapping[str, object]:
    """What a season's matches choose for the next one's settings, other than `options`. It replays them many times."""
    rules = _successor(last, "", options).ruleset
    if not rules.engine.doubts:
        raise Refused(_("Only the skill system fits its settings to a season."))
    starts = starting_ratings(last) if rules.is_same_kind(last.ruleset) else {}
    return fit(rules.engine, counted_events(last), options, starts)


def hand_back(season: Competition, last: Competition) -> None:
    """Give the previous season back what it passed to a season that is about to be deleted. Needs both locks."""
    season.predecessor = None
    season.save(update_fields=["predecessor"])
    twin = last.successors.last()
    if not twin:
        season.successors.update(predecessor=last)
    with locked(twin or last) as heir:
        current_writes()[heir.pk].is_sweeping = True
        if not heir.report_token:
            heir.report_token, season.report_token = season.report_token, ""
        hooks.before_season_is_deleted(season, heir)


def can_delete(competition: Competition) -> bool:
    """Whether it is unfinished and has no matches. Void ones count as matches, since they can be restored."""
    matches = Match.objects.filter(competition=competition)
    return not (competition.is_finished or competition.linked_counts or matches.exists())


def require_deletable(competition: Competition) -> None:
    require_unfinished(competition)
    if not can_delete(competition):
        raise Refused(_("%(name)s has matches, so it can be finished but not deleted.") % {"name": competition})


@transaction.atomic
def delete_competition(competition: Competition, actor: audit.Actor) -> None:
    lock_in_order(Competition.objects.filter(Q(pk=competition.predecessor_id or 0) | Q(counts_for=competition)))
    last = Competition.objects.filter(pk=competition.predecessor_id or 0).first()
    with locked(competition) as competition:
        require_deletable(competition)
        for source in Competition.objects.filter(counts_for=competition):
            with locked(source):
                source.counts_for = competition.successors.filter(mode=competition.mode).first()
        LedgerRow.objects.filter(event__competition=competition).delete()
        Participant.objects.filter(event__competition=competition).delete()
        if last:
            hand_back(competition, last)
        audit.log(actor, "competition.deleted", before={"slug": competition.slug, "name": competition.name})
    hooks.visibility_changed(competition)
    competition.delete()
