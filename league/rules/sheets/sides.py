"""Which columns name side A and which side B, going by their headings."""

from typing import NamedTuple

from league.rules.sheets.headings import NAME_KINDS, Heading

OPPOSITES = [
    ("home", "away"),
    ("a", "b"),
    ("1", "2"),
    ("white", "black"),
    ("challenger", "opponent"),
    ("challenger", "defender"),
    ("left", "right"),
]
COLOURS = ("red", "blue", "yellow", "green", "white", "black")
PEOPLE = ("player", "partner")


class Sides(NamedTuple):
    a: list[int]
    b: list[int]
    labels: tuple[str, str]


def find_opponents(headings: dict[int, Heading], *, teams: bool) -> Sides | None:
    """None if there are no such columns, or if they leave it open who played with whom, as Player 1 to 4 do."""
    names = {
        index: heading
        for index, heading in headings.items()
        if heading.kind in NAME_KINDS and heading.label not in ("winner", "loser")
    }
    for index, heading in names.items():
        if heading == ("partner", "") and index - 1 in names:
            names[index] = heading._replace(label=names[index - 1].label)
    sides = _pair_up(names, teams=teams)
    if not sides:
        return None
    left_out = [heading for index, heading in names.items() if index not in sides.a + sides.b]
    if any(heading.label.isdigit() and int(heading.label) > 2 for heading in left_out):
        return None
    if not teams and any(heading.kind in PEOPLE and heading != ("player", "") for heading in left_out):
        return None
    return sides


def find_labelled(headings: dict[int, Heading], label: str, *, teams: bool) -> list[int]:
    """Where a sheet has both players and teams, it says who played as which club."""
    kinds = {index: kind for index, (kind, its_label) in headings.items() if its_label == label and kind in NAME_KINDS}
    clubs = [index for index, kind in kinds.items() if kind == "team"]
    others = [index for index, kind in kinds.items() if kind != "team"]
    return (clubs or others) if teams else (others or clubs)


def _pair_up(names: dict[int, Heading], *, teams: bool) -> Sides | None:
    labels = list(dict.fromkeys(heading.label for heading in names.values()))
    if "opponent" in labels and "challenger" not in labels:
        opponents = find_labelled(names, "opponent", teams=teams)
        own = [index for label in ("", "1", "2") for index in find_labelled(names, label, teams=teams)]
        return Sides(own, opponents, ("", "opponent")) if own else None
    colours = [label for label in labels if label in COLOURS]
    for first, second in [*OPPOSITES, *([(colours[0], colours[1])] if len(colours) == 2 else [])]:
        if first in labels and second in labels:
            a, b = (find_labelled(names, label, teams=teams) for label in (first, second))
            return Sides(a, b, (first, second))
    if len(names) == 2 and len(set(names.values())) == 1 and labels == [""]:
        left, right = names
        return Sides([left], [right], ("", ""))
    return None
