"""A season's life: draft, open, finished, and the one that follows."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.db import writing
from league.models import Competition, Discipline, Event, Match, OutcomeType, Standing
from league.models.fields import to_json
from league.models.recalculation import BEGINNING
from league.models.webhook import Topic
from league.queries.cascade import Cascade
from league.queries.inbox import contested
from league.queries.previews import Proposal
from league.queries.standings import Standings
from league.queries.states import latest_states
from league.queries.view_links import handed_down
from league.services import audit
from league.services.competitions import PEOPLE, create_competition, fitted_tiers
from league.services.disciplines import save_discipline
from league.services.fair_play.succession import carry_fair_play_over
from league.services.ledger import STANDING_FIELDS, publish
from league.services.locking import locked, require_open
from league.services.options import apply_options, apply_points, plain_options
from league.services.queues.seasons import close_queues, hand_queues_on
from league.services.recalculation import owe
from league.services.starting_ratings import carry_source, derive_starting_ratings
from league.services.tournaments.finishing import archive_places, inherit_field, unfinished_business
from league.services.webhooks.announcing import announce
from league.services.webhooks.managing import carry_webhooks_over
from ratings import ENGINE_VERSION
from ratings.errors import Refused
from ratings.tiers import Tier, default_tiers

NOT_INHERITED = frozenset({"name", "slug", "starts_on", "ends_on", "rolls_over"})


def open_competition(competition: Competition, actor: audit.Actor) -> None:
    with locked(competition) as competition:
        if not competition.is_draft:
            raise Refused(_("%(name)s has been opened already.") % {"name": competition})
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
    competition = Competition(slug=slug, name=_name_from(slug), discipline=Discipline(), ruleset=None)
    apply_options(competition, options)
    taken = set(Discipline.objects.values_list("name", flat=True))
    names = (competition.name, *(f"{competition.name[:90]} ({number})" for number in range(2, len(taken) + 3)))
    competition.discipline.name = next(name for name in names if name not in taken)
    competition.discipline = save_discipline(competition.discipline, actor, outcomes)
    apply_points(competition.discipline, options, actor)
    open_competition(create_competition(competition, actor), actor)
    return competition


def obstacles_to_finishing(competition: Competition) -> list[str]:
    obstacles = [] if competition.is_rated else unfinished_business(competition)
    unsettled = competition.events.filter(Event.pending(*Event.UNSETTLED)).count()
    # Told the competition, SQLite would walk its history rather than the few disputes.
    disputed_in = contested(Match.objects.filter(status=Event.Status.FINAL)).values_list("competition", flat=True)
    unsettled += list(disputed_in).count(competition.pk)
    if unsettled:
        obstacles.append(
            ngettext(
                "%(count)s result is still reported or disputed.",
                "%(count)s results are still reported or disputed.",
                unsettled,
            )
            % {"count": unsettled}
        )
    if competition.recalculating:
        obstacles.append(_("A recalculation has not finished."))
    return obstacles


def finish_competition(
    competition: Competition, actor: audit.Actor, at: datetime | None = None, *, is_news: bool = True
) -> None:
    """Archive the final places. Decay and absence are counted up to `at`: by default now, or where it was paused."""
    with locked(competition) as competition:
        require_open(competition)
        if obstacles := obstacles_to_finishing(competition):
            raise Refused(" ".join([_("%(name)s cannot finish yet.") % {"name": competition}, *obstacles]))
        close_queues(competition)
        competition.finished_at, competition.paused_at = at or competition.paused_at or timezone.now(), None
        archive = [
            (
                competition.pk,
                row.player.pk,
                to_json(row.state),
                row.rating,
                row.state.played,
                row.state.last_day,
                row.state.remembered.queued_days,
                bool(row.rank),
                row.rank,
            )
            for row in Standings(competition)
        ]
        writing.replace(Standing, (*STANDING_FIELDS, "final_rank"), archive)
        if not competition.is_rated:
            archive_places(competition)
        competition.status = Competition.Status.FINISHED
        audit.log(actor, "competition.finished", competition)
        if is_news:
            announce(competition, Topic.FINISHED, [competition.pk])


def propose_reopening(competition: Competition) -> Proposal:
    """The replay that reopening starts. It moves nobody unless the engine has changed since."""
    return Proposal(competition, ruleset=competition.ruleset)


def reopen_competition(competition: Competition, actor: audit.Actor, reason: str = "") -> None:
    with locked(competition) as competition:
        if not competition.is_finished:
            raise Refused(_("%(name)s is not finished.") % {"name": competition})
        competition.status = Competition.Status.OPEN
        competition.paused_at, competition.finished_at = competition.finished_at, None
        if competition.is_rated:
            # The archive has the last decay written into it, which an open season would count a second time.
            publish(competition, Cascade(competition.ruleset, is_full_replay=True, states=latest_states(competition)))
        competition.opened_at = timezone.now()
        competition.former_ids.all().delete()
        competition.final_places.all().delete()
        owe(competition, BEGINNING, _("Reopened"))
        audit.log(actor, "competition.reopened", competition, reason=reason)


def next_season(competition: Competition, slug: str, options: Mapping[str, str], actor: audit.Actor) -> Competition:
    """Finish a season, unless it is finished already, and open its successor with the same settings."""
    with locked(competition) as competition:
        if not competition.is_finished:
            finish_competition(competition, actor)
        competition.save()
        inherited = {name: getattr(competition, name) for name in plain_options().keys() - NOT_INHERITED}
        successor = Competition(
            **inherited,
            slug=slug,
            name=_name_from(slug),
            discipline=competition.discipline,
            ruleset=competition.ruleset,
            predecessor=competition,
        )
        apply_options(successor, options)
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
        successor.view_token = handed_down(competition.view_token, successor.pk)
        successor.save(update_fields=["view_token"])
        for name in PEOPLE:
            getattr(successor, name).add(*getattr(competition, name).all())
        carry_webhooks_over(competition, successor)
        carry_fair_play_over(competition, successor)
        open_competition(successor, actor)
        hand_queues_on(competition, successor)
        inherit_field(successor, competition, actor)
    return successor


def _inherited_tiers(competition: Competition, source: Competition | None) -> tuple[Tier, ...]:
    if source is None or not source.ruleset.is_same_kind(competition.ruleset):
        return default_tiers(competition.ruleset.engine)
    if competition.recompute_tiers and source.match_count:
        return fitted_tiers(source)
    # Thresholds keep their distance from the base rating, should that differ.
    shift = competition.ruleset.engine.base - source.ruleset.engine.base
    return tuple(tier._replace(threshold=tier.threshold + shift) for tier in source.tiers)


def _name_from(slug: str) -> str:
    return slug.replace("-", " ").replace("_", " ").capitalize()
