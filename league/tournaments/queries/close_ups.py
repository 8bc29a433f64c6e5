"""Parts of a bracket with their names and scores, for a wall screen or a picture."""

from typing import NamedTuple

from league.tournaments.queries.diagram import Cell, diagram_of
from league.tournaments.queries.rounds import round_title
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.formats.excerpts import Column, excerpts_of


class Round(NamedTuple):
    title: str
    cells: list[Cell | None]
    """`None` stands for a bye."""
    joins: bool
    """Whether its ties lead in pairs to those of the next round."""


class CloseUp(NamedTuple):
    rounds: list[Round]
    third_place: Cell | None


def close_ups(tournament: Tournament, rounds: int) -> list[CloseUp]:
    """The parts of the bracket that are being played or, once it is over, its last rounds."""
    cells = {cell.number: cell for cell in diagram_of(tournament).cells}

    def round_of(column: Column, following: Column) -> Round:
        title = next((round_title(tie.node, tournament) for tie in column if tie), "")
        return Round(title, [cells[tie.node.number] if tie else None for tie in column], len(column) > len(following))

    return [
        CloseUp(list(map(round_of, columns, [*columns[1:], columns[-1]])), cells[third.node.number] if third else None)
        for columns, third in excerpts_of(tournament.knockout.bracket, rounds)
    ]
