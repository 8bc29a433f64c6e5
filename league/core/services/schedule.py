"""What happens to a season as time passes. Each step looks at stored deadlines, so it can run twice or late."""

import logging
from datetime import datetime, timedelta

from django.db.models.functions import Coalesce, TruncDate
from django.utils import timezone

from league.core.models import Competition, Event, Match, PreviousRank
from league.core.queries.calendar import end_of
from league.core.queries.plans import TIME_TO_REPORT, with_plans
from league.core.queries.rows import Row
from league.core.queries.standings import Standings
from league.core.queries.succession import season_after
from league.core.services.locks import locked
from league.core.services.seasons import finish_competition, next_season, obstacles_to_finishing
from league.infra.db import writes
from league.infra.deadlines import give_way
from ratings.errors import Refused

logger = logging.getLogger(__name__)

SNAPSHOT_AGE = timedelta(days=7)


def finish_ended_seasons() -> None:
    """Finish seasons past their last day. Skip any that an organiser opened or reopened after it to fix results."""
    ended = Competition.objects.filter(
        status=Competition.Status.OPEN, ends_on__lt=timezone.localdate(), ends_on__gte=TruncDate("opened_at")
    )
    for competition in ended:
        if _awaits_a_result(competition) or obstacles_to_finishing(competition, hands_on=_rolls_over(competition)):
            continue
        give_way()
        try:
            with locked(competition):
                if ended.filter(pk=competition.pk).exists():
                    _finish(competition)
        except Refused as refusal:
            logger.warning("%s did not finish: %s", competition.slug, refusal)


def retake_snapshots() -> None:
    old = Competition.objects.alias(taken=Coalesce("snapshot_at", "opened_at")).filter(
        status=Competition.Status.OPEN,
        mode=Competition.Mode.RANKED,
        owed=None,
        taken__lte=timezone.now() - SNAPSHOT_AGE,
    )
    for competition in old:
        with locked(competition):
            if old.filter(pk=competition.pk).exists():
                take_snapshot(competition, Standings(competition)[:], timezone.now())


def take_snapshot(competition: Competition, table: list[Row], at: datetime) -> None:
    with locked(competition) as competition:
        competition.previous_ranks.all().delete()
        ranks = [(competition.pk, row.player.pk, row.rank) for row in table if row.rank]
        writes.insert(PreviousRank, ("competition", "player", "rank"), ranks)
        competition.snapshot_at = at


def _awaits_a_result(competition: Competition) -> bool:
    """Whoever played on the last evening may not report it until the morning."""
    assert competition.ends_on
    scheduled = with_plans(Match.objects.filter(Event.pending(Event.Status.SCHEDULED), competition=competition))
    lately = timezone.now() - TIME_TO_REPORT, end_of(competition.ends_on)
    return not competition.is_rated and scheduled.filter(is_off=False, starts_at__range=lately).exists()


def _rolls_over(competition: Competition) -> bool:
    return competition.rolls_over and not competition.successors.exists()


def _finish(competition: Competition) -> None:
    assert competition.ends_on
    finish_competition(competition, None, at=end_of(competition.ends_on), hands_on=_rolls_over(competition))
    if not _rolls_over(competition):
        return
    slug, options = season_after(competition)
    next_season(competition, slug, {name: str(value) for name, value in options.items()}, None)
