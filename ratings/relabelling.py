"""Giving a player another id, as a merge does."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from ratings.events import Event, Match, Side, players_of
from ratings.replay import apply
from ratings.state import Entry, States
from ratings.systems.base import System

T = TypeVar("T")
Labels = Mapping[int, int]
"""The id to use in place of each of these. Everyone else keeps theirs."""


def relabel_sides(sides: Sequence[Side], labels: Labels) -> tuple[Side, ...]:
    return tuple(side._replace(players=tuple(labels.get(each, each) for each in side.players)) for side in sides)


def relabel_keys(by_player: Mapping[int, T], labels: Labels) -> dict[int, T]:
    return {labels.get(player, player): value for player, value in by_player.items()}


def relabel_entries(entries: Sequence[Entry], labels: Labels) -> list[Entry]:
    return [entry._replace(player=labels.get(entry.player, entry.player)) for entry in entries]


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
