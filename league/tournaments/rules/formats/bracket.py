"""A knockout's state: a pure function of its seeds, settings and results."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from league.tournaments.rules.formats.bracket_shape import KnockoutSettings, Node, Section, Source, build_nodes
from league.tournaments.rules.formats.field import check_field


class Decision(NamedTuple):
    """How a tie ended. It names both entrants, so that it lapses if a correction sends someone else there."""

    entrants: frozenset[int]
    winner: int | None
    """`None` for a double forfeit, which puts both out, even from the winners' half."""


class Status(StrEnum):
    WAITING = "waiting"
    READY = "ready"
    DECIDED = "decided"
    DOUBLE_FORFEIT = "double_forfeit"
    WALKOVER = "walkover"
    """The opponent withdrew, or none arrived. It needs no result."""
    UNNEEDED = "unneeded"
    """Nobody arrived, or it is a reset that the final did not call for."""


class Slot(NamedTuple):
    source: Source
    entrant: int | None = None
    pending: bool = False
    """Whether an earlier tie has yet to settle this. With no entrant and nothing pending, nobody is coming."""


class Tie(NamedTuple):
    node: Node
    slots: tuple[Slot, Slot]
    status: Status
    winner: int | None = None
    loser: int | None = None

    @property
    def entrants(self) -> list[int]:
        return [slot.entrant for slot in self.slots if slot.entrant is not None]

    @property
    def is_open(self) -> bool:
        return self.status in (Status.WAITING, Status.READY)

    @property
    def has_result(self) -> bool:
        return self.status in (Status.DECIDED, Status.DOUBLE_FORFEIT)


@dataclass(frozen=True)
class Bracket:
    seeds: Sequence[int]
    settings: KnockoutSettings
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    """By node id. One that does not fit who reached its node is ignored."""
    withdrawn: Sequence[int] = ()
    """In the order that they left. They keep their results and lose the rest by walkover."""
    reported: Mapping[str, Collection[int]] = field(default_factory=dict)
    """By node id, the entrants of a result that is not confirmed yet. Their tie waits for it, even if one withdraws."""
    pick_winner: Callable[[Tie], int] | None = None
    """Plays the rest of the knockout in a simulation: it is asked about each tie as that becomes ready."""
    stand_ins: Mapping[int, int] = field(default_factory=dict)
    """Who took each entrant's place. They take over at the first tie for which that entrant has no result."""

    def __post_init__(self) -> None:
        check_field(self.seeds)

    @cached_property
    def ties(self) -> dict[str, Tie]:
        """By node id, in playing order."""
        ties: list[Tie] = []
        for node in build_nodes(len(self.seeds), self.settings):
            upper, lower = (self._stand_in(self._fill(source, ties), node) for source in node.sources)
            if node.section == Section.RESET and not _may_need_reset(ties[-1]):
                ties.append(Tie(node, (Slot(upper.source), Slot(lower.source)), Status.UNNEEDED))
            else:
                ties.append(self._settle(Tie(node, (upper, lower), Status.WAITING)))
        return {tie.node.id: tie for tie in ties}

    @cached_property
    def entrants(self) -> list[int]:
        """The seeds, or whoever has taken over from them."""
        if not self.stand_ins:
            return list(self.seeds)
        present = {entrant for tie in self.ties.values() for entrant in tie.entrants}
        return [[each for each in self._holders(seed) if each in present][-1] for seed in self.seeds]

    @property
    def ready(self) -> list[Tie]:
        return [tie for tie in self.ties.values() if tie.status == Status.READY]

    @property
    def finished(self) -> bool:
        return not any(tie.is_open for tie in self.ties.values())

    @property
    def champion(self) -> int | None:
        """`None` until the final is over, and after it if both forfeited."""
        return next((entrant for entrant, place in self.places.items() if place == 1), None)

    @cached_property
    def places(self) -> dict[int, int]:
        """Final places, best first, of all who have nothing left to play. Those who go out in one round share one."""
        last_ties = {entrant: tie for tie in self.ties.values() for entrant in tie.entrants}
        found = {
            # Whoever won their last tie won the final or the third-place match.
            entrant: tie.node.loser_place - (tie.winner == entrant)
            for entrant in self.entrants
            if not (tie := last_ties[entrant]).is_open
        }
        return dict(sorted(found.items(), key=lambda item: item[1]))

    def path(self, entrant: int) -> list[Tie]:
        """The ties that an entrant has reached so far, in order."""
        return [tie for tie in self.ties.values() if entrant in tie.entrants]

    def _fill(self, source: Source, earlier: Sequence[Tie]) -> Slot:
        if source.kind == "seed":
            return Slot(source, self.seeds[source.number - 1])
        tie = earlier[source.number - 1]
        return Slot(source, tie.winner if source.kind == "winner" else tie.loser, tie.is_open)

    def _holders(self, entrant: int) -> list[int]:
        """An entrant, and all who have had their place since."""
        return [entrant, *(self._holders(self.stand_ins[entrant]) if entrant in self.stand_ins else ())]

    def _stand_in(self, slot: Slot, node: Node) -> Slot:
        if slot.entrant is None or slot.entrant not in self.stand_ins:
            return slot
        decision, holders = self.decisions.get(node.id), self._holders(slot.entrant)
        played = decision.entrants if decision else self.reported.get(node.id, ())
        return slot._replace(entrant=next((each for each in holders if each in played), holders[-1]))

    def _settle(self, tie: Tie) -> Tie:
        if any(slot.pending for slot in tie.slots):
            return tie
        present = tie.entrants
        if len(present) < 2:
            return (
                tie._replace(status=Status.WALKOVER, winner=present[0])
                if present
                else tie._replace(status=Status.UNNEEDED)
            )
        opponent = dict(zip(present, reversed(present), strict=True))
        decision = self.decisions.get(tie.node.id)
        if decision and decision.entrants == set(present):
            if decision.winner is None:
                return tie._replace(status=Status.DOUBLE_FORFEIT)
            return tie._replace(status=Status.DECIDED, winner=decision.winner, loser=opponent[decision.winner])
        is_reported = {*self.reported.get(tie.node.id, ())} == {*present}
        # If both withdrew, the first to do so loses, so a later withdrawal never takes back a walkover.
        for entrant in () if is_reported else self.withdrawn:
            if entrant in opponent:
                return tie._replace(status=Status.WALKOVER, winner=opponent[entrant], loser=entrant)
        if self.pick_winner:
            winner = self.pick_winner(tie)
            return tie._replace(status=Status.DECIDED, winner=winner, loser=opponent[winner])
        return tie._replace(status=Status.READY)


def _may_need_reset(final: Tie) -> bool:
    unbeaten = final.slots[0].entrant
    return final.is_open or (final.loser is not None and final.loser == unbeaten)
