"""Importing into a ladder without keeping anyone waiting: plan from a snapshot, stage the rows, and only then lock.

Results that arrive meanwhile count as entered after the import. A change to anything that the plan relies on raises
`Overtaken`.
"""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import accumulate
from typing import Any

from django.db import IntegrityError, connection, transaction

from league import features
from league.core.models import Competition, Event, Participant, Player
from league.core.queries.history import FIRST_UNSAVED_ID
from league.core.rules.names import tidy_name
from league.core.services.locks import lock_in_order, locked
from league.core.services.rules import add_outcomes
from league.importing.rules.report import Report
from league.importing.services import target
from league.importing.services.contents import Contents, Order
from league.importing.services.fitting import fitted_settings
from league.importing.services.plan import ImportPlan
from league.infra.batches import Progress, batches, portion
from league.infra.db import writes
from league.infra.db.reads import raw_rows, snapshot
from league.infra.db.staging import Overtaken, Stage, staging
from ratings.errors import Outdated

# An event is a row, and so is each player in it. Writing these takes about half a second.
MOST_ROWS_UNDER_LOCK = 165_000
# What recording a result, or recalculating, changes in a competition's row.
EVER_CHANGING = {"revision", "match_count", "linked_counts", "owed_id", "ruleset", "tiers", "engine_version"}


class NotALadder(Exception):
    """Other kinds work out their tables and fixtures from the new matches, which they can do only under the lock."""


class Part:
    """What a file adds to one competition."""

    def __init__(self, contents: Contents, order: Order, report: Report, progress: Progress) -> None:
        features.load("hooks")  # A command would otherwise import them under the lock.
        existing = target.existing(order)
        competition = existing or target.stand_in(order, contents, report)
        if not competition.is_rated:
            raise NotALadder
        self.is_new = existing is None
        with snapshot():
            if existing:
                existing.refresh_from_db()
                if order.revision not in (None, existing.revision):
                    raise Outdated
            self.plan = plan = ImportPlan(competition, contents, order, report)
            plan.check()
            plan.settings = fitted_settings(plan)
            self._players = {each.pk for each in plan.cast.players.values() if each.pk < FIRST_UNSAVED_ID}
            self._outcomes, plan.outcomes = plan.outcomes, []
            self._basis = self._read_basis()

    def found(self) -> object:
        """Save the competition and the outcome types, if they are new, and return the ids that events need."""
        plan = self.plan
        if self.is_new:
            plan.competition, created = target.find_or_create(plan.order, plan.contents, plan.report)
            if not created:
                raise Overtaken
        if self._outcomes:
            with locked(plan.competition) as competition:
                add_outcomes(competition, list(map(copy, self._outcomes)), plan.order.actor)
        return plan.competition.pk, plan.competition.ruleset.outcomes

    def require_unchanged(self) -> None:
        """Call under the lock."""
        if self._read_basis() != self._basis:
            raise Overtaken

    def _read_basis(self) -> list[object]:
        plan = self.plan
        players = raw_rows(Player.objects.order_by("pk").values_list("pk", "key", "alias_of"))
        basis: list[object] = [row for row in players if row[0] in self._players]
        if self.is_new:
            return basis
        if not (competition := Competition.objects.filter(pk=plan.competition.pk).first()):
            raise Overtaken
        names = {field.attname for field in competition._meta.concrete_fields} - EVER_CHANGING
        basis += [{name: getattr(competition, name) for name in names}, self._rules_of(competition)]
        basis += competition.imports.order_by("pk").values_list("pk", "undone_at")
        for batch in batches(sorted({*plan.removed, *plan.amendments, *plan.contents.moved})):
            basis += raw_rows(Event.objects.filter(pk__in=batch).order_by("pk").values_list("status", "at", "sides"))
        return basis

    def _rules_of(self, competition: Competition) -> object:
        """Without the outcome types that this import adds."""
        rules, own = competition.next_rules, {each.name for each in self._outcomes}
        return rules.engine, rules.scoring, [each for each in rules.outcomes if each.name not in own]


def store(parts: Sequence[Part], progress: Progress, then: Callable[[Competition], None] | None) -> None:
    plans = [part.plan for part in parts]
    rows = (1 + plan.contents.players_in(position) for plan in plans for position in plan.contents.new)
    is_large = any(total > MOST_ROWS_UNDER_LOCK for total in accumulate(rows))
    with staging(Event, Participant, is_large=is_large) as stage:
        stage.prepare(lambda: [part.found() for part in parts])
        enrol = _number_newcomers(plans, stage)
        for index, plan in enumerate(plans):
            plan.contents.write_ahead(plan.competition, plan.cast, stage, portion(progress, index, len(plans)))
        with stage.ending():
            try:
                with transaction.atomic():
                    enrol()
                    stage.publish()
            except IntegrityError:
                # A newcomer's name has been taken, or a player has been deleted.
                raise Overtaken from None
            lock_in_order(Competition.objects.filter(pk__in=[plan.competition.pk for plan in plans]))
            for part in parts:
                part.require_unchanged()
            for plan in plans:
                with locked(plan.competition):
                    plan.store(progress)
            if then:
                then(plans[0].competition)


def _number_newcomers(plans: Sequence[ImportPlan], stage: Stage) -> Callable[[], None]:
    """Give them their ids, and return the quick step that saves them. Several parts may bring the same one."""
    newcomers = [player for plan in plans for player in plan.cast.newcomers]
    firsts: dict[tuple[str, bool], Player] = {}
    for player in newcomers:
        firsts.setdefault((player.key, player.is_team), player)
    ids = dict(zip(firsts, stage.reserve_ids(Player, len(firsts)), strict=True))
    for player in newcomers:
        player.pk, player.name = ids[player.key, player.is_team], tidy_name(player.name)
    fields: Any = Player._meta.concrete_fields
    rows = [[each.get_db_prep_save(each.pre_save(one, True), connection) for each in fields] for one in firsts.values()]
    return lambda: writes.insert(Player, [each.name for each in fields], rows)
