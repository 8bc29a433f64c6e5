"""The rating systems. To add one, put a module in this folder that defines a subclass of `System`."""

from importlib import import_module
from inspect import getmembers, isclass
from pkgutil import iter_modules

from ratings.errors import Refused
from ratings.systems.arena import Arena
from ratings.systems.base import System
from ratings.systems.climb import Climb
from ratings.systems.margin import Margin
from ratings.systems.skill import Skill
from ratings.systems.transfer import Transfer
from ratings.translation import gettext as _

__all__ = ["SYSTEMS", "Arena", "Climb", "Margin", "Skill", "System", "Transfer", "system_named"]


def _discover() -> list[type[System]]:
    modules = [import_module(each.name) for each in iter_modules(__path__, f"{__name__}.")]
    classes = {each for module in modules for _name, each in getmembers(module, isclass)}
    systems = [each for each in classes if issubclass(each, System) and "name" in vars(each)]
    return sorted(systems, key=lambda system: (system.position, system.name))


SYSTEMS = {system.name: system for system in _discover()}


def system_named(name: str) -> type[System]:
    if name not in SYSTEMS:
        raise Refused(
            _("system must be one of %(systems)s, not “%(name)s”.") % {"systems": ", ".join(SYSTEMS), "name": name}
        )
    return SYSTEMS[name]
