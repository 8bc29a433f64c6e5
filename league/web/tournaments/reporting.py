"""A report is for one fixture. Where a draw says who plays whom, reporting starts with choosing it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, QueryDict

from league.forms.browsing import NameFilter
from league.forms.line_up import line_up_query
from league.models import Competition, Event, Fixture
from league.queries.reporters import Reporter, is_staff_of
from league.queries.results import listed
from league.queries.tournaments.rounds import round_name, round_title
from league.queries.tournaments.state import Tournament
from league.queries.tournaments.waiting import open_fixtures

MOST_OFFERED = 20
SALT = "league.report.fixture"


class FixtureName(NamedTuple):
    round: str
    starts_at: datetime | None


def fixture_token(match: Event) -> str:
    """Signed, since a form whose fixture has been played is shown its result, which may be private."""
    return Signer(salt=SALT).sign(str(match.pk))


def fixture_id_in(data: QueryDict) -> int | None:
    try:
        return int(Signer(salt=SALT).unsign(data.get("fixture", "")))
    except BadSignature:
        return None


def fixture_names(competition: Competition, matches: Sequence[Event]) -> dict[int, FixtureName]:
    """By match, for those that have a place in a programme."""
    if competition.is_rated:
        return {}
    tournament = Tournament(competition)

    def round_of(fixture: Fixture) -> str:
        if fixture.node:
            return round_title(tournament.nodes[fixture.node], tournament)
        return round_name(fixture.round) if fixture.round else ""

    fixtures = Fixture.objects.filter(event__in=[match.pk for match in matches])
    return {each.event_id: FixtureName(round_of(each), each.starts_at) for each in fixtures}


def fixture_choices(request: HttpRequest, competition: Competition, reporter: Reporter) -> dict[str, Any]:
    is_anyones = reporter.holds_link_to(competition) or is_staff_of(reporter.user, competition)
    typed = NameFilter(request.GET).chosen.get("q", "")
    found = listed(
        competition, open_fixtures(competition, None if is_anyones else reporter.selves, typed)[: MOST_OFFERED + 1]
    )
    names = fixture_names(competition, [each.event for each in found])
    return {
        "fixtures": [(each, names.get(each.event.pk), _query(each.event)) for each in found[:MOST_OFFERED]],
        "has_more": len(found) > MOST_OFFERED,
        "typed": typed,
    }


def _query(match: Event) -> str:
    return f"{line_up_query(match.sides)}&{urlencode({'fixture': fixture_token(match)})}"
