"""The provisional board: official ratings, then the reported results in order."""

import heapq
from collections import Counter
from functools import cached_property

from django.db.models import QuerySet

from league.core.models import Competition, Event, Player
from league.core.queries.history import for_engine
from league.core.queries.rows import Row, make_row, ranks_from
from league.core.queries.standings import Standings
from ratings.replay import replay
from ratings.state import States


def reported_results(competition: Competition) -> QuerySet[Event]:
    return competition.events.filter(Event.pending(Event.Status.REPORTED)).order_by("at", "pk")


class ProvisionalStandings(Standings):
    """Only those with a reported result are folded. They are then merged into a slice of everyone else."""

    def __init__(self, competition: Competition, search: str = "") -> None:
        super().__init__(competition, search)
        ruleset, reported = competition.ruleset, list(reported_results(competition))
        players = Player.objects.in_bulk({player for event in reported for player in event.player_ids})
        starts = competition.starting_ratings.filter(player__in=players).values_list("player_id", "rating")
        states = States(ruleset.engine.base, dict(starts))
        states.update(competition.standings.filter(player__in=players).values_list("player_id", "state"))
        official = {pk: ruleset.engine.rating_on(self.day, states[pk]) for pk in players}
        replay(ruleset.engine, (for_engine(event, ruleset) for event in reported), states)

        rows = (make_row(competition, ruleset, player, states[pk], self.day) for pk, player in players.items())
        self._moved = sorted(rows, key=lambda row: (_order(row), row.player.key))
        self._moved_and_found = [row for row in self._moved if self.search in row.player.plain_key]
        self.pending = {row.player.pk: row.rating - official[row.player.pk] for row in self._moved}

    def count(self) -> int:
        return super().count() + len(self._moved_and_found)

    def __getitem__(self, part: slice) -> list[Row]:
        start = part.start or 0
        # However the moved rows fall, the slice cannot begin earlier than this among the others.
        skipped = max(0, start - len(self._moved_and_found))
        merged = list(heapq.merge(super().__getitem__(slice(skipped, part.stop)), self._moved_and_found, key=_order))
        rows = merged[start - skipped : None if part.stop is None else part.stop - skipped]
        ranks = ranks_from(self._ranked_holders + Counter(row.rating for row in self._moved if not row.unranked))
        for row in rows:
            row.rank, row.movement = None if row.unranked else ranks[row.rating], None
        return rows

    @cached_property
    def _listed(self) -> QuerySet:
        return super()._listed.exclude(player__in=self.pending)


def _order(row: Row) -> tuple[bool, int]:
    return bool(row.unranked), -row.rating
