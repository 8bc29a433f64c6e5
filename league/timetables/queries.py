"""A competition's matches with their times and courts, and whatever else has those courts or players."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime, timedelta
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from django.db.models import Min, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Player
from league.core.queries.competitions import cached_by_revision
from league.core.queries.courts import court_in_words, court_key
from league.core.rules.notation import write_line
from league.core.rules.results import is_whole_day
from league.infra.batches import batches
from league.infra.db.prepared import prepared
from league.timetables.models import Call, Timetable
from league.timetables.rules.match_day import (
    Cause,
    Clash,
    CourtsNow,
    CourtTime,
    Hours,
    Key,
    Waiting,
    calls_due,
    find_clashes,
    joined,
)
from league.tournaments.models import Booking, Fixture
from league.tournaments.queries.games import Game, read_games
from league.tournaments.queries.rounds import round_name, round_title, source_of
from league.tournaments.queries.state import Tournament
from ratings.events import players_of

DAY_OF_PLAY = timedelta(hours=12)
"""A match that is later than this is no longer called, and one that was called so long ago has left its court."""
USUAL_LENGTH = timedelta(hours=1)
"""Of a match in a competition that has no timetable."""
NEXT_ON_A_COURT = 2


class Item(NamedTuple):
    """A fixture, or a knockout's tie that has no match yet."""

    key: Key
    game: Game | None
    row: int | None
    """The id of its `Fixture`, or of its `Booking` if it has one."""
    people: frozenset[int]
    """Those known to play, with the members of their teams."""
    starts_at: datetime | None
    court: str
    pinned: bool
    moved_at: datetime | None
    call: Call | None = None
    after: tuple[str, ...] = ()

    @property
    def match(self) -> int | None:
        return self.game.id if self.game else None

    @property
    def is_played(self) -> bool:
        return bool(self.game and not self.game.is_scheduled)

    @property
    def is_on_court(self) -> bool:
        return bool(self.call and not self.call.ended_at and not self.is_played)

    @property
    def is_waiting(self) -> bool:
        return not (self.is_played or self.is_on_court)

    @property
    def is_placed(self) -> bool:
        return bool(self.starts_at and self.court)


class Line(NamedTuple):
    """An item as a page lists it."""

    item: Item
    home: str
    away: str
    round: str
    court: str
    score: str

    @property
    def pairing(self) -> str:
        return f"{self.home} – {self.away}"


class Court(NamedTuple):
    name: str
    lines: list[Line]

    @property
    def now(self) -> Line | None:
        return next((each for each in self.lines if each.item.is_on_court), None)

    @property
    def next(self) -> list[Line]:
        return [each for each in self.lines if each.item.is_waiting][:NEXT_ON_A_COURT]


def timetable_of(competition: Competition) -> Timetable | None:
    return _timetable.first(competition.pk) if competition.is_tournament else None


@prepared
def _timetable(competition: int) -> QuerySet[Timetable]:
    return Timetable.objects.filter(competition=competition)


def has_timetable(competition: Competition) -> bool:
    return competition.is_tournament and cached_by_revision(
        competition, lambda: bool(timetable_of(competition)), "has timetable"
    )


class Programme:
    """The order of play: all of it, or the part that starts `between` two times. Each part is read when asked for."""

    def __init__(
        self, competition: Competition, timetable: Timetable, between: tuple[datetime, datetime] | None = None
    ) -> None:
        self.competition, self.timetable, self.between = competition, timetable, between
        self.tournament, self.now = Tournament(competition), timezone.now()
        self.key_of = cache(partial(court_key, competition=competition))

    @classmethod
    def of_today(cls, competition: Competition, timetable: Timetable) -> "Programme":
        now = timezone.now()
        return cls(competition, timetable, (now - DAY_OF_PLAY, now + DAY_OF_PLAY))

    @classmethod
    def coming_up(cls, competition: Competition, timetable: Timetable) -> "Programme":
        """Today's play, or else that of the next day that has any."""
        now = timezone.now()
        ahead = competition.fixtures.filter(starts_at__gte=now - DAY_OF_PLAY, event__status=Event.Status.SCHEDULED)
        first = ahead.exclude(court="").aggregate(first=Min("starts_at", default=now))["first"]
        return cls(competition, timetable, (now - DAY_OF_PLAY, max(first, now) + DAY_OF_PLAY))

    @cached_property
    def items(self) -> dict[Key, Item]:
        """In the order of the draw, without the fixtures that a withdrawal has settled."""
        found = {each.key: each for each in self._fixtures()}
        if not self.tournament.nodes:
            return found
        found |= {each.key: each for each in self._ties()}
        return {node: found[node] for node in self.tournament.nodes if node in found}

    def changed_to(self, items: Iterable[Item]) -> "Programme":
        """As it would be with these in place of their stored selves."""
        changed = Programme(self.competition, self.timetable)
        changed.tournament, changed.items = self.tournament, self.items | {each.key: each for each in items}
        return changed

    def in_order(self, items: Iterable[Item]) -> list[Item]:
        """By time and then by court. Those without a time come last."""
        places = {court: number for number, court in enumerate(self.timetable.courts)}
        return sorted(items, key=lambda each: (not each.starts_at, each.starts_at, places.get(each.court, len(places))))

    def _fixtures(self) -> Iterator[Item]:
        only: dict[str, Any] = {"starts_at__range": self.between} if self.between else {}
        games = read_games(self.competition, **only) if only else self.tournament.games
        rows = self.competition.fixtures.filter(**only).values_list("event", "pk", "court", "pinned", "moved_at")
        timings = {row[0]: row[1:] for row in rows}
        calls = {each.pk: each for each in self.calls if each.competition_id == self.competition.pk}
        people = Rosters({pk for game in games for pk in game.player_ids} if self.has_teams else ())
        for game in sorted(games, key=lambda game: game.round):
            if not self.tournament.is_forfeited(game):
                row, court, pinned, moved_at = timings[game.id]
                placing = game.starts_at, court, pinned, moved_at
                yield Item(game.node or game.id, game, row, people.of(game.player_ids), *placing, calls.get(game.id))

    def _ties(self) -> Iterator[Item]:
        nodes, matched = list(self.tournament.nodes), {game.node for game in self.tournament.games}
        for node, tie in self.tournament.knockout.bracket.ties.items():
            old = self.tournament.bookings.get(node) or Booking()
            is_wanted = not self.between or (old.starts_at and self.between[0] <= old.starts_at <= self.between[1])
            if tie.is_open and node not in matched and is_wanted:
                after = tuple({nodes[slot.source.number - 1]: None for slot in tie.slots if slot.pending})
                placing = old.starts_at, old.court, old.pinned, old.moved_at
                yield Item(node, None, old.pk, self.rosters.of(tie.entrants), *placing, after=after)

    @property
    def has_teams(self) -> bool:
        return bool(self.competition.ruleset.rates_teams)

    @cached_property
    def rosters(self) -> "Rosters":
        return Rosters(self.tournament.field if self.has_teams else ())

    def who_may_play(self) -> dict[Key, frozenset[int]]:
        """By item: those known to play, and anyone in several teams who could reach it with one of them."""
        teams = Counter(person for members in self.rosters.members.values() for person in members)
        shared = {person for person, count in teams.items() if count > 1}
        found: dict[Key, frozenset[int]] = {}
        for key, item in self.items.items():
            found[key] = item.people.union(*(found.get(each, frozenset()) & shared for each in item.after))
        return found

    @cached_property
    def calls(self) -> list[Call]:
        """The recent ones, of every competition."""
        recent = Call.objects.filter(called_at__gt=self.now - DAY_OF_PLAY)
        return list(recent.select_related("competition", "event"))

    @cached_property
    def hours(self) -> dict[str, list[Hours]]:
        """By each court's key."""
        return {
            self.key_of(court): joined(each for each in self.timetable.hours if court in (each.courts or [court]))
            for court in self.timetable.courts
        }

    def court_time_of(self, item: Item) -> CourtTime:
        """As it is planned. The item must have a start."""
        assert item.starts_at
        start, end = item.starts_at, item.starts_at + self.timetable.length
        return CourtTime(item.key, self.key_of(item.court), item.people, start, end, item.pinned, item.after)

    @cached_property
    def real_court_times(self) -> list[tuple[Call, CourtTime]]:
        """For the recent calls of every competition. A match that is still on is taken to run its length, or to now."""
        people = Rosters({pk for each in self.calls for pk in each.event.player_ids})
        found = []
        for call in self.calls:
            if call.ended_at or call.competition.is_open:
                end = call.ended_at or max(self.now, call.called_at + self._length_in(call.competition_id))
                court = court_key(call.court, call.competition)
                found.append((call, CourtTime(None, court, people.of(call.event.player_ids), call.called_at, end)))
        return found

    def elsewhere(self, since: datetime, until: datetime | None = None) -> list[CourtTime]:
        """The matches that other competitions have planned, and have not called."""
        others = Competition.objects.filter(status=Competition.Status.OPEN).exclude(pk=self.competition.pk)
        wanted = Q(competition__in=others, starts_at__gt=since - timedelta(days=1))
        wanted &= Q(starts_at__lt=until) if until else Q()
        called = {each.pk for each in self.calls if not each.ended_at}
        fixtures = Fixture.objects.filter(wanted, event__status=Event.Status.SCHEDULED)
        rows = [
            (competition, start, court, players_of(sides))
            for pk, competition, start, court, sides in fixtures.values_list(
                "event", "competition", "starts_at", "court", "event__sides"
            )
            if start and pk not in called and (court or not is_whole_day(timezone.localtime(start)))
        ]
        bookings = Booking.objects.filter(wanted).exclude(court="").values_list("competition", "starts_at", "court")
        rows += [(competition, start, court, []) for competition, start, court in bookings if start]
        owners, people = Competition.objects.in_bulk({row[0] for row in rows}), Rosters({p for r in rows for p in r[3]})
        keys = {(pk, court): court_key(court, owners[pk]) for pk, court in {(row[0], row[2]) for row in rows}}
        return [
            CourtTime(None, keys[pk, court], people.of(players), start, start + self._length_in(pk))
            for pk, start, court, players in rows
        ]

    def _length_in(self, competition: int) -> timedelta:
        return self._lengths.get(competition, USUAL_LENGTH)

    @cached_property
    def _lengths(self) -> dict[int, timedelta]:
        rows = Timetable.objects.filter(competition__status=Competition.Status.OPEN)
        return {pk: timedelta(minutes=minutes) for pk, minutes in rows.values_list("competition", "match_minutes")}

    @cached_property
    def waiting(self) -> list[Item]:
        """Those that have a time and a court."""
        return [each for each in self.items.values() if each.is_waiting and each.is_placed]

    def clashes(self) -> list[Clash]:
        court_times = list(map(self.court_time_of, self.waiting))
        if not court_times:
            return []
        since, until = (
            min(each.start for each in court_times),
            max(each.end for each in court_times) + self.timetable.rest,
        )
        return find_clashes([*court_times, *self.elsewhere(since, until)], self.hours, self.timetable.rest)

    def due(self) -> list[tuple[Item, str]]:
        """The matches to call now, each with its court."""
        today = timezone.localdate(self.now)
        ready = [
            Waiting(court_time, each.moved_at or court_time.start)
            for each in self.waiting
            if each.game and ((court_time := self.court_time_of(each)).start <= self.now or day_of(each) == today)
        ]
        if not ready:
            return []
        booked = self.elsewhere(self.now, self.now + self.timetable.length + self.timetable.rest)
        courts_now = CourtsNow(
            self.now,
            self.hours,
            self.timetable.rest,
            playing=[court_time for call, court_time in self.real_court_times if not call.ended_at],
            finished=[court_time for call, court_time in self.real_court_times if call.ended_at],
            booked=booked + [self.court_time_of(each) for each in self.waiting if each.pinned],
        )
        names = {self.key_of(court): court for court in self.timetable.courts}
        return [(self.items[key], names[court]) for key, court in calls_due(courts_now, ready)]

    def minutes_late(self) -> int:
        """How long the most overdue of today's matches has waited."""
        starts = [each.starts_at for each in self.waiting if each.starts_at]
        first = min((each for each in starts if each > self.now - DAY_OF_PLAY), default=self.now)
        return max(0, (self.now - first) // timedelta(minutes=1))

    def line_of(self, item: Item) -> Line:
        players, node = self.tournament.players, self.tournament.nodes.get(str(item.key))
        if item.game:
            home, away = (" + ".join(players[pk].name for pk in side.players) for side in item.game.sides)
        else:
            slots = self.tournament.knockout.bracket.ties[str(item.key)].slots
            home, away = (players[slot.entrant].name if slot.entrant else source_of(slot) for slot in slots)
        if node:
            title = " · ".join([round_title(node, self.tournament), _("No. %(number)s") % {"number": node.number}])
        else:
            title = round_name(item.game.round if item.game else 0)
        score = write_line(item.game.sides, self.competition.ruleset.scoring) if item.game and item.is_played else ""
        return Line(item, home, away, title, court_in_words(item.court, self.competition), score)

    def by_court(self, items: Iterable[Item]) -> list[Court]:
        """Those that have a time and a court, soonest first."""
        lines: dict[str, list[Line]] = {court: [] for court in self.timetable.courts}
        for item in sorted((each for each in items if each.is_placed), key=order_of_play):
            lines.setdefault(item.court, []).append(self.line_of(item))
        return [Court(court_in_words(court, self.competition), each) for court, each in lines.items()]

    def in_words(self, clash: Clash) -> str:
        words = {
            Cause.COURT: _("It shares its court with %(other)s."),
            Cause.PLAYER: _("Someone in it also plays in %(other)s at that time."),
            Cause.REST: _("It leaves too little rest, because of %(other)s."),
            Cause.ORDER: _("It is out of order with %(other)s."),
            Cause.HOURS: _("It is outside its court's hours."),
        }
        other = self.line_of(self.items[clash.other]).pairing if clash.other else _("a match of another competition")
        return words[clash.cause] % {"other": other}


class Rosters:
    """Looks up the members of whichever of these are teams."""

    def __init__(self, players: Collection[int]) -> None:
        self.members: defaultdict[int, list[int]] = defaultdict(list)
        for batch in batches(list(players)):
            rows = Player.members.through.objects.filter(from_player__in=batch)
            for team, member in rows.values_list("from_player", "to_player"):
                self.members[team].append(member)

    def of(self, players: Collection[int]) -> frozenset[int]:
        return frozenset(players).union(*(self.members.get(pk, ()) for pk in players if self.members))


def day_of(item: Item) -> date | None:
    return timezone.localdate(item.starts_at) if item.starts_at else None


def order_of_play(item: Item) -> tuple[bool, bool, datetime | None]:
    """For items that have a start. What has been played or called comes first, even if it was brought forward."""
    return item.is_waiting, item.is_on_court, item.starts_at


def by_day(items: Iterable[Item]) -> dict[date, list[Item]]:
    days: defaultdict[date, list[Item]] = defaultdict(list)
    for item in items:
        if item.is_placed and (day := day_of(item)):
            days[day].append(item)
    return dict(sorted(days.items()))


def day_to_show(days: dict[date, list[Item]], wanted: str | None) -> date | None:
    """The one that was asked for, or else the first from today with something to play, or else the last."""
    today = timezone.localdate()
    ahead = (day for day, items in days.items() if day >= today and not all(each.is_played for each in items))
    return next((day for day in days if day.isoformat() == wanted), None) or next(ahead, max(days, default=None))
