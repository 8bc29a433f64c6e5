"""A competition's fair play settings, and what sanctions and open cases mean for players just now."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Q, QuerySet

from league.core.models import Competition, Player
from league.fair_play.models import FairPlayCase, FairPlayPolicy, PlayerReport, Sanction
from league.fair_play.rules.sanctions import Tier
from league.fair_play.rules.settings import FairPlaySettings
from league.infra.db.prepared import prepared
from league.queues.models import Queue
from league.queues.queries.conduct import Restrictions


class Thresholds(NamedTuple):
    live: FairPlaySettings
    shadow: FairPlaySettings | None

    @property
    def window(self) -> int:
        return max(each.window for each in self if each)


def thresholds_of(competition: Competition) -> Thresholds:
    stored = FairPlayPolicy.objects.filter(competition=competition).values_list("settings", "shadow").first()
    live, shadow = stored or ({}, None)
    return Thresholds(FairPlaySettings(**live), None if shadow is None else FairPlaySettings(**shadow))


def settings_of(competition: Competition) -> FairPlaySettings:
    return thresholds_of(competition).live


def is_trusted(competition: Competition, player: int) -> bool:
    return FairPlayPolicy.objects.filter(competition=competition, trusted=player).exists()


def restrictions_on(player: Player, queue: Queue, reports_since: datetime) -> Restrictions:
    """Outside any competition, only what holds across the site counts."""
    competition = queue.competition
    holding = Sanction.objects.filter(player=player).holding_in([competition] if competition else [])
    sanctions = list(holding.in_force() | holding.calibrating())
    in_force = [each for each in sanctions if each.is_in_force]
    tier = max((each.tier for each in in_force), default=None)
    wait = max((each.casual_wait_minutes for each in in_force if each.tier >= Tier.MEDIUM), default=0)
    slowed, reports = False, 0
    if competition and competition.enforces_fair_play:
        cases = competition.fair_play_cases.filter(player=player).exclude(status=FairPlayCase.Status.DISMISSED)
        slowed = cases.filter(slows_queue=True).exists()
        lately = PlayerReport.objects.filter(case__in=cases, at__gte=reports_since)
        reports = lately.values("reporter").distinct().count()
    is_barred = tier is not None and tier >= (Tier.MEDIUM if queue.ranked_season else Tier.HARD)
    return Restrictions(is_barred, timedelta(minutes=wait), bool(sanctions), slowed or bool(tier), reports)


@prepared
def bars_on(competition: Competition, entrants: Collection[int], since: datetime) -> QuerySet[Sanction]:
    """What has kept any of them, or anyone on their rosters, out of this competition at some time from `since` on."""
    rosters = Player.members.through.objects.filter(from_player__in=entrants).values("to_player")
    lowest = Tier.MEDIUM if competition.is_rated else Tier.HARD
    bars = Sanction.objects.filter(Q(player__in=entrants) | Q(player__in=rosters), tier__gte=lowest, ends_at__gt=since)
    return bars.deserved().holding_in([competition])


def public_mark(player: Player, visible: QuerySet[Competition]) -> Sanction | None:
    marked = Sanction.objects.filter(player=player, tier__gte=Tier.HARD).in_force().holding_in(visible.values("pk"))
    return marked.order_by("-expires_at").first()
