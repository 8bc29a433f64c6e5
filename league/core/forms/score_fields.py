"""The score fields of every form that takes a result. The templates are `core/parts/score_*.html`.

A form has the fields that its sport needs, and also any that hold something: so a stored match, or a page that was
filled in earlier, loses nothing when the sport's settings change.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from league.core.forms.fields import refusal_as_error, set_choices
from league.core.labels import Text, stock_name
from league.core.rules.notation import DNF, is_non_finish, parse_score, write_score
from league.core.rules.results import Outcome
from league.core.rules.ruleset import Ruleset
from league.core.rules.scores import (
    MAX_POINTS,
    MAX_SETS,
    has_scores,
    part_name,
    places_of,
    tiebreaks_of,
)
from league.core.rules.sports import Scoring
from ratings.events import NO_DETAILS, Score, Side

PLACES = {"1": [1, 2], "2": [2, 1], "draw": [1, 1], "neither": [2, 2]}
CHESS_SCORES: dict[str, list[Score]] = {"1": [1, 0], "draw": [0.5, 0.5], "2": [0, 1]}
SET_NUMBER = re.compile(r"(?:set|tiebreak)(\d\d?)$")
SPARE_SETS = 2
"""Beyond the usual number, for a final that is the best of five."""

PARTS = {"set": _("Sets"), "game": _("Games"), "leg": _("Legs"), "frame": _("Frames")}
UNITS = {"game": _("Games"), "point": _("Points"), "goal": _("Goals"), "stroke": _("Strokes")}
ROLES = {"home": (pgettext_lazy("side", "Home"), pgettext_lazy("side", "Away")), "white": (_("White"), _("Black"))}


def has_stopped(outcome: Outcome, has_sets: bool) -> bool:
    """Whether the score is only how things stood, and does not say who won. A forfeit's total is what was awarded."""
    return outcome.stops_early and (outcome.counts or has_sets)


class ScoreField(forms.CharField):
    """One side's score, however it is written. A phone's number pad lacks the `data-key`, which `scores.js` adds."""

    def __init__(self, scoring: Scoring) -> None:
        self.is_time = scoring.times
        attrs = {"autocomplete": "off", "class": "score-box time" if scoring.times else "score-box"}
        if scoring.times or scoring.negative_scores:
            key, label = (":", _("Colon")) if scoring.times else ("−", _("Minus"))
            attrs |= {"data-key": key, "data-key-label": str(label)}
        else:
            attrs["inputmode"] = "decimal"
        super().__init__(
            required=False, widget=forms.TextInput(attrs | ({"placeholder": "m:ss"} if scoring.times else {}))
        )

    def clean(self, value: Any) -> Score | None:
        if not (text := super().clean(value)) or is_non_finish(text):
            return None
        # 59,123 is seconds and thousandths, and a number pad has only its own language's mark.
        mark = ("," if "," in text else ".") if self.is_time else ""
        with refusal_as_error():
            return parse_score(text, decimal_mark=mark)


class CountField(forms.IntegerField):
    """Given `usually_at_most`, a phone moves on to the next box as soon as no other digit is likely."""

    def __init__(self, min_value: int = 0, max_value: int = MAX_POINTS, usually_at_most: int = 0) -> None:
        attrs: dict[str, Any] = {"inputmode": "numeric", "autocomplete": "off", "class": "score-box"}
        widget = forms.TextInput(attrs | {"data-most": usually_at_most or False})
        super().__init__(required=False, min_value=min_value, max_value=max_value, widget=widget)


class TiebreakField(forms.RegexField):
    """What stands in the brackets of 7-6(5) or 7-6(10-8)."""

    def __init__(self) -> None:
        widget = CountField(usually_at_most=19).widget
        messages = {"invalid": _("Give the points that the loser of the tie-break had, such as the 5 of 7–6(5).")}
        super().__init__(
            r"^\d{1,4}( ?[-–:] ?\d{1,4})?$", strip=True, required=False, widget=widget, error_messages=messages
        )


class Choice(NamedTuple):
    value: str
    label: Text
    score: str
    """The score that choosing it gives, if any."""
    is_chosen: bool


@dataclass
class Boxes:
    """A row of a match between two sides: a set, the score or the penalties."""

    heading: Text
    first: forms.BoundField
    second: forms.BoundField
    tiebreak: forms.BoundField | None = None

    @property
    def fields(self) -> list[forms.BoundField]:
        return [self.first, self.second, *([] if self.tiebreak is None else [self.tiebreak])]

    @property
    def is_filled(self) -> bool:
        return any(field.value() not in (None, "") for field in self.fields)


class ScoreFields(forms.Form):
    """Call `add_score_fields` once. Sides are numbered from 1."""

    winner = forms.ChoiceField(label=_("Who won?"), required=False, widget=forms.RadioSelect)
    outcome = forms.TypedChoiceField(label=_("How it ended"), required=False, coerce=int, empty_value=None)

    def add_score_fields(
        self, ruleset: Ruleset, outcomes: Sequence[Outcome], headings: Sequence[Text], stored: Sequence[Side] = ()
    ) -> None:
        """There is a heading for each side. `stored` is the result that the form corrects."""
        self.scoring, self.outcomes, self.headings, self.stored = ruleset.scoring, outcomes, headings, stored
        most_sides = max(ruleset.engine.most_sides, len(headings))
        self.takes_places = most_sides > 2
        self.is_chess_game = self.scoring.first_side == "white" and not ruleset.rates_teams
        set_choices(self, "outcome", [(each.id, stock_name(each.name)) for each in outcomes])
        self.initial.update(self._as_typed(stored))
        self.score_names = ["winner", "outcome"]
        for number, heading in enumerate(headings, start=1):
            self._add(self.name_of(number, "score"), ScoreField(self.scoring), heading, self.score_label)
            if self.takes_places:
                place = CountField(min_value=1, max_value=most_sides)
                self._add(self.name_of(number, "place"), place, heading, _("Place"))
        self.sets = self._add_sets()
        self.penalties = None
        ending = [self.name_of(1, "penalties"), self.name_of(2, "penalties"), "extra_time"]
        if self.scoring.extra_time or any(map(self.holds, ending)):
            self.penalties = self._add_pair("penalties", _("Penalties"))
            self._add("extra_time", forms.BooleanField(required=False), _("After extra time"))
        if self.scoring.first_side == "home" or self.holds("neutral"):
            self._add("neutral", forms.BooleanField(required=False), _("Neutral ground"))

    def name_of(self, number: int, what: str) -> str:
        """The name of one side's field."""
        return f"side{number}-{what}"

    def holds(self, name: str) -> bool:
        """Whether something was sent or stored under this name, which need not be a field's yet."""
        return any(each not in (None, "") for each in (self.data.get(self.add_prefix(name)), self.initial.get(name)))

    def outcome_type(self, chosen: int | None = None) -> Outcome:
        """If none was chosen, it is the stored one or else the usual one."""
        wanted = chosen or self.initial.get("outcome")
        return next((each for each in self.outcomes if each.id == wanted), self.outcomes[0])

    @property
    def score_label(self) -> Text:
        if self.scoring.part:
            return PARTS[self.scoring.part]
        return _("Time") if self.scoring.times else UNITS.get(self.scoring.unit, _("Score"))

    @property
    def folds_totals(self) -> bool:
        """Whether the totals are folded away below the sets or the chess results, rather than beside the names."""
        return bool(self.sets) or self.is_chess_game

    @property
    def totals(self) -> Boxes:
        return Boxes(self.score_label, self[self.name_of(1, "score")], self[self.name_of(2, "score")])

    @property
    def usual_sets(self) -> list[Boxes]:
        """Those to show at first. The others are folded away."""
        filled = [number for number, boxes in enumerate(self.sets, start=1) if boxes.is_filled]
        return self.sets[: max([self._usual_set_count, *filled])]

    @property
    def spare_sets(self) -> list[Boxes]:
        return self.sets[len(self.usual_sets) :]

    @property
    def winners(self) -> list[Choice]:
        """The choices of `winner`. A game of chess has its three results first."""
        labels: dict[str, Text] = dict(self.fields["winner"].choices)  # type: ignore[attr-defined]
        chess = CHESS_SCORES if self.is_chess_game else {}
        lines = {key: "–".join(write_score(each, self.scoring) for each in scores) for key, scores in chess.items()}
        chosen = self["winner"].value() or ""
        return [Choice(key, labels[key], lines.get(key, ""), key == chosen) for key in lines | labels if key in labels]

    @property
    def problems(self) -> list[tuple[str, str, str]]:
        """Each field's errors, with its id and label, for a live preview that does not draw the fields again."""
        return [(field.auto_id, str(field.label), str(error)) for field in self for error in field.errors]

    @property
    def is_blank(self) -> bool:
        return not any(self.holds(name) for name in self.score_names if name != "outcome")

    def _add(self, name: str, field: forms.Field, *labels: Text) -> forms.BoundField:
        field.label = ", ".join(map(str, labels))
        self.fields[name] = field
        self.score_names.append(name)
        return self[name]

    def _add_pair(self, what: str, heading: Text, most: int = 0) -> Boxes:
        first, second = (
            self._add(self.name_of(number, what), CountField(usually_at_most=most), self.headings[number - 1], heading)
            for number in (1, 2)
        )
        return Boxes(heading, first, second)

    @property
    def _usual_set_count(self) -> int:
        return (self.scoring.best_of or 3) if self.scoring.part and self.scoring.part_to else 0

    def _add_sets(self) -> list[Boxes]:
        scoring, prefix = self.scoring, self.add_prefix("")
        sent = [name.removeprefix(prefix) for name in self.data if name.startswith(prefix)]
        found = filter(None, map(SET_NUMBER.search, [*sent, *self.initial]))
        count = max([self._usual_set_count, *(int(each[1]) for each in found if self.holds(each.string))])
        rows = []
        for number in range(1, min(count and count + SPARE_SETS, MAX_SETS) + 1):
            heading = part_name(number, scoring)
            # A deciding set, or one without a cap, can go on until a side is two ahead.
            most = scoring.part_cap if number < scoring.best_of else 0
            boxes = self._add_pair(f"set{number}", heading, most or max(scoring.part_cap, scoring.part_to + 8))
            if scoring.unit == "game" or self.holds(f"tiebreak{number}"):
                boxes.tiebreak = self._add(f"tiebreak{number}", TiebreakField(), heading, _("Loser’s tie-break points"))
            rows.append(boxes)
        return rows

    def _as_typed(self, sides: Sequence[Side]) -> dict[str, Any]:
        """Whatever follows from something else is left empty, so that correcting a set corrects the winner too."""
        if not sides:
            return {}
        typed: dict[str, Any] = {}
        details = [side.details or NO_DETAILS for side in sides]
        places = [side.place for side in sides]
        scores = [side.score for side in sides]
        scored = [(side.score, side.details) for side in sides]
        unscored = DNF if has_scores(sides) else ""
        winner = next((key for key, each in PLACES.items() if each == places), "")
        is_one_tap = self.is_chess_game and CHESS_SCORES.get(winner) == scores
        is_stated = not has_scores(sides) or is_one_tap or places != places_of(scored, self.scoring)
        is_stated |= has_stopped(self.outcome_type(), bool(details[0].sets))
        by_places = self.takes_places and (len(sides) > 2 or self.scoring.many_sides)
        typed["winner"] = winner if is_stated and not by_places else ""
        for number, (side, its) in enumerate(zip(sides, details, strict=True), start=1):
            values = {
                "score": None if its.sets or is_one_tap else write_score(side.score, self.scoring) or unscored,
                "place": side.place if is_stated and by_places else None,
                "penalties": its.penalties,
                **{f"set{count}": games for count, games in enumerate(its.sets, start=1)},
            }
            typed |= {self.name_of(number, what): value for what, value in values.items()}
        for count, points in enumerate(tiebreaks_of(sides[0], sides[1]), start=1):
            typed[f"tiebreak{count}"] = "-".join(str(each) for each in points if each is not None)
        return typed | {name: True for name in ("extra_time", "neutral") if getattr(details[0], name)}
