"""What staff can do to an offender's rating. Each change has a `propose_…` twin that saves nothing."""

from datetime import date

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from league.models import Event, FairPlayCase
from league.queries.calendar import day_of, start_of
from league.queries.fair_play.evidence import final_matches_of
from league.queries.previews import Proposal
from league.rules.fair_play.sanctions import LEAST_DEDUCTION, MOST_DEDUCTION
from league.services import adjustments, audit, history, voiding
from league.services.checking import check_entrants, clean_reason
from league.services.fair_play import log
from league.services.fair_play.guarding import require_may_penalise, reviewing
from league.services.locking import locked, require_open
from ratings.errors import Refused
from ratings.events import Side


def propose_deduction(case: FairPlayCase, points: int, reason: str) -> Proposal:
    require_may_penalise(case)
    if not LEAST_DEDUCTION <= points <= MOST_DEDUCTION:
        limits = {"least": LEAST_DEDUCTION, "most": MOST_DEDUCTION}
        raise Refused(_("A deduction takes from %(least)s to %(most)s points.") % limits)
    return adjustments.propose_adjustment(case.competition, case.player, -points, reason)


def deduct_points(case: FairPlayCase, points: int, reason: str, user: User) -> Event:
    with reviewing(case, user):
        propose_deduction(case, points, reason)
        deduction = adjustments.adjust_rating(case.competition, case.player, -points, reason, user)
        log.record(case, "rating.deducted", user, points=points, event=deduction.pk)
    return deduction


def propose_reset(case: FairPlayCase) -> Proposal:
    competition, now = case.competition, timezone.now()
    require_may_penalise(case)
    require_open(competition)
    check_entrants(competition, [case.player_id], {case.player_id: case.player})
    reset = Event(
        competition=competition,
        kind=Event.Kind.RESET,
        at=now,
        day=day_of(now),
        sides=(Side((case.player_id,), place=1),),
    )
    return Proposal(competition, [reset])


def reset_rating(case: FairPlayCase, reason: str, user: User) -> Event:
    with reviewing(case, user), locked(case.competition) as competition:
        [reset] = propose_reset(case).events
        reset.reason = clean_reason(reason, required=True)
        history.store(competition, reset, _("Rating reset"))
        audit.log(user, "rating.reset", competition, event=reset, after={"player": case.player_id}, reason=reset.reason)
        log.record(case, "rating.reset", user, event=reset.pk)
    return reset


def standing_resets(case: FairPlayCase) -> list[Event]:
    resets = case.competition.events.exclude(kind=Event.Kind.MATCH).filter(kind=Event.Kind.RESET)
    return list(resets.filter(participants__player=case.player, status=Event.Status.FINAL))


def propose_undoing_resets(case: FairPlayCase) -> Proposal:
    require_open(case.competition)
    if not (resets := standing_resets(case)):
        raise Refused(_("This rating has not been reset."))
    for reset in resets:
        reset.status = Event.Status.VOID
    return Proposal(case.competition, resets)


def undo_resets(case: FairPlayCase, user: User) -> None:
    with reviewing(case, user), locked(case.competition) as competition:
        resets = propose_undoing_resets(case).events
        history.store_changed(competition, resets, _("Undone reset"))
        audit.log(user, "rating.reset_undone", competition, after={"player": case.player_id})
        log.record(case, "rating.reset_undone", user, events=[each.pk for each in resets])


def propose_refunds(case: FairPlayCase, since: date | None = None) -> Proposal:
    return voiding.propose_void(case.competition, _offending_matches(case, since))


def void_offenders_matches(case: FairPlayCase, since: date | None, reason: str, user: User) -> None:
    with reviewing(case, user):
        matches = _offending_matches(case, since)
        voiding.void_matches(case.competition, matches, user, reason)
        log.record(case, "matches.voided", user, matches=matches)


def _offending_matches(case: FairPlayCase, since: date | None) -> list[int]:
    require_may_penalise(case)
    played = final_matches_of(case.competition, case.player_id)
    played = played.filter(at__gte=start_of(since)) if since else played
    if matches := list(played.values_list("event_id", flat=True)[: voiding.MOST_AT_ONCE + 1]):
        return matches
    raise Refused(_("%(name)s has no matches to void in that time.") % {"name": case.player})
