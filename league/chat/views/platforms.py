"""The addresses that Slack and Discord call. Their signatures take the place of a session and a CSRF token."""

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST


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


urlpatterns = [path("chat/slack/", slack, name="chat-slack"), path("chat/discord/", discord, name="chat-discord")]
