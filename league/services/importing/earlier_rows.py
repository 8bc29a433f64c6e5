"""A sheet may run on from one season into the next. What an earlier season counted must not count again."""

from collections.abc import Sequence

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.db.writing import batches
from league.models import Competition, Event
from league.models.imports import unpack
from league.queries.calendar import day_of
from league.queries.imports import Recognition, earlier_imports, earlier_seasons
from league.rules.importing import COUNT, SKIP
from league.rules.sheets import Question, Result

# Fewer dateless results than this may well repeat by chance, even in the same order.
TELLING_RUN = 10
MAX_LISTED = 10


def find(competition: Competition, results: Sequence[Result], new: Sequence[int], answer: str | None) -> set[int]:
    """The positions, among `new`, of the results to leave out. It asks about those that could be either season's."""
    imported = [unpack(each) for each in earlier_imports(competition).values_list("fingerprints", flat=True)]
    if not imported or not results:
        return set()
    known, new = set().union(*imported), [index for index in new if index < len(results)]
    repeated = {index for index in new if results[index].fingerprint in known}
    if results[0].played_at:
        certain, doubtful = repeated, _backdated(results, new, repeated, _days_of_lost_rows(competition, results))
    else:
        certain = repeated.intersection(range(_length_of_run(results, imported)))
        doubtful = repeated - certain
    if doubtful and not answer:
        raise _question([results[index] for index in sorted(doubtful)])
    return certain | doubtful if answer == SKIP else certain


def _backdated(results: Sequence[Result], new: Sequence[int], repeated: set[int], lost: set[int]) -> set[int]:
    """Unknown rows from the days of an earlier season, which are probably corrections to it."""
    days = {index: day_of(at) for index in new if repeated and (at := results[index].played_at)}
    last_day = max((days[index] for index in repeated), default=0)
    return {index for index, day in days.items() if day < last_day or day in lost} - repeated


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
            "%(count)s row has no date, and equals one that an earlier season imported:",
            "%(count)s rows have no date, and equal ones that an earlier season imported:",
            count,
        )
    listed = [
        _("Row %(row)s: %(a)s against %(b)s")
        % {"row": row.row, "a": " + ".join(row.side_a), "b": " + ".join(row.side_b)}
        for row in rows[:MAX_LISTED]
    ] + ["…"] * (count > MAX_LISTED)
    advice = _("Use --earlier-rows skip to leave them out, or --earlier-rows count to count them in this season.")
    answers = {SKIP: _("An earlier season's: leave them out"), COUNT: _("This season's: count them")}
    message = "\n".join([problem % {"count": f"{count:,}"}, *listed, advice])
    return Question(message, option="earlier_rows", choices=answers)
