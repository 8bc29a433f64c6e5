"""What an organiser does throughout a sheet. In one row alone, each of these would be a mistake."""

from collections import Counter
from itertools import pairwise

from league.rules.sheets.fields import Fields, Misfit
from league.rules.sheets.sheet import Result, Winner

# With fewer, the dates are more likely to have been forgotten.
UNDATED_ROWS_TO_SHOW_A_HABIT = 2
UNDATED_SHARE_TO_SHOW_A_HABIT = 0.25


def writes_each_date_once(fields: Fields) -> bool:
    """At the top of an evening's results, and not again until the next."""
    if not fields.when:
        return False
    played = fields.scores + fields.verdict + fields.a * fields.a_is_winner
    days = [
        day
        for cells in fields.table.first_rows
        if (day := cells[fields.when[0]].strip()) or any(cells[index].strip() for index in played)
    ]
    enough = max(UNDATED_ROWS_TO_SHOW_A_HABIT, len(days) * UNDATED_SHARE_TO_SHOW_A_HABIT)
    return days.count("") >= enough and bool(days[0]) and not any(day and day == after for day, after in pairwise(days))


def works_out_the_winner(fields: Fields) -> bool:
    """By a formula, which calls two empty scores a draw."""
    has_scores = False
    for _, cells in fields.table:
        try:
            leader = fields.score(cells).leader
            named = fields.winner(cells, fields.side_a(cells), fields.side_b(cells))
        except Misfit:
            continue
        if named is not leader and (leader or named is not Winner.DRAW):
            return False
        has_scores |= bool(leader)
    return has_scores


def without_mirror_images(results: list[Result]) -> list[Result]:
    """The first of each pair, if every match is listed once for each side. Otherwise all of them."""
    awaited: Counter[tuple[object, ...]] = Counter()
    firsts = []
    for each in results:
        a, b = (frozenset(each.side_a), each.score_a), (frozenset(each.side_b), each.score_b)
        if awaited[seen := (each.played_at, a, b, each.winner)]:
            awaited[seen] -= 1
        else:
            awaited[each.played_at, b, a, each.winner.opposite] += 1
            firsts.append(each)
    return results if awaited.total() or len(firsts) < 2 else firsts
