"""The one fold. Official ratings, previews, cascades, replays and checks differ only in the states they start from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from ratings.events import (
    DRAW,
    WIN,
    Adjustment,
    Event,
    Freeze,
    Match,
    QueueDay,
    Reset,
    Reversal,
    Side,
    players_of,
    results,
)
from ratings.state import Cause, Entry, States
from ratings.systems.base import Move, System

T = TypeVar("T")
Labels = Mapping[int, int]
"""The id to use in place of each of these, as after a merge. Everyone else keeps theirs."""


def apply(system: System, event: Event, states: States) -> list[Entry]:
    """Advance `states` past one event, and return its ledger entries."""
    if isinstance(event, Match):
        entries = system.play(event, states)
        if event.reversed:
            _await_reversal(event, entries, states)
        return entries
    if isinstance(event, Adjustment):
        return system.adjust(event, states)
    if isinstance(event, QueueDay):
        return system.sit_in_queue(event, states)
    if isinstance(event, Freeze):
        return _freeze(event, states)
    if isinstance(event, Reset):
        return _reset(event, system.base, states)
    return _reverse(event, states)


def replay(system: System, events: Iterable[Event], states: States | None = None) -> States:
    states = States(system.base) if states is None else states
    for event in events:
        apply(system, event, states)
    return states


def explain(system: System, match: Match, entries: Sequence[Entry]) -> dict[int, Move]:
    """The working behind a match's ledger entries, by player. A match that moves nobody has none."""
    if not match.multiplier:
        return {}
    states = States(system.base)
    states.update((entry.player, entry.before) for entry in entries if entry.cause == Cause.MATCH)
    return dict(zip(states, system.work_out(match, states), strict=True))


def apply_as(former: Labels, system: System, event: Event, states: States) -> list[Entry]:
    """`apply`, under the ids that the players had when they were rated: an odd point goes to the lower id."""
    if not isinstance(event, Match) or former.keys().isdisjoint(players := players_of(event.sides)):
        return apply(system, event, states)
    current = {former.get(player, player): player for player in players}
    then = States(system.base)
    then.update((was, states[now]) for was, now in current.items())
    statistics = event.statistics and relabel_keys(event.statistics, former)
    entries = apply(system, event._replace(sides=relabel_sides(event.sides, former), statistics=statistics), then)
    states.update(relabel_keys(then, current))
    return relabel_entries(entries, current)


def relabel_sides(sides: Sequence[Side], labels: Labels) -> tuple[Side, ...]:
    return tuple(side._replace(players=tuple(labels.get(each, each) for each in side.players)) for side in sides)


def relabel_keys(by_player: Mapping[int, T], labels: Labels) -> dict[int, T]:
    return {labels.get(player, player): value for player, value in by_player.items()}


def relabel_entries(entries: Sequence[Entry], labels: Labels) -> list[Entry]:
    return [entry._replace(player=labels.get(entry.player, entry.player)) for entry in entries]


def _freeze(event: Freeze, states: States) -> list[Entry]:
    before = states[event.player]
    memory = before.remembered._replace(frozen_until=event.until)
    # No promotion can be won while gains are discarded, so forgetting the earlier ones is enough.
    if event.ends_tier_protection:
        memory = memory._replace(trail=())
    states[event.player] = before.moved(0)._replace(memory=memory.or_none())
    return [Entry(event.player, before, 0, cause=Cause.FREEZE)]


def _reset(event: Reset, base: int, states: States) -> list[Entry]:
    """The record of wins and losses stays, and so does any freeze."""
    before = states[event.player]
    memory = before.remembered._replace(
        trail=(),
        own=None,
        # What those matches changed is gone already, and must not be handed back a second time.
        awaiting_reversal=tuple((match, 0) for match, _change in before.remembered.awaiting_reversal),
        played_before_reset=before.played,
    )
    change = base - before.rating
    states[event.player] = before.moved(change)._replace(peak=base, streak=0, memory=memory.or_none())
    return [Entry(event.player, before, change, cause=Cause.RESET)]


def _await_reversal(match: Match, entries: Sequence[Entry], states: States) -> None:
    for entry in entries:
        state = states[entry.player]
        memory = state.remembered._replace(
            awaiting_reversal=(*state.remembered.awaiting_reversal, (match.id, entry.change))
        )
        # A match that will be reversed never joins a streak, because it could not be taken out again later.
        states[entry.player] = state._replace(streak=entry.before.streak, memory=memory)


def _reverse(reversal: Reversal, states: States) -> list[Entry]:
    entries = []
    for side, result in zip(reversal.sides, results(reversal.sides), strict=True):
        for player in side.players:
            before = states[player]
            awaiting = dict(before.remembered.awaiting_reversal)
            change = -awaiting.pop(reversal.match)
            entries.append(Entry(player, before, change, cause=Cause.REVERSAL))
            states[player] = before.moved(change)._replace(
                played=before.played - 1,
                won=before.won - (result == WIN),
                drawn=before.drawn - (result == DRAW),
                memory=before.remembered._replace(awaiting_reversal=tuple(awaiting.items())),
            )
    return entries
