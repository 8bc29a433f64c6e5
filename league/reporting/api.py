"""Reporting, confirming and settling matches through the API."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Literal

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Query, Router

from league.core.api.auth import IdempotencyKey, account, once
from league.core.api.bots import ActingFor
from league.core.api.envelope import writes_nothing
from league.core.api.lookups import (
    PlayerRef,
    find_entrants,
    visible_competition,
    visible_match,
    visible_player,
    visible_sources,
)
from league.core.api.match_schemas import (
    ChangeOut,
    EntryOut,
    HistoryPage,
    HistoryPaging,
    MatchOut,
    entry_figures,
    match_summaries,
)
from league.core.api.results import ResultIn
from league.core.api.schemas import NO_REASON, Explained, Id, Input, Named, Output, Reason, Time
from league.core.models import Event, Match
from league.core.queries.match_lists import EventList
from league.core.queries.match_workings import Correction, as_rated_for, corrections, report_for
from league.core.queries.pages import find_managed
from league.core.queries.permissions import Rights, Visitor, is_staff_of, managed_competitions, visible_competitions
from league.core.queries.previews import PlayerGain, ladder_gains, match_changes
from league.core.queries.results import PLAYED, Listed, listed_across
from league.core.services.matches import edit_match, just_rated
from league.core.services.validation import require_staff
from league.core.services.voids import propose_void, restore_matches, undoing_later_matches, void_matches
from league.infra.db.reads import snapshot
from league.reporting.models import Report
from league.reporting.queries.inbox import MOST_LISTED, contested, inbox_of, needing_staff
from league.reporting.queries.opponents import fairest_teams
from league.reporting.queries.reporters import Reporter
from league.reporting.queries.reports import Case, cases
from league.reporting.services.confirmations import confirm_result, contest_result, current_case
from league.reporting.services.disputes import correct_result, propose_as_final, uphold_result, void_result
from league.reporting.services.reports import amend_report, propose_report, report_result, withdraw_report
from ratings.errors import NotAllowed, Outdated, Refused
from ratings.events import MAX_SIDE_SIZE
from ratings.state import Cause, Entry

router = Router(tags=["Matches"])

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
    counts_for: str | None
    """The ladder that `changes` and each `delta` are in, if it is not the match's own competition."""
    changes: list[EntryOut]
    corrections: list[CorrectionOut]


def case_summary(match: dict[str, Any], case: Case, *, for_staff: bool) -> dict[str, Any]:
    return match | {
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
        return _detail(case, listed_across([case.match])[0], corrections(event)[0])


def _detail(case: Case, match: Listed, corrected: Sequence[Correction] = ()) -> dict[str, Any]:
    competition, user = match.competition, case.user
    rated = as_rated_for(user, match)
    report = report_for(user, rated)
    for_staff = bool(case.disputes) and is_staff_of(user, competition)
    [summary] = match_summaries([replace(match, changes=rated.changes)])
    names = {player.pk: player.name for side in match.sides for player in side.players}

    def change(entry: Entry) -> dict[str, Any]:
        working = report.working.get(entry.player) if entry.cause == Cause.MATCH else None
        return {"id": entry.player, "name": names[entry.player], **entry_figures(entry), "working": _plain(working)}

    # Until an edit has been worked through, the ledger can hold players who are no longer in the match.
    changes = [change(entry) for entry in report.entries if entry.player in names]
    details: dict[str, Any] = {"basis": report.basis, "changes": changes, "corrections": corrected}
    details["counts_for"] = None if rated is match else rated.competition.slug
    return case_summary(summary, case, for_staff=for_staff) | details


def _plain(working: Any) -> Any:
    if hasattr(working, "_asdict"):
        return {name: _plain(value) for name, value in working._asdict().items()}
    return list(map(_plain, working)) if isinstance(working, list | tuple) else working


class Agreement(Explained):
    version: int = 1
    """The version that you saw. By default the first, so a report that has been edited is never confirmed unseen."""


FIRST_VERSION = Agreement()


class Objection(Input):
    reason: Reason


@router.post("/matches/{int:id}/confirm", response=MatchDetail)
def confirm_match(request: HttpRequest, id: int, acting: Query[ActingFor], body: Agreement = FIRST_VERSION) -> object:
    """Agree for your side. An organiser's word makes the result final, and closes any dispute."""
    match = visible_match(request, id)
    with acting.writing(request, match.competition) as user:
        if is_staff_of(user, match.competition) and not acting.is_given:
            uphold_result(match, user, body.version, body.reason)
        else:
            confirm_result(match, user, body.version)
    return match_detail(match, user)


@router.post("/matches/{int:id}/contest", response=MatchDetail)
def contest_match(request: HttpRequest, id: int, acting: Query[ActingFor], body: Objection) -> object:
    """Stop the timer, and ask the organisers to rule on a match that you played in."""
    match = visible_match(request, id)
    with acting.writing(request, match.competition) as user:
        contest_result(match, user, body.reason)
    return match_detail(match, user)


@router.post("/matches/{int:id}/withdraw", response=MatchDetail)
def withdraw_match(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """Take back your own report before it is final."""
    match = visible_match(request, id)
    with acting.writing(request, match.competition) as user:
        withdraw_report(match, user)
    return match_detail(match, user)


class Voiding(Explained):
    undo_later_matches: bool = False
    """In a knockout, also void the later matches that depend on this one. Otherwise they cause a refusal."""


NOTHING_ELSE = Voiding()


@router.post("/matches/{int:id}/void", response=MatchDetail)
def void_match(request: HttpRequest, id: int, body: Voiding = NOTHING_ELSE) -> object:
    """For organisers. The match stays visible, but no longer counts. The second time gets 409."""
    match, user = visible_match(request, id), account(request)
    require_staff(user, match.competition)
    undoing = body.undo_later_matches and undoing_later_matches(propose_void(match.competition, [match.pk]), user)
    with undoing or nullcontext():
        if current_case(match, user).is_unsettled:
            void_result(match, user, body.reason)
        else:
            void_matches(match.competition, [match.pk], user, body.reason)
    return match_detail(match, user)


@router.post("/matches/{int:id}/restore", response=MatchDetail)
def restore_match(request: HttpRequest, id: int, body: Explained = NO_REASON) -> object:
    """For organisers. A void match gets back the status that it had. One that is not void gets 409."""
    match, user = visible_match(request, id), account(request)
    require_staff(user, match.competition)
    restore_matches(match.competition, [match.pk], user, body.reason)
    return match_detail(match, user)


class InboxOut(Output):
    to_confirm: list[CaseOut]
    disputed: list[CaseOut]
    waiting: list[CaseOut]
    """For an opponent, the timer or an organiser."""
    contestable: list[CaseOut]
    """Final without your side's agreement."""
    decided: list[CaseOut]
    """Ruled on by an organiser, or withdrawn, in the last week. Each has its `ending`."""
    to_settle: list[CaseOut]
    """For organisers: what is contested, and then what only they can confirm."""


@router.get("/inbox", response=InboxOut)
def get_inbox(request: HttpRequest, acting: Query[ActingFor]) -> object:
    """What waits for you. For another player, only what is in the competitions that you organise."""
    lists: dict[str, list[Case]] = inbox_of(acting.user(request))._asdict()
    managed, to_settle = managed_competitions(request.user), []
    if acting.is_given:
        own = set(managed.values_list("pk", flat=True))
        lists = {name: [case for case in found if case.match.competition_id in own] for name, found in lists.items()}
    else:
        for select in (contested, needing_staff):
            waiting = select(Match.objects.filter(competition__in=managed)).order_by("at", "pk")
            to_settle += _described(cases(waiting[:MOST_LISTED], request.user), for_staff=True)
    return {name: _described(found, for_staff=False) for name, found in lists.items()} | {"to_settle": to_settle}


def _described(found: Sequence[Case], *, for_staff: bool) -> list[dict[str, Any]]:
    matches = listed_across([case.match for case in found])
    return [
        case_summary(match, case, for_staff=for_staff)
        for match, case in zip(match_summaries(matches), found, strict=True)
    ]


class MatchSearch(HistoryPaging):
    status: Literal["scheduled", "reported", "disputed", "final", "void"] | None = Field(
        None, description="By default, all but the scheduled."
    )
    player_id: Id | None = None

    @property
    def statuses(self) -> Collection[str]:
        if self.status == "void":
            return Event.VOIDS
        return [self.status] if self.status else PLAYED


@router.get("/competitions/{slug:slug}/matches", response=HistoryPage[MatchOut], url_name="matches")
def list_matches(request: HttpRequest, slug: str, search: Query[MatchSearch]) -> object:
    """The newest first."""
    competition = visible_competition(request, slug)
    player = visible_player(request, search.player_id) if search.player_id else None
    sources = visible_sources(request, competition)
    return search.history(EventList(competition, search.statuses, player, sources=sources), match_summaries)


@router.get("/matches/{int:id}", response=MatchDetail, url_name="match")
def get_match(request: HttpRequest, id: int, acting: Query[ActingFor]) -> object:
    """With each player's change, the working behind it, and how the match has been corrected."""
    match = visible_match(request, id)
    user = acting.user(request, match.competition) if acting.is_given else request.user
    return match_detail(match, user)


@router.post("/competitions/{slug:slug}/matches", response={201: MatchDetail}, url_name="matches")
def report_match(
    request: HttpRequest, slug: str, body: ResultIn, acting: Query[ActingFor], key: IdempotencyKey = None
) -> object:
    """From an organiser it is final at once. From a player it is confirmed as the competition's rules say."""
    managed = find_managed(request.user, slug)
    competition = managed or visible_competition(request, slug)
    # The body's names are looked up among those whom the sender may see.
    sender = Reporter(request.user, is_vetted=True)
    sender.rights[competition.pk] = Rights(sees=True, runs=managed is not None)

    def report() -> Match:
        with acting.writing(request, competition) as user:
            reporter = Reporter(user) if acting.is_given else sender
            return report_result(competition, body.result(request, competition), reporter)

    match, user = once(request, key, report), acting.user(request, competition)
    if rated := just_rated(match):
        # It was final from the start, so it has no report, and its players have nothing to answer.
        return _detail(Case(match, user, [], Report()), rated)
    return match_detail(match, user)


class CorrectionIn(ResultIn):
    reason: Reason = ""
    undo_later_matches: bool = False
    """For organisers, in a knockout: void the later matches that this would undo. Otherwise they cause a refusal."""


@router.put("/matches/{int:id}", response=MatchDetail, url_name="match")
def edit_result(request: HttpRequest, id: int, body: CorrectionIn, acting: Query[ActingFor]) -> object:
    """Edit your own report, which drops its confirmations. Organisers can correct any match, which settles it.

    Without `played_at` or `outcome`, those stay as they were. An organiser can also give a scheduled match its result.
    """
    match = visible_match(request, id)
    with acting.writing(request, match.competition) as user:
        result = body.result(request, match.competition, match)
        if not is_staff_of(user, match.competition):
            if match.is_scheduled:
                raise Outdated(_("This match has no result yet. Report one first."))
            amend_report(match, result, Reporter(user))
        elif match.is_scheduled:
            match = report_result(match.competition, result, Reporter(user), match)
        else:
            undoing = body.undo_later_matches and undoing_later_matches(propose_as_final(match, result), user)
            with undoing or nullcontext():
                save = correct_result if current_case(match, user).is_unsettled else edit_match
                save(match, result, user, body.reason)
    return match_detail(match, user)


@router.post("/matches/{int:id}/report", response=MatchDetail)
def report_scheduled_match(
    request: HttpRequest, id: int, body: ResultIn, acting: Query[ActingFor], key: IdempotencyKey = None
) -> object:
    match = visible_match(request, id)

    def report() -> Event:
        with acting.writing(request, match.competition) as user:
            return report_result(
                match.competition, body.result(request, match.competition, match), Reporter(user), match
            )

    return match_detail(once(request, key, report), acting.user(request, match.competition))


class PreviewedChangeOut(ChangeOut):
    comeback: int
    """The part of `delta` that comes from completing their comeback after an absence, in Arena."""


class LadderPreviewOut(Output):
    competition: str
    changes: list[PreviewedChangeOut]


class PreviewOut(Output):
    changes: list[PreviewedChangeOut]
    ladder: LadderPreviewOut | None
    """What it would do in the ladder that a league or knockout counts for."""


class GatheringIn(Input):
    players: list[PlayerRef] = Field(min_length=2, max_length=MAX_SIDE_SIZE)


class TeamsOut(Output):
    teams: list[list[Named]]


@router.post("/competitions/{slug:slug}/preview", response=PreviewOut)
@writes_nothing
def preview_match(request: HttpRequest, slug: str, body: ResultIn, acting: Query[ActingFor]) -> object:
    """What reporting this result would do to its players' ratings. Nothing is written."""
    competition = visible_competition(request, slug)
    reporter = Reporter(acting.user(request, competition))
    change = propose_report(competition, body.result(request, competition), reporter)
    rated = ladder_gains(change, visible_competitions(request.user)) if competition.counts_for_id else None
    ladder = rated and {"competition": rated.ladder.slug, "changes": _previewed(rated.gains)}
    return {"changes": _previewed(match_changes(change)), "ladder": ladder}


def _previewed(gains: Sequence[PlayerGain]) -> list[dict[str, Any]]:
    return [{"id": each.player.pk, "name": each.player.name, "after": each.after, **each._asdict()} for each in gains]


@router.post("/competitions/{slug:slug}/fairest-teams", response=TeamsOut)
@writes_nothing
def divide_fairly(request: HttpRequest, slug: str, body: GatheringIn) -> object:
    """The two teams whose ratings are closest. Nothing is written."""
    competition = visible_competition(request, slug)
    if not Reporter(request.user).may_report_in(competition):
        raise NotAllowed(_("This is for those who can report results here."))
    players = find_entrants(request, competition, body.players)
    if len(players) % 2 or len(set(players)) < len(players):
        raise Refused(_("Name an even number of players, each once."))
    return {"teams": fairest_teams(competition, players)}
