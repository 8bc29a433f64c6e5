"""Signals from game servers, players' reports, sanctions, appeals and organisers' cases."""

from typing import Annotated, Literal

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables
from ninja import Query, Router, Status
from pydantic import Field

from league.core.api.auth import account
from league.core.api.bots import ActingFor
from league.core.api.lookups import PlayerRef, find_entrants, managed_competition, visible_competition
from league.core.api.schemas import Explained, Id, Input, Moment, Named, Output, Page, Paging, Reason, Time
from league.core.models import Player
from league.fair_play.models import Appeal, FairPlayCase, Sanction, SanctionQuerySet
from league.fair_play.queries.cases import cases_for
from league.fair_play.queries.notices import (
    SanctionNotice,
    current,
    left_standing,
    notice_of,
    notices_of,
    sanctions_relayed_by,
    sanctions_told_to,
)
from league.fair_play.queries.penalties import Kind, penalties_of
from league.fair_play.rules.evidence import MAX_LENGTH
from league.fair_play.services import verdicts
from league.fair_play.services.cases import MOST_CITED, report_player
from league.fair_play.services.signals import Observation, record_signals
from league.fair_play.services.verdicts import appeal_sanction
from league.reporting.queries.reporters import Reporter
from ratings.errors import Refused

router = Router(tags=["Fair play"])

MOST_PLAYERS = 200
Identifier = Annotated[str | None, Field(max_length=MAX_LENGTH, repr=False)]


class SignalIn(Input):
    """Whatever is left out stays as it was. The four identifiers are stored only as keyed hashes, which expire."""

    player: PlayerRef
    address: Identifier = None
    """IPv4 or IPv6."""
    device: Identifier = None
    phone: Identifier = None
    """In international form."""
    payment: Identifier = None
    """Your payment provider's fingerprint for the method. Never send a card number."""
    account_created_at: Moment | None = None
    minutes_played: int | None = Field(None, ge=0, le=100_000_000)
    """In total, since the account was made."""
    input_anomaly: float | None = Field(None, ge=0, le=1)
    vpn: bool | None = None
    container: bool | None = None


class SignalsIn(Input):
    signals: list[SignalIn] = Field(min_length=1, max_length=MOST_PLAYERS)


class PlayerReportIn(Input):
    player: PlayerRef
    matches: list[Id] = Field(min_length=1, max_length=MOST_CITED)
    reason: Reason


class AppealIn(Input):
    reason: Reason


class GoalOut(Output):
    done: int
    needed: int


class CalibrationOut(Output):
    """Either the matches, their days and `is_as_expected`, or the minutes and their days."""

    matches: GoalOut
    match_days: GoalOut
    deviations: float
    is_as_expected: bool
    minutes: GoalOut | None
    minutes_days: GoalOut | None


class AppealOut(Output):
    reason: str
    made_at: Time
    decision: str
    """Empty while it waits, then reinstated, overturned or rejected."""
    checks: list[str]
    answer: str


class SanctionOut(Output):
    id: int
    player: Named
    competition: str | None
    """Where it was imposed. `null` holds across the site."""
    tier: int
    """1 to 3, 4 for a permanent competitive ban, or 5 for an account ban."""
    category: str
    score: float | None
    in_force: bool
    starts_at: Time
    ends_at: Time | None
    lifted: str
    not_given_back: list[str]
    """Once it is overturned: what its case took, and has not given back."""
    can_appeal: bool
    appeal: AppealOut | None
    calibration: CalibrationOut | None


@router.post("/competitions/{slug}/signals", response={204: None})
@sensitive_variables()
def send_signals(request: HttpRequest, slug: str, body: SignalsIn) -> object:
    """For organisers' tokens. The players are assessed in the background."""
    competition = managed_competition(request, slug)
    players = find_entrants(request, competition, [each.player for each in body.signals])
    if len(set(players)) < len(players):
        raise Refused(_("Name each player once in a call."))
    observations = [Observation(**{k: v for k, v in vars(each).items() if k != "player"}) for each in body.signals]
    record_signals(competition, dict(zip(players, observations, strict=True)), account(request))
    return Status(204, None)


@router.post("/competitions/{slug}/player-reports", response={204: None})
def report_a_player(request: HttpRequest, slug: str, acting: Query[ActingFor], body: PlayerReportIn) -> object:
    """Tell the organisers that you suspect someone, citing matches that they played."""
    competition = visible_competition(request, slug)
    [accused] = find_entrants(request, competition, [body.player])
    with acting.writing(request, competition) as user:
        report_player(competition, accused, body.matches, body.reason, Reporter(user))
    return Status(204, None)


@router.get("/sanctions", response=Page[SanctionOut])
def list_own_sanctions(request: HttpRequest, acting: Query[ActingFor], paging: Query[Paging]) -> object:
    """Your own, while they last and for 30 days after."""
    return paging.page(notices_of(current(_own(request, acting.named(request)))), _described)


@router.post("/sanctions/{int:id}/appeal", response=SanctionOut)
def appeal_a_sanction(request: HttpRequest, id: int, acting: Query[ActingFor], body: AppealIn) -> object:
    """Once for each sanction, while it is in force."""
    player = acting.named(request)
    if (sanction := _own(request, player).filter(pk=id).first()) is None:
        raise Http404(_("You have no such sanction."))
    appeal_sanction(sanction, account(request), body.reason, for_player=player)
    return _described(notice_of(Sanction.objects.get(pk=id)))


def _own(request: HttpRequest, named: Player | None) -> SanctionQuerySet:
    return sanctions_relayed_by(request.user, named) if named else sanctions_told_to(account(request))


def _described(notice: SanctionNotice) -> dict[str, object]:
    sanction = notice.sanction
    return {
        "id": sanction.pk,
        "player": sanction.player,
        "competition": None if sanction.site_wide else sanction.case.competition.slug,
        "tier": sanction.tier,
        "category": sanction.trigger,
        "score": sanction.score,
        "in_force": sanction.is_in_force,
        "starts_at": sanction.starts_at,
        "ends_at": sanction.ends_at if sanction.last_day or sanction.lifted else None,
        "lifted": sanction.lifted,
        "not_given_back": left_standing(sanction),
        "can_appeal": notice.can_appeal,
        "appeal": notice.appeal,
        "calibration": notice.calibration,
    }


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
