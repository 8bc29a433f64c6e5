"""Reading who played, and how it ended, from what somebody typed. The score itself is the core's to read."""

import re
from typing import NamedTuple

from league.chat.rules.messages import Mention

LONGEST_COMMAND = 2000
ME = "me"
ENDINGS = {"won": (1, 2), "win": (1, 2), "lost": (2, 1), "loss": (2, 1), "drew": (1, 1), "draw": (1, 1)}

MENTION = re.compile(r"<@!?([\w-]+)(?:\|[^<>]*)?>")
VERSUS = re.compile(r"(?<![^\s>])(?:vs?\.?|versus|against)(?![^\s<])", re.IGNORECASE)
BETWEEN_NAMES = re.compile(r"[+,]")
JOINING_WORDS = ("", "and", "&", "with")
# A name may end in a number, so a pair of numbers is looked for first.
SCORE_STARTS = (
    re.compile(r"(?<![^\s>])[-−]?[\d½][\d½.,:]*\s?[-–—−:/]\s?[-−]?[\d½]"),
    re.compile(r"(?<![^\s>])[-−]?[\d½]"),
)
MATCH_NUMBER = re.compile(r"#?(\d{1,18})(?:\s+(?![\s\-–—−:/])|$)", re.ASCII)

Named = Mention | str


class Mistyped(Exception):
    """The command could not be read. The reply gives an example."""


class Typed(NamedTuple):
    sides: list[list[Named]]
    score: str = ""
    places: tuple[int, ...] = ()
    """From "won", "lost" or "drew", which speak for the first side."""


def read_names(text: str) -> list[Named]:
    """Mentions, and names that are typed out with "+" or "," between them."""
    found: list[Named] = []
    for index, part in enumerate(MENTION.split(text)):
        names = (each.strip().removeprefix("@") for each in BETWEEN_NAMES.split(part))
        found += [Mention(part)] if index % 2 else [each for each in names if each.lower() not in JOINING_WORDS]
    return found


def read_result(text: str) -> Typed:
    """The sides are as they were typed, so the sender may still be missing from them."""
    *before, last = text.split() or [""]
    score, places = "", ENDINGS.get(last.lower(), ())
    if places:
        text = " ".join(before)
    else:
        names_end = max((each.end() for pattern in (MENTION, VERSUS) for each in pattern.finditer(text)), default=0)
        starts = (each.search(text, names_end) for each in SCORE_STARTS)
        # Three sides or more have a score each, and one of those may be a time.
        start = (
            SCORE_STARTS[1].search(text, names_end)
            if len(VERSUS.findall(text)) > 1
            else next(filter(None, starts), None)
        )
        if start:
            text, score = text[: start.start()], text[start.start() :]
    return Typed([read_names(each) for each in VERSUS.split(text)], score.strip(), places)


def read_match_number(text: str) -> tuple[int | None, str]:
    """The match's number, if the text starts with one, and the rest."""
    found = MATCH_NUMBER.match(text)
    return (int(found[1]), text[found.end() :]) if found else (None, text)
