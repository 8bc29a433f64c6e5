"""A bracket's shape: its matches and where their entrants come from, before anyone has played.

The field is padded with byes to a power of two. A pairing with a bye is no node: whoever would have won it is wired
straight to the next one. Node ids name a place in the padded bracket, so they do not depend on the settings.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from league.core.rules.kinds import KindSettings, ListSetting, split_list
from league.tournaments.rules.formats.field import rounds_to_halve
from ratings.errors import Refused
from ratings.settings import Setting, setting
from ratings.translation import gettext as _


@dataclass(frozen=True)
class KnockoutSettings(KindSettings):
    name = "bracket"

    elimination: str = setting("single", choices=("single", "double"))
    third_place: bool = False
    """For single elimination. Double elimination finds its third place anyway."""
    final_reset: bool = True
    """For double elimination: play the final again if it is its loser's first defeat."""
    best_of: str = "1"
    """By round, ending with the final. `1,3,5` is five for the final, three for the round before, and otherwise one.
    In double elimination, the round before the final is the last of each half."""

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        item = Setting("Each of best_of", int, None, 1, 99)
        return super().settings() | {"best_of": ListSetting("best_of", str, cls.best_of, item=item)}

    @classmethod
    def only_when(cls) -> dict[str, tuple[str, ...]]:
        return {"third_place": ("elimination", "single"), "final_reset": ("elimination", "double")}

    def check_settings(self) -> None:
        if not self.best_of or any(length % 2 == 0 for length in self._lengths):
            raise Refused(
                _("best_of must be an odd number, or a list of them that ends with the final, such as 1,3,5.")
            )

    def best_of_at(self, rounds_to_final: int) -> int:
        lengths = self._lengths
        return lengths[max(0, len(lengths) - 1 - rounds_to_final)]

    @property
    def _lengths(self) -> list[int]:
        return [int(part) for part in split_list(self.best_of)]


class Section(StrEnum):
    WINNERS = "winners"
    """Also the whole of a single elimination, its final included."""
    LOSERS = "losers"
    THIRD_PLACE = "third_place"
    FINAL = "final"
    """Where the two halves meet."""
    RESET = "reset"


class Source(NamedTuple):
    kind: Literal["seed", "winner", "loser"]
    number: int
    """The seed, or the earlier node's number. Both count from 1."""


class Node(NamedTuple):
    id: str
    """`W2-1` and `L3-4` by half, round and position; `T` for third place; `F` for the final and `R` for its reset."""
    number: int
    """From 1, in an order in which the knockout can be played."""
    section: Section
    round: int
    """From 1 within the section, not counting rounds that hold only byes."""
    rounds_to_final: int
    """0 for a final; 1 for a semi-final, the third-place match or the last round of a half; and so on."""
    sources: tuple[Source, Source]
    best_of: int
    loser_place: int
    """The final place of an entrant who goes no further than this."""


class _Draft(NamedTuple):
    id: str
    section: Section
    round: int
    sources: tuple[Source, Source]


Line = list[Source | None]
"""Those about to play in a round, from top to bottom. `None` is a bye."""


def seed_order(size: int) -> list[int]:
    """The seeds of the padded bracket from top to bottom. For eight: 1, 8, 4, 5, 2, 7, 3, 6."""
    order = [1]
    while len(order) < size:
        order = [each for seed in order for each in (seed, 2 * len(order) + 1 - seed)]
    return order


@lru_cache(maxsize=32)
def build_nodes(size: int, settings: KnockoutSettings) -> tuple[Node, ...]:
    builder = _Builder()
    line: Line = [Source("seed", seed) if seed <= size else None for seed in seed_order(size)]
    if settings.elimination == "double":
        builder.add_double(line, settings.final_reset)
    else:
        builder.add_single(line, settings.third_place)
    return _finish(builder.drafts, settings)


class _Builder:
    def __init__(self) -> None:
        self.drafts: list[_Draft] = []
        self.rounds: Counter[Section] = Counter()

    def add_single(self, line: Line, third_place: bool) -> None:
        losers: Line = []
        while len(line) > 2:
            line, losers = self.add_round(Section.WINNERS, line)
        if third_place:
            self.add_round(Section.THIRD_PLACE, losers)
        self.add_round(Section.WINNERS, line)

    def add_double(self, line: Line, reset: bool) -> None:
        line, survivors = self.add_round(Section.WINNERS, line)
        while len(line) > 1:
            survivors, _out = self.add_round(Section.LOSERS, survivors)
            line, losers = self.add_round(Section.WINNERS, line)
            dropped = _drop(losers, self.rounds[Section.WINNERS])
            facing = [each for pair in zip(dropped, survivors, strict=True) for each in pair]
            survivors, _out = self.add_round(Section.LOSERS, facing)
        winners, losers = self.add_round(Section.FINAL, line + survivors)
        if reset:
            self.add_round(Section.RESET, losers + winners)

    def add_round(self, section: Section, line: Line) -> tuple[Line, Line]:
        """Pair neighbours, and return the winners and the losers."""
        self.rounds[section] += 1
        round_number = self.rounds[section]
        winners: Line = []
        losers: Line = []
        for position, (upper, lower) in enumerate(zip(line[::2], line[1::2], strict=True), 1):
            if upper and lower:
                suffix = f"{round_number}-{position}" if section in (Section.WINNERS, Section.LOSERS) else ""
                self.drafts.append(_Draft(section[0].upper() + suffix, section, round_number, (upper, lower)))
                winners.append(Source("winner", len(self.drafts)))
                losers.append(Source("loser", len(self.drafts)))
            else:
                winners.append(upper or lower)
                losers.append(None)
        return winners, losers


def _drop(losers: Line, winners_round: int) -> Line:
    """Send each round's losers as far as can be from where their part of the draw dropped in earlier rounds.

    Counting with the bits reversed does that: round 2 changes halves, round 3 quarters, round 4 both, round 5 eighths.
    """
    bits = rounds_to_halve(len(losers))
    swaps = sum(1 << (bits - 1 - bit) for bit in range(bits) if (winners_round - 1) >> bit & 1)
    return [losers[position ^ swaps] for position in range(len(losers))]


def _finish(drafts: Sequence[_Draft], settings: KnockoutSettings) -> tuple[Node, ...]:
    double = settings.elimination == "double"
    rounds = {section: sorted({each.round for each in drafts if each.section == section}) for section in Section}
    places = _loser_places(drafts, Section.LOSERS if double else Section.WINNERS, best=3 if double else 2)
    nodes = []
    for number, (node_id, section, padded_round, sources) in enumerate(drafts, 1):
        round_number = rounds[section].index(padded_round) + 1
        if section in (Section.WINNERS, Section.LOSERS):
            # A loser who drops is placed by the node that they drop to, if there is one.
            to_final, place = len(rounds[section]) - round_number + double, places.get(padded_round, 2)
        else:
            to_final, place = (1, 4) if section == Section.THIRD_PLACE else (0, 2)
        nodes.append(
            Node(node_id, number, section, round_number, to_final, sources, settings.best_of_at(to_final), place)
        )
    for node in reversed(nodes):
        for kind, number in node.sources:
            if kind == "loser":
                nodes[number - 1] = nodes[number - 1]._replace(loser_place=node.loser_place)
    return tuple(nodes)


def _loser_places(drafts: Sequence[_Draft], section: Section, best: int) -> dict[int, int]:
    """By round of the section that knocks entrants out: they come just behind all who go out later."""
    knocked_out = Counter(each.round for each in drafts if each.section == section)
    return {number: best + sum(n for later, n in knocked_out.items() if later > number) for number in knocked_out}


def round_numbers(nodes: Mapping[str, Node]) -> dict[str, int]:
    """By node id, with the rounds of every section counted together in playing order."""
    numbers: dict[tuple[Section, int], int] = {}
    return {key: numbers.setdefault((each.section, each.round), len(numbers) + 1) for key, each in nodes.items()}
