"""Imports a JSON export."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import msgspec
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Event, OutcomeType, Player
from league.core.queries.competitions import pick_outcome
from league.core.queries.history import FIRST_UNSAVED_ID, for_engine
from league.core.rules.names import name_key
from league.core.rules.ruleset import Ruleset
from league.core.services import history
from league.core.services.audit import Actor
from league.core.services.starting_ratings import set_starting_ratings
from league.core.services.validation import clean_reason
from league.importing.models import Import
from league.importing.queries.imports import Recognition, Timed
from league.importing.rules.archive import Value, read_archive, take_fingerprints, with_distinct_names
from league.importing.rules.report import Report
from league.importing.rules.sheets import Finish, Result
from league.importing.services.archive_checks import check_dates, check_events
from league.importing.services.archive_extras import restore_reports, restore_rosters
from league.importing.services.cast import Cast
from league.importing.services.contents import Contents, Ending
from league.importing.services.tournaments import restore_tournament
from league.infra.batches import Progress
from ratings.errors import Refused
from ratings.events import players_of

# A file may not make a competition public, turn on sanctions, or refer to another competition on this site.
NOT_FROM_A_FILE = frozenset({"slug", "visibility", "carry_source", "counts_for", "fair_play"})


class ArchiveContents(Contents):
    kind = Import.Kind.EXPORT

    def __init__(self, data: bytes, report: Report, system: str | None) -> None:
        """`system` is the rating system that was asked for, if any. The file's settings may not suit it."""
        as_written = read_archive(data)
        self._archive = archive = with_distinct_names(as_written)
        self._report, report.is_archive = report, True
        self._names = [player.name for player in archive.players]
        self._is_own_system = system in (None, archive.options.get("system"))
        options = {**archive.settings, **archive.options} if self._is_own_system else archive.options
        self.options = {name: _text(value) for name, value in options.items() if name not in NOT_FROM_A_FILE}
        self.tiers = archive.tiers if self._is_own_system else ()
        self.finished_at, self.paused_at = archive.finished_at, archive.paused_at
        self.stages = archive.stages or ()
        check_dates(archive)
        self.fingerprints = take_fingerprints(as_written)

    def founding_outcomes(self) -> list[OutcomeType]:
        return [OutcomeType(**msgspec.structs.asdict(each)) for each in self._archive.outcomes]

    def rows(self, positions: Iterable[int]) -> dict[int, Result]:
        rows = {}
        for index in positions:
            event = self._archive.events[index]
            if event.outcome is not None and event.status in (Event.Status.FINAL, *Event.UNSETTLED):
                line_ups = tuple(tuple(self._names[player] for player in side.players) for side in event.sides)
                finishes = tuple(Finish(*side[1:]) for side in event.sides)
                outcome, fingerprint = self._archive.outcomes[event.outcome].name, self.fingerprints[index]
                rows[index] = Result(index, event.at, True, line_ups, finishes, outcome, fingerprint)
        return rows

    def choose(self, competition: Competition, recognition: Recognition) -> None:
        super().choose(competition, recognition)
        self._is_first = not recognition.known
        # Only a competition that was made for the file has its clock stopped at that moment.
        self._ends_at = self.finished_at if self._is_first and competition.paused_at == self.finished_at else None
        if self._archive.options.get("entrants") != competition.ruleset.entrants:
            raise Refused(_("One of the export and the competition is for teams, and the other for players."))
        if self._archive.options.get("mode", "ranked") != competition.mode:
            raise Refused(_("The export and the competition are not of the same kind."))
        # A later export's fixtures would have to be fitted into a draw that has moved on by itself.
        is_whole = self._is_first or (not competition.is_rated and self.new)
        if is_whole and competition.events.exclude(status=Event.Status.REMOVED).exists():
            raise Refused(
                _("%(name)s has results already, which this export might repeat. Import it as a new competition.")
                % {"name": competition}
            )
        if self._archive.settings != competition.ruleset.settings:
            self._report.notes.append(_("The competition's settings are not the export's, so ratings may differ."))
        if self._archive.counts_for_a_ladder and self._is_first and not competition.counts_for_id:
            self._report.notes.append(
                _(
                    "The exported competition counted for a ladder, and this copy does not. Choose “Count for a "
                    "ladder” in the admin, unless the ladder has these matches already."
                )
            )

    def names(self) -> Sequence[str]:
        if self._is_first:
            return self._names
        playing = {player for index in self.new for player in players_of(self._archive.events[index].sides)}
        return [self._names[player] for player in sorted(playing)]

    def players_in(self, position: int) -> int:
        return len(players_of(self._archive.events[position].sides))

    def outcomes(self) -> list[OutcomeType]:
        used = {self._archive.events[index].outcome for index in self.new}
        outcomes = [outcome for index, outcome in enumerate(self.founding_outcomes()) if index in used]
        for outcome in outcomes:
            outcome.is_usual = False  # A competition that exists keeps its own.
        return outcomes

    def check(self, competition: Competition, ruleset: Ruleset, cast: Cast) -> None:
        if cast.has_namesakes:
            names = ", ".join(f"{name} → {player}" for name, player in cast.respelt.items())
            raise Refused(_("Two of the export's players are one player on this site: %(names)s.") % {"names": names})
        for outcome in self.outcomes():
            pick_outcome(list(ruleset.outcomes), outcome.name)
        check_events(competition, self._archive, self.new)
        if competition.is_rated and not self._ends_at and _former_ids(cast):
            self._report.notes.append(
                _(
                    "Some of these players were on this site already, in another order. That order decides who gets "
                    "an odd point when a change is shared out, so ratings may differ slightly from the export's."
                )
            )
        retired = {name_key(player.name) for player in self._archive.players if player.retired}
        for newcomer in cast.newcomers:
            newcomer.retired = newcomer.key in retired

    def starts(self, cast: Cast) -> dict[int, int]:
        return self._starts(cast, carried=False) | self._starts(cast, carried=True)

    def ending(self, cast: Cast) -> Ending | None:
        if not self._ends_at:
            return None
        if tournament := self._archive.tournament:
            return Ending(self._ends_at, {}, tournament.counts_forfeit_scores)
        return Ending(self._ends_at, _former_ids(cast), counts_forfeit_scores=False)

    def preview(self, ruleset: Ruleset, cast: Cast) -> Iterator[Timed]:
        ids = range(FIRST_UNSAVED_ID, FIRST_UNSAVED_ID + len(self.new))
        return ((each.at, for_engine(each, ruleset)) for each in self._events(ruleset, cast, ids) if each.counts)

    def write(self, intake: history.Intake, ruleset: Ruleset, cast: Cast, progress: Progress) -> None:
        events = self._events(ruleset, cast, intake.reserve_ids(len(self.new)))
        while batch := list(islice(events, history.MATCHES_PER_WRITE)):
            intake.write_events(batch)
            progress(len(intake.ids) / len(self.new))

    def store(self, competition: Competition, cast: Cast, actor: Actor, progress: Progress) -> Sequence[int]:
        Player.objects.filter(pk__in=[player.pk for player in cast.newcomers if player.retired]).update(retired=True)
        restore_rosters(self._archive.players, cast.newcomers, actor)
        for carried in (False, True):
            set_starting_ratings(competition, self._starts(cast, carried=carried), actor, carried=carried)
        ids = super().store(competition, cast, actor, progress)
        reports = zip(ids, (self._archive.events[index].report for index in self.new), strict=True)
        restore_reports({pk: report for pk, report in reports if report})
        if self._archive.tournament and self._is_first and competition.is_tournament:
            restore_tournament(
                competition, self._archive.tournament, [cast.players[name].pk for name in self._names], ids
            )
        if self._archive.extras and self._is_first:
            hooks.restore_extras(
                competition, self._archive.extras, [cast.players[name].pk for name in self._names], ids
            )
        return ids

    def _starts(self, cast: Cast, *, carried: bool) -> dict[int, int]:
        return {
            cast.players[name].pk: player.starting_rating
            for name, player in zip(self._names, self._archive.players, strict=True)
            if self._is_first and player.starting_rating is not None and player.carried == carried
        }

    def _events(self, ruleset: Ruleset, cast: Cast, ids: Sequence[int]) -> Iterator[Event]:
        players = {index: cast.players[name].pk for index, name in enumerate(self._names) if name in cast.players}
        outcomes = {name_key(outcome.name): outcome.id for outcome in ruleset.outcomes}
        outcome_ids = [outcomes.get(name_key(outcome.name)) for outcome in self._archive.outcomes]
        reversed_ids: dict[int | None, int] = {}
        for index, pk in zip(self.new, ids, strict=True):
            event = self._archive.events[index]
            if event.status == "reversed":
                reversed_ids[index] = pk
            yield Event(
                id=pk,
                kind=event.kind,
                status=event.status,
                at=event.at,
                day=event.day.toordinal(),
                sides=tuple(
                    side._replace(players=tuple(map(players.__getitem__, side.players))) for side in event.sides
                ),
                outcome_id=None if event.outcome is None else outcome_ids[event.outcome],
                statistics={players[who]: each for who, each in (event.statistics or {}).items()} or None,
                amount=event.amount,
                reason=event.reason and clean_reason(event.reason),
                reverses=reversed_ids.get(event.reverses),
            )


def _former_ids(cast: Cast) -> dict[int, int]:
    """The players swap ids among themselves, so that these rise in the export's order."""
    ids = list(cast.ids.values())
    return {pk: former for pk, former in zip(ids, sorted(ids), strict=True) if pk != former}


def _text(value: Value) -> str:
    return "" if value is None else str(value)
