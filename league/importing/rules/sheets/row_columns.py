"""Whether a table has a row for each player or side, and which of its columns say what."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations
from operator import eq

from league.core.rules.names import name_key
from league.importing.rules.sheets.draft import ROWS_TO_SHOW_A_HABIT, Draft, Kind, Profile, Reading, indexes, share
from league.importing.rules.sheets.errors import printable
from league.importing.rules.sheets.headings import NAME_KINDS, SCORE_KINDS
from league.importing.rules.sheets.player_rows import is_written_once, own_result, players_a_game
from league.importing.rules.sheets.scores import read_place
from league.importing.rules.sheets.sheet import Winner
from league.importing.rules.sheets.side_columns import Pool, may_name_players
from league.importing.rules.sheets.winners import Winners
from ratings.events import Score, places_from_scores
from ratings.translation import gettext as _

MAX_CANDIDATES = 12
MAX_PARTS = 24
Groups = list[list[int]]
"""The rows of the sample that make up each match."""


def rows_of_players(draft: Draft, opposed: Sequence[Profile] = ()) -> Iterator[Reading]:
    """Several rows make a match. They share a date or a key, and nobody has two of them."""
    free, teams = draft.free(), draft.headed("team")
    members = [each for each in free if teams and each.words[1:] == ("name",) and not each.says("team", "set")]
    headed = (draft.headed("player", "name") + members + teams)[:1]
    recurring = [each for each in free if each.kind is Kind.TEXT and 2 < len(each.everyone) < each.counts.total()]
    recurring = [each for each in recurring if may_name_players(each)]
    recurring += [each for each in free if each.kind is Kind.NUMBERS and each.says("player", "id")]
    recurring = [each for each in recurring if not (each.says("winner", "won", "loser") or each.counts_rows)]
    recurring = [each for each in recurring if not (each.says("place") and each.holds(read_place))]
    candidates = [[each] for each in headed or recurring if headed or each not in opposed][:MAX_CANDIDATES]
    candidates = [
        each for each in candidates if each[0].share(lambda cell: cell.count(",") + cell.count(";") > 1) < 0.3
    ]
    # Numbers with gaps are no ids, but the points of someone with initials such as TS.
    candidates = [each for each in candidates if each[0].kind is not Kind.NUMBERS or share(each[0].cells) > 0.9]
    called_so = [[each] for each in draft.headed("match")[:1] if draft["player"] or headed]
    for player in [draft["player"]] if draft["player"] else candidates:
        shared = [each for each in free if each not in player and len(each.counts) <= len(draft.rows) * 0.6]
        shared = [each for each in shared if len(each.counts) > 1 or [each] in called_so]
        keys = [[each] for each in shared if not each.says(*SCORE_KINDS, "team", "place")][:MAX_CANDIDATES]
        keys += [[]] if draft["played_at"] else []  # The date alone.
        seen = [key for key in keys if _makes_matches(draft, key, player[0])]
        if keys := [draft["match"]] if draft["match"] else seen or called_so:
            key = max(keys, key=lambda key: (key in called_so, len(matches_in(draft, key)), bool(key)))
            weight = 2 + 3 * bool(headed or player[0].says("player", "name")) + 3 * (key in seen and key in called_so)
            is_unseen = key not in seen and len(draft.rows) > 2 * ROWS_TO_SHOW_A_HABIT
            yield from _with_results(draft, player, key, 1.5 if is_unseen else weight)


def rows_of_sides(draft: Draft, pool: Pool) -> Iterator[Reading]:
    """Two rows make a match, and the players in a row are partners."""
    if len(draft.rows) < ROWS_TO_SHOW_A_HABIT or any(each.says("winner", "opponent") for each in pool.columns):
        return
    for key in draft.headed("match"):
        groups = matches_in(draft, [key])
        casts = [[each.names[row] for row in rows for each in pool.columns if each.names[row]] for rows in groups]
        if share(len(rows) == 2 and len({*cast}) == len(cast) for rows, cast in zip(groups, casts, strict=True)) >= 0.9:
            yield from _with_results(draft, pool.columns, [key], pool.weight + 6)


def matches_in(draft: Draft, key: list[Profile]) -> Groups:
    """Only a match's first row need carry the date and the number."""
    groups = defaultdict(list)
    dates, numbers = ([each.cells for each in columns] for columns in (draft["played_at"], key))
    is_once = all(map(is_written_once, numbers))
    day: list[str] = []
    number: list[str] = []
    for row in range(len(draft.rows)):
        when, written = ([cells[row] for cells in columns] for columns in (dates, numbers))
        is_new_day = any(when) and when != day
        day, number = when if is_new_day else day, written if is_new_day or any(written) or not is_once else number
        groups[*day, *number].append(row)
    return list(groups.values())


def places_in(column: Profile, player: Profile, *, is_verdict: bool) -> list[int | None]:
    if not is_verdict:
        return list(map(read_place, column.cells))
    rows = zip(column.cells, player.cells, strict=True)
    return [1 if own_result(said) == Winner.A or said == name else 2 for said, name in rows]


def in_step(matches: Iterable[Iterable[tuple[Score | None, int | None]]]) -> list[bool]:
    """For every two sides of a match that differ in number and place: whether the better has the lower number."""
    known = [[(a, b) for a, b in sides if a is not None and b is not None] for sides in matches]
    pairs = (pair for sides in known for pair in combinations(sides, 2))
    return [(a < b) == (first < second) for (a, first), (b, second) in pairs if first != second and a != b]


def look_like_places(matches: Iterable[Iterable[Score | None]]) -> bool:
    filled = [[each for each in match if each is not None] for match in matches]
    return share(min(match) == 1 and max(match) <= len(match) for match in filled if len(match) > 1) >= 0.9


def _makes_matches(draft: Draft, key: list[Profile], player: Profile) -> bool:
    groups = matches_in(draft, key)
    are_matches = [
        len(rows) == rows[-1] - rows[0] + 1 and players_a_game([player.cells[row] for row in rows]) > 1
        for rows in groups
    ]
    return len(groups) > 1 and share(are_matches) >= 0.8 and len(player.counts) < player.counts.total()


def _with_results(draft: Draft, player: list[Profile], key: list[Profile], weight: float) -> Iterator[Reading]:
    groups = matches_in(draft, key)
    others = [each for each in draft.free() if each not in player + key]
    varying = [each for each in others if any(len({each.cells[row] for row in rows}) > 1 for rows in groups)]

    def pick(field: str, candidates: list[Profile]) -> list[Profile]:
        return draft[field] if field in draft.fields else candidates[:1]

    def agree(numbers: Sequence[Score | None], places: Profile) -> bool:
        given = places_in(places, player[0], is_verdict=False)
        return not 0.1 < share(in_step([(numbers[row], given[row]) for row in rows] for rows in groups)) < 0.9

    verdict = pick("winner", [each for each in others if _is_verdict(draft, each, player[0])])
    places = [
        each
        for each in varying
        if each not in verdict and (each.says("place") or each.spells_results) and each.holds(read_place)
    ]
    numeric = [each for each in varying if each.may_be_a_score and each not in verdict + places]
    numeric = (
        _total_among([each for each in varying if each.kind is Kind.NUMBERS and each not in places])
        or numeric[:MAX_CANDIDATES]
    )
    called = [each for each in draft.headed("team_score", *SCORE_KINDS, "result") if not each.holds(str.isalpha)]
    called = [each for each in called if each not in verdict] or [each for each in numeric if each.says(*SCORE_KINDS)]
    if not places and (pair := next((each for each in permutations(numeric, 2) if _ranks(*each, groups)), None)):
        places, called = [pair[0]], called or [pair[1]]
    score = pick("team_score", called)
    # A position may also be a seat, and a rank the one on the ladder.
    results = [each.numbers for each in score] + [places_in(each, player[0], is_verdict=True) for each in verdict]
    place = pick("place", [each for each in places if all(agree(numbers, each) for numbers in results)])
    # A club's players and their opponents never swap columns, but each row then has two scores.
    has_two_scores = (
        len(called) > 1 or any(each.kind is Kind.SCORES for each in others) or (len(numeric) > 1 and not called)
    )
    has_two_names = not key and any(
        each.kind is Kind.TEXT and len(each.counts) > 3 and each not in verdict for each in varying
    )
    may_be_duels = (has_two_scores or has_two_names) and not (
        player[0].says(*NAME_KINDS) and key and key[0].heading.kind == "match"
    )
    # Four who each have several rows may also have played in twos.
    casts = [({player[0].cells[row] for row in rows}, rows) for rows in groups if not key]
    may_be_duels |= share(len(cast) < len(rows) and len(cast) in range(4, 99, 2) for cast, rows in casts) > 0.8
    # Numbers that are not called scores are only needed if nothing else says who won.
    filled = [[each] for each in numeric if share(each.cells) >= 0.8]
    for scores in [score] if score or place or verdict else filled:
        result = (scores or place or verdict)[0]
        halving = [each for each in varying if (each.says("team") or each.kind is Kind.TEXT) and _halves(each, groups)]
        teams = [each for each in [*halving, result] if _halves(each, groups) and _halves(result, groups, like=each)]
        team = pick("team", [each for each in draft.headed("team") if each not in player] or teams)
        named = {"match": key, "player": player, "team": team, "team_score": scores, "place": place, "winner": verdict}
        fields = {field: indexes(columns) for field, columns in named.items() if columns}
        tell = partial(_tell, groups, player[0], result)
        yield Reading(fields, weight, tell, bool(draft["player"]) or (bool(team or not halving) and not may_be_duels))


def _total_among(columns: list[Profile]) -> list[Profile]:
    """The column that adds up a run of the others, as on a score pad."""
    total = sorted((each for each in columns if each.may_be_a_score), key=lambda each: sum(each.figures))[-1:]
    parts = [[number or 0 for number in each.numbers] for each in columns if each not in total][-MAX_PARTS:]
    runs = (parts[start : end + 1] for start, end in combinations(range(len(parts)), 2))
    sums = (map(sum, zip(*run, strict=True)) for run in runs)
    return total if total and any(share(map(eq, each, total[0].numbers)) >= 0.8 for each in sums) else []


def _tell(groups: Groups, player: Profile, result: Profile, row: int) -> str:
    rows = next(rows for rows in groups if row in rows)
    sides = ", ".join(f"{player.cells[each]} {result.cells[each]}" for each in rows)
    return _("One match has a row for each player: %(sides)s") % {"sides": printable(sides)}


def _is_verdict(draft: Draft, column: Profile, player: Profile) -> bool:
    if not (column.says("winner", "won", "result") or column.heading.kind in ("outcome", "score")):
        return column.kind is Kind.TEXT and Winners.spell_it_out(column.cells)
    if column.heading.label == "winner":
        return column.heading.kind not in SCORE_KINDS
    if column.kind is Kind.NUMBERS:
        return {*column.figures} <= {0, 1} and not column.says("score")
    names = player.everyone.union(*(each.everyone for each in draft.headed("team") + draft["team"]))
    return column.holds(lambda value: own_result(value) or name_key(value) in names)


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
