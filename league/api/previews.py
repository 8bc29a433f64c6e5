from django.http import HttpRequest
from ninja import Query, Router

from league.api.acting import ActingFor
from league.api.finding import visible_competition
from league.api.match_shapes import ChangeOut
from league.api.operations import writes_nothing
from league.api.results import ResultIn
from league.api.shapes import Output
from league.queries.previews import match_changes
from league.queries.reporters import Reporter
from league.services.reporting import propose_report

router = Router(tags=["Matches"])


class PreviewOut(Output):
    changes: list[ChangeOut]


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
