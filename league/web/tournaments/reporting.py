"""A report is for one fixture. Where a draw says who plays whom, reporting starts with choosing it."""

from typing import Any
from urllib.parse import urlencode

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, QueryDict

from league.forms.browsing import NameFilter
from league.forms.line_up import line_up_query
from league.models import Competition, Event
from league.queries.reporters import Reporter, is_staff_of
from league.queries.results import listed
from league.queries.tournaments.fixture_names import fixture_names
from league.queries.tournaments.waiting import open_fixtures

MOST_OFFERED = 20
SALT = "league.report.fixture"


def fixture_token(match: Event) -> str:
    """Signed, since a form whose fixture has been played is shown its result, which may be private."""
    return Signer(salt=SALT).sign(str(match.pk))


def fixture_id_in(data: QueryDict) -> int | None:
    try:
        return int(Signer(salt=SALT).unsign(data.get("fixture", "")))
    except BadSignature:
        return None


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
