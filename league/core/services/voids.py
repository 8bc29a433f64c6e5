"""Voiding matches, and restoring them.

A void match stays visible. It is as if never played, or, in a system that says so, handed back by a reversal.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core import hooks
from league.core.models import AuditEntry, Competition, Event, Match, Player
from league.core.models.event import Transition
from league.core.queries.calendar import day_of
from league.core.queries.match_search import MOST_AT_ONCE, VOIDED, statuses_before
from league.core.queries.previews import Change, who_would_move
from league.core.services import audit, history
from league.core.services.locks import locked, require_open
from league.core.services.validation import check_entrants, check_in_season, check_result, clean_reason
from league.infra.text import Phrase
from ratings.errors import Outdated, Refused
from ratings.translation import grouped


def propose_void(competition: Competition, match_ids: Collection[int]) -> Change:
    matches = _found(competition, match_ids)
    reversals = _void(competition, matches)
    return Change(competition, [*matches, *reversals])


def void_matches(competition: Competition, match_ids: Collection[int], actor: audit.Actor, reason: str = "") -> None:
    reason = clean_reason(reason)
    with locked(competition) as competition:
        matches = _found(competition, match_ids)
        changes = [(copy(match), match) for match in matches]
        counted = [match for match in matches if match.counts]
        reversals = _void(competition, matches)
        Match.objects.filter(pk__in=[was.pk for was, _now in changes if not was.counts]).update(
            status=Event.Status.VOID
        )
        cause = gettext_noop("Voided match") if len(matches) == 1 else gettext_noop("Voided matches")
        history.store_changed(competition, counted, cause)
        for reversal in reversals:
            history.store(competition, reversal, cause, Event.objects.get(pk=reversal.pk) if reversal.pk else None)
        hooks.matches_changed(competition, Transition.VOID, changes, actor)
        _log(competition, VOIDED, changes, actor, reason)


@contextmanager
def undoing_later_matches(change: Change, actor: audit.Actor) -> Iterator[None]:
    """Void a knockout's results between entrants who would no longer meet. Save the change inside the block.

    Without this, such a change is refused. If the block fails, nothing is voided.
    """
    with locked(change.competition) as competition:
        if competition.mode == Competition.Mode.KNOCKOUT and (undone := who_would_move(change).undone):
            void_matches(competition, undone, actor, Phrase(gettext_noop("Undone by a change to an earlier match.")))
        yield


def propose_restore(competition: Competition, match_ids: Collection[int]) -> Change:
    matches = _found(competition, match_ids)
    reversals = _restore(competition, matches)
    return Change(competition, [*matches, *reversals])


def restore_matches(competition: Competition, match_ids: Collection[int], actor: audit.Actor, reason: str = "") -> None:
    """Each gets back the status that it had, so a result that nobody had confirmed still does not count."""
    reason = clean_reason(reason)
    with locked(competition) as competition:
        matches = _found(competition, match_ids)
        changes = [(copy(match), match) for match in matches]
        reversals = _restore(competition, matches)
        hooks.before_restoring(competition, matches)
        cause = gettext_noop("Restored match") if len(matches) == 1 else gettext_noop("Restored matches")
        history.remove(competition, [each.pk for each in reversals], cause)
        counted = [match for match in matches if match.counts]
        history.store_changed(competition, counted, cause)
        waiting = [match for match in matches if not match.counts]
        Match.objects.bulk_update(waiting, ["status"])
        hooks.after_events_change(competition, [match.pk for match in waiting])
        hooks.matches_changed(competition, Transition.RESTORE, changes, actor)
        _log(competition, "match.restored", changes, actor, reason)


def _found(competition: Competition, match_ids: Collection[int]) -> list[Match]:
    require_open(competition)
    if len(match_ids) > MOST_AT_ONCE:
        message = _("At most %(limit)s matches can be voided or restored at once.")
        raise Refused(message % {"limit": grouped(MOST_AT_ONCE)})
    matches = list(Match.objects.filter(competition=competition, pk__in=match_ids).order_by("at", "pk"))
    if len(matches) < len(set(match_ids)):
        raise Refused(_("Some of these matches are not in %(name)s.") % {"name": competition})
    return matches


def _log(
    competition: Competition, action: str, changes: Sequence[tuple[Match, Match]], actor: audit.Actor, reason: str
) -> None:
    """The entries get the same time, which is how matches that were voided together are found later."""
    entries, now = [], timezone.now()
    for was, match in changes:
        before, after = audit.facts(was), audit.facts(match)
        entries.append(audit.entry(actor, action, competition, event=match, before=before, after=after, reason=reason))
        entries[-1].at = now
    AuditEntry.objects.bulk_create(entries)


def _void(competition: Competition, matches: list[Match]) -> list[Event]:
    """Mark the instances as void, and return the unsaved reversals that must follow them."""
    reversals = []
    # A match has one reversal at most, and that of an earlier void stays until the next recalculation.
    earlier = {each.reverses: each.pk for each in _reversals(matches)}
    for match in matches:
        if not match.can(Transition.VOID):
            raise Outdated(_("Match %(id)s is void already.") % {"id": match.pk})
        if match.can(Transition.REVERSE) and competition.ruleset.engine.voids_by_reversal:
            match.move(Transition.REVERSE)
            at = max(timezone.now(), match.at)
            reversals.append(
                Event(
                    pk=earlier.get(match.pk),
                    competition=competition,
                    kind=Event.Kind.REVERSAL,
                    at=at,
                    day=day_of(at),
                    sides=match.sides,
                    reverses=match.pk,
                )
            )
        else:
            match.move(Transition.VOID)
    return reversals


def _restore(competition: Competition, matches: list[Match]) -> list[Event]:
    """Give the instances their statuses back, and return the reversals that must go, marked as removed."""
    statuses = statuses_before([match.pk for match in matches])
    players = Player.objects.in_bulk({pk for match in matches for pk in match.player_ids})
    for match in matches:
        if not match.can(Transition.RESTORE):
            raise Outdated(_("Match %(id)s is not void.") % {"id": match.pk})
        earlier = statuses.get(match.pk, Event.Status.FINAL)
        if earlier == Event.Status.DISPUTED and not any(hooks.is_contested(match)):
            earlier = Event.Status.REPORTED
        match.move(Transition.RESTORE, earlier)
        try:
            _check_still_valid(competition, match, players)
        except Refused as refusal:
            message = _("Match %(id)s cannot be restored. %(why)s")
            raise Refused(message % {"id": match.pk, "why": refusal}) from None
    hooks.check_restorable(competition, matches)
    reversals = _reversals(matches)
    for reversal in reversals:
        reversal.status = Event.Status.REMOVED
    return reversals


def _check_still_valid(competition: Competition, match: Match, players: Mapping[int, Player]) -> None:
    """Check a match again before restoring it, as the rules or dates may have changed while it was void."""
    check_entrants(competition, match.player_ids, players)
    if not match.is_scheduled:
        check_in_season(competition, match.at)
        check_result(competition, match.sides, competition.ruleset.outcome(match.outcome_id or 0).name)
    elif competition.is_rated:
        raise Refused(_("It never had a result."))


def _reversals(matches: list[Match]) -> list[Event]:
    return list(Event.objects.filter(reverses__in=[match.pk for match in matches]))
