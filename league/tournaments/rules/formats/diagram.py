"""Where a bracket's boxes, lines and headings go. Coordinates are whole pixels from the top left."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from league.tournaments.rules.formats.bracket import Bracket, Tie
from league.tournaments.rules.formats.bracket_shape import Node, Section


class Sizes(NamedTuple):
    box_width: int = 180
    box_height: int = 52
    column_gap: int = 36
    row_gap: int = 16
    heading_height: int = 32


USUAL_SIZES = Sizes()


class Box(NamedTuple):
    tie: Tie
    x: int
    y: int


class Line(NamedTuple):
    """Takes a winner to their next tie. Losers drop without a line: their slot's source says where from."""

    start: str
    end: str
    d: str
    """For an SVG `path`."""
    entrant: int | None
    """Who has gone along it, for following one entrant."""


class Heading(NamedTuple):
    """The space above a round's column. Any node of the round has what its title needs."""

    node: Node
    x: int
    y: int


class Drawing(NamedTuple):
    width: int
    height: int
    sizes: Sizes
    boxes: Sequence[Box]
    lines: Sequence[Line]
    headings: Sequence[Heading]


def lay_out(bracket: Bracket, sizes: Sizes = USUAL_SIZES) -> Drawing:
    """The winners' half goes above the losers', and the final follows it. Byes take up no room."""
    ties = list(bracket.ties.values())
    by_section = {section: [tie for tie in ties if tie.node.section == section] for section in Section}
    sheet = _Sheet(ties, sizes)

    root = sheet.add_half(by_section[Section.WINNERS], top=0)
    if losers := by_section[Section.LOSERS]:
        sheet.add_half(losers, top=sheet.height + sizes.heading_height)
    for tie in by_section[Section.THIRD_PLACE]:
        sheet.add_alone(tie, root.x, root.y + sizes.box_height + 2 * sizes.heading_height)
    for column, tie in enumerate(by_section[Section.FINAL] + by_section[Section.RESET], 1):
        sheet.add_alone(tie, root.x + column * (sizes.box_width + sizes.column_gap), root.y)

    boxes = [sheet.boxes[tie.node.number] for tie in ties]
    return Drawing(sheet.width, sheet.height, sizes, boxes, list(sheet.lines()), sheet.headings)


class _Sheet:
    def __init__(self, ties: Sequence[Tie], sizes: Sizes) -> None:
        self.ties, self.sizes = ties, sizes
        self.boxes: dict[int, Box] = {}
        self.headings: list[Heading] = []
        self.next_row = 0

    @property
    def width(self) -> int:
        return max(box.x for box in self.boxes.values()) + self.sizes.box_width

    @property
    def height(self) -> int:
        return max(box.y for box in self.boxes.values()) + self.sizes.box_height

    def add_half(self, ties: Sequence[Tie], top: int) -> Box:
        self.next_row = top + self.sizes.heading_height
        root = self._add_tree(ties[-1])
        one_per_round = {tie.node.round: tie.node for tie in ties}
        self.headings += [Heading(node, self.boxes[node.number].x, top) for node in one_per_round.values()]
        return root

    def add_alone(self, tie: Tie, x: int, y: int) -> None:
        self.boxes[tie.node.number] = Box(tie, x, y)
        self.headings.append(Heading(tie.node, x, y - self.sizes.heading_height))

    def lines(self) -> Iterator[Line]:
        middle = self.sizes.box_height // 2
        for end in self.boxes.values():
            for feeder in self._feeders(end.tie):
                start = self.boxes[feeder.node.number]
                if start.x >= end.x:
                    # A long losers' half ends below the final, whose slot says who comes up from it.
                    continue
                bend = end.x - self.sizes.column_gap // 2
                d = f"M{start.x + self.sizes.box_width} {start.y + middle}H{bend}V{end.y + middle}H{end.x}"
                entrant = feeder.winner if feeder.winner in end.tie.entrants else None
                yield Line(feeder.node.id, end.tie.node.id, d, entrant)

    def _add_tree(self, tie: Tie) -> Box:
        """A tie sits midway between those that feed it. One that nothing feeds starts a new row."""
        if feeders := [self._add_tree(feeder) for feeder in self._feeders(tie)]:
            y = sum(box.y for box in feeders) // len(feeders)
        else:
            y = self.next_row
            self.next_row += self.sizes.box_height + self.sizes.row_gap
        x = (tie.node.round - 1) * (self.sizes.box_width + self.sizes.column_gap)
        self.boxes[tie.node.number] = Box(tie, x, y)
        return self.boxes[tie.node.number]

    def _feeders(self, tie: Tie) -> list[Tie]:
        return [self.ties[number - 1] for kind, number in tie.node.sources if kind == "winner"]
