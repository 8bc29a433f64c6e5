"""Decide what each column is for: from `--map`, then from its heading and its values."""

from league.importing.rules.sheets.date_notation import (
    SERIAL,
    UNIX_TIME,
    lacks_a_year,
    looks_like_clock,
    looks_like_date,
)
from league.importing.rules.sheets.draft import Draft
from league.importing.rules.sheets.errors import Question, printable
from league.importing.rules.sheets.score_columns import find_scores
from league.importing.rules.sheets.sheet import Options
from league.importing.rules.sheets.side_columns import find_sides
from league.importing.rules.sheets.table import Table
from league.importing.rules.sheets.vocabulary import NO, YES, plain
from league.importing.rules.sheets.winners import looks_like_verdict
from ratings.translation import gettext as _

COLUMN_LIMITS = {"played_at": 3, "sides": 1, "outcome": 1, "draw": 1, "match": 1, "team": 1, "team_score": 1}


def lay_out(table: Table, options: Options) -> Table:
    """The table with its fields, or a question if they do not add up to two sides and a result."""
    draft = Draft(table)
    for field, names in options.columns.items():
        draft.assign(field, [_column_called(draft, name) for name in names])
        if len(names) > COLUMN_LIMITS.get(field, len(names)):
            raise draft.question(
                _("Too many columns were given for %(field)s.") % {"field": field}, f"--map {field}=COLUMN"
            )
    try:
        find_sides(draft, options)
        find_scores(draft)
    except Question as question:
        # The wizard takes the columns shown as the answer, so a date left unread would be dropped unnoticed.
        _find_date(draft)
        question.columns = draft.as_table().columns
        raise
    _find_verdict(draft)
    _find_date(draft)
    _check_complete(draft, options)
    _check_whose_score_is_first(draft, options)
    _check_years(draft)
    return draft.as_table()


def _column_called(draft: Draft, name: str) -> int:
    if (index := draft.table.index_of(name)) is None:
        raise draft.question(
            _("There is no column “%(name)s”.") % {"name": name}, _("--map with a column's heading or letter")
        )
    return index


def _find_verdict(draft: Draft) -> None:
    if draft["side_a"] or draft["sides"] or draft["player"]:
        sides = draft["side_a"] + draft["side_b"] + draft["team"]
        names = {plain(value) for index in sides for value in draft.values(index)}
        columns = draft.headed("result", "outcome", "score")
        verdicts = draft.holding(columns, lambda value: looks_like_verdict(value) or plain(value) in names)
        verdicts += draft.holding(draft.headed("a_won"), lambda value: plain(value) in YES | NO)
        draft.offer("winner", verdicts[:1])
    else:
        verdicts = draft.holding(draft.headed("result", "outcome"), looks_like_verdict)
        draft.offer("draw", (draft.headed("draw") + verdicts)[:1])
    if not any(draft[field] for field in ("score", "score_a", "score_b", "team_score", "winner")):
        draft.offer("score", draft.headed("score", "result")[:1])  # So that its cells are reported one by one.
    draft.offer("outcome", [i for i in draft.headed("outcome") if not draft.holding([i], looks_like_verdict)][:1])


def _find_date(draft: Draft) -> None:
    if "played_at" not in draft.fields:
        draft.offer("played_at", _date_in_parts(draft) or _date_and_time(draft))


def _date_in_parts(draft: Draft) -> list[int]:
    days = draft.holding(draft.headed("timestamp", "date"), lambda value: value.isdigit() and len(value) <= 2)
    parts = draft.headed("year")[:1] + draft.headed("month")[:1] + days[:1]
    return parts if len(parts) == 3 else []


def _date_and_time(draft: Draft) -> list[int]:
    dated = draft.holding(list(draft.free), looks_like_date)
    serials = draft.holding(draft.headed("date", "timestamp"), SERIAL.fullmatch)
    serials += draft.holding(draft.headed("date", "timestamp", "time"), UNIX_TIME.fullmatch)
    named = [index for index in draft.headed("date", "timestamp", "time") if index in dated + serials]
    if not named and len(dated) > 1:
        raise draft.question(_("Several columns hold dates."), f"--map played_at='{draft.table.headings[dated[0]]}'")
    # "Played" may be a column of ticks, but one with digits is a date that cannot be read, and must be reported.
    doubtful = [
        i
        for i in draft.headed("date")
        if not draft.holding([i], str.isalpha) or any(map(looks_like_date, draft.values(i)))
    ]
    days = named or dated or doubtful
    return days[:1] + draft.holding(draft.headed("time"), looks_like_clock)[:1] if days else []


def _check_complete(draft: Draft, options: Options) -> None:
    if draft["player"] or draft["match"]:
        if not (draft["player"] and draft["match"] and (draft["team_score"] or draft["winner"])):
            raise draft.question(
                _("The sides or the result could not be found."),
                _(
                    "--map side_a=COLUMN --map side_b=COLUMN, or for a row per player --map match=COLUMN --map "
                    "team=COLUMN --map player=COLUMN --map team_score=COLUMN"
                ),
            )
        return
    sides = ("side_a", "side_b") if draft["side_a"] or draft["side_b"] else ("winner", "loser")
    a, b = (draft[field] for field in sides)
    lacks_a_partner = len(a) != len(b) and options.columns.keys().isdisjoint(sides)
    if not draft["sides"] and (not (a and b) or lacks_a_partner):
        raise draft.question(
            _("The two sides could not be found."),
            _("--map side_a=COLUMN --map side_b=COLUMN (teammates' columns comma-separated) or --map sides=COLUMN"),
        )
    has_result = any(draft[field] for field in ("score", "score_a", "winner", "loser"))
    if not has_result or len(draft["score_a"]) != len(draft["score_b"]):
        raise draft.question(
            _("The result could not be found."),
            "--map score_a=COLUMN --map score_b=COLUMN, --map score=COLUMN or --map winner=COLUMN",
        )


def _check_years(draft: Draft) -> None:
    """Refuse dates without a year. A guess could be wrong unnoticed, after a gap in the dates or as the sheet grows."""
    if 0 < len(draft["played_at"]) < 3 and draft.holding(draft["played_at"][:1], lacks_a_year):
        example = next(filter(lacks_a_year, draft.values(draft["played_at"][0])))
        raise draft.as_table().question(
            _(
                "Dates such as “%(date)s” have no year. If the file was saved from a workbook, import the workbook, "
                "which has the years. Otherwise add them, or ignore the column to have the rows rated in their order. "
                "To ignore it, use --map played_at="
            )
            % {"date": printable(example)},
            "columns",
        )


def _check_whose_score_is_first(draft: Draft, options: Options) -> None:
    """Ask whose score is first if the away side is listed first. American sheets differ from others on this."""
    is_away_first = draft.side_labels == ("home", "away") and draft["side_a"] > draft["side_b"]
    if is_away_first and draft["score"] and options.columns.keys().isdisjoint(("side_a", "side_b")):
        del draft.fields["side_a"], draft.fields["side_b"]
        raise draft.question(
            _(
                "The away side is listed first, so the score could be either way round. Make side A the one whose "
                "score comes first."
            ),
            "--map side_a=COLUMN --map side_b=COLUMN",
        )
