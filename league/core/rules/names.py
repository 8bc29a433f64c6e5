"""What a name may contain, and when two spellings are the same name."""

import hmac
import re
import unicodedata
from collections.abc import Sequence
from itertools import count

from ratings.errors import Refused
from ratings.translation import gettext as _

MAX_DESCRIPTION_LENGTH = 2000
PARAGRAPHS = r"\A[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]*\Z"
MAX_NAME_LENGTH = 100
LINE_UP_SEPARATOR = "+"
# Unicode does not take these for a letter and an accent.
STROKED = str.maketrans("øłđıØŁĐ", "oldiOLD")
# Full-width and half-width forms, as an East Asian keyboard types them.
USUAL_WIDTH = {
    code: int(parts[1], 16) for code in range(0xFF01, 0xFFEF) if (parts := unicodedata.decomposition(chr(code)).split())
}

# Between them, these three hold Unicode's default ignorable code points, which `unicodedata` does not list.
# Fillers and the empty braille cell look like a space.
BLANK = re.compile("[\u2800\u3164\uffa0]")
# These show nothing, or set the direction of the text that follows.
HIDDEN = re.compile(
    "[\xad\u061c\u115f\u1160\u17b4\u17b5\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e001f\U000e0080-\U000e00ff\U000e01f0-\U000e0fff]"
)
# Joiners, variation selectors and tags shape their neighbours: Persian, Indic scripts and emoji need them.
SHAPING = re.compile("[\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e007f\U000e0100-\U000e01ef]")
# Tags are all that tells the flags of England, Scotland and Wales apart.
TAGGED_FLAG = "\N{WAVING BLACK FLAG}\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\N{CANCEL TAG}"
FLAG_OR_SHAPING = re.compile(f"({TAGGED_FLAG})|{SHAPING.pattern}")


def tidy_name(text: str) -> str:
    """The name as it is stored and shown: on one line, and without the characters that only hide or reorder."""
    if text.isascii():
        return " ".join(text.split())
    words = BLANK.sub(" ", HIDDEN.sub("", text)).split()
    return unicodedata.normalize("NFC", " ".join(word for word in words if SHAPING.sub("", word)))


def name_key(text: str) -> str:
    """The key by which names are compared. It ignores case, spacing, width and invisible characters, not accents."""
    name = tidy_name(text)
    if name.isascii():
        return name.lower()
    visible = FLAG_OR_SHAPING.sub(r"\1", name).translate(USUAL_WIDTH)
    return unicodedata.normalize("NFC", unicodedata.normalize("NFC", visible).casefold())


def fingerprint_key(text: str) -> str:
    """A name as it goes into an imported row's fingerprint. Those are stored, so this can never change."""
    return unicodedata.normalize("NFC", " ".join(unicodedata.normalize("NFC", text).split()).casefold())


def erased_key(key: str, secret: str) -> str:
    """A keyed hash of a `name_key`, so that an erased name can be recognised without being stored."""
    return hmac.digest(secret.encode(), key.encode(errors="replace"), "sha256").hex()


def search_key(typed: str) -> str:
    """The `name_key` of text that no form has checked. PostgreSQL fails on a NUL."""
    return name_key(typed.replace("\x00", ""))


def without_accents(key: str) -> str:
    """For searching alone, so that `zoe` finds `zoë`. They remain two names."""
    if key.isascii():
        return key
    bare = (unicodedata.normalize("NFD", letter)[0] for letter in key.translate(STROKED))
    return "".join(new if new.isascii() else old for old, new in zip(key, bare, strict=True))


def clean_name(text: str, max_length: int = MAX_NAME_LENGTH) -> str:
    """The name of anything, such as a competition, as it is to be stored. Line breaks become spaces."""
    name = tidy_name(text)
    if not name:
        raise Refused(_("A name cannot be empty."))
    if len(name) > max_length:
        raise Refused(_("A name can have at most %(limit)s characters.") % {"limit": max_length})
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise Refused(_("A name cannot contain control characters."))
    return name


def check_name(name: str, *, is_team: bool) -> None:
    """Refuse a player's or team's name that could not be stored, or could not be read back from a line-up."""
    if LINE_UP_SEPARATOR in clean_name(name) and not is_team:
        message = _("A player's name cannot contain “%(sign)s”, which separates teammates.")
        raise Refused(message % {"sign": LINE_UP_SEPARATOR})


def distinct_names(names: Sequence[str]) -> list[str]:
    """Tidy names for things that were stored as different, and must stay so: a second `Ada` becomes `Ada (2)`.

    The plainest spelling keeps the name, and otherwise the first.
    """
    tidied = [tidy_name(name) or _("Unnamed") for name in names]
    taken, given = set(map(name_key, tidied)), set()
    for index in sorted(range(len(names)), key=lambda each: name_key(names[each]) != fingerprint_key(names[each])):
        name = tidied[index]
        if name_key(name) in given:
            endings = (f" ({number})" for number in count(2))
            numbered = (name[: MAX_NAME_LENGTH - len(ending)].rstrip() + ending for ending in endings)
            tidied[index] = name = next(each for each in numbered if name_key(each) not in taken)
            taken.add(name_key(name))
        given.add(name_key(name))
    return tidied


def isolated(name: str) -> str:
    """Make a name safe in mail or chat, where it must not start a new line or reverse the score beside it."""
    name = tidy_name(name)
    is_right_to_left = any(unicodedata.bidirectional(each) in ("R", "AL") for each in name)
    return f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}" if is_right_to_left else name
