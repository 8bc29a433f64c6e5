"""Which columns hold the score."""

import re
from itertools import combinations

from league.importing.rules.sheets.date_notation import looks_like_date
from league.importing.rules.sheets.draft import Draft
from league.importing.rules.sheets.headings import REMARK, SCORE_KINDS, names_a_decider
from league.importing.rules.sheets.scores import WALKED_OVER, looks_like_number, looks_like_score
from league.importing.rules.sheets.winners import looks_like_verdict
from ratings.translation import gettext as _

TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):[0-5]\d(:\d\d)?")
SCORE_LABELS = [("a", "b"), ("1", "2"), ("home", "away"), ("winner", "loser"), ("", "opponent")]


def find_scores(draft: Draft) -> None:
    """Find the score columns. Try the clearest headings first, and go by the values alone as a last resort."""
    if draft["player"]:
        columns = draft.headed("team_score", *SCORE_KINDS, "result")
        draft.offer("team_score", [index for index in columns if not draft.holding([index], str.isalpha)][:1])
        return
    for kinds, find_cells in ((("score", "sets"), _named_cells), (("points", "set"), _other_cells)):
        for kind in kinds:
            if not draft["score"]:
                _find_column_for_each_side(draft, kind)
        if not (draft["score_a"] or draft["score_b"] or "score" in draft.fields):
            draft.offer("score", find_cells(draft))
    if not (draft["score"] or draft["winner"]):
        pair = draft.holding(draft.unheaded(draft.free), looks_like_number)
        names = draft["side_a"] + draft["side_b"]
        if len(pair) == 2 and names and min(names) < pair[0] and pair[1] < max(names):
            _offer_from_left_to_right(draft, pair[:1], pair[1:])


def _find_column_for_each_side(draft: Draft, kind: str) -> None:
    count = None if kind == "set" else 1
    for first, second in [draft.side_labels, *SCORE_LABELS]:
        a, b = draft.headed(kind, label=first), draft.headed(kind, label=second)
        is_complete = (a or draft["score_a"]) and (b or draft["score_b"])
        if first != second and is_complete and not draft.holding(a + b, looks_like_score):
            draft.offer("score_a", a[:count])
            draft.offer("score_b", b[:count])
    if draft["score_a"]:
        return
    if kind == "set":
        sets = draft.headed(kind)
        beside = draft.unheaded(index + 1 for index in sets)
        if len(beside) == len(sets) and draft.holding(beside, looks_like_number):
            _offer_from_left_to_right(draft, sets, beside)
    elif len(pair := _unlabelled_pair(draft, kind)) == 2:
        _offer_from_left_to_right(draft, pair[:1], pair[1:])


def _offer_from_left_to_right(draft: Draft, left: list[int], right: list[int]) -> None:
    a, b = (draft["side_a"], draft["side_b"]) if draft["side_a"] else (draft["winner"], draft["loser"])
    if b and a > b:
        left, right = right, left
    draft.offer("score_a", left)
    draft.offer("score_b", right)


def _unlabelled_pair(draft: Draft, kind: str) -> list[int]:
    """Two columns both headed "Score", or one such heading merged over two columns."""
    columns = draft.headed(kind)
    if len(columns) == 1:
        columns += draft.unheaded([columns[0] + 1])
    return draft.holding(columns, looks_like_number)


def _named_cells(draft: Draft) -> list[int]:
    if whole := draft.holding(draft.headed(*SCORE_KINDS, "result"), looks_like_score):
        return whole[:1]
    numbered = [index for index, (kind, label) in draft.free.items() if kind == "score" and label.isdigit()]
    sets = draft.headed("set") or numbered
    return sets if draft.holding(sets, lambda value: looks_like_score(value) or looks_like_date(value)) else []


def _other_cells(draft: Draft) -> list[int]:
    # A column that is called a score is not passed over because its values are wrong.
    if damaged := draft.holding(draft.headed("score", "result"), _is_damaged_score):
        return damaged[:1]
    columns = [index for index, heading in draft.free.items() if heading.kind != "half_time"]
    times = draft.holding(draft.headed("time"), TIME_OF_DAY.fullmatch)
    times += [index for index in columns if all(map(TIME_OF_DAY.fullmatch, draft.values(index)))]
    found = [index for index in draft.holding(columns, looks_like_score) if index not in times]
    found = [index for index in found if not _follows_a_level_score(draft, index)]
    if len(found) > 1:
        example = _("--map score='%(heading)s' (sets' columns comma-separated)") % {
            "heading": draft.table.headings[found[0]]
        }
        raise draft.question(_("Several columns hold scores."), example)
    return found or draft.headed("set")


def _follows_a_level_score(draft: Draft, index: int) -> bool:
    """Whether the column is filled only after a level score in unrecognised columns, and so holds a decider."""
    rows = [cells for cells in draft.table.first_rows if looks_like_score(cells[index])]
    numeric = draft.holding(list(draft.free), looks_like_number)
    fuller = [column for column in numeric if len(draft.values(column)) > len(rows)]
    is_level = any(all(cells[a] == cells[b] != "" for cells in rows) for a, b in combinations(fuller, 2))
    return is_level or names_a_decider(REMARK.sub("", draft.table.header[index]))


def _is_damaged_score(value: str) -> bool:
    return (value[0].isdigit() and not looks_like_verdict(value)) or bool(WALKED_OVER.search(value))
