"""Read a file, plan what it adds, and then either show the table that would follow or store it all at once."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from league.db.reading import snapshot
from league.models import Competition, Import, OutcomeType, Player, Spelling
from league.models.imports import pack
from league.queries.boards import board_of
from league.queries.cascade import Progress
from league.queries.imports import Recognition, table_after
from league.queries.organising import known_players
from league.queries.standings import Row, Standings
from league.queries.states import starting_ratings
from league.queries.tournaments.state import Tournament
from league.rules.archive import is_json
from league.rules.importing import REPLACE, Line, Report
from league.rules.sheets import similar_names
from league.services import audit
from league.services.admitting import require_admissible
from league.services.importing import changed_rows, replacing, target
from league.services.importing.archives import ArchiveContents
from league.services.importing.cast import Cast
from league.services.importing.championships import ChampionshipSheet
from league.services.importing.contents import Contents
from league.services.importing.order import Order, shortened
from league.services.importing.sheets import SheetContents
from league.services.locking import locked, require_open
from league.services.players import require_known
from league.services.recalculation import catch_up
from league.services.seasons import finish_competition
from ratings.errors import Refused

MAX_LISTED_RESPELLINGS = 20
# Roughly how much of the work reading is.
READ = 0.4


class Imported(NamedTuple):
    competition: Competition
    created: bool
    finished_at: datetime | None


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Rows hold no cycles, and searching them for some again and again as they pile up is a fifth of the work."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collecting()
def rehearse(data: bytes, order: Order, report: Report, progress: Progress) -> None:
    """Fill in the report, with the table, and store nothing. After a refusal it holds what had been found so far."""
    contents = _read(data, order, report)
    progress(READ)
    competition = target.existing(order) or target.stand_in(order, contents)
    report.is_rated = competition.is_rated
    now, table = (
        _replay(competition, contents, order, report, progress)
        if competition.is_rated
        else _try_out(contents, order, report)
    )
    for row in table:
        change = row.rating - now[row.player.pk] if row.player.pk in now else None
        report.table.append(Line(row.rank, row.player.name, row.rating, row.state.played, change))


def _try_out(contents: Contents, order: Order, report: Report) -> tuple[dict[int, int], list[Row]]:
    """A tournament is small, so it is simply imported and rolled back."""
    with transaction.atomic():
        competition, _created = target.find_or_create(order, contents)
        now = {row.player.pk: row.rating for row in board_of(competition)}
        _store(competition, contents, order, report, lambda _fraction: None)
        table = board_of(competition)[:]
        transaction.set_rollback(True)
    return now, table


def _replay(
    competition: Competition, contents: Contents, order: Order, report: Report, progress: Progress
) -> tuple[dict[int, int], list[Row]]:
    """Everyone's rating now, and the table that would follow."""
    with snapshot():
        plan = Plan(competition, contents, order, report)
        plan.check()
        ruleset = target.with_outcomes(competition.next_rules, plan.outcomes)
        table = table_after(
            competition,
            ruleset,
            added=contents.preview(ruleset, plan.cast),
            removed=plan.removed,
            moved=contents.moved,
            starts=contents.starts(plan.cast),
            unsaved=plan.cast.newcomers,
            progress=_after_reading(progress),
            expected=report.added,
        )
        return {row.player.pk: row.rating for row in Standings(competition)}, table


@_without_collecting()
def import_file(
    data: bytes, order: Order, report: Report, progress: Progress, then: Callable[[Competition], None] | None = None
) -> Imported:
    """All or nothing. `then` runs in the same transaction. `complete` follows, with the rows out of memory."""
    contents = _read(data, order, report)
    progress(READ)
    with transaction.atomic():
        competition, created = target.find_or_create(order, contents)
        _store(competition, contents, order, report, _after_reading(progress))
        if then:
            then(competition)
    return Imported(competition, created, contents.finished_at if created else None)


def complete(imported: Imported, actor: audit.Actor, progress: Progress | None = None) -> None:
    """Publish the numbers. A season that was exported finished is finished again, as of the same moment."""
    catch_up(imported.competition, progress)
    if imported.finished_at and imported.competition.is_open:
        finish_competition(imported.competition, actor, imported.finished_at, is_news=False)


def _store(competition: Competition, contents: Contents, order: Order, report: Report, progress: Progress) -> None:
    with locked(competition):
        plan = Plan(competition, contents, order, report)
        plan.check()
        plan.store(progress)


def _after_reading(progress: Progress) -> Progress:
    return lambda fraction: progress(READ + (1 - READ) * fraction)


def _read(data: bytes, order: Order, report: Report) -> Contents:
    if is_json(data):
        return ArchiveContents(data, report, order.options.get("system"))
    competition = target.outline(order)
    teams = competition.ruleset.rates_teams
    if competition.is_rated:
        return SheetContents(data, order.choices, report, teams=teams)
    if competition.mode == Competition.Mode.BRACKET:
        raise Refused(_("A bracket takes its matches from its draw, so a sheet cannot be imported into one."))
    is_drawn = bool(competition.pk) and Tournament(competition).is_drawn
    return ChampionshipSheet(data, order.choices, report, teams=teams, is_drawn=is_drawn)


class Plan:
    """What a file would add to a competition as it is now."""

    def __init__(self, competition: Competition, contents: Contents, order: Order, report: Report) -> None:
        self.competition, self.contents, self.order, self.report = competition, contents, order, report
        self.recognition = Recognition(competition, contents.fingerprints)
        contents.choose(competition, self.recognition)
        self.cast = Cast(competition, contents.names(), order.choices.same)
        require_known(order.actor, self.cast.players)
        require_admissible(competition, self.cast.players.values(), order.actor)
        self.outcomes = target.lacking_outcomes(competition, contents.outcomes()) if order.create else []
        lost = list(self.recognition.lost.values())
        self.changed_rows = REPLACE if contents.supersedes(lost) else order.choices.changed_rows
        self.removed = lost if self.changed_rows == REPLACE else []
        self._fill_in_report()

    def check(self) -> None:
        if self.contents.new or self.recognition.lost or self.cast.players:
            require_open(self.competition)
        ruleset = target.with_outcomes(self.competition.ruleset, self.outcomes)
        self.contents.check(self.competition, ruleset, self.cast)
        if self.recognition.lost and not self.changed_rows:
            raise changed_rows.question(self.recognition)

    def store(self, progress: Progress) -> None:
        competition, contents, cast, order = self.competition, self.contents, self.cast, self.order
        copies = replacing.copy_lost(self.recognition) if self.removed else []
        if self.recognition.lost:
            changed_rows.settle(competition, self.recognition, self.changed_rows)
        if cast.players or copies:
            replacing.set_aside(copies, self._add(progress))
        if cast.players or self.removed:
            counts = {"added": len(contents.new), "removed": len(self.removed), "newcomers": len(cast.newcomers)}
            audit.log(order.actor, "import.done", competition, after=counts)

    def _add(self, progress: Progress) -> Import:
        competition, contents, cast, order = self.competition, self.contents, self.cast, self.order
        cast.enrol()
        if self.outcomes:
            target.add_outcomes(competition, self.outcomes, order.actor)
        starts = contents.starts(cast)
        earlier = starting_ratings(competition) if starts else {}
        event_ids = contents.store(competition, cast, order.actor, progress)
        record = Import.objects.create(
            competition=competition,
            file_name=shortened(order.file_name),
            actor=order.actor,
            size=len(event_ids),
            options=order.options,
            continues_id=max(self.recognition.sheet_ids, default=None),
            fingerprints=pack([contents.fingerprints[index] for index in contents.new]),
            event_ids=pack(event_ids),
            newcomers=pack([player.pk for player in cast.newcomers]),
            earlier_starts={player: earlier.get(player) for player in starts},
        )
        Spelling.objects.bulk_create(
            Spelling(source=record, key=key, player_id=player.pk)
            for key, player in cast.spellings_to_remember().items()
        )
        return record

    def _fill_in_report(self) -> None:
        report, actor = self.report, self.order.actor
        report.added, report.removed = len(self.contents.new), len(self.removed)
        report.known = len(self.contents.fingerprints) - report.added
        # Look-alikes are never suggested from another's private competition.
        players = known_players(actor) if actor else Player.objects.filter(alias_of=None)
        known = dict.fromkeys(
            players.filter(is_team=self.competition.ruleset.rates_teams).values_list("name", flat=True)
        )
        report.newcomers = list({each.name: None for each in self.cast.players.values() if each.name not in known})
        if report.newcomers:
            report.similar = similar_names(report.newcomers, known)
        for name, player in list(self.cast.respelt.items())[:MAX_LISTED_RESPELLINGS]:
            report.notes.append(_("“%(name)s” was read as %(player)s.") % {"name": name, "player": player})
        if self.outcomes:
            report.notes.append(
                _("New outcome types: %(names)s. Check in the discipline whether each should count for rating.")
                % {"names": ", ".join(map(_with_its_worth, self.outcomes))}
            )


def _with_its_worth(outcome: OutcomeType) -> str:
    return outcome.name if outcome.counts else _("%(name)s (not rated)") % {"name": outcome.name}
