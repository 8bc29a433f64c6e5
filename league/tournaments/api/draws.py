"""Publishing a draw, taking it back, and holding play-offs."""

from typing import Annotated

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Router
from pydantic import Field

from league.core.api.auth import IdempotencyKey, account, unless_repeated
from league.core.api.competitions import CompetitionOut
from league.core.api.lookups import managed_competition
from league.core.api.match_schemas import MatchOut, match_summaries
from league.core.api.organisers import CompetitionIn, as_it_is_now
from league.core.api.schemas import WHOLE, Input, Page
from league.core.models import Competition
from league.core.queries.results import listed
from league.core.rules.ruleset import Ruleset
from league.core.services.locks import locked, require_unfinished
from league.core.services.seasons import name_from, open_competition
from league.infra.batches import without_collecting
from league.infra.db.reads import snapshot
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.formats import MAX_ENTRANTS
from league.tournaments.services import draws, play_offs
from ratings.errors import Refused

router = Router(tags=["Running a competition"])


class DrawIn(Input):
    regardless: bool = False
    """At a club night, draw the next round although a score is missing."""


PLAIN_DRAW = DrawIn()


class PlayOffsIn(CompetitionIn):
    count: Annotated[int, Field(ge=2, le=MAX_ENTRANTS), WHOLE]
    """How many go through, in all."""


@router.post("/competitions/{slug:slug}/draw", response=Page[MatchOut], url_name="draw")
@without_collecting()
def publish_draw(request: HttpRequest, slug: str, body: DrawIn = PLAIN_DRAW, key: IdempotencyKey = None) -> object:
    """Publish the draw or the next round, and open the competition. One that needs no draw is only opened."""
    competition, user = managed_competition(request, slug), account(request)

    def publish() -> None:
        with locked(competition):
            require_unfinished(competition)
            if competition.ruleset.needs_a_draw:
                draws.publish_draw(competition, draws.propose_draw(competition, regardless=body.regardless), user)
            elif competition.is_draft:
                open_competition(competition, user)

    unless_repeated(request, key, publish)
    if not competition.ruleset.needs_a_draw:
        return {"items": [], "count": 0}
    with snapshot():
        first = draws.first_round_to_take_back(Tournament(competition))
        drawn = competition.events.filter(fixture__round__gte=first if first > 1 else 0)
        items = match_summaries(listed(competition, drawn.order_by("fixture__round", "pk")))
    return {"items": items, "count": len(items)}


@router.delete("/competitions/{slug:slug}/draw", response={204: None}, url_name="draw")
def take_back_draw(request: HttpRequest, slug: str, key: IdempotencyKey = None) -> None:
    """Take back the whole draw or, in a Swiss, its latest round. None of those matches may have a result."""
    competition = managed_competition(request, slug)

    def take_back() -> None:
        if not (tournament := Tournament(competition)).is_drawn:
            raise Refused(_("There is no draw to take back."))
        draws.take_back_draw(competition, draws.first_round_to_take_back(tournament), account(request))

    unless_repeated(request, key, take_back)


@router.post("/competitions/{slug:slug}/play-offs", response={201: CompetitionOut})
def hold_play_offs(request: HttpRequest, slug: str, body: PlayOffsIn, key: IdempotencyKey = None) -> object:
    """Create a knockout for the best of a league. It is a draft until you publish its draw."""
    source = managed_competition(request, slug)

    def hold() -> None:
        play_offs.require_results(source)
        body.require_free_slug()
        settings = body.options(request)
        name = settings.pop("name", name_from(body.slug))
        ruleset = Ruleset.choose(Competition.Mode.KNOCKOUT.value, source.ruleset.entrants, settings)
        knockout = Competition(slug=body.slug, name=name, mode=ruleset.mode, ruleset=ruleset)
        play_offs.hold_play_offs(source, knockout, body.count, account(request))

    unless_repeated(request, key, hold)
    return as_it_is_now(request, body.slug)
