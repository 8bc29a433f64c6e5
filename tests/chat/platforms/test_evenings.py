"""Whole evenings in chat, from signed requests to what the channel shows."""

import pytest

from league.chat.models import Channel, Member
from league.chat.platforms.upkeep import look_after_discord
from league.core.models import Match
from league.core.services.voids import void_matches
from league.queues.models import Lobby
from league.queues.services.timers import run_queues
from tests.chat import discord_stand_in, slack_stand_in
from tests.chat.platforms.workers import connect, send_posts
from tests.chat.slack_stand_in import words
from tests.queues.cast import queue_for
from tests.support.factories import play, ratings, season

pytestmark = pytest.mark.usefixtures("db", "secrets")

TEN = ("Ada", "Bo", "Cy", "Di", "Eve", "Fay", "Gus", "Hal", "Ivy", "Jo")
TIERS = "Wood:0,Iron:1001"


def test_an_office_reports_and_confirms_doubles_in_slack_through_an_outage(slack, travel):
    ladder = connect("slack", season(visibility="private"))
    slack.type("Ada", "report @Cy vs @Bo @Di 10-7")
    send_posts()
    [result] = slack.shown()
    assert {"Confirm", "Contest"} <= {*slack_stand_in.buttons(result)}
    assert slack.tap("Cy", result, "Confirm") in slack.private
    assert ratings(ladder) == {}

    slack.is_down = True
    slack.type("Ada", "report @Bo 10-1")
    slack.type("Cy", "report @Di 10-2")
    for _ in range(6):
        send_posts()
        travel(seconds=10)
    slack.is_down = False
    slack.tap("Bo", result, "Confirm")
    slack.tap("Bo", result, "Confirm")
    travel(seconds=60)
    send_posts()

    rated = ratings(ladder)
    assert rated["Ada"] == rated["Cy"] > rated["Bo"] == rated["Di"]
    doubles, first, second = slack.shown()
    assert str(rated["Ada"]) in words(doubles)
    assert "Confirm" not in slack_stand_in.buttons(doubles)
    assert ("Ada" in words(first), "Cy" in words(second)) == (True, True)


def test_ten_discord_members_get_from_an_empty_queue_through_a_draft_to_new_ratings(discord, travel, owner):
    def work(seconds=1):
        travel(seconds=seconds)
        run_queues()
        send_posts()
        look_after_discord()

    ladder = connect("discord", season(tiers=TIERS), "--voice-channels", "--tier-roles")
    queue_for(ladder, 5, settings={"team_choice": "top_captains"})
    Member.objects.create(platform="discord", uid=discord.member("Olive"), user=owner)
    work()
    discord.type("Olive", "queue")
    work()
    pinned = discord.with_button("Join")
    assert pinned["pinned"]
    for name in TEN:
        discord.tap(name, pinned, "Join")
    work()
    message = discord.with_button("Accept")
    for name in TEN:
        discord.tap(name, message, "Accept")
    work()
    lobby = Lobby.objects.get()
    assert lobby.is_drafting
    captains = [seat.player.name for seat in lobby.seats.order_by("side") if seat.is_captain]
    for _ in range(8):
        [captain] = [name for name in captains if f"<@{discord.member(name)}> has" in message["content"]]
        discord.tap(captain, message, next(iter(discord_stand_in.buttons(message))))
        # Discord goes down just as the teams are complete.
        discord.is_down = not Lobby.objects.get().is_drafting
        work()
        if discord.is_down:
            break
    assert discord.voice_channels() == []
    for _ in range(6):
        work(10)
    discord.is_down = False
    work(60)
    assert [each["parent_id"] for each in discord.voice_channels()] == [discord_stand_in.CATEGORY] * 2

    discord.tap(captains[0], message, "Team 1 won")
    work()
    discord.tap(captains[1], discord.with_button("Confirm"), "Confirm")
    work()

    rated = ratings(ladder)
    winners = {name for name in TEN if rated[name] > 1000}
    assert (len(rated), len(winners)) == (10, 5)
    assert str(max(rated.values())) in "".join(each["content"] for each in discord.shown())
    assert discord.with_button("Rematch") is message
    assert discord.voice_channels() == []
    assert [discord.roles_of(name) for name in TEN] == [{"Iron" if name in winners else "Wood"} for name in TEN]


def test_tier_roles_follow_corrections_and_survive_what_a_server_does(discord, travel):
    ladder = connect("discord", season(tiers=TIERS), "--tier-roles")
    discord.type("Ada", "report", opponent="@Bo", score="3-1")
    send_posts()
    discord.tap("Bo", discord.with_button("Confirm"), "Confirm")
    discord.allowed.remove("roles")
    look_after_discord()
    discord.allowed.add("roles")
    travel(minutes=3)
    look_after_discord()
    assert (discord.roles_of("Ada"), discord.roles_of("Bo")) == ({"Iron"}, {"Wood"})
    discord.calls.clear()
    look_after_discord()
    assert discord.calls == []

    first = Match.objects.get()
    play(ladder, "Bo>Ada")
    void_matches(ladder, [first.pk], None)
    ratings(ladder)
    discord.roles.clear()
    discord.held.clear()
    del discord.people["Ada"]
    for _ in range(3):
        look_after_discord()
    assert (discord.roles_of("Bo"), len(discord.held)) == ({"Iron"}, 1)

    Channel.objects.update(active=False)
    look_after_discord()
    assert discord.roles_of("Bo") == {"Iron"}
    Channel.objects.get().delete()
    look_after_discord()
    assert discord.roles == {}


def test_whoever_names_a_partner_in_discord_is_in_the_match(discord, owner):
    connect("discord", season())
    Member.objects.create(platform="discord", uid=discord.member("Olive"), user=owner)
    reply = discord.type("Olive", "report", partner="@Cy", opponent="@Bo", score="6-4")
    assert "same" in str(reply)
    assert not Match.objects.exists()
