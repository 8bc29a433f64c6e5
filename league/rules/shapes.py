"""The types of stored values, named so that a model field can refer to them."""

from league.rules.fair_play.patterns import Finding
from ratings.events import Side, Statistics
from ratings.state import Entry
from ratings.tiers import Tier

Sides = tuple[Side, ...]
StatisticsByPlayer = dict[int, Statistics]
Entries = list[Entry]
Findings = tuple[Finding, ...]
Tiers = tuple[Tier, ...]
