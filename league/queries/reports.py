"""Where a reported result stands, and what one user may do about it. Pages and services ask the same questions."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from league.deadlines import arrived_at
from league.models import Dispute, Event, Match, Report
from league.queries.access import Visitor
from league.queries.reporters import selves_of, sides_of
from league.rules.reporting import ASKS_OPPONENTS, HAS_TIMER, side_to_confirm

Status = Event.Status


@dataclass(frozen=True)
class Case:
    match: Match
    user: Visitor
    own_sides: list[int]

    @property
    def report(self) -> Report:
        """A blank one for a result that no player reported."""
        return getattr(self.match, "report", None) or Report(event_id=self.match.pk)

    @property
    def agreeing(self) -> dict[int, int | None]:
        """The sides that agree, and the user who said so for each."""
        return {each.side: each.user_id for each in self.match.confirmations.all()}

    @property
    def disputes(self) -> list[Dispute]:
        """For staff only: they hold the reasons."""
        return [] if self.match.is_void else list(self.match.disputes.all())

    @property
    def own_dispute(self) -> Dispute | None:
        return next((each for each in self.disputes if self._is_me(each.user_id)), None)

    @property
    def is_unsettled(self) -> bool:
        return self.match.status in Event.UNSETTLED or bool(self.disputes)

    @property
    def final_at(self) -> datetime | None:
        """When the timer will make it final, if one is running."""
        is_running = self.match.status == Status.REPORTED and self.match.competition.confirmation in HAS_TIMER
        return self.report.due_at if is_running else None

    @property
    def has_confirmed(self) -> bool:
        return any(map(self._is_me, self.agreeing.values()))

    @property
    def side_to_confirm(self) -> int | None:
        is_asked = self.match.status == Status.REPORTED and self.match.competition.confirmation in ASKS_OPPONENTS
        return side_to_confirm(self.own_sides, self.agreeing) if is_asked and not self.has_confirmed else None

    @property
    def can_confirm(self) -> bool:
        return self.side_to_confirm is not None

    @property
    def can_contest(self) -> bool:
        until = self.report.contestable_until
        in_time = self.match.status == Status.FINAL and until is not None and arrived_at() <= until
        return bool(self.own_sides) and not self.own_dispute and (in_time or self.match.status in Event.UNSETTLED)

    @property
    def can_amend(self) -> bool:
        """Not once it is contested: an edit would take the dispute away from staff and restart the timer."""
        return self.match.status == Status.REPORTED and self._is_me(self.report.reporter_id)

    @property
    def can_withdraw(self) -> bool:
        return self.match.status in Event.UNSETTLED and self._is_me(self.report.reporter_id)

    def _is_me(self, user_id: int | None) -> bool:
        return self.user.is_active and user_id == self.user.pk


def cases(matches: QuerySet[Match], user: Visitor, selves: Collection[int] | None = None) -> list[Case]:
    selves = selves_of(user) if selves is None else selves
    found = matches.select_related("competition", "report", "ledger").prefetch_related("confirmations", "disputes")
    return [Case(match, user, sides_of(selves, match.sides)) for match in found]


def case_of(match: Event, user: Visitor) -> Case | None:
    """Read afresh. `None` if the match has been removed."""
    return next(iter(cases(Match.objects.filter(pk=match.pk), user)), None)
