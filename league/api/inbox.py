from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router

from league.api.acting import ActingFor
from league.api.match_shapes import CaseOut, case_summary
from league.api.shapes import Output
from league.models import Match
from league.queries.access import managed_competitions
from league.queries.inbox import MOST_LISTED, contested, inbox_of, needing_staff
from league.queries.reports import Case, cases
from league.queries.results import listed_across

router = Router(tags=["Matches"])


class InboxOut(Output):
    to_confirm: list[CaseOut]
    disputed: list[CaseOut]
    waiting: list[CaseOut]
    """For an opponent, the timer or an organiser."""
    contestable: list[CaseOut]
    """Final without your side's agreement."""
    decided: list[CaseOut]
    """Ruled on by an organiser, or withdrawn, in the last week. Each has its `ending`."""
    to_settle: list[CaseOut]
    """For organisers: what is contested, and then what only they can confirm."""


@router.get("/inbox", response=InboxOut)
def get_inbox(request: HttpRequest, acting: Query[ActingFor]) -> object:
    """What waits for you. For another player, only what is in the competitions that you organise."""
    lists: dict[str, list[Case]] = inbox_of(acting.user(request))._asdict()
    managed, to_settle = managed_competitions(request.user), []
    if acting.is_given:
        own = set(managed.values_list("pk", flat=True))
        lists = {name: [case for case in found if case.match.competition_id in own] for name, found in lists.items()}
    else:
        for select in (contested, needing_staff):
            waiting = select(Match.objects.filter(competition__in=managed)).order_by("at", "pk")
            to_settle += _described(cases(waiting[:MOST_LISTED], request.user), for_staff=True)
    return {name: _described(found, for_staff=False) for name, found in lists.items()} | {"to_settle": to_settle}


def _described(found: Sequence[Case], *, for_staff: bool) -> list[dict[str, Any]]:
    matches = listed_across([case.match for case in found])
    return [case_summary(match, case, for_staff=for_staff) for match, case in zip(matches, found, strict=True)]
