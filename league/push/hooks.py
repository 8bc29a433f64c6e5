"""Joining the outbox, and what ends a subscription."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core import hooks
from league.core.services.unsent_messages import Unsent
from league.infra import outbox
from league.infra.models import Message
from league.push.models import Subscription
from league.push.services import channel
from league.push.services.devices import end_subscriptions_of
from league.queues.models import Queue
from league.queues.services.news import LobbyNews, announce_lobbies

outbox.messages_owed.register(channel.hurry_urgent)


@outbox.more_channels.register
def reach_phones() -> dict[str, outbox.Channel]:
    return {channel.NAME: channel.Push()}


@announce_lobbies.register
def push_ready_checks(queue: Queue, news: LobbyNews, ids: Sequence[int]) -> None:
    """A change may be the offer of a seat to a substitute."""
    if news in (LobbyNews.FOUND, LobbyNews.CHANGED):
        channel.tell_of_ready_checks(ids)


@hooks.account_anonymised.register
@hooks.signed_out_elsewhere.register
def forget_devices(account: User) -> None:
    """A lost phone that has been signed out must hear nothing more."""
    end_subscriptions_of(account)


@hooks.restored_elsewhere.register
def forget_every_device() -> int:
    """A browser's subscription belongs to the old address, so these do not count as something to switch on again."""
    Subscription.objects.all().delete()
    return 0


@hooks.unsent_messages.register
def unsent_notifications() -> list[Unsent]:
    """Such as those that a restore has held back."""
    failed = Message.objects.failed().filter(channel=channel.NAME)
    if not (total := failed.count()):
        return []
    summary = ngettext("%(count)s notification was not sent.", "%(count)s notifications were not sent.", total)
    error = failed.latest("due_at").error
    return [Unsent(channel.NAME, _("Notifications"), failed, total, summary % {"count": total}, error)]
