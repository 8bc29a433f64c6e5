import html
import json
import re

import pytest
from django.core.management import CommandError

from league.chat.models import Channel, Claim, Member, Secret
from league.core.models import AuditEntry
from tests.chat import discord_stand_in, slack_stand_in
from tests.chat.platforms.workers import PLACES, connect
from tests.support.factories import play, season

PAGE = "/admin/league/channel/"


def save_and_test(admin, platform, **secrets):
    return admin.visit(PAGE).press("_test", {f"secret-{name}": value for name, value in secrets.items()}, platform)


def test_slack_is_set_up_on_one_page_that_names_what_is_wrong(admin, slack):
    manifest = json.loads(
        html.unescape(re.search('id="manifest-socket" readonly value="(.*?)"', admin.visit(PAGE).html)[1])
    )
    assert {*manifest["oauth_config"]["scopes"]["bot"]} == slack.scopes
    assert "starts with xoxb-" in save_and_test(admin, "slack", SLACK_BOT_TOKEN=slack_stand_in.APP_TOKEN).text
    assert not Secret.objects.exists()
    assert "does not accept the token" in save_and_test(admin, "slack", SLACK_BOT_TOKEN="xoxb-old").text

    page = save_and_test(admin, "slack", SLACK_BOT_TOKEN=slack_stand_in.TOKEN, SLACK_APP_TOKEN=slack_stand_in.APP_TOKEN)
    assert "To fix" not in page.text
    assert "stand-in" not in page.html + repr(list(AuditEntry.objects.values()))

    workspace, uid = PLACES["slack"]
    assert "even if it is private" in page.press("_tie", workspace=workspace, uid=uid, competition=season().pk).text
    assert "can post in #ping-pong" in save_and_test(admin, "slack").text
    slack.joined, slack.scopes = set(), slack.scopes - {"pins:write"}
    page = save_and_test(admin, "slack")
    assert "lacks the scope pins:write" in page.text
    assert "not in the channel" in page.text
    page.press("_forget", button_value="slack")
    assert not Secret.objects.exists()


def test_discord_is_given_the_commands_and_the_address_and_lacking_permissions_are_named(admin, discord, settings):
    settings.SITE_URL = "https://club.example"
    page = save_and_test(admin, "discord", DISCORD_BOT_TOKEN=discord_stand_in.TOKEN, DISCORD_PUBLIC_KEY="0" * 64)
    assert "another application's" in page.text
    connect("discord", season(tiers="Wood:0,Iron:1100"), "--tier-roles")
    page = save_and_test(admin, "discord", DISCORD_PUBLIC_KEY=discord.public_key)
    assert "To fix" not in page.text
    assert discord.endpoint == "https://club.example/chat/discord/"
    assert {"report", "table", "teams"} <= {each["name"] for each in discord.commands[0]["options"]}
    assert f"permissions={sum(discord_stand_in.PERMISSIONS.values())}" in page.html

    discord.allowed -= {"roles", "channels"}
    denied = {"id": discord_stand_in.SERVER, "allow": "0", "deny": str(discord_stand_in.PERMISSIONS["send"])}
    discord.channels[discord_stand_in.CHANNEL]["permission_overwrites"] = [denied]
    assert "lacks these permissions: Send Messages, Manage Roles." in save_and_test(admin, "discord").text


def test_an_organiser_ties_only_their_own_competitions_and_cannot_touch_the_secrets(olive):
    own, other = season("own"), connect("slack", season("other"))
    own.organisers.add(olive.user)
    page = olive.visit(PAGE)
    assert "secret-" not in page.html
    assert page.press("_test", {"secret-SLACK_BOT_TOKEN": "xoxb-1"}, "slack").status == 403
    assert page.press("_forget", button_value="slack").status == 403
    workspace, uid = PLACES["slack"]
    page.press("_tie", platform="slack", workspace=workspace, uid=uid, competition=own.pk)
    page.press("_tie", platform="slack", workspace=workspace, uid="C2", competition=other.pk)
    assert [channel.competition for channel in Channel.objects.all()] == [other]
    page.press("_tie", platform="slack", workspace=workspace, uid="C2", competition=own.pk)
    olive.visit(f"{PAGE}{own.chat_channels.get().pk}/untie/").press()
    assert not own.chat_channels.exists()


def test_the_command_calls_nobody_and_can_be_run_twice(db, secrets, slack, discord):
    ladder = season()
    with pytest.raises(CommandError, match="Only Discord"):
        connect("slack", ladder, "--voice-channels")
    assert not Channel.objects.exists()
    for platform in [*PLACES] * 2:
        connect(platform, ladder)
    assert Channel.objects.count() == 2
    assert slack.calls == discord.calls == []


def test_a_claim_to_a_name_on_the_roster_is_approved_on_the_page(admin, secrets, slack):
    play(connect("slack", season()), "Ada>Bo")
    slack.type("Ada", "link Ada")
    assert "asks to play as Ada" in admin.visit(PAGE).text
    claim = Claim.objects.get()
    for player, members in (claim.player_id + 1, []), (claim.player_id, ["Ada"]):
        admin.client.post(f"{PAGE}{claim.channel_id}/claim/", {"pk": claim.pk, "player": player, "_approve": ""})
        assert (
            list(Member.objects.filter(user__player__isnull=False).values_list("user__player__name", flat=True))
            == members
        )
