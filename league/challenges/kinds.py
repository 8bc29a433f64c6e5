"""Challenge ladders, as the core reads them."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from league.challenges.models import Rung
from league.challenges.queries import (
    COLUMNS,
    Places,
    ladder_after,
    list_differences,
    only_adds_a_result,
    replayed_ladder,
    rungs_in,
    stored_places,
)
from league.core.models import Competition, Event
from league.core.queries.kinds import Kind
from league.core.queries.previews import Change
from league.core.queries.rows import Row
from league.infra.db.prepared import prepared


class ChallengeLadders(Kind):
    modes = (Competition.Mode.CHALLENGE,)

    def columns(self, competition: Competition) -> tuple[str, ...]:
        return COLUMNS

    def standings(
        self, competition: Competition, search: str = "", *, until: datetime | None = None, provisional: bool = False
    ) -> Places:
        if until or provisional:
            return Places(replayed_ladder(Change(competition), until=until, provisional=provisional), search, until)
        return stored_places(competition, search)

    def standings_queries(self, competition: Competition) -> Iterable[prepared[[int], Any]]:
        return [rungs_in]

    def standings_after(self, change: Change) -> tuple[Places, list[int]]:
        return Places(ladder_after(change)), []

    def matches_replayed(self, change: Change) -> int:
        return 0 if only_adds_a_result(change) else change.competition.match_count

    def leaders(self, competition: Competition, count: int) -> list[Row]:
        return self.standings(competition)[:count]

    def differences(self, competition: Competition) -> Iterator[str]:
        return list_differences(competition)

    def entrants(self) -> QuerySet[Rung]:
        return Rung.objects.all()

    def final_places(self) -> QuerySet[Rung]:
        return Rung.objects.filter(competition__status=Competition.Status.FINISHED)

    def other_stages(self, competitions: Collection[int]) -> Iterable[QuerySet[Any, Any]]:
        return ()

    def fixture_name(self, competition: Competition, match: Event) -> None:
        return None

    def first_page(self, competition: Competition) -> str:
        return "starting_order"

    def page_listing(self, match: Event) -> None:
        return None


KINDS = (ChallengeLadders(),)
