"""Which kind of file this is, and what was said about it when it was last imported."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict, replace
from itertools import islice

from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.queries.competitions import earlier_seasons
from league.importing.models import Import
from league.importing.queries.imports import Recognition
from league.importing.rules.archive import is_json
from league.importing.rules.report import Choices, Reading, Report
from league.importing.rules.sheets import Question
from league.importing.services import target
from league.importing.services.archives import ArchiveContents
from league.importing.services.contents import Contents, Order
from league.importing.services.leagues import LeagueSheet
from league.importing.services.sheets import SheetContents
from ratings.errors import Refused

MOST_READINGS_TRIED = 3


def read_contents(data: bytes, order: Order, report: Report) -> Contents:
    """Read a file, reusing earlier answers only if they show it to be the same sheet.

    Another may need other answers.
    """
    if is_json(data):
        return ArchiveContents(data, report, order.options.get("system"))
    competition = target.outline(order)
    for season, choices in _with_earlier_answers(competition, order.choices):
        if contents := _read_as_before(data, competition, replace(order, choices=choices), report, season):
            return contents
    try:
        contents = _read_sheet(data, competition, order, report)
    except Question:
        if contents := _read_without_scores(data, competition, order, report):
            return contents
        raise
    if contents.has_bad_rows and (scoreless := _read_without_scores(data, competition, order, report)):
        return scoreless
    if competition.pk and order.choices.reading != Reading():
        contents.earlier_readings = _sheets_read_otherwise(data, competition, order)
    return contents


def _read_as_before(
    data: bytes, competition: Competition, order: Order, report: Report, season: Competition
) -> SheetContents | None:
    """`None`, with the report as it was, unless `season` has imported the sheet that this reading gives."""
    before = deepcopy(report)
    report.notes = []
    with suppress(Refused):
        contents = _read_sheet(data, competition, order, report)
        if Recognition(season, contents.fingerprints).sheet_ids:
            report.notes.append(_("This sheet was imported before, and has been read in the same way."))
            return contents
    vars(report).update(vars(before))
    return None


def _read_without_scores(data: bytes, competition: Competition, order: Order, report: Report) -> SheetContents | None:
    """Version 1 read only the winners of some sheets, such as golf's, whose scores may not fit the competition."""
    if not (competition.pk and competition.imports.filter(version=1, undone_at=None).exists()):
        return None
    choices = replace(order.choices, columns={"score_a": [], "score_b": [], "score": []} | order.choices.columns)
    return _read_as_before(data, competition, replace(order, choices=choices), report, competition)


def _sheets_read_otherwise(data: bytes, competition: Competition, order: Order) -> set[int]:
    """A changed answer, such as the order of day and month, can change every row of what is still the same sheet."""
    readings = competition.imports.filter(undone_at=None).order_by("-pk").values_list("reading", flat=True)
    others = {repr(each): each for each in readings if each != order.choices.reading}
    for reading in islice(others.values(), MOST_READINGS_TRIED):
        with suppress(Refused):
            choices = replace(order.choices, **asdict(reading))
            contents = _read_sheet(data, competition, replace(order, choices=choices), Report())
            recognition = Recognition(competition, contents.fingerprints)
            # Dateless rows are too often equal by chance for a likeness to settle it.
            if recognition.sheet_ids and (contents.kind == Import.Kind.DATED or not recognition.new):
                return recognition.sheet_ids
    return set()


def _with_earlier_answers(competition: Competition, choices: Choices) -> list[tuple[Competition, Choices]]:
    """Each with the season in which it was given."""
    found = []
    for season in [competition, *earlier_seasons(competition)] if competition.pk else []:
        for reading in season.imports.filter(undone_at=None).order_by("-pk").values_list("reading", flat=True):
            completed = choices.completed_by(reading if season == competition else replace(reading, other_seasons=None))
            if completed != choices and (season, completed) not in found:
                found.append((season, completed))
    return found[:MOST_READINGS_TRIED]


def _read_sheet(data: bytes, competition: Competition, order: Order, report: Report) -> SheetContents:
    if competition.mode == Competition.Mode.KNOCKOUT:
        raise Refused(_("A knockout takes its matches from its draw, so a sheet cannot be imported into one."))
    kind = LeagueSheet if competition.is_tournament else SheetContents
    contents = kind(data, order, report, competition, scoring := target.settled_scoring(competition, order))
    if scoring and contents.traits.lowest_wins and not scoring.lowest_wins:
        message = _("In this sheet the lowest score wins, but in %(name)s the highest does. Turn on lowest_wins there.")
        raise Refused(message % {"name": competition.name or order.slug})
    return contents
