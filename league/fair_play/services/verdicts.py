"""Appeals, lifting a sanction, and closing a case."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Player
from league.core.services.validation import clean_reason
from league.fair_play.models import Appeal, FairPlayCase, Sanction
from league.fair_play.queries.cases import open_case_of
from league.fair_play.queries.evidence import minutes_played
from league.fair_play.queries.notices import sanctions_relayed_by, sanctions_told_to
from league.fair_play.queries.penalties import penalties_of
from league.fair_play.rules.sanctions import Tier
from league.fair_play.services import records
from league.fair_play.services.cases import URGENT
from league.fair_play.services.penalties import give_back
from league.fair_play.services.permissions import guarded, require_may_lift, require_open_case, reviewing
from league.fair_play.services.records import tell_player
from league.fair_play.services.sanctions import ladders_of, refresh_freezes
from league.infra.deadlines import arrived_at
from ratings.errors import NotAllowed, Outdated, Refused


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
        _bring_up(sanction.case.joined_to or sanction.case)
        records.record(sanction.case, "appeal.made", user if for_player else None, sanction=sanction.pk)
        return Appeal.objects.create(sanction=sanction, reason=reason, made_at=timezone.now())


def decide_sanction(
    sanction: Sanction,
    decision: str,
    user: User,
    checks: Collection[str] = (),
    answer: str = "",
    undo: Collection[str] | None = None,
) -> None:
    """Answer the appeal against it or, with none waiting, lift it unasked. The player reads `answer`.

    Overturning it also undoes the case's penalties whose ids are in `undo`: by default, all that can be undone.
    """
    answer, case = clean_reason(answer), sanction.case.joined_to or sanction.case
    with _reviewing_with_ladders(case, user):
        sanction.refresh_from_db()
        _decide(sanction, Appeal.Decision(decision), user, checks, answer)
        if decision == Appeal.Decision.OVERTURNED:
            _undo(case, undo, user)


def close_case(
    case: FairPlayCase, status: str, user: User, reason: str = "", undo: Collection[str] | None = None
) -> None:
    """Dismissing it undoes its penalties whose ids are in `undo`: by default, all that can be undone."""
    reason = clean_reason(reason)
    with _reviewing_with_ladders(case, user):
        require_open_case(case)
        if status == FairPlayCase.Status.DISMISSED:
            _undo(case, undo, user)
        if _is_appealed(case):
            raise Refused(_("Answer the appeal first."))
        for part in case.with_joined:
            records.record(part, f"case.{status}", user)
        case.with_joined.update(
            status=status, closed_at=timezone.now(), reason=reason, urgent=False, slows_queue=False, joined_to=None
        )
        case.refresh_from_db()


def undo_penalties(case: FairPlayCase, user: User, undo: Collection[str] | None = None) -> None:
    """Whether the case is open or closed: a season that was finished when it was dismissed may have been reopened."""
    with _reviewing_with_ladders(case, user):
        if not _undo(case, undo, user):
            raise Outdated(_("Nothing was chosen that can still be undone."))


@contextmanager
def _reviewing_with_ladders(case: FairPlayCase, user: User) -> Iterator[None]:
    with reviewing(case, user, ladders_of(case.player).values_list("pk", flat=True)):
        yield


def _bring_up(case: FairPlayCase) -> None:
    """Mark the case urgent, so that it is listed. Reopen it if it is closed, unless the player has a newer open one."""
    if not open_case_of(case.competition_id, case.player_id):
        case.status = FairPlayCase.Status.OPEN
    case.urgent = True
    case.save(update_fields=["status", "urgent"])


def _undo(case: FairPlayCase, ids: Collection[str] | None, user: User) -> int:
    """Returns how many penalties were undone. Asking for one that cannot be refuses them all."""
    penalties = penalties_of(case, user)
    if ids is None:
        # Refuse if this user cannot lift a sanction, so that they do not leave it in force without knowing.
        ids = [each.id for each in penalties if each.sanction or not each.obstacle]
    chosen = [each for each in penalties if each.id in ids]
    for penalty in chosen:
        if penalty.sanction:
            _decide(penalty.sanction, Appeal.Decision.OVERTURNED, user)
        elif penalty.obstacle:
            raise Refused(f"{penalty.description}. {penalty.obstacle}")
        else:
            give_back(case, penalty, user)
    return len(chosen)


def _is_appealed(case: FairPlayCase) -> bool:
    return Appeal.objects.filter(sanction__in=case.all_sanctions, decision="").exists()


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
        _reconsider_urgency(sanction.case.joined_to or sanction.case)
    records.record(sanction.case, f"sanction.{decision}", user, sanction=sanction.pk, tier=sanction.tier, checks=passed)
    tell_player(sanction)


def _reconsider_urgency(case: FairPlayCase) -> None:
    is_pressing = any(trigger in URGENT for part in case.with_joined for trigger in part.triggers)
    case.urgent = _is_appealed(case) or (case.is_open and is_pressing)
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
