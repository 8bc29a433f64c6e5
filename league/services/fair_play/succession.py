from league.models import Competition, FairPlayPolicy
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
    for rows in season.fair_play_cases, season.signals, season.assessments:
        rows.update(competition=successor)
    end_unenforced_sanctions(successor)
