"""Named settings with limits, declared as dataclass fields and checked in one place."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from math import nan
from typing import Any, Self, TypeVar

from ratings.errors import Refused
from ratings.translation import gettext as _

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
                raise Refused(_("%(name)s must be on or off, not “%(value)s”.") % {"name": self.name, "value": value})
            return _SWITCHES[text]
        if self.choices:
            if text not in self.choices:
                raise Refused(
                    _("%(name)s must be one of %(choices)s, not “%(value)s”.")
                    % {"name": self.name, "choices": ", ".join(self.choices), "value": value}
                )
            return text
        return self._clean_number(text)

    def nearest(self, number: float) -> int:
        """The allowed whole number that is closest to this one."""
        assert self.low is not None
        assert self.high is not None
        return round(min(max(number, self.low), self.high))

    def _clean_number(self, text: str) -> int | float:
        assert self.low is not None
        assert self.high is not None
        try:
            number = float(text)
        except ValueError:
            number = nan
        if not self.low <= number <= self.high or self.kind(number) != number:
            message = (
                _("%(name)s must be a whole number from %(low)g to %(high)g, not “%(text)s”.")
                if self.kind is int
                else _("%(name)s must be a number from %(low)g to %(high)g, not “%(text)s”.")
            )
            raise Refused(message % {"name": self.name, "low": self.low, "high": self.high, "text": text})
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
            raise Refused(
                _("There is no setting “%(unknown)s” here. The settings are: %(known)s.")
                % {"unknown": unknown[0], "known": ", ".join(known)}
            )
        configured = cls(**{name: known[name].clean(value) for name, value in values.items()})
        configured.check_settings()
        return configured

    def check_settings(self) -> None:
        """Refuse values that are each in range but impossible together."""

    def values(self) -> dict[str, Value]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def _require_order(self, lower: str, higher: str) -> None:
        low, high = getattr(self, lower), getattr(self, higher)
        if low > high:
            message = _("%(lower)s (%(low)g) cannot be above %(higher)s (%(high)g).")
            raise Refused(message % {"lower": lower, "low": low, "higher": higher, "high": high})
