"""Which columns say who played, going by their headings and their values."""

from typing import NamedTuple

from league.importing.rules.sheets.draft import Draft
from league.importing.rules.sheets.headings import NAME_KINDS, Heading, read_heading
from league.importing.rules.sheets.scores import looks_like_number
from league.importing.rules.sheets.sheet import Options
from league.importing.rules.sheets.table import VERSUS, two_sides_in
from league.importing.rules.sheets.vocabulary import plain
from league.importing.rules.sheets.winners import looks_like_verdict
from ratings.translation import gettext as _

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
    """Find columns whose headings name a side. If there are both players and teams, the teams are clubs played as."""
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


def find_sides(draft: Draft, options: Options) -> None:
    _tell_points_from_names(draft)
    _give_winners_their_partners(draft)
    _find_by_heading(draft, teams=options.teams)
    if not options.teams and options.columns.keys().isdisjoint(("side_a", "side_b", "winner", "loser")):
        _find_unheaded_partners(draft)


def _tell_points_from_names(draft: Draft) -> None:
    """Next to "Team A" or "Opponent", a column of numbers headed only "A" or "Against" is that side's points."""
    named = [index for index, heading in draft.free.items() if heading.kind in NAME_KINDS and heading.label]
    numeric = draft.holding(named, looks_like_number)
    labels = {draft.free[index].label for index in named if index not in numeric} - {"winner", "loser"}
    for index in numeric:
        if draft.free[index].kind == "name" and draft.free[index].label in labels:
            draft.free[index] = Heading("points", draft.free[index].label)


def _give_winners_their_partners(draft: Draft) -> None:
    for index, heading in draft.free.items():
        if heading == ("partner", "") and (left := draft.free.get(index - 1)) and left.label in ("winner", "loser"):
            draft.free[index] = heading._replace(label=left.label)


def _find_by_heading(draft: Draft, *, teams: bool) -> None:
    if not (draft["player"] or draft["sides"]) and not (draft["winner"] and draft["loser"]):
        mapped = {index: read_heading(draft.table.header[index]) for index in draft["side_a"] + draft["side_b"]}
        sides = find_opponents(draft.free | mapped, teams=teams)
        if sides and not _numbered_within_teams(draft, sides):
            draft.offer("side_a", sides.a)
            draft.offer("side_b", sides.b)
            draft.side_labels = sides.labels
    draft.offer("winner", find_labelled(draft.free, "winner", teams=teams))
    if draft["side_a"] and draft["winner"]:
        return
    draft.offer("loser", find_labelled(draft.free, "loser", teams=teams))
    if draft["side_a"] or draft["sides"]:
        return
    if draft["loser"]:
        draft.side_labels = ("winner", "loser")
    elif not draft["player"] and (both := _naming_both_sides(draft)):
        draft.offer("sides", both[:1])
    elif draft["match"] or draft.headed("match"):
        draft.offer("match", draft.headed("match")[:1])
        draft.offer("player", draft.headed("player", "name", "team")[:1])
        draft.offer("team", draft.headed("team")[:1])


def _naming_both_sides(draft: Draft) -> list[int]:
    names = draft.headed("player", "name", "team")
    if names != draft.holding(names, two_sides_in):  # Then "Ada v Bo" is only what the match is called.
        return []
    headed = draft.holding(draft.headed("sides", "match") + names, two_sides_in)
    return headed or draft.holding(list(draft.free), VERSUS.search)


def _find_unheaded_partners(draft: Draft) -> None:
    """Where "Team 1" is merged over two columns, the second has no heading in the file."""
    fields = ("side_a", "side_b") if draft["side_a"] else ("winner", "loser")
    beside = draft.unheaded(draft[field][-1] + 1 for field in fields if draft[field])
    beside = draft.holding(beside, lambda value: value[0].isalpha() and not looks_like_verdict(value))
    if len(beside) < len(fields):
        return
    players = {plain(value) for field in fields for index in draft[field] for value in draft.values(index)}
    if players.isdisjoint(plain(value) for index in beside for value in draft.values(index)):
        for field in fields:
            del draft.fields[field]
        raise draft.question(
            _("The columns without a heading may or may not hold partners."),
            _("--map %(a)s=COLUMN --map %(b)s=COLUMN (teammates' columns comma-separated)")
            % {"a": fields[0], "b": fields[1]},
        )
    for field, index in zip(fields, beside, strict=True):
        draft.assign(field, [*draft[field], index])


def _numbered_within_teams(draft: Draft, sides: Sides) -> bool:
    """In "Player 1, Player 2, Player 1, Player 2" the numbers are not the sides."""
    repeats_itself = len({plain(draft.table.header[index]) for index in sides.a}) < len(sides.a)
    return repeats_itself and min(sides.a) < min(sides.b) < max(sides.a)
