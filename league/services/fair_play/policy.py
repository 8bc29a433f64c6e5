"""Changing a competition's thresholds and its control group."""

from collections.abc import Mapping
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from league.models import Competition, FairPlayPolicy, Player
from league.rules.fair_play.settings import FairPlaySettings
from league.services.confirming import require_staff
from league.services.fair_play import log
from league.services.fair_play.guarding import guarded, require_impartial, require_latest
from league.services.fair_play.owing import owe_evaluation


def change_thresholds(competition: Competition, values: Mapping[str, object], user: User) -> None:
    settings = FairPlaySettings.configure(values)
    require_staff(user, competition)
    with guarded(competition):
        require_latest(competition)
        _change(competition, "settings", _unusual(settings), user)
        latest = timezone.now() + timedelta(days=settings.retention_days)
        competition.signals.filter(expires_at__gt=latest).update(expires_at=latest)


def change_shadow(competition: Competition, values: Mapping[str, object] | None, user: User) -> None:
    """`None` stops the comparison."""
    shadow = None if values is None else _unusual(FairPlaySettings.configure(values))
    require_staff(user, competition)
    with guarded(competition):
        require_latest(competition)
        _change(competition, "shadow", shadow, user)


def set_trusted(competition: Competition, player: Player, trusted: bool, user: User) -> None:
    """The control group is scored like everyone, but no case or sanction follows from it."""
    require_impartial(user, competition, player.pk)
    with guarded(competition):
        require_latest(competition)
        group = FairPlayPolicy.objects.get_or_create(competition=competition)[0].trusted
        if group.contains(player) != trusted:
            (group.add if trusted else group.remove)(player)
            log.record(competition, "player.trusted" if trusted else "player.untrusted", user, player=player.pk)
            owe_evaluation(competition, [player.pk])


def _unusual(settings: FairPlaySettings) -> dict[str, object]:
    return {name: value for name, value in settings.values().items() if value != getattr(FairPlaySettings, name)}


def _change(competition: Competition, which: str, values: dict[str, object] | None, user: User) -> None:
    """The comparison starts afresh, with everyone who was in it."""
    policy = FairPlayPolicy.objects.get_or_create(competition=competition)[0]
    if getattr(policy, which) != values:
        setattr(policy, which, values)
        policy.save()
        log.record(competition, f"{which}.changed", user, values=values)
        owe_evaluation(competition, list(competition.assessments.values_list("player", flat=True)))
        competition.assessments.all().delete()
