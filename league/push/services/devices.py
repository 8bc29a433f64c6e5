"""Turning notifications on and off, and sending one to a device."""

from datetime import timedelta
from urllib.parse import urlsplit

import httpx
import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.queries.club import current_club
from league.infra import outbound
from league.infra.rate_limits import Limit
from league.infra.receivers import Answer
from league.push import rules
from league.push.models import PushKey, Subscription
from ratings.errors import Refused

MOST_DEVICES = 5
SUBSCRIBING = Limit("push subscriptions", 30, 60 * 60)
TESTS = Limit("push tests", 20, 60 * 60)
TEST_LASTS = timedelta(minutes=5)
GONE = (404, 410)


def site_can_push() -> bool:
    """Browsers offer notifications only over HTTPS, and to a site on their own machine."""
    site = urlsplit(settings.SITE_URL)
    return site.scheme == "https" or site.hostname in ("localhost", "127.0.0.1", "::1")


def site_key() -> PushKey:
    """It is made when it is first needed."""
    if key := PushKey.objects.first():
        return key
    private, public = rules.new_site_keys()
    return PushKey.objects.get_or_create(pk=1, defaults={"private": private, "public": public})[0]


def subscribe(subscription: Subscription) -> None:
    """It replaces whatever this browser had before, even if that was somebody else's."""
    SUBSCRIBING.spend(subscription.user_id)
    outbound.check_url(subscription.endpoint)
    if not rules.are_browser_keys(subscription.public_key, subscription.auth_secret):
        raise Refused(_("This browser sent keys that cannot be used."))
    subscription.site_url = settings.SITE_URL
    try:
        with transaction.atomic():
            User.objects.select_for_update(no_key=True).get(pk=subscription.user_id)
            Subscription.objects.filter(Q(device=subscription.device) | Q(endpoint=subscription.endpoint)).delete()
            if Subscription.objects.in_use().filter(user=subscription.user).count() >= MOST_DEVICES:
                message = _("You can have notifications on at most %(most)s devices. Turn them off on one first.")
                raise Refused(message % {"most": MOST_DEVICES})
            subscription.save()
    except IntegrityError:
        raise Refused(_("Somebody else has just turned notifications on in this browser.")) from None


def unsubscribe(user: User, pk: int) -> None:
    Subscription.objects.filter(user=user, pk=pk).delete()


def end_subscriptions_of(user: User) -> None:
    Subscription.objects.filter(user=user).delete()


def hand_device_to(device: str, user: User | None) -> None:
    """Somebody has signed in on it or, with `None`, has signed out."""
    Subscription.objects.filter(device=device).exclude(user=user).delete()


def clear_closed_accounts() -> None:
    Subscription.objects.filter(user__is_active=False).delete()


def send_test(subscription: Subscription) -> None:
    TESTS.spend(subscription.user_id)
    words = _("Notifications from %(club)s work on this device.") % {"club": current_club().name}
    answer = push(subscription, rules.Notification(_("A test"), words, reverse("account")), TEST_LASTS, is_urgent=True)
    if answer.status in GONE:
        raise Refused(_("That device no longer takes notifications. Turn them on there again."))
    if answer.status is None:
        raise Refused(_("The site could not reach that browser's notification service. Try again later."))
    if not answer.is_success:
        message = _("That browser's notification service refused the message, with error %(status)s.")
        raise Refused(message % {"status": answer.status})


def push(subscription: Subscription, notification: rules.Notification, lasts: timedelta, *, is_urgent: bool) -> Answer:
    """The push service holds it for as long as it `lasts`. A subscription that has gone is dropped."""
    content = msgspec.json.encode(notification._asdict())
    signature = rules.authorisation(site_key().private, subscription.endpoint, settings.SITE_URL, timezone.now())
    headers = {
        "Authorization": signature,
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(int(lasts.total_seconds())),
        "Urgency": "high" if is_urgent else "normal",
    }
    body = rules.encrypt(content, subscription.public_key, subscription.auth_secret)
    try:
        answer = outbound.post(httpx.URL(subscription.endpoint), body, headers)
    except Refused:
        # Its words would tell a player what a name stands for on the site's own network.
        answer = Answer(None)
    stored = Subscription.objects.filter(pk=subscription.pk)
    if answer.status in GONE:
        stored.delete()
    elif subscription.is_failing == answer.is_success:
        stored.update(is_failing=not answer.is_success)
    return answer
