"""Times signed requests from Slack and Discord, and a pass over tier roles, on a small ladder and on a large one."""

import os
from functools import partial

from benchmarks.draws import names, report_time, roster, seconds

# isort: split
from django.conf import settings
from django.contrib.auth.models import User

from league.chat.models import Member
from league.chat.platforms.discord_server import furnish_servers
from league.chat.platforms.set_up import set_extras
from league.chat.services.channels import tie_channel
from league.core.models import Player
from tests.chat import discord_stand_in, slack_stand_in
from tests.support.factories import play, season
from tests.support.loopback import serving

SIZES = (10, 200)


def time_requests(size: int, slack: slack_stand_in.Slack, discord: discord_stand_in.Discord) -> None:
    ladder = season(f"chat-{size}", tiers="Wood:0,Iron:1001")
    for winner, loser in zip(roster[:size:2], roster[1:size:2], strict=True):
        play(ladder, f"{names[winner]}>{names[loser]}")
    for pk in Player.objects.filter(pk__in=roster[:size], user=None).values_list("pk", flat=True):
        Player.objects.filter(pk=pk).update(user=(user := User.objects.create(username=f"user{pk}")))
        Member.objects.create(platform="discord", uid=discord.member(names[pk]), user=user)
    tie_channel(ladder, "slack", slack_stand_in.WORKSPACE, slack_stand_in.CHANNEL, None)
    channel = tie_channel(ladder, "discord", discord_stand_in.SERVER, discord_stand_in.CHANNEL, None)
    set_extras(channel, True, True, None)
    furnish_servers()
    work = {
        "the table in Slack": partial(slack.type, "Ada", "table"),
        "a report in Slack": partial(slack.type, "Ada", "report @Bo 11-7"),
        "the table on Discord": lambda: discord.send(discord.command("Cy", "table")),
        "a report on Discord": lambda: discord.send(discord.command("Cy", "report", opponent="@Di", score="11-7")),
        "finding voice channels and roles in step": furnish_servers,
    }
    for label, each in work.items():
        each()
        report_time(f"{size} players: {label}", seconds(each))


def main() -> None:
    settings.ALLOWED_HOSTS = ["testserver"]
    slack, discord = slack_stand_in.Slack(), discord_stand_in.Discord()
    with serving(slack) as slack_port, serving(discord) as discord_port:
        slack.address = f"http://127.0.0.1:{slack_port}"
        os.environ.update(
            SLACK_API_URL=f"{slack.address}/api/",
            SLACK_SIGNING_SECRET=slack_stand_in.SECRET,
            SLACK_BOT_TOKEN=slack_stand_in.TOKEN,
            DISCORD_API_URL=f"http://127.0.0.1:{discord_port}/api/v10",
            DISCORD_PUBLIC_KEY=discord.public_key,
            DISCORD_BOT_TOKEN=discord_stand_in.TOKEN,
        )
        for size in SIZES:
            time_requests(size, slack, discord)


if __name__ == "__main__":
    main()
