"""Where a value lies on a chart. Places are percentages, so a chart stretches while its text stays legible."""

from collections.abc import Sequence
from datetime import date
from itertools import count, pairwise
from math import ceil, floor
from typing import NamedTuple, Self

MOST_STEPS = 5


class Scale(NamedTuple):
    low: float
    high: float
    step: float

    @classmethod
    def covering(cls, low: float, high: float, most_steps: int, least_step: float) -> Self:
        """From one round number to another. `least_step` is a power of ten."""
        steps = (least_step * digit * 10**power for power in count() for digit in (1, 2, 5))
        step = next(each for each in steps if ceil(high / each) - floor(low / each) <= most_steps)
        bottom = floor(low / step) * step
        return cls(bottom, max(ceil(high / step) * step, bottom + step), step)

    @property
    def ticks(self) -> list[float]:
        return [self.low + index * self.step for index in range(round((self.high - self.low) / self.step) + 1)]

    # As text, because a template would write a number the way that the reader's language does.
    def across(self, value: float) -> str:
        return f"{100 * (value - self.low) / (self.high - self.low):.2f}"

    def down(self, value: float) -> str:
        return self.across(self.high + self.low - value)

    def gridlines(self, style: str = "{:.0f}") -> list[tuple[str, str]]:
        """The height and the label of each, for `parts/gridlines.html`."""
        return [(self.down(value), style.format(value)) for value in self.ticks]


class Reading(NamedTuple):
    day: date
    rating: int
    deviation: int = 0

    def __str__(self) -> str:
        return f"{self.day.isoformat()}: {self.rating}" + (f" ± {self.deviation}" if self.deviation else "")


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
    band: str
    """The outline of the ratings give or take their deviations, if they have any."""

    @property
    def line(self) -> str:
        return " ".join(f"{point.x},{point.y}" for point in self.points)

    @property
    def stretches(self) -> list[tuple[str, str]]:
        """Where each stretch of the line begins, and what hovering over it says."""
        return [(a.x, str(b.reading)) for a, b in pairwise(self.points)]


def rating_chart(readings: Sequence[Reading]) -> Chart | None:
    """Readings are evenly spaced, because many can share a day."""
    if len(readings) < 2:
        return None
    ratings = [reading.rating for reading in readings]
    x = Scale(0, len(readings) - 1, 1)
    lows, highs = ([each.rating + sign * each.deviation for each in readings] for sign in (-1, 1))
    y = Scale.covering(min(lows), max(highs), MOST_STEPS, least_step=10)
    points = [Point(x.across(index), y.down(each.rating), each) for index, each in enumerate(readings)]
    highest, lowest = (points[ratings.index(pick(ratings))] for pick in (max, min))
    outline = [*enumerate(highs), *reversed(list(enumerate(lows)))] if lows != highs else []
    band = " ".join(f"{x.across(index)},{y.down(rating)}" for index, rating in outline)
    return Chart(points, highest, lowest, y.gridlines(), x.across(1), band)
