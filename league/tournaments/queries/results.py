"""A league's results: added up in its stored totals, and read one by one only where that is not enough."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from league.core.models import Competition, Event, Match, Participant
from league.core.queries.history import ids_of
from league.core.queries.standings import reported_results
from league.core.rules.results import Outcome, is_double_forfeit
from league.core.rules.ruleset import Ruleset
from league.infra.batches import batches
from league.infra.db.prepared import prepared
from league.infra.db.reads import raw_rows
from league.tournaments.models import FinalPlace, Total
from league.tournaments.queries.games import Game
from league.tournaments.rules.tables import Result, Totals, points_of
from league.tournaments.rules.tables.record import Circles
from league.tournaments.rules.tables.totals import FIGURES
from ratings.events import Side, players_of

Outcomes = Mapping[int, Outcome]


@dataclass(frozen=True)
class Counting:
    """Says whether a match counts."""

    until: datetime | None
    provisional: bool

    def __call__(self, match: Game | Event) -> bool:
        is_reported = self.provisional and match.status == Event.Status.REPORTED
        return (match.status == Event.Status.FINAL or is_reported) and self.is_in_time(match.at)

    def is_in_time(self, moment: datetime) -> bool:
        return self.until is None or moment <= self.until


class Results:
    """Those that count, with `events` standing in for their stored selves."""

    def __init__(self, competition: Competition, ruleset: Ruleset, events: Sequence[Event], counts: Counting) -> None:
        self._competition, self._ruleset, self._counts = competition, ruleset, counts
        self._outcomes = outcomes_of(ruleset)
        if competition.is_finished and counting_forfeit_scores(competition.pk):
            self._outcomes = {pk: outcome._replace(counts=True) for pk, outcome in self._outcomes.items()}
        self._standing_in = dict(zip(ids_of(events), events, strict=True))

    @cached_property
    def summed(self) -> Totals:
        if totals_hold(self._competition.ruleset, self._ruleset):
            totals = stored_totals(self._competition, self._outcomes)
        else:
            totals = recounted_totals(self._competition, self._ruleset)
        for batch in batches(list(self._standing_in)):
            totals.add(final_results(batch, self._outcomes, self._counts.until), -1)
        if until := self._counts.until:
            totals.add(results_in(final_matches(self._competition).filter(at__gt=until), self._outcomes), -1)
        return totals

    def look_up(self, circles: Circles, least: int) -> list[Result]:
        """Those of the summed results in which so many of one circle played."""
        circle_of = {player: number for number, circle in enumerate(circles) for player in circle}
        present: Counter[tuple[int, int]] = Counter()
        # Not a subquery: until PostgreSQL has counted a new competition's rows, it would run that once for each match.
        for batch in batches(list(circle_of)):
            present.update((pk, circle_of[player]) for pk, player in _appearances(self._competition.pk, batch))
        ids = sorted({pk for (pk, _circle), count in present.items() if count >= least} - self._standing_in.keys())
        return [each for batch in batches(ids) for each in final_results(batch, self._outcomes, self._counts.until)]

    @cached_property
    def unsummed(self) -> list[Result]:
        events = {each.pk: each for each in reported_results(self._competition)} if self._counts.provisional else {}
        return [
            result_of(pk, each.sides, self._outcomes[each.outcome_id or 0])
            for pk, each in (events | self._standing_in).items()
            if self._counts(each)
        ]

    @property
    def players(self) -> set[int]:
        summed = {player for player, *_rest in self.summed}
        return summed.union(*(players_of(each.sides) for each in self.unsummed))


@prepared
def _appearances(competition: int, players: Collection[int]) -> QuerySet[Participant, Any]:
    return Participant.objects.filter(competition=competition, player__in=players).values_list("event", "player")


def final_matches(competition: Competition) -> QuerySet[Match]:
    return Match.objects.filter(competition=competition, status=Event.Status.FINAL)


def result_of(pk: int, sides: Sequence[Side], outcome: Outcome) -> Result:
    return Result(pk, sides, outcome, is_double_forfeit(sides))


def results_in(matches: QuerySet[Match], outcomes: Outcomes) -> Iterator[Result]:
    field: Any = Match._meta.get_field("sides")
    for pk, sides, outcome in raw_rows(matches.values_list("pk", "sides", "outcome_id")):
        yield result_of(pk, field.decode(sides), outcomes[outcome])


def outcomes_of(ruleset: Ruleset) -> Outcomes:
    return {outcome.id: outcome for outcome in ruleset.outcomes}


def stored_totals(competition: Competition, outcomes: Outcomes, players: Iterable[int] | None = None) -> Totals:
    rows = totals_in(competition.pk) if players is None else totals_in(competition.pk, list(players))
    lines = ((player, outcomes[outcome], worth, counts) for player, outcome, worth, *counts in rows)
    return Totals(points_of(competition.ruleset), lines)


@prepared
def counting_forfeit_scores(competition: int) -> QuerySet[FinalPlace, Any]:
    return FinalPlace.objects.filter(competition=competition, counts_forfeit_scores=True).values_list("rank")[:1]


@prepared
def totals_in(competition: int, players: Collection[int] | None = None) -> QuerySet[Total, Any]:
    stored = Total.objects.filter(competition=competition)
    theirs = stored if players is None else stored.filter(player__in=players)
    return theirs.values_list("player_id", "outcome", "worth", *FIGURES)


def final_results(ids: Collection[int], outcomes: Outcomes, until: datetime | None = None) -> list[Result]:
    return [result_of(pk, sides, outcomes[outcome]) for pk, sides, outcome in _final(ids, until)]


@prepared
def _final(ids: Collection[int], until: datetime | None) -> QuerySet[Match, Any]:
    # Filtered by competition, SQLite would scan its history rather than look up the ids.
    final = Match.objects.filter(pk__in=ids, status=Event.Status.FINAL)
    return (final.filter(at__lte=until) if until else final).values_list("pk", "sides", "outcome_id")


def recounted_totals(competition: Competition, ruleset: Ruleset) -> Totals:
    """The totals worked out afresh from the matches."""
    return Totals(points_of(ruleset)).add(results_in(final_matches(competition), outcomes_of(ruleset)))


def totals_hold(stored: Ruleset, other: Ruleset) -> bool:
    """Whether totals that were added up under the stored rules are also right under the others."""
    return points_of(stored) == points_of(other) and set(stored.outcomes) <= set(other.outcomes)
