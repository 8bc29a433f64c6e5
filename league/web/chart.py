"""The geometry of a rating chart."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from league.queries.profiles import Reading
from league.rules.scales import Scale

MOST_STEPS = 5


class Point(NamedTuple):
    x: str
    y: str
    reading: Reading


class Chart(NamedTuple):
    points: list[Point]
    highest: Point
    lowest: Point
    gridlines: list[tuple[str, str]]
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
    x = Scale(0, len(readings) - 1, 1)
    y = Scale.covering(min(ratings), max(ratings), MOST_STEPS, least_step=10)
    points = [Point(x.across(index), y.down(each.rating), each) for index, each in enumerate(readings)]
    highest, lowest = (points[ratings.index(pick(ratings))] for pick in (max, min))
    return Chart(points, highest, lowest, y.gridlines(), x.across(1))
