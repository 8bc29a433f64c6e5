import pytest
from hypothesis import given
from hypothesis import strategies as st

from league.core.rules.names import clean_name, distinct_names, fingerprint_key, isolated, name_key, tidy_name
from ratings.errors import Refused

WIDE_ADA = "\uff21\uff44\uff41"
ENGLAND, SCOTLAND = (
    "\N{WAVING BLACK FLAG}" + "".join(chr(0xE0000 + ord(letter)) for letter in code) + "\N{CANCEL TAG}"
    for code in ("gbeng", "gbsct")
)
TRICKY = st.text("aAß e\u0301\u200b\u200c\u200d\u202e\ufe0f\u3164\uff21\uff76\uff9e\uffe3\n(2)", max_size=6)


@pytest.mark.parametrize(
    "spelling",
    ["Ada\u200b", "A\xadda", "\ufeffAda", "\u202eAda", "A\u200dda", "Ada\ufe0f", "Ada \u200c", "Ada\u3164", WIDE_ADA],
)
def test_nothing_invisible_and_no_width_makes_another_name(spelling):
    assert name_key(spelling) == "ada"


def test_half_width_kana_are_the_usual_ones():
    assert name_key("\uff76\uff9e\uff78") == name_key("ガク")


@pytest.mark.parametrize(("one", "other"), [("Zoe", "Zoë"), ("Ada2", "Ada²"), (ENGLAND, SCOTLAND)])
def test_names_that_look_different_are_different(one, other):
    assert name_key(one) != name_key(other)


@pytest.mark.parametrize("name", ["علی\u200cرضا", "ශ්\u200dරී", "👩\u200d🚀 Bo", "❤\ufe0f", "葛\U000e0100城", ENGLAND])
def test_what_a_script_or_an_emoji_needs_is_kept(name):
    assert clean_name(name) == name


@pytest.mark.parametrize("name", ["", "\u200b", "\u200d \u200c", "\u2800", "\u3164", "\u202e", "A\x00", "A" * 101])
def test_a_name_must_show_something_and_fit(name):
    with pytest.raises(Refused):
        clean_name(name)


def test_a_name_is_one_line_that_reorders_nothing():
    assert clean_name(" Office\r\n\u202e2026\u2066 ") == "Office 2026"
    assert isolated("\u202eשרה") == "\u2068שרה\u2069"


def test_the_key_in_stored_fingerprints_still_sees_every_character():
    assert fingerprint_key(f" {WIDE_ADA}\xad  ZOE\u0308") == "\uff41\uff44\uff41\xad zoë"


def test_of_two_stored_names_that_are_now_one_the_plainer_stays():
    stored = ["Ada\u200b", WIDE_ADA, "Ada", "Ada (2)", "\u200b", "\u2060"]
    assert distinct_names(stored) == ["Ada (3)", f"{WIDE_ADA} (4)", "Ada", "Ada (2)", "Unnamed", "Unnamed (2)"]


@given(st.lists(TRICKY))
def test_stored_names_always_stay_apart(names):
    given_names = distinct_names(names)
    assert len({name_key(clean_name(each)) for each in given_names}) == len(names)
    assert distinct_names(given_names) == given_names


@given(TRICKY)
def test_a_key_is_its_own_key(text):
    assert name_key(name_key(text)) == name_key(tidy_name(text)) == name_key(text)
    assert bool(name_key(text)) == bool(tidy_name(text))
