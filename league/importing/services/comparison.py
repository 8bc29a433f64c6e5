"""Which of a file's rows are matches that the competition has already, wherever those came from.

A row that was imported before is known by its fingerprint. Any other is compared with the stored matches by what it
means. Equal results may be rematches, so where that is all there is to go by, the organiser is asked.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.models import Competition, Event, Player
from league.core.queries.calendar import day_of
from league.core.rules.names import name_key
from league.importing.models import Import, unpack
from league.importing.queries.imports import (
    Recognition,
    Stored,
    describe_matches,
    matches_of,
    matches_on,
    matches_with_ids,
    other_seasons_of,
    rows_imported_into,
)
from league.importing.rules.report import ALL, MAX_LISTED, NONE, SEPARATE, TELLING_RUN, Asked, row_numbers
from league.importing.rules.row_matching import Meaning, Meanings, align, pair_equal, pair_renamed, pair_similar
from league.importing.rules.sheets import similar_names
from league.importing.services import other_seasons
from league.importing.services.cast import Names
from league.importing.services.contents import Contents, Order, shortened

MAX_OFFERED = 100
MOST_RENAMED = 10_000


class Fit(NamedTuple):
    """How well a dateless file follows an earlier sheet. The greatest is the best."""

    size: int
    is_whole: bool
    sheet: int
    known: dict[int, int]
    missing: list[int]


class Comparison:
    def __init__(self, competition: Competition, contents: Contents, order: Order) -> None:
        self._competition, self._contents, self._order = competition, contents, order
        self.recognition = recognition = Recognition(competition, contents.fingerprints)
        self.names = Names(competition, order.choices.same, contents.results, dict(recognition.known))
        if formers := self.names.passed_on(contents.everyone):
            contents.rename(formers)
        self.questions: list[Asked] = []
        self.set_apart: list[int] = []
        """Matches whose rows would be lost, had the organiser not said that this is another sheet."""
        self._separate: Collection[int] = ()

        if contents.kind == Import.Kind.DATELESS:
            self._follow_order()
        elif contents.kind == Import.Kind.EXPORT:
            recognition.continue_sheets(recognition.overlapping)  # Its times are too exact to recur by chance.
        recognition.continue_sheets(contents.earlier_readings)
        self.left_out, asked = other_seasons.find(competition, contents, recognition.new, self.names, order.choices)
        self.questions += asked
        recognition.leave_out(self.left_out)
        if competition.events.exists() and (recognition.known or contents.kind != Import.Kind.EXPORT):
            self._compare()

    def _follow_order(self) -> None:
        """Match a dateless file to an earlier sheet by the order of its rows, since equal results alone are common."""
        recognition, count = self.recognition, len(self._contents.results)
        suspects = recognition.overlapping | {
            sheet
            for sheet, rows in recognition.sheets.items()
            if len(rows) < TELLING_RUN and recognition.kinds[sheet] == Import.Kind.DATELESS
        }
        # A name that has been corrected in every row leaves no row in common. That is most likely in the latest sheet.
        latest = max((sheet for sheet, kind in recognition.kinds.items() if kind == Import.Kind.DATELESS), default=0)
        if latest and latest not in suspects and len(rows := recognition.sheets[latest]) <= min(count, MOST_RENAMED):
            matches = {pk: each.without_day().meaning for pk, each in matches_with_ids(list(rows)).items()}
            top = self.names.meanings(self._contents.rows(range(len(rows))))
            suspects |= {latest} if 2 * len(self._find_renamed(latest, top, matches)) > len(rows) else set()
        elsewhere = set().union(*rows_imported_into(other_seasons_of(self._competition))) if suspects else set()
        fixtures = {index: pk for index, pk in recognition.known.items() if index >= count}
        fits = [self._fit(sheet, elsewhere, set(fixtures.values())) for sheet in suspects]
        best = max(filter(None, fits), default=None)
        if best and not best.is_whole and self._order.choices.changed_rows == SEPARATE:
            self.set_apart, self._separate, best = best.missing, recognition.sheets[best.sheet], None
        recognition.start_over(fixtures | best.known if best else fixtures, [best.sheet] if best else [])

    def _fit(self, sheet: int, elsewhere: Collection[int], fixtures: Collection[int]) -> Fit | None:
        recognition, results = self.recognition, self._contents.results
        theirs = {
            pk: fingerprint
            for pk, fingerprint in recognition.sheets[sheet].items()
            if pk not in recognition.kept and pk not in fixtures
        }
        own = set(theirs.values())
        positions = {
            row.fingerprint: index
            for index, row in enumerate(results)
            if row.fingerprint in own or row.fingerprint not in elsewhere
        }
        ours, edited = list(positions.values()), 0
        found = [positions.get(fingerprint, -1) for fingerprint in theirs.values()]
        if all(earlier < later for earlier, later in pairwise([-1, *found])):
            ids, known = list(theirs), dict(zip(found, theirs, strict=True))
        else:
            # A fingerprint counts the equal rows above it, so a change to one of those passes it on to another row.
            stored, rows = matches_with_ids(list(theirs)), self.names.meanings({at: results[at] for at in ours})
            ids = list(stored)
            old = [rows.get(positions.get(theirs[pk], -1)) or stored[pk].meaning for pk in ids]
            pairs = align([each.result for each in old], [each.result for each in rows.values()])
            known = {ours[new]: ids[was] for was, new in pairs.items()}
            unpaired = {was: Meaning(each.sides) for was, each in enumerate(old) if was not in pairs}
            new = {index: each for index, each in rows.items() if index not in known}
            rescored = {
                was
                for was, index in enumerate(ours)
                if was in unpaired and index in new and old[was].line_ups == new[index].line_ups
            }
            edited = len(rescored | self._find_renamed(sheet, new, unpaired))

        size, claimed = len(known), set(known.values())
        if missing := [pk for pk in ids if pk not in claimed]:
            is_likely = 2 * (size + edited) >= len(ids) or (size >= TELLING_RUN and 2 * size > len(ours))
        else:
            is_likely = bool(size) and (
                size >= TELLING_RUN
                or 2 * size > len(ours)
                or list(known) == ours[:size]
                or self._has_the_name_of(sheet)
            )
        return Fit(size, not missing, sheet, known, missing) if is_likely else None

    def _has_the_name_of(self, sheet: int) -> bool:
        names = {each.file_name for each in self.recognition.imports if each.sheet_id == sheet}
        return shortened(self._order.file_name) in names

    def _find_renamed(self, sheet: int, rows: Meanings, matches: Meanings) -> set[int]:
        """The matches of a sheet that rows may be, with one name corrected.

        If that name was in most of its rows, nothing else shows that this is the same sheet.
        """
        if not (rows and matches):
            return set()
        present = {player.pk for player in self.names.find(self._contents.everyone).values()}
        pairs = pair_renamed(rows, matches, present)
        if self._has_the_name_of(sheet) or not pairs:
            return {pk for pk, _was in pairs.values()}
        gone = Player.objects.in_bulk({was for _pk, was in pairs.values()})
        alike = {old for old, _new in similar_names(self._contents.everyone, [each.name for each in gone.values()])}
        return {pk for pk, was in pairs.values() if was in gone and gone[was].name in alike}

    def _compare(self) -> None:
        recognition = self.recognition
        rows = self._contents.rows(recognition.new)
        days = {index: day_of(row.played_at) for index, row in rows.items() if row.played_at}
        if not (stored := self._candidates(rows.keys(), set(days.values()))):
            return
        matches = {pk: each.meaning for pk, each in stored.items()}
        if None not in (played_on := {each.day for each in matches.values()}) and days:
            rows = {index: row for index, row in rows.items() if days.get(index) in played_on}
        meanings = self.names.meanings(rows)
        # A match from a dateless sheet is dated at its import, so it was played no later.
        pairs = {
            index: pk
            for index, pk in pair_equal(meanings, matches).items()
            if days.get(index, 0) <= stored[pk].latest_day
        }

        outcomes = {each.id: name_key(each.name) for each in self._competition.ruleset.outcomes}

        def is_certain(index: int, match: Stored) -> bool:
            row, outcome = meanings[index], rows[index].outcome
            is_same = (row.time, row.result) == (match.meaning.time, match.meaning.result)
            return bool(row.time) and is_same and (not outcome or name_key(outcome) == outcomes.get(match.outcome))

        # If every match of an import by version 1 has an equal row, this is that sheet, with more of it understood.
        taken = set(pairs.values())
        imported = (unpack(each.event_ids) for each in recognition.imports if each.version == 1)
        reread = {pk for ids in imported if len(ids) > 1 and taken.issuperset(ids) for pk in ids}
        doubtful = {
            index: pk for index, pk in sorted(pairs.items()) if pk not in reread and not is_certain(index, stored[pk])
        }
        rematches = self._ask({index: rows[index].row for index in doubtful}, doubtful) if doubtful else set()
        unpaired = {index: each for index, each in meanings.items() if index not in pairs and each.day}
        free = {pk: each for pk, each in matches.items() if pk not in taken}
        similar = set(pair_similar(unpaired, free).values())
        for sheet in recognition.sheets.keys() - recognition.sheet_ids:
            theirs = {pk: each for pk, each in free.items() if pk in recognition.sheets[sheet]}
            similar |= self._find_renamed(sheet, unpaired, theirs)
        recognition.add(
            {index: pk for index, pk in pairs.items() if index not in rematches},
            similar=similar,
            kind=self._contents.kind,
        )

    def _candidates(self, positions: Collection[int], days: Collection[int]) -> dict[int, Stored]:
        """The matches that no row has claimed. Matches whose rows left the sheet are asked about separately."""
        recognition, competition = self.recognition, self._competition
        if not positions:
            return {}
        settled = {*recognition.known.values(), *recognition.lost, *self._separate}
        if days:
            found = matches_on(competition, days, without=settled)
            undated = [pk for pk in recognition.matches_from(Import.Kind.DATELESS) if pk not in settled]
            found |= {pk: each.without_day() for pk, each in matches_with_ids(undated).items()}
        else:
            names = {self._contents.results[index].names[0] for index in positions}
            found = matches_of(competition, [each.pk for each in self.names.find(names).values()], without=settled)
        # A void match counts for nothing, but importing its row again in another form must not bring it back.
        void = {pk for pk, each in found.items() if each.status in Event.VOIDS}
        struck_out = {pk: found.pop(pk) for pk in sorted(void)}
        imported = recognition.sheets.values()
        return found | {pk: each for pk, each in struck_out.items() if any(pk in rows for rows in imported)}

    def _ask(self, numbers: Mapping[int, int], doubtful: Mapping[int, int]) -> set[int]:
        """The positions of the rows that the organiser says are rematches."""
        answer = self._order.choices.rematches
        question = _question([(numbers[index], pk) for index, pk in doubtful.items()], answer)
        self.questions.append(question)
        if answer in (None, NONE, ALL):
            return set(doubtful) if answer == ALL else set()
        listed = row_numbers(answer or "")
        if strays := listed.difference(numbers.values()):
            slip = _("Row %(row)s was named as a rematch, but is not one of these.") % {"row": min(strays)}
            question.message, question.answer = f"{slip}\n{question.message}", None
        return {index for index, number in numbers.items() if number in listed}


def _question(pairs: Sequence[tuple[int, int]], answer: str | None) -> Asked:
    count = len(pairs)
    problem = ngettext(
        "%(count)s row equals a match that is here already. It may be that match, or a rematch:",
        "%(count)s rows equal matches that are here already. They may be those matches, or rematches:",
        count,
    ) % {"count": f"{count:,}"}
    words = describe_matches([pk for _row, pk in pairs[:MAX_OFFERED]])
    rows = [(row, _("Row %(row)s: %(match)s") % {"row": row, "match": words[pk]}) for row, pk in pairs[:MAX_OFFERED]]
    advice = _(
        "Use --rematches none to leave them out, --rematches all to count them as well, "
        "or name the rows that should count, as in --rematches %(row)s."
    ) % {"row": pairs[0][0]}
    return Asked(
        message="\n".join([problem, *(text for _row, text in rows[:MAX_LISTED]), *"…" * (count > MAX_LISTED), advice]),
        option="rematches",
        answers={
            NONE: ngettext("It is the same match: leave it out", "They are the same matches: leave them out", count),
            ALL: ngettext("It is a rematch: count it as well", "They are rematches: count them as well", count),
        },
        answer=answer,
        rows=dict(rows),
    )
