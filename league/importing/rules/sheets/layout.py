"""Decide what each column is for. Every likely reading is weighed on the first rows, within what `--map` says.

Values show what a column holds, and headings add weight. If readings of about equal weight give different winners, the
organiser is shown a row and asked.
"""

from dataclasses import replace
from itertools import chain

from league.core.rules.sports import Scoring
from league.importing.rules.sheets.date_notation import (
    SERIAL,
    UNIX_TIME,
    lacks_a_year,
    looks_like_clock,
    looks_like_date,
)
from league.importing.rules.sheets.draft import Draft, Profile, Reading, share
from league.importing.rules.sheets.duels import Duel
from league.importing.rules.sheets.errors import Question, printable
from league.importing.rules.sheets.headings import SCORE_KINDS
from league.importing.rules.sheets.many_columns import MANY_FIELDS, find_many, scores_by_match
from league.importing.rules.sheets.row_columns import in_step, look_like_places
from league.importing.rules.sheets.scores import RACE_TIME
from league.importing.rules.sheets.sheet import BETWEEN_PAIRS, HIGHEST, LOWEST, Options
from league.importing.rules.sheets.side_columns import find_pools, find_sides
from league.importing.rules.sheets.table import Table
from league.importing.rules.sheets.vocabulary import NO, YES, plain
from league.importing.rules.sheets.winners import looks_like_verdict
from ratings.translation import gettext as _

COLUMN_LIMITS = dict.fromkeys(("sides", "outcome", "draw", "neutral", "seat", "match", "team", "team_score"), 1) | {
    "played_at": 3
}
SCORE_FIELDS = ("score_a", "score_b", "team_score", "entrant_scores", "points")
GO_WITH = {
    "ranking": ["entrant_scores"],
    "entrants": ["entrant_scores", "place"],
    "points": ["place"],
    "player": ["team_score", "place"],
}
MARGIN = 1
"""A reading that weighs this much less than the best is still its rival."""
WIDEST_MARGIN = 6
"""The same, where the best is itself in doubt."""
MAX_SIDES_WEIGHED = 8
MAX_CHOICES = 6


def lay_out(table: Table, options: Options) -> Table:
    """The table with its fields and the way it is scored, or a question."""
    draft = Draft(table, options)
    for field, names in options.columns.items():
        draft.fields[field] = [_column_called(draft, name) for name in names]
        if len(names) > COLUMN_LIMITS.get(field, len(names)):
            problem = _("Too many columns were given for %(field)s.") % {"field": field}
            raise draft.question(problem, f"--map {field}=COLUMN")
    if "played_at" not in draft.fields:
        draft.offer("played_at", _date_in_parts(draft) or _date_and_time(draft))
    neutral = [each for each in draft.free() if each.says("neutral")]
    draft.offer(
        "neutral", [each for each in neutral if each.share(lambda value: plain(value) not in YES | NO) < 0.5][:1]
    )

    for field, columns in _choose(draft, _readings(draft)).fields.items():
        draft.fields.setdefault(field, list(columns))
    _check_one_layout(draft)
    if draft["winner"] and draft["loser"] and not (draft["side_a"] or draft["sides"]):
        verdicts = [each for each in draft.headed("result", "outcome") if each.holds(looks_like_verdict)]
        draft.offer("draw", (draft.headed("draw") + verdicts)[:1])
    draft.offer("outcome", [each for each in draft.headed("outcome") if not each.holds(looks_like_verdict)][:1])
    _check_years(draft)
    scoring = _scoring(draft)
    return replace(draft.as_table(), scoring=scoring)


def _column_called(draft: Draft, name: str) -> int:
    if (index := draft.table.index_of(name)) is None:
        raise draft.question(
            _("There is no column “%(name)s”.") % {"name": name}, _("--map with a column's heading or letter")
        )
    return index


def _check_one_layout(draft: Draft) -> None:
    if len(draft["score_a"]) != len(draft["score_b"]):
        raise draft.question(
            _("Both sides need as many columns of scores."), "--map score_a=COLUMN --map score_b=COLUMN"
        )
    layout = next((field for field in ("side_a", "sides", "loser", *MANY_FIELDS) if draft[field]), "")
    strays = {*MANY_FIELDS, "entrant_scores", "team_score", "place"} - {layout, *GO_WITH.get(layout, ())}
    strays |= {"score", "score_a", "score_b"} if layout in GO_WITH else set()
    if stray := next((field for field in sorted(strays) if draft[field]), None):
        problem = _("A sheet cannot have both %(one)s and %(other)s.") % {"one": layout, "other": stray}
        raise draft.question(problem, f"--map {stray}=")


def _readings(draft: Draft) -> list[Reading]:
    pools = find_pools(draft)
    is_duel = bool(draft["side_a"] or draft["side_b"] or draft["sides"] or (draft["winner"] and draft["loser"]))
    is_many = any(draft[field] for field in (*MANY_FIELDS, "match")) and not is_duel
    readings = [] if is_duel else [each for each in find_many(draft, pools) if draft.allows(each.fields)]
    # Score 1 to Score 4 are four players' scores, so the first two are not two sides'.
    taken = [
        draft.columns[i]
        for each in readings
        for i in each.fields.get("entrant_scores", ())
        if "entrants" in each.fields and each.is_sure
    ]
    found = [] if is_many else sorted(find_sides(draft, pools), key=lambda each: -each.weight)[:MAX_SIDES_WEIGHED]
    duels = [Duel(draft, sides, taken) for sides in found if sides.weight >= found[0].weight - WIDEST_MARGIN]
    of_duels = [duel.readings() for duel in duels]
    readings += chain.from_iterable(of_duels)
    is_best = duels and max(readings, key=lambda each: each.weight, default=None) in of_duels[0]
    if is_best and duels[0].sides.is_sure and (column := duels[0].unread_code()):
        raise _which_code_wins(draft, duels[0], column)
    if readings:
        return sorted(readings, key=lambda each: -each.weight)
    if is_many:
        raise draft.question(
            _("The sides or the result could not be found."),
            _(
                "--map side_a=COLUMN --map side_b=COLUMN, or for a row per player --map match=COLUMN --map "
                "team=COLUMN --map player=COLUMN --map team_score=COLUMN"
            ),
        )
    if not found:
        raise draft.question(
            _("The two sides could not be found."),
            _("--map side_a=COLUMN --map side_b=COLUMN (teammates' columns comma-separated) or --map sides=COLUMN"),
        )
    raise draft.question(
        _("The result could not be found."),
        "--map score_a=COLUMN --map score_b=COLUMN, --map score=COLUMN or --map winner=COLUMN",
    )


def _choose(draft: Draft, readings: list[Reading]) -> Reading:
    best, rows = readings[0], range(len(draft.rows))
    is_sure = best.is_sure or all(field in draft.fields for field in best.fields)
    rivals = [best]
    for each in readings[1:]:
        is_close = each.weight >= best.weight - (MARGIN if is_sure else WIDEST_MARGIN)
        if is_close and len(rivals) < MAX_CHOICES and all(_differ(each, other, rows) for other in rivals):
            rivals.append(each)
    if not rows or (is_sure and len(rivals) == 1):
        return best

    raise _which_reading(draft, rivals)


def _which_reading(draft: Draft, rivals: list[Reading]) -> Question:
    """Show a row that tells the readings apart, or two if it takes two."""

    def stories(*rows: int) -> list[str]:
        return ["; ".join(filter(None, map(each.tell, rows))) for each in rivals]

    shown: list[int] = []
    while not shown or (len(shown) < 2 and len({*stories(*shown)} - {""}) < len(rivals)):
        shown.append(max(range(len(draft.rows)), key=lambda row: len({*stories(*shown, row)} - {""})))
    # An answer has to rule out the other readings' winner, or it would be asked about again.
    verdicts = [field for field in ("winner", "loser", "seat") if any(field in each.fields for each in rivals)]
    choices, lines = {}, []
    told = stories(*shown)
    for each, story in zip(rivals, told, strict=True):
        fields = {**dict.fromkeys(verdicts, ()), **each.fields}
        answers = {field: draft.table.map_value(columns) for field, columns in fields.items()}
        label = f"{story} ({draft.quote(index for columns in each.fields.values() for index in columns)})"
        choice = BETWEEN_PAIRS.join(f"{field}={names}" for field, names in answers.items())
        choices[choice] = story if story and told.count(story) == 1 else label
        lines.append(f"{label}: " + " ".join(f"--map {field}='{names}'" for field, names in answers.items()))
    quoted = "; ".join(f"“{printable(', '.join(filter(str.strip, draft.rows[row])))}”" for row in shown)
    message = _("What happened in %(rows)s? If it is none of these, say what each column holds.") % {"rows": quoted}
    # The wizard takes the columns shown as the answer, so a score that is not in doubt has to be among them.
    for field, columns in rivals[0].fields.items():
        if "score" in field and all(each.fields.get(field, columns) == columns for each in rivals):
            draft.fields.setdefault(field, list(columns))
    return draft.as_table().question("\n".join([message, *lines]), "map", choices)


def _differ(one: Reading, other: Reading, rows: range) -> bool:
    return any(a != b for a, b in zip(map(one.tell, rows), map(other.tell, rows), strict=True) if a and b)


def _which_code_wins(draft: Draft, duel: Duel, column: Profile) -> Question:
    first, second = {plain(value): printable(value) for value in column.counts}.values()
    row = next(row for row, cell in enumerate(column.cells) if plain(cell) == plain(first))
    a, b = (printable(" + ".join(each.names)) for each in duel.sides.line_ups[row])
    words = {"a": a, "b": b, "first": first, "second": second, "heading": draft.table.headings[column.index]}
    message = _(
        "%(a)s played %(b)s, and “%(first)s” stands under “%(heading)s”. Does that say who won?\nIf %(a)s won, use "
        "--wins '%(first)s', and if %(b)s did, --wins '%(second)s'. If it does not say, use --wins highest."
    )
    choices = {first: _("Yes, %(a)s won") % words, second: _("Yes, %(b)s won") % words, HIGHEST: _("No, it does not")}
    return draft.as_table().question(message % words, "wins", choices)


def _scoring(draft: Draft) -> Scoring:
    """The competition's way of scoring if it has one, or else what the sheet shows."""
    wins, given = draft.options.wins, draft.options.scoring
    is_duel = not any(draft[field] for field in MANY_FIELDS) or bool(draft["side_a"])
    columns = [each for field in SCORE_FIELDS for each in draft[field] if each not in draft["place"]]
    if is_duel:
        shown, are_places = Duel(draft, find_sides(draft, [])[0]).lowest_wins(), False
    else:
        shown, are_places = _lowest_wins_among_many(draft, columns)
    if wins in (HIGHEST, LOWEST):
        shown = wins == LOWEST
    elif given and not (are_places and shown is None):
        shown = given.lowest_wins
    elif shown is None:
        raise _which_score_wins(draft, columns)
    negatives = {number for each in columns for number in each.figures if number < 0}
    # One negative number is more likely a slip, or stands for a match that was not played.
    scoring = given or Scoring(
        negative_scores=len(negatives) > 1 or not (is_duel or draft["player"]) or bool(draft["place"]),
        times=any(each.holds(RACE_TIME.fullmatch) for each in columns),
    )
    if shown and are_places and not draft["place"]:
        # They are places, and no scores at all.
        field = "team_score" if draft["player"] else "entrant_scores"
        draft.fields["place"] = draft.fields.pop(field, []) or draft.fields["points"]
        return scoring
    return replace(scoring, lowest_wins=shown)


def _lowest_wins_among_many(draft: Draft, columns: list[Profile]) -> tuple[bool | None, bool]:
    """What the sheet shows, if anything, and whether its scores could be places."""
    if not columns:
        return False, False
    matches = scores_by_match(draft)
    if lower := in_step(matches):
        return len(lower) >= 3 and share(lower) >= 0.9, False
    if columns[0].is_better_low:
        return True, False
    are_places = look_like_places([score for score, _place in match] for match in matches)
    is_duel = bool(draft["player"]) and (bool(draft["team"]) or all(len(match) <= 2 for match in matches))
    is_called_so = columns[0].says(*SCORE_KINDS) or (
        is_duel and not are_places and "team_score" in draft.options.columns
    )
    return (False, False) if is_called_so else (None, are_places)


def _which_score_wins(draft: Draft, columns: list[Profile]) -> Question:
    rows = [[each.cells[row] for each in columns] for row in range(len(draft.rows))]
    example = columns[0].cells[:4] if draft["player"] else next((row for row in rows if len({*row} - {""}) > 1), [])
    message = _(
        "The results are numbers such as %(example)s, under %(headings)s. Does the highest win, or the lowest?\nSay "
        "which with --wins highest or --wins lowest."
    ) % {
        "example": printable(", ".join(filter(None, example))),
        "headings": draft.quote(each.index for each in columns),
    }
    choices = {HIGHEST: _("The highest, as with points"), LOWEST: _("The lowest, as with places, strokes or times")}
    return draft.as_table().question(message, "wins", choices)


def _date_in_parts(draft: Draft) -> list[Profile]:
    days = [each for each in draft.headed("timestamp", "date") if each.holds(lambda day: day.isdigit() and not day[2:])]
    parts = draft.headed("year")[:1] + draft.headed("month")[:1] + days[:1]
    return parts if len(parts) == 3 else []


def _date_and_time(draft: Draft) -> list[Profile]:
    # A spreadsheet turns a score such as 2-1 into a date.
    dated = [
        each
        for each in draft.free()
        if each.heading.kind not in ("score", "result", "set") and each.holds(looks_like_date)
    ]
    serials = [each for each in draft.headed("date", "timestamp") if each.holds(SERIAL.fullmatch)]
    unheaded = [each for each in draft.free() if not each.title]
    serials += [
        each for each in draft.headed("date", "timestamp", "time") + unheaded if each.holds(UNIX_TIME.fullmatch)
    ]
    serials += [each for each in unheaded if each.holds(lambda day: SERIAL.fullmatch(day) and day[0] == "4")]
    named = [each for each in draft.headed("date", "timestamp", "time") + unheaded if each in dated + serials]
    # When a match began and when it ended are the same day.
    if not named and any(
        share(a[:10] == b[:10] for a, b in zip(dated[0].cells, each.cells, strict=True)) < 0.8 for each in dated[1:]
    ):
        choices = {f"played_at={draft.table.map_value([each.index])}": draft.quote([each.index]) for each in dated}
        message = _(
            "Several columns hold dates. Which says when a match was played? Use --map played_at='%(heading)s'."
        )
        raise draft.as_table().question(message % {"heading": draft.table.headings[dated[0].index]}, "map", choices)
    # "Played" may be a column of ticks, but one with digits is a date that cannot be read, and must be reported.
    doubtful = [each for each in draft.headed("date") if not each.holds(str.isalpha) or each.share(looks_like_date)]
    days = [each for each in named if each.title] or dated or named or doubtful
    clocks = [
        each for each in draft.headed("time") if each.holds(looks_like_clock) and not each.holds(RACE_TIME.fullmatch)
    ]
    return days[:1] + clocks[:1] if days else []


def _check_years(draft: Draft) -> None:
    """Refuse dates without a year. A guess could be wrong unnoticed, after a gap in the dates or as the sheet grows."""
    if 0 < len(draft["played_at"]) < 3 and draft["played_at"][0].holds(lacks_a_year):
        raise draft.as_table().question(
            _(
                "Dates such as “%(date)s” have no year. If the file was saved from a workbook, import the workbook, "
                "which has the years. Otherwise add them, or ignore the column to have the rows rated in their order. "
                "To ignore it, use --map played_at="
            )
            % {"date": printable(next(filter(lacks_a_year, draft["played_at"][0].counts)))},
            "columns",
        )
