"""How the core asks features for something without knowing which there are. `league.core.hooks` lists the hooks."""

from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

from league import features

P = ParamSpec("P")
R = TypeVar("R")


class Hook(Generic[P, R]):
    """Decorate a function without a body to declare a hook with its signature.

    A feature answers it in its `hooks` module, with `@hook.register`. Calling the hook calls each of those functions,
    in the order of `FEATURES`, and returns what they returned.
    """

    def __init__(self, declaration: Callable[P, R]) -> None:
        self.__doc__ = declaration.__doc__
        self._functions: list[Callable[P, R]] = []

    def register(self, function: Callable[P, R]) -> Callable[P, R]:
        self._functions.append(function)
        self._functions.sort(key=lambda each: features.FOLDERS.index(each.__module__.split(".")[1]))
        return function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[R]:
        features.load("hooks")
        return [function(*args, **kwargs) for function in self._functions]
