"""A match as the API gives it."""

from typing import Any

from league.core.api.match_schemas import EntryOut, MatchOut, entry_figures, match_summary
from league.core.api.schemas import Output, Time
from league.core.models import Event
from league.core.queries.match_workings import corrections
from league.core.queries.permissions import Visitor, is_staff_of
from league.core.queries.results import Listed, listed_by_id
from league.fair_play.queries.restrictions import report_for
from league.infra.db.reads import snapshot
from league.reporting.queries.reports import Case
from league.reporting.services.confirmations import current_case
from ratings.state import Cause, Entry

ACTIONS = {"confirm": "can_confirm", "contest": "can_contest", "edit": "can_amend", "withdraw": "can_withdraw"}


class CorrectionOut(Output):
    at: Time
    before: dict[str, Any]
    after: dict[str, Any]


class DisputeOut(Output):
    at: Time
    reason: str


class CaseOut(MatchOut):
    version: int
    """Rises with each edit of a report. Confirming names the version that was seen."""
    agreeing: list[int]
    """The sides that agree with it, counted from 0."""
    final_at: Time | None
    """When it becomes final if nobody contests it."""
    contested: bool
    ending: str | None
    """What someone last decided about the report: confirmed, upheld, corrected, voided or withdrawn."""
    can: list[str]
    """What you may do as a player: confirm, contest, edit, withdraw."""
    disputes: list[DisputeOut]
    """Organisers see them all, and a player their own."""


class MatchDetail(CaseOut):
    basis: str
    """What `changes` are: official, preview (if it is confirmed), stale (being recalculated), older engine or none."""
    changes: list[EntryOut]
    corrections: list[CorrectionOut]


def case_summary(match: Listed, case: Case, *, for_staff: bool) -> dict[str, Any]:
    return match_summary(match) | {
        "version": case.report.version,
        "agreeing": sorted(case.agreeing),
        "final_at": case.final_at,
        "contested": bool(case.disputes),
        "ending": case.ending or None,
        "can": [action for action, permission in ACTIONS.items() if getattr(case, permission)],
        "disputes": case.disputes if for_staff else list(filter(None, [case.own_dispute])),
    }


def match_detail(event: Event, user: Visitor) -> dict[str, Any]:
    """A `MatchDetail`, read afresh."""
    with snapshot():
        case = current_case(event, user)
        competition = case.match.competition
        [match] = listed_by_id(competition, [event.pk])
        report = report_for(user, match)
        for_staff = bool(case.disputes) and is_staff_of(user, competition)
        corrected, _named = corrections(event)
    names = {player.pk: player.name for side in match.sides for player in side.players}

    def change(entry: Entry) -> dict[str, Any]:
        working = report.working.get(entry.player) if entry.cause == Cause.MATCH else None
        return {"id": entry.player, "name": names[entry.player], **entry_figures(entry), "working": _plain(working)}

    # Until an edit has been worked through, the ledger can hold players who are no longer in the match.
    changes = [change(entry) for entry in report.entries if entry.player in names]
    details = {"basis": report.basis, "changes": changes, "corrections": corrected}
    return case_summary(match, case, for_staff=for_staff) | details


def _plain(working: Any) -> Any:
    if hasattr(working, "_asdict"):
        return {name: _plain(value) for name, value in working._asdict().items()}
    return list(map(_plain, working)) if isinstance(working, list | tuple) else working
