"""Fair play from one season to the next."""

from league.models import Competition, FairPlayCase, FairPlayPolicy
from league.queries.fair_play.cases import open_case_of
from league.services.fair_play.cases import join
from league.services.fair_play.modes import end_unenforced_sanctions


def carry_fair_play_over(season: Competition, successor: Competition) -> None:
    """A new season is no way out of a sanction or a case. Needs the old season's lock."""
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
    """Deleting a season that was started by mistake takes no case or sanction with it."""
    heir.sanctions.add(*season.sanctions.all())
    _move(season, heir)


def _move(giver: Competition, taker: Competition) -> None:
    for case in giver.fair_play_cases.filter(status=FairPlayCase.Status.OPEN):
        if other := open_case_of(taker.pk, case.player_id):
            join(case, other)
    giver.assessments.filter(player__in=taker.assessments.values("player")).delete()
    for rows in giver.fair_play_cases, giver.signals, giver.assessments:
        rows.update(competition=taker)
