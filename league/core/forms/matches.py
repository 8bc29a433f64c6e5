"""One form for a whole match. It turns what was typed into a `Result`, and leaves the rules to the services."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import count, takewhile, zip_longest
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import MomentField, NameInput, ReasonField, refusal_as_error, set_choices
from league.core.forms.score_fields import ROLES
from league.core.forms.scores import ScoreForm
from league.core.labels import STATISTICS, Text
from league.core.models import Competition, Match, Player
from league.core.queries.competitions import offered_outcomes
from league.core.queries.roster import known_by_name
from league.core.rules.names import LINE_UP_SEPARATOR, check_name, name_key, tidy_name
from league.core.rules.ruleset import Ruleset
from league.core.services.matches import Result
from league.infra.text import hashed, is_id
from ratings.events import MAX_SIDE_SIZE, STATISTIC_LIMITS, Statistics, players_of

USUAL_FIELD = 4
"""How many sides the form starts with, in a sport of many."""


def usual_side_size(ruleset: Ruleset) -> int:
    """For a competition that has no match to go by yet."""
    return 1 if ruleset.rates_teams else ruleset.scoring.side_size or 1


class SlotForm(forms.Form):
    """A name, with that player's statistics if the system takes them. `Ada + Bob` in one slot names two."""

    name = forms.CharField(label=_("Player"), required=False, max_length=2000, widget=NameInput)

    def __init__(self, ruleset: Ruleset, heading: Text, data: Any, **kwargs: Any) -> None:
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
    """The names on one side. Its score and place are fields of the match's form."""

    def __init__(
        self,
        ruleset: Ruleset,
        number: int,
        heading: Text,
        data: Any,
        slots: list[dict[str, Any]],
        boxes: list[forms.BoundField],
    ) -> None:
        """`slots` holds the initial values of each slot to show."""
        super().__init__(data, prefix=f"side{number}")
        self.number, self.heading, self.boxes = number, heading, boxes
        self.score, self.place = [*boxes, None][:2]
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
        return any(slot["name"].value() for slot in self.slots) or any(
            each.value() not in (None, "") for each in self.boxes
        )

    @property
    def names(self) -> list[str]:
        return [name for slot in self.slots for name in slot.cleaned_data["name"]]


class MatchForm(ScoreForm):
    """Once valid it has a `result`. If some names are not among `known`, they are in `strangers` and it is invalid."""

    played_at = MomentField(label=_("When"), help_text=_("Leave empty for just now. The time is optional."))

    result: Result

    def __init__(
        self, competition: Competition, known: QuerySet[Player], data: Any = None, match: Match | None = None
    ) -> None:
        """`match` is the one that it corrects."""
        super().__init__(data)
        self.competition, self.known, self.match = competition, known, match
        self.strangers: list[str] = []
        ruleset, outcomes = competition.ruleset, offered_outcomes(competition)
        self.usual_outcome = outcomes[0]
        if match:
            self.fields["played_at"].initial, self.fields["played_at"].help_text = match.at, ""
            self.initial["outcome"] = match.outcome_id
            outcomes = list(
                dict.fromkeys([*outcomes, *(each for each in ruleset.outcomes if each.id == match.outcome_id)])
            )
        headings, slots = self.side_headings(), self.initial_slots()
        self.add_score_fields(ruleset, outcomes, headings, match.sides if match and not match.is_scheduled else ())
        set_choices(self, "winner", self._winner_choices())
        self.initial.setdefault("winner", "")
        self.sides: list[SideForm] = []
        for number, heading in enumerate(headings, start=1):
            boxes = [self[name] for what in ("score", "place") if (name := self.name_of(number, what)) in self.fields]
            shown = slots[number - 1] if number <= len(slots) else [{}]
            self.sides.append(SideForm(ruleset, number, heading, data, shown, boxes))
        self.usual_side_count = len(slots)

    @property
    def parts(self) -> list[SideForm]:
        return self.sides

    @property
    def shown_side_count(self) -> int:
        return max([2, self.usual_side_count, *(side.number for side in self.sides if side.is_used)])

    @cached_property
    def is_race(self) -> bool:
        """Whether to ask for each side's place, rather than for the winner of two."""
        has_places = any(self.holds(self.name_of(side.number, "place")) for side in self.sides)
        return self.takes_places and (self.scoring.many_sides or self.shown_side_count > 2 or has_places)

    @property
    def folds_totals(self) -> bool:
        return super().folds_totals and not self.is_race

    @property
    def shows_sets(self) -> bool:
        return bool(self.sets) and (not self.is_race or any(boxes.is_filled for boxes in self.sets))

    def side_headings(self) -> list[Text]:
        """One for each side that the form can take."""
        ruleset = self.competition.ruleset
        count = max(ruleset.engine.most_sides, len(self.match.sides) if self.match else 0)
        # A new result goes to its fixture, whichever side is named first.
        roles = ROLES.get(ruleset.scoring.first_side, ()) if self.match or not ruleset.needs_a_draw else ()
        return [*roles, *(_("Side %(number)s") % {"number": each + 1} for each in range(len(roles), count))]

    def initial_slots(self) -> list[list[dict[str, Any]]]:
        """As many as the latest match had, or else as the sport has, so that a doubles league starts with doubles."""
        ruleset = self.competition.ruleset
        count = min(USUAL_FIELD if ruleset.scoring.many_sides else 2, ruleset.engine.most_sides)
        latest = Match.objects.filter(competition=self.competition).order_by("at", "pk").last()
        sizes = [len(side.players) for side in latest.sides[:count]] if latest else []
        sizes += [sizes[0] if sizes else usual_side_size(ruleset)] * (count - len(sizes))
        return [[{}] * size for size in sizes]

    def _winner_choices(self) -> list[tuple[str, Text]]:
        by_score = _("The lower score") if self.scoring.lowest_wins else _("The higher score")
        is_plain = not (self.sets or self.penalties)
        winners = [("", by_score if is_plain else _("By the score")), ("1", self.headings[0]), ("2", self.headings[1])]
        if self.competition.ruleset.engine.allows_draws and self.competition.mode != Competition.Mode.KNOCKOUT:
            winners.append(("draw", _("A draw")))
        if not self.competition.is_rated:
            winners.append(("neither", _("Both forfeited")))
        return winners

    def clean(self) -> None:
        if not all([side.is_valid() for side in self.sides]) or self.errors:  # noqa: C419
            raise forms.ValidationError(gettext("Please correct what is marked."))
        sides = [side for side in self.sides if side.is_used]
        if len(sides) < 2 or not all(side.names for side in sides):
            raise forms.ValidationError(gettext("Say who played on each side."), "incomplete")
        spellings = {name_key(name): name for side in sides for name in side.names}
        players = self.find_players(spellings)
        self.strangers = [name for key, name in spellings.items() if key not in players]
        if self.strangers:
            message = gettext("Not on the roster yet: %(names)s.") % {"names": ", ".join(self.strangers)}
            raise forms.ValidationError(message, "strangers")
        line_ups = {side.number: [players[name_key(name)] for name in side.names] for side in sides}
        result = self.read_result(
            {number: tuple(player.pk for player in each) for number, each in line_ups.items()},
            [" + ".join(player.name for player in each) for each in line_ups.values()],
        )
        statistics = {
            players[name_key(name)].pk: slot.statistics
            for side in sides
            for slot in side.slots
            for name in slot.cleaned_data["name"]
        }
        played_at, fixture = self.cleaned_data["played_at"], self._previewed_fixture(result)
        self.result = replace(result, played_at=played_at, statistics=statistics, fixture=fixture)

    def find_players(self, keys: Collection[str]) -> Mapping[str, Player]:
        return known_by_name(self.known, keys)

    def refuse_strangers(self, why: str) -> None:
        self.strangers = []
        del self.errors["__all__"]
        self.add_error(None, why)

    @property
    def digest(self) -> str:
        """A hash that is equal whenever the same result is sent. It uses the time as typed, because “now” changes."""
        return hashed(repr((replace(self.result, played_at=None), self["played_at"].value())))

    def _previewed_fixture(self, result: Result) -> int | None:
        """The fixture that the preview showed, unless the players have been changed since."""
        shown = self.data.get("_fixture", "")
        match = Match.objects.filter(competition=self.competition, pk=shown).first() if is_id(shown) else None
        return match.pk if match and {*match.player_ids} == {*players_of(result.sides)} else None


class CorrectionForm(MatchForm):
    """The same form, filled in from a stored match."""

    reason = ReasonField()

    match: Match

    def __init__(self, match: Match, known: QuerySet[Player], data: Any = None) -> None:
        super().__init__(match.competition, known, data, match)
        # In a knockout, the bracket decides who is named first.
        if self.scoring.first_side and len(match.sides) == 2 and self.competition.mode != Competition.Mode.KNOCKOUT:
            label = _("Swap White and Black") if self.scoring.first_side == "white" else _("Swap home and away")
            self.fields["swaps_sides"] = forms.BooleanField(label=label, required=False)

    def clean(self) -> None:
        super().clean()
        self.result = replace(self.result, swaps_sides=self.cleaned_data.get("swaps_sides", False))

    def initial_slots(self) -> list[list[dict[str, Any]]]:
        players, statistics = Player.objects.in_bulk(self.match.player_ids), self.match.statistics or {}
        return [
            [{"name": players[pk].name, **statistics.get(pk, Statistics())._asdict()} for pk in side.players]
            for side in self.match.sides
        ]
