"""Where a draw says who plays whom, reporting starts with choosing the fixture."""

from typing import Any

from django.http import HttpRequest

from league.forms.browsing import NameFilter
from league.forms.line_up import line_up_query
from league.models import Competition
from league.queries.reporters import Reporter, is_staff_of
from league.queries.results import listed
from league.queries.tournaments.waiting import open_fixtures

MOST_OFFERED = 20


def fixture_choices(request: HttpRequest, competition: Competition, reporter: Reporter) -> dict[str, Any]:
    is_anyones = reporter.holds_link_to(competition) or is_staff_of(reporter.user, competition)
    typed = NameFilter(request.GET).chosen.get("q", "")
    found = listed(
        competition, open_fixtures(competition, None if is_anyones else reporter.selves, typed)[: MOST_OFFERED + 1]
    )
    return {
        "fixtures": [(each, line_up_query(each.event.sides)) for each in found[:MOST_OFFERED]],
        "has_more": len(found) > MOST_OFFERED,
        "typed": typed,
    }
