"""What the core reads of a competition that is not a ladder. A feature lists its kinds as `KINDS` in its `kinds`.

Their settings are in `league.core.rules.kinds`, which is free of Django.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from league import features

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
    from datetime import datetime

    from django.db.models import QuerySet
    from django.forms import Field

    from league.core.models import Competition, Event
    from league.core.queries.previews import Change
    from league.core.queries.rows import Row
    from league.infra.db.prepared import prepared


class Table(Protocol):
    """The standings of a competition of any kind, best first."""

    def count(self) -> int: ...

    def __getitem__(self, part: slice) -> list[Row]: ...

    def __iter__(self) -> Iterator[Row]: ...

    def of(self, players: Iterable[int]) -> dict[int, Row]: ...


class Kind(ABC):
    modes: tuple[str, ...]
    """The values of `Competition.mode` that it answers for."""
    form_fields: Mapping[str, Callable[..., Field]] = {}
    """By name, for settings that need a form field of their own."""

    @abstractmethod
    def columns(self, competition: Competition) -> tuple[str, ...]:
        """The names of each row's `facts`."""

    @abstractmethod
    def standings(
        self, competition: Competition, search: str = "", *, until: datetime | None = None, provisional: bool = False
    ) -> Table: ...

    def standings_queries(self, competition: Competition) -> Iterable[prepared[[int], Any]]:
        """Those that `standings` calls with the competition's id. A page with many tables reads them together."""
        return ()

    @abstractmethod
    def standings_after(self, change: Change) -> tuple[Table, list[int]]:
        """The standings that a change would give, and the ids of the matches that it would undo."""

    @abstractmethod
    def leaders(self, competition: Competition, count: int) -> list[Row]:
        """Whom to show before the competition is finished."""

    @abstractmethod
    def differences(self, competition: Competition) -> Iterator[str]:
        """A sentence for each stored number that does not follow from the matches."""

    @abstractmethod
    def entrants(self) -> QuerySet[Any]:
        """Rows with a `competition` and a `player`, who takes part even without a match."""

    @abstractmethod
    def final_places(self) -> QuerySet[Any]:
        """Rows with a `competition`, a `player` and a `rank`."""

    @abstractmethod
    def other_stages(self, competitions: Collection[int]) -> Iterable[QuerySet[Any, Any]]:
        """Subqueries for the ids of the competitions that share a view link with these, such as their play-offs."""

    def leads_to_play_offs(self, competition: Competition) -> bool:
        """Whether another competition decides its champion."""
        return False

    @abstractmethod
    def fixture_name(self, competition: Competition, match: Event) -> object:
        """What tells a scheduled match from others between the same sides."""

    def rounds_of(self, competition: Competition, matches: Sequence[Event]) -> dict[int, int]:
        """By id, the round of each of these matches that has one."""
        return {}

    def matches_replayed(self, change: Change) -> int:
        """How many it goes through again to preview or save the change, if that grows with its history."""
        return 0

    def next_season_page(self, competition: Competition) -> str:
        """The name of the admin page that starts the next season, if it is not the usual one."""
        return ""

    @abstractmethod
    def first_page(self, competition: Competition) -> str:
        """The name of the admin page that follows creating the competition."""

    @abstractmethod
    def page_listing(self, match: Event) -> tuple[str, dict[str, object]] | None:
        """The name and query of the competition's admin page that lists the match, if it is not the usual list."""


@cache
def all_kinds() -> list[Kind]:
    return [kind for module in features.load("kinds") for kind in module.KINDS]


def kind_of(competition: Competition) -> Kind:
    """For a competition that is not rated."""
    return {mode: kind for kind in all_kinds() for mode in kind.modes}[competition.mode]
