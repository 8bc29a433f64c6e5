"""What reporting adds to pages that are not its own."""

from typing import Any

from django import template

from league.core.forms.staleness import stamp
from league.core.models import Event
from league.core.queries.permissions import Visitor, is_staff_of
from league.reporting.forms import ContestForm, line_up_query, result_facts
from league.reporting.queries.reports import case_of

register = template.Library()


@register.inclusion_tag("reporting/parts/match_answers.html")
def match_answers(event: Event, user: Visitor) -> dict[str, Any]:
    """Where the result stands, and the buttons that this user has for it."""
    case = case_of(event, user)
    if case is None or not user.is_authenticated:
        return {"case": case}
    return {
        "case": case,
        "is_staff": is_staff_of(user, case.match.competition),
        "contest_form": ContestForm(label_suffix=""),
        "shown": case.can_contest and stamp(result_facts(case.match)),
        "rematch": line_up_query(event.sides),
    }
