"""What the adapters send, and what they make of each way of failing."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from league.chat.platforms import discord as discord_api
from league.chat.platforms import platform_named
from league.chat.platforms import slack as slack_api
from league.chat.rules.messages import (
    Button,
    Gone,
    Link,
    Mention,
    Message,
    MessageGone,
    Rejected,
    Strong,
    Table,
    TryLater,
)
from tests.chat.platforms.workers import PLACES
from tests.chat.slack_stand_in import words

HELLO = Message(["Hello"])
AWKWARD = "@everyone <!channel> <@&1> *b* _i_ ```[x](https://example.com) & \\"


@pytest.fixture(params=["slack", "discord"])
def chat(request, secrets):
    """The stand-in, its adapter, and a channel."""
    return request.getfixturevalue(request.param), platform_named(request.param), PLACES[request.param][1]


def test_a_message_with_everything_is_posted_pinned_and_edited(chat):
    stand_in, platform, channel = chat
    line = (Strong(AWKWARD), Mention(stand_in.member("Bo")), Link("Open", "http://localhost/"))
    many = [Button("x" * 200, f"pick:{number}", "primary") for number in range(25)]
    posted = platform.post(channel, Message([line, ""], Table(["Name"], [[AWKWARD]]), many, is_pinned=True), "key")
    platform.edit(channel, posted, HELLO)
    [message] = stand_in.shown()
    assert message["pinned"]
    assert "Hello" in message.values()
    assert "pick:" not in json.dumps(message)


def test_a_direct_message_is_not_in_the_channel(chat):
    stand_in, platform, _channel = chat
    platform.send_direct(stand_in.member("Bo"), HELLO)
    assert (len(stand_in.messages), stand_in.shown()) == (1, [])


def test_each_failure_says_what_to_do_next(chat):
    stand_in, platform, channel = chat
    with pytest.raises(MessageGone):
        platform.edit(channel, "1", HELLO)
    with pytest.raises(Gone, match="cannot find the channel"):
        platform.post("999", HELLO, "key")
    stand_in.token = "another"
    with pytest.raises(Rejected, match="does not accept"):
        platform.post(channel, HELLO, "key")
    stand_in.is_down = True
    with pytest.raises(TryLater, match="cannot be reached"):
        platform.post(channel, HELLO, "key")


def test_a_removed_bot_is_told_from_an_outage(secrets, slack, discord):
    slack.joined, discord.is_removed = set(), True
    for name, (_workspace, channel) in PLACES.items():
        with pytest.raises(Gone, match=r"(?i)invite"):
            platform_named(name).post(channel, HELLO, "key")


def test_a_rate_limit_says_how_long_to_wait(chat, travel):
    stand_in, platform, channel = chat
    for number in range(5):
        platform.post(channel, HELLO, str(number))
    with pytest.raises(TryLater) as error:
        platform.post(channel, HELLO, "5")
    travel(seconds=error.value.seconds)
    platform.post(channel, HELLO, "5")
    assert len(stand_in.shown()) == 6


def test_discord_is_left_alone_once_a_limit_is_used_up_and_takes_a_post_once(secrets, discord):
    platform, channel = platform_named("discord"), PLACES["discord"][1]
    assert len({platform.post(channel, HELLO, "same") for _ in range(5)}) == 1
    # The second time as another process, which has yet to learn of the limit.
    for calls in 5, 6:
        for _ in range(2):
            with pytest.raises(TryLater):
                platform.post(channel, HELLO, "other")
        assert len(discord.calls) == calls
        discord_api.quiet_until.clear()


def test_players_text_is_neither_markup_nor_a_mention():
    message = Message([(AWKWARD, Mention("7")), "# big", "11-7"])
    for_discord, for_slack = discord_api.body_of(message), slack_api.body_of(message)
    assert for_discord["allowed_mentions"] == {"parse": [], "users": ["7"]}
    assert for_discord["content"].splitlines() == [
        "@\u200beveryone \\<!channel> \\<@\u200b&1> \\*b\\* \\_i\\_ \\`\\`\\`\\[x\\](https\\://example.com) & \\\\<@7>",
        "\\# big",
        "11-7",
    ]
    assert words(for_slack).replace("\u200b", "") == f"{AWKWARD}@7\n# big\n11-7"
    assert re.findall("<[!@].*?>", json.dumps(for_slack)) == ["<@7>"]


TEXT = st.builds(str.__mul__, st.text("a*`<&\\😀 ", max_size=8), st.integers(0, 300))


@settings(max_examples=15)
@given(
    st.lists(TEXT | st.tuples(st.builds(Strong, TEXT), st.just(Mention("7"))), max_size=5), st.lists(TEXT, max_size=90)
)
def test_any_message_fits_and_is_not_cut_inside_markup(lines, names):
    message = Message(lines, Table(["#", "Name"], [["1", name] for name in names]) if names else None)
    content = discord_api.body_of(message)["content"]
    assert 0 < len(content.encode("utf-16-le")) // 2 <= 2000
    outside, *code = content.split("```\n")
    assert "`" not in "".join(code).replace("\n```", "", 1)
    assert not re.search(r"[\\`<*]", re.sub(r"\\.|\*\*|<@7>", "", outside))
    assert 0 < len(slack_api.body_of(message)["text"]) <= 3000
