"""Imposing sanctions, and keeping the freezes in each competition's history in step with them."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from enum import StrEnum

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, Player
from league.core.queries.calendar import start_of
from league.core.queries.permissions import managed_competitions
from league.core.queries.profiles import competitions_of
from league.core.services import history
from league.core.services.audit import Actor
from league.core.services.locks import locked
from league.core.services.validation import clean_reason
from league.fair_play.models import FOREVER, FairPlayCase, Sanction
from league.fair_play.queries.evidence import current_signals, sharers
from league.fair_play.queries.freezes import freeze_changes
from league.fair_play.queries.restrictions import settings_of
from league.fair_play.rules.risk import PERSONAL, Risk
from league.fair_play.rules.sanctions import LENGTH_SETTINGS, Tier, allowed_days, usual_days
from league.fair_play.services import records
from league.fair_play.services.permissions import require_may_penalise, reviewing
from league.fair_play.services.records import schedule_evaluation, tell_player
from league.queues.services.departures import reconsider_ticket
from ratings.errors import NotAllowed, Outdated, Refused


def ladders_of(player: Player) -> QuerySet[Competition]:
    """The ladders in which a sanction could freeze or unfreeze the player's rating."""
    running = Competition.objects.filter(status=Competition.Status.OPEN, mode=Competition.Mode.RANKED)
    return competitions_of(player, running).order_by("pk")


def refresh_freezes(player: int, ladders: Iterable[Competition]) -> None:
    for competition in ladders:
        if changes := freeze_changes(competition, player, timezone.now()):
            with locked(competition) as competition:
                history.store_freezes(competition, changes)


class Reach(StrEnum):
    """Where a sanction applies. It always includes the later seasons of those competitions."""

    COMPETITION = "competition"
    ORGANISER = "organiser"
    SITE = "site"


def impose_sanction(
    case: FairPlayCase, tier: Tier, user: User, reason: str, days: int | None = None, reach: Reach = Reach.COMPETITION
) -> Sanction:
    reason, site_wide = clean_reason(reason, required=True), reach is Reach.SITE or tier is Tier.ACCOUNT_BAN
    if site_wide and not user.is_superuser:
        raise NotAllowed(_("Only a site administrator can ban an account, or sanction someone across the site."))
    _check_length(tier, days)
    with reviewing(case, user, ladders_of(case.player).values_list("pk", flat=True)):
        require_may_penalise(case)
        scope = set() if site_wide else with_successors([case.competition_id])
        if reach is Reach.ORGANISER and not site_wide:
            running = managed_competitions(user).exclude(status=Competition.Status.FINISHED)
            scope |= set(running.values_list("pk", flat=True))
        if any(_covers(each, scope) for each in case.player.sanctions.in_force().filter(tier=tier)):
            raise Outdated(_("That sanction is in force already."))
        if tier is Tier.ACCOUNT_BAN:
            _close_account(case)
        return start_sanction(case, tier, scope, case.risk, days, user, reason)


def start_sanction(
    case: FairPlayCase,
    tier: Tier,
    scope: Collection[int],
    risk: Risk | None,
    days: int | None = None,
    actor: Actor = None,
    reason: str = "",
) -> Sanction:
    """An empty `scope` is the whole site. The rest of today comes on top of `days`. Needs the competitions' locks."""
    competition, settings = case.competition, settings_of(case.competition)
    days = days or usual_days(tier, settings)
    end = start_of(timezone.localdate() + timedelta(days=days + 1)) if days else FOREVER
    sanction = case.sanctions.create(
        player=case.player,
        site_wide=not scope,
        automatic=actor is None,
        tier=tier,
        trigger=case.triggers[0],
        score=risk.score if risk else None,
        casual_wait_minutes=settings.casual_wait_minutes,
        reason=reason,
        starts_at=timezone.now(),
        expires_at=end,
        ends_at=end,
    )
    sanction.competitions.set(scope)
    terms = {"sanction": sanction.pk, "tier": tier, "days": days, "competitions": sorted(scope)}
    records.record(case, "sanction.imposed", actor, **terms, **records.figures(risk))
    reconsider_ticket(case.player)
    if tier >= Tier.SOFT:
        ladders = ladders_of(case.player)
        refresh_freezes(case.player_id, ladders.filter(pk__in=scope) if scope else ladders)
        personal = current_signals(competition).filter(player=case.player, kind__in=PERSONAL)
        schedule_evaluation(competition, sharers(competition, case.player_id, [each.digest for each in personal]))
        tell_player(sanction)
    return sanction


def with_successors(competitions: Collection[int]) -> set[int]:
    later = list(Competition.objects.filter(predecessor__in=competitions).values_list("pk", flat=True))
    return {*competitions, *(with_successors(later) if later else ())}


def _covers(sanction: Sanction, scope: set[int]) -> bool:
    return sanction.site_wide or (bool(scope) and scope <= {each.pk for each in sanction.competitions.all()})


def _check_length(tier: Tier, days: int | None) -> None:
    if days is None:
        return
    if tier not in LENGTH_SETTINGS:
        raise Refused(_("A ban is permanent, so it has no length."))
    if days not in (allowed := allowed_days(tier)):
        raise Refused(
            _("This tier lasts from %(least)s to %(most)s days.") % {"least": allowed[0], "most": allowed[-1]}
        )


def _close_account(case: FairPlayCase) -> None:
    account = case.player.user
    if account is None:
        raise Refused(_("%(name)s has no account to ban.") % {"name": case.player})
    if account.is_superuser:
        raise Refused(_("A site administrator's account cannot be banned."))
    account.is_active = False
    account.save(update_fields=["is_active"])
