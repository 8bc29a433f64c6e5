"""The types of stored values, named so that a model field can refer to them."""

from ratings.events import Side, Statistics
from ratings.state import Entry
from ratings.tiers import Tier

Sides = tuple[Side, ...]
StatisticsByPlayer = dict[int, Statistics]
Entries = list[Entry]
Tiers = tuple[Tier, ...]
