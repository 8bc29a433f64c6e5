"""Which columns say who played. Names that recur across columns are players, and headings tell the sides apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

from league.core.rules.names import name_key
from league.importing.rules.sheets.draft import ROWS_TO_SHOW_A_HABIT, Draft, FieldMap, Kind, Profile, indexes, share
from league.importing.rules.sheets.headings import (
    FIRST_NUMBER,
    NAME_KINDS,
    OPPOSITES,
    SCORE_KINDS,
    Marks,
    contrast,
    names_a_decider,
)
from league.importing.rules.sheets.line_ups import ANY_SEPARATOR, NOBODY, LineUp
from league.importing.rules.sheets.scores import looks_like_number
from league.importing.rules.sheets.table import VERSUS, two_sides_in
from league.importing.rules.sheets.vocabulary import COLOURS, HEADING_WORDS, NO, VERDICTS, WINNER_AND_LOSER, YES, plain

SIDE_FIELDS = ("side_a", "side_b", "winner", "loser")
SIDE_WORDS = {"winner", "loser", "won", "lost", "opponent", "team1", "team2", *COLOURS}
SIDE_WORDS |= {word for pair in OPPOSITES for word in pair if len(word) > 1}
WON_AND_LOST = [("w", "l"), ("won", "lost")]
MAX_MARKED_COLUMNS = 24


class Class(NamedTuple):
    """Columns whose headings put them in one class draw on the same players, however few rows there are."""

    what: str = ""
    is_result: bool = False
    is_merged: bool = False


@dataclass(frozen=True)
class Pool:
    """Columns that draw on one set of players."""

    columns: list[Profile]
    weight: float
    is_sure: bool = True


@dataclass(frozen=True)
class Sides:
    a: list[Profile]
    b: list[Profile]
    weight: float = 0
    is_sure: bool = True
    a_won: bool = False
    has_onlooker: bool = False
    """Whether one more column names players, as a referee's does."""

    @property
    def fields(self) -> FieldMap:
        if self.a == self.b:
            return {"sides": indexes(self.a)}
        return dict(
            zip(SIDE_FIELDS[2:] if self.a_won else SIDE_FIELDS[:2], map(indexes, (self.a, self.b)), strict=True)
        )

    @cached_property
    def marks(self) -> tuple[Marks, Marks]:
        return contrast([each.marks for each in self.a], [each.marks for each in self.b])

    @property
    def initials_say_a_won(self) -> bool:
        initials = ("".join({each.title[:1].lower() for each in side}) for side in (self.a, self.b))
        return len(self.a) > 1 and tuple(initials) in WINNER_AND_LOSER

    @property
    def is_b_first(self) -> bool:
        return self.b[0].index < self.a[0].index

    @cached_property
    def line_ups(self) -> list[tuple[LineUp, LineUp]]:
        """For each row of the sample, roughly: the cells are not yet split into names."""
        if self.a == self.b:
            halves = [two_sides_in(cell) or ["", ""] for cell in self.a[0].cells]
            return [(_line_up([a]), _line_up([b])) for a, b in halves]
        a, b = (map(_line_up, zip(*(each.cells for each in side), strict=True)) for side in (self.a, self.b))
        return list(zip(a, b, strict=True))


def find_pools(draft: Draft) -> list[Pool]:
    columns = draft.free(*SIDE_FIELDS)
    _extend_merged_headings(columns, teams=draft.options.teams)
    texts = [each for each in columns if each.kind is Kind.TEXT]
    classes = {each: _class_of(each, texts) for each in columns}
    candidates = [each for each in columns if classes[each].what or may_name_players(each)]
    groups: list[list[Profile]] = []
    # A column that repeats one of its row's names comes last, so that it cannot take the place of that name's own.
    for column in sorted(
        candidates, key=lambda each: (not classes[each].what, not each.counts, each.repeats(texts) > 0.9)
    ):
        alike = (group for group in groups if classes[column].what and classes[column] == classes[group[0]])
        drawn_on = (group for group in groups if not classes[column].what or not column.title or _is_unlabelled(column))
        if group := next(alike, None) or next((group for group in drawn_on if _draws_on(column, group)), None):
            group.append(column)
        elif column.counts or classes[column].what:
            groups.append([column])
    alone = [group[0] for group in groups if len(group) == 1 and classes[group[0]].what in ("player", "team")]
    alone.sort(key=lambda each: classes[each].is_result)
    groups += [[one, other] for one, other in combinations(alone, 2) if _are_opposed(one, other)][:1]
    pools = [_weigh_pool(draft, group, classes[group[0]].what, texts) for group in groups if len(group) > 1]
    return [pool for pool in pools if pool]


def find_sides(draft: Draft, pools: list[Pool]) -> list[Sides]:
    """Every likely way to find two sides in a row."""
    if draft["sides"] and not draft["side_a"]:
        return [Sides(draft["sides"], draft["sides"])]
    for a, b in (SIDE_FIELDS[:2], SIDE_FIELDS[2:]):
        if draft[a] and draft[b]:
            return [Sides(draft[a], draft[b], a_won=a == "winner")]
    found = [sides for pool in pools for sides in _splits(draft, pool)]
    # Those who always play in goal never appear among the strikers.
    found += [
        Sides(one.a + other.a, one.b + other.b, min(one.weight, other.weight), False, one.a_won)
        for one, other in combinations([each for each in found if len(each.a) == 1 and each.is_sure], 2)
        if one.a_won == other.a_won
        and one.marks[0] & other.marks[0]
        and one.a[0].everyone.isdisjoint(other.a[0].everyone)
    ]
    found += _in_one_cell(draft)
    texts = [each for each in draft.free(*SIDE_FIELDS) if each.kind is Kind.TEXT and may_name_players(each)]
    if not found and not pools:
        found = [_in_order(Sides([a], [b], is_sure=False)) for a, b in pairwise(texts[:4]) if not a.repeats([b])]
    if draft["side_a"] or draft["side_b"]:
        found = [each for sides in found for each in (sides, replace(sides, a=sides.b, b=sides.a)) if not each.a_won]
    return [each for each in found if draft.allows(each.fields)]


def _extend_merged_headings(columns: list[Profile], *, teams: bool) -> None:
    """An empty heading, or a bare Partner, belongs to the side on its left."""
    for left, column in pairwise(columns):
        is_merged = not column.title and column.kind is Kind.TEXT and not teams and may_name_players(column)
        if left.title and left.index == column.index - 1 and (is_merged or column.heading == ("partner", "")):
            column.marks |= left.marks
            if left.heading.kind in NAME_KINDS:
                column.heading = left.heading._replace(kind=left.heading.kind if is_merged else "partner")


def _class_of(column: Profile, texts: list[Profile]) -> Class:
    kind, label = column.heading
    if kind not in NAME_KINDS:
        return Class()
    # Numbers headed only Red may well be Red's goals, and so may any beside the sides' names.
    named = _labels_of_players(texts)
    is_beside_names = len(named) > 1 or label in named or ("" in named and label != "opponent")
    if column.share(looks_like_number) > 0.8 and (kind == "name" or is_beside_names):
        kind = "number"
    what = kind if kind in ("team", "number") else "player"
    return Class(what, is_result=label in ("winner", "loser"), is_merged=not column.title)


def _labels_of_players(texts: list[Profile]) -> list[str]:
    return [each.heading.label for each in texts if each.heading.kind in ("player", "name") and not each.spells_results]


def _are_opposed(one: Profile, other: Profile) -> bool:
    """Team and Opponent, or Winner and Opponent, are headed unlike each other."""
    labels = {one.heading.label, other.heading.label}
    is_said = "opponent" in one.marks | other.marks or labels in map(set, OPPOSITES)
    return (is_said or _draws_on(other, [one])) and one.repeats([other]) < 0.2


def _is_unlabelled(column: Profile) -> bool:
    return not column.heading.label and column.heading.kind != "team"


def may_name_players(column: Profile) -> bool:
    if column.kind is Kind.NUMBERS:
        is_whole = all(isinstance(each, int) and each >= 0 for each in column.figures)
        return is_whole and not (
            column.says(*SCORE_KINDS, "set", "aside") or column.counts_rows or names_a_decider(column.title)
        )
    is_code = column.spells_results or column.share(lambda value: HEADING_WORDS.get(plain(value)) in COLOURS) == 1
    is_code |= len(column.counts) <= 3 and column.share(lambda value: plain(value) in {*VERDICTS, *YES, *NO}) == 1
    return column.kind is Kind.EMPTY or (column.kind is Kind.TEXT and not is_code and not column.says("aside"))


def _draws_on(column: Profile, group: list[Profile]) -> bool:
    """Whether it names the players of these columns, but never one who is already in the row."""
    if not column.counts:  # Such as an eighth place that nobody has taken yet.
        return any(column.stem == each.stem != each.words for each in group)
    if column.kind is not group[0].kind:
        return False
    everyone = frozenset().union(*(each.everyone for each in group))
    # Level scores are common, but an id that meets itself is a rare slip.
    one_slip = min(0.08, 1 / len(column.cells)) * (len(group) == 1)
    enough, slips = (0.5, max(0.03, one_slip)) if column.kind is Kind.NUMBERS else (0.25, 0.15)
    recurring = share(not names.isdisjoint(everyone) for names in column.names if names)
    return recurring >= enough and column.repeats(group) <= slips


def _weigh_pool(draft: Draft, group: list[Profile], headed: str, texts: list[Profile]) -> Pool | None:
    columns = sorted(group, key=lambda each: each.index)
    recurs = any(one.recurs_in(other) >= 0.25 for one, other in pairwise(group))
    what = headed or ("player" if all(each.says("player", "name") for each in group) else "")
    # Where there are both players and teams, the teams are clubs that the players played as.
    wanted = "team" if draft.options.teams else "player"
    weight = 2 * recurs + (what in ("player", "team")) * (4 + 4 * (what == wanted)) / (1 if headed else 2)
    # Numbers that are often missing are penalties, or the points of someone who is not always there.
    if group[0].kind is Kind.NUMBERS and sum(share(each.cells) >= 0.8 for each in group) < 2:
        return None
    if group[0].kind is not Kind.NUMBERS or (headed and what != "number"):
        # Two sides that never change are more likely to be colours or ends of the table.
        return Pool(columns, weight - 2 * (not headed and len(frozenset().union(*(c.everyone for c in group))) <= 2))
    seen = Counter(value for each in group for value in each.figures)
    is_a_target = max(seen.values(), default=0) >= 0.9 * len(draft.rows) and len(group) == 2
    behaves = len(draft.rows) >= ROWS_TO_SHOW_A_HABIT and len(seen) <= seen.total() / 2 and not is_a_target
    if not headed and (not behaves or are_unrelated(group) or "" in _labels_of_players(texts)):
        return None
    return Pool(columns, weight - 3, is_sure=bool(what) or len(texts) < 2)


def are_unrelated(columns: Sequence[Profile]) -> bool:
    """Whether their headings are as unlike each other as people's names."""
    words = Counter(word for each in columns for word in {*each.words})
    are_names = all(len(each.title) > 1 and SIDE_WORDS.isdisjoint(each.words) for each in columns)
    stems = Counter(each.stem for each in columns)
    are_names &= all(each.stem == each.words or (stems[each.stem] == 1 and each.title[3:]) for each in columns)
    return are_names and max(words.values(), default=0) < len(columns) / 2 + 1


def _splits(draft: Draft, pool: Pool) -> Iterator[Sides]:
    """Part the columns by each pair of words in their headings, and by where they stand."""
    columns, half = pool.columns, len(pool.columns) // 2
    words = sorted({word for each in columns[:MAX_MARKED_COLUMNS] for word in each.marks})
    having = {word: [each for each in columns if word in each.marks] for word in words}
    groups = list(dict.fromkeys(tuple(group) for group in having.values() if len(group) <= half))
    splits = [(list(a), list(b)) for a, b in combinations(groups, 2) if len(a) == len(b) and not {*a} & {*b}]
    if len(columns) % 2 == 0:
        splits += [(columns[:half], columns[half:]), (columns[::2], columns[1::2])]
        if len(opponents := having.get("opponent", [])) == half:
            splits.append(([each for each in columns if each not in opponents], opponents))
    elif half == 1:
        splits += [([a], [b]) for a, b in combinations(columns, 2)]
    for a, b in dict.fromkeys(tuple(sorted(map(tuple, split), key=lambda side: side[0].index)) for split in splits):
        if sides := _weigh_split(draft, pool, Sides(list(a), list(b))):
            yield _in_order(sides)


def _weigh_split(draft: Draft, pool: Pool, sides: Sides) -> Sides | None:
    a, b, used = sides.a, sides.b, sides.a + sides.b
    are_partners = {all(each.says("partner") for each in side) for side in (a, b)}
    is_one_side = len({each.heading.label for each in used}) == 1 and a[0].heading.label
    names_someone_twice = len(used) > 2 and any(each.repeats(used) > 0.5 for each in used)
    if are_partners == {True, False} or is_one_side or names_someone_twice:
        return None
    is_in_blocks = a[-1].index < b[0].index
    # In Player 1, Player 2, Player 1, Player 2 the numbers are not the sides.
    strength = _strength(sides) - 3 * (not is_in_blocks and len({each.words for each in a}) < len(a))
    if not strength and is_in_blocks and len(used) == len(pool.columns) and _stand_as_sides(draft, a, b):
        strength = 3
    if len(a) > 1 and strength < 3 and share(len(x.names) == len(y.names) for x, y in sides.line_ups) < 0.8:
        return None
    # One more column of players may be the referee's, but two more may be partners, and Player 3 surely played.
    rest = [each for each in pool.columns if each not in used and each.counts and each.repeats(used) < 0.5]
    stems = {each.stem for each in used}
    if any(each.stem in stems and each.stem != each.words for each in rest):
        return None
    is_short = len(rest) > 1 or any(each.heading.kind == "partner" for each in rest)
    weight = pool.weight + 3 + strength + is_in_blocks - (6 if is_short else len(rest) / 2)
    is_clear = strength + is_in_blocks >= 4 or len(pool.columns) == 2
    is_sure = pool.is_sure and not is_short
    return replace(sides, weight=weight, is_sure=is_sure and is_clear, has_onlooker=is_sure and bool(rest))


def _stand_as_sides(draft: Draft, a: list[Profile], b: list[Profile]) -> bool:
    """As in Ada, Bo, 10, 7, Cy, Di. Without headings, nobody would write partners apart."""
    between = draft.columns[a[-1].index + 1 : b[0].index]
    is_whole = draft.columns[a[0].index : b[-1].index + 1] == a + between + b
    are_alike = len({each.heading.kind for each in a + b}) == 1
    is_parted = any(each.kind in (Kind.NUMBERS, Kind.SCORES) for each in between)
    return is_whole and are_alike and (is_parted or (len(a) > 1 and not any(each.title for each in a + b)))


def _strength(sides: Sides) -> float:
    """How clearly the headings name two sides: 7.5 for Red and Blue, 3 for any two words, and 0 for nothing."""
    one, other = sides.marks
    if len(sides.a) == 1:
        is_opposed = any({*pair} <= one | other for pair in OPPOSITES) or (one & SIDE_WORDS and other & SIDE_WORDS)
        is_alike = set(sides.a[0].words) & set(sides.b[0].words) and one and other
        return 4.5 if is_opposed or is_alike or "opponent" in one | other else 0
    if (one & SIDE_WORDS and other & SIDE_WORDS) or "opponent" in one | other or {"w", "l"} <= one | other:
        return 7.5
    if not (one and other):
        return 4.5 * (sides.initials_say_a_won or Sides(sides.b, sides.a).initials_say_a_won)
    leads = all(_begins_with(each, one) for each in sides.a) and all(_begins_with(each, other) for each in sides.b)
    return 3 + ({"a", "b"} <= one | other) + 1.5 * leads


def _begins_with(column: Profile, marks: Marks) -> bool:
    """In A1, A2, B1, B2 it is what comes first that names the side."""
    first = next((word for word in column.words if word not in NAME_KINDS), "")
    return not column.title or first in marks or FIRST_NUMBER + first in marks


def _in_order(sides: Sides) -> Sides:
    """The winner, the home side or the like is side A, wherever it stands."""
    for ordered in (sides, replace(sides, a=sides.b, b=sides.a)):
        one, other = ordered.marks
        if "winner" in one or "loser" in other or any(a in one and b in other for a, b in WON_AND_LOST):
            return replace(ordered, a_won=True, weight=ordered.weight - 0.5)
    one, other = sides.marks
    if "opponent" in one | other:
        return sides if "opponent" in other else replace(sides, a=sides.b, b=sides.a)
    for first, second in OPPOSITES:
        if first in one and second in other:
            break
        if first in other and second in one:
            return replace(sides, a=sides.b, b=sides.a)
    return sides


def _in_one_cell(draft: Draft) -> Iterator[Sides]:
    for column in draft.free():
        if column.kind is Kind.TEXT and column.holds(two_sides_in):
            halves = [pair for value in column.counts if (pair := two_sides_in(value))]
            recurs = not {a for a, _b in halves}.isdisjoint(b for _a, b in halves)
            is_headed = column.heading.kind in ("sides", "match", *NAME_KINDS)
            if is_headed or recurs or column.holds(VERSUS.search):
                yield Sides([column], [column], 5 + 2 * is_headed)


def _line_up(cells: Sequence[str]) -> LineUp:
    names = tuple(cell for cell in cells if cell.lower() not in NOBODY)
    return LineUp(names, "+".join(part.strip() for name in names for part in ANY_SEPARATOR.split(name_key(name))))
