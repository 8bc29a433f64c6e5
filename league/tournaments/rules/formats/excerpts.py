"""A bracket cut into parts that can be read from across a room."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from league.tournaments.rules.formats.bracket import Bracket, Status, Tie
from league.tournaments.rules.formats.bracket_shape import Section

Column = list[Tie | None]
"""A round from top to bottom, where `None` is a bye. It is as long as the next one, or twice as long."""


class Excerpt(NamedTuple):
    columns: list[Column]
    third_place: Tie | None = None

    @property
    def is_live(self) -> bool:
        return _is_live(*self.columns, [self.third_place])


def excerpts_of(bracket: Bracket, rounds: int) -> list[Excerpt]:
    """Every part that has a match to play, each so many rounds wide. The winners' half always has one."""
    ties = list(bracket.ties.values())
    by_section = {section: [tie for tie in ties if tie.node.section == section] for section in Section}
    finals = by_section[Section.FINAL] + [tie for tie in by_section[Section.RESET] if _is_called_for(tie)]
    upper = _columns(by_section[Section.WINNERS][-1], ties) + [[tie] for tie in finals]
    ending = Excerpt(upper[-rounds:], next(iter(by_section[Section.THIRD_PLACE]), None))
    found = [ending if each.columns == ending.columns else each for each in _parts(upper, rounds) if each.is_live]
    if not found or (_is_live([ending.third_place]) and ending not in found):
        found.append(ending)
    if losers := by_section[Section.LOSERS]:
        found += [each for each in _parts(_columns(losers[-1], ties), rounds) if each.is_live]
    return found


def _columns(last: Tie, ties: Sequence[Tie]) -> list[Column]:
    def feeders(tie: Tie | None) -> Column:
        return (
            [ties[number - 1] if kind == "winner" else None for kind, number in tie.node.sources] if tie else [None] * 2
        )

    columns: list[Column] = [[last]]
    while any(map(any, pairs := [feeders(tie) for tie in columns[0]])):
        halves = any(map(all, pairs))
        columns.insert(0, [tie for pair in pairs for tie in (pair if halves else [pair[0] or pair[1]])])
    return columns


def _parts(columns: list[Column], rounds: int) -> Iterator[Excerpt]:
    """Start at the first round that is being played, and again at any later one that this does not reach."""
    reached = 0
    for live in (index for index, column in enumerate(columns) if _is_live(column)):
        if live >= reached:
            first = max(0, min(live, len(columns) - rounds))
            window, reached = columns[first : first + rounds], first + rounds
            count = max(1, len(window[0]) // 2 ** (rounds - 1))
            for part in range(count):
                yield Excerpt([each[part * len(each) // count : (part + 1) * len(each) // count] for each in window])


def _is_live(*columns: Column) -> bool:
    return any(tie and tie.status == Status.READY for column in columns for tie in column)


def _is_called_for(reset: Tie) -> bool:
    return reset.status not in (Status.WAITING, Status.UNNEEDED)
