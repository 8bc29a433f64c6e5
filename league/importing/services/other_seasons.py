"""A sheet may run on from one season into the next. What one season counted must not count in another."""

from collections.abc import Mapping, Sequence
from math import inf

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.models import Competition, Event
from league.core.queries.calendar import day_of
from league.core.queries.competitions import earlier_seasons, later_seasons
from league.importing.queries.imports import Recognition, matches_on, rows_imported_into
from league.importing.rules.report import COUNT, MAX_LISTED, SKIP, TELLING_RUN, Asked, Choices
from league.importing.rules.row_matching import pair_equal
from league.importing.rules.sheets import Result
from league.importing.services.cast import Names
from league.importing.services.contents import Contents
from league.infra.batches import batches


def find(
    competition: Competition, contents: Contents, new: Sequence[int], names: Names, choices: Choices
) -> tuple[set[int], list[Asked]]:
    """The positions, among `new`, of the results to leave out, and the question if some could be either season's."""
    results, answer = contents.results, contents.reading.other_seasons
    before, after = list(earlier_seasons(competition)), list(later_seasons(competition))
    if not (results and (before or after)):
        return set(), []
    earlier, later = rows_imported_into(before), rows_imported_into(after)
    rows = contents.rows(new)
    past, ahead = _among(rows, earlier), _among(rows, later)
    if results[0].played_at:
        days = {index: day_of(row.played_at) for index, row in rows.items() if row.played_at}
        ended, began = max(map(days.__getitem__, past), default=0), min(map(days.__getitem__, ahead), default=inf)
        certain = past | ahead | {index for index, day in days.items() if day > began}
        days = {index: day for index, day in days.items() if index not in certain}
        theirs = {season: Recognition(season, contents.fingerprints) for season in before + after if days}
        # Unknown rows from the days of an earlier season are probably corrections to it.
        changed = _days_of([pk for season, each in theirs.items() if season in before for pk in each.lost])
        equal = _equal_to_their_matches(theirs, rows, days, names)
        doubtful = equal | {index for index, day in days.items() if day < ended or day in changed}
        if equal and answer == COUNT:
            answer = choices.other_seasons  # An earlier answer, about other rows, must not count a match twice.
    else:
        certain = past.intersection(range(_length_of_run(results, earlier)))
        doubtful = (past | ahead) - certain
    if not doubtful:
        return certain, []
    asked = _question([results[index] for index in sorted(doubtful)], answer)
    asked.require_answer()
    return certain | doubtful if answer == SKIP else certain, [asked]


def _among(rows: Mapping[int, Result], imported: Sequence[tuple[int, ...]]) -> set[int]:
    known = set().union(*imported)
    return {index for index, row in rows.items() if row.fingerprint in known}


def _days_of(lost: Sequence[int]) -> set[int]:
    """Where the sheet no longer has what an earlier season imported. That may be that season's very last day."""
    return {day for ids in batches(lost) for day in Event.objects.filter(pk__in=ids).values_list("day", flat=True)}


def _equal_to_their_matches(
    seasons: Mapping[Competition, Recognition], rows: Mapping[int, Result], days: Mapping[int, int], names: Names
) -> set[int]:
    matches = {
        pk: match.meaning
        for season, recognition in seasons.items()
        for pk, match in matches_on(season, set(days.values()), without=set(recognition.known.values())).items()
    }
    played_on = {each.day for each in matches.values()}
    meanings = names.meanings({index: rows[index] for index, day in days.items() if day in played_on})
    return set(pair_equal(meanings, matches))


def _length_of_run(results: Sequence[Result], imported: Sequence[tuple[int, ...]]) -> int:
    """How many rows at the top of the sheet exactly repeat whole earlier imports."""
    rows, length = tuple(result.fingerprint for result in results), 0
    for each in imported:
        if rows[length : length + len(each)] == each:
            length += len(each)
    return length if length >= TELLING_RUN else 0


def _question(rows: Sequence[Result], answer: str | None) -> Asked:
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
        % {"row": row.row, "a": " + ".join(row.line_ups[0]), "b": ", ".join(map(" + ".join, row.line_ups[1:]))}
        for row in rows[:MAX_LISTED]
    ] + ["…"] * (count > MAX_LISTED)
    advice = _("Use --other-seasons skip to leave them out, or --other-seasons count to count them in this season.")
    answers = {
        SKIP: _("They belong to another season: leave them out"),
        COUNT: _("They belong to this season: count them"),
    }
    message = "\n".join([problem % {"count": f"{count:,}"}, *listed, advice])
    return Asked(message=message, option="other_seasons", answers=answers, answer=answer)
