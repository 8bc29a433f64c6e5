"""A sheet may run on from one season into the next. What one season counted must not count in another."""

from collections.abc import Mapping, Sequence
from math import inf

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.models import Competition, Event
from league.queries.calendar import day_of
from league.queries.imports import Recognition, earlier_seasons, later_seasons, rows_imported_into
from league.rules.bulk import batches
from league.rules.importing import COUNT, SKIP
from league.rules.sheets import Question, Result

# Fewer dateless results than this may well repeat by chance, even in the same order.
TELLING_RUN = 10
MAX_LISTED = 10


def find(competition: Competition, results: Sequence[Result], new: Sequence[int], answer: str | None) -> set[int]:
    """The positions, among `new`, of the results to leave out. It asks about those that could be either season's."""
    earlier, later = rows_imported_into(earlier_seasons(competition)), rows_imported_into(later_seasons(competition))
    if not (results and (earlier or later)):
        return set()
    rows = {index: results[index] for index in new if index < len(results)}
    past, ahead = _among(rows, earlier), _among(rows, later)
    if results[0].played_at:
        days = {index: day_of(row.played_at) for index, row in rows.items() if row.played_at}
        ended, began = max(map(days.__getitem__, past), default=0), min(map(days.__getitem__, ahead), default=inf)
        certain = past | ahead | {index for index, day in days.items() if day > began}
        # Unknown rows from the days of an earlier season are probably corrections to it.
        changed = _days_of_lost_rows(competition, results)
        doubtful = {index for index, day in days.items() if day < ended or day in changed} - certain
    else:
        certain = past.intersection(range(_length_of_run(results, earlier)))
        doubtful = (past | ahead) - certain
    if doubtful and not answer:
        raise _question([results[index] for index in sorted(doubtful)])
    return certain | doubtful if answer == SKIP else certain


def _among(rows: Mapping[int, Result], imported: Sequence[tuple[int, ...]]) -> set[int]:
    known = set().union(*imported)
    return {index for index, row in rows.items() if row.fingerprint in known}


def _days_of_lost_rows(competition: Competition, results: Sequence[Result]) -> set[int]:
    """Where the sheet no longer has what an earlier season imported. That may be that season's very last day."""
    rows = [result.fingerprint for result in results]
    lost = [pk for season in earlier_seasons(competition) for pk in Recognition(season, rows).lost.values()]
    return {day for ids in batches(lost) for day in Event.objects.filter(pk__in=ids).values_list("day", flat=True)}


def _length_of_run(results: Sequence[Result], imported: Sequence[tuple[int, ...]]) -> int:
    """How far from its top the sheet repeats whole imports, row for row."""
    rows, length = tuple(result.fingerprint for result in results), 0
    for each in imported:
        if rows[length : length + len(each)] == each:
            length += len(each)
    return length if length >= TELLING_RUN else 0


def _question(rows: Sequence[Result]) -> Question:
    count = len(rows)
    if rows[0].played_at:
        problem = ngettext(
            "%(count)s new or changed row is dated among an earlier season's results:",
            "%(count)s new or changed rows are dated among an earlier season's results:",
            count,
        )
    else:
        problem = ngettext(
            "%(count)s row has no date, and equals one that another season imported:",
            "%(count)s rows have no date, and equal ones that another season imported:",
            count,
        )
    listed = [
        _("Row %(row)s: %(a)s against %(b)s")
        % {"row": row.row, "a": " + ".join(row.side_a), "b": " + ".join(row.side_b)}
        for row in rows[:MAX_LISTED]
    ] + ["…"] * (count > MAX_LISTED)
    advice = _("Use --other-seasons skip to leave them out, or --other-seasons count to count them in this season.")
    answers = {SKIP: _("Another season's: leave them out"), COUNT: _("This season's: count them")}
    message = "\n".join([problem % {"count": f"{count:,}"}, *listed, advice])
    return Question(message, option="other_seasons", choices=answers)
