"""The timer that turns missed deadlines into forfeits. A challenge's clock stops while the site is down."""

import logging
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from league.challenges.models import Challenge, ListState
from league.challenges.queries import open_challenges
from league.challenges.services.challenges import give_time, run_out
from league.core.models import Competition, Event
from league.core.queries.plans import TIME_TO_REPORT
from league.core.services.locks import between_writes, locked
from league.infra.deadlines import give_way
from ratings.errors import Refused

logger = logging.getLogger(__name__)

OUTAGE = timedelta(minutes=3)
"""The timer comes round every minute, so a longer gap than this is time in which the site was down."""
LEAST_TIME_AFTER_OUTAGE = timedelta(hours=2)


def enforce_deadlines() -> None:
    has_open = Exists(Challenge.objects.filter(competition=OuterRef("pk"), due_at__isnull=False))
    # After the last day no result can be stored. Finishing the season cancels what is left.
    in_play = Competition.objects.filter(Q(ends_on=None) | Q(ends_on__gte=timezone.localdate()))
    for competition in in_play.filter(has_open, mode=Competition.Mode.CHALLENGE, status=Competition.Status.OPEN):
        now = _make_up_for_outage(competition)
        unplayed = Q(match=None) | Q(match__status=Event.Status.SCHEDULED)
        due = open_challenges(competition).filter(unplayed, due_at__lte=now)
        due = due.exclude(starts_at__gt=now - TIME_TO_REPORT)
        for pk in list(due.values_list("pk", flat=True)):
            give_way()
            try:
                with locked(competition):
                    if challenge := due.filter(pk=pk).first():
                        run_out(challenge)
            except Refused as refusal:
                logger.warning("Challenge %s of %s did not end: %s", pk, competition.slug, refusal)


def _make_up_for_outage(competition: Competition) -> datetime:
    """Returns the moment up to which the site is known to have been there, or its absence made up for."""
    with between_writes(competition):
        state, now = ListState.objects.get_or_create(competition=competition)[0], timezone.now()
        ListState.objects.filter(pk=state.pk).update(watched_at=now)
        if now - state.watched_at > OUTAGE:
            with locked(competition):
                for each in open_challenges(competition).filter(made_at__lt=now - OUTAGE):
                    lost = now - max(state.watched_at, each.made_at)
                    give_time(each, max((each.due_at or now) + lost, now + LEAST_TIME_AFTER_OUTAGE))
    return now
