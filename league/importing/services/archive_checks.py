"""What a JSON export must be to fit this site's clock and a competition's rules."""

from collections.abc import Sequence
from datetime import MAXYEAR, datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.queries.calendar import EARLIEST_DAY
from league.core.services.adjustments import MAX_AMOUNT
from league.core.services.locks import require_rated
from league.core.services.validation import CLOCK_SKEW, check_result, check_time, clean_reason
from league.importing.rules import archive
from ratings.errors import Refused


def check_dates(export: archive.Archive) -> None:
    past = [export.finished_at, export.paused_at]
    others: list[datetime | None] = [each.at for each in export.events[:1] + export.events[-1:]]
    for report in filter(None, (event.report for event in export.events)):
        past += [dispute.at for dispute in report.disputes]
        others += [report.due_at, report.contestable_until]
    if tournament := export.tournament:
        for timed in (tournament.fixtures, tournament.bookings):
            others += [moment for each in timed for moment in (each.starts_at, each.round_starts_at)]
        others += [each.at for each in tournament.rulings]
    for moment in filter(None, past + others):
        if not EARLIEST_DAY.year <= moment.year < MAXYEAR:
            raise _impossible(moment)
    if (latest := max(filter(None, past), default=None)) and latest > timezone.now() + CLOCK_SKEW:
        raise _impossible(latest)


def check_events(competition: Competition, export: archive.Archive, positions: Sequence[int]) -> None:
    for index in positions:
        try:
            _check_event(competition, export.events[index], export.outcomes)
        except Refused as refusal:
            raise Refused(_("Event %(index)s of the export: %(why)s") % {"index": index, "why": refusal}) from None


def _check_event(competition: Competition, event: archive.Event, outcomes: Sequence[archive.OutcomeType]) -> None:
    if event.kind != "match":
        require_rated(competition)
    if event.reason:
        clean_reason(event.reason)
    for dispute in event.report.disputes if event.report else ():
        clean_reason(dispute.reason)
    if event.kind == "adjustment" and abs(event.amount or 0) > MAX_AMOUNT:
        raise Refused(_("An adjustment adds or takes from 1 to %(limit)s points.") % {"limit": f"{MAX_AMOUNT:,}"})
    if event.status != "scheduled" and event.at > timezone.now() + CLOCK_SKEW:
        raise Refused(_("That is in the future."))
    # A void match may be from before the rules or the dates were changed.
    if event.kind == "match" and event.status not in ("void", "scheduled"):
        check_time(competition, event.at)
        check_result(competition, event.sides, "" if event.outcome is None else outcomes[event.outcome].name)


def _impossible(moment: datetime) -> Refused:
    return Refused(_("The export has an impossible date: %(date)s.") % {"date": moment.date()})
