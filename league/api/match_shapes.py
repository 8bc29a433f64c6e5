"""A match as the API gives it."""

from typing import Any

from league.api.shapes import Named, Output, Time
from league.db.reading import snapshot
from league.models import Event
from league.queries.access import Visitor
from league.queries.fair_play.discretion import report_for
from league.queries.match_reports import corrections
from league.queries.reporters import is_staff_of
from league.queries.reports import Case
from league.queries.results import Listed, listed_by_id
from league.services.confirming import current_case
from ratings.state import Cause, Entry

ACTIONS = {"confirm": "can_confirm", "contest": "can_contest", "edit": "can_amend", "withdraw": "can_withdraw"}


class ParticipantOut(Named):
    delta: int | None
    """What the match gave them, once it counts."""
    statistics: dict[str, bool | int | float | None] | None


class SideOut(Output):
    players: list[ParticipantOut]
    place: int
    score: int | None


class MatchOut(Output):
    id: int
    competition: str
    status: str
    """scheduled, reported, disputed, final or void."""
    played_at: Time
    outcome: str
    sides: list[SideOut]


class ChangeOut(Named):
    before: int
    delta: int
    after: int


class EntryOut(ChangeOut):
    cause: str
    """match, or what came with it: decay, comeback or reversal."""
    working: dict[str, Any] | None
    """The rating system's own figures behind the change."""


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


def match_summary(match: Listed) -> dict[str, Any]:
    event, statistics = match.event, match.event.statistics or {}
    assert event.outcome_id

    def participant(pk: int, name: str) -> dict[str, Any]:
        own = statistics.get(pk)
        return {"id": pk, "name": name, "delta": match.changes.get(pk), "statistics": own and own._asdict()}

    return {
        "id": event.pk,
        "competition": match.competition.slug,
        "status": Event.Status.VOID if event.is_void else event.status,
        "played_at": event.at,
        "outcome": match.competition.ruleset.outcome(event.outcome_id).name,
        "sides": [
            {**side._asdict(), "players": [participant(player.pk, player.name) for player in side.players]}
            for side in match.sides
        ],
    }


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


def entry_figures(entry: Entry) -> dict[str, Any]:
    return {
        "before": entry.before.rating,
        "delta": entry.change,
        "after": entry.after,
        "cause": entry.cause.name.lower(),
    }


def _plain(working: Any) -> Any:
    if hasattr(working, "_asdict"):
        return {name: _plain(value) for name, value in working._asdict().items()}
    return list(map(_plain, working)) if isinstance(working, list | tuple) else working
