"""Reading a result from the score fields, and asking once about one that looks wrong."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple, NoReturn

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.score_fields import CHESS_SCORES, PLACES, Boxes, ScoreFields, has_stopped
from league.core.labels import Text
from league.core.rules.notation import is_non_finish, parse_line, write_line
from league.core.rules.results import Outcome, contradicts_score
from league.core.rules.scores import (
    Pair,
    Scored,
    Tiebreak,
    check_scores,
    places_of,
    score_sets,
    sets_of,
    tidy,
    tiebreaks_of,
    unusual,
)
from league.core.services.matches import Result
from league.infra.text import hashed
from ratings.errors import Refused
from ratings.events import NO_DETAILS, Side, places_from_scores


class Doubt(NamedTuple):
    """The tick box in `core/parts/score_question.html`. A tick confirms only the result that was shown."""

    name: str
    value: str
    label: str
    is_answered: bool


class ScoreForm(ScoreFields):
    """Any form that takes a result. Call `read_result` from `clean`."""

    doubt: Doubt | None = None

    @property
    def is_incomplete(self) -> bool:
        """Whether the form has no mistakes so far, but still has fields to fill in."""
        return self.has_error("__all__", "incomplete")

    def ending(self) -> tuple[str, int | None]:
        """The chosen key of `PLACES`, and the outcome type's id. Either may be empty."""
        return self.cleaned_data["winner"], self.cleaned_data["outcome"]

    def read_result(self, line_ups: dict[int, tuple[int, ...]], names: Sequence[str]) -> Result:
        """`line_ups` holds the players of each side that played, by its number."""
        winner, outcome = self.ending()
        ended = self.outcome_type(outcome)
        if len(line_ups) == len(self.stored) and {*self.changed_data}.isdisjoint(self.score_names):
            sides = [side._replace(players=each) for side, each in zip(self.stored, line_ups.values(), strict=True)]
        else:
            sides = self._read_sides(line_ups, winner if len(line_ups) == 2 else "", ended)
        return self._confirmed(Result(sides, outcome=outcome), names, ended)

    def _read_sides(self, line_ups: dict[int, tuple[int, ...]], winner: str, ended: Outcome) -> list[Side]:
        finished = not ended.stops_early
        scores = [self.cleaned_data[self.name_of(number, "score")] for number in line_ups]
        details = [NO_DETAILS] * len(scores)
        for number, score in zip(line_ups, scores, strict=True):
            with self._beside(self.name_of(number, "score")):
                check_scores([Side((), 1, score)], self.scoring)
        sets, tiebreaks = self._read_sets()
        kicks = self._read_pair(self.penalties) if self.penalties else None
        if (sets or kicks) and list(line_ups) != [1, 2]:
            raise forms.ValidationError(gettext("Only a match between two sides can have sets or penalties."))
        if sets:
            by_sets = score_sets(sets, self.scoring, tiebreaks, finished=finished)
            scores = [won if typed is None else typed for typed, (won, _its) in zip(scores, by_sets, strict=True)]
            details = [its or NO_DETAILS for _won, its in by_sets]
            is_typed = self.totals.is_filled
            with self._beside(self.totals.second.name if is_typed else self.sets[len(sets) - 1].second.name):
                sides = [Side((), 1, *each) for each in zip(scores, details, strict=True)]
                check_scores(sides, self.scoring, finished=finished)
        elif self.is_chess_game and finished and winner in CHESS_SCORES and scores == [None, None]:
            scores = list(CHESS_SCORES[winner])
        both = {name: self.cleaned_data.get(name, False) for name in ("extra_time", "neutral")}
        scored = [
            (score, tidy(its._replace(penalties=kicks[index] if kicks else None, **both)))
            for index, (score, its) in enumerate(zip(scores, details, strict=True))
        ]
        places = self._read_places(list(line_ups), scored, winner, needs_winner=has_stopped(ended, bool(sets)))
        sides = [
            Side(players, place, *its) for players, place, its in zip(line_ups.values(), places, scored, strict=True)
        ]
        if kicks:
            with self._beside(self.name_of(2, "penalties")):
                check_scores(sides, self.scoring, finished=finished)
        return sides

    def _read_pair(self, boxes: Boxes) -> Pair | None:
        first, second = self.cleaned_data[boxes.first.name], self.cleaned_data[boxes.second.name]
        if boxes.is_filled and None in (first, second):
            _ask_for(gettext("%(part)s: give both sides’ scores.") % {"part": boxes.heading})
        return (first, second) if boxes.is_filled else None

    def _read_sets(self) -> tuple[list[Pair], list[Tiebreak]]:
        sets: list[Pair] = []
        tiebreaks: list[Tiebreak] = []
        for index, boxes in enumerate(self.sets):
            if not (games := self._read_pair(boxes)):
                continue
            if index > len(sets):
                _ask_for(gettext("%(part)s: give both sides’ scores.") % {"part": self.sets[len(sets)].heading})
            sets.append(games)
            tiebreaks.append((None, None))
            if boxes.tiebreak is not None and (points := self.cleaned_data[boxes.tiebreak.name]):
                if abs(games[0] - games[1]) > 1:
                    message = gettext("There is no tie-break at %(score)s.") % {"score": f"{games[0]}–{games[1]}"}
                    raise forms.ValidationError({boxes.tiebreak.name: message})
                scored = parse_line(f"{games[0]}-{games[1]}({points})", as_sets=True)
                [tiebreaks[-1]] = tiebreaks_of(*(Side((), 1, *each) for each in scored))
        return sets, tiebreaks

    def _read_places(self, numbers: list[int], scored: list[Scored], winner: str, *, needs_winner: bool) -> list[int]:
        blanks = [number for number, (score, _details) in zip(numbers, scored, strict=True) if score is None]
        dropped_out = [number for number in blanks if is_non_finish(self[self.name_of(number, "score")].value() or "")]
        if len(numbers) > 2 and blanks not in (numbers, dropped_out):
            _ask_for(_("Give every side a score, or none. Write DNF for a side that did not finish."))
        given = [place for number in numbers if (place := self.cleaned_data.get(self.name_of(number, "place")))]
        if len(given) == len(numbers):
            # 1, 2 and 4 are still an order once the side that came third has been removed.
            return given if max(given) <= len(given) else places_from_scores([-place for place in given])
        if winner and not given:
            return PLACES[winner]
        if given or blanks != dropped_out or blanks == numbers:
            if given or len(numbers) > 2 or (self.takes_places and self.scoring.many_sides):
                _ask_for(_("Give every side a place, or every side a score."))
            _ask_for(
                _("Give the score, or say who won.") if self.folds_totals else _("Give both scores, or say who won.")
            )
        if needs_winner:
            _ask_for(gettext("The match was not finished, so say who won."))
        places = places_of(scored, self.scoring)
        if places == PLACES["draw"] and not self.scoring.draws:
            _ask_for(gettext("The score is level. Complete it, or say who won."))
        return places

    @contextmanager
    def _beside(self, name: str) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            raise forms.ValidationError({name: str(refusal)}) from None

    def _confirmed(self, result: Result, names: Sequence[str], ended: Outcome) -> Result:
        """Ask once if the score is unusual, or disagrees with the winner."""
        sides, questions = result.sides, []
        is_contradicted = contradicts_score(sides, self.scoring)
        is_new = [(side.score, side.details) for side in sides] != [(side.score, side.details) for side in self.stored]
        if is_new and not ended.stops_early and (question := unusual(sides, self.scoring)):
            questions.append(question)
        label = gettext("Yes, that was the score")
        if is_contradicted and not has_stopped(ended, bool(sets_of(sides[0], sides[1]))):
            questions.append(self._which_is_meant(sides, names))
            label = gettext("Both are right, as when a player gave up while ahead")
        if questions:
            name, value = self.add_prefix("both_right"), hashed(repr(sides))[:12]
            self.doubt = Doubt(name, value, label, self.data.get(name) == value)
            if not self.doubt.is_answered:
                raise forms.ValidationError(" ".join(questions), "doubt")
        return replace(result, is_score_checked=is_contradicted)

    def _which_is_meant(self, sides: Sequence[Side], names: Sequence[str]) -> str:
        if len(sides) > 2:
            return gettext("The places do not follow the scores. Which are meant? Correct the places or the scores.")
        ahead = places_of([(side.score or 0, side.details) for side in sides], self.scoring).index(1)
        behind = 1 - ahead
        if sides[behind].place < sides[ahead].place:
            message = gettext("The score says that %(higher)s won %(score)s, but you chose %(lower)s as the winner.")
        else:
            message = gettext("The score says that %(higher)s won %(score)s, but you chose no winner.")
        score = write_line([sides[ahead], sides[behind]], self.scoring)
        facts = {"higher": names[ahead], "lower": names[behind], "score": score}
        return message % facts + " " + gettext("Which is meant? Correct the score or the winner.")


def _ask_for(message: Text) -> NoReturn:
    raise forms.ValidationError(message, "incomplete")
