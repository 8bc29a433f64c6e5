"""Where a value lies on a chart. Places are percentages, so a chart stretches while its text stays legible."""

from itertools import count
from math import ceil, floor
from typing import NamedTuple, Self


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
