"""The one fold. Official ratings, previews, cascades, replays and checks differ only in the states they start from."""

from collections.abc import Iterable, Sequence

from ratings.events import DRAW, WIN, Adjustment, Event, Freeze, Match, QueueDay, Reset, Reversal, results
from ratings.penalties import freeze, reset
from ratings.state import Cause, Entry, States
from ratings.systems.base import Move, System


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
        return freeze(event, states)
    if isinstance(event, Reset):
        return reset(event, system.base, states)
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


def _await_reversal(match: Match, entries: Sequence[Entry], states: States) -> None:
    for entry in entries:
        state = states[entry.player]
        memory = state.remembered._replace(
            awaiting_reversal=(*state.remembered.awaiting_reversal, (match.id, entry.change))
        )
        # A streak cannot be unpicked later, so a match that is going to be reversed never joins one.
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
