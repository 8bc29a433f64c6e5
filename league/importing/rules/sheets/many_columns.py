"""The layouts that can hold any number of sides: columns in finishing order, or a column for each player."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count, groupby, pairwise
from statistics import median

from league.core.rules.names import name_key
from league.importing.rules.sheets.draft import Draft, FieldMap, Kind, Profile, Reading, indexes, share
from league.importing.rules.sheets.errors import printable
from league.importing.rules.sheets.headings import SCORE_KINDS
from league.importing.rules.sheets.row_columns import matches_in, places_in, rows_of_players, rows_of_sides
from league.importing.rules.sheets.scores import read_place
from league.importing.rules.sheets.side_columns import Pool, are_unrelated
from league.importing.rules.sheets.vocabulary import HEADING_WORDS, TALLIES, TOTALS, WHOLE_HEADINGS, plain
from ratings.events import Score
from ratings.translation import gettext as _

MANY_FIELDS = ("ranking", "entrants", "points", "player")
CERTAIN = 14
"""More weight than any way to part the same columns into two sides."""
EXPORTED = {
    "entrants": "side_..?",
    "entrant_scores": "score_..?",
    "place": "place_..?",
    "winner": "winner",
    "sets": "score",
}
"""The headings of the site's own export, which go on from side_b to side_c, score_c and place_c."""


def find_many(draft: Draft, pools: list[Pool]) -> Iterator[Reading]:
    if given := draft["ranking"] or draft["entrants"]:
        yield from _side_by_side(draft, Pool(given, 0))
    elif draft["points"]:
        yield _column_each(draft["points"], is_sure=True)
    elif draft["player"] or draft["match"]:
        yield from rows_of_players(draft)
    elif exported := _exported(draft):
        yield Reading(exported, math.inf, lambda row: "")
    else:
        lists = [
            each for each in draft.free() if each.kind is Kind.TEXT and share(len(n) > 2 for n in each.names) > 0.3
        ]
        for pool in pools or [Pool([each], 3) for each in lists if len(each.everyone) < sum(map(len, each.names))]:
            yield from _side_by_side(draft, pool)
            yield from rows_of_sides(draft, pool)
        yield from rows_of_players(draft, [each for pool in pools if pool.weight > 0 for each in pool.columns])
        if not any(pool.weight > 0 for pool in pools):
            yield from _columns_of_players(draft)


def scores_by_match(draft: Draft) -> list[list[tuple[Score | None, int | None]]]:
    """Each side's score and place in the matches of the sample, once the draft has its fields."""
    rows = range(len(draft.rows))
    if draft["player"]:
        scores, said = draft["team_score"][0].numbers, draft["place"] or draft["winner"]
        places = places_in(said[0], draft["player"][0], is_verdict=not draft["place"]) if said else [None] * len(rows)
        return [[(scores[row], places[row]) for row in group] for group in matches_in(draft, draft["match"])]
    headed, entrants, given, winner = (draft[field] for field in ("points", "entrants", "place", "winner"))

    def places_at(row: int) -> Iterable[int | None]:
        if given or draft["ranking"]:
            return [read_place(each.cells[row]) for each in given] or count(1)
        names = [each.title for each in headed] or [each.cells[row] for each in entrants]
        return [1 + (name_key(name) not in winner[0].names[row]) if winner else None for name in names]

    columns = headed or draft["entrant_scores"]
    return [list(zip((each.numbers[row] for each in columns), places_at(row), strict=False)) for row in rows]


def _exported(draft: Draft) -> FieldMap:
    found = {
        field: [each.index for each in draft.free() if re.fullmatch(name, each.title)]
        for field, name in EXPORTED.items()
    }
    return {field: each for field, each in found.items() if each} if found["entrants"][2:] and found["place"] else {}


def _side_by_side(draft: Draft, pool: Pool) -> Iterator[Reading]:
    """A row is a match, and each of these columns has one side of it."""
    is_given = bool(draft["ranking"] or draft["entrants"])
    if not is_given and (reading := _winner_and_losers(pool)):
        yield reading
    if len(pool.columns) == 2 and not is_given:
        return
    others = [each for each in draft.free() if each not in pool.columns]
    numbers, is_clear = _numbers_of_each(pool.columns, others)
    numbers = {field: columns for field, columns in numbers.items() if field not in draft.fields}
    winners = [each for each in others if each.kind is pool.columns[0].kind and each.repeats(pool.columns) > 0.8]
    if not draft["entrants"]:
        yield (ranking := _in_finishing_order(draft, pool, numbers.get("entrant_scores", []), winners))
        placed = [each for each in pool.columns if each.says("place", "winner")]
        if not ranking.is_sure and 2 < len(placed) < len(pool.columns):
            without = _in_finishing_order(draft, Pool(placed, pool.weight), [], winners)
            yield without._replace(weight=pool.weight + 1, is_sure=False)
    result = dict(numbers)
    called_so = draft["winner"] or [each for each in winners if each.says("winner")]
    if (called_so or (winners and not numbers)) and "winner" not in draft.fields:
        result["winner"] = (called_so or winners)[:1]
    if not draft["ranking"] and (result or draft["winner"] or draft["place"] or draft["entrant_scores"]):
        # If there are only ever two different scores, the players may be two teams.
        rows = zip(*(each.cells for each in next(iter(numbers.values()), [])), strict=True)
        are_teams = len(pool.columns) % 2 == 0 and share(len({*row}) <= 2 for row in rows) > 0.8
        is_sure = is_given or (pool.is_sure and not are_teams and (bool(called_so) or is_clear))
        fields = {field: indexes(columns) for field, columns in {"entrants": pool.columns, **result}.items()}
        tell = _listing(_("Each played for themselves: %(names)s"), pool.columns)
        yield Reading(fields, pool.weight + 4 + 2 * bool(numbers), tell, is_sure)


def _numbers_of_each(names: list[Profile], others: list[Profile]) -> tuple[dict[str, list[Profile]], bool]:
    """The columns of scores and of places that go with columns of names, and whether no others could."""
    families, seats = defaultdict(list), {word for each in names for word in each.words}
    for each in others:
        if each.may_be_a_score or each.says("place") or not each.counts:
            families[tuple(word for word in each.stem if len(word) > 1 and word not in seats)].append(each)
    fitting = [family for family in families.values() if len(names) > 1 and _go_with(family, names)]
    found: dict[str, list[Profile]] = {}
    for family in sorted(fitting, key=lambda each: not each[0].says(*SCORE_KINDS)):
        is_place = family[0].says("place") and not family[0].says(*SCORE_KINDS)
        found.setdefault("place" if is_place else "entrant_scores", family)
    return found, 0 < len(found) == len(fitting)


def _in_finishing_order(draft: Draft, pool: Pool, scores: list[Profile], winners: list[Profile]) -> Reading:
    """Position 1 to 4 may also be places at the table, if anything else says who won."""
    columns = pool.columns
    rest = [each for each in draft.free() if each not in columns + scores]
    has_a_score = any(each.kind is Kind.SCORES and each.says(*SCORE_KINDS, "result") for each in rest)
    has_a_score |= sum(each.kind is Kind.NUMBERS and each.says(*SCORE_KINDS) for each in rest) > 1
    rises = [
        a < b for x, y in pairwise(scores) for a, b in zip(x.numbers, y.numbers, strict=True) if a and b and a != b
    ]
    has_a_winner = any(each.says("winner") and each.repeats(columns[:1]) < 0.9 for each in [*winners, *rest])
    by_heading = _by_headings(columns)
    # The winner may be called anything, but whoever follows the last place may be the dealer.
    is_ranked = len(by_heading) > 1 and all(each.says("place") for each in by_heading[len(columns) // 2 :])
    # Three or five cannot be two teams, so P1 to P5 are places if the row has nothing else to go by.
    is_odd = share(sum(map(bool, row)) % 2 for row in zip(*(each.names for each in columns), strict=True)) > 0.2
    is_bare = not (winners or scores or any(each.may_be_a_score or each.spells_results for each in rest))
    is_bare &= all(each.kind is not Kind.SCORES for each in rest)
    is_ranked |= is_odd and is_bare and len(columns) > 2 and all(map(_ordinal, columns))
    is_ranked &= bool(by_heading) and not (has_a_score or has_a_winner or 0.1 < share(rises) < 0.9)
    order = by_heading if is_ranked and not draft["ranking"] else columns
    fields = {"ranking": indexes(order)}
    if is_ranked and scores and order == columns:
        fields["entrant_scores"] = indexes(scores)
    tell = _listing(_("They finished in this order: %(names)s"), order)
    return Reading(fields, pool.weight + CERTAIN * is_ranked, tell, is_ranked or bool(draft["ranking"]))


def _listing(sentence: str, columns: list[Profile]) -> Callable[[int], str]:
    return lambda row: sentence % {"names": printable(", ".join(filter(None, (each.cells[row] for each in columns))))}


def _winner_and_losers(pool: Pool) -> Reading | None:
    """One winner, and everyone else in several columns or in one list. A + makes them a team."""
    winner, *losers = pool.columns
    counts = [sum(len(each.names[row]) for each in losers) for row in range(len(winner.names))]
    are_alike = len({each.stem for each in losers}) == 1 and not any(each.says("place", "winner") for each in losers)
    is_alone = share(len(names) == 1 and count > 1 for names, count in zip(winner.names, counts, strict=True)) > 0.5
    if not (winner.says("winner") and are_alike and is_alone) or any(
        each.share(lambda cell: "+" in cell) for each in losers
    ):
        return None
    fields = {"entrants": indexes(pool.columns if losers[1:] else losers), "winner": [winner.index]}
    return Reading(fields, pool.weight + CERTAIN, _listing(_("%(names)s beat all the others"), [winner]))


def _go_with(numbers: list[Profile], names: list[Profile]) -> bool:
    """Whether each name has a number of its own."""
    if len(numbers) != len(names) or not numbers[0].counts:
        return False
    cells = (zip(a.cells, b.names, strict=True) for a, b in zip(numbers, names, strict=True))
    return share(bool(number) == bool(name) for column in cells for number, name in column) > 0.8


def _by_headings(columns: list[Profile]) -> list[Profile]:
    """From first to last, if that is clear. A heading without a number has the place that the others leave it."""
    for order in (columns, columns[::-1]):
        if all(_ordinal(each) in (0, place) for place, each in enumerate(order, 1)) and any(map(_ordinal, order)):
            return order
    # Gold attack and Gold defence are a side.
    places = {math.inf if "last" in each.marks else _ordinal(each): each for each in columns}
    return [places[each] for each in sorted(places)] if len(places) == len(columns) and all(places) else []


def _ordinal(column: Profile) -> int:
    return next((int(word) for word in column.words if word.isdecimal()), int(column.says("winner")))


def _columns_of_players(draft: Draft) -> Iterator[Reading]:
    """Numbers under headings that mean nothing else are the scores of the players whom the headings name."""
    free = draft.free()
    runs = [list(run) for is_run, run in groupby(free, _may_be_a_player) if is_run]
    found = [each for run in runs if len(run) > 1 for each in run]
    if sum(bool(each.figures) or each.spells_results for each in found) < 2:
        return
    # Someone among them may be called Blue or Gol.
    columns = [
        each for each in free if each in found or (_has_gaps(each) and found[0].index < each.index < found[-1].index)
    ]
    # The length of a game is always there too, but is unlike the scores.
    for end in [each for each in (columns[0], columns[-1]) if all(each.cells) and columns[2:] and draft.rows[2:]]:
        rest = [number for each in columns if each is not end for number in each.figures]
        if rest and not min(rest) <= median(end.figures or rest) <= max(rest):
            columns.remove(end)
    titles, texts = {name_key(each.title) for each in columns}, [each for each in free if each.kind is Kind.TEXT]
    is_cross_table = any(len(each.everyone & titles) > 1 and max(each.counts.values()) == 1 for each in texts)
    rows = range(len(draft.rows))
    if is_cross_table or share(sum(each.cells[row] in each.counts for each in columns) > 1 for row in rows) <= 0.5:
        return
    is_sure = are_unrelated(columns) and (
        sum(map(_has_gaps, columns)) > 1 or sum(not (each.says("winner") or each in columns) for each in texts) < 2
    )
    reading = _column_each(columns, is_sure=is_sure and all(each in columns for each in filter(_has_gaps, free)))
    winners = [each for each in texts if each.says("winner", "won") and not each.everyone.isdisjoint(titles)]
    yield reading._replace(fields={**reading.fields, "winner": indexes(winners[:1])}) if winners else reading


def _may_be_a_player(column: Profile) -> bool:
    word = plain(column.title)
    is_a_word = len(word) > 1 and any(word in each for each in (HEADING_WORDS, WHOLE_HEADINGS, TALLIES, TOTALS))
    is_name = any(map(str.isalpha, word)) and not is_a_word and not column.says(*SCORE_KINDS, "aside")
    return is_name and (column.may_be_a_score or column.spells_results or _has_gaps(column) or not column.counts)


def _has_gaps(column: Profile) -> bool:
    return (column.kind is Kind.NUMBERS and None in column.numbers) or (column.spells_results and not all(column.cells))


def _column_each(columns: list[Profile], *, is_sure: bool) -> Reading:
    def tell(row: int) -> str:
        scores = ", ".join(f"{each.title} {each.cells[row]}" for each in columns if each.cells[row])
        return _("Each column is a player: %(scores)s") % {"scores": printable(scores)}

    are_places = any(each.spells_results for each in columns)
    return Reading(dict.fromkeys(["points"] + ["place"] * are_places, indexes(columns)), 3 * is_sure, tell, is_sure)
