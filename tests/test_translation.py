import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
MARKED_IN_AN_F_STRING = re.compile(r"""f"[^"]*\{[^}]*\b(_|n?gettext\w*)\('""")


def test_no_message_is_marked_inside_an_f_string_where_makemessages_would_miss_it():
    sources = [path for package in ("league", "ratings") for path in (ROOT / package).rglob("*.py")]
    assert [path for path in sources if MARKED_IN_AN_F_STRING.search(path.read_text("utf-8"))] == []
