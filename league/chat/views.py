"""The page that links a chat to an account, and the addresses that Slack and Discord call."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from league.chat.models import Member, PlatformName
from league.chat.services import members
from league.infra.text import is_id
from ratings.errors import Refused


@never_cache
@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def link_chat(request: HttpRequest) -> HttpResponse:
    """Following the link only asks, since somebody else may have sent it."""
    user, offer = cast(User, request.user), None
    linked = Member.objects.filter(user=user).order_by("pk")
    try:
        offer = members.read_offer(request.GET["token"]) if "token" in request.GET else None
        if request.method == "POST":
            if offer:
                _link(request, offer, user)
            elif is_id(pk := request.POST.get("unlink", "")) and (member := linked.filter(pk=pk).first()):
                members.unlink_member(member)
                messages.success(request, _("Your account is no longer linked to that chat."))
            return redirect("chat-link")
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("chat-link")
    platform = offer and PlatformName(offer.platform).label
    return render(request, "chat/link.html", {"offer": offer, "platform": platform, "linked": linked})


def _link(request: HttpRequest, offer: members.Offer, user: User) -> None:
    spare = members.link_member(offer, user)
    messages.success(request, _("Your account is linked. You can go back to the chat."))
    if spare:
        words = _(
            "Your earlier results are under the name %(name)s. Ask a site administrator to merge the two records."
        )
        messages.warning(request, words % {"name": spare})


# A platform's signature takes the place of a session and a CSRF token.
@csrf_exempt
@require_POST
def slack(request: HttpRequest) -> HttpResponse:
    from league.chat.platforms.slack_app import receive

    return receive(request)


@csrf_exempt
@require_POST
def discord(request: HttpRequest) -> HttpResponse:
    from league.chat.platforms.discord_app import receive

    return receive(request)


urlpatterns = [
    path("chat/link/", link_chat, name="chat-link"),
    path("chat/slack/", slack, name="chat-slack"),
    path("chat/discord/", discord, name="chat-discord"),
]
