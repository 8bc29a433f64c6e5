"""Both platforms' addresses lead to stand-ins, in every test here."""

import pytest

from league.chat.platforms import discord as discord_api
from league.chat.platforms import discord_server
from tests.chat import discord_stand_in, slack_stand_in
from tests.support.loopback import serving


@pytest.fixture(autouse=True)
def slack(monkeypatch):
    with serving(slack := slack_stand_in.Slack()) as port:
        slack.address = f"http://127.0.0.1:{port}"
        monkeypatch.setenv("SLACK_API_URL", f"{slack.address}/api/")
        yield slack
    assert slack.problems == []


@pytest.fixture(autouse=True)
def discord(monkeypatch):
    monkeypatch.setattr(discord_api, "quiet_until", {})
    monkeypatch.setattr(discord_server, "paused_until", {})
    with serving(discord := discord_stand_in.Discord()) as port:
        monkeypatch.setenv("DISCORD_API_URL", f"http://127.0.0.1:{port}/api/v10")
        yield discord
    assert discord.problems == []


@pytest.fixture
def secrets(monkeypatch, discord):
    monkeypatch.setenv("SLACK_SIGNING_SECRET", slack_stand_in.SECRET)
    monkeypatch.setenv("SLACK_BOT_TOKEN", slack_stand_in.TOKEN)
    monkeypatch.setenv("DISCORD_PUBLIC_KEY", discord.public_key)
    monkeypatch.setenv("DISCORD_BOT_TOKEN", discord_stand_in.TOKEN)
