"""What the platforms send to the site."""

import json
from threading import Event

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from league.chat.models import Channel, Secret
from league.chat.platforms import replies, upkeep
from league.chat.platforms.discord_app import register_commands
from league.chat.rules.messages import Message
from league.core.models import Match, Player
from tests.chat import slack_stand_in
from tests.chat.platforms.workers import connect
from tests.chat.slack_stand_in import words
from tests.support.factories import play, season


@pytest.fixture
def ladder(db, secrets):
    return connect("discord", connect("slack", season()))


def test_a_wrong_old_or_missing_signature_gets_401_and_does_nothing(ladder, slack, discord, client, monkeypatch):
    typed, picked = (
        slack.command("Ada", "report @Bo 11-7"),
        discord.command("Cy", "report", opponent="@Di", score="3-1"),
    )
    responses = [
        *(slack.send(typed, **how) for how in ({"secret": "wrong"}, {"age": 301}, {"age": -400})),
        *(discord.send(picked, **how) for how in ({"key": Ed25519PrivateKey.generate()}, {"age": 301}, {"age": -400})),
        *(client.post(f"/chat/{name}/", b"{\xff", "application/json") for name in ("slack", "discord")),
    ]
    monkeypatch.delenv("SLACK_SIGNING_SECRET")
    monkeypatch.delenv("DISCORD_PUBLIC_KEY")
    responses += [slack.send(typed, secret=""), discord.send(picked)]
    assert {response.status_code for response in responses} == {401}
    assert not Player.objects.exists()
    assert slack.calls == discord.calls == []


def test_a_ping_is_answered_and_nonsense_is_not(ladder, slack, discord):
    assert discord.send({"type": 1}).json() == {"type": 1}
    assert [discord.send(body).status_code for body in ([], {"type": 2})] == [400, 400]
    assert slack.send({"payload": "{"}).status_code == 400


def test_a_redelivery_acts_once(ladder, slack, discord):
    typed, picked = (
        slack.command("Ada", "report @Bo 11-7"),
        discord.command("Cy", "report", opponent="@Di", score="3-1"),
    )
    for _ in range(2):
        slack.send(typed)
        discord.deliver(picked)
    assert Match.objects.count() == 2


def test_a_read_is_answered_in_the_reply_even_while_the_platform_is_down(ladder, slack, discord):
    play(ladder, "Eve>Fay")
    slack.is_down = discord.is_down = True
    assert "Eve" in words(slack.type("Ada", "table"))
    assert "Eve" in discord.type("Ada", "table")["content"]


def test_discords_boxes_are_read_in_any_order(ladder, discord):
    register_commands()
    discord.type("Ada", "report", score="6-4", second_opponent="@Di", opponent="@Bo", partner="@Cy")
    names = dict(Player.objects.values_list("pk", "name"))
    sides = [({names[each] for each in side.players}, side.score) for side in Match.objects.get().sides]
    assert sides == [({"Ada", "Cy"}, 6), ({"Bo", "Di"}, 4)]


@pytest.mark.django_db(transaction=True)
def test_a_slow_answer_is_acknowledged_and_sent_afterwards(secrets, slack, discord, monkeypatch):
    released = Event()
    monkeypatch.setattr(replies, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(replies, "PATIENCE_WHEN_BEHIND", 0)
    monkeypatch.setattr(replies, "answer", lambda incoming: released.wait(20) and Message(["At last"]))
    assert slack.type("Ada", "table") is None
    waiting = discord.type("Ada", "table")
    assert "content" not in waiting
    released.set()
    assert slack.responded.wait(20)
    assert discord.followed_up.wait(20)
    assert words(slack.private[0]) == waiting["content"] == "At last"


@pytest.mark.django_db(transaction=True)
def test_socket_mode_starts_when_a_token_is_saved_and_stops_when_it_is_removed(slack, monkeypatch):
    def look():
        upkeep.look_after_platforms()
        for thread in upkeep.threads.values():
            thread.join()

    monkeypatch.setattr(replies, "PATIENCE_SECONDS", 20)
    play(connect("slack", season()), "Eve>Fay")
    look()
    assert slack.calls == []
    slack.socket = slack_stand_in.Socket()
    Secret.objects.create(name="SLACK_APP_TOKEN", value=slack_stand_in.APP_TOKEN)
    try:
        Channel.objects.update(active=False)
        look()
        assert slack.calls == []
        Channel.objects.update(active=True)
        look()
        acknowledgement = slack.socket.ask("slash_commands", slack.command("Ada", "table"))
    finally:
        Secret.objects.all().delete()
        slack.socket.close()
        look()
    assert "Eve" in json.dumps(acknowledgement["payload"])
    assert upkeep.slack_socket.handler is None
