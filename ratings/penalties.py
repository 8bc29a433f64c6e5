"""Freezes and resets, which work alike in every system."""

from ratings.events import Freeze, Reset
from ratings.state import NO_MEMORY, Cause, Entry, Memory, State, States


def freeze(event: Freeze, states: States) -> list[Entry]:
    before = states[event.player]
    memory = before.remembered._replace(frozen_until=event.until)
    # No promotion can be won while gains are discarded, so forgetting the earlier ones is enough.
    if event.ends_tier_protection:
        memory = memory._replace(trail=())
    states[event.player] = before.moved(0)._replace(memory=_if_needed(memory))
    return [Entry(event.player, before, 0, cause=Cause.FREEZE)]


def reset(event: Reset, base: int, states: States) -> list[Entry]:
    """The record of wins and losses stays, and so does any freeze."""
    before = states[event.player]
    memory = before.remembered._replace(
        trail=(),
        comeback=None,
        # What those matches changed is gone already, and must not be handed back a second time.
        awaiting_reversal=tuple((match, 0) for match, _change in before.remembered.awaiting_reversal),
        played_before_reset=before.played,
    )
    change = base - before.rating
    states[event.player] = before.moved(change)._replace(peak=base, streak=0, memory=_if_needed(memory))
    return [Entry(event.player, before, change, cause=Cause.RESET)]


def memory_on(day: int, state: State) -> Memory | None:
    """Without a freeze that has run out, so that the player's matches are as quick to rate as anyone's again."""
    memory = state.remembered
    return _if_needed(memory._replace(frozen_until=0) if memory.frozen_until <= day else memory)


def _if_needed(memory: Memory) -> Memory | None:
    return None if memory == NO_MEMORY else memory
