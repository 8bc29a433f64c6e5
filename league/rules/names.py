"""When two spellings are the same name."""

import unicodedata

from ratings.errors import Refused
from ratings.translation import gettext as _

MAX_NAME_LENGTH = 100
LINE_UP_SEPARATOR = "+"
# Unicode does not take these for a letter and an accent.
STROKED = str.maketrans("øłđı", "oldi")


def tidy_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def name_key(text: str) -> str:
    """What `zoë`, ` Zoë ` and `ZOË` have in common, and `Zoe` has not."""
    return unicodedata.normalize("NFC", tidy_name(text).casefold())


def search_key(typed: str) -> str:
    """The `name_key` of text that no form has checked. PostgreSQL fails on a NUL."""
    return name_key(typed.replace("\x00", ""))


def without_accents(key: str) -> str:
    """For searching alone, so that `zoe` finds `zoë`. They remain two names."""
    if key.isascii():
        return key
    bare = (unicodedata.normalize("NFD", letter)[0] for letter in key.translate(STROKED))
    return "".join(new if new.isascii() else old for old, new in zip(key, bare, strict=True))


def check_name(name: str, *, is_team: bool) -> None:
    """Refuse a tidy name that could not be stored, or could not be read back from a line-up."""
    if not name:
        raise Refused(_("A name cannot be empty."))
    if len(name) > MAX_NAME_LENGTH:
        raise Refused(_("A name can have at most %(limit)s characters.") % {"limit": MAX_NAME_LENGTH})
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise Refused(_("A name cannot contain control characters."))
    if not is_team and LINE_UP_SEPARATOR in name:
        message = _("A player's name cannot contain “%(sign)s”, which separates teammates.")
        raise Refused(message % {"sign": LINE_UP_SEPARATOR})
