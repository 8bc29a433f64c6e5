"""The rules that a competition freezes when it opens. Calculation and display read nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

from league.core.rules.kinds import KindSettings, Unrated, unrated_kinds
from league.core.rules.names import name_key
from league.core.rules.results import Outcome as Outcome
from league.core.rules.results import seems_to_stop_early
from league.core.rules.sports import Scoring, presets
from ratings.errors import Refused
from ratings.settings import Configurable, Setting, Value
from ratings.systems import Arena, System, system_named
from ratings.systems.base import NO_LIMIT
from ratings.translation import gettext as _

Entrants = Literal["players", "teams"]
FROM_DISCIPLINE = ("team_mode", "lowest_wins", "first_side", "match_tiebreak")
"""A rating system is given whichever of these it declares as settings."""


class Difference(NamedTuple):
    """A rule that differs. For an outcome type that is in only one ruleset, `rule` is "exists"."""

    rule: str
    old: Value
    new: Value
    outcome: str = ""


def settings_named(system: str) -> type[Configurable]:
    """A rating system, or the kind of competition that stands in its place."""
    return unrated_kinds().get(system) or system_named(system)


def own_settings(system: type[Configurable]) -> dict[str, Setting]:
    """The settings that a season chooses for itself, as opposed to taking them from its discipline."""
    return {name: setting for name, setting in system.settings().items() if name not in FROM_DISCIPLINE}


def usual_settings(sport: str, system: str, *, by_result: bool = False) -> dict[str, Value]:
    """Those of a system's settings that depend on the sport, as they usually are in this one.

    `by_result` says that points for a win or a loss were asked for, which points by place would override.
    """
    varying = {name for preset in presets().values() for name in preset.settings}
    own, usual = own_settings(settings_named(system)), presets()[sport].settings
    usual = usual | {"place_points": ""} if by_result else usual
    return {name: usual.get(name, each.default) for name, each in own.items() if name in varying}


@dataclass(frozen=True)
class Ruleset:
    system: str = "transfer"
    """A rating system, or a kind of competition that has none, such as `bracket`."""
    entrants: Entrants = "players"
    settings: dict[str, int | float | bool | str] = field(default_factory=dict)
    team_mode: str = "collaborative"
    outcomes: tuple[Outcome, ...] = ()
    scoring: Scoring = field(default_factory=Scoring)

    @classmethod
    def choose(cls, system: str = "transfer", entrants: str = "", settings: Mapping[str, object] | None = None) -> Self:
        """A season's own choices, checked and with defaults filled in."""
        entrants = entrants or (Unrated if system in unrated_kinds() else system_named(system)).default_entrants
        if entrants not in ("players", "teams"):
            raise Refused(_("entrants must be players or teams, not “%(value)s”.") % {"value": entrants})
        return cls(system, "teams" if entrants == "teams" else "players").with_settings(settings or {})

    def with_settings(self, changes: Mapping[str, object]) -> Self:
        if foreign := changes.keys() & FROM_DISCIPLINE:
            raise Refused(_("%(name)s belongs to the discipline.") % {"name": min(foreign)})
        system = settings_named(self.system)
        values = system.configure({**self.settings, **changes}).values()
        return replace(self, settings={name: values[name] for name in own_settings(system)})

    def with_scoring(self, usual: Scoring) -> Self:
        """Take a discipline's scoring, as far as the format follows it."""
        return replace(self, scoring=usual if self.is_rated else self.kind_settings.scoring_from(usual))

    @property
    def is_rated(self) -> bool:
        return self.system not in unrated_kinds()

    @property
    def mode(self) -> str:
        return "ranked" if self.is_rated else self.system

    @cached_property
    def kind_settings(self) -> KindSettings:
        """Only a competition that is not rated has these."""
        return unrated_kinds()[self.system].configure(self.settings)

    @property
    def all_settings(self) -> dict[str, Value]:
        """With defaults for the settings that were added after these rules were frozen."""
        return {name: each.default for name, each in own_settings(settings_named(self.system)).items()} | self.settings

    @property
    def applicable_settings(self) -> dict[str, Value]:
        """Without those that have no effect here, or are rare and left alone."""
        conditions = {} if self.is_rated else self.kind_settings.only_when()
        idle = {name for name, (other, *values) in conditions.items() if self.all_settings[other] not in values}
        if not self.is_rated:
            declared = self.kind_settings.settings().items()
            idle |= {name for name, each in declared if each.advanced and self.settings.get(name) == each.default}
        return {name: value for name, value in self.settings.items() if name not in idle}

    @property
    def needs_a_draw(self) -> bool:
        return not self.is_rated and self.kind_settings.needs_a_draw

    @property
    def runs_in_periods(self) -> bool:
        return not self.is_rated and self.kind_settings.runs_in_periods

    @property
    def has_figure(self) -> bool:
        return self.is_rated or self.kind_settings.has_figure

    @property
    def takes_free_reports(self) -> bool:
        return self.is_rated or self.kind_settings.takes_free_reports

    @cached_property
    def engine(self) -> System:
        if not self.is_rated:
            return Unrated(max_sides=self.kind_settings.most_sides)
        system = system_named(self.system)
        offered = {"team_mode": self.team_mode, **vars(self.scoring)}
        from_discipline = {name: offered[name] for name in system.settings().keys() & FROM_DISCIPLINE}
        return system(**self.settings, **from_discipline)  # type: ignore[arg-type]

    @cached_property
    def multipliers(self) -> dict[int, float]:
        return {outcome.id: outcome.multiplier if outcome.counts else 0 for outcome in self.outcomes}

    @property
    def rates_teams(self) -> bool:
        return self.entrants == "teams"

    @property
    def decays_without_limit(self) -> bool:
        return isinstance(self.engine, Arena) and self.engine.decays and self.engine.decay_season_limit == NO_LIMIT

    def with_usual_decay_limit(self) -> Self:
        return self.with_settings({"decay_season_limit": Arena.decay_season_limit})

    def is_same_kind(self, other: "Ruleset") -> bool:
        """Whether ratings under the two can be compared."""
        return (self.system, self.entrants) == (other.system, other.entrants)

    def outcome(self, outcome_id: int) -> Outcome:
        return next(outcome for outcome in self.outcomes if outcome.id == outcome_id)

    def outcome_named(self, name: str) -> Outcome:
        """A name that it lacks gives the outcome type that an import would add."""
        found = (outcome for outcome in self.outcomes if name_key(outcome.name) == name_key(name))
        return next(found, None) or Outcome(0, name, stops_early=seems_to_stop_early(name))

    def unusual_outcome(self, outcome_id: int | None) -> str:
        """The outcome type's name, or nothing if it is the default one."""
        return next((outcome.name for outcome in self.outcomes[1:] if outcome.id == outcome_id), "")

    def differences(self, newer: "Ruleset") -> list[Difference]:
        old, new = (
            {"team_mode": each.team_mode, **each.scoring.options(), **each.all_settings} for each in (self, newer)
        )
        found = [Difference(rule, old[rule], new[rule]) for rule in old if old[rule] != new[rule]]
        known = {outcome.id: outcome for outcome in self.outcomes}
        for outcome in newer.outcomes:
            if was := known.pop(outcome.id, None):
                changes = zip(Outcome._fields, was, outcome, strict=True)
                found += [Difference(rule, a, b, was.name) for rule, a, b in changes if a != b]
            else:
                found.append(Difference("exists", False, True, outcome.name))
        return found + [Difference("exists", True, False, outcome.name) for outcome in known.values()]
