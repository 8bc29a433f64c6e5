"""Raising a review when a queue's figures go past their limits."""

from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from league.models import Queue, QueueReview
from league.queries.queues.health import as_figures, checked_lobbies, totals, totals_by_region
from league.rules.matchmaking.health import concerns


def raise_reviews() -> None:
    for queue in Queue.objects.filter(active=True):
        since = timezone.now() - timedelta(hours=queue.options.review_hours)
        lobbies = checked_lobbies(queue, since)
        # One that was closed is not raised again on the same lobbies.
        known = set(queue.reviews.exclude(closed_at__lt=since).values_list("region", "measure"))
        regions = totals_by_region(lobbies)
        new = [
            QueueReview(queue=queue, region=row["region"], measure=measure, value=value, limit=limit)
            for row in ({"region": "", **totals(lobbies)}, *(regions if len(regions) > 1 else ()))
            for measure, value, limit in concerns(as_figures(row), queue.rules)
            if (row["region"], measure) not in known
        ]
        QueueReview.objects.bulk_create(new, ignore_conflicts=True)


def close_reviews(queue: Queue, ids: Collection[int]) -> None:
    queue.reviews.filter(pk__in=ids, closed_at=None).update(closed_at=timezone.now())
