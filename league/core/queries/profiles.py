"""Data for a player's or team's page. Figures that the standing lacks come from their latest events only."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import NamedTuple

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from league.core.models import Competition, Event, Participant, Player, Standing
from league.core.queries.kinds import all_kinds
from league.core.queries.links import NO_SOURCES, Sources
from league.core.queries.permissions import takes_part
from league.core.queries.results import shown_history_of
from league.core.queries.rows import knows_deviation
from league.core.queries.standings import FORM_LENGTH, result_for, side_of
from league.core.queries.states import latest_states
from league.core.rules.scales import Reading
from ratings.events import DRAW, LOSS, WIN, Side, duel_result
from ratings.state import Entry

WINDOW = 250
RIVALS = 5


@dataclass
class Tally:
    won: int = 0
    drawn: int = 0
    lost: int = 0

    def add(self, result: float) -> None:
        self.won += result == WIN
        self.drawn += result == DRAW
        self.lost += result == LOSS

    @property
    def played(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def strength(self) -> float:
        """The share of points won, as if with one more win and loss, so that 9–1 ranks above 1–0."""
        return (self.won + self.drawn / 2 + 1) / (self.played + 2)


class Profile(NamedTuple):
    readings: list[Reading]
    form: list[float]
    longest_winning_streak: int
    partners: list[tuple[Player, Tally]]
    opponents: list[tuple[Player, Tally]]
    matches: int
    """How many the figures cover."""


def competitions_of(player: Player, among: QuerySet[Competition]) -> QuerySet[Competition]:
    """Those that the player has appeared in, the latest first, each with `final_rank` and `rating` where known."""
    standing = Standing.objects.filter(competition=OuterRef("pk"), player=player)
    places = [kind.final_places().filter(competition=OuterRef("pk"), player=player) for kind in all_kinds()]
    ranks = [Subquery(standing.values("final_rank")), *(Subquery(place.values("rank")) for place in places)]
    appearances = Participant.objects.filter(competition=OuterRef("pk"), player=player)
    return (
        among.filter(takes_part(competition=OuterRef("pk"), player=player))
        .annotate(
            last_seen=Subquery(appearances.order_by("-at").values("at")[:1]),
            final_rank=Coalesce(*ranks) if places else ranks[0],
            rating=Subquery(standing.values("rating")),
        )
        .order_by(F("finished_at").desc(nulls_first=True), F("last_seen").desc(nulls_last=True), "-pk")
    )


def appearing_in(competitions: QuerySet[Competition]) -> Q:
    """A filter for players and teams who have appeared in any of these."""
    return takes_part(player=OuterRef("pk"), competition__in=competitions.values("pk"))


def profile(player: Player, competition: Competition, sources: Sources = NO_SOURCES) -> Profile:
    """Matches from other competitions than `sources` count, but do not say whom they were with."""
    counted = shown_history_of(player.pk, competition).filter(event__status__in=Event.COUNTED)
    columns = ("event__kind", "event__status", "event__day", "event__sides", "event__ledger__entries", "event__source")
    window = list(counted.values_list(*columns)[:WINDOW])[::-1]
    matches = [(row[3], row[5]) for row in window if row[0] in Event.RESULTS and row[1] == Event.Status.FINAL]
    outcomes = [result_for(player.pk, sides) for sides, _source in matches]
    partners, opponents = tallies(player.pk, [sides for sides, source in matches if not source or source in sources])
    best, toughest = _leading(partners, best=True), _leading(opponents, best=False)
    players = Player.objects.in_bulk([*best, *toughest])
    return Profile(
        readings=_readings(player.pk, competition, ((row[2], row[4]) for row in window)),
        form=outcomes[-FORM_LENGTH:],
        longest_winning_streak=max((len(list(run)) for result, run in groupby(outcomes) if result == WIN), default=0),
        partners=[(players[pk], partners[pk]) for pk in best],
        opponents=[(players[pk], opponents[pk]) for pk in toughest],
        matches=len(matches),
    )


def tallies(
    player: int, matches: Iterable[Sequence[Side]], among: Set[int] | None = None
) -> tuple[Mapping[int, Tally], Mapping[int, Tally]]:
    """The player's record with each partner, and against each opponent."""
    partners: defaultdict[int, Tally] = defaultdict(Tally)
    opponents: defaultdict[int, Tally] = defaultdict(Tally)
    for sides in matches:
        own, result = side_of(player, sides), result_for(player, sides)
        for side in sides:
            for other in side.players if among is None else among & {*side.players}:
                if side is not own:
                    opponents[other].add(result if len(sides) == 2 else duel_result(own, side))
                elif other != player:
                    partners[other].add(result)
    return partners, opponents


def _leading(records: Mapping[int, Tally], *, best: bool) -> list[int]:
    """The top partners or opponents. A partner needs at least one shared win, and an opponent one win over them."""
    eligible = [pk for pk, tally in records.items() if (tally.won if best else tally.lost)]
    sign = -1 if best else 1
    return sorted(eligible, key=lambda pk: (sign * records[pk].strength, -records[pk].played, pk))[:RIVALS]


def _readings(player: int, competition: Competition, ledger: Iterable[tuple[int, list[Entry] | None]]) -> list[Reading]:
    own = [(day, entry) for day, entries in ledger for entry in entries or () if entry.player == player]
    readings = [(day, entry.before.rating) for day, entry in own[:1]] + [(day, entry.after) for day, entry in own]
    system = competition.ruleset.engine
    if not (own and knows_deviation(system)):
        return [Reading(date.fromordinal(day), rating) for day, rating in readings]
    # An entry holds the state before it, which is the state after the one before.
    states = [entry.before for _day, entry in own] + [latest_states(competition, [player])[player]]
    return [
        Reading(date.fromordinal(day), rating, system.deviation(state, day) or 0)
        for (day, rating), state in zip(readings, states, strict=True)
    ]
