"""The geometry of a rating chart, in percentages, so that it stretches to any width while its text stays legible."""

from collections.abc import Sequence
from itertools import count, pairwise
from math import ceil, floor
from typing import NamedTuple

from league.queries.profiles import Reading

MOST_GRIDLINES = 5


class Point(NamedTuple):
    x: str
    y: str
    reading: Reading


class Chart(NamedTuple):
    points: list[Point]
    highest: Point
    lowest: Point
    gridlines: list[tuple[str, int]]
    """The height and the rating of each."""
    spacing: str

    @property
    def line(self) -> str:
        return " ".join(f"{point.x},{point.y}" for point in self.points)

    @property
    def bands(self) -> list[tuple[str, str]]:
        """Where each stretch of the line begins, and what hovering over it says."""
        return [(a.x, f"{b.reading.day.isoformat()}: {b.reading.rating}") for a, b in pairwise(self.points)]


def rating_chart(readings: Sequence[Reading]) -> Chart | None:
    """Readings are evenly spaced, because many can share a day."""
    if len(readings) < 2:
        return None
    ratings = [reading.rating for reading in readings]
    low, high = min(ratings), max(ratings)
    steps = (digit * 10**power for power in count(1) for digit in (1, 2, 5))
    step = next(each for each in steps if ceil(high / each) - floor(low / each) <= MOST_GRIDLINES)
    bottom = floor(low / step) * step
    top = max(ceil(high / step) * step, bottom + step)
    spacing = 100 / (len(readings) - 1)

    def height(rating: int) -> str:
        return f"{100 * (top - rating) / (top - bottom):.1f}"

    points = [Point(f"{index * spacing:.2f}", height(each.rating), each) for index, each in enumerate(readings)]
    gridlines = [(height(rating), rating) for rating in range(bottom, top + 1, step)]
    return Chart(points, points[ratings.index(high)], points[ratings.index(low)], gridlines, f"{spacing:.2f}")
