import html
import re
import string

from hypothesis import given
from hypothesis import strategies as st

from league.core.rules.names import isolated
from league.webhooks.rules import for_discord, for_slack

LINK = "https://league.example/matches/1/"
PIECES = [
    "@everyone",
    "<@1>",
    "<!channel>",
    "[a](https://b.example)",
    "**",
    "`",
    "\\",
    "||",
    ":x:",
    "&lt;",
    "😀",
    "\n# ",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join)


@given(texts)
def test_discord_gets_every_punctuation_mark_escaped(text):
    message = for_discord(text, LINK)
    content = message["content"].removesuffix(f"\n<{LINK}>")
    assert re.sub(r"\\(.)", r"\1", content) == text
    assert not set(re.sub(r"\\.", "", content)) & set(string.punctuation)
    assert message["allowed_mentions"] == {"parse": []}


@given(texts)
def test_slack_gets_plain_text_without_control_characters(text):
    message = for_slack(text, LINK)
    shown = message["blocks"][0]["text"]
    assert (shown["type"], shown["emoji"], message["mrkdwn"]) == ("plain_text", False, False)
    assert html.unescape(shown["text"]) == text
    assert not {"<", ">"} & set(shown["text"] + message["text"])


@given(st.sampled_from(PIECES))
def test_a_long_message_is_cut_to_each_services_limit(piece):
    content = for_discord(piece * 3000, LINK)["content"]
    assert 1990 < len(content.encode("utf-16-le")) // 2 <= 2000
    assert re.sub(r"\\.", "", content).endswith(f"…\n<{LINK}>")
    assert len(for_slack(piece * 3001, LINK)["blocks"][0]["text"]["text"]) <= 3000


def test_a_name_cannot_turn_the_rest_of_its_line_round():
    assert isolated("Ada\u202e\nL") == "Ada L"
    assert isolated("שרה") == "\u2068שרה\u2069"
