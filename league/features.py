"""The site's features. To leave one out, delete its line here and its folders.

Nothing else names them all. The site finds a feature's models, admin pages, addresses, hooks and background work by
looking for modules with the usual names in its folder.
"""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pkgutil import walk_packages
from types import ModuleType
from typing import Generic, ParamSpec, TypeVar

# Where several add to one page or answer one hook, they do so in this order.
FEATURES = (
    "accounts",
    "tournaments",
    "challenges",
    "sign_ups",
    "forecasts",
    "timetables",
    "reporting",
    "arrangements",
    "queues",
    "fair_play",
    "webhooks",
    "chat",
    "pictures",
    "languages",
    "stories",
    "sharing",
    "home_screen",
    "push",
    "importing",
    "merging",
    "what_if",
    "backups",
    "demo",
)
FOLDERS = ("core", *FEATURES)

P = ParamSpec("P")
R = TypeVar("R")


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


class Hook(Generic[P, R]):
    """How the core asks features for something without knowing which there are.

    Decorate a function without a body to declare a hook with its signature. `league.core.hooks` lists the core's.

    A feature answers it in its `hooks` module, with `@hook.register`. Calling the hook calls each of those functions,
    in the order of `FEATURES`, and returns what they returned.
    """

    def __init__(self, declaration: Callable[P, R]) -> None:
        self.__doc__ = declaration.__doc__
        self._functions: list[Callable[P, R]] = []

    def register(self, function: Callable[P, R]) -> Callable[P, R]:
        self._functions.append(function)
        self._functions.sort(key=lambda each: FOLDERS.index(each.__module__.split(".")[1]))
        return function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[R]:
        load("hooks")
        return [function(*args, **kwargs) for function in self._functions]
