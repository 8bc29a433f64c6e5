"""A ladder's rows, made from any set of states."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.utils import timezone

from league.core.models import Competition, Player
from league.core.queries.calendar import day_of, end_of
from league.core.rules.ruleset import Ruleset
from league.infra.batches import without_collecting
from ratings.state import State
from ratings.systems.base import Placement, System
from ratings.tiers import Tier, tier_shown

COLUMNS = ("rank", "name", "rating", "played", "won", "drawn", "lost", "tier")


@dataclass(slots=True)
class Row:
    player: Player
    state: State
    rating: int
    """As shown, which counts decay that has not reached the ledger."""
    placement: Placement | None
    unranked: Literal["", "placement", "retired", "absent"]
    tier: Tier | None
    tier_index: int | None
    rank: int | None = None
    movement: int | Literal["new"] | None = None
    """Places gained since the weekly snapshot."""
    deviation: int | None = None
    """The 60 of “1240 ± 60”, under a system that knows how sure a rating is."""

    def facts(self) -> dict[str, str | int | None]:
        """The row as commands, downloads and the API give it, in the order of `columns_under`."""
        state, tier = self.state, self.tier.name if self.tier else None
        values = (self.rank, self.player.name, self.rating, state.played, state.won, state.drawn, state.lost, tier)
        facts = dict(zip(COLUMNS, values, strict=True))
        return facts if self.deviation is None else facts | {"deviation": self.deviation}


def knows_deviation(system: System) -> bool:
    return system.deviation(State(system.base, system.base), 0) is not None


def columns_under(system: System) -> tuple[str, ...]:
    return (*COLUMNS, "deviation") if knows_deviation(system) else COLUMNS


def shown_moment(competition: Competition, moment: datetime | None = None) -> datetime:
    """The moment to show ratings for. It is never in the future or after play closed, so decay stops there."""
    last_day_ended = end_of(competition.ends_on) if competition.ends_on else None
    closed = (competition.finished_at, competition.paused_at, last_day_ended)
    return min(each for each in (moment, *closed, timezone.now()) if each)


def ranks_from(holders: Mapping[int, int]) -> dict[int, int]:
    """The rank of each rating, given how many hold it."""
    ranks, rank = {}, 1
    for rating in sorted(holders, reverse=True):
        ranks[rating] = rank
        rank += holders[rating]
    return ranks


def make_row(
    competition: Competition, ruleset: Ruleset, player: Player, state: State, day: int, ranked: bool | None = None
) -> Row:
    """Build a row. `ranked` overrides today's facts, so that a retired player keeps a finished season's place."""
    system = ruleset.engine
    rating, placement = system.rating_on(day, state), system.placement(state)
    absent = bool(competition.inactive_days and day - state.last_day > competition.inactive_days)
    if ranked is None:
        ranked = not (placement or absent or player.retired)
    unranked: Literal["", "placement", "retired", "absent"]
    unranked = "" if ranked else "placement" if placement else "absent" if absent and not player.retired else "retired"
    tier = tier_shown(competition.tiers, state, rating) if competition.tiers and not placement else None
    named_tier = None if tier is None else competition.tiers[tier]
    return Row(player, state, rating, placement, unranked, named_tier, tier, deviation=system.deviation(state, day))


@without_collecting()
def table_of(
    competition: Competition,
    states: Mapping[int, State],
    moment: datetime | None = None,
    ruleset: Ruleset | None = None,
    unsaved: Iterable[Player] = (),
) -> list[Row]:
    """The whole table that `states` would give, best first. Equal ratings share a rank."""
    day = day_of(shown_moment(competition, moment))
    players = Player.objects.in_bulk([player for player, state in states.items() if state.played])
    players |= {each.pk: each for each in unsaved if each.pk in states and states[each.pk].played}
    rows = [
        make_row(competition, ruleset or competition.ruleset, each, states[pk], day) for pk, each in players.items()
    ]
    rows.sort(key=lambda row: (bool(row.unranked), -row.rating, row.player.key))
    ranks: dict[int, int] = {}
    for position, row in enumerate(rows, start=1):
        if not row.unranked:
            row.rank = ranks.setdefault(row.rating, position)
    return rows
