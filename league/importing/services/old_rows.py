"""Rows that were imported before, and say more than their matches do. No match changes unless the organiser asks.

A row's fingerprint leaves out its sets and penalties, so the row is still known when those are read for the first time.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from league.core.models import AuditEntry, Competition, Event
from league.core.rules.results import Sides
from league.core.services import history
from league.core.services.validation import check_result
from league.importing.models import unpack
from league.importing.queries.imports import Recognition, describe_matches, matches_with_ids, sides_of_matches
from league.importing.rules.report import (
    CORRECT,
    FILL_IN,
    KEEP,
    MAX_LISTED,
    REPLACE,
    Amendment,
    Amendments,
    Asked,
    Choices,
    Report,
)
from league.importing.rules.row_matching import Meaning
from league.importing.rules.sheets import Finish
from league.importing.services.cast import Names
from league.importing.services.contents import Contents
from league.infra.batches import batches
from ratings.errors import Refused
from ratings.events import Side, players_of


class OldRows:
    def __init__(
        self, competition: Competition, contents: Contents, recognition: Recognition, names: Names, choices: Choices
    ) -> None:
        self._answer = choices.old_rows or (CORRECT if choices.changed_rows == REPLACE else KEEP)
        self._fuller: Amendments = {}
        self._misread: Amendments = {}
        self._miscast: set[int] = set()
        """Matches in which version 1 took a pair for one player."""
        self._overlooked = {index: contents.results[index].row for index in contents.overlooked(recognition)}
        if competition.is_open:
            self._compare(competition, contents, recognition, names)
        self.amendments = {KEEP: {}, FILL_IN: self._fuller, CORRECT: self._fuller | self._misread}[self._answer]
        self.replaced = self._miscast if self._answer == CORRECT else set()
        self.left_out: Collection[int] = () if self._answer == CORRECT else self._overlooked.keys()

    def fill_in(self, report: Report) -> None:
        report.filled_in = len(self.amendments.keys() & self._fuller.keys())
        report.put_right, report.overlooked = len(self.amendments) - report.filled_in, len(self.left_out)
        answers = {KEEP: _("Leave the matches as they are")}
        if self._fuller:
            answers[FILL_IN] = _("Fill in the details, and change no result")
        if self._is_wrong:
            answers[CORRECT] = _("Follow the sheet")
        if len(answers) > 1:
            message = "\n".join(self._findings())
            answer = self._answer if self._answer in answers else FILL_IN if self.amendments else KEEP
            report.questions.append(Asked(message=message, option="old_rows", answers=answers, answer=answer))

    @property
    def _is_wrong(self) -> bool:
        return bool(self._misread or self._miscast or self._overlooked)

    def _compare(self, competition: Competition, contents: Contents, recognition: Recognition, names: Names) -> None:
        known, imports = recognition.known, recognition.imports
        linked = set(recognition.links).union(*(each.linked for each in imports))
        of_version_1 = {pk for each in imports if each.version == 1 for pk in unpack(each.event_ids)}
        # Any other row's fingerprint holds all that it says, and reading every match would take long.
        rows = {
            index: row
            for index, row in contents.rows(known if contents.results else ()).items()
            if row.finishes[0].details
            or row.fingerprint in contents.decidable
            or (known[index] in linked and row.finishes[0].score is not None)
            or (known[index] in of_version_1 and len(row.names) > 2)
        }
        # Most matches already have what their own rows say.
        own = sides_of_matches(
            [pk for pk in map(known.__getitem__, rows) if pk not in linked and pk not in of_version_1]
        )
        rows = {index: row for index, row in rows.items() if finishes_of(own.get(known[index], ())) != row.finishes}
        stored = matches_with_ids([known[index] for index in rows])
        outcomes = {each.id: each.name for each in competition.ruleset.outcomes}
        for index, row in names.meanings(rows).items():
            if not (match := stored.get(pk := known[index])) or match.status != Event.Status.FINAL:
                continue
            if match.meaning.line_ups == row.line_ups:
                with suppress(Refused):
                    self._compare_results(competition, pk, match.meaning, row, outcomes.get(match.outcome, ""))
            elif pk in of_version_1 and len(players_of(match.meaning.sides)) < len(players_of(row.sides)):
                self._miscast.add(pk)
        # Whoever corrected a match on the site knew better than the sheet.
        edits = AuditEntry.objects.filter(action="match.edited").values_list("event", flat=True)
        for batch in batches([*self._misread, *self._miscast]):
            for pk in edits.filter(event__in=batch):
                self._misread.pop(pk, None)
                self._miscast.discard(pk)

    def _compare_results(self, competition: Competition, pk: int, match: Meaning, row: Meaning, outcome: str) -> None:
        finishes = {frozenset(side.players): Finish(*side[1:]) for side in row.sides}
        before, after = finishes_of(match.sides), tuple(finishes[frozenset(side.players)] for side in match.sides)
        if before == after or (not after[0].details and match.result == row.result):
            return
        check_result(competition, with_finishes(match.sides, after), outcome)
        agrees = match.result == row.result or (not match.has_score and match.places == row.places)
        (self._fuller if agrees and not before[0].details else self._misread)[pk] = Amendment(before, after)

    def _findings(self) -> Iterator[str]:
        if count := len(self._fuller):
            yield ngettext(
                "The sheet has a score, sets, penalties or neutral ground for %(count)s match that lacks them.",
                "The sheet has scores, sets, penalties or neutral ground for %(count)s matches that lack them.",
                count,
            ) % {"count": f"{count:,}"}
        if count := len(misread := [*self._misread, *sorted(self._miscast)]):
            yield ngettext(
                "%(count)s match was imported with another result than the sheet gives it:",
                "%(count)s matches were imported with other results than the sheet gives them:",
                count,
            ) % {"count": f"{count:,}"}
            yield from describe_matches(misread[:MAX_LISTED]).values()
            yield from "…" * (count > MAX_LISTED)
        if count := len(self._overlooked):
            rows = ", ".join([*map(str, list(self._overlooked.values())[:MAX_LISTED]), *"…" * (count > MAX_LISTED)])
            yield ngettext(
                "%(count)s result was overlooked when this sheet was first imported: row %(rows)s.",
                "%(count)s results were overlooked when this sheet was first imported: rows %(rows)s.",
                count,
            ) % {"count": f"{count:,}", "rows": rows}
        if self._fuller and self._answer == KEEP:
            yield _("Use --old-rows fill-in to add those details, without changing any result.")
        if self._is_wrong and self._answer != CORRECT:
            yield _("Use --old-rows correct to follow the sheet.")


def finishes_of(sides: Sequence[Side]) -> tuple[Finish, ...]:
    return tuple(Finish(*side[1:]) for side in sides)


def with_finishes(sides: Sequence[Side], finishes: Sequence[Finish]) -> Sides:
    return tuple(Side(side.players, *finish) for side, finish in zip(sides, finishes, strict=True))


def amended(amendments: Amendments, *, undoing: bool = False) -> list[Event]:
    """The matches as they would be, unsaved. One whose result has been changed since is left out."""
    stored, events = Event.objects.exclude(status=Event.Status.REMOVED), []
    for batch in batches(list(amendments)):
        for event in stored.filter(pk__in=batch).order_by("pk"):
            before, after = amendments[event.pk][:: -1 if undoing else 1]
            if finishes_of(event.sides) == before:
                event.sides = with_finishes(event.sides, after)
                events.append(event)
    return events


def amend(competition: Competition, amendments: Amendments, *, undoing: bool = False) -> None:
    """Call under the lock."""
    if events := amended(amendments, undoing=undoing):
        history.store_corrected(
            competition, events, gettext_noop("Import undone") if undoing else gettext_noop("Import")
        )
