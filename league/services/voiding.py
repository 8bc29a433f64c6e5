"""A voided match stays visible. It is as if never played, or, in a system that says so, handed back by a reversal."""

from collections.abc import Collection

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.models import AuditEntry, Competition, Event, Match
from league.models.webhook import Topic
from league.queries.calendar import day_of
from league.queries.previews import Proposal
from league.services import audit, history
from league.services.checking import clean_reason
from league.services.errors import Outdated
from league.services.locking import locked, require_open
from league.services.webhooks.announcing import announce
from ratings.errors import Refused

MOST_AT_ONCE = 10_000


def propose_void(competition: Competition, match_ids: Collection[int]) -> Proposal:
    matches = _voidable(competition, match_ids)
    reversals = _void(competition, matches)
    return Proposal(competition, [*matches, *reversals])


def void_matches(competition: Competition, match_ids: Collection[int], actor: audit.Actor, reason: str = "") -> None:
    reason = clean_reason(reason)
    with locked(competition) as competition:
        matches = _voidable(competition, match_ids)
        before = [audit.facts(match) for match in matches]
        counted = [match for match in matches if match.counts]
        announced = [match.pk for match in matches if match.counts or match.status == Event.Status.DISPUTED]
        announce(competition, Topic.VOIDED, announced)
        Match.objects.filter(pk__in=[match.pk for match in matches if not match.counts]).update(
            status=Event.Status.VOID
        )
        reversals = _void(competition, matches)
        cause = ngettext("Voided match", "Voided matches", len(matches))
        history.store_changed(competition, counted, cause)
        for reversal in reversals:
            history.store(competition, reversal, cause)
        AuditEntry.objects.bulk_create(
            audit.entry(
                actor, "match.voided", competition, event=match, before=was, after=audit.facts(match), reason=reason
            )
            for match, was in zip(matches, before, strict=True)
        )


def _voidable(competition: Competition, match_ids: Collection[int]) -> list[Match]:
    require_open(competition)
    if len(match_ids) > MOST_AT_ONCE:
        raise Refused(_("At most %(limit)s matches can be voided at once.") % {"limit": f"{MOST_AT_ONCE:,}"})
    matches = list(Match.objects.filter(competition=competition, pk__in=match_ids).order_by("at", "pk"))
    if len(matches) < len(set(match_ids)):
        raise Refused(_("Some of these matches are not in %(name)s.") % {"name": competition})
    for match in matches:
        if match.is_void:
            raise Outdated(_("Match %(id)s is void already.") % {"id": match.pk})
    return matches


def _void(competition: Competition, matches: list[Match]) -> list[Event]:
    """Mark the instances as void, and return the unsaved reversals that must follow them."""
    reversals = []
    for match in matches:
        if match.counts and competition.ruleset.engine.voids_by_reversal:
            match.status = Event.Status.REVERSED
            at = max(timezone.now(), match.at)
            reversals.append(
                Event(
                    competition=competition,
                    kind=Event.Kind.REVERSAL,
                    at=at,
                    day=day_of(at),
                    sides=match.sides,
                    reverses=match.pk,
                )
            )
        else:
            match.status = Event.Status.VOID
    return reversals
