"""Turning fair play on and off, and starting or ceasing to enforce it."""

from django.contrib.auth.models import User
from django.utils import timezone

from league.models import Competition, Sanction
from league.services.audit import Actor
from league.services.competitions import change_options
from league.services.confirming import require_staff
from league.services.fair_play import log
from league.services.fair_play.freezing import refresh_freezes
from league.services.fair_play.guarding import guarded, require_latest
from league.services.fair_play.mail import tell_player
from league.services.fair_play.owing import owe_evaluation
from league.services.locking import require_rated
from league.services.queues.withdrawing import reconsider_ticket


def change_mode(competition: Competition, mode: str, user: User) -> None:
    require_staff(user, competition)
    require_rated(competition)
    with guarded(competition):
        require_latest(competition)
        if mode == competition.fair_play:
            return
        was_on = competition.watches_fair_play
        change_options(competition, {"fair_play": mode}, user)
        log.record(competition, f"mode.{mode}", user)
        if not was_on:
            owe_evaluation(competition, competition.standings.values_list("player", flat=True), cases_only=True)
        end_unenforced_sanctions(competition, user)


def end_unenforced_sanctions(competition: Competition, actor: Actor = None) -> None:
    """Only while it enforces does the site penalise anybody. What staff imposed is theirs to lift. Needs the lock."""
    if competition.enforces_fair_play:
        return
    now, automatic = timezone.now(), Sanction.objects.filter(case__competition=competition, automatic=True)
    for sanction in automatic.in_force() | automatic.calibrating():
        sanction.lifted, sanction.ends_at = Sanction.Lifted.UNENFORCED, min(sanction.ends_at, now)
        sanction.save()
        log.record(sanction.case, "sanction.unenforced", actor, sanction=sanction.pk, tier=sanction.tier)
        refresh_freezes(sanction.player_id, [competition] if competition.is_open else [])
        reconsider_ticket(sanction.player)
        tell_player(sanction)
