"""Judge each row of a table: a result, a fixture, something to skip, or a mistake.

Some oddities are a mistake in one row, but a habit of the organiser's if the whole sheet has them.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from league.core.rules.notation import ANY_SPORT
from league.core.rules.scores import score_sets, sets_won, tiebreaks_of
from league.importing.rules.row_matching import Fingerprints
from league.importing.rules.sheets.date_notation import looks_like_date
from league.importing.rules.sheets.dates import NO_MOMENT, Moment
from league.importing.rules.sheets.deciders import Played, Survey
from league.importing.rules.sheets.errors import BadRows
from league.importing.rules.sheets.fields import CACHED_VALUES, Cells, Fields, Misfit
from league.importing.rules.sheets.grid import MAX_ROWS
from league.importing.rules.sheets.header_row import has_figures
from league.importing.rules.sheets.headings import UNKNOWN, marks_of, read_heading
from league.importing.rules.sheets.line_ups import NOBODY, LineUp
from league.importing.rules.sheets.packed_results import PackedResults
from league.importing.rules.sheets.scores import Tally
from league.importing.rules.sheets.sheet import RETIREMENT, Finish, Fixture, Options, Reason, Result, Winner
from league.importing.rules.sheets.table import width_of
from league.importing.rules.sheets.vocabulary import BYES
from ratings.events import NO_DETAILS
from ratings.translation import gettext as _

# With fewer, the dates are more likely to have been forgotten.
UNDATED_ROWS_TO_SHOW_A_HABIT = 2
UNDATED_SHARE_TO_SHOW_A_HABIT = 0.25
MIRRORED_ROWS = range(10, MAX_ROWS + 1, 2)
HALF = 0.5


def writes_each_date_once(fields: Fields) -> bool:
    """Whether the sheet gives a date only on the first of each day's results."""
    if not fields.when:
        return False
    played = (
        fields.scores + fields.verdict + fields.a * fields.a_is_winner + list(fields.table.fields.get("points", ()))
    )
    days = [
        day
        for cells in fields.table.first_rows
        if (day := cells[fields.when[0]].strip()) or any(cells[index].strip() for index in played)
    ]
    enough = max(UNDATED_ROWS_TO_SHOW_A_HABIT, len(days) * UNDATED_SHARE_TO_SHOW_A_HABIT)
    return days.count("") >= enough and bool(days[0]) and not any(day and day == after for day, after in pairwise(days))


def works_out_the_winner(fields: Fields) -> bool:
    """Whether a formula fills the winner column, and so calls a match with two empty scores a draw."""
    has_scores = False
    for _number, cells in fields.table:
        try:
            leader = fields.score(cells).leader
            named = fields.winner(cells, fields.side_a(cells), fields.side_b(cells))
        except Misfit:
            continue
        if named is not leader and (leader or named is not Winner.DRAW):
            return False
        has_scores |= bool(leader)
    return has_scores


def without_mirror_images(results: Sequence[Result]) -> Sequence[Result]:
    """The first of each pair, if every match is listed once for each side. Otherwise all of them."""
    first = results[0] if results else None
    that_day = [each for each in islice(results, 1, None) if first and each.played_at == first.played_at]
    if not any({*each.names} == {*results[0].names} for each in that_day):
        return results
    awaited: Counter[tuple[object, ...]] = Counter()
    firsts = []
    for each in results:
        sides = tuple(zip(map(frozenset, each.line_ups), each.finishes, strict=True))
        if awaited[each.played_at, sides]:
            awaited[each.played_at, sides] -= 1
        else:
            awaited[each.played_at, sides[::-1]] += 1
            firsts.append(each)
    return results if awaited.total() or len(firsts) < 2 else firsts


@lru_cache(CACHED_VALUES)
def _digest(tally: Tally) -> tuple[tuple[Finish, ...], str, bool]:
    """How the sides finished, what a fingerprint holds of that, and whether their scores are level."""
    a, b, winner, details = tally
    finishes = Finish(1 + (winner is Winner.B), a, details[0]), Finish(1 + (winner is Winner.A), b, details[1])
    if a == b == HALF:  # Fingerprints were first taken when this was a draw without a score.
        a = b = None
    return finishes, f"{a}\n{b}\n{winner!s}", a == b


@lru_cache(CACHED_VALUES)
def _on_neutral_ground(finishes: tuple[Finish, ...]) -> tuple[Finish, ...]:
    return tuple(each._replace(details=(each.details or NO_DETAILS)._replace(neutral=True)) for each in finishes)


@lru_cache(CACHED_VALUES)
def with_sets(tally: Tally, sets: Tally) -> Tally:
    """The score with the details that other columns give, unless they tell another story."""
    if isinstance(sets.a, int) and isinstance(sets.b, int) and not any(sets.details) and sets[:2] != tally[:2]:
        sets = Tally.of(score_sets([(sets.a, sets.b)], ANY_SPORT))
    for each in (sets, sets.swapped) if any(sets.details) else ():
        # The set in which someone retired may count for nobody.
        if tally[:2] == each[:2] or (each.sets and tally[:2] == sets_won(each.sets[:-1], ANY_SPORT)):
            by_penalties = each.a == each.b and each.leader is not Winner.DRAW
            if not by_penalties or tally.leader in (Winner.DRAW, each.leader):
                return tally._replace(leader=each.leader if by_penalties else tally.leader, details=each.details)
    return tally


class Reader(ABC):
    """Reads the rows of one table."""

    def __init__(self, fields: Fields, options: Options, fingerprints: Fingerprints, errors: BadRows) -> None:
        self.table, self.fields, self.fingerprints, self.errors = fields.table, fields, fingerprints, errors
        self.results: Sequence[Result] = ()
        self.fixtures: list[Fixture] = []
        self.decidable: list[int] = []
        self.deciding_headings: list[str] = []
        self._dates_carry_on = writes_each_date_once(fields)
        self._latest_date = ""

    @abstractmethod
    def read_all(self) -> None: ...

    def _note_date(self, cells: Cells) -> None:
        if self._dates_carry_on and looks_like_date(day := cells[self.fields.when[0]].strip()):
            self._latest_date = day

    def _moment(self, cells: Cells) -> Moment:
        fields = self.fields
        if self._dates_carry_on and not cells[fields.when[0]].strip():
            cells[fields.when[0]] = self._latest_date
            if (note := _("A result without a date was given the date above it.")) not in fields.notes:
                fields.notes.append(note)
        if (moment := fields.moment(cells)).is_future:
            raise Misfit(fields.when, _("This result is dated in the future."))
        return moment

    def _refuse(self, row: int, cells: Cells, columns: Sequence[int], message: str) -> None:
        if self.errors.unlisted:
            # Only the number of errors is still kept.
            self.errors.add(row, "", "", message)
            return
        heading = ", ".join(dict.fromkeys(self.table.headings[index] for index in columns))
        self.errors.add(row, heading, ", ".join(filter(None, (cells[index].strip() for index in columns))), message)


class RowReader(Reader):
    """For matches between two sides."""

    def __init__(self, fields: Fields, options: Options, fingerprints: Fingerprints, errors: BadRows) -> None:
        super().__init__(fields, options, fingerprints, errors)
        self.results = self._packed = PackedResults()
        is_ignored = "decider" in options.columns and not options.columns["decider"]
        self._survey = Survey(fields, self._judge)
        self._decider = None if is_ignored else self._survey.find()
        self.deciding_headings = [self.table.headings[i] for i in self._decider.columns] if self._decider else []
        self._may_have_had_a_decider = bool(self._decider or is_ignored or options.columns.get("ignore"))
        self._is_mapped = "side_b" in options.columns
        self._has_sets, self._has_neutral = ("sets" in self.table.fields), ("neutral" in self.table.fields)
        # Columns can be in use without a heading, as under a merged one.
        self._headed_width = max(
            width_of(self.table.header) or len(self.table.header),
            *(i + 1 for each in self.table.fields.values() for i in each),
        )

    def read_all(self) -> None:
        width = len(self.table.header)
        # A workbook's rows are all as wide as its widest, so there extra cells stand under empty headings.
        may_hide_partners = self._headed_width - 1 in self.fields.a + self.fields.b and self._headed_width + 2 <= width
        for row, cells in self.table:
            if self._dates_carry_on:
                self._note_date(cells)
            if (len(cells) > width or may_hide_partners) and (message := self._overflow(cells)):
                last = self._headed_width - 1
                self.errors.add(row, self.table.headings[last], ", ".join(filter(str.strip, cells[last:])), message)
                continue
            try:
                self._read(row, cells)
            except Misfit as misfit:
                if reason := self._reason_to_skip(cells):
                    self.table.passed_over[row] = reason
                else:
                    self._report(row, cells, misfit)
        del self._survey  # It refers back to this reader, which would leave every result to the garbage collector.
        self._drop_subheadings()
        if self._decider:
            note = _("Level scores were decided by %(headings)s.")
            self.fields.notes.append(note % {"headings": ", ".join(f"“{each}”" for each in self.deciding_headings)})
        heading = self.table.header[self.fields.b[0]]
        # In a language that is not known, it takes more rows to rule out chance.
        may_be_opponents = (
            read_heading(heading) is UNKNOWN and not self._is_mapped and len(self.results) in MIRRORED_ROWS
        )
        if "opponent" in marks_of(heading) or may_be_opponents:
            self._drop_mirror_images()

    def _drop_subheadings(self) -> None:
        """A row that has only the sides' headings is no fixture, unless sides of those names have played."""
        headings = tuple(tuple(self.table.header[index].strip() for index in side) for side in self.table.sides)
        rows = {each.row for each in self.fixtures if (each.side_a, each.side_b) == headings and not each.played_at}
        if rows and not any(side in headings for each in self.results for side in each.line_ups):
            self.fixtures = [each for each in self.fixtures if each.row not in rows]
            self.table.passed_over.update(dict.fromkeys(rows, Reason.HEADER))

    def _drop_mirror_images(self) -> None:
        if len(firsts := without_mirror_images(self.results)) < len(self.results):
            seconds = {each.row for each in self.results} - {each.row for each in firsts}
            self.table.passed_over.update(dict.fromkeys(seconds, Reason.REPEAT))
            self.results = firsts
            self.fields.notes.append(_("Every match is listed once for each side, and was read once."))

    @cached_property
    def _winner_is_worked_out(self) -> bool:
        return not self.fields.a_is_winner and works_out_the_winner(self.fields)

    def _read(self, row: int, cells: Cells) -> None:
        fields = self.fields
        a, b = fields.side_a(cells), fields.side_b(cells)
        (names_a, key_a), (names_b, key_b) = a, b
        if not (names_a and names_b):
            if "sides" in self.table.fields:
                raise Misfit(fields.a, _("This does not name two sides. Write it like Ada v Bo."))
            raise Misfit(fields.b if names_a else fields.a, _("The name is missing."))
        for name in names_a:
            if name in names_b:
                raise Misfit(fields.b, _("%(name)s is on both sides.") % {"name": name})
        outcome, outcome_key = fields.outcome(cells)
        tally = self._settle(cells, a, b) if fields.names_a_winner else fields.score(cells)
        if tally.leader is None:
            self._add_fixture(row, cells, a, b)
            return
        played_at, has_time, is_future, when = (self._moment if self._dates_carry_on else fields.moment)(cells)
        if is_future:
            raise Misfit(fields.when, _("This result is dated in the future."))
        finishes, score_key, is_level = _digest(tally)
        fingerprint = self.fingerprints.take(f"{when}\n{key_a}\n{key_b}\n{score_key}\n{outcome_key}")
        if self._has_sets or (is_level and (self._may_have_had_a_decider or self._may_be_decided(cells))):
            finishes = self._look_closer(Played(cells, a, b, tally), fingerprint)
        if tally.a is None and (sets := fields.unfinished_sets(cells)).sets:
            sets = sets.swapped if tally.leader is Winner.B and fields.winners_score_comes_first else sets
            finishes, outcome = _digest(sets._replace(leader=tally.leader))[0], outcome or RETIREMENT
        if self._has_neutral and fields.is_neutral(cells):
            finishes = _on_neutral_ground(finishes)
        self._packed.add(row, fingerprint, played_at, has_time, names_a, names_b, finishes, outcome)

    def _may_be_decided(self, cells: Cells) -> bool:
        return bool(self.fields.shoot_out(cells)) or self._survey.remark_in(cells) is not None

    def _look_closer(self, row: Played, fingerprint: int) -> tuple[Finish, ...]:
        """What the other columns add is no part of a fingerprint."""
        winner = row.score.leader
        if self._has_sets:
            row = row._replace(score=with_sets(row.score, self.fields.sets(row.cells)))
        tally = row.score
        if row.is_level:
            tally = self._decide(row)
            if self._may_have_had_a_decider or tally.leader is not winner:
                self.decidable.append(fingerprint)
        return _digest(tally)[0]

    def _judge(self, cells: Cells) -> Played | None:
        """A row's result before any decider, if it has one."""
        fields = self.fields
        with suppress(Misfit):
            a, b = fields.side_a(cells), fields.side_b(cells)
            score = self._settle(cells, a, b) if fields.names_a_winner else fields.score(cells)
            return Played(cells, a, b, score) if score.leader and a.names and b.names else None
        return None

    def _decide(self, row: Played) -> Tally:
        """Apply a decider. Penalties leave the level score as it is, whereas a deciding set adds one set won."""
        tally = row.score
        found = self._decider.settle(row) if self._decider else None
        if not found and (found := self.fields.shoot_out(row.cells)):
            return found if tally.leader in (Winner.DRAW, found.leader) else tally
        if not found:
            if tally.leader is Winner.DRAW and (column := self._survey.remark_in(row.cells)) is not None:
                raise self._survey.question([column], row)
            return tally
        winner = found.leader if tally.leader is Winner.DRAW else tally.leader
        agrees = winner is found.leader
        if tally.a is None or tally.b is None:
            return tally._replace(leader=winner)
        if not self.fields.is_by_sets(tally):
            return tally._replace(
                leader=winner, details=found.details if agrees and any(found.details) else tally.details
            )
        last = [(int(a), int(b)) for a, b in found.figures[-1:] if agrees]
        if last and tally.sets:
            scored = score_sets(tally.sets + last, ANY_SPORT, tiebreaks_of(*_digest(tally)[0]))
            return Tally.of(scored)
        return Tally(tally.a + (winner is Winner.A), tally.b + (winner is Winner.B), winner)

    def _overflow(self, cells: Cells) -> str | None:
        """The error to report if a row has cells beyond the header that cannot be ignored."""
        width, sides = len(self.table.header), self.fields.a + self.fields.b
        if "".join(beyond := cells[width:]).strip():
            row = self._judge(cells) if has_figures(beyond) else None
            if width - 1 in sides + self.fields.scores or (row and row.score.leader is Winner.DRAW):
                return _("The row has more cells than the header. Put quotation marks around a cell with a comma.")
        unheaded = [cell for cell in cells[self._headed_width :][:2] if cell.strip()[:1].isalpha()]
        if self._headed_width - 1 in sides and len(unheaded) == 2:
            return _("The row has more names than the header has columns for. Put a header for doubles above it.")
        return None

    def _settle(self, cells: Cells, a: LineUp, b: LineUp) -> Tally:
        """A named winner stands on level scores, and on any score if there was an outcome such as a retirement."""
        fields = self.fields
        score, winner = fields.score(cells), fields.winner(cells, a, b)
        if score.leader is None and winner not in (Winner.A, Winner.B):
            score = fields.undecided_score(cells)
        if winner is None or winner is score.leader:
            return score
        if winner is Winner.DRAW and score.leader is None and self._winner_is_worked_out:
            return score
        if score.leader is None and fields.says_not_played(cells):
            raise Misfit(fields.verdict + fields.scores, _("This has a result, but says that it was not played."))
        if winner is Winner.B and score.leader is Winner.A and fields.winners_score_comes_first:
            return score.swapped
        if score.leader in (Winner.A, Winner.B):
            if winner is Winner.DRAW:
                raise Misfit(fields.verdict + fields.scores, _("A draw needs level scores."))
            if not fields.outcome(cells)[0]:
                message = _("The winner has the lower score. Correct one or the other, or turn on lowest_wins.")
                if self.table.scoring.lowest_wins:
                    message = _("The winner has the higher score, but the lowest wins. Correct one or the other.")
                raise Misfit(fields.verdict + fields.scores, message)
        return score._replace(leader=winner)

    def _add_fixture(self, row: int, cells: Cells, a: LineUp, b: LineUp) -> None:
        try:
            moment = self.fields.moment(cells)
        except Misfit:
            moment = NO_MOMENT  # "To be arranged".
        self.fixtures.append(Fixture(row, moment.played_at, moment.has_time, a.names, b.names))

    def _reason_to_skip(self, cells: Cells) -> Reason | None:
        """A subtitle, a footnote or a bye, as opposed to a result with something missing."""
        fields = self.fields
        if any(cells[index].strip().lower() in BYES for index in fields.a + fields.b):
            return Reason.BYE
        sides = sum(any(cells[index].strip().lower() not in NOBODY for index in side) for side in (fields.a, fields.b))
        result = "".join(cells[index].strip(" -–—") for index in fields.scores + fields.verdict)
        if sides == 0:
            return None if any(map(str.isdigit, result)) else Reason.REMARK
        return Reason.REMARK if sides == 1 and not result and not fields.a_is_winner else None

    def _report(self, row: int, cells: Cells, first: Misfit) -> None:
        """Go over a row that could not be read, to say everything that is wrong with it."""
        fields = self.fields
        problems: dict[tuple[int, ...], str] = {}
        for read in fields.moment, fields.side_a, fields.side_b, fields.score:
            try:
                read(cells)
            except Misfit as misfit:
                problems.setdefault(tuple(misfit.columns), misfit.message)
        problems.setdefault(tuple(first.columns), first.message)
        for columns, message in sorted(problems.items()):
            self._refuse(row, cells, columns, message)
