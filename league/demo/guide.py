"""The demo's five scenes. A feature adds things to try with `SUGGESTIONS` in its `demo.py`."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple, TypeVar

from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league import features
from league.core.models import Competition, Player
from league.core.services.seasons import reopen_competition
from league.demo.access import Role
from ratings.errors import Refused

T = TypeVar("T")


class Scene(Enum):
    """Each has its competition's slug, a title and a line about it."""

    OFFICE = "table-tennis", gettext_lazy("An office"), gettext_lazy("Table tennis at lunch, with Elo ratings.")
    TENNIS = "tennis-ladder", gettext_lazy("A tennis club"), gettext_lazy("A challenge ladder and a knockout cup.")
    CHESS = "chess-swiss", gettext_lazy("A chess Swiss"), gettext_lazy("Pairings, colours and tie-breaks.")
    GAMES = "board-games", gettext_lazy("A board-game night"), gettext_lazy("Four at a table, and one rating each.")
    QUEUE = "skirmish", gettext_lazy("An online queue"), gettext_lazy("Fair teams in seconds. Bots play with you.")

    def __init__(self, slug: str, title: Promise, summary: Promise) -> None:
        self.slug, self.title, self.summary = slug, title, summary


class Suggestion(NamedTuple):
    name: str
    scene: Scene
    role: Role
    label: Promise
    prepare: Callable[[Competition, Player], str]
    """Given the scene's open season and the visitor's player, sets things up again and returns the page to open."""


def suggestions() -> dict[str, Suggestion]:
    return {each.name: each for part in features.load("demo") for each in getattr(part, "SUGGESTIONS", ())}


def prepare(suggestion: Suggestion) -> str:
    season = still_there(Competition.objects.filter(slug=suggestion.scene.slug).first())
    while season.is_finished and (successor := season.successors.last()):
        season = successor
    if season.is_finished:
        reopen_competition(season, None)
        season.refresh_from_db()
    return suggestion.prepare(season, still_there(Player.objects.filter(user__username=Role.PLAYER.username).first()))


def still_there(found: T | None) -> T:
    if found is None:
        raise Refused(_("That part of the demo has been removed. Start afresh to get it back."))
    return found
