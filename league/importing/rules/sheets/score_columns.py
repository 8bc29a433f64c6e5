"""Which columns hold the score of two sides: numbers that pair up, or cells such as 3-1, alone or as sets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, groupby, pairwise

from league.importing.rules.sheets.draft import ROWS_TO_SHOW_A_HABIT, Draft, FieldMap, Kind, Profile, indexes, share
from league.importing.rules.sheets.headings import OPPOSITES, REMARK, SCORE_KINDS, contrast, names_a_decider, order_of
from league.importing.rules.sheets.scores import SAID_FIRST, TIME_OF_DAY, WALKED_OVER, figures_in, looks_like_number
from league.importing.rules.sheets.sheet import Winner
from league.importing.rules.sheets.side_columns import Sides
from league.importing.rules.sheets.vocabulary import SEATS, plain
from league.importing.rules.sheets.winners import looks_like_verdict
from ratings.events import Score

# Headings that are known outweigh any that are not. Points may well be league points.
PAIR_WEIGHTS = {"score": 28, "sets": 26, "points": 14, "name": 12, "set": 10}
CELL_WEIGHTS = {"score": 24, "sets": 22, "points": 20, "result": 18, "set": 16}
KNOWN = 10
MAX_PAIRED_COLUMNS = 100

Figures = list[tuple[Score, Score]]


@dataclass(frozen=True)
class Scores:
    """A column for each side, or only `a` if a cell holds both scores. Several of each are sets."""

    a: list[Profile]
    b: list[Profile]
    weight: float = 0
    is_sure: bool = True
    is_linked: bool = False
    """Whether the headings say whose score each is."""
    are_added: bool = False
    """Whether each column has one partner's goals."""
    seat: Profile | None = None
    """Side A's colour or venue, if White's or the home side's score is always first."""

    @property
    def fields(self) -> FieldMap:
        if self.b:
            return {"score_a": indexes(self.a), "score_b": indexes(self.b)}
        return {"score": indexes(self.a)} | ({"seat": [self.seat.index]} if self.seat else {})

    @property
    def columns(self) -> list[Profile]:
        return [each for pair in zip(self.a, self.b, strict=True) for each in pair] if self.b else self.a

    @cached_property
    def figures(self) -> list[Figures]:
        """For each row of the sample."""
        if self.b:
            sets = [zip(a.numbers, b.numbers, strict=True) for a, b in zip(self.a, self.b, strict=True)]
            pairs = [[(a, b) for a, b in row if a is not None and b is not None] for row in zip(*sets, strict=True)]
            if self.are_added:
                return [[(sum(a for a, _b in row), sum(b for _a, b in row))] if row else [] for row in pairs]
            return pairs
        rows = zip(*(each.cells for each in self.a), strict=True)
        return [[pair for cell in row for pair in figures_in(cell)] for row in rows]

    @cached_property
    def leaders(self) -> list[Winner | None]:
        """Who has the higher score in each row."""
        leads = [sum((a > b) - (b > a) for a, b in row) if row else None for row in self.figures]
        if self.seat:
            seats = map(SEATS.get, map(plain, self.seat.cells))
            leads = [-lead if lead and seat == "b" else lead for lead, seat in zip(leads, seats, strict=True)]
        return [None if lead is None else Winner.by_places(0, lead) for lead in leads]

    @cached_property
    def is_a_race(self) -> bool:
        """Whether one side mostly stops at one number, as in a game to 10. Places such as 1 and 2 do not count."""
        pairs = [pair for row in self.figures for pair in row if any(pair)]
        if len(pairs) < 3 or share(a == b for a, b in pairs) > 0.05:
            return False
        ((target, count),) = Counter(map(max, pairs)).most_common(1)
        lows = set(map(min, pairs))
        return count >= len(pairs) / 2 and min(map(max, pairs)) >= target / 2 and (0 in lows or target > 4)

    @property
    def are_level_sets(self) -> bool:
        return len(self.a) > 1 and Winner.DRAW in self.leaders

    @property
    def are_goals(self) -> bool:
        """Whether they start from nothing. If one side always has nothing, they may be what was left, as in darts."""
        pairs = [pair for row in self.figures for pair in row]
        lows, highs = set(map(min, pairs)), set(map(max, pairs))
        share_out_boards = len(set(map(sum, pairs))) == 1 and any(low % 1 for low in lows)
        return self.is_a_race or share_out_boards or (min(lows, default=1) == 0 and (len(lows) > 1 or len(highs) == 1))


def find_scores(draft: Draft, sides: Sides, taken: Sequence[Profile]) -> list[Scores]:
    """Every likely score, the likeliest first."""
    if draft["score_a"] and len(draft["score_a"]) == len(draft["score_b"]):
        are_added = follow_partners(indexes(draft["score_a"] + draft["score_b"]), indexes(sides.a + sides.b))
        return [Scores(draft["score_a"], draft["score_b"], KNOWN, is_linked=True, are_added=are_added)]
    if draft["score"]:
        return _with_seats(draft, sides, [Scores(draft["score"], [], KNOWN)])
    columns = [
        each
        for each in draft.free("score_a", "score_b")
        if each not in (*sides.a, *sides.b, *taken)
        and each.heading.kind != "half_time"
        and not names_a_decider(REMARK.sub("", each.title))
    ]
    # Partners may each have a copy of their side's score.
    copies = [each for left, each in pairwise(columns) if left.cells == each.cells and len(each.counts) > 2]
    columns = [each for each in columns if each not in copies or len(sides.a) == 1]
    found = _of_partners(draft, sides)
    columns = [each for each in columns if not (found and each in found[0].columns)]
    found += [*_with_sets(_pairs(columns, sides)), *_with_seats(draft, sides, [*_with_sets(_cells(columns))])]
    # A column that is mostly empty may hold penalties, and sets that leave matches level may lack the decider.
    filled = [sum(map(bool, each.figures)) for each in found]
    found = [
        replace(
            each, weight=each.weight + 2 * each.is_a_race - 5 * (count < max(filled) * 0.7) - 2 * each.are_level_sets
        )
        if each.weight < KNOWN
        else each
        for each, count in zip(found, filled, strict=True)
    ]
    return sorted((each for each in found if draft.allows(each.fields)), key=lambda each: -each.weight)


def follow_partners(scores: Sequence[int], names: Sequence[int]) -> bool:
    """Whether each player has a score beside them. Partners' scores are added up, and are not sets."""
    return len(names) > 2 and [*scores] == [index + 1 for index in names]


def _of_partners(draft: Draft, sides: Sides) -> list[Scores]:
    goals = {each.index: each for each in draft.free() if each.says("score") and each.kind is Kind.NUMBERS}
    a, b = ([goals[each.index + 1] for each in side if each.index + 1 in goals] for side in (sides.a, sides.b))
    are_added = sides.is_sure and follow_partners(indexes(a + b), indexes(sides.a + sides.b))
    return [Scores(a, b, KNOWN - 1, is_linked=True, are_added=True)] if are_added and a[0].cells != a[1].cells else []


def _with_seats(draft: Draft, sides: Sides, found: list[Scores]) -> list[Scores]:
    """In a player's own log, 1-0 may be their win or White's. W 1-0 leaves no doubt."""
    if "seat" in draft.fields:
        return [replace(each, seat=next(iter(draft["seat"]), None)) for each in found]
    others = [each for each in draft.free() if each not in sides.a + sides.b and each.heading.kind != "result"]
    is_own_log = "opponent" in sides.marks[1]
    seats = [each for each in others if is_own_log and {SEATS.get(plain(cell)) for cell in each.counts} == {"a", "b"}]
    bare = [each for each in found if not each.a[0].holds(SAID_FIRST.fullmatch)]
    return found + [replace(each, seat=seat) for each in bare for seat in seats[:1]]


def _cells(columns: list[Profile]) -> list[Scores]:
    found = []
    for each in columns:
        kind, label = each.heading
        kind = "set" if kind == "score" and label.isdigit() else "" if label else kind
        is_a_time = each.share(TIME_OF_DAY.fullmatch) >= (0.5 if kind == "time" else 1)
        if each.kind is Kind.SCORES and (kind in CELL_WEIGHTS or not is_a_time):
            found.append(Scores([each], [], CELL_WEIGHTS.get(kind, 3 + 2 * each.says(*SCORE_KINDS, "result"))))
        elif kind == "set" and not (label.isalpha() or each.kind is Kind.NUMBERS or each.spells_results):
            found.append(Scores([each], [], CELL_WEIGHTS[kind]))
        # A column that is called a score is not passed over because its values are wrong.
        elif kind in ("score", "result") and each.holds(_is_damaged_score):
            found.append(Scores([each], [], KNOWN + 1))
    return found


def _is_damaged_score(value: str) -> bool:
    is_figure = (
        value[0].isdigit() and not looks_like_verdict(value) and not (looks_like_number(value) and len(value) < 5)
    )
    return is_figure or bool(WALKED_OVER.search(value))


def _pairs(columns: list[Profile], sides: Sides) -> list[Scores]:
    """Each column is paired with its likeliest partner, or with two if they are equally likely."""
    merged = {each.index + 1 for each in columns if each.heading.kind in (*SCORE_KINDS, "set")}
    numeric = [
        each
        for each in columns
        if each.may_be_a_score
        or (each.kind is Kind.EMPTY and (each.stem != each.words or (not each.title and each.index in merged)))
    ][:MAX_PAIRED_COLUMNS]
    found = [
        paired
        for (first, one), (second, other) in combinations(enumerate(numeric), 2)
        if (paired := _pair(one, other, sides, are_neighbours=second == first + 1, are_alone=len(numeric) == 2))
    ]
    best: dict[Profile, float] = {}
    kept = []
    for closeness, pair in sorted(found, key=lambda each: -each[0]):
        if all(best.get(each, closeness) == closeness for each in pair.columns):
            best |= dict.fromkeys(pair.columns, closeness)
            kept.append(pair)
    return sorted(kept, key=lambda each: min(indexes(each.columns)))


def _pair(
    one: Profile, other: Profile, sides: Sides, *, are_neighbours: bool, are_alone: bool
) -> tuple[float, Scores] | None:
    """Two columns as the sides' scores, and how well they go together."""
    kinds = {each.heading.kind for each in (one, other) if each.title}
    kinds -= {"name"} if len(kinds) > 1 else set()  # For and Against.
    kind = kinds.pop() if len(kinds) == 1 else ""
    is_merged = bool(one.title) and not other.title and other.index == one.index + 1
    differences = sum(a != b for a, b in zip(one.words, other.words, strict=False))
    is_twin = len(one.words) == len(other.words) and differences <= 1
    is_twin |= kind in SCORE_KINDS or {*one.words} ^ {*other.words} == {"opponent"}
    if not (is_twin or are_neighbours):
        return None
    marks = contrast([one.marks], [other.marks])
    link = order_of(marks, sides.marks) if is_twin else 0
    opposites = [*OPPOSITES, ("winner", "loser"), ("", "opponent")]
    order = link or next(filter(None, (order_of(marks, ({a}, {b}), exactly=True) for a, b in opposites)), 0)
    order *= is_twin
    is_alike = is_twin and bool(order or {*one.words} & {*other.words})
    # Each side's name may be followed by the same run of headings.
    is_repeated = bool(one.title) and one.words == other.words
    is_repeated &= other.index - one.index == abs(sides.b[0].index - sides.a[0].index) > 1
    are_neighbours |= is_repeated
    if not (is_alike or are_neighbours) or (one.words == other.words and not are_neighbours):
        return None
    # Set 1 and Set 2 are not two sides, though Score 1 and Score 2 are, and G1 and G2 if there is nothing else.
    are_goals = are_alone and len(one.title) == 2 and one.kind is other.kind is Kind.NUMBERS
    if kind == "set" and not (is_merged or are_goals or one.words == other.words or one.heading != other.heading):
        return None
    a, b = (other, one) if (order < 0 if order else sides.is_b_first) else (one, other)
    pair = Scores([a], [b], is_linked=bool(link))
    is_known = kind in PAIR_WEIGHTS and (link or kind != "name") and (order or is_merged or one.words == other.words)
    if is_known and not (is_merged and kind != "set" and other.kind is not Kind.NUMBERS):
        return KNOWN + abs(link) + are_neighbours / 2, replace(pair, weight=PAIR_WEIGHTS[kind])
    rows = [row[0] for row in pair.figures if row]
    # Both are filled in the same rows, and one is not what the other lost, as with ratings.
    if len(rows) < 0.8 * max(len(one.figures), len(other.figures)) or (rows and all(a == -b for a, b in rows)):
        return None
    is_called_so = one.says(*SCORE_KINDS) and (other.says(*SCORE_KINDS) or is_merged)
    weight = 1 + is_alike + bool(link) + 2 * is_called_so
    is_sure = is_alike or pair.is_a_race or is_merged or not (one.title or other.title)
    if not (rows or link):
        return None
    closeness = weight + abs(link) / 10 + 4 * (pair.is_a_race + is_repeated) + are_neighbours / 2
    return closeness, replace(pair, weight=weight, is_sure=is_sure)


def _with_sets(units: list[Scores]) -> Iterator[Scores]:
    """Join the scores that are sets of one match: those that are headed so, or that are all played to one number."""
    named = [each for each in units if each.weight == (PAIR_WEIGHTS if each.b else CELL_WEIGHTS)["set"]]
    if named and any(each.a[0].counts or each.a[0].heading.kind == "set" for each in named):
        yield _joined(named, named[0].weight)
    yield from (each for each in units if each.weight >= KNOWN and each not in named)
    unknown = [each for each in units if each.weight < KNOWN]
    for _stem, alike in groupby(unknown, lambda each: each.a[0].stem):
        run = list(alike)
        sets = _joined(run, run[0].weight + 2)
        are_apart = len({*sets.columns}) == len(sets.columns)
        if len(run) > 1 and are_apart and (sets.is_a_race or sets.a[0].title):
            yield replace(sets, is_sure=sets.is_a_race and all(map(_may_be_a_set, run)))
        else:
            yield from (each for each in run if any(each.figures))
    # First, Second and Third have nothing in common but their values.
    races = [each for each in unknown if any(each.figures) and _may_be_a_set(each)]
    if len({each.a[0].stem for each in races}) > 1 and (sets := _joined(races, races[0].weight + 2)).is_a_race:
        yield replace(sets, is_sure=len({*sets.columns}) == len(sets.columns))


def _may_be_a_set(scores: Scores) -> bool:
    """A fifth set may have been played too seldom to tell."""
    return scores.is_a_race or sum(map(bool, scores.figures)) < ROWS_TO_SHOW_A_HABIT


def _joined(units: list[Scores], weight: float) -> Scores:
    a, b = [each.a[0] for each in units], [column for each in units for column in each.b]
    return Scores(a, b, weight, is_linked=units[0].is_linked)
