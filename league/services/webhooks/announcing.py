from collections.abc import Sequence

from league.db.fanning_out import insert_for_each
from league.models import Competition, Webhook, WebhookDelivery
from league.models.webhook import Topic
from league.rules.bulk import batches

SUBJECTS_PER_DELIVERY = 500


def announce(competition: Competition | None, topic: Topic, subjects: Sequence[int]) -> None:
    """Owe news of these ids to every webhook concerned. Call it in the transaction that makes the news.

    It is one query, however many webhooks there are. The workers' sweep finds the deliveries.
    """
    for batch in batches(subjects, SUBJECTS_PER_DELIVERY):
        delivery = WebhookDelivery(competition=competition, topic=topic, subjects=list(batch))
        insert_for_each(delivery, "webhook", Webhook.objects.told_of(competition, topic))
