"""The standings of a competition of any kind."""

from datetime import date

from league.core.models import Competition
from league.core.queries.provisional import ProvisionalStandings
from league.core.queries.roster import plain_search
from league.core.queries.rows import Row
from league.core.queries.standings import Standings, end_of_past_day, table_on
from league.tournaments.queries.placings import Placings
from league.tournaments.queries.state import Tournament

Board = Standings | Placings


def board_of(competition: Competition, search: str = "", *, provisional: bool = False) -> Board:
    if competition.is_rated:
        return (ProvisionalStandings if provisional else Standings)(competition, search)
    # Nobody advances in a bracket on a result that has not been confirmed.
    with_reported = provisional and competition.mode == Competition.Mode.CHAMPIONSHIP
    return Placings(Tournament(competition, provisional=with_reported), search)


def board_on(competition: Competition, day: date, search: str = "") -> list[Row]:
    """As it stood at the end of `day`."""
    if competition.is_rated:
        wanted = plain_search(search)
        return [row for row in table_on(competition, day) if wanted in row.player.plain_key]
    return Placings(Tournament(competition, until=end_of_past_day(day)), search)[:]


def columns_of(competition: Competition) -> tuple[str, ...]:
    return Standings.columns if competition.is_rated else Placings.columns
