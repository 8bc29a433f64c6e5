"""What each platform has to be told about the site: its address, and what the bot may do."""

import json
from enum import IntFlag
from urllib.parse import urlencode

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from league.chat.models import Channel, Furnishing, PlatformName
from league.core.services import audit
from ratings.errors import Refused

REGISTRATION = "commands"
"""The kind of `Furnishing` that says which commands Discord has been given, and for which application."""

SLACK_SCOPES = ("commands", "chat:write", "pins:write", "users:read", "channels:read", "groups:read")


class Permission(IntFlag):
    """Discord's own names and numbers."""

    ADMINISTRATOR = 1 << 3
    MANAGE_CHANNELS = 1 << 4
    VIEW_CHANNEL = 1 << 10
    SEND_MESSAGES = 1 << 11
    CONNECT = 1 << 20
    MANAGE_ROLES = 1 << 28
    PIN_MESSAGES = 1 << 51


FOR_POSTS = Permission.VIEW_CHANNEL | Permission.SEND_MESSAGES | Permission.PIN_MESSAGES
FOR_VOICE = Permission.MANAGE_CHANNELS | Permission.CONNECT
FOR_ROLES = Permission.MANAGE_ROLES


def address_for(platform: str) -> str:
    return settings.SITE_URL + reverse(f"chat-{platform}")


def has_https() -> bool:
    """Neither platform sends requests to an address without it."""
    return settings.SITE_URL.startswith("https:")


def slack_manifest(*, socket_mode: bool) -> str:
    address = address_for("slack")
    command = {
        "command": "/ladder",
        "description": _("Results, standings and queues"),
        "usage_hint": "report @bo 11-7",
        # Otherwise a mention would arrive as a name, which need not be unique.
        "should_escape": True,
        **({} if socket_mode else {"url": address}),
    }
    manifest = {
        "display_information": {"name": "Ladderhouse"},
        "features": {
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": True},
            "bot_user": {"display_name": "Ladderhouse", "always_online": True},
            "slash_commands": [command],
        },
        "oauth_config": {"scopes": {"bot": SLACK_SCOPES}},
        "settings": {
            "interactivity": {"is_enabled": True, **({} if socket_mode else {"request_url": address})},
            "socket_mode_enabled": socket_mode,
            "token_rotation_enabled": False,
        },
    }
    return json.dumps(manifest)


def discord_invitation() -> str:
    """Empty until the commands have been registered, which is when the site learns the application's id."""
    if not (registration := Furnishing.objects.filter(workspace="", kind=REGISTRATION).first()):
        return ""
    permissions = int(FOR_POSTS | FOR_VOICE | FOR_ROLES)
    query = {"client_id": registration.outside_id, "scope": "bot applications.commands", "permissions": permissions}
    return f"https://discord.com/oauth2/authorize?{urlencode(query)}"


@transaction.atomic
def set_extras(channel: Channel, voice_channels: bool, tier_roles: bool, actor: audit.Actor) -> None:
    if (voice_channels or tier_roles) and channel.platform != PlatformName.DISCORD:
        raise Refused(_("Only Discord has voice channels and roles."))
    if tier_roles and not channel.competition.tiers:
        raise Refused(_("%(name)s has no tiers to make roles of.") % {"name": channel.competition})
    if (voice_channels, tier_roles) != (channel.voice_channels, channel.tier_roles):
        channel.voice_channels, channel.tier_roles = voice_channels, tier_roles
        channel.save(update_fields=["voice_channels", "tier_roles"])
        audit.log(actor, "chat.changed", channel.competition, after={"name": str(channel)})
