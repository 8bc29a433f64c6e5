"""The rules that a competition freezes when it opens. Calculation and display read nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

from ratings.errors import Refused
from ratings.settings import Setting, Value
from ratings.systems import System, system_named

Entrants = Literal["players", "teams"]


class Outcome(NamedTuple):
    id: int
    name: str
    counts: bool = True
    multiplier: float = 1
    winner_points: int = 3
    loser_points: int = 0


class Difference(NamedTuple):
    """A rule that differs. For an outcome type that is in only one ruleset, `rule` is "exists"."""

    rule: str
    old: Value
    new: Value
    outcome: str = ""


def own_settings(system: type[System]) -> dict[str, Setting]:
    """The settings that a season chooses for itself, as opposed to taking them from its discipline."""
    return {name: setting for name, setting in system.settings().items() if name != "team_mode"}


@dataclass(frozen=True)
class Ruleset:
    system: str = "transfer"
    entrants: Entrants = "players"
    settings: dict[str, int | float | bool | str] = field(default_factory=dict)
    team_mode: str = "collaborative"
    outcomes: tuple[Outcome, ...] = ()

    @classmethod
    def choose(cls, system: str = "transfer", entrants: str = "", settings: Mapping[str, object] | None = None) -> Self:
        """A season's own choices, checked and with defaults filled in."""
        entrants = entrants or system_named(system).default_entrants
        if entrants not in ("players", "teams"):
            raise Refused(f"entrants must be players or teams, not “{entrants}”.")
        return cls(system, "teams" if entrants == "teams" else "players").with_settings(settings or {})

    def with_settings(self, changes: Mapping[str, object]) -> Self:
        if "team_mode" in changes:
            raise Refused("team_mode belongs to the discipline.")
        system = system_named(self.system)
        values = system.configure({**self.settings, **changes}).values()
        return replace(self, settings={name: values[name] for name in own_settings(system)})

    @cached_property
    def engine(self) -> System:
        system = system_named(self.system)
        from_discipline = {"team_mode": self.team_mode} if "team_mode" in system.settings() else {}
        return system(**self.settings, **from_discipline)  # type: ignore[arg-type]

    @cached_property
    def multipliers(self) -> dict[int, float]:
        return {outcome.id: outcome.multiplier if outcome.counts else 0 for outcome in self.outcomes}

    @property
    def rates_teams(self) -> bool:
        return self.entrants == "teams"

    def is_same_kind(self, other: "Ruleset") -> bool:
        """Whether ratings under the two can be compared."""
        return (self.system, self.entrants) == (other.system, other.entrants)

    def outcome(self, outcome_id: int) -> Outcome:
        return next(outcome for outcome in self.outcomes if outcome.id == outcome_id)

    def differences(self, newer: "Ruleset") -> list[Difference]:
        old, new = ({"team_mode": each.team_mode, **each.settings} for each in (self, newer))
        found = [Difference(rule, old[rule], new[rule]) for rule in old if old[rule] != new[rule]]
        known = {outcome.id: outcome for outcome in self.outcomes}
        for outcome in newer.outcomes:
            if was := known.pop(outcome.id, None):
                changes = zip(Outcome._fields, was, outcome, strict=True)
                found += [Difference(rule, a, b, was.name) for rule, a, b in changes if a != b]  # type: ignore[arg-type]
            else:
                found.append(Difference("exists", False, True, outcome.name))
        return found + [Difference("exists", True, False, outcome.name) for outcome in known.values()]
