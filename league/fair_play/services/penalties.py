"""What staff can do to an offender's rating. Each change has a `propose_…` twin that saves nothing."""

from collections.abc import Collection, Sequence
from datetime import date

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core.models import Adjustment, Competition, Event
from league.core.queries.calendar import day_of, start_of
from league.core.queries.match_search import MOST_AT_ONCE
from league.core.queries.permissions import is_staff_of
from league.core.queries.previews import Change
from league.core.services import adjustments, audit, history, voids
from league.core.services.locks import locked, require_open
from league.core.services.validation import check_entrants, clean_reason
from league.fair_play.models import FairPlayCase
from league.fair_play.queries.evidence import final_matches_of
from league.fair_play.queries.freezes import freeze_changes
from league.fair_play.queries.penalties import Kind, Penalty
from league.fair_play.rules.sanctions import LEAST_DEDUCTION, MOST_DEDUCTION
from league.fair_play.services import records
from league.fair_play.services.permissions import require_may_penalise, reviewing
from league.fair_play.services.sanctions import refresh_freezes
from league.infra.text import Phrase
from ratings.errors import Refused
from ratings.events import Side


def propose_deduction(case: FairPlayCase, points: int, reason: str) -> Change:
    require_may_penalise(case)
    if not LEAST_DEDUCTION <= points <= MOST_DEDUCTION:
        limits = {"least": LEAST_DEDUCTION, "most": MOST_DEDUCTION}
        raise Refused(_("A deduction takes from %(least)s to %(most)s points.") % limits)
    return adjustments.propose_adjustment(case.competition, case.player, -points, reason)


def deduct_points(case: FairPlayCase, points: int, reason: str, user: User) -> Event:
    with reviewing(case, user):
        propose_deduction(case, points, reason)
        deduction = adjustments.adjust_rating(case.competition, case.player, -points, reason, user)
        records.record(case, "rating.deducted", user, points=points, event=deduction.pk)
    return deduction


def propose_reset(case: FairPlayCase) -> Change:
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
    return Change(competition, [reset])


def reset_rating(case: FairPlayCase, reason: str, user: User) -> Event:
    with reviewing(case, user), locked(case.competition) as competition:
        [reset] = propose_reset(case).events
        reset.reason = clean_reason(reason, required=True)
        history.store(competition, reset, gettext_noop("Rating reset"))
        audit.log(user, "rating.reset", competition, event=reset, after={"player": case.player_id}, reason=reset.reason)
        records.record(case, "rating.reset", user, event=reset.pk)
    return reset


def standing_resets(case: FairPlayCase) -> list[Event]:
    resets = case.competition.events.exclude(kind=Event.Kind.MATCH).filter(kind=Event.Kind.RESET)
    return list(resets.filter(participants__player=case.player, status=Event.Status.FINAL))


def propose_undoing_resets(case: FairPlayCase) -> Change:
    require_open(case.competition)
    if not (resets := standing_resets(case)):
        raise Refused(_("This rating has not been reset."))
    for reset in resets:
        reset.status = Event.Status.VOID
    return Change(case.competition, resets)


def undo_resets(case: FairPlayCase, user: User) -> None:
    with reviewing(case, user), locked(case.competition) as competition:
        _undo_resets(case, competition, [each.pk for each in propose_undoing_resets(case).events], user)


def propose_refunds(case: FairPlayCase, since: date | None = None) -> Change:
    return voids.propose_void(case.competition, _offending_matches(case, since))


def void_offenders_matches(case: FairPlayCase, since: date | None, reason: str, user: User) -> None:
    with reviewing(case, user):
        matches = _offending_matches(case, since)
        voids.void_matches(case.competition, matches, user, reason)
        records.record(case, "matches.voided", user, matches=matches)


def propose_giving_back(case: FairPlayCase, penalties: Sequence[Penalty], user: User) -> Change | None:
    """What undoing these would do in the latest open season that it changes, among those that the user runs."""
    overturning = [each.sanction.pk for each in penalties if each.sanction]
    seasons = {case.competition, *(each.competition for each in penalties)}
    for season in sorted(seasons, key=lambda each: -each.pk):
        if season.is_open and is_staff_of(user, season):
            events = [event for each in penalties if each.competition == season for event in _given_back(each)]
            if overturning or any(each.kind is Kind.GAINS for each in penalties):
                events += freeze_changes(season, case.player_id, timezone.now(), overturning)
            if events:
                return Change(season, events)
    return None


def give_back(case: FairPlayCase, penalty: Penalty, user: User) -> None:
    """Undo anything but a sanction. Needs the locks of the case's competition and of the penalty's."""
    season = penalty.competition
    reason = Phrase(gettext_noop("Fair play case %(id)s was found to be mistaken."), id=case.pk)
    if penalty.kind is Kind.POINTS:
        deduction = Adjustment.objects.get(pk__in=penalty.events)
        adjustments.withdraw_adjustment(deduction, user, reason)
        records.record(case, "rating.given_back", user, event=deduction.pk)
    elif penalty.kind is Kind.RESET:
        _undo_resets(case, season, penalty.events, user)
    elif penalty.kind is Kind.VOIDS:
        voids.restore_matches(season, penalty.events, user, reason)
        records.record(case, "matches.restored", user, matches=penalty.events)
    else:
        refresh_freezes(case.player_id, [season])
        records.record(case, "gains.given_back", user, competitions=[season.pk])


def _given_back(penalty: Penalty) -> Sequence[Event]:
    if penalty.kind is Kind.VOIDS:
        return voids.propose_restore(penalty.competition, penalty.events).events
    events = list(Event.objects.filter(pk__in=penalty.events))
    for event in events:
        event.status = Event.Status.VOID
    return events


def _undo_resets(case: FairPlayCase, season: Competition, ids: Collection[int], user: User) -> None:
    with locked(season) as season:
        resets = list(season.events.filter(pk__in=ids))
        for reset in resets:
            reset.status = Event.Status.VOID
        history.store_changed(season, resets, gettext_noop("Undone reset"))
        audit.log(user, "rating.reset_undone", season, after={"player": case.player_id})
        records.record(case, "rating.reset_undone", user, events=sorted(ids))


def _offending_matches(case: FairPlayCase, since: date | None) -> list[int]:
    require_may_penalise(case)
    played = final_matches_of(case.competition, case.player_id)
    played = played.filter(at__gte=start_of(since)) if since else played
    if matches := list(played.values_list("event_id", flat=True)[: MOST_AT_ONCE + 1]):
        return matches
    raise Refused(_("%(name)s has no matches to void in that time.") % {"name": case.player})
