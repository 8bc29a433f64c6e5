"""Dated changes to one player's rating."""

from copy import copy
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core.models import Adjustment, Competition, Event, Player
from league.core.queries.calendar import day_of
from league.core.queries.previews import Change
from league.core.services import audit, history
from league.core.services.locks import locked, require_open, require_rated
from league.core.services.validation import check_entrants, check_time, clean_reason
from ratings.errors import Outdated, Refused
from ratings.events import Side

MAX_AMOUNT = 10_000


def propose_adjustment(
    competition: Competition, player: Player, amount: int, reason: str, at: datetime | None = None
) -> Change:
    return Change(competition, [_checked(competition, player, amount, reason, at)])


def adjust_rating(
    competition: Competition, player: Player, amount: int, reason: str, actor: audit.Actor, at: datetime | None = None
) -> Adjustment:
    with locked(competition) as competition:
        adjustment = _checked(competition, player, amount, reason, at)
        history.store(competition, adjustment, gettext_noop("Backdated adjustment"))
        audit.log(
            actor,
            "adjustment.posted",
            competition,
            event=adjustment,
            after=audit.facts(adjustment),
            reason=adjustment.reason,
        )
    return adjustment


def propose_withdrawal(adjustment: Adjustment) -> Change:
    return Change(adjustment.competition, [_withdrawn(adjustment.competition, adjustment)])


def withdraw_adjustment(adjustment: Adjustment, actor: audit.Actor, reason: str = "") -> None:
    with locked(adjustment.competition) as competition:
        was = Adjustment.objects.get(pk=adjustment.pk)
        withdrawn = _withdrawn(competition, was)
        history.store(competition, withdrawn, gettext_noop("Withdrawn adjustment"), was)
        audit.log(
            actor, "adjustment.withdrawn", competition,
            event=withdrawn, before=audit.facts(was), after=audit.facts(withdrawn), reason=clean_reason(reason),
        )  # fmt: skip


def _checked(competition: Competition, player: Player, amount: int, reason: str, at: datetime | None) -> Adjustment:
    require_open(competition)
    require_rated(competition)
    if not 0 < abs(amount) <= MAX_AMOUNT:
        raise Refused(_("An adjustment adds or takes from 1 to %(limit)s points.") % {"limit": f"{MAX_AMOUNT:,}"})
    check_entrants(competition, [player.pk], Player.objects.in_bulk([player.pk]))
    if at:
        check_time(competition, at)
    at = at or timezone.now()
    return Adjustment(
        competition=competition,
        kind=Event.Kind.ADJUSTMENT,
        at=at,
        day=day_of(at),
        sides=(Side((player.pk,), place=1),),
        amount=amount,
        reason=clean_reason(reason, required=True),
    )


def _withdrawn(competition: Competition, adjustment: Adjustment) -> Adjustment:
    if adjustment.is_void:
        raise Outdated(_("That adjustment has been withdrawn already."))
    require_open(competition)
    withdrawn = copy(adjustment)
    withdrawn.status = Event.Status.VOID
    return withdrawn
