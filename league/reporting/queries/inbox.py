"""What waits for a player, and what waits for staff. Each list starts from the few matches that are not settled."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from league.core.models import Competition, Event, Match, Participant
from league.core.queries.permissions import Visitor, selves_of, visible_competitions
from league.infra.live import Feed, Topic
from league.reporting.models import Confirmation, Dispute, Report
from league.reporting.queries.reports import Case, cases
from league.reporting.rules import ASKS_OPPONENTS

Status = Event.Status
MOST_LISTED = 30
MOST_CONFIRMED = 3
# They have to fit in an address.
MOST_WATCHED = 200
SHOWN_FOR = timedelta(days=7)


class Inbox(NamedTuple):
    to_confirm: list[Case]
    disputed: list[Case]
    waiting: list[Case]
    """For an opponent, the timer or staff."""
    contestable: list[Case]
    """Final without the agreement of the user's side."""
    decided: list[Case]
    """Lately ruled on by staff, or withdrawn."""
    confirmed: list[Case]
    """The last few."""


class Scope(NamedTuple):
    """Whose matches an inbox shows, and in which competitions."""

    selves: list[int]
    seen: list[int]

    @classmethod
    def of(cls, user: Visitor) -> "Scope":
        # Both are read first. As subqueries they can tempt PostgreSQL to walk the whole history.
        return cls(selves_of(user), list(visible_competitions(user).values_list("pk", flat=True)))

    def topic(self) -> Topic:
        return unsettled_results.topic(json.dumps([self.selves[:MOST_WATCHED], sorted(self.seen)[-MOST_WATCHED:]]))


@Feed
def unsettled_results(scopes: Collection[str]) -> dict[str, object]:
    unsettled = Event.objects.filter(Event.pending(*Event.UNSETTLED)).values("pk")
    facts = ("player", "event__competition", "event", "event__status", "event__report__version")
    rows = defaultdict(list)
    for player, *row in Participant.objects.filter(event__in=unsettled).values_list(*facts):
        rows[player].append(row)

    def within(scope: Scope) -> object:
        return sorted(row for player in scope.selves for row in rows[player] if row[0] in scope.seen)

    return {each: within(Scope(*json.loads(each))) for each in scopes}


def inbox_of(user: Visitor, scope: Scope | None = None) -> Inbox:
    selves, seen = scope or Scope.of(user)
    lately = Report.objects.filter(Exists(_appearances(selves)), contestable_until__gte=timezone.now())
    contestable = list(lately.values_list("pk", flat=True))
    mine = Match.objects.filter(Exists(_appearances(selves)), competition__in=seen)
    lists = (
        mine.filter(Event.pending(Status.REPORTED), _is_asked(user, selves)).order_by("at", "pk"),
        contested(mine).order_by("-at", "-pk"),
        mine.filter(Event.pending(Status.REPORTED)).exclude(_is_asked(user, selves)).order_by("-at", "-pk"),
        mine.filter(~_has_agreed(user, selves), pk__in=contestable, status=Status.FINAL, disputes=None).order_by("-at"),
    )
    to_confirm, disputed, waiting, counted = (cases(matches[:MOST_LISTED], user, selves) for matches in lists)
    return Inbox(to_confirm, disputed, waiting, counted, *_ended_lately(mine, user, selves))


def _ended_lately(mine: QuerySet[Match], user: Visitor, selves: Collection[int]) -> tuple[list[Case], list[Case]]:
    lately = Report.objects.filter(Exists(_appearances(selves)), ended_at__gte=timezone.now() - SHOWN_FOR)
    endings = list(lately.order_by("-ended_at").values_list("pk", "ending"))
    decided = [pk for pk, ending in endings if ending != Report.Ending.CONFIRMED][:MOST_LISTED]
    confirmed = [pk for pk, ending in endings if ending == Report.Ending.CONFIRMED][:MOST_CONFIRMED]
    found = cases(mine.filter(pk__in=decided + confirmed).order_by("-report__ended_at"), user, selves)
    return (
        [case for case in found if case.ending and case.match.pk in decided],
        [case for case in found if case.ending and case.match.pk in confirmed],
    )


def contested(matches: QuerySet[Match]) -> QuerySet[Match]:
    """The disputed ones, and the final ones that keep counting while they are contested."""
    disputed = Event.objects.filter(Event.pending(Status.DISPUTED)).values("pk")
    ids = disputed.union(Dispute.objects.values("event"))
    # As a list, or SQLite would walk a competition's whole history to get them in order of time.
    return matches.filter(pk__in=[row["pk"] for row in ids], status__in=[Status.DISPUTED, Status.FINAL])


def needing_staff(matches: QuerySet[Match]) -> QuerySet[Match]:
    """Reported results that only staff can confirm, or that their players have left for too long."""
    in_hand = Q(competition__confirmation__in=ASKS_OPPONENTS, report__due_at__gt=timezone.now())
    return matches.filter(Event.pending(Status.REPORTED)).exclude(in_hand)


def left_to_players(matches: QuerySet[Match]) -> QuerySet[Match]:
    return matches.filter(Event.pending(Status.REPORTED)).exclude(pk__in=needing_staff(matches))


def unconfirmed_of(players: Collection[int], competition: Competition) -> QuerySet[Match]:
    return _reported_of(players).filter(competition=competition)


def to_confirm(user: Visitor, selves: Iterable[int]) -> QuerySet[Match]:
    """A private competition can have the user's name in it without letting them in, so its results are left out."""
    is_visible = Exists(visible_competitions(user).filter(pk=OuterRef("competition")))
    return _reported_of(selves).filter(_is_asked(user, selves)).filter(is_visible)


def _reported_of(players: Iterable[int]) -> QuerySet[Match]:
    return Match.objects.filter(Event.pending(Status.REPORTED), Exists(_appearances(players)))


def _is_asked(user: Visitor, selves: Iterable[int]) -> Q:
    """`Case.can_confirm` in SQL, for a reported match that the user played in."""
    return Q(competition__confirmation__in=ASKS_OPPONENTS) & ~_has_agreed(user, selves)


def _has_agreed(user: Visitor, selves: Iterable[int]) -> Q:
    own_sides = Participant.objects.filter(event=OuterRef("event"), player__in=selves).values("side")
    return Q(Exists(Confirmation.objects.filter(Q(user=user.pk) | Q(side__in=own_sides), event=OuterRef("pk"))))


def _appearances(selves: Iterable[int]) -> QuerySet[Participant]:
    return Participant.objects.filter(event=OuterRef("pk"), player__in=selves)
