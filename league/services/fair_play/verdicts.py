"""Appeals, lifting a sanction, and closing a case."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from league.deadlines import arrived_at
from league.models import Appeal, FairPlayCase, Player, Sanction
from league.queries.fair_play.evidence import minutes_played
from league.queries.fair_play.notices import sanctions_relayed_by, sanctions_told_to
from league.rules.fair_play.sanctions import Tier
from league.services.checking import clean_reason
from league.services.errors import NotAllowed, Outdated
from league.services.fair_play import log
from league.services.fair_play.cases import URGENT
from league.services.fair_play.freezing import ladders_of, refresh_freezes
from league.services.fair_play.guarding import guarded, require_may_lift, require_open_case, reviewing
from league.services.fair_play.mail import tell_player
from ratings.errors import Refused


def appeal_sanction(sanction: Sanction, user: User, reason: str, for_player: Player | None = None) -> Appeal:
    """Once for each sanction. It puts the case back in front of staff, whose bot can pass one on `for_player`."""
    reason = clean_reason(reason, required=True)
    own = sanctions_relayed_by(user, for_player) if for_player else sanctions_told_to(user)
    if not own.contains(sanction):
        raise NotAllowed(_("You can only appeal against a sanction of your own."))
    with guarded(sanction.case.competition):
        sanction.refresh_from_db()
        if appeal := Appeal.objects.filter(sanction=sanction).first():
            if appeal.reason == reason:
                return appeal
            raise Outdated(_("You have appealed against this sanction already."))
        if sanction.lifted or sanction.ends_at <= arrived_at():
            raise Outdated(_("This sanction has ended."))
        FairPlayCase.objects.filter(pk=sanction.case_id).update(status=FairPlayCase.Status.OPEN, urgent=True)
        log.record(sanction.case, "appeal.made", user if for_player else None, sanction=sanction.pk)
        return Appeal.objects.create(sanction=sanction, reason=reason, made_at=timezone.now())


def decide_sanction(
    sanction: Sanction, decision: str, user: User, checks: Collection[str] = (), answer: str = ""
) -> None:
    """Answer the appeal against it or, with none waiting, lift it unasked. The player reads `answer`."""
    answer = clean_reason(answer)
    with _reviewing_with_ladders(sanction.case, user):
        sanction.refresh_from_db()
        _decide(sanction, Appeal.Decision(decision), user, checks, answer)


def close_case(case: FairPlayCase, status: str, user: User, reason: str = "") -> None:
    """Dismissing it overturns its sanctions."""
    reason = clean_reason(reason)
    with _reviewing_with_ladders(case, user):
        require_open_case(case)
        if status == FairPlayCase.Status.DISMISSED:
            for sanction in case.sanctions.deserved():
                _decide(sanction, Appeal.Decision.OVERTURNED, user)
        elif Appeal.objects.filter(sanction__case=case, decision="").exists():
            raise Refused(_("Answer the appeal first."))
        case.status, case.closed_at, case.reason = status, timezone.now(), reason
        case.urgent = case.slows_queue = False
        case.save()
        log.record(case, f"case.{status}", user)


@contextmanager
def _reviewing_with_ladders(case: FairPlayCase, user: User) -> Iterator[None]:
    with reviewing(case, user, ladders_of(case.player).values_list("pk", flat=True)):
        yield


def _decide(
    sanction: Sanction, decision: Appeal.Decision, user: User, checks: Collection[str] = (), answer: str = ""
) -> None:
    require_may_lift(user, sanction)
    passed = [each for each in Appeal.Check.values if each in checks]
    waiting = Appeal.objects.filter(sanction=sanction, decision="")
    appealed = waiting.update(decision=decision, checks=passed, answer=answer)
    if decision != Appeal.Decision.REJECTED:
        _lift(sanction, Sanction.Lifted(decision))
    elif not appealed:
        raise Outdated(_("There is no appeal waiting for an answer."))
    if appealed:
        _reconsider_urgency(sanction.case)
    log.record(sanction.case, f"sanction.{decision}", user, sanction=sanction.pk, tier=sanction.tier, checks=passed)
    tell_player(sanction)


def _reconsider_urgency(case: FairPlayCase) -> None:
    is_appealed = Appeal.objects.filter(sanction__case=case, decision="").exists()
    case.urgent = is_appealed or any(trigger in URGENT for trigger in case.triggers)
    case.save(update_fields=["urgent"])


def _lift(sanction: Sanction, how: Sanction.Lifted) -> None:
    if sanction.lifted == Sanction.Lifted.OVERTURNED or (
        how is Sanction.Lifted.REINSTATED and not sanction.is_in_force
    ):
        raise Outdated(_("This sanction has ended already."))
    player, closed_account = sanction.player, sanction.tier == Tier.ACCOUNT_BAN and sanction.is_in_force
    sanction.lifted, sanction.ends_at = how, min(sanction.ends_at, timezone.now())
    sanction.minutes_when_lifted = minutes_played(sanction.case.competition, player.pk)
    sanction.save()
    refresh_freezes(player.pk, ladders_of(player))
    if closed_account and not player.sanctions.in_force().filter(tier=Tier.ACCOUNT_BAN).exists():
        User.objects.filter(player=player).update(is_active=True)
