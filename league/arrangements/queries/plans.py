"""A scheduled match with all that is known of its time, read for any number of matches in two queries."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from league.arrangements.models import Arrangement
from league.arrangements.rules import LATE_AFTER, Times, overlap
from league.core.models import Competition, Event, Match, Participant, Player
from league.core.queries.calendar import end_of
from league.core.queries.courts import court_in_words
from league.core.queries.plans import with_plans
from league.core.rules.results import is_whole_day
from league.tournaments.rules.fixtures import format_of


def is_day(moment: datetime) -> bool:
    """Whether it stands for a whole day."""
    return is_whole_day(timezone.localtime(moment))


def last_moment(moment: datetime) -> datetime:
    return end_of(timezone.localdate(moment)) if is_day(moment) else moment


@dataclass
class Plan:
    match: Any
    """With the annotations of `with_plans`."""
    sides: list[list[Player]]
    arrangement: Arrangement
    """Unsaved, until something is proposed."""
    now: datetime
    selves: Collection[int] = ()
    """The player whose view of it this is, and their teams."""
    others: Sequence["Plan"] = field(default=(), repr=False)
    """All of that player's matches."""

    @property
    def competition(self) -> Competition:
        competition: Competition = self.match.competition
        return competition

    @property
    def starts_at(self) -> datetime | None:
        moment: datetime | None = self.match.starts_at
        return moment

    @property
    def has_time_of_day(self) -> bool:
        return bool(self.starts_at and not is_day(self.starts_at))

    @property
    def is_agreed(self) -> bool:
        return bool(self.starts_at) and self.starts_at == self.arrangement.agreed_at and not self.match.is_fixed

    @property
    def organisers_time(self) -> datetime | None:
        """What it would have if its players had agreed nothing."""
        return (self.arrangement.replaced or self.match.round_starts_at) if self.is_agreed else self.starts_at

    @property
    def place(self) -> str:
        """Only its players and organisers see this, since it may be someone's home."""
        return self.arrangement.place if self.is_agreed else ""

    @property
    def where(self) -> str:
        return court_in_words(self.match.court, self.competition) or self.place

    @property
    def _limits(self) -> list[datetime]:
        ends_on = self.competition.ends_on
        return [each for each in (self.match.due_at, end_of(ends_on) if ends_on else None) if each]

    @property
    def deadline(self) -> datetime | None:
        """An organiser's day counts until it has passed. The match may then be arranged for a later one."""
        day = self.organisers_time
        ends = [last_moment(day)] if day and is_day(day) else []
        return min([*self._limits, *(each for each in ends if each > self.now)], default=None)

    @property
    def shows_deadline(self) -> bool:
        """It says nothing new if it is the match's own day, or if the organisers have chosen the time."""
        is_same_day = self.starts_at and self.deadline == last_moment(self.starts_at)
        return bool(self.deadline) and not (is_same_day or self.is_organisers)

    @property
    def is_waiting(self) -> bool:
        """For its players to play it."""
        return self.match.is_scheduled and self.competition.is_open and not self.match.is_off

    @property
    def is_ahead(self) -> bool:
        return bool(self.starts_at and last_moment(self.starts_at) > self.now)

    @property
    def is_overdue(self) -> bool:
        if self.starts_at:
            return self.now > (self.starts_at + LATE_AFTER if self.has_time_of_day else last_moment(self.starts_at))
        return bool(self.deadline and self.deadline < self.now)

    @property
    def is_organisers(self) -> bool:
        """Whether the organisers say when it is played. A time of theirs that has come to nothing binds nobody."""
        is_timed = self.has_time_of_day and not (self.is_agreed or self.is_overdue)
        is_on_the_spot = format_of(self.competition.ruleset).is_played_on_the_spot
        return self.match.is_fixed or is_timed or len(self.sides) != 2 or is_on_the_spot

    @property
    def can_be_arranged(self) -> bool:
        return self.is_waiting and not self.is_organisers and not (self.deadline and self.deadline < self.now)

    def side_of(self, players: Collection[int | None]) -> int | None:
        return next((index for index, side in enumerate(self.sides) if any(each.pk in players for each in side)), None)

    @property
    def own_side(self) -> int | None:
        return self.side_of(self.selves)

    @property
    def own_entrant(self) -> Player:
        return next(each for side in self.sides for each in side if each.pk in self.selves)

    @property
    def opponents(self) -> list[Player]:
        return [each for index, side in enumerate(self.sides) if index != self.own_side for each in side]

    @property
    def partners(self) -> list[Player]:
        return [each for each in self.sides[self.own_side or 0] if each.pk not in self.selves]

    @property
    def proposer(self) -> Player | None:
        """Nobody, once someone else has taken their place in the match."""
        return next((each for side in self.sides for each in side if each.pk == self.arrangement.proposed_by_id), None)

    @property
    def times(self) -> Times:
        """Those proposed that can still be picked."""
        if not (self.proposer and self.can_be_arranged):
            return ()
        return tuple(each for each in self.arrangement.proposed_times if self.now < each <= (self.deadline or each))

    @property
    def is_own_proposal(self) -> bool:
        return self.side_of([self.arrangement.proposed_by_id]) == self.own_side

    def clashes_at(self, moment: datetime) -> list["Plan"]:
        """The player's other matches at about that time."""
        timed = (each for each in self.others if each.has_time_of_day and each.match.pk != self.match.pk)
        return [each for each in timed if overlap(moment, self.match.minutes, each.match.starts_at, each.match.minutes)]

    @property
    def clashes(self) -> list["Plan"]:
        return self.clashes_at(self.match.starts_at) if self.has_time_of_day and self.is_ahead else []

    @property
    def choices(self) -> list[tuple[datetime, list["Plan"]]]:
        return [(each, self.clashes_at(each)) for each in self.times]

    @property
    def next_step(self) -> str:
        """The one thing for the player to do: `pick`, `wait`, `report`, `propose` or `play`."""
        if self.times:
            return "wait" if self.is_own_proposal else "pick"
        if self.starts_at and not self.is_ahead:
            return "report"
        if self.can_be_arranged and not self.has_time_of_day:
            return "propose"
        return "play" if self.is_ahead else "report"


def unrated(competitions: QuerySet[Competition]) -> QuerySet[Competition]:
    """A ladder schedules matches only through a queue, which starts them at once."""
    return competitions.exclude(mode=Competition.Mode.RANKED)


def read_plans(
    matches: QuerySet[Any], competitions: Mapping[int, Competition], selves: Collection[int] = ()
) -> list[Plan]:
    """`matches` come from `with_plans`, and are in those competitions."""
    found = list(matches.annotate(round_starts_at=F("fixture__round_starts_at")).select_related("arrangement"))
    players, now = Player.objects.in_bulk({pk for match in found for pk in match.player_ids}), timezone.now()
    plans: list[Plan] = []
    for match in found:
        match.competition = competitions[match.competition_id]
        sides = [[players[pk] for pk in side.players] for side in match.sides]
        arrangement = getattr(match, "arrangement", None) or Arrangement(match_id=match.pk)
        plans.append(Plan(match, sides, arrangement, now, selves, plans if selves else ()))
    return plans


def still_to_play(competitions: Iterable[Competition]) -> QuerySet[Any]:
    ids = [each.pk for each in competitions if each.is_open and not each.is_rated]
    found = with_plans(Match.objects.filter(Event.pending(Event.Status.SCHEDULED), competition__in=ids))
    return found.filter(is_off=False).order_by("pk")


def plans_of(selves: Collection[int], competitions: Mapping[int, Competition]) -> list[Plan]:
    """All that a player and their teams still have to play in those competitions."""
    is_theirs = Exists(Participant.objects.filter(event=OuterRef("pk"), player__in=selves))
    return sorted(
        read_plans(still_to_play(competitions.values()).filter(is_theirs), competitions, selves), key=_urgency
    )


def _urgency(plan: Plan) -> tuple[bool, bool, datetime]:
    """A club night's match has a court and no time, since it is on now. Any other without one goes by its deadline."""
    start = plan.starts_at or (plan.now if plan.match.court else None)
    return start is None, not (start or plan.deadline), start or plan.deadline or plan.now


def plan_of(match: Event, selves: Collection[int]) -> Plan | None:
    """One match as it is now, in any state. There is no plan if it has gone, or if they do not play in it."""
    found = with_plans(Match.objects.filter(pk=match.pk))
    plans = read_plans(found, {match.competition_id: match.competition}, selves)
    return next((each for each in plans if each.own_side is not None and not each.competition.is_rated), None)
