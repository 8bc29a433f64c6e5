from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router
from pydantic import Field

from league.core.api.bots import ActingFor
from league.core.api.envelope import writes_nothing
from league.core.api.lookups import PlayerRef, find_entrants, visible_competition
from league.core.api.match_schemas import ChangeOut
from league.core.api.results import ResultIn
from league.core.api.schemas import Input, Named, Output
from league.core.queries.previews import match_changes
from league.infra.errors import NotAllowed
from league.reporting.queries.opponents import fairest_teams
from league.reporting.queries.reporters import Reporter
from league.reporting.services.reports import propose_report
from ratings.errors import Refused
from ratings.validity import MAX_SIDE_SIZE

router = Router(tags=["Matches"])


class PreviewedChangeOut(ChangeOut):
    comeback: int
    """The part of `delta` that comes from ending their placement after an absence, in Arena."""


class PreviewOut(Output):
    changes: list[PreviewedChangeOut]


class GatheringIn(Input):
    players: list[PlayerRef] = Field(min_length=2, max_length=MAX_SIDE_SIZE)


class TeamsOut(Output):
    teams: list[list[Named]]


@router.post("/competitions/{slug:slug}/preview", response=PreviewOut)
@writes_nothing
def preview_match(request: HttpRequest, slug: str, body: ResultIn, acting: Query[ActingFor]) -> object:
    """What reporting this result would do to its players' ratings. Nothing is written."""
    competition = visible_competition(request, slug)
    reporter = Reporter(acting.user(request, competition))
    changes = match_changes(propose_report(competition, body.result(request, competition), reporter))
    return {
        "changes": [
            {"id": each.player.pk, "name": each.player.name, "after": each.after, **each._asdict()} for each in changes
        ]
    }


@router.post("/competitions/{slug:slug}/fairest-teams", response=TeamsOut)
@writes_nothing
def divide_fairly(request: HttpRequest, slug: str, body: GatheringIn) -> object:
    """The two teams whose ratings are closest. Nothing is written."""
    competition = visible_competition(request, slug)
    if not Reporter(request.user).may_report_in(competition):
        raise NotAllowed(_("This is for those who can report results here."))
    players = find_entrants(request, competition, body.players)
    if len(players) % 2 or len(set(players)) < len(players):
        raise Refused(_("Name an even number of players, each once."))
    return {"teams": fairest_teams(competition, players)}
