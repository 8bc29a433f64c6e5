"""Read a file, plan what it adds, and then either show the table that would follow or store it all at once."""

from collections.abc import Callable
from typing import NamedTuple

from django.db import transaction

from league.core.models import Competition
from league.core.queries.rows import Row
from league.core.queries.standings import Standings, standings_of
from league.core.services import audit
from league.core.services.locks import locked
from league.core.services.recalculation import catch_up
from league.importing.queries.imports import table_after
from league.importing.rules.report import Line, Report
from league.importing.services import target
from league.importing.services.archive_extras import finish_again
from league.importing.services.contents import Contents, Ending, Order
from league.importing.services.files import read_contents
from league.importing.services.fitting import adopt_fitted_settings, previewed_rules
from league.importing.services.plan import ImportPlan
from league.infra.batches import Progress, without_collecting
from league.infra.db.reads import snapshot
from ratings.errors import Outdated
from ratings.events import exact

# Roughly how much of the work reading is.
READ = 0.4


class Imported(NamedTuple):
    competition: Competition
    created: bool
    ending: Ending | None


@without_collecting()
def start_preview_job(data: bytes, order: Order, report: Report, progress: Progress) -> None:
    """Fill in the report, with the table, and store nothing. After a refusal it holds what had been found so far."""
    contents = read_contents(data, order, report)
    progress(READ)
    competition = target.existing(order) or target.stand_in(order, contents)
    report.is_rated, report.revision = competition.is_rated, competition.revision
    now, table = (
        _replay(competition, contents, order, report, progress)
        if competition.is_rated
        else _try_out(contents, order, report)
    )
    for row in table:
        change = exact(row.rating - now[row.player.pk]) if row.player.pk in now else None
        report.table.append(Line(row.rank, row.player.name, row.rating, row.state.played, change))


def _try_out(contents: Contents, order: Order, report: Report) -> tuple[dict[int, int], list[Row]]:
    """Preview a league or knockout by importing it and rolling back, which is cheap because they are small."""
    with transaction.atomic():
        competition, _created = target.find_or_create(order, contents)
        now = {row.player.pk: row.rating for row in standings_of(competition)}
        _store(competition, contents, order, report, lambda _fraction: None)
        table = standings_of(competition)[:]
        transaction.set_rollback(True)
    return now, table


def _replay(
    competition: Competition, contents: Contents, order: Order, report: Report, progress: Progress
) -> tuple[dict[int, int], list[Row]]:
    """Everyone's rating now, and the table that would follow."""
    with snapshot():
        plan = ImportPlan(competition, contents, order, report)
        plan.check()
        ruleset = previewed_rules(plan)
        ending = contents.ending(plan.cast)
        table = table_after(
            competition,
            ruleset,
            added=contents.preview(ruleset, plan.cast),
            removed=plan.removed,
            moved=contents.moved,
            starts=contents.starts(plan.cast),
            unsaved=plan.cast.newcomers,
            former_ids=ending.former_ids if ending else None,
            progress=_after_reading(progress),
            expected=report.added,
        )
        return {row.player.pk: row.rating for row in Standings(competition)}, table


@without_collecting()
def import_file(
    data: bytes, order: Order, report: Report, progress: Progress, then: Callable[[Competition], None] | None = None
) -> Imported:
    """All or nothing. `then` runs in the same transaction. `complete` follows, with the rows out of memory."""
    contents = read_contents(data, order, report)
    progress(READ)
    with transaction.atomic():
        competition, created = target.find_or_create(order, contents)
        plan = _store(competition, contents, order, report, _after_reading(progress))
        if then:
            then(competition)
    return Imported(competition, created, contents.ending(plan.cast) if created else None)


def complete(imported: Imported, actor: audit.Actor, progress: Progress | None = None) -> None:
    """Publish the numbers. A season that was exported finished is finished again, as of the same moment."""
    catch_up(imported.competition, progress)
    if imported.ending and imported.competition.is_open:
        finish_again(imported.competition, imported.ending, actor)


def _store(
    competition: Competition, contents: Contents, order: Order, report: Report, progress: Progress
) -> ImportPlan:
    with locked(competition):
        if order.revision not in (None, competition.revision):
            raise Outdated
        plan = ImportPlan(competition, contents, order, report)
        plan.check()
        adopt_fitted_settings(plan)
        plan.store(progress)
    return plan


def _after_reading(progress: Progress) -> Progress:
    return lambda fraction: progress(READ + (1 - READ) * fraction)
