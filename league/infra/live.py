"""Telling open pages that what they show has changed.

A page carries a few topics, each with the version that it showed. `live.js` asks `/live/` about them, and fetches the
page again when one differs. A version is worked out from the rows themselves, so no writer has to announce anything,
and every process agrees on it.

Only a view can hand out a topic, since it is signed, and that view has decided what its visitor may see. The answer
says no more than that something changed, and stops saying even that when the signature expires.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import Any, NamedTuple

from django.conf import settings
from django.core import signing
from django.http import QueryDict
from django.utils.html import format_html

from league import features
from league.infra.db.reads import snapshot

PATH = "/live/"
MOST_TOPICS = 8
# A page renews its topics whenever it is fetched, which `live.js` does at least every five minutes.
SIGNED_FOR_SECONDS = 10 * 60
EXPIRED = "expired"
# Pages that hear the same news spread their requests over this long for each of them.
SECONDS_FOR_A_PAGE = 0.1

Reader = Callable[[Collection[Any]], Mapping[Any, object]]
_feeds: dict[str, "Feed"] = {}


@dataclass(eq=False)
class Feed:
    """Decorate a function that takes many keys, and returns each one's state in a query or two. Put it in `queries`.

    A key is an id or a string. A state is anything whose `repr` changes when pages should, and is `None` if left out.
    """

    read: Reader
    is_told: bool = False
    """The page is told the state itself, in place of a digest of it."""

    def __post_init__(self) -> None:
        self.name = self.read.__name__
        _feeds[self.name] = self

    def topic(self, key: int | str) -> "Topic":
        """Call it in the snapshot that the page is read in."""
        return self.topic_at(key, self.read([key]).get(key))

    def topic_at(self, key: int | str, state: object) -> "Topic":
        """Saves the query, for a page that has the state already."""
        return Topic(self, key, self.version(state))

    def version(self, state: object) -> str:
        if self.is_told:
            return str(state or "")
        return blake2b(repr(state).encode(), digest_size=8, key=_digest_key(settings.SECRET_KEY)).hexdigest()


class Topic(NamedTuple):
    """Print it anywhere inside the page's `data-live` element."""

    feed: Feed
    key: int | str
    version: str

    def __str__(self) -> str:
        handle = signing.dumps([self.feed.name, self.key], salt=__name__, compress=True)
        markup = '<data hidden data-feed="{}" data-topic="{}" value="{}"></data>'
        return format_html(markup, self.feed.name, handle, self.version)


Question = Sequence[Topic | None]
"""What one page shows. `None` is a topic that has expired, or was never signed here."""


def question_in(query: QueryDict) -> Question:
    features.load("queries")
    asked = zip(query.getlist("topic")[:MOST_TOPICS], query.getlist("version"), strict=False)
    return [_opened(handle, version) for handle, version in asked]


def news_for(questions: Sequence[Question]) -> list[dict[int, tuple[str, float]]]:
    """For each page, the topics that have changed, by position: the new version, and the seconds to spread out over.

    It reads each feed once, however many pages ask.
    """
    current = _versions(topic for question in questions for topic in question if topic)
    changes = [
        {
            position: (topic and topic.feed, version)
            for position, topic in enumerate(question)
            if (version := current[topic.feed][topic.key] if topic else EXPIRED) != (topic and topic.version)
        }
        for question in questions
    ]
    woken = Counter(feed for each in changes for feed, _version in each.values())
    return [
        {position: (version, (woken[feed] - 1) * SECONDS_FOR_A_PAGE) for position, (feed, version) in each.items()}
        for each in changes
    ]


def _versions(topics: Iterable[Topic]) -> dict[Feed, dict[int | str, str]]:
    wanted = defaultdict(set)
    for feed, key, _version in topics:
        wanted[feed].add(key)
    with snapshot():
        states = {feed: feed.read(keys) for feed, keys in wanted.items()}
    return {feed: {key: feed.version(states[feed].get(key)) for key in keys} for feed, keys in wanted.items()}


def _opened(handle: str, version: str) -> Topic | None:
    try:
        name, key = signing.loads(handle, salt=__name__, max_age=SIGNED_FOR_SECONDS)
    except signing.BadSignature:
        return None
    return Topic(_feeds[name], key, version) if name in _feeds else None


@cache
def _digest_key(secret: str) -> bytes:
    return blake2b(f"{__name__}:{secret}".encode()).digest()
