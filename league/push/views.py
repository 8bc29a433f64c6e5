"""The page where people turn notifications on and off, and what signing in and out does to a device."""

from datetime import timedelta
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in, user_logged_out
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from league.core.views.access import DeviceCookie
from league.infra.text import is_id
from league.push.forms import SubscriptionForm
from league.push.models import Subscription
from league.push.rules import system_in
from league.push.services import devices
from ratings.errors import Refused

COOKIE = "notified"
# The longest that browsers allow. Each visit to the page starts it again.
COOKIE_LASTS = timedelta(days=400)


@never_cache
@login_required
def notifications(request: HttpRequest) -> HttpResponse:
    user, cookie = cast(User, request.user), DeviceCookie(request, COOKIE)
    if request.method == "POST":
        try:
            messages.success(request, _act(request, user, cookie.device))
        except Refused as refusal:
            messages.error(request, str(refusal))
        response: HttpResponse = redirect("notifications")
    else:
        own = list(Subscription.objects.in_use().filter(user=user).order_by("-pk"))
        context = {
            "devices": own,
            "this_device": next((each for each in own if each.device == cookie.device), None),
            "site_key": devices.site_can_push() and devices.site_key().public,
        }
        response = render(request, "push/notifications.html", context)
    cookie.set_on(response, COOKIE_LASTS)
    return response


def _act(request: HttpRequest, user: User, device: str) -> str:
    """Do what the button says, and return the news of it."""
    if is_id(pk := request.POST.get("off", "")):
        devices.unsubscribe(user, int(pk))
        return _("Notifications are off on that device.")
    if is_id(pk := request.POST.get("test", "")):
        if not (subscription := Subscription.objects.in_use().filter(user=user, pk=pk).first()):
            raise Refused(_("Notifications are off on that device."))
        devices.send_test(subscription)
        return _("The test is on its way. If nothing appears, check the device's own settings for notifications.")
    if not (form := SubscriptionForm(request.POST)).is_valid():
        raise Refused(_("This browser did not give an address that notifications can be sent to."))
    system = system_in(request.headers.get("User-Agent", ""))
    devices.subscribe(form.subscription(user=user, device=device, system=system))
    return _("Notifications are on for this device.")


@receiver([user_logged_in, user_logged_out])
def _change_hands(signal: object, request: HttpRequest | None, user: User | None, **kwargs: Any) -> None:
    if request and COOKIE in request.COOKIES:
        devices.hand_device_to(DeviceCookie(request, COOKIE).device, user if signal is user_logged_in else None)


urlpatterns = [path("accounts/notifications/", notifications, name="notifications")]
