"""What the change log knows about matches that were voided."""

from collections.abc import Sequence

from league.models import AuditEntry, Event, Match
from league.rules.bulk import batches

VOIDED = "match.voided"
MOST_AT_ONCE = 10_000
VOID = (Event.Status.VOID, Event.Status.REVERSED)


def statuses_before(ids: Sequence[int]) -> dict[int, str]:
    """By match. One that arrived void in an import has none."""
    found: dict[int, str] = {}
    for batch in batches(ids):
        entries = AuditEntry.objects.filter(event__in=batch, action=VOIDED).order_by("pk")
        found.update(entries.values_list("event", "before__status"))
    return found


def with_results(ids: Sequence[int]) -> list[int]:
    """Less those that were voided before they had one, as a queue's match can be."""
    statuses = statuses_before(ids)
    return [pk for pk in ids if statuses.get(pk) != Event.Status.SCHEDULED]


def voided_together(match: Match) -> list[int]:
    """The matches that were voided in the same step as this one, which is among them, and are still void."""
    entry = match.audit_entries.filter(action=VOIDED).order_by("pk").last()
    if entry is None:
        return [match.pk]
    # The log has no index by time, but entries that were written together have ids close together.
    near = AuditEntry.objects.filter(pk__range=(entry.pk - 2 * MOST_AT_ONCE, entry.pk + 2 * MOST_AT_ONCE))
    together = near.filter(at=entry.at, action=VOIDED, event__status__in=VOID)
    return [pk for pk, owner in together.values_list("event", "competition") if owner == match.competition_id]
