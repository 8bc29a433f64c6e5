"""What players send about a result.

The form builds its line-up tap by tap, and carries it as `side1=ID&side1=ID&side2=ID`.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import ReasonForm
from league.core.forms.matches import CorrectionForm, MatchForm, SideForm
from league.core.forms.score_fields import Choice
from league.core.forms.staleness import initial_values
from league.core.labels import Text
from league.core.models import Competition, Match, Player
from league.core.rules.names import name_key
from league.core.services.validation import MAX_REASON_LENGTH
from league.infra.text import is_id
from league.reporting.queries.opponents import fairest_teams
from league.reporting.queries.reports import sides_in_words
from ratings.events import MAX_SIDE_SIZE, Side

SIDE_FIELD = re.compile(r"side(?P<number>\d\d?)-(?P<what>[a-z]+\d*)")


def line_up_query(sides: Sequence[Side]) -> str:
    return urlencode({f"side{number}": side.players for number, side in enumerate(sides, start=1)}, doseq=True)


def with_sides(data: QueryDict, sides: Sequence[Side]) -> QueryDict:
    """`data` with exactly these line-ups, each where most of its players stood, so that it keeps its score."""
    data, left = data.copy(), [[str(pk) for pk in side.players] for side in sides]
    for button in ("add", "drop", "choose", "fairest", "swap"):
        data.pop(button, None)
    for name in [f"side{number}" for number in range(1, len(sides) + 1)]:
        stood = set(data.getlist(name))
        shared = [len(stood.intersection(players)) for players in left]
        data.setlist(name, left.pop(shared.index(max(shared))))
    return data


class LineUp:
    """Any id that `find` does not know is dropped. Sides are numbered from 1."""

    def __init__(
        self, competition: Competition, find: Callable[[list[int]], dict[int, Player]], data: QueryDict
    ) -> None:
        self.competition, self.data = competition, data.copy()
        self.most_sides = competition.ruleset.engine.most_sides
        sent = [self._numbers(f"side{number}") for number in range(1, self.most_sides + 1)]
        self._unplaced = find([*self._numbers("add"), *(pk for side in sent for pk in side)])
        self.sides = [self._take(side) for side in sent]
        # A side that was asked for stays open while the user searches.
        is_searching = data.keys().isdisjoint(["add", "drop", "fairest"]) and bool(data.get("q") or "find" in data)
        self.chosen_side = self._side_number("choose") or (self._side_number("to") if is_searching else None)
        self._apply_buttons()
        while len(self.sides) > max(2, self._side_number("choose") or 0) and not self.sides[-1]:
            self.sides.pop()
        if "swap" in data and len(self.sides) == 2:
            self._reorder([2, 1])
            self.data["winner"] = {"1": "2", "2": "1"}.get(winner := data.get("winner", ""), winner)
        elif "drop" in data and sum(map(bool, self.sides)) >= 2:
            self._reorder([number for number, side in enumerate(self.sides, start=1) if side])

    @property
    def players(self) -> list[Player]:
        return [player for side in self.sides for player in side]

    @property
    def unplayed_sides(self) -> list[Side]:
        return [Side(tuple(player.pk for player in side), 1) for side in self.sides]

    @property
    def is_playable(self) -> bool:
        return all(self.sides)

    @property
    def can_add_side(self) -> bool:
        return len(self.sides) < self.most_sides and self.is_playable

    @property
    def can_be_balanced(self) -> bool:
        count = len(self.players)
        return self.competition.is_rated and not any(self.sides[2:]) and count >= 4 and count % 2 == 0

    def side_to_fill(self, usual_size: int) -> int | None:
        """The side that the next name goes to: the one asked for, or else the first that seems to lack a player."""
        if self.chosen_side:
            return min(self.chosen_side, len(self.sides) + 1)
        sizes = [len(side) for side in self.sides]
        enough = max(sizes) if all(sizes) else max(usual_size, *sizes)
        # In a sport of many sides, each tap on a name adds one.
        another = len(sizes) + 1 if self.competition.ruleset.scoring.many_sides and self.can_add_side else None
        return next((number for number, size in enumerate(sizes, start=1) if size < enough), another)

    def _apply_buttons(self) -> None:
        leaving = self._numbers("drop")
        self.sides = [[player for player in side if player.pk not in leaving] for side in self.sides]
        if number := self._side_number("to"):
            self.sides[number - 1] += self._take(self._numbers("add"))
        if "fairest" in self.data and self.can_be_balanced:
            self.sides[:2] = fairest_teams(self.competition, self.players)

    def _reorder(self, numbers: Sequence[int]) -> None:
        """Keep these sides in this order, each with its scores."""
        self.sides = [self.sides[number - 1] for number in numbers]
        typed = [(found, self.data.pop(found[0])) for found in map(SIDE_FIELD.fullmatch, list(self.data)) if found]
        for found, values in typed:
            if int(found["number"]) in numbers:
                self.data.setlist(f"side{numbers.index(int(found['number'])) + 1}-{found['what']}", values)

    def _take(self, ids: Sequence[int]) -> list[Player]:
        return [self._unplaced.pop(pk) for pk in ids if pk in self._unplaced]

    def _side_number(self, name: str) -> int | None:
        return next((number for number in self._numbers(name) if 1 <= number <= self.most_sides), None)

    def _numbers(self, name: str) -> list[int]:
        return [int(each) for each in self.data.getlist(name)[:MAX_SIDE_SIZE] if is_id(each)]


class ReportForm(MatchForm):
    """The organisers' form, with its names taken from a line-up. `amended` is the report that it edits."""

    def __init__(self, line_up: LineUp, amended: Match | None = None) -> None:
        self.line_up = line_up
        data = {
            name: value
            for name, value in line_up.data.items()
            if SIDE_FIELD.fullmatch(name) or not name.startswith("side")
        }
        for number, side in enumerate(line_up.sides, start=1):
            data |= {f"side{number}-{slot}-name": player.name for slot, player in enumerate(side, start=1)}
        super().__init__(line_up.competition, Player.objects.none(), data, amended)
        self.label_suffix = ""

    def find_players(self, keys: Collection[str]) -> Mapping[str, Player]:
        return {name_key(player.name): player for player in self.line_up.players}

    def side_headings(self) -> list[Text]:
        return [" + ".join(player.name for player in side) or "…" for side in self.line_up.sides]

    def initial_slots(self) -> list[list[dict[str, Any]]]:
        return [[{}] for _side in self.line_up.sides]

    def clean(self) -> None:
        super().clean()
        # This form has no statistics, so an edit keeps those that came another way.
        kept = (self.match and self.match.statistics) or {}
        statistics = {player.pk: kept[player.pk] for player in self.line_up.players if player.pk in kept}
        self.result = replace(self.result, statistics=statistics)

    @property
    def rows(self) -> list[tuple[SideForm, list[Player]]]:
        return list(zip(self.sides, self.line_up.sides, strict=False))

    @property
    def winners(self) -> list[Choice]:
        # Nobody who was there to report a match has forfeited it.
        return [choice for choice in super().winners if choice.value != "neither"]

    @property
    def has_details(self) -> bool:
        """Whether the time or the outcome is other than the usual."""
        usual = self.usual_outcome.id
        return any(self["played_at"].value()) or self["outcome"].value() not in (None, str(usual))


def as_filled_in(match: Match) -> QueryDict:
    """What a `ReportForm` would have been sent to make this match."""
    stored, data = CorrectionForm(match, Player.objects.none()), QueryDict(line_up_query(match.sides), mutable=True)
    for name, values in initial_values(stored).items():
        data.setlist(name, values)
    return data


def result_facts(match: Match) -> dict[str, object]:
    """The facts about a result that must not have changed between showing a page and acting on it."""
    return {
        gettext("Result"): sides_in_words(match.sides, match.competition.ruleset.scoring, scheduled=match.is_scheduled),
        gettext("When"): date_format(localtime(match.at), "DATETIME_FORMAT"),
        gettext("How it ended"): match.competition.ruleset.outcome(match.outcome_id or 0).name,
    }


class VersionForm(forms.Form):
    """The version of the report that was on the screen."""

    version = forms.IntegerField(widget=forms.HiddenInput)


class UpholdingForm(ReasonForm, VersionForm):
    # The page itself gives the version, which must be that of the result it shows and never the one sent before.
    fieldsets = [(None, {"fields": ["reason"]})]


class ContestForm(forms.Form):
    reason = forms.CharField(
        label=_("What is wrong with it?"),
        help_text=_("Only the organisers will see this."),
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea({"rows": 3}),
        error_messages={"required": _("Say what is wrong with the result.")},
    )
