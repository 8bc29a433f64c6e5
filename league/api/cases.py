"""Fair play cases, for organisers: reading what one has done, and deciding it."""

from typing import Literal

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router
from pydantic import Field

from league.api.auth import account
from league.api.finding import managed_competition
from league.api.shapes import Explained, Input, Named, Output, Page, Paging, Time
from league.models import Appeal, FairPlayCase, Sanction
from league.queries.fair_play.cases import cases_for
from league.queries.fair_play.penalties import Kind, penalties_of
from league.services.fair_play import verdicts

router = Router(tags=["Fair play"])


class Undoing(Input):
    undo: list[str] | None = None
    """The ids of the penalties to undo. Left out, it is all that can be undone."""


class Closing(Explained, Undoing):
    status: Literal["upheld", "dismissed"]
    """Only dismissing undoes anything."""


class Decision(Undoing):
    decision: Literal["reinstated", "overturned", "rejected"]
    """Only overturning undoes anything else."""
    checks: list[Literal["phone", "payment", "identity"]] = Field(default_factory=list)
    answer: str = ""
    """The player reads this."""


class PenaltyOut(Output):
    id: str
    kind: Kind
    description: str
    sanction_id: int | None
    appeal: str | None
    """What the player wrote, while it waits for an answer."""
    obstacle: str | None
    """Why you cannot undo it, such as that its season is finished."""


class CaseOut(Output):
    id: int
    player: Named
    status: str
    urgent: bool
    opened_at: Time


class CaseDetail(CaseOut):
    penalties: list[PenaltyOut]
    """All that the case did and that has not been undone."""


@router.get("/competitions/{slug}/cases", response=Page[CaseOut])
def list_cases(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    """Urgent ones first, and then the newest."""
    competition = managed_competition(request, slug)
    cases = cases_for(account(request)).filter(competition=competition, joined_to=None)
    return paging.page(cases.select_related("player").order_by("-urgent", "-pk"))


@router.get("/cases/{int:id}", response=CaseDetail)
def get_case(request: HttpRequest, id: int) -> object:
    """A case that has become part of another gives that one."""
    return _detail(request, id)


@router.post("/cases/{int:id}/close", response=CaseDetail)
def close_case(request: HttpRequest, id: int, body: Closing) -> object:
    """The answer lists what still stands. The second time gets 409."""
    verdicts.close_case(_case(request, id), body.status, account(request), body.reason, body.undo)
    return _detail(request, id)


@router.post("/cases/{int:id}/undo", response=CaseDetail)
def undo_penalties(request: HttpRequest, id: int, body: Undoing) -> object:
    """Undo penalties of an open or a closed case."""
    verdicts.undo_penalties(_case(request, id), account(request), body.undo)
    return _detail(request, id)


@router.post("/sanctions/{int:id}/decision", response=CaseDetail)
def decide_sanction(request: HttpRequest, id: int, body: Decision) -> object:
    """Answer the appeal against a sanction, or lift it unasked."""
    user = account(request)
    if (sanction := Sanction.objects.filter(pk=id, case__in=cases_for(user)).first()) is None:
        raise Http404(_("There is no such sanction."))
    verdicts.decide_sanction(sanction, body.decision, user, body.checks, body.answer, body.undo)
    return _detail(request, sanction.case_id)


def _case(request: HttpRequest, pk: int) -> FairPlayCase:
    if (case := cases_for(account(request)).filter(pk=pk).first()) is None:
        raise Http404(_("There is no such case."))
    return case.joined_to or case


def _detail(request: HttpRequest, pk: int) -> dict[str, object]:
    case = _case(request, pk)
    appeals = dict(
        Appeal.objects.filter(sanction__in=case.all_sanctions, decision="").values_list("sanction", "reason")
    )
    penalties = [
        {
            **each._asdict(),
            "sanction_id": each.sanction and each.sanction.pk,
            "appeal": each.sanction and appeals.get(each.sanction.pk),
            "obstacle": each.obstacle or None,
        }
        for each in penalties_of(case, account(request))
    ]
    return {**{name: getattr(case, name) for name in CaseOut.model_fields}, "penalties": penalties}
