"""The layouts that can hold any number of sides: columns in finishing order, a column or a row for each player."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, permutations
from operator import eq
from statistics import median

from league.core.rules.names import name_key
from league.importing.rules.sheets.draft import Draft, FieldMap, Kind, Profile, Reading, indexes, share
from league.importing.rules.sheets.duels import NO_RESULT
from league.importing.rules.sheets.errors import printable
from league.importing.rules.sheets.headings import SCORE_KINDS
from league.importing.rules.sheets.player_rows import OF_THE_ROWS_SIDE
from league.importing.rules.sheets.scores import read_place
from league.importing.rules.sheets.side_columns import Pool
from league.importing.rules.sheets.vocabulary import HEADING_WORDS, TALLIES, TOTALS, WHOLE_HEADINGS, plain
from ratings.events import Score, places_from_scores
from ratings.translation import gettext as _

MANY_FIELDS = ("ranking", "entrants", "points", "player")
MAX_KEYS = 12
EXPORTED = 100

Groups = list[list[int]]
"""The rows of the sample that make up each match."""


def find_many(draft: Draft, pools: list[Pool]) -> Iterator[Reading]:
    if given := draft["ranking"] or draft["entrants"]:
        yield from _side_by_side(draft, Pool(given, 0))
    elif draft["points"]:
        yield _column_each(draft, draft["points"], is_sure=True)
    elif draft["player"] or draft["match"]:
        yield from _row_each(draft)
    elif exported := _exported(draft):
        yield Reading(exported, EXPORTED, lambda row: "")
    else:
        lists = [
            each for each in draft.free() if each.kind is Kind.TEXT and share(len(n) > 2 for n in each.names) > 0.3
        ]
        for pool in pools or [Pool([each], 3) for each in lists if len(each.everyone) < sum(map(len, each.names))]:
            yield from _side_by_side(draft, pool)
        yield from _row_each(draft, [each for pool in pools if pool.weight > 0 for each in pool.columns])
        if not any(pool.weight > 0 for pool in pools):
            yield from _columns_of_players(draft)


def scores_by_match(draft: Draft) -> list[list[tuple[Score, int | None]]]:
    """Each side's score and place in the matches of the sample, once the draft has its fields."""
    if draft["player"]:
        scores, places = draft["team_score"][0].numbers, _places_in_rows(draft)
        rows = [[(scores[row], places[row]) for row in group] for group in _groups(draft, draft["match"])]
    else:
        columns, rows = draft["points"] or draft["entrant_scores"], []
        for row in range(len(draft.rows)):
            names = [each.title for each in draft["points"]] or [each.cells[row] for each in draft["entrants"]]
            won = [each.names[row] for each in draft["winner"]]
            known = [read_place(each.cells[row]) for each in draft["place"]]
            known = known or [1 + (name_key(name) not in won[0]) if won and won[0] else None for name in names]
            rows.append([(each.numbers[row], place) for each, place in zip(columns, known, strict=False)])
    return [[(score, place) for score, place in sides if score is not None] for sides in rows]


def look_like_places(matches: Sequence[Sequence[Score | None]]) -> bool:
    filled = [[each for each in match if each is not None] for match in matches]
    return share(min(match) == 1 and max(match) <= len(match) for match in filled if len(match) > 1) >= 0.9


def _exported(draft: Draft) -> FieldMap:
    """The site's own export goes on from side_b to side_c, score_c and place_c."""
    headings = {
        "entrants": "side_..?",
        "entrant_scores": "score_..?",
        "place": "place_..?",
        "winner": "winner",
        "sets": "score",
    }
    found = {
        field: indexes(each for each in draft.free() if re.fullmatch(name, each.title))
        for field, name in headings.items()
    }
    return {field: each for field, each in found.items() if each} if found["entrants"][2:] and found["place"] else {}


def _side_by_side(draft: Draft, pool: Pool) -> Iterator[Reading]:
    """A row is a match, and each of these columns has one side of it."""
    columns, names = pool.columns, indexes(pool.columns)
    is_given = bool(draft["ranking"] or draft["entrants"])
    is_ranked = any(each.says("place") for each in columns) and all(
        each.says("place", "winner", "2") for each in columns[1:]
    )
    if len(columns) == 2 and not (is_given or is_ranked):
        return
    result: dict[str, Sequence[int]] = {}
    others = [each for each in draft.free() if each not in columns]
    numeric = [each for each in others if each.may_be_a_score or each.says("place") or not each.counts]
    families = defaultdict(list)
    for each in numeric:
        families[tuple(word for word in each.stem if len(word) > 1)].append(each)
    fitting = [family for family in families.values() if len(columns) > 1 and _go_with(family, columns)]
    for family in sorted(fitting, key=lambda each: not each[0].says(*SCORE_KINDS)):
        field = "place" if family[0].says("place") and not family[0].says(*SCORE_KINDS) else "entrant_scores"
        if field not in draft.fields:
            result.setdefault(field, indexes(family))
    winners = [each for each in others if each.kind is columns[0].kind and each.repeats(columns) > 0.8]
    winners.sort(key=lambda each: not each.says("winner"))
    is_called_so = any(each.says("winner") for each in winners)
    if winners and (is_called_so or not result) and "winner" not in draft.fields:
        result["winner"] = indexes(winners[:1])

    def tell(sentence: str) -> Callable[[int], str]:
        return lambda row: (
            sentence % {"names": printable(", ".join(filter(None, (each.cells[row] for each in columns))))}
        )

    if draft["ranking"] or not draft["entrants"]:
        order = sorted(columns, key=_ordinal) if is_ranked and not is_given else columns
        fields = {"ranking": indexes(order)}
        if is_ranked and order == columns and "entrant_scores" in result:
            fields["entrant_scores"] = list(result["entrant_scores"])
        weight = pool.weight + (14 if is_ranked else 4 + NO_RESULT)
        yield Reading(fields, weight, tell(_("They finished in this order: %(names)s")), is_given or is_ranked)
    if not draft["ranking"] and (result or any(draft[field] for field in ("winner", "place", "entrant_scores"))):
        scores = [draft.columns[index].cells for index in result.get("entrant_scores", result.get("place", ()))]
        are_teams = share(len({*row}) <= 2 for row in zip(*scores, strict=True)) > 0.8 and len(columns) % 2 == 0
        is_plain = is_called_so or bool(draft["winner"])
        is_sure = is_given or (pool.is_sure and not are_teams and (is_plain or 0 < len(fitting) == len(result)))
        sentence = _("Each played for themselves: %(names)s")
        yield Reading({"entrants": names, **result}, pool.weight + 4 + 2 * bool(scores), tell(sentence), is_sure)


def _go_with(numbers: list[Profile], names: list[Profile]) -> bool:
    """Whether each name has a number of its own."""
    if len(numbers) != len(names) or not numbers[0].counts:
        return False
    cells = (zip(a.cells, b.names, strict=True) for a, b in zip(numbers, names, strict=True))
    return share(bool(number) == bool(name) for column in cells for number, name in column) > 0.8


def _ordinal(column: Profile) -> int:
    return next((int(word) for word in column.words if word.isdecimal()), 0 if column.says("winner") else 999)


def _columns_of_players(draft: Draft) -> Iterator[Reading]:
    """Numbers under headings that mean nothing else are the scores of the players whom the headings name."""

    def may_be_a_player(column: Profile) -> bool:
        word = plain(column.title)
        is_a_word = word in {*HEADING_WORDS, *WHOLE_HEADINGS, *TALLIES, *TOTALS} and len(word) > 1
        is_name = any(map(str.isalpha, word)) and not is_a_word and not column.says(*SCORE_KINDS, "aside")
        has_gaps = column.kind is Kind.NUMBERS and not all(column.cells)
        return is_name and (column.may_be_a_score or has_gaps or not column.counts)

    runs = [list(run) for is_run, run in groupby(draft.free(), may_be_a_player) if is_run]
    columns = [each for run in runs if len(run) > 1 for each in run]
    # Someone among them may be called Blue or Gol.
    between = [each for each in draft.free() if columns and columns[0].index <= each.index <= columns[-1].index]
    columns = [each for each in between if each in columns or (each.kind is Kind.NUMBERS and not all(each.cells))]
    figures = sorted(number for each in columns for number in each.figures)
    if len([each for each in columns if each.figures]) < 2:
        return
    # Such as the length of a game: it is always there, and unlike the scores.
    ends = [each for each in (columns[0], columns[-1]) if all(each.cells) and len(columns) > 2 and len(draft.rows) > 2]
    for end in ends:
        rest = [number for each in columns if each is not end for number in each.figures]
        if rest and not min(rest) <= median(end.figures or rest) <= max(rest):
            columns.remove(end)
    # In a cross table the same names run down the side.
    titles = {name_key(each.title) for each in columns}
    texts = [each for each in draft.free() if each.kind is Kind.TEXT]
    is_cross = any(len(each.everyone & titles) > 1 and max(each.counts.values()) == 1 for each in texts)
    is_filled = share(sum(each.numbers[row] is not None for each in columns) > 1 for row in range(len(draft.rows)))
    if figures and not is_cross and is_filled > 0.5:
        has_gaps = sum(not all(each.cells) for each in columns) > 1
        is_sure = (
            len(columns) > 2
            and (has_gaps or not texts)
            and not any(
                each.kind is Kind.NUMBERS and not all(each.cells) and each not in columns for each in draft.free()
            )
        )
        reading = _column_each(draft, columns, is_sure=is_sure)
        winners = [each for each in texts if each.says("winner") and not each.everyone.isdisjoint(titles)]
        yield reading._replace(fields={**reading.fields, **({"winner": indexes(winners[:1])} if winners else {})})


def _column_each(draft: Draft, columns: list[Profile], *, is_sure: bool) -> Reading:
    def tell(row: int) -> str:
        scores = ", ".join(f"{each.title} {each.cells[row]}" for each in columns if each.cells[row])
        return _("Each column is a player: %(scores)s") % {"scores": printable(scores)}

    return Reading({"points": indexes(columns)}, 2 * is_sure, tell, is_sure)


def _row_each(draft: Draft, opposed: Sequence[Profile] = ()) -> Iterator[Reading]:
    """Several rows make a match. They share a date or a key, and nobody has two of them."""
    free = draft.free()
    headed = draft.headed("player", "name", "team")[:1]
    recurring = [each for each in free if each.kind is Kind.TEXT and 2 < len(each.everyone) < each.counts.total()]
    recurring += [each for each in free if each.kind is Kind.NUMBERS and each.says("player") and not each.says("place")]
    recurring = [each for each in recurring if each not in opposed]
    for player in [draft["player"]] if draft["player"] else [[each] for each in (headed or recurring)[:MAX_KEYS]]:
        keys = [[each] for each in free if each not in player and len(each.counts) <= len(draft.rows) * 0.6]
        keys = [key for key in keys if not key[0].says(*SCORE_KINDS, "team", "place")][:MAX_KEYS]
        keys = [key for key in [*keys, *[[]] * bool(draft["played_at"])] if _makes_matches(draft, key, player[0])]
        called_so = [[each] for each in draft.headed("match")[:1] if draft["player"] or headed]
        is_seen = bool(keys) and len(draft.rows) > 2
        if draft["match"] or not keys:
            keys = [draft["match"]] if draft["match"] else called_so
        if keys:
            key = max(keys, key=lambda key: (key in called_so, len(_groups(draft, key)), bool(key)))
            weight = 2 + 3 * bool(headed or player[0].says("player", "name")) + 3 * (is_seen and key in called_so)
            yield from _results_in_rows(draft, player, key, weight)


def _groups(draft: Draft, key: list[Profile]) -> Groups:
    """Only a match's first row need carry the date."""
    groups, day = defaultdict(list), ("",)
    for row in range(len(draft.rows)):
        when = tuple(each.cells[row] for each in draft["played_at"])
        day = when if any(when) else day
        groups[day, *(each.cells[row] for each in key)].append(row)
    return list(groups.values())


def _makes_matches(draft: Draft, key: list[Profile], player: Profile) -> bool:
    groups = _groups(draft, key)
    are_matches = [
        1 < len(rows) == len({player.cells[row] for row in rows}) == rows[-1] - rows[0] + 1 for rows in groups
    ]
    return len(groups) > 1 and share(are_matches) >= 0.8 and len(player.counts) < player.counts.total()


def _results_in_rows(draft: Draft, player: list[Profile], key: list[Profile], weight: float) -> Iterator[Reading]:
    groups = _groups(draft, key)
    others = [each for each in draft.free() if each not in player + key]
    varying = [each for each in others if any(len({each.cells[row] for row in rows}) > 1 for rows in groups)]

    def pick(field: str, candidates: list[Profile]) -> list[Profile]:
        return draft[field] if field in draft.fields else candidates[:1]

    def is_verdict(column: Profile) -> bool:
        if not (column.says("winner", "won", "result") or column.heading.kind in ("outcome", "score")):
            return (
                column.kind is Kind.TEXT and column.share(lambda value: plain(value) in ("w", "l", "win", "loss")) > 0.9
            )
        if column.kind is Kind.NUMBERS and column.heading.label != "winner":
            return {*column.figures} <= {0, 1} and not column.says("score")
        names = {
            *player[0].everyone,
            *(name for each in draft.headed("team") + draft["team"] for name in each.everyone),
        }
        return column.heading.label == "winner" or column.holds(
            lambda v: plain(v) in OF_THE_ROWS_SIDE or name_key(v) in names
        )

    verdict = pick("winner", [each for each in others if is_verdict(each)])
    place = pick("place", [each for each in varying if each.says("place") and each.holds(read_place)])
    called = [each for each in draft.headed("team_score", *SCORE_KINDS, "result") if not each.holds(str.isalpha)]
    numeric = [each for each in varying if each.may_be_a_score and each not in verdict + place]
    called = [each for each in called if each not in verdict] or [each for each in numeric if each.says(*SCORE_KINDS)]
    if not (place or "place" in draft.fields):
        pairs = [(one, other) for one, other in permutations(numeric, 2) if _ranks(one, other, groups)]
        place, called = ([pairs[0][0]], called or [pairs[0][1]]) if pairs else ([], called)
    # Numbers that are not called scores are only needed if nothing else says who won.
    scores = pick("team_score", called) or ([] if verdict or place or "team_score" in draft.fields else numeric)
    for score in [[each] for each in scores] or [[]] * bool(verdict or place):
        result = (score or place or verdict)[0]
        halving = [each for each in varying if _halves(each, groups) and each.says("team") + (each.kind is Kind.TEXT)]
        teams = [each for each in [*halving, result] if _halves(each, groups) and _halves(result, groups, like=each)]
        team = pick("team", [each for each in draft.headed("team") if each not in player] or teams)
        named = {"match": key, "player": player, "team": team, "team_score": score, "place": place, "winner": verdict}
        fields: FieldMap = {field: indexes(columns) for field, columns in named.items() if columns}

        def tell(row: int, result: Profile = result) -> str:
            rows = next(rows for rows in groups if row in rows)
            sides = ", ".join(f"{player[0].cells[each]} {result.cells[each]}" for each in rows)
            return _("One match has a row for each player: %(sides)s") % {"sides": printable(sides)}

        yield Reading(fields, weight, tell, is_sure=bool(team or draft["player"]) or not halving)


def _ranks(places: Profile, scores: Profile, groups: Groups) -> bool:
    """Whether one column gives each row's place by another's scores, with the highest first."""
    given = [[places.numbers[row] for row in rows] for rows in groups]
    worked_out = [places_from_scores([scores.numbers[row] or 0 for row in rows]) for rows in groups]
    is_more = not look_like_places([[scores.numbers[row] for row in rows] for rows in groups])
    return is_more and len(groups) > 2 and share(map(eq, given, worked_out)) >= 0.8


def _halves(column: Profile, groups: Groups, like: Profile | None = None) -> bool:
    """Whether it parts each match of several players into two teams, and the same two as another column does."""
    sizes = [Counter((column.cells[row], (like or column).cells[row]) for row in rows) for rows in groups if rows[2:]]
    return share(len(each) == 2 and min(each.values()) > 1 for each in sizes) >= 0.8


def _places_in_rows(draft: Draft) -> list[int | None]:
    if draft["place"]:
        return list(map(read_place, draft["place"][0].cells))
    if not draft["winner"]:
        return [None] * len(draft.rows)
    rows = zip(draft["winner"][0].cells, draft["player"][0].cells, strict=True)
    return [1 if OF_THE_ROWS_SIDE.get(plain(said)) == "a" or said == name else 2 for said, name in rows]
