"""Read a file, plan what it adds, and then either show the table that would follow or store it all at once."""

import gc
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from typing import NamedTuple, TypeVar

from django.db import transaction

from league.core.models import Competition
from league.core.queries.links import ladder_of
from league.core.queries.permissions import can_see
from league.core.queries.previews import table_once_recalculated
from league.core.queries.rows import Row
from league.core.queries.standings import Standings, standings_of
from league.core.services import audit
from league.core.services.locks import locked
from league.core.services.recalculation import catch_up
from league.importing.queries.imports import table_after
from league.importing.rules.report import Line, Report
from league.importing.rules.sheets import BadRows
from league.importing.rules.sheets.workbook import unpacked_size
from league.importing.services import large_files, old_rows, target
from league.importing.services.archive_extras import finish_again
from league.importing.services.contents import Contents, Ending, Order
from league.importing.services.files import read_contents
from league.importing.services.fitting import fitted_settings, previewed_rules
from league.importing.services.parts import parts_of
from league.importing.services.plan import ImportPlan
from league.infra.batches import Progress, without_collecting
from league.infra.db.reads import snapshot
from league.infra.db.staging import Overtaken
from ratings.errors import Outdated, Refused
from ratings.events import exact

# Roughly how much of the work reading is.
READ = 0.4
# Some 2,000 rows. A larger file is planned and written without the lock, unless other changes keep overtaking it.
MOST_BYTES_UNDER_LOCK = 100_000
ATTEMPTS_WITHOUT_LOCK = 5

Done = TypeVar("Done")
Work = Callable[[Contents, Order, Report, Progress], Done]


class Imported(NamedTuple):
    competition: Competition
    created: bool
    ending: Ending | None


@without_collecting()
def preview_file(data: bytes, order: Order, report: Report, progress: Progress) -> None:
    """Fill in the report, with the table, and store nothing. After a refusal it holds what had been found so far."""
    _for_each_part(_preview, data, order, report, progress)


@without_collecting()
def import_file(
    data: bytes, order: Order, report: Report, progress: Progress, then: Callable[[Competition], None] | None = None
) -> list[Imported]:
    """All or nothing. `then` runs in the same transaction. `complete` follows, with the rows out of memory."""
    if unpacked_size(data) > MOST_BYTES_UNDER_LOCK:
        before = deepcopy(report)
        for _attempt in range(ATTEMPTS_WITHOUT_LOCK):
            try:
                return _import_large_file(data, order, report, progress, then)
            except (Overtaken, large_files.NotALadder) as reason:
                vars(report).update(vars(deepcopy(before)))
                if isinstance(reason, large_files.NotALadder):
                    break
    if not order.choices.competition_column:
        # The transaction begins only once the file has been read, because on SQLite it keeps other writers waiting.
        return _for_each_part(partial(_import, then=then), data, order, report, progress)
    with transaction.atomic():
        imported = _for_each_part(_import, data, order, report, progress)
        if then:
            then(imported[0].competition)
    return imported


def _import_large_file(
    data: bytes, order: Order, report: Report, progress: Progress, then: Callable[[Competition], None] | None
) -> list[Imported]:
    parts = _for_each_part(large_files.Part, data, order, report, _between(progress, 0, READ))
    large_files.store(parts, _between(progress, READ, 1), then)
    return [_imported(each.plan, created=each.is_new) for each in parts]


def complete(imported: Imported, actor: audit.Actor, progress: Progress | None = None) -> None:
    """Publish the numbers. A season that was exported finished is finished again, as of the same moment."""
    catch_up(imported.competition, progress)
    if imported.ending and imported.competition.is_open:
        finish_again(imported.competition, imported.ending, actor)


def _for_each_part(work: Work[Done], data: bytes, order: Order, report: Report, progress: Progress) -> list[Done]:
    """A refusal waits for the other parts, so that all the sheet's bad rows are listed together."""
    parts = parts_of(data, order)
    if not order.choices.competition_column:
        return [_read_and_do(work, *parts[0], report, progress)]
    done, errors, refusals = [], BadRows(), []
    for index, (own_data, own_order) in enumerate(parts):
        own = Report(name=own_order.defaults["name"], slug=own_order.slug)
        share = _between(progress, index / len(parts), (index + 1) / len(parts))
        try:
            done.append(_read_and_do(work, own_data, own_order, own, share))
        except BadRows as more:
            errors.extend(more)
        except Refused as refusal:
            refusal.args = (f"{own.name}. {refusal}",)
            refusals.append(refusal)
        report.add_part(own)
    errors.raise_if_any()
    if refusals:
        raise refusals[0]
    return done


def _read_and_do(work: Work[Done], data: bytes, order: Order, report: Report, progress: Progress) -> Done:
    """Some rows turn out to be bad only against the competition's rules. If those are answered, it starts again."""
    contents = read_contents(data, order, report)
    gc.collect(0)  # The reader's caches, which would otherwise wait until the import is over.
    progress(READ)
    notes = report.notes = [*order.notes, *report.notes]
    while True:
        report.notes = notes.copy()
        try:
            return work(contents, order, report, _between(progress, READ, 1))
        except BadRows:
            if not contents.apply_answers():
                contents.offer_bad_rows()
                raise


def _preview(contents: Contents, order: Order, report: Report, progress: Progress) -> None:
    competition = target.existing(order) or target.stand_in(order, contents, report)
    report.is_rated, report.revision = competition.is_rated, competition.revision
    report.has_figure = competition.ruleset.has_figure
    now, table = (
        _replay(competition, contents, order, report, progress)
        if competition.is_rated
        else _try_out(contents, order, report)
    )
    report.table += _lines(now, table)


def _lines(now: dict[int, int], table: list[Row]) -> Iterator[Line]:
    for row in table:
        change = exact(row.rating - now[row.player.pk]) if row.player.pk in now else None
        yield Line(row.rank, row.player.name, row.rating, row.state.played, change)


def _try_out(contents: Contents, order: Order, report: Report) -> tuple[dict[int, int], list[Row]]:
    """Preview a league or knockout by importing it and rolling back, which is cheap because they are small."""
    with transaction.atomic():
        competition, _created = target.find_or_create(order, contents, report)
        now = {row.player.pk: row.rating for row in standings_of(competition)}
        ladder = ladder_of(competition)
        if ladder and order.actor and not can_see(order.actor, ladder):
            ladder = None
        rated = {row.player.pk: row.rating for row in Standings(ladder)} if ladder else {}
        _store(competition, contents, order, report, lambda _fraction: None)
        table = standings_of(competition)[:]
        if ladder and (moved := table_once_recalculated(ladder)):
            report.ladders = [Report(name=ladder.name, slug=ladder.slug, table=list(_lines(rated, moved)))]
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
            corrected={each.pk: each.sides for each in old_rows.amended(plan.amendments)},
            starts=contents.starts(plan.cast),
            unsaved=plan.cast.newcomers,
            former_ids=ending.former_ids if ending else None,
            progress=progress,
            expected=report.added,
        )
        return {row.player.pk: row.rating for row in Standings(competition)}, table


@transaction.atomic
def _import(
    contents: Contents,
    order: Order,
    report: Report,
    progress: Progress,
    then: Callable[[Competition], None] | None = None,
) -> Imported:
    competition, created = target.find_or_create(order, contents, report)
    plan = _store(competition, contents, order, report, progress)
    if then:
        then(competition)
    return _imported(plan, created=created)


def _imported(plan: ImportPlan, *, created: bool) -> Imported:
    return Imported(plan.competition, created, plan.contents.ending(plan.cast) if created else None)


def _store(
    competition: Competition, contents: Contents, order: Order, report: Report, progress: Progress
) -> ImportPlan:
    with locked(competition):
        if order.revision not in (None, competition.revision):
            raise Outdated
        plan = ImportPlan(competition, contents, order, report)
        plan.check()
        plan.settings = fitted_settings(plan)
        plan.store(progress)
    return plan


def _between(progress: Progress, start: float, end: float) -> Progress:
    return lambda fraction: progress(start + (end - start) * fraction)
