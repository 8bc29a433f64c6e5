from io import StringIO

import pytest
from babel.messages import Catalog, Message
from django.conf import settings
from django.core.management import CommandError, call_command
from django.utils.translation import gettext

from league.core.views.wording.shared import percent, signed
from league.infra import catalogues, environment
from league.infra.humanize import ordinal
from league.infra.languages import in_language
from league.languages import extraction
from ratings.errors import Refused
from ratings.events import MAX_SCORE, check_score

CODES = [code for code, _name in settings.LANGUAGES if code != settings.LANGUAGE_CODE]
MATCHES = ("One match", "%(count)s matches")


@pytest.mark.parametrize("code", CODES)
def test_no_translation_is_missing_broken_or_obsolete(code, marked):
    """Run `ladderhouse update_translations`, and then translate or mend whatever this names."""
    catalogue = catalogues.read(code)
    faults = [
        f"{message.id!r} {fault}"
        for message in catalogue
        if message.id and (fault := catalogues.fault_of(message, catalogue.num_plurals))
    ]
    used, listed = ({(each.id, each.context) for each in messages if each.id} for messages in (marked, catalogue))
    faults += [f"{text!r} is missing" for text, _context in used - listed]
    faults += [f"{text!r} is obsolete" for text, _context in listed - used]
    faults += [f"{each.id!r} is obsolete" for each in catalogue.obsolete.values()]
    assert not faults, "\n".join([f"In {code}.po:", *faults])


@pytest.mark.parametrize(
    ("message", "fault"),
    [
        (Message("%(a)s beat %(b)s", "%(b)s verlor gegen %(a)s"), ""),
        (Message(MATCHES, ("%(count)s Spiel", "%(count)s Spiele")), ""),
        (Message("Won"), "not translated"),
        (Message("Won", "Sieg", flags=["fuzzy"]), "fuzzy"),
        (Message("%(a)s won", "%(b)s gewann"), "placeholders %(a)s"),
        (Message("%(a)s won", "%(a) gewann"), "placeholders"),
        (Message("%(a)s%%", "%(a)s %"), "percent sign"),
        (Message("<b>Won</b>", "<b>Sieg"), "HTML tags"),
        (Message("Say “won”", 'Sag "Sieg"'), "quotation marks"),
        (Message(MATCHES, ("Ein Spiel", "")), "2 plural forms"),
        (Message(MATCHES, ("Ein Spiel", "Spiele")), "placeholders"),
    ],
)
def test_a_fault_is_named(message, fault):
    found = catalogues.fault_of(message, 2)
    assert fault in found
    assert bool(found) == bool(fault)


def test_a_slip_in_a_correction_is_logged_and_left_in_english(translate, caplog):
    translate("de", {"%(a)s won": "%(b)s gewann", "Rules": "Regeln"})
    catalogues.path_of("fr").write_text("not a catalogue")
    with in_language("de"):
        assert (gettext("%(a)s won"), gettext("Rules")) == ("%(a)s won", "Regeln")
    with in_language("fr"):
        assert gettext("Rules") == "Rules"
    assert "“%(a)s won” must have the placeholders" in caplog.text
    assert "fr.po cannot be read" in caplog.text


def test_only_what_players_see_is_extracted(marked):
    assert marked.get("Skip to the content")
    assert marked.get("Gold", "tier")
    assert not [name for message in marked for name, _line in message.locations if "/admin" in name]


def test_updating_keeps_translations_drops_unused_ones_and_adds_a_language(translate, monkeypatch, tmp_path):
    translate("de", {"Rules": "Regeln", "Gone": "Weg"})
    (source := Catalog()).add("Rules", locations=[("a.py", 0)])
    source.add(MATCHES)
    monkeypatch.setattr(extraction, "marked_text", lambda: source)
    call_command("update_translations", "de", "pt-br", stdout=StringIO())
    assert {each.id: each.string for each in catalogues.read("de") if each.id} == {"Rules": "Regeln", MATCHES: ("", "")}
    first = catalogues.path_of("de").read_bytes()
    call_command("update_translations", stdout=StringIO())
    assert catalogues.path_of("de").read_bytes() == first
    assert ("pt-br", "Português Brasileiro") in environment.languages(tmp_path)
    with pytest.raises(CommandError, match="“klingon” is not a language"):
        call_command("update_translations", "klingon")


def test_a_limit_has_the_readers_thousands():
    with in_language("de"), pytest.raises(Refused, match=r"\d\.000"):
        check_score(MAX_SCORE + 1)
    with pytest.raises(Refused, match=r"\d,000"):
        check_score(MAX_SCORE + 1)


def test_numbers_follow_the_language(translate):
    translate("fr", {"ordinal|1st": "1er", "ordinal, from 2 up|%(n)s.": "%(n)se"} | {
        "percentage|%(number)s%%": "%(number)s %%"
    })  # fmt: skip
    with in_language("fr"):
        assert [ordinal(1), ordinal(21), percent(0.642), signed(-1.25)] == ["1er", "21e", "64,2 %", "−1,25"]
    assert [ordinal(1), ordinal(21), percent(0.642), signed(-1.25)] == ["1st", "21st", "64.2%", "−1.25"]
