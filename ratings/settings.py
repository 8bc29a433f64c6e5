"""Named settings with limits, declared as dataclass fields and checked in one place."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from math import isfinite
from typing import Any, Self, TypeVar

from ratings.errors import Refused

T = TypeVar("T")
Value = int | float | bool | str

_SWITCHES = {"on": True, "true": True, "yes": True, "1": True, "off": False, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Setting:
    name: str
    kind: type
    default: Any
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    advanced: bool = False

    def clean(self, value: object) -> Value:
        """Accept the value itself or its text, as typed on a command line."""
        text = str(value).strip().lower()
        if self.kind is bool:
            if text not in _SWITCHES:
                raise Refused(f"{self.name} must be on or off, not “{value}”.")
            return _SWITCHES[text]
        if self.choices:
            if text not in self.choices:
                raise Refused(f"{self.name} must be one of {', '.join(self.choices)}, not “{value}”.")
            return text
        return self._clean_number(text)

    def _clean_number(self, text: str) -> int | float:
        assert self.low is not None
        assert self.high is not None
        noun = "a whole number" if self.kind is int else "a number"
        refusal = Refused(f"{self.name} must be {noun} from {self.low:g} to {self.high:g}, not “{text}”.")
        try:
            number = float(text)
        except ValueError:
            raise refusal from None
        if not isfinite(number) or not self.low <= number <= self.high or self.kind(number) != number:
            raise refusal
        return int(number) if self.kind is int else number


def setting(default: T, low: float | None = None, high: float | None = None, **details: Any) -> T:
    return field(default=default, metadata={"low": low, "high": high, **details})


@dataclass(frozen=True)
class Configurable:
    @classmethod
    def settings(cls) -> dict[str, Setting]:
        return {each.name: Setting(each.name, each.type, each.default, **each.metadata) for each in fields(cls)}  # type: ignore[arg-type]

    @classmethod
    def configure(cls, values: Mapping[str, object]) -> Self:
        """Build from users' values, with defaults for the rest."""
        known = cls.settings()
        if unknown := sorted(values.keys() - known.keys()):
            raise Refused(f"There is no setting “{unknown[0]}” here. The settings are: {', '.join(known)}.")
        configured = cls(**{name: known[name].clean(value) for name, value in values.items()})
        configured.check_settings()
        return configured

    def check_settings(self) -> None:
        """Refuse values that are each in range but impossible together."""

    def values(self) -> dict[str, Value]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def _require_order(self, lower: str, higher: str) -> None:
        if getattr(self, lower) > getattr(self, higher):
            raise Refused(f"{lower} ({getattr(self, lower):g}) cannot be above {higher} ({getattr(self, higher):g}).")
