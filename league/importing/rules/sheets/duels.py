"""Who won a match between two sides: the score, a column that names or codes a side, or both where they agree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from league.importing.rules.sheets.draft import (
    ROWS_TO_SHOW_A_HABIT,
    Draft,
    FieldMap,
    Kind,
    Profile,
    Reading,
    indexes,
    share,
)
from league.importing.rules.sheets.errors import BadCell, printable
from league.importing.rules.sheets.headings import NAME_KINDS, UNKNOWN, names_a_decider
from league.importing.rules.sheets.score_columns import KNOWN, Scores, find_scores
from league.importing.rules.sheets.sheet import Winner
from league.importing.rules.sheets.side_columns import Sides
from league.importing.rules.sheets.table import Table
from league.importing.rules.sheets.vocabulary import INITIALS, plain
from league.importing.rules.sheets.winners import Winners
from ratings.translation import gettext as _

DECISIVE = (Winner.A, Winner.B)
RESULT_KINDS = ("result", "outcome", "score", "a_won")
ROWS_TO_GIVE_UP = 30
NO_RESULT = -4
"""The weight of a reading that has nothing to go by but the order of the names."""

Outcomes = Sequence[Winner | None]


class Verdict(NamedTuple):
    """Columns that say who won."""

    field: str
    columns: list[Profile]
    winners: Outcomes
    is_sure: bool
    by_name: bool = False

    @property
    def opposite(self) -> "Verdict":
        field = "loser" if self.field == "winner" else "winner"
        return self._replace(field=field, winners=_opposite(self.winners))


class Duel:
    """The ways to read the result, given the two sides."""

    def __init__(self, draft: Draft, sides: Sides, taken: Sequence[Profile] = ()) -> None:
        self.draft, self.sides = draft, sides
        self.scores = find_scores(draft, sides, taken)
        self.verdicts = list(self._find_verdicts())

    def readings(self) -> list[Reading]:
        found = list(self._with_a_verdict() if any(each.is_sure for each in self.verdicts) else self._without())
        # How well the score is known says little about the sides, except that their headings may match.
        best = max(0, *(each.weight for each in found)) if found else 0
        is_linked = any(each.is_linked for each in self.scores[:1])
        bonus = 2 * (is_linked and (len(self.sides.a) > 1 or self.sides.has_onlooker))
        are_sure = self.sides.is_sure or (is_linked and self.sides.has_onlooker)
        return [
            each._replace(weight=self.sides.weight + bonus + each.weight - best, is_sure=each.is_sure and are_sure)
            for each in found
            if self.draft.allows(each.fields)
        ]

    def lowest_wins(self) -> bool | None:
        """What the sheet shows, once the draft has its fields."""
        if not self.scores:
            return False
        scores, verdict = self.scores[0], next((each for each in self.verdicts if each.is_sure), None)
        if verdict:
            is_lower = _agreement(_opposite(scores.leaders), verdict.winners, at_least=3) >= 0.9
            return is_lower and not self._may_be_winners_first(scores)
        if (column := scores.a[0]).is_better_low:
            return True
        is_called_so = column.says("score", "sets", "points", "set") or column.heading.kind == "name"
        is_called_so |= bool(self.draft.options.columns.get("score_a"))
        is_called_so |= not column.title and all(each.heading.label for each in self.sides.a)
        are_goals = scores.is_a_race or (scores.are_goals and not column.says("place"))
        return False if not scores.b or is_called_so or are_goals else None

    def unread_code(self) -> Profile | None:
        """A column of two values that may say who won, where nothing else does."""
        if self.draft.options.wins or any(each.is_sure for each in self.verdicts) or "winner" in self.draft.fields:
            return None
        if self.scores and not self._may_be_winners_first(self.scores[0]):
            return None
        read = [column for each in self.verdicts for column in each.columns]
        codes = [
            each for each in self._others() if each.kind is Kind.TEXT and each not in read and not each.says("aside")
        ]
        codes = [each for each in codes if len({*map(plain, each.counts)}) == 2 and all(each.cells)]
        return max(codes, key=lambda each: each.says("result", "winner"), default=None)

    def _with_a_verdict(self) -> Iterator[Reading]:
        verdict, *others = (each for each in self.verdicts if each.is_sure)
        # Who won the toss is not who won the match.
        if verdict.columns and verdict.columns[0].heading is UNKNOWN and verdict.field not in self.draft.fields:
            yield from (self._reading(None, each, 0) for each in others)
        fitting = [each for each in self.scores if self._goes_with(each, verdict)]
        rivals = (each for each in fitting if each.a == fitting[0].a)
        yield self._reading(max(rivals, key=lambda each: self._fit(each, verdict), default=None), verdict, 0.5)

    def _goes_with(self, scores: Scores, verdict: Verdict) -> bool:
        """Numbers that are not called a score have to bear the winner out. Cells such as 3-1 need only do so mostly."""
        fit = self._fit(scores, verdict)
        # Beside each frame's winner and loser may stand the score of their teams' match.
        is_of_others = self.sides.a_won and "home" in scores.a[0].marks and bool(scores.b) and 0 < fit < 0.8
        if (scores.weight >= KNOWN and not is_of_others) or fit == 1 or self._fit_reversed(scores, verdict):
            return True
        return not scores.b and (self._may_be_winners_first(scores) or not 0 < fit < 0.8)

    def _without(self) -> Iterator[Reading]:
        for scores in self.scores:
            yield self._reading(scores, None, scores.weight)
            # American sheets, unlike others, give the score of the away side first if that is listed first.
            if self.sides.is_b_first and "home" in self.sides.marks[0] and not (scores.b or self.draft["side_a"]):
                other = Duel(self.draft, replace(self.sides, a=self.sides.b, b=self.sides.a))
                yield other._reading(scores, None, scores.weight)
            yield from (each for verdict in self.verdicts for each in self._with_a_doubtful_verdict(scores, verdict))
        for verdict in self.verdicts:
            if not any(self._fit(each, verdict) == 1 or each.is_a_race or each.weight > 2 for each in self.scores):
                # With no heading to say otherwise, the name that is written twice is the winner's.
                is_winner = verdict.by_name and not (self.scores or verdict.columns[0].title)
                both = [verdict._replace(is_sure=True)] if is_winner else [verdict, verdict.opposite]
                yield from (self._reading(None, each, 2) for each in both)
        if self.scores or self.verdicts:
            return
        # Its cells are then reported one by one, or are all still empty.
        called_so = [each for each in self.draft.headed("score", "result") if each.kind is not Kind.NUMBERS]
        if called_so:
            yield self._reading(Scores(called_so[:1], []), None, 0)
        elif self.sides.a != self.sides.b:
            for a, b in ((self.sides.a, self.sides.b), (self.sides.b, self.sides.a)):
                duel = Duel(self.draft, Sides(a, b, a_won=True))
                is_sure = duel.sides.initials_say_a_won
                yield duel._reading(None, duel.verdicts[0], 0 if is_sure else NO_RESULT)._replace(is_sure=is_sure)

    def _with_a_doubtful_verdict(self, scores: Scores, verdict: Verdict) -> list[Reading]:
        """A column that only repeats one of the row's names may be the winner, the loser, or whoever reported it."""
        if self._may_be_winners_first(scores) and {*verdict.winners} >= {*DECISIVE}:
            return [self._reading(scores, each, scores.weight) for each in (verdict, verdict.opposite)]
        is_lowest = verdict.by_name and not scores.is_a_race and self._fit_reversed(scores, verdict)
        if (verdict.by_name and self._fit(scores, verdict) == 1) or (is_lowest and scores.a[0].is_better_low):
            return [self._reading(scores, verdict._replace(is_sure=True), scores.weight + 1.5)]
        return [self._reading(scores, verdict, scores.weight)] * is_lowest

    def _fit(self, scores: Scores, verdict: Verdict) -> float:
        return _agreement(scores.leaders, verdict.winners, at_least=ROWS_TO_SHOW_A_HABIT)

    def _fit_reversed(self, scores: Scores, verdict: Verdict) -> bool:
        """Whether the winner always has the lower score, or has the first score whichever side they are."""
        scoring = self.draft.options.scoring
        is_lowest = (not scoring or scoring.lowest_wins) and self._fit(scores, verdict.opposite) == 1
        return is_lowest or (scores.is_a_race and self._may_be_winners_first(scores))

    def _may_be_winners_first(self, scores: Scores) -> bool:
        leaders = scores.leaders
        return not scores.is_linked and Winner.B not in leaders and leaders.count(Winner.A) >= ROWS_TO_SHOW_A_HABIT

    def _others(self) -> list[Profile]:
        return [each for each in self.draft.free() if each not in self.sides.a + self.sides.b]

    def _find_verdicts(self) -> Iterator[Verdict]:
        draft = self.draft
        if self.sides.a_won:
            yield Verdict("", [], [Winner.A] * len(draft.rows), is_sure=True)
            return
        for field in ("winner", "loser"):
            headed = [
                each for each in self._others() if each.heading.kind in NAME_KINDS and each.heading.label == field
            ]
            clubs = [each for each in headed if (each.heading.kind == "team") == draft.options.teams]
            columns = draft[field] if field in draft.fields else clubs or headed
            if columns:
                verdict = self._verdict(field, columns)
                yield verdict._replace(is_sure=field in draft.fields or not self._is_bare_bit(columns[0]))
                return
        scored = [column for each in self.scores if each.b and each.weight >= KNOWN for column in each.columns]
        scored += [each.seat for each in self.scores if each.seat]
        for column in sorted(self._others(), key=lambda each: each.heading.kind not in RESULT_KINDS):
            if column not in scored and self._may_say_who_won(column) and (found := self._by_values(column)):
                yield found

    def _may_say_who_won(self, column: Profile) -> bool:
        if names_a_decider(column.title) or column.kind is Kind.SCORES:
            return False
        if column.kind is not Kind.NUMBERS or column.heading.kind == "result":
            return column.kind is Kind.TEXT or column.heading.kind == "result"
        is_a_margin = not self.scores and min(column.figures, default=0) < 0
        return is_a_margin or len({*column.figures}) <= 3 or self.sides.a[0].kind is Kind.NUMBERS

    def _by_values(self, column: Profile) -> Verdict | None:
        verdict = self._verdict("loser" if column.says("loser") else "winner", [column])
        read = [each for each, cell in zip(verdict.winners, column.cells, strict=True) if cell]
        is_headed = column.heading.kind in RESULT_KINDS and not column.heading.label
        if share(read) < (0.5 if is_headed else 0.9) or not (is_headed or len(read) > len(column.cells) * 0.7):
            return None
        values = {*map(plain, column.counts)}
        is_clear = column.says("winner", "loser", "won", "result") or Winners.spell_it_out(column.cells)
        is_clear |= "/" in column.title and values <= {*plain(column.title)}  # As in S/N.
        is_clear |= "opponent" in self.sides.marks[1] and any(
            len(values) > 1 and values <= {*each} for each in INITIALS
        )
        # A yes or a no cannot tell a loss from a draw, so a score that says who won is better.
        is_needed = not self.scores or self._may_be_winners_first(self.scores[0])
        fits = [self._fit(scores, each) for scores in self.scores[:1] for each in (verdict, verdict.opposite)]
        is_borne_out = verdict.by_name and max(fits, default=0) >= 0.9
        is_sure = (
            is_headed or plain(self.draft.options.wins or "") in values or (is_clear and (is_needed or is_borne_out))
        )
        if is_sure or len({*read}) > 1:
            return verdict._replace(is_sure=is_sure and not self._is_bare_bit(column))
        return None

    def _is_bare_bit(self, column: Profile) -> bool:
        """A 1 among noughts may mean that the first side won, or that the side numbered 1 did."""
        is_bit = column.kind is Kind.NUMBERS and {*column.figures} == {0, 1}
        is_own = column.heading.kind == "result" and "opponent" in self.sides.marks[1]
        return is_bit and not (is_own or column.says("won") or column.heading.kind in ("a_won", "score"))

    def _verdict(self, field: str, columns: list[Profile]) -> Verdict:
        sides = {"side_a": indexes(self.sides.a), "side_b": indexes(self.sides.b)}
        sample = Table(self.draft.table.header, list(enumerate(self.draft.rows, 1)), fields=sides)
        reader = Winners(sample, indexes(columns), self.draft.options.wins)
        winners: list[Winner | None] = [None] * len(self.draft.rows)
        failures = 0
        for row, (a, b) in enumerate(self.sides.line_ups):
            try:
                winners[row] = reader.read("+".join(filter(None, (each.cells[row] for each in columns))), a, b)
            except BadCell:
                if (failures := failures + 1) > max(ROWS_TO_GIVE_UP, row * 0.8):
                    break
        by_name = columns[0].repeats(self.sides.a + self.sides.b) > 0.5 and columns[0].kind is self.sides.a[0].kind
        return Verdict(field, columns, winners if field == "winner" else _opposite(winners), False, by_name)

    def _reading(self, scores: Scores | None, verdict: Verdict | None, weight: float) -> Reading:
        fields = {**self.sides.fields, **(scores.fields if scores else {})}
        if verdict and verdict.columns:
            fields[verdict.field] = indexes(verdict.columns)
        if scores and "sets" not in self.draft.fields:
            fields |= self._sets_beside(scores)
        winners = verdict.winners if verdict else scores.leaders if scores else []

        def tell(row: int) -> str:
            a, b = (printable(" + ".join(sorted(each.names))) for each in self.sides.line_ups[row])
            if not (a and b and winners[row]):
                return ""
            if winners[row] is Winner.DRAW:
                return _("%(one)s drew with %(other)s") % {"one": min(a, b), "other": max(a, b)}
            a, b = (a, b) if winners[row] is Winner.A else (b, a)
            return _("%(winner)s beat %(loser)s") % {"winner": a, "loser": b}

        return Reading(fields, weight, tell, verdict.is_sure if verdict else bool(scores and scores.is_sure))

    def _sets_beside(self, scores: Scores) -> FieldMap:
        """Where a sheet has both the sets won and each set's score, the latter fills in the details."""
        for other in self.scores:
            won = [[(sum(a > b for a, b in row), sum(b > a for a, b in row))] for row in other.figures]
            rows = [(own, sets) for own, sets, row in zip(scores.figures, won, other.figures, strict=True) if row]
            are_sets = any(len(row) > 1 for row in other.figures)
            agrees = are_sets and share(own == sets for own, sets in rows) > 0.5
            is_exported = bool(scores.b) and other.a[0].heading == ("score", "")
            if {*other.columns}.isdisjoint(scores.columns) and len(scores.a) == 1 and (agrees or is_exported):
                return {"sets": indexes(other.columns)}
        empty = [each for each in self._others() if each.heading == ("score", "") and not each.counts]
        return {"sets": indexes(empty[:1])} if empty and scores.b and empty[0] not in scores.columns else {}


def _opposite(winners: Outcomes) -> Outcomes:
    return [each and each.opposite for each in winners]


def _agreement(leaders: Outcomes, winners: Outcomes, *, at_least: int) -> float:
    same = [a is b for a, b in zip(leaders, winners, strict=True) if a in DECISIVE and b in DECISIVE]
    return share(same) if len(same) >= at_least else 0
