"""A what-if's findings, laid out for its page."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from string import ascii_uppercase
from typing import NamedTuple

from django.utils.translation import gettext as _

from league.labels import SETTINGS, SYSTEMS, value_label
from league.models import Player
from league.rules.ruleset import Ruleset
from league.rules.scales import Scale
from league.rules.shifts import Position, Shift
from league.rules.what_if import Findings, Table
from ratings.evaluation import Bin, Scorecard

# A favourite's chance runs from a half to one, and what came of it from nothing to one.
PREDICTED, OBSERVED = Scale(0.5, 1, 0.1), Scale(0, 1, 0.25)
AXES = {
    "gridlines": OBSERVED.gridlines("{:.0%}"),
    "ticks": [(PREDICTED.across(each), f"{each:.0%}") for each in PREDICTED.ticks],
}
# A point made of fewer matches says more about luck than about the system.
FEWEST_IN_A_POINT = 5


class Point(NamedTuple):
    x: str
    y: str


class Line(NamedTuple):
    name: str
    old: Position | None
    new: Position | None


@dataclass
class Column:
    """One set of rules."""

    index: int
    title: str
    settings: str
    card: Scorecard
    is_best: bool
    can_adopt: bool
    is_other_system: bool
    points: list[Point]
    top: list[Line]
    shifts: list[Line]
    shifted: int


def columns_of(findings: Findings, adoptable_for: Ruleset | None, *, searched: bool) -> list[Column]:
    """`adoptable_for` is the season's rules now, if they can still be changed."""
    tables, cards = findings.tables, findings.comparison.cards
    players = Player.objects.in_bulk({pk for table in tables for pk in _player_ids(table)})
    # Settings that were searched for are bound to do well on the matches that the search saw.
    is_held_out = searched and cards[0].latest.matches
    best = min(cards, key=lambda card: (card.latest if is_held_out else card.shared).total_log_loss)
    letters = [_("Current"), *ascii_uppercase]
    return [
        Column(
            index=index,
            title=f"{letters[index]}: {SYSTEMS[table.ruleset.system].name}",
            settings=_settings(table.ruleset, tables[0].ruleset) if index else "",
            card=card,
            is_best=card is best and bool(card.shared.matches) and len(cards) > 1,
            can_adopt=bool(
                adoptable_for
                and adoptable_for.system == table.ruleset.system
                and adoptable_for.settings != table.ruleset.settings
            ),
            is_other_system=table.ruleset.system != tables[0].ruleset.system,
            points=[_point(each) for each in card.own.calibration if each.matches >= FEWEST_IN_A_POINT],
            top=[_line(Shift(None, position), players) for position in table.top],
            shifts=[_line(shift, players) for shift in table.largest_shifts],
            shifted=table.shifted,
        )
        for index, (table, card) in enumerate(zip(tables, cards, strict=True))
    ]


def _player_ids(table: Table) -> Iterator[int]:
    yield from (position.player for position in table.top)
    yield from (shift.latest.player for shift in table.largest_shifts)


def _settings(ruleset: Ruleset, current: Ruleset) -> str:
    """How it differs from the season's rules or, for another system, from the usual settings."""
    usual = current if ruleset.system == current.system else Ruleset.choose(ruleset.system)
    changed = [
        f"{SETTINGS[name].name}: {value_label(value)}"
        for name, value in ruleset.settings.items()
        if value != usual.settings.get(name)
    ]
    return "; ".join(changed) or _("The usual settings")


def _point(each: Bin) -> Point:
    return Point(PREDICTED.across(each.expected), OBSERVED.down(each.observed))


def _line(shift: Shift, players: Mapping[int, Player]) -> Line:
    player = players.get(shift.latest.player)
    return Line(player.name if player else _("Deleted player"), *shift)
