from typing import Any, Literal

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router

from league.core.api.lookups import visible_competition
from league.core.api.schemas import Named, Output, Page, Paging, Time
from league.core.queries.competitions import cached_by_revision
from league.forecasts.queries import Published, has_forecast
from league.tournaments.queries.games import Game
from league.tournaments.queries.state import Tournament

router = Router(tags=["Competitions"])

DECIMALS = 6


class Freshness(Output):
    status: Literal["current", "out_of_date", "pending", "nothing_to_play"]
    """There are no chances while it is `pending`, or once there is `nothing_to_play`."""
    worked_out_at: Time | None


class ProspectOut(Named):
    """A chance is exactly 0 or 1 only if no results can change it."""

    group: str | None
    expected_points: float | None
    title: float | None = None
    """Of winning the knockout, or of finishing top of the table or group. Null below Box 1."""
    promotion: float | None = None
    play_offs: float | None = None


class ForecastOut(Freshness):
    runs: int
    """How many times the rest of the competition was played out."""
    entrants: list[ProspectOut]


class FixtureChancesOut(Output):
    """From the first side's point of view."""

    match: int
    sides: list[list[Named]]
    win: float
    draw: float | None
    """Null where matches are not drawn."""
    loss: float


class FixturesOut(Freshness, Page[FixtureChancesOut]):
    pass


@router.get("/competitions/{slug:slug}/forecast", response=ForecastOut)
def get_forecast(request: HttpRequest, slug: str) -> object:
    """Each entrant's chance of the title, promotion and the play-offs, in a league or knockout."""
    published = _published(request, slug)

    def describe() -> dict[str, Any]:
        entrants = [
            {"id": row.player.pk, "name": row.player.name, "group": row.group or None}
            | {"expected_points": points and round(points, 1)}
            | {goal.value: round(chance, DECIMALS) for goal, chance in chances.items()}
            for group in published.prospects()
            for row, points, chances in group
        ]
        runs = published.outlook.odds.runs if published.outlook else 0
        return _freshness(published) | {"runs": runs, "entrants": entrants}

    return cached_by_revision(published.competition, describe, "forecast api", published.version)


@router.get("/competitions/{slug:slug}/forecast/fixtures", response=FixturesOut)
def get_fixture_chances(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    """The chances of each fixture that is still to be played."""
    published = _published(request, slug)
    tournament = Tournament(published.competition)

    def describe() -> dict[str, Any]:
        games = [game for game in tournament.games if published.chances(game) and not tournament.is_forfeited(game)]
        return _freshness(published) | paging.page(games, fixture)

    def fixture(game: Game) -> dict[str, Any]:
        win, draw, loss = (round(chance, DECIMALS) for chance in published.chances(game) or ())
        sides = [[{"id": pk, "name": tournament.players[pk].name} for pk in side.players] for side in game.sides]
        return {"match": game.id, "sides": sides, "win": win, "draw": draw or None, "loss": loss}

    return cached_by_revision(published.competition, describe, "fixture chances", published.version, paging.part)


def _published(request: HttpRequest, slug: str) -> Published:
    competition = visible_competition(request, slug)
    if not competition.is_tournament:
        raise Http404(_("Only leagues and knockouts have forecasts."))
    return Published.of(competition)


def _freshness(published: Published) -> dict[str, Any]:
    if not published.outlook:
        return {
            "status": "pending" if has_forecast(published.competition) else "nothing_to_play",
            "worked_out_at": None,
        }
    return {"status": "out_of_date" if published.is_out_of_date else "current", "worked_out_at": published.outlook.at}
