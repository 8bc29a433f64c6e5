"""The settings of the kinds of competition that rate nobody, such as a knockout.

A ruleset has the name of such a kind where a ladder's has that of its rating system. A feature lists its kinds as
`KINDS` in its `rules`. What pages read of them is in `league.core.queries.kinds`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar, Self

from league import features
from league.core.rules.sports import Scoring
from ratings.errors import Refused
from ratings.events import Match, Score, exact
from ratings.settings import Configurable, Setting
from ratings.state import Entry, States
from ratings.systems.base import Move, System
from ratings.translation import gettext as _

if TYPE_CHECKING:
    from league.core.rules.ruleset import Ruleset


@dataclass(frozen=True)
class KindSettings(Configurable):
    name: ClassVar[str]
    has_figure: ClassVar[bool] = True
    """Whether a number, such as points, orders its table. Otherwise there are only places."""
    is_one_against_one: ClassVar[bool] = False
    """Whether each side is a single entrant."""
    takes_free_reports: ClassVar[bool] = True
    """Whether players may report a match that was not scheduled."""
    implied_by: ClassVar[tuple[str, ...]] = ()
    """Settings that are enough to choose this kind, when a new competition names none."""
    left_to_the_format: ClassVar[tuple[str, ...]] = ()
    """Settings whose usual value depends on the others, and which `configure` therefore accepts empty."""

    @classmethod
    def of(cls, ruleset: "Ruleset") -> Self:
        """For a ruleset that is known to be of this kind."""
        assert isinstance(ruleset.kind_settings, cls)
        return ruleset.kind_settings

    @classmethod
    def only_when(cls) -> Mapping[str, tuple[str, ...]]:
        """For each setting that depends on another: that one's name, then the values under which it has an effect."""
        return {}

    @property
    def needs_a_draw(self) -> bool:
        return True

    @property
    def runs_in_periods(self) -> bool:
        """Whether its seasons are short, and each takes its name and dates from the last."""
        return False

    @property
    def most_sides(self) -> int:
        return 2

    def scoring_from(self, usual: Scoring) -> Scoring:
        """How its matches are scored, given how the sport's usually are."""
        return usual


@cache
def unrated_kinds() -> dict[str, type[KindSettings]]:
    modules = map(import_module, features.modules_named("rules"))
    return {kind.name: kind for module in modules for kind in getattr(module, "KINDS", ())}


@dataclass(frozen=True)
class Unrated(System):
    """Says what a result must look like, and gives nobody a ledger entry for it."""

    name = "unrated"
    can_carry_over = False

    base: int = 0
    max_sides: int = 2

    def work_out(self, match: Match, states: States) -> Sequence[Move]:
        return ()

    def play(self, match: Match, states: States) -> list[Entry]:
        return []

    @property
    def lowest_rating(self) -> int:
        return 0

    @property
    def allows_draws(self) -> bool:
        """A knockout refuses draws in its own check, because it must still accept a double forfeit."""
        return True

    @property
    def most_sides(self) -> int:
        return self.max_sides

    @property
    def allows_uneven_sides(self) -> bool:
        return True


@dataclass(frozen=True)
class PointsSetting(Setting):
    """Points in a table, which have at most two decimals. If the default is empty, they can be left empty."""

    def clean(self, value: object) -> Score | str:
        if self.default == str(value).strip() == "":
            return ""
        number = float(super().clean(str(value).replace("½", ".5").replace(",", ".")))
        if round(number, 2) != number:
            raise Refused(
                _("%(name)s can have at most two decimals, not “%(value)s”.") % {"name": self.name, "value": value}
            )
        return exact(number)


@dataclass(frozen=True)
class ListSetting(Setting):
    """An ordered list, kept as comma-separated text. It may be empty."""

    item: Setting = field(kw_only=True)
    most: int = 20

    def clean(self, value: object) -> str:
        parts = value if isinstance(value, list | tuple) else split_list(str(value))
        if len(parts) > self.most:
            raise Refused(_("%(name)s can list at most %(limit)s values.") % {"name": self.name, "limit": self.most})
        return ",".join(str(self.item.clean(part)) for part in parts)


def split_list(text: str) -> list[str]:
    return [part for part in text.split(",") if part.strip()]
