"""The connection test: asking a platform whether everything that the site needs is in place."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from operator import or_
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from league.chat.models import Channel, PlatformName
from league.chat.platforms import set_up
from league.chat.platforms.credentials import secret
from league.chat.platforms.discord import Discord
from league.chat.platforms.discord_app import register_commands
from league.chat.platforms.set_up import Permission
from league.chat.platforms.slack import Slack, missing_scopes
from league.chat.rules.messages import PlatformError


class Finding(NamedTuple):
    text: str
    is_fine: bool = False


def diagnose(platform: str, channels: Sequence[Channel]) -> list[Finding]:
    """For Discord, this also registers the commands and, if it has none, gives it the site's address."""
    return list(_until_it_fails(partial(_slack if platform == PlatformName.SLACK else _discord, channels)))


def _until_it_fails(check: Callable[[], Iterator[Finding]], subject: object = None) -> Iterator[Finding]:
    label = f"{subject}: " if subject else ""
    try:
        for finding in check():
            yield finding._replace(text=label + finding.text)
    except PlatformError as error:
        yield Finding(f"{label}{error}")


def _slack(channels: Sequence[Channel]) -> Iterator[Finding]:
    slack = Slack()
    bot = slack.call("auth.test")
    workspace = {"name": bot.get("team"), "id": bot.get("team_id")}
    yield Finding(_("The bot token works in %(name)s, whose workspace id is %(id)s.") % workspace, True)
    granted = {name.lower(): value for name, value in bot.headers.items()}.get("x-oauth-scopes", "")
    for scope in sorted({*set_up.SLACK_SCOPES} - {each.strip() for each in granted.split(",")}):
        yield Finding(missing_scopes(scope))
    yield from _until_it_fails(_slack_requests, _("Receiving commands"))
    for channel in channels:
        yield from _until_it_fails(partial(_slack_channel, slack, channel, bot["team_id"]), channel)


def _slack_requests() -> Iterator[Finding]:
    if token := secret("SLACK_APP_TOKEN"):
        Slack(token).call("apps.connections.open")
        yield Finding(_("The app token works, so they come by Socket Mode."), True)
    elif not secret("SLACK_SIGNING_SECRET"):
        yield Finding(_("Enter an app token for Socket Mode, or the signing secret."))
    elif not set_up.has_https():
        yield Finding(_("Slack only calls a public HTTPS address, and SITE_URL is not one. Use Socket Mode."))
    else:
        yield Finding(_("There is a signing secret. To check that it is right, type /ladder help in Slack."), True)


def _slack_channel(slack: Slack, channel: Channel, workspace: str) -> Iterator[Finding]:
    if channel.workspace != workspace:
        yield Finding(_("Its workspace id should be %(id)s.") % {"id": workspace})
        return
    found = slack.call("conversations.info", params={"channel": channel.uid})["channel"]
    if found.get("is_archived"):
        yield Finding(_("The channel has been archived."))
    elif not found.get("is_member"):
        yield Finding(_("The bot is not in the channel. Type /invite @Ladderhouse there."))
    else:
        yield Finding(_("The bot can post in #%(name)s.") % {"name": found.get("name")}, True)


def _discord(channels: Sequence[Channel]) -> Iterator[Finding]:
    application = register_commands()
    yield Finding(_("The bot token works, and %(name)s has the /ladder command.") % application, True)
    yield from _until_it_fails(partial(_discord_requests, application), _("Receiving commands"))
    for channel in channels:
        yield from _until_it_fails(
            partial(_discord_channel, channel, application.get("bot", application)["id"]), channel
        )


def _discord_requests(application: dict[str, Any]) -> Iterator[Finding]:
    ours, theirs = set_up.address_for("discord"), application.get("interactions_endpoint_url")
    if secret("DISCORD_PUBLIC_KEY").lower() != application["verify_key"]:
        yield Finding(_("The public key is missing, or is another application's. Copy it from General Information."))
    elif not set_up.has_https():
        yield Finding(_("Discord only calls a public HTTPS address, and SITE_URL is not one."))
    elif theirs and theirs != ours:
        advice = _("Discord sends them to %(theirs)s. Change its Interactions Endpoint URL to %(ours)s")
        yield Finding(advice % {"theirs": theirs, "ours": ours})
    else:
        if not theirs:
            # Discord tries the address before it accepts it.
            Discord().call("PATCH", "applications/@me", {"interactions_endpoint_url": ours})
        yield Finding(_("Discord sends them to %(address)s") % {"address": ours}, True)


def _discord_channel(channel: Channel, bot: str) -> Iterator[Finding]:
    get, server = partial(Discord().call, "GET"), channel.workspace
    found = get(f"channels/{channel.uid}")
    if found.get("guild_id") != server:
        yield Finding(_("Its server id should be %(id)s.") % {"id": found.get("guild_id")})
        return
    # The role that everyone has shares the server's id.
    roles = {server, *get(f"guilds/{server}/members/{bot}")["roles"]}
    on_server = reduce(
        or_, (int(each["permissions"]) for each in get(f"guilds/{server}/roles") if each["id"] in roles), 0
    )
    in_channel = on_server
    for ids in {server}, roles - {server}, {bot}:
        overwrites = [each for each in found.get("permission_overwrites", []) if each["id"] in ids]
        denied, allowed = (reduce(or_, (int(each[key]) for each in overwrites), 0) for key in ("deny", "allow"))
        in_channel = in_channel & ~denied | allowed
    extras = set_up.FOR_VOICE * channel.voice_channels | set_up.FOR_ROLES * channel.tier_roles
    missing = int(set_up.FOR_POSTS) & ~in_channel | extras & ~on_server
    if missing and not on_server & Permission.ADMINISTRATOR:
        names = ", ".join(str(each.name).replace("_", " ").title() for each in Permission(missing))
        yield Finding(_("The bot lacks these permissions: %(names)s.") % {"names": names})
    else:
        yield Finding(_("The bot has all that it needs in #%(name)s.") % {"name": found.get("name")}, True)
