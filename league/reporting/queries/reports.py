"""Where a reported result stands, and what one user may do about it. Pages and services ask the same questions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from league.core.models import AuditEntry, Competition, Event, Match, Participant
from league.core.models.event import Transition
from league.core.queries.permissions import Visitor, selves_of
from league.core.queries.results import history_of, result_in_words
from league.core.queries.roster import players_by_id
from league.core.rules.results import LONGEST_BACKDATING
from league.core.rules.scores import ANY_SPORT
from league.core.rules.sports import Scoring
from league.infra.db.prepared import prepared
from league.infra.deadlines import arrived_at
from league.reporting.models import Confirmation, Dispute, Report
from league.reporting.queries.reporters import Reporter, sides_of
from league.reporting.rules import (
    ASKS_OPPONENTS,
    HAS_TIMER,
    SAME_SITTING,
    TIME_TO_TAKE_BACK,
    is_same_result,
    side_to_confirm,
)
from ratings.events import Side, players_of

Status = Event.Status
MOST_TO_TAKE_BACK = 3
MOST_IN_A_SITTING = 100


@dataclass(frozen=True)
class Case:
    match: Match
    user: Visitor
    own_sides: list[int]
    report: Report
    """A blank one if no player reported it."""
    device: str = ""
    confirmations: Sequence[Confirmation] = ()
    objections: Sequence[Dispute] = ()

    @property
    def agreeing(self) -> dict[int, int | None]:
        """The sides that agree, and the user who said so for each."""
        return {each.side: each.user_id for each in self.confirmations}

    @property
    def disputes(self) -> list[Dispute]:
        """The match's disputes. Show them only to organisers, because they hold the reasons."""
        return [] if self.match.is_void else list(self.objections)

    @property
    def own_dispute(self) -> Dispute | None:
        return next((each for each in self.disputes if self._is_me(each.user_id)), None)

    @property
    def is_unsettled(self) -> bool:
        return self.match.status in Event.UNSETTLED or bool(self.disputes)

    @property
    def final_at(self) -> datetime | None:
        """When the timer will make it final, if one is running."""
        is_running = self.match.can(Transition.CONFIRM) and self.match.competition.confirmation in HAS_TIMER
        return self.report.due_at if is_running else None

    @property
    def has_confirmed(self) -> bool:
        return any(map(self._is_me, self.agreeing.values()))

    @property
    def side_to_confirm(self) -> int | None:
        is_asked = self.match.can(Transition.CONFIRM) and self.match.competition.confirmation in ASKS_OPPONENTS
        return side_to_confirm(self.own_sides, self.agreeing) if is_asked and not self.has_confirmed else None

    @property
    def can_confirm(self) -> bool:
        return self.side_to_confirm is not None

    @property
    def can_contest(self) -> bool:
        until = self.report.contestable_until
        in_time = not self.match.counts or (until is not None and arrived_at() <= until)
        return bool(self.own_sides) and not self.own_dispute and self.match.can(Transition.CONTEST) and in_time

    @property
    def is_own_report(self) -> bool:
        return self._is_me(self.report.reporter_id) or (bool(self.device) and self.device == self.report.device)

    @property
    def can_amend(self) -> bool:
        """Whether the user may edit the report.

        A contested one cannot be edited, as that would take the dispute from the organisers and restart the timer. Nor
        can a bystander edit, since only the reporting link let them name these players.
        """
        return self.match.can(Transition.CONFIRM) and self._is_me(self.report.reporter_id) and bool(self.own_sides)

    @property
    def can_withdraw(self) -> bool:
        return self.is_own_report and (self.match.can(Transition.WITHDRAW) or self._has_only_just_counted)

    @property
    def ending(self) -> str:
        """What was last decided about the result, unless the match has changed since."""
        ending, match = self.report.ending, self.match
        if ending in (Report.Ending.VOIDED, Report.Ending.WITHDRAWN):
            return ending if match.is_void or match.is_scheduled else ""
        return ending if match.status == Status.FINAL and not self.disputes else ""

    @property
    def _has_only_just_counted(self) -> bool:
        report, match = self.report, self.match
        is_fresh = report.by_link and report.sent_at is not None and arrived_at() <= report.sent_at + TIME_TO_TAKE_BACK
        is_unconfirmed = match.status == Status.FINAL and report.contestable_until is not None
        if not (is_fresh and is_unconfirmed and match.competition.is_open):
            return False
        return not match.audit_entries.filter(action="match.edited").exclude(actor=report.reporter_id or 0).exists()

    def _is_me(self, user_id: int | None) -> bool:
        return self.user.is_active and user_id == self.user.pk


def cases(
    matches: QuerySet[Match], user: Visitor, selves: Collection[int] | None = None, device: str = ""
) -> list[Case]:
    return cases_from(list(with_reports(matches)), user, selves, device)


def with_reports(matches: QuerySet[Match]) -> QuerySet[Match]:
    """What `cases_from` needs."""
    return matches.select_related("competition", "report", "ledger").annotate(
        is_confirmed=Exists(Confirmation.objects.filter(event=OuterRef("pk"))),
        is_contested=Exists(Dispute.objects.filter(event=OuterRef("pk"))),
    )


def cases_from(found: Sequence[Any], user: Visitor, selves: Collection[int] | None, device: str = "") -> list[Case]:
    selves = selves_of(user) if selves is None and found else selves or ()
    confirmations = confirmations_of([match.pk for match in found if match.is_confirmed])
    disputes = _disputes_of([match.pk for match in found if match.is_contested])
    return [
        Case(
            match,
            user,
            sides_of(selves, match.sides),
            getattr(match, "report", None) or Report(event_id=match.pk),
            device,
            [each for each in confirmations if each.event_id == match.pk],
            [each for each in disputes if each.event_id == match.pk],
        )
        for match in found
    ]


@prepared
def confirmations_of(matches: Collection[int]) -> QuerySet[Confirmation]:
    return Confirmation.objects.filter(event__in=matches)


@prepared
def _disputes_of(matches: Collection[int]) -> QuerySet[Dispute]:
    return Dispute.objects.filter(event__in=matches)


@prepared
def _newest_first(ids: Collection[int]) -> QuerySet[Match]:
    return with_reports(Match.objects.filter(pk__in=ids).order_by("-pk"))


def case_of(match: Event, user: Visitor, device: str = "") -> Case | None:
    """Read afresh. `None` if the match has been removed."""
    return next(iter(cases_from(_newest_first([match.pk]), user, None, device)), None)


def sent_by_link(competition: Competition, reporter: Reporter) -> list[Case]:
    """The latest results that this visitor sent through the reporting link, and can still withdraw."""
    own = Q(reporter=reporter.account) if reporter.account else Q(device=reporter.device)
    lately = Report.objects.filter(own, by_link=True, sent_at__gte=arrived_at() - LONGEST_BACKDATING)
    ids = list(lately.order_by("-sent_at").values_list("pk", flat=True)[:MOST_TO_TAKE_BACK])
    found = cases_from(_newest_first(ids), reporter.user, reporter.selves, reporter.device)
    return [case for case in found if case.match.competition_id == competition.pk and case.can_withdraw]


def twins_of(competition: Competition, sides: Sequence[Side], at: datetime | None, reporter: Reporter) -> list[Match]:
    """Reports of the same result at about the same time by somebody else. The same sender's count as rematches."""
    at = at or arrived_at()
    sitting = (at - SAME_SITTING, at + SAME_SITTING)
    nearby = _in_sitting(competition, sides[0].players[0], *sitting, competition.ruleset.needs_a_draw, reporter.user.pk)
    same = [
        pk
        for pk, kind, status, theirs, is_own in nearby
        if kind == Event.Kind.MATCH and status in (Status.FINAL, *Event.UNSETTLED)
        if not is_own and is_same_result(theirs, sides)
    ]
    twins = cases_from(_newest_first(same), reporter.user, (), reporter.device)
    return [case.match for case in twins if not case.is_own_report]


@prepared
def _in_sitting(
    competition: Competition, player: int, start: datetime, end: datetime, has_draw: bool, user: int | None
) -> QuerySet[Participant, Any]:
    # A fixture's result is dated as it was planned, however much later it is reported.
    is_sent = Q(event__report__sent_at__range=(start, end)) if has_draw else Q()
    entered = AuditEntry.objects.filter(event=OuterRef("event"), action="match.recorded", actor=user or 0)
    nearby = history_of(player, competition).filter(Q(at__range=(start, end)) | is_sent)
    return nearby.values_list("event", "event__kind", "event__status", "event__sides", Exists(entered))[
        :MOST_IN_A_SITTING
    ]


def sides_in_words(sides: Sequence[Side], scoring: Scoring = ANY_SPORT, *, scheduled: bool = False) -> str:
    return result_in_words(sides, players_by_id(players_of(sides)), scoring, scheduled=scheduled)
