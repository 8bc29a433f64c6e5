"""For online games with a queue: K falls with experience, performance adds to a result, and absence costs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ratings.arithmetic import TOLERANCE, expected_score, round_half_up
from ratings.events import WIN, Adjustment, Match, Statistics, results
from ratings.state import NO_MEMORY, Cause, Comeback, Entry, Memory, State, States
from ratings.systems.arena_settings import ArenaSettings
from ratings.systems.base import Decay, Placement, System

PERFORMANCE_SPAN = 400
"""How far above the opposition a comeback of nothing but wins is valued."""


class Performance(NamedTuple):
    """What a player's statistics add to their move, and what they scale a gain by."""

    kd_bonus: float = 0
    objective_bonus: float = 0
    connection_factor: float = 1
    party_factor: float = 1


UNREPORTED = Performance()


class Working(NamedTuple):
    change: int
    k: float
    opposing_mean: float
    mean: float
    expected: float
    result: float
    stage: str
    stage_k: int
    streak_factor: float
    performance: Performance
    capped: bool
    off_scale: bool


@dataclass(frozen=True)
class Arena(ArenaSettings, System):
    name = "arena"
    takes_statistics = True

    @property
    def lowest_rating(self) -> int:
        return 0

    @property
    def highest_rating(self) -> int:
        return self.ceiling

    @property
    def matches_to_place(self) -> int:
        return self.placement_matches

    @property
    def allows_draws(self) -> bool:
        return True

    @cached_property
    def decay(self) -> Decay:
        return Decay(self.decay_grace_days, self.decay_per_day, self.decay_limit)

    def placement(self, state: State) -> Placement | None:
        comeback = state.remembered.comeback
        return Placement(comeback.played, self.return_matches) if comeback else super().placement(state)

    def work_out(self, match: Match, states: States) -> list[Working]:
        a, b = match.sides
        mean_a, mean_b = states.mean(a.players), states.mean(b.players)
        result_a, result_b = results(match.sides)
        working = []
        for side, mean, opposing_mean, result in (a, mean_a, mean_b, result_a), (b, mean_b, mean_a, result_b):
            expected = expected_score(mean, opposing_mean)
            for player in side.players:
                state = states[player]
                stage, stage_k, streak_factor = self._k_factors(state, match.day)
                k = stage_k * streak_factor * match.multiplier
                move = k * (result - expected)
                performance = self._performance(player, match.statistics, states) if match.statistics else UNREPORTED
                move += performance.kd_bonus + performance.objective_bonus
                if move > 0:
                    move *= performance.connection_factor * performance.party_factor
                capped = move > self.newcomer_gain_limit and state.played < self.newcomer_matches
                change = self.newcomer_gain_limit if capped else round_half_up(move)
                if off_scale := not 0 <= state.rating + change <= self.ceiling:
                    change = self._on_scale(state.rating + change) - state.rating
                working.append(
                    Working(
                        change,
                        k,
                        opposing_mean,
                        mean,
                        expected,
                        result,
                        stage,
                        stage_k,
                        streak_factor,
                        performance,
                        capped,
                        off_scale,
                    )
                )
        return working

    def play(self, match: Match, states: States) -> list[Entry]:
        entries = []
        for side in match.sides:
            for player in side.players:
                before = states[player]
                if match.day - before.last_day > self.decay_grace_days and (
                    decay := self.rating_on(match.day, before) - before.rating
                ):
                    entries.append(Entry(player, before, decay, cause=Cause.DECAY))
                    states[player] = before.moved(decay)

        working = iter(self.work_out(match, states))
        for side in match.sides:
            for player in side.players:
                move, before = next(working), states[player]
                change = move.change if match.multiplier else 0
                entries.append(Entry(player, before, change, move.k))
                comeback = self._comeback(before, match.day)
                if comeback and match.multiplier:
                    comeback = comeback._replace(
                        played=comeback.played + 1,
                        opposition=comeback.opposition + move.opposing_mean,
                        net_wins=comeback.net_wins + round(2 * move.result - WIN),
                    )
                # It takes two ratings to show a promotion, so the trail is one longer than the protection.
                trail = (
                    (before.memory or NO_MEMORY).trail[-self.protection_matches :] if self.protection_matches else ()
                )
                memory = Memory((*trail, before.rating), comeback)
                states[player] = before.after_match(change, move.result, match.day, memory)
                if comeback and comeback.played >= self.return_matches:
                    entries.append(self._end_comeback(player, comeback, states))
        return entries

    def adjust(self, adjustment: Adjustment, states: States) -> list[Entry]:
        [entry] = super().adjust(adjustment, states)
        state = states[entry.player]
        if comeback := state.remembered.comeback:
            comeback = comeback._replace(adjusted=comeback.adjusted + entry.change)
            states[entry.player] = state._replace(memory=state.remembered._replace(comeback=comeback))
        return [entry]

    def _k_factors(self, state: State, day: int) -> tuple[str, int, float]:
        if state.streak < self.streak_wins:
            factor = 1.0
        else:
            factor = self.long_streak_factor if state.streak >= self.long_streak_wins else self.streak_factor
        if state.played < self.placement_matches:
            return "placement", self.k_placement, factor
        if self._comeback(state, day):
            return "comeback", self.k_placement, factor
        if state.played < self.veteran_matches:
            return "regular", self.k, factor
        return "veteran", self.k_veteran, factor

    def _performance(self, player: int, statistics: Mapping[int, Statistics], states: States) -> Performance:
        if player not in statistics:
            return UNREPORTED
        kd, objective, ping, disconnected, party = statistics[player]
        kd_bonus = objective_bonus = 0.0
        if kd is not None and kd >= self.kd_threshold - TOLERANCE:
            kd_bonus = min(self.kd_bonus * (1 + kd - self.kd_threshold), self.kd_bonus_limit)
        if objective is not None and objective >= self.objective_threshold - TOLERANCE:
            progress = (objective - self.objective_threshold) / (100 - self.objective_threshold)
            objective_bonus = self.objective_bonus + (self.objective_bonus_limit - self.objective_bonus) * progress
        lagged = disconnected or (ping is not None and ping > self.ping_limit)
        mates = [states[mate].rating for mate, each in statistics.items() if party is not None and each.party == party]
        carried = bool(mates) and max(mates) - min(mates) > self.party_spread_limit
        return Performance(
            kd_bonus, objective_bonus, self.connection_factor if lagged else 1, self.party_factor if carried else 1
        )

    def _comeback(self, state: State, day: int) -> Comeback | None:
        if day - state.last_day > self.return_days and state.played and self.return_matches:
            return Comeback(state.rating)
        return state.memory.comeback if state.memory else None

    def _end_comeback(self, player: int, comeback: Comeback, states: States) -> Entry:
        before = states[player]
        blend = (1 - self.return_weight) * comeback.rating_on_return + self.return_weight * performance_of(comeback)
        change = self._on_scale(round_half_up(blend) + comeback.adjusted) - before.rating
        states[player] = before.moved(change)._replace(memory=before.remembered._replace(comeback=None))
        return Entry(player, before, change, cause=Cause.COMEBACK)

    def _on_scale(self, rating: int) -> int:
        return min(max(rating, 0), self.ceiling)


def performance_of(comeback: Comeback) -> float:
    return (comeback.opposition + PERFORMANCE_SPAN * comeback.net_wins) / comeback.played
