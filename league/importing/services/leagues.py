"""A sheet that goes into a league. Rows without a result become fixtures, and results take fixtures' places."""

from collections.abc import Sequence, Set
from copy import copy

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.models import Competition, Event
from league.core.rules.names import fingerprint_key
from league.core.rules.ruleset import Ruleset
from league.core.rules.sports import Scoring
from league.core.services.audit import Actor
from league.core.services.fixtures import delete_scheduled
from league.core.services.validation import check_in_season, check_result
from league.importing.queries.imports import Recognition
from league.importing.rules import sheets
from league.importing.rules.report import Report
from league.importing.rules.row_matching import Fingerprints
from league.importing.services.cast import Cast
from league.importing.services.contents import Order
from league.importing.services.league_changes import Pool, find_changes
from league.importing.services.sheets import SheetContents, line_ups_of
from league.infra.batches import Progress, batches
from league.tournaments.models import Fixture
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.formats.round_robin import MAX_FIXTURES
from league.tournaments.services.upkeep import add_fixtures, reconcile
from league.tournaments.services.validation import caps_so_far, require_room
from ratings.errors import Refused
from ratings.events import Side


class LeagueSheet(SheetContents):
    def __init__(
        self, data: bytes, order: Order, report: Report, competition: Competition, scoring: Scoring | None
    ) -> None:
        self._is_drawn = bool(competition.pk) and Tournament(competition).is_drawn
        super().__init__(data, order, report, competition, scoring)

    def _take_rows(self) -> None:
        super()._take_rows()
        # A published draw has all the fixtures that there are, so there such rows stay skipped.
        self._fixtures = [] if self._is_drawn else self._sheet.fixtures
        if self._fixtures:
            self._report.skipped, self._report.skipped_count = self._sheet.skipped, len(self._sheet.omissions)
        if len(self._fixtures) > MAX_FIXTURES:
            raise Refused(_("A sheet can have up to %(limit)s rows without a result.") % {"limit": f"{MAX_FIXTURES:,}"})
        taker = Fingerprints()
        self.fingerprints = [*self.fingerprints, *(taker.take(_content(each)) for each in self._fixtures)]

    def choose(self, competition: Competition, recognition: Recognition) -> None:
        count, of_results = len(self._sheet.results), copy(recognition)
        of_results.new = [index for index in recognition.new if index < count]
        super().choose(competition, of_results)
        self.new, self._known = recognition.new, set(recognition.known.values())
        self._unplayed = [self._fixtures[index - count] for index in recognition.new if index >= count]
        self._report.fixtures = len(self._unplayed)
        if self._unplayed:
            note = ngettext(
                "%(count)s row has no result yet, so it is a fixture.",
                "%(count)s rows have no result yet, so they are fixtures.",
                len(self._unplayed),
            )
            self._report.notes.append(note % {"count": f"{len(self._unplayed):,}"})

    def supersedes(self, competition: Competition, recognition: Recognition, cast: Cast) -> Set[int]:
        """Lost fixture rows can go without asking, because a fixture's row changes when it is moved or played."""
        played = Event.objects.exclude(status=Event.Status.SCHEDULED).values_list("pk", flat=True)
        lost = recognition.lost
        fixtures = set(lost).difference(*(played.filter(pk__in=batch) for batch in batches(lost)))
        changes = find_changes(
            recognition,
            self._waiting(Tournament(competition)),
            [(_sides(row, cast), row.played_at) for row in self._rows] if recognition.imports else [],
            [_sides(row, cast) for row in self._unplayed],
            is_drawn=self._is_drawn,
        )
        recognition.lose(changes.doubtful | changes.moved)
        self._growth = len(self.new) - changes.settled - len(changes.moved)
        return fixtures | changes.moved

    def names(self) -> Sequence[str]:
        rows: list[sheets.Result | sheets.Fixture] = [*self._rows, *self._unplayed]
        rows.sort(key=lambda each: each.row)
        return list(dict.fromkeys(name for row in rows for names in line_ups_of(row) for name in names))

    def check(self, competition: Competition, ruleset: Ruleset, cast: Cast) -> None:
        if self._growth > 0 and not self._is_drawn:
            require_room(competition, self._growth, set(cast.ids.values()))
        for row in self._unplayed:
            try:
                check_result(competition, _sides(row, cast))
                if row.played_at:
                    check_in_season(competition, row.played_at)
            except Refused as refusal:
                self._refuse_sides(row, str(refusal))
        super().check(competition, ruleset, cast)

    def store(self, competition: Competition, cast: Cast, actor: Actor, progress: Progress) -> Sequence[int]:
        # Results that this import replaces have gone by now, and give their fixtures back first.
        reconcile(competition)
        taken = self._find_places(competition, cast)
        ids = super().store(competition, cast, actor, progress)
        for pk, scheduled in zip(ids, taken, strict=True) if self._is_drawn else ():
            Fixture.objects.filter(event=scheduled).update(event=pk)
        delete_scheduled(list(filter(None, taken)))
        planned = [
            (Fixture(starts_at=row.played_at), [side.players for side in _sides(row, cast)]) for row in self._unplayed
        ]
        return [*ids, *add_fixtures(competition, planned)]

    def _waiting(self, tournament: Tournament) -> Pool:
        """The fixtures that a new result may settle. One that the sheet still lists is a separate meeting."""
        return Pool(
            (game.id, game.sides)
            for game in tournament.games
            if game.is_scheduled and game.id not in self._known and not tournament.is_forfeited(game)
        )

    def _find_places(self, competition: Competition, cast: Cast) -> list[int | None]:
        """The fixture's match, if any, that each new result settles."""
        waiting = self._waiting(Tournament(competition))
        caps, taken = caps_so_far(competition, list(cast.ids.values())), []
        for row in self._rows:
            sides = _sides(row, cast)
            taken.append(waiting.take(sides, either_way=self._is_drawn or bool(self._known)))
            try:
                if self._is_drawn and taken[-1] is None:
                    raise Refused(_("These sides have no fixture that is waiting for a result."))
                caps.add(sides)
            except Refused as refusal:
                self._refuse_sides(row, str(refusal))
        self._errors.raise_if_any()
        return taken


def _content(row: sheets.Fixture) -> str:
    return repr(
        ("fixture", str(row.played_at), [sorted(map(fingerprint_key, side)) for side in (row.side_a, row.side_b)])
    )


def _sides(row: sheets.Fixture | sheets.Result, cast: Cast) -> list[Side]:
    return [Side(tuple(cast.players[name].pk for name in names), 1) for names in line_ups_of(row)]
