"""The site's features. To leave one out, delete its line here and its folders.

Nothing else names them all. The site finds a feature's models, admin pages, addresses, hooks and background work by
looking for modules with the usual names in its folder.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pkgutil import walk_packages
from types import ModuleType

# Where several add to one page or answer one hook, they do so in this order.
FEATURES = (
    "accounts",
    "tournaments",
    "reporting",
    "queues",
    "fair_play",
    "webhooks",
    "importing",
    "merging",
    "what_if",
    "backups",
    "demo",
)
FOLDERS = ("core", *FEATURES)


@cache
def load(room: str) -> tuple[ModuleType, ...]:
    """Import the module of this name in the core and in each feature, and everything in it if it is a package."""
    return tuple(module for name in modules_named(room) for module in _with_submodules(name))


def modules_named(room: str) -> list[str]:
    """Their dotted names. This imports none of them."""
    return [name for folder in FOLDERS if find_spec(name := f"league.{folder}.{room}")]


def _with_submodules(name: str) -> Iterator[ModuleType]:
    module = import_module(name)
    yield module
    for each in walk_packages(getattr(module, "__path__", []), f"{name}."):
        yield import_module(each.name)
