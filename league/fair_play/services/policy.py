"""A competition's fair play mode, thresholds and control group, and passing them on to the next season."""

from collections.abc import Mapping
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from league.core.models import Competition, Player
from league.core.services.audit import Actor
from league.core.services.competitions import change_options
from league.core.services.locks import require_rated
from league.core.services.validation import require_staff
from league.fair_play.models import FairPlayCase, FairPlayPolicy, Sanction
from league.fair_play.queries.cases import open_case_of
from league.fair_play.rules.settings import FairPlaySettings
from league.fair_play.services import records
from league.fair_play.services.cases import join
from league.fair_play.services.permissions import guarded, require_impartial, require_latest
from league.fair_play.services.records import schedule_evaluation, tell_player
from league.fair_play.services.sanctions import refresh_freezes
from league.queues.services.departures import reconsider_ticket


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
            records.record(competition, "player.trusted" if trusted else "player.untrusted", user, player=player.pk)
            schedule_evaluation(competition, [player.pk])


def _unusual(settings: FairPlaySettings) -> dict[str, object]:
    return {name: value for name, value in settings.values().items() if value != getattr(FairPlaySettings, name)}


def _change(competition: Competition, which: str, values: dict[str, object] | None, user: User) -> None:
    """Save new settings, and restart the comparison of thresholds with the same players."""
    policy = FairPlayPolicy.objects.get_or_create(competition=competition)[0]
    if getattr(policy, which) != values:
        setattr(policy, which, values)
        policy.save()
        records.record(competition, f"{which}.changed", user, values=values)
        schedule_evaluation(competition, list(competition.assessments.values_list("player", flat=True)))
        competition.assessments.all().delete()


def change_mode(competition: Competition, mode: str, user: User) -> None:
    require_staff(user, competition)
    require_rated(competition)
    with guarded(competition):
        require_latest(competition)
        if mode == competition.fair_play:
            return
        was_on = competition.watches_fair_play
        change_options(competition, {"fair_play": mode}, user)
        records.record(competition, f"mode.{mode}", user)
        if not was_on:
            schedule_evaluation(competition, competition.standings.values_list("player", flat=True), cases_only=True)
        end_unenforced_sanctions(competition, user)


def end_unenforced_sanctions(competition: Competition, actor: Actor = None) -> None:
    """End automatic sanctions once fair play is not enforced. Organisers' own sanctions stay. Needs the lock."""
    if competition.enforces_fair_play:
        return
    now, automatic = timezone.now(), Sanction.objects.filter(case__competition=competition, automatic=True)
    for sanction in automatic.in_force() | automatic.calibrating():
        sanction.lifted, sanction.ends_at = Sanction.Lifted.UNENFORCED, min(sanction.ends_at, now)
        sanction.save()
        records.record(sanction.case, "sanction.unenforced", actor, sanction=sanction.pk, tier=sanction.tier)
        refresh_freezes(sanction.player_id, [competition] if competition.is_open else [])
        reconsider_ticket(sanction.player)
        tell_player(sanction)


def carry_fair_play_over(season: Competition, successor: Competition) -> None:
    """Move cases and sanctions to the next season, so that nobody escapes them. Needs the old season's lock."""
    # Those that have ended come too, because a repeat is measured against them.
    successor.sanctions.add(*season.sanctions.deserved())
    if not successor.is_rated:
        return
    if policy := FairPlayPolicy.objects.filter(competition=season).first():
        copy = FairPlayPolicy.objects.create(competition=successor, settings=policy.settings, shadow=policy.shadow)
        copy.trusted.set(policy.trusted.all())
    _move(season, successor)
    end_unenforced_sanctions(successor)


def hand_fair_play_back(season: Competition, heir: Competition) -> None:
    """Move cases and sanctions back to the previous season, so that deleting a new season does not lose them."""
    heir.sanctions.add(*season.sanctions.all())
    _move(season, heir)


def _move(giver: Competition, taker: Competition) -> None:
    for case in giver.fair_play_cases.filter(status=FairPlayCase.Status.OPEN):
        if other := open_case_of(taker.pk, case.player_id):
            join(case, other)
    giver.assessments.filter(player__in=taker.assessments.values("player")).delete()
    for rows in giver.fair_play_cases, giver.signals, giver.assessments:
        rows.update(competition=taker)
