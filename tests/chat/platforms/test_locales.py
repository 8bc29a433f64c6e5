"""From a signed request to the reply, with the real catalogues."""

import pytest
from django.utils.translation import gettext

from league.chat.services.channels import tie_channel
from league.infra.languages import in_language
from tests.chat import slack_stand_in
from tests.support.factories import season

pytestmark = pytest.mark.usefixtures("db", "secrets")


def help_in(code):
    with in_language(code):
        words = gettext("List the commands")
    assert words != "List the commands"
    return words


def test_discord_is_answered_in_the_locale_of_each_request(discord):
    for locale, code in ("de", "de"), ("es-419", "es"):
        assert help_in(code) in str(discord.deliver(discord.command("Ada", "help") | {"locale": locale}))


def test_slack_is_answered_in_the_locale_of_the_one_look_up_even_if_a_mention_caused_it(slack):
    tie_channel(season(), "slack", slack_stand_in.WORKSPACE, slack_stand_in.CHANNEL, None)
    slack.locales = {"Ada": "fr-FR", "Bo": "de-DE"}
    assert help_in("fr") in slack_stand_in.words(slack.type("Ada", "help"))
    slack.type("Ada", "report @Bo 3-1")
    assert help_in("fr") in slack_stand_in.words(slack.type("Ada", "help"))
    assert help_in("de") in slack_stand_in.words(slack.type("Bo", "help"))
