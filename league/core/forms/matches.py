"""One form for a whole match. It turns what was typed into a `Result`, and leaves the rules to the services."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile, zip_longest
from typing import Any, NamedTuple

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import MomentField, NameInput, ReasonField, refusal_as_error, set_choices
from league.core.labels import STATISTICS
from league.core.models import Competition, Match, Player
from league.core.queries.competitions import offered_outcomes
from league.core.queries.roster import known_by_name
from league.core.rules.names import LINE_UP_SEPARATOR, check_name, name_key, tidy_name
from league.core.rules.results import contradicts_score
from league.core.rules.ruleset import Ruleset
from league.core.services.matches import Result
from league.infra.text import hashed, is_id
from ratings.events import MAX_SCORE, MAX_SIDE_SIZE, STATISTIC_LIMITS, Side, Statistics, places_from_scores, players_of

PLACES = {"1": [1, 2], "2": [2, 1], "draw": [1, 1], "neither": [2, 2]}


class SlotForm(forms.Form):
    """A name, with that player's statistics if the system takes them. `Ada + Bob` in one slot names two."""

    name = forms.CharField(label=_("Player"), required=False, max_length=2000, widget=NameInput)

    def __init__(self, ruleset: Ruleset, heading: str, data: Any, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.heading = heading
        self.is_team = ruleset.rates_teams
        if self.is_team:
            self.fields["name"].label = _("Team")
        if ruleset.engine.takes_statistics:
            for name, limit in STATISTIC_LIMITS.items():
                kind = forms.IntegerField if name == "party" else forms.FloatField
                self.fields[name] = kind(label=STATISTICS[name], required=False, min_value=0, max_value=limit)
            self.fields["disconnected"] = forms.BooleanField(label=STATISTICS["disconnected"], required=False)

    def clean_name(self) -> list[str]:
        text = self.cleaned_data["name"]
        names = list(filter(None, map(tidy_name, [text] if self.is_team else text.split(LINE_UP_SEPARATOR))))
        with refusal_as_error():
            for name in names:
                check_name(name, is_team=self.is_team)
        return names

    @property
    def statistic_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "name"]

    @property
    def has_statistics(self) -> bool:
        return any(field.value() for field in self.statistic_fields)

    @property
    def statistics(self) -> Statistics:
        return Statistics(**{field.name: self.cleaned_data[field.name] for field in self.statistic_fields})


class SideForm(forms.Form):
    score = forms.IntegerField(label=_("Score"), required=False, min_value=0, max_value=MAX_SCORE)

    def __init__(self, ruleset: Ruleset, number: int, data: Any, initial: dict[str, Any]) -> None:
        """`initial["slots"]` holds the initial values of each slot to show."""
        super().__init__(data, prefix=f"side{number}", initial=initial)
        self.number, self.heading = number, _("Side %(number)s") % {"number": number}
        if (most := ruleset.engine.most_sides) > 2:
            self.fields["place"] = forms.IntegerField(label=_("Place"), required=False, min_value=1, max_value=most)
        slots = initial["slots"]
        if data is not None:
            sent = takewhile(lambda slot: slot <= MAX_SIDE_SIZE and f"{self.prefix}-{slot}-name" in data, count(1))
            # A stored player keeps a slot, even if the page that was sent had none for them.
            slots = [each or {} for each, _slot in zip_longest(filter(None, slots), sent)] or [{}]
        self.slots = self.parts = [
            SlotForm(ruleset, self.heading, data, prefix=f"{self.prefix}-{slot}", initial=values)
            for slot, values in enumerate(slots, start=1)
        ]

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(slot.is_valid() for slot in self.slots)])

    @property
    def is_used(self) -> bool:
        return any(slot["name"].value() for slot in self.slots) or any(each.value() not in (None, "") for each in self)

    @property
    def names(self) -> list[str]:
        return [name for slot in self.slots for name in slot.cleaned_data["name"]]


class Doubt(NamedTuple):
    """The tick box in `core/parts/score_question.html`. A tick confirms only the result that was shown."""

    name: str
    value: str
    is_answered: bool


class ResultForm(forms.Form):
    """Any form that takes both a score and a winner."""

    doubt: Doubt | None = None

    def check_score(self, result: Result, names: Sequence[str]) -> Result:
        """Call from `clean`. If the two disagree, it asks which is meant."""
        if not contradicts_score(result.sides):
            return result
        name, value = self.add_prefix("both_right"), hashed(repr(result.sides))[:12]
        self.doubt = Doubt(name, value, self.data.get(name) == value)
        if not self.doubt.is_answered:
            raise forms.ValidationError(_which_is_meant(result.sides, names), "contradiction")
        return replace(result, is_score_checked=True)


def _which_is_meant(sides: Sequence[Side], names: Sequence[str]) -> str:
    if len(sides) > 2:
        return gettext("The places do not follow the scores. Which are meant? Correct the places or the scores.")
    lower, higher = sorted(range(2), key=lambda index: sides[index].score or 0)
    if sides[lower].place < sides[higher].place:
        message = gettext("The score says that %(higher)s won %(score)s, but you chose %(lower)s as the winner.")
    else:
        message = gettext("The score says that %(higher)s won %(score)s, but you chose no winner.")
    facts = {"higher": names[higher], "lower": names[lower], "score": f"{sides[higher].score}–{sides[lower].score}"}
    return message % facts + " " + gettext("Which is meant? Correct the score or the winner.")


class MatchForm(ResultForm):
    """Once valid it has a `result`. If some names are not among `known`, they are in `strangers` and it is invalid."""

    winner = forms.ChoiceField(label=_("Who won?"), required=False, widget=forms.RadioSelect)
    played_at = MomentField(label=_("When"), help_text=_("Leave empty for just now. The time is optional."))
    outcome = forms.TypedChoiceField(label=_("How it ended"), required=False, coerce=int, empty_value=None)

    result: Result

    def __init__(self, competition: Competition, known: QuerySet[Player], data: Any = None) -> None:
        super().__init__(data)
        self.competition, self.known = competition, known
        self.strangers: list[str] = []
        ruleset = competition.ruleset
        set_choices(self, "outcome", [(each.id, each.name) for each in offered_outcomes(competition)])
        if ruleset.engine.most_sides > 2:
            del self.fields["winner"]
        else:
            winners = [("", _("The higher score")), ("1", _("Side 1")), ("2", _("Side 2"))]
            if ruleset.engine.allows_draws and competition.mode != Competition.Mode.KNOCKOUT:
                winners.append(("draw", _("A draw")))
            if not competition.is_rated:
                winners.append(("neither", _("Both forfeited")))
            set_choices(self, "winner", winners)
            self.initial["winner"] = ""
        sides = self.initial_sides()
        sides += [{"slots": [{}]}] * (ruleset.engine.most_sides - len(sides))
        self.sides = [SideForm(ruleset, number, data, initial) for number, initial in enumerate(sides, start=1)]

    @property
    def parts(self) -> list[SideForm]:
        return self.sides

    def initial_sides(self) -> list[dict[str, Any]]:
        """As many slots as the latest match had, so that a doubles league starts with doubles."""
        latest = Match.objects.filter(competition=self.competition).order_by("at", "pk").last()
        return [{"slots": [{}] * len(side.players)} for side in latest.sides[:2]] if latest else []

    def clean(self) -> None:
        if not all([side.is_valid() for side in self.sides]) or self.errors:  # noqa: C419
            raise forms.ValidationError(gettext("Please correct what is marked below."))
        sides = [side for side in self.sides if side.is_used]
        if len(sides) < 2 or not all(side.names for side in sides):
            raise forms.ValidationError(gettext("Say who played on each side."), "incomplete")
        spellings = {name_key(name): name for side in sides for name in side.names}
        players = known_by_name(self.known, spellings)
        self.strangers = [name for key, name in spellings.items() if key not in players]
        if self.strangers:
            message = gettext("Not on the roster yet: %(names)s.") % {"names": ", ".join(self.strangers)}
            raise forms.ValidationError(message, "strangers")
        result = Result(
            [
                Side(tuple(players[name_key(name)].pk for name in side.names), place, side.cleaned_data["score"])
                for side, place in zip(sides, self._places(sides), strict=True)
            ],
            self.cleaned_data["played_at"],
            self.cleaned_data["outcome"],
            {
                players[name_key(name)].pk: slot.statistics
                for side in sides
                for slot in side.slots
                for name in slot.cleaned_data["name"]
            },
        )
        line_ups = [" + ".join(players[name_key(name)].name for name in side.names) for side in sides]
        self.result = self.check_score(replace(result, fixture=self._previewed_fixture(result)), line_ups)

    def refuse_strangers(self, why: str) -> None:
        self.strangers = []
        del self.errors["__all__"]
        self.add_error(None, why)

    @property
    def digest(self) -> str:
        """A hash that is equal whenever the same result is sent. It uses the time as typed, because “now” changes."""
        return hashed(repr((replace(self.result, played_at=None), self["played_at"].value())))

    @property
    def is_incomplete(self) -> bool:
        """Whether the form has no mistakes so far, but still has fields to fill in."""
        return self.has_error("__all__", "incomplete")

    def _previewed_fixture(self, result: Result) -> int | None:
        """The fixture that the preview showed, unless the players have been changed since."""
        shown = self.data.get("_fixture", "")
        match = Match.objects.filter(competition=self.competition, pk=shown).first() if is_id(shown) else None
        return match.pk if match and {*match.player_ids} == {*players_of(result.sides)} else None

    def _places(self, sides: list[SideForm]) -> list[int]:
        if winner := self.cleaned_data.get("winner"):
            return PLACES[winner]
        places = [side.cleaned_data.get("place") for side in sides]
        scores = [side.cleaned_data["score"] for side in sides]
        if None not in places:
            return places  # type: ignore[return-value]
        if None not in scores and not any(places):
            return places_from_scores(scores)
        if "winner" in self.fields:
            raise forms.ValidationError(gettext("Give both scores, or say who won."), "incomplete")
        raise forms.ValidationError(gettext("Give every side a place, or every side a score."), "incomplete")


class CorrectionForm(MatchForm):
    """The same form, filled in from a stored match."""

    reason = ReasonField()

    def __init__(self, match: Match, known: QuerySet[Player], data: Any = None) -> None:
        self.match = match
        scores = [side.score for side in match.sides if side.score is not None]
        places = [side.place for side in match.sides]
        # Leave the places empty where the scores imply them, so that correcting a score corrects the places too.
        is_fixture = match.status == Match.Status.SCHEDULED
        self.follows_scores = is_fixture or places == places_from_scores(scores)
        super().__init__(match.competition, known, data)
        self.fields["played_at"].initial, self.fields["played_at"].help_text = match.at, ""
        self.initial["outcome"] = match.outcome_id
        if not self.follows_scores:
            self.initial["winner"] = next((key for key, each in PLACES.items() if each == places), "")
        offered = offered_outcomes(match.competition)
        kept = [each for each in match.competition.ruleset.outcomes if each.id == match.outcome_id]
        set_choices(self, "outcome", [(each.id, each.name) for each in dict.fromkeys([*offered, *kept])])

    def initial_sides(self) -> list[dict[str, Any]]:
        players, statistics = Player.objects.in_bulk(self.match.player_ids), self.match.statistics or {}
        return [
            {
                "score": side.score,
                "place": None if self.follows_scores else side.place,
                "slots": [
                    {"name": players[pk].name, **statistics.get(pk, Statistics())._asdict()} for pk in side.players
                ],
            }
            for side in self.match.sides
        ]
