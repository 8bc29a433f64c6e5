import re
import unicodedata
from collections import defaultdict
from functools import cache


def whatever_the_accents(key: str) -> str:
    """A regular expression by which `zoe` finds `zoë`, in Python and in PostgreSQL."""
    accented = _accented_letters()
    return "".join(f"[{each}{accented[each]}]" if each in accented else re.escape(each) for each in key)


@cache
def _accented_letters() -> dict[str, str]:
    found = defaultdict(str, {"o": "ø", "l": "ł", "d": "đ", "i": "ı"})
    for letter in filter(str.islower, map(chr, range(0xE0, 0x1F00))):
        if (bare := unicodedata.normalize("NFD", letter)[0]).isascii():
            found[bare] += letter
    return dict(found)
