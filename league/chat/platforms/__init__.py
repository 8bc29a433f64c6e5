"""The adapters for Slack and Discord. Each is imported only when it is used, since its libraries are slow to load."""

from league.chat.models import PlatformName
from league.chat.platforms.credentials import BOT_TOKENS, secret
from league.chat.rules.messages import Platform


def is_set_up(name: str) -> bool:
    return bool(secret(BOT_TOKENS[name]))


def platform_named(name: str) -> Platform:
    if name == PlatformName.SLACK:
        from league.chat.platforms.slack import Slack

        return Slack()
    from league.chat.platforms.discord import Discord

    return Discord()
