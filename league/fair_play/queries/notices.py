"""What a player is told of their own sanctions. Open cases and being watched are not among it."""

from datetime import timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from league.core.models import Player
from league.core.queries.permissions import Visitor, managed_competitions, selves_of, visible_competitions
from league.fair_play.models import Appeal, Sanction, SanctionQuerySet
from league.fair_play.queries.evidence import latest_games, minutes_played
from league.fair_play.queries.penalties import penalties_of
from league.fair_play.queries.restrictions import settings_of
from league.fair_play.rules.sanctions import Calibration, Tier, calibrate
from league.fair_play.rules.settings import FairPlaySettings

SHOWN_AFTER_ENDING = timedelta(days=30)
MOST_NOTICES = 20


class SanctionNotice(NamedTuple):
    sanction: Sanction
    settings: FairPlaySettings
    appeal: Appeal | None
    calibration: Calibration | None

    @property
    def can_appeal(self) -> bool:
        return self.sanction.is_in_force and not self.appeal


def banned_accounts() -> QuerySet[User]:
    bans = Sanction.objects.in_force().filter(tier=Tier.ACCOUNT_BAN)
    return User.objects.filter(is_active=False, player__in=bans.values("player"))


def sanctions_told_to(user: Visitor) -> SanctionQuerySet:
    """The sanctions that a user may read and appeal against. Even a banned account keeps this right."""
    told = Sanction.objects.filter(tier__gte=Tier.SOFT)
    if user.is_active:
        return told.filter(player__in=selves_of(user)).holding_in(visible_competitions(user).values("pk"))
    return told.filter(player__user__in=banned_accounts().filter(pk=user.pk or 0))


def sanctions_relayed_by(organiser: Visitor, player: Player) -> SanctionQuerySet:
    """Those that a bot may read and appeal against for a player, who needs no account."""
    selves = Player.objects.filter(Q(pk=player.pk) | Q(members=player))
    told = Sanction.objects.filter(tier__gte=Tier.SOFT, player__in=selves)
    return told.filter(case__competition__in=managed_competitions(organiser))


def current(sanctions: SanctionQuerySet) -> QuerySet[Sanction]:
    lately = timezone.now() - SHOWN_AFTER_ENDING
    calibration = Q(lifted=Sanction.Lifted.REINSTATED) & (Q(calibrated_at=None) | Q(calibrated_at__gt=lately))
    return sanctions.filter(Q(ends_at__gt=lately) | calibration).order_by("-pk")


def notices_for(user: User) -> list[SanctionNotice]:
    return notices_of(current(sanctions_told_to(user)))


def notices_of(sanctions: QuerySet[Sanction]) -> list[SanctionNotice]:
    return [
        notice_of(each) for each in sanctions.select_related("case__competition", "appeal", "player")[:MOST_NOTICES]
    ]


def notice_of(sanction: Sanction) -> SanctionNotice:
    settings = settings_of(sanction.case.competition)
    calibration = calibration_of(sanction, settings) if sanction.is_calibrating else None
    return SanctionNotice(sanction, settings, getattr(sanction, "appeal", None), calibration)


def left_standing(sanction: Sanction) -> list[str]:
    """The rating penalties from an overturned sanction's case that have not been given back."""
    if sanction.lifted != Sanction.Lifted.OVERTURNED:
        return []
    return [each.description for each in penalties_of(sanction.case) if not each.sanction]


def calibration_of(sanction: Sanction, settings: FairPlaySettings) -> Calibration:
    """A reinstated player's progress through calibration, which can span two seasons."""
    competition, player = sanction.case.competition, sanction.player_id
    seasons = filter(None, (competition.predecessor, competition))
    games = [game for season in seasons for game in latest_games(season, player, settings.calibration_matches)]
    total = minutes_played(competition, player)
    minutes = 0 if total is None or sanction.minutes_when_lifted is None else total - sanction.minutes_when_lifted
    began, now = sanction.ends_at.timestamp(), timezone.now().timestamp()
    return calibrate(Tier(sanction.tier), began, now, games, minutes, settings)
