"""A result as the API takes it."""

from itertools import islice
from typing import Annotated

from django.http import HttpRequest
from django.utils.translation import gettext as _
from pydantic import Field

from league.core.api.lookups import Name, PlayerRef, find_entrants
from league.core.api.schemas import WHOLE, Input, Moment
from league.core.models import Competition
from league.core.services.matches import Result
from ratings.errors import Refused
from ratings.events import MAX_SCORE, MAX_SIDE_SIZE, STATISTIC_LIMITS, Side, Statistics, places_from_scores

MOST_SIDES = 100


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


class SideIn(Input):
    players: list[ParticipantIn] = Field(min_length=1, max_length=MAX_SIDE_SIZE)
    score: Annotated[int, Field(ge=0, le=MAX_SCORE), WHOLE] | None = None
    place: Annotated[int, Field(ge=1, le=MOST_SIDES), WHOLE] | None = None
    """1 is best, and equal places are a draw. Without places, the higher score wins."""


class ResultIn(Input):
    model_config = {
        "json_schema_extra": {
            "examples": [{"sides": [{"players": ["Ada"], "score": 10}, {"players": ["Bob"], "score": 7}]}]
        }
    }

    played_at: Moment | None = None
    outcome: Name | None = None
    sides: list[SideIn] = Field(min_length=2, max_length=MOST_SIDES)

    def result(self, request: HttpRequest, competition: Competition) -> Result:
        places, named = self._places(), [each for side in self.sides for each in side.players]
        ids = [player.pk for player in find_entrants(request, competition, named)]
        unplaced = iter(ids)
        sides = [
            Side(tuple(islice(unplaced, len(side.players))), place, side.score)
            for side, place in zip(self.sides, places, strict=True)
        ]
        statistics = {
            pk: Statistics(**vars(each.statistics)) for pk, each in zip(ids, named, strict=True) if each.statistics
        }
        return Result(sides, self.played_at, self.outcome, statistics)

    def _places(self) -> list[int]:
        places = [side.place for side in self.sides if side.place is not None]
        scores = [side.score for side in self.sides if side.score is not None]
        if len(places) == len(self.sides):
            return places
        if len(scores) == len(self.sides) and not places:
            return places_from_scores(scores)
        raise Refused(_("Give every side a place, or every side a score."))
