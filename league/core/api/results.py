"""A result as the API takes it."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Annotated

from django.http import HttpRequest
from django.utils.translation import gettext as _
from pydantic import Field, PlainValidator

from league.core.api.lookups import Name, PlayerRef, find_entrants
from league.core.api.schemas import WHOLE, Input, Moment
from league.core.models import Competition, Match
from league.core.rules.notation import DNF, is_non_finish, parse_score
from league.core.rules.scores import MAX_POINTS, MAX_SETS, places_of, sets_won, tidy
from league.core.rules.sports import Scoring
from league.core.services.matches import Result
from ratings.errors import Refused
from ratings.events import (
    MAX_SIDE_SIZE,
    MAX_SIDES,
    NO_DETAILS,
    STATISTIC_LIMITS,
    Details,
    Score,
    Side,
    Statistics,
    check_score,
    exact,
)


class StatisticsIn(Input):
    kd: float | None = Field(None, ge=0, le=STATISTIC_LIMITS["kd"])
    objective: float | None = Field(None, ge=0, le=STATISTIC_LIMITS["objective"])
    ping: float | None = Field(None, ge=0, le=STATISTIC_LIMITS["ping"])
    disconnected: bool = False
    party: Annotated[int, Field(ge=0, le=STATISTIC_LIMITS["party"]), WHOLE] | None = None
    """Players who queued together share a number."""


class ParticipantIn(PlayerRef):
    """A name, or an object with `name`, `id` or `external_id` and any `statistics`."""

    statistics: StatisticsIn | None = None


def _score(value: object) -> Score | str:
    """Text is only for what is written in more ways than one, such as a time or a fraction."""
    if isinstance(value, str) and is_non_finish(value):
        return DNF
    try:
        if isinstance(value, str) and not re.fullmatch(r"[\d+-]*", value):
            return parse_score(value)
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise Refused(_("A score must be a number."))
        check_score(value)
    except Refused as refusal:
        raise ValueError(str(refusal)) from None
    return exact(value)


Points = Annotated[int, Field(ge=0, le=MAX_POINTS), WHOLE]


class SideIn(Input):
    players: list[ParticipantIn] = Field(min_length=1, max_length=MAX_SIDE_SIZE)
    score: Annotated[Score | str, PlainValidator(_score, json_schema_input_type=float | str)] | None = None
    """A number with up to three decimals, a time such as "1:23.456", or "DNF". With `sets` it can be left out."""
    place: Annotated[int, Field(ge=1, le=MAX_SIDES), WHOLE] | None = None
    """1 is best, and equal places are a draw. Without places, the score decides."""
    sets: Annotated[list[Points], Field(max_length=MAX_SETS)] | None = None
    """The side's games or points in each set."""
    tiebreaks: Annotated[list[Points | None], Field(max_length=MAX_SETS)] | None = None
    """The side's points in each set's tie-break, and null for a set without one. The loser's are enough."""
    penalties: Points | None = None


class ResultIn(Input):
    model_config = {
        "json_schema_extra": {
            "examples": [{"sides": [{"players": ["Ada"], "score": 10}, {"players": ["Bob"], "score": 7}]}]
        }
    }

    played_at: Moment | None = None
    outcome: Name | None = None
    sides: list[SideIn] = Field(min_length=2, max_length=MAX_SIDES)
    extra_time: bool = False
    neutral: bool = False
    """It was played on neutral ground, so neither side was at home."""

    def result(self, request: HttpRequest, competition: Competition, was: Match | None = None) -> Result:
        """`was` is the match that this result corrects, if any."""
        named = [each for side in self.sides for each in side.players]
        ids = [player.pk for player in find_entrants(request, competition, named)]
        unplaced = iter(ids)
        line_ups = [tuple(islice(unplaced, len(side.players))) for side in self.sides]
        outcome = self.outcome or (competition.ruleset.unusual_outcome(was.outcome_id) if was else "")
        scoring, details = competition.ruleset.scoring, self._details(line_ups, was)
        scores = self._scores(scoring, finished=not competition.ruleset.outcome_named(outcome).stops_early)
        sides = list(map(Side, line_ups, self._places(scores, details, scoring), scores, details))
        statistics = {
            pk: Statistics(**vars(each.statistics)) for pk, each in zip(ids, named, strict=True) if each.statistics
        }
        return Result(sides, self.played_at, self.outcome, statistics)

    def _details(self, line_ups: Sequence[tuple[int, ...]], was: Match | None) -> list[Details | None]:
        """A correction that leaves the score alone, and says nothing of how it came about, keeps what is known."""
        stored = [side.details or NO_DETAILS for side in was.sides] if was else [NO_DETAILS]
        neutral = self.neutral if "neutral" in self.model_fields_set else stored[0].neutral
        given = self.model_fields_set.union(*(side.model_fields_set for side in self.sides))
        if was and given.isdisjoint(("sets", "tiebreaks", "penalties", "extra_time")):
            by_line_up = {frozenset(side.players): side for side in was.sides}
            kept = [
                tidy((old.details or NO_DETAILS)._replace(neutral=neutral))
                for players, side in zip(line_ups, self.sides, strict=True)
                if (old := by_line_up.get(frozenset(players)))
                and side.score == old.score
                and side.place in (None, old.place)
            ]
            if len(kept) == len(was.sides) == len(self.sides):
                return kept
        return [
            tidy(Details(tuple(side.sets or ()), tuple(side.tiebreaks or ()), side.penalties, self.extra_time, neutral))
            for side in self.sides
        ]

    def _scores(self, scoring: Scoring, *, finished: bool) -> Sequence[Score | None]:
        scores = [None if isinstance(side.score, str) else side.score for side in self.sides]
        if len(scores) > 2 and len({side.score is None for side in self.sides}) > 1:
            raise Refused(_('Give a score for every side, or for none. It is "DNF" for a side that did not finish.'))
        if not any(side.sets for side in self.sides) or None not in scores:
            return scores
        if len(self.sides) != 2:
            raise Refused(_("Only a match between two sides can have sets or penalties."))
        sets = list(zip(self.sides[0].sets or (), self.sides[1].sets or (), strict=False))
        won = sets_won(sets, scoring, finished=finished)
        if not finished and sets and won[0] == won[1] and self.sides[0].place is None:
            raise Refused(_("The match stopped with the sets level, so give every side a place."))
        return [count if score is None else score for score, count in zip(scores, won, strict=True)]

    def _places(self, scores: Sequence[Score | None], details: Sequence[Details | None], scoring: Scoring) -> list[int]:
        places = [side.place for side in self.sides if side.place is not None]
        if len(places) == len(self.sides):
            return places
        if not places and scores.count(None) == sum(side.score == DNF for side in self.sides) < len(scores):
            return places_of(list(zip(scores, details, strict=True)), scoring)
        raise Refused(_("Give every side a place, or every side a score."))
