"""Which changes are announced."""

from django.db.models import Count, Max
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core import hooks
from league.core.models import Competition, Event, Match
from league.core.models.event import Transition
from league.core.services.audit import Actor
from league.core.services.unsent_messages import Unsent
from league.queues.services.news import announce_lobbies
from league.webhooks.models import Topic, Webhook, WebhookDelivery
from league.webhooks.services import announce, announce_at_once, carry_webhooks_over

announce_lobbies.register(announce_at_once)


@hooks.matches_changed.register
def announce_matches(
    competition: Competition, transition: Transition, changes: hooks.MatchChanges, actor: Actor
) -> None:
    for topic in Topic.FINAL, Topic.CORRECTED, Topic.DISPUTED, Topic.VOIDED:
        announce(competition, topic, [match.pk for was, match in changes if _topic(transition, was, match) == topic])


@hooks.before_finishing.register
def announce_finish(competition: Competition, *, is_news: bool) -> None:
    if is_news:
        announce(competition, Topic.FINISHED, [competition.pk])


@hooks.before_next_season_opens.register
def copy_webhooks(season: Competition, successor: Competition) -> None:
    carry_webhooks_over(season, successor)


@hooks.restored_elsewhere.register
def switch_webhooks_off() -> int:
    return Webhook.objects.filter(active=True).update(active=False)


@hooks.unsent_messages.register
def unsent_deliveries() -> list[Unsent]:
    failed = WebhookDelivery.objects.failed().exclude(topic=Topic.TEST)
    totals = dict(failed.values("webhook").annotate(latest=Max("pk"), total=Count("pk")).values_list("latest", "total"))
    found = []
    for latest in WebhookDelivery.objects.filter(pk__in=totals).select_related("webhook").order_by("webhook"):
        webhook, total = latest.webhook, totals[latest.pk]
        summary = ngettext(
            "%(count)s message did not reach the webhook “%(name)s”.",
            "%(count)s messages did not reach the webhook “%(name)s”.",
            total,
        ) % {"count": total, "name": webhook}
        is_off = _("The webhook “%(name)s” is switched off. Switch it on first.") % {"name": webhook}
        jobs, obstacle = failed.filter(webhook=webhook), "" if webhook.active else is_off
        found.append(Unsent(str(webhook.pk), webhook.name, jobs, total, summary, latest.error, obstacle))
    return found


def _topic(transition: Transition, was: Match | None, match: Match) -> Topic | None:
    """A void is news only if the result, or a dispute about it, was announced."""
    if transition == Transition.CONTEST:
        return Topic.DISPUTED
    if transition == Transition.VOID:
        return Topic.VOIDED if was and was.status in (Event.Status.FINAL, Event.Status.DISPUTED) else None
    if was and was.is_final_match:
        return Topic.CORRECTED
    return Topic.FINAL if match.is_final_match else None
