"""For online games with a queue: K falls with experience, performance adds to a result, and absence costs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ratings.events import DRAW, WIN, Adjustment, Match, QueueDay, Statistics, duel_result
from ratings.state import BY_DECAY, BY_MATCH, NO_MEMORY, Cause, Entry, State, States, build
from ratings.systems.arena_settings import ArenaSettings
from ratings.systems.base import (
    K_VALUES,
    PLACEMENT_VALUES,
    TOLERANCE,
    Decay,
    Placement,
    System,
    expected_score,
    round_half_up,
)

PERFORMANCE_SPAN = 400
"""How far above the opposition a comeback of nothing but wins is valued."""


class Comeback(NamedTuple):
    """This system's own memory: progress through the unranked matches that follow a long absence."""

    rating_on_return: int
    played: int = 0
    opposition: float = 0
    """The sum of the opposing sides' mean ratings."""
    net_wins: int = 0
    adjusted: int = 0

    def after_match(self, opposing_mean: float, result: float) -> "Comeback":
        rating, played, opposition, net_wins, adjusted = self
        net_wins += (result > DRAW) - (result < DRAW)
        return build(Comeback, (rating, played + 1, opposition + opposing_mean, net_wins, adjusted))

    @property
    def performance(self) -> float:
        return (self.opposition + PERFORMANCE_SPAN * self.net_wins) / self.played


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
    comeback: Comeback | None
    """The one that this match is part of, as it stood before."""


@dataclass(frozen=True)
class Arena(ArenaSettings, System):
    name = "arena"
    position = 4
    candidate_values = {
        "decay_per_day": (0, 1, 3, 10),
        "return_matches": (0, 3, 5, 10),
        "k": K_VALUES[::2],
        "k_veteran": K_VALUES[::2],
        "k_placement": (16, 32, 45, 64, 96, 128, 180),
        "placement_matches": PLACEMENT_VALUES,
    }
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

    @property
    def tier_thresholds(self) -> Sequence[int]:
        return 0, 1000, 2000, 3000, 4000

    @cached_property
    def decay(self) -> Decay:
        return Decay(self.decay_grace_days, self.decay_per_day, self.decay_limit, self.decay_season_limit)

    @property
    def decays(self) -> bool:
        return bool(self.decay_per_day and self.decay_limit and self.decay_season_limit)

    def placement(self, state: State) -> Placement | None:
        comeback = state.recall(Comeback)
        return Placement(comeback.played, self.return_matches) if comeback else super().placement(state)

    def work_out(self, match: Match, states: States) -> list[Working]:
        a, b = match.sides
        mean_a, mean_b, result_a = states.mean(a.players), states.mean(b.players), duel_result(a, b)
        working = []
        for side, mean, opposing_mean, result in (a, mean_a, mean_b, result_a), (b, mean_b, mean_a, WIN - result_a):
            expected = expected_score(mean, opposing_mean)
            for player in side.players:
                state = states[player]
                comeback = self._comeback(state, match.day)
                stage, stage_k, streak_factor = self._k_factors(state, comeback)
                k = stage_k * streak_factor * match.multiplier
                move, performance = k * (result - expected), UNREPORTED
                if match.statistics and player in match.statistics:
                    performance = self._performance(player, match.statistics, states)
                    move += performance.kd_bonus + performance.objective_bonus
                    if move > 0:
                        move *= performance.connection_factor * performance.party_factor
                capped = move > self.newcomer_gain_limit and state.played < self.newcomer_matches
                change = self.newcomer_gain_limit if capped else round_half_up(move)
                if off_scale := not 0 <= state.rating + change <= self.ceiling:
                    change = self._on_scale(state.rating + change) - state.rating
                steps = (
                    change, k, opposing_mean, mean, expected, result,
                    stage, stage_k, streak_factor, performance, capped, off_scale, comeback,
                )  # fmt: skip
                working.append(build(Working, steps))
        return working

    def play(self, match: Match, states: States) -> list[Entry]:
        players, day = match.sides[0].players + match.sides[1].players, match.day
        entries, decay = [], self.decay
        for player in players:
            before = states[player]
            if before.played and day - before.last_day > decay.grace_days and (cost := decay.cost(before, day)):
                entries.append(build(Entry, (player, before, -cost, 0, BY_DECAY)))
                states[player] = decay.charge(before, cost)

        # It takes two ratings to show a promotion, so the trail is one longer than the protection.
        trail_start = -1 - self.protection_matches
        for seat, move in enumerate(self.work_out(match, states)):
            before = states[player := players[seat]]
            change, comeback = move.change if match.multiplier else 0, move.comeback
            memory = before.memory or NO_MEMORY
            if day < memory.frozen_until and change > 0:
                change = 0
            entries.append(build(Entry, (player, before, change, move.k, BY_MATCH)))
            if comeback and match.multiplier:
                comeback = comeback.after_match(move.opposing_mean, move.result)
            memory = memory.after_match((*memory.trail, before.rating)[trail_start:], comeback)
            states[player] = before.after_match(change, move.result, day, memory)
            if comeback and comeback.played >= self.return_matches:
                entries.append(self._end_comeback(player, comeback, states))
        return entries

    def adjust(self, adjustment: Adjustment, states: States) -> list[Entry]:
        [entry] = super().adjust(adjustment, states)
        state = states[entry.player]
        if comeback := state.recall(Comeback):
            states[entry.player] = state.remembering(comeback._replace(adjusted=comeback.adjusted + entry.change))
        return [entry]

    def sit_in_queue(self, queued: QueueDay, states: States) -> list[Entry]:
        entries = super().sit_in_queue(queued, states)
        state = states[queued.player]
        memory = state.remembered
        if state.played and queued.day > max(state.last_day, memory.last_queued):
            memory = memory._replace(queued_days=memory.queued_days + 1, last_queued=queued.day)
            states[queued.player] = state._replace(memory=memory)
        return entries

    def _k_factors(self, state: State, comeback: Comeback | None) -> tuple[str, int, float]:
        if state.streak < self.streak_wins:
            factor = 1.0
        else:
            factor = self.long_streak_factor if state.streak >= self.long_streak_wins else self.streak_factor
        if state.played - (state.memory or NO_MEMORY).played_before_reset < self.placement_matches:
            return "placement", self.k_placement, factor
        if comeback:
            return "comeback", self.k_placement, factor
        if state.played < self.veteran_matches:
            return "regular", self.k, factor
        return "veteran", self.k_veteran, factor

    def _performance(self, player: int, statistics: Mapping[int, Statistics], states: States) -> Performance:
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
        if state.played and self.return_matches and state.idle_days(day) > self.return_days:
            return build(Comeback, (state.rating, 0, 0, 0, 0))
        return build(Comeback, state.memory.own) if state.memory and state.memory.own else None

    def _end_comeback(self, player: int, comeback: Comeback, states: States) -> Entry:
        before = states[player]
        blend = (1 - self.return_weight) * comeback.rating_on_return + self.return_weight * comeback.performance
        change = self._on_scale(round_half_up(blend) + comeback.adjusted) - before.rating
        if before.is_frozen(before.last_day):
            change = min(change, 0)
        states[player] = before.moved(change).remembering(None)
        return Entry(player, before, change, cause=Cause.COMEBACK)

    def _on_scale(self, rating: int) -> int:
        return min(max(rating, 0), self.ceiling)
