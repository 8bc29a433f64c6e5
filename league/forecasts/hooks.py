from league.core.models import Competition
from league.forecasts.queries import Published
from league.tournaments.queries.rounds import FixtureExtra, fixture_extras


@fixture_extras.register
def forecast(competition: Competition) -> FixtureExtra:
    published = Published.of(competition)
    return FixtureExtra("forecast", published, published.version)
