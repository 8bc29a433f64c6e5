"""The ways to decide who plays whom in a league, by the name that its `fixtures` setting gives.

To add one, subclass `FixtureFormat` in a new module of `formats`.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, ClassVar

from ratings.errors import Refused
from ratings.translation import gettext as _

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from league.core.rules.ruleset import Ruleset
    from league.tournaments.rules.formats import Group, Round
    from league.tournaments.rules.tables import LeagueSettings, Row


@dataclass(frozen=True)
class FixtureFormat:
    name: ClassVar[str]
    own_settings: ClassVar[tuple[str, ...]] = ()
    """Those of a league's settings that have an effect only in formats that list them."""
    has_draw: ClassVar[bool] = True
    is_drawn_by_round: ClassVar[bool] = False
    """Each round is drawn once the last is over."""
    has_byes: ClassVar[bool] = False
    """Whoever sits a round out can earn points for it."""
    shows_rounds: ClassVar[bool] = True
    """Otherwise matches are played in any order, and listed by group."""
    has_ranked_groups: ClassVar[bool] = False
    """Its groups are numbered from the best down, so only the first plays for the title."""
    runs_in_periods: ClassVar[bool] = False
    """Each season's groups follow from the last one's tables."""
    changes_partners: ClassVar[bool] = False
    """Individuals enter, and each round pairs them up for doubles."""
    scores_are_points: ClassVar[bool] = False
    """Entrants keep what they score. A win earns nothing, so none is awarded for a forfeit."""
    is_played_on_the_spot: ClassVar[bool] = False
    """Whoever is there plays, for as many rounds as there is time. Nobody arranges a match."""
    admin_page: ClassVar[str] = ""
    """The name of one page that replaces those for its entrants, its draw and its results."""
    usually_promoted: ClassVar[int] = 0

    settings: LeagueSettings
    sides_matter: bool = False
    """Whether the first side is at home, or has White."""

    @staticmethod
    def title() -> str:
        raise NotImplementedError

    @staticmethod
    def group_title(name: str) -> str:
        return _("Group %(name)s") % {"name": name}

    def describe(self) -> Iterator[str]:
        """Sentences for the rules page."""
        raise NotImplementedError

    def count_rounds(self, size: int) -> int:
        """How many a group of this size plays."""
        return 0

    def count_promoted(self, sizes: Sequence[int]) -> list[int]:
        """How many go up from each group, given their sizes."""
        return [self.settings.promoted] * len(sizes)

    def draw(self, field: Sequence[int], table: Sequence[Row], earlier: Sequence[Round]) -> list[Group]:
        """Every round or, if it is drawn by round, the next one. `field` has the top seed first."""
        raise NotImplementedError


class FreePlay(FixtureFormat):
    name = "free_play"
    own_settings = ("max_matches", "max_with_partner", "max_against_opponent")
    has_draw = False

    @staticmethod
    def title() -> str:
        return _("Free play")

    def describe(self) -> Iterator[str]:
        yield _("Entrants choose their own opponents.")
        caps = (
            (self.settings.max_matches, _("Most matches for each player: %(count)s.")),
            (self.settings.max_with_partner, _("Most matches with one partner: %(count)s.")),
            (self.settings.max_against_opponent, _("Most matches against one opponent: %(count)s.")),
        )
        yield from (wording % {"count": cap} for cap, wording in caps if cap)


@cache
def fixture_formats() -> dict[str, type[FixtureFormat]]:
    package = import_module("league.tournaments.rules.formats")
    for module in iter_modules(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    found = FixtureFormat.__subclasses__()
    for each in found:
        found += each.__subclasses__()
    return dict(sorted((each.name, each) for each in found if "name" in vars(each)))


def format_named(name: str) -> type[FixtureFormat]:
    if name not in fixture_formats():
        message = _("%(name)s must be one of %(choices)s, not “%(value)s”.")
        raise Refused(message % {"name": "fixtures", "choices": ", ".join(fixture_formats()), "value": name})
    return fixture_formats()[name]


def format_of(ruleset: Ruleset) -> type[FixtureFormat]:
    """For a competition of any kind. One that is not a league has the defaults."""
    return format_named(str(ruleset.settings["fixtures"])) if "fixtures" in ruleset.settings else FixtureFormat


def is_drawn_by_round(ruleset: Ruleset) -> bool:
    return format_of(ruleset).is_drawn_by_round
