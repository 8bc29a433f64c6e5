from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy

from league.chat.commands.dispatch import answer
from league.chat.rules.messages import Incoming, Person
from league.core.models import Player
from league.core.services import audit
from league.infra.languages import in_language, language_of, remember
from tests.chat.room import text_of
from tests.support.factories import season


def test_a_reply_follows_the_choice_then_the_chats_locale_then_the_site(room, translate, settings):
    for code in ("de", "es", "fr"):
        translate(code, {"That button no longer works.": code})

    def reply(locale):
        return text_of(answer(Incoming("slack", "T1", "C1", Person("ADA", locale=locale), "1", action="gone")))

    settings.SITE_LANGUAGE = "fr"
    assert [reply(""), reply("ja"), reply("es-419")] == ["fr", "fr", "es"]
    room.link("Ada", ada := User.objects.create_user("ada"))
    remember(ada, chosen="de")
    assert reply("es-419") == "de"


def test_a_newcomers_locale_is_kept_for_their_direct_messages(room, translate):
    room.tie(season())
    answer(Incoming("slack", "T1", "C1", Person("ADA", "Ada", locale="fr-FR"), "1", "me"))
    assert language_of(Player.objects.get(name="Ada").user) == "fr"


def test_the_channel_reads_the_sites_language_and_each_person_their_own(room, translate, settings, mailoutbox):
    settings.SITE_LANGUAGE, settings.EMAIL_URL = "fr", "smtp://mail.example.org"
    translate("fr", {"Confirm": "Confirmer"})
    translate("de", {"Confirm": "Bestätigen", "won": "gewann"})
    room.tie(season())
    room.link("Bob", bob := User.objects.create_user("bob", "bob@example.org"))
    remember(bob, detected="de")
    room.type("Bob", "me")
    room.type("Ada", "report @Bob 3-1")
    assert room.last.buttons[0].label == "Confirmer"
    assert [message.buttons[0].label for _uid, message in room.direct] == ["Bestätigen"]
    assert ["gewann" in each.body for each in mailoutbox] == [True]


def test_the_change_log_is_stored_in_english(db, translate):
    translate("de", {"Absent": "Abwesend"})
    with in_language("de"):
        assert audit.entry(None, "ruling.made", after={"ruling": gettext_lazy("Absent")}).after == {"ruling": "Absent"}
