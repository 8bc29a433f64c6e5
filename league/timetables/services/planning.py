"""Making a timetable. It is worked out the same way for its preview as for saving."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.models import Competition
from league.core.queries.courts import court_key
from league.core.rules.names import clean_name
from league.core.services import audit
from league.core.services.locks import locked, require_unfinished
from league.core.services.validation import check_in_season
from league.infra.batches import without_collecting
from league.infra.text import hashed
from league.timetables.models import Timetable
from league.timetables.queries import DAY_OF_PLAY, Item, Programme
from league.timetables.rules.match_day import CourtTime, Hours, Key
from league.timetables.rules.planner import NEVER, Job, Plan, Problem, Span, advise, free_spans, make_plan
from league.timetables.services.changes import lock_courts, place
from league.tournaments.services.rulings import require_tournament
from ratings.errors import Outdated, Refused

MINUTE = timedelta(minutes=1)
MOST_COURTS, MOST_HOURS, MOST_MINUTES, LONGEST_NAME = 512, 100, 24 * 60, 30


class Proposal(NamedTuple):
    programme: Programme
    placed: list[Item]
    """With their new times and courts."""

    @property
    def digest(self) -> str:
        return hashed(repr([(each.key, each.starts_at, each.court) for each in self.placed]))


def new_timetable(
    competition: Competition, courts: Sequence[str], hours: Sequence[Hours], match_minutes: int, rest_minutes: int
) -> Timetable:
    """Check what an organiser asks for, and return it unsaved."""
    if not (0 < len(courts) <= MOST_COURTS and 0 < len(hours) <= MOST_HOURS):
        message = _("A timetable has from 1 to %(courts)s courts, and from 1 to %(hours)s sets of hours.")
        raise Refused(message % {"courts": MOST_COURTS, "hours": MOST_HOURS})
    if not (0 < match_minutes <= MOST_MINUTES and 0 <= rest_minutes <= MOST_MINUTES):
        raise Refused(_("A match takes at least a minute, and neither it nor a rest can be longer than a day."))
    names = [clean_name(each, LONGEST_NAME) for each in courts]
    known = {court_key(each, competition): each for each in names}
    if len(known) < len(names):
        [(twice, _count)] = Counter(court_key(each, competition) for each in names).most_common(1)
        raise Refused(_("“%(name)s” is in the list of courts twice.") % {"name": known[twice]})
    cleaned = []
    for opens, closes, only in hours:
        if not all(1000 <= each.year <= 2999 for each in (opens, closes or opens)):
            raise Refused(_("Check the year of the hours."))
        if closes and closes <= opens:
            raise Refused(_("The hours from %(time)s end before they begin.") % {"time": in_words(opens)})
        if unknown := [each for each in only if court_key(each, competition) not in known]:
            raise Refused(_("“%(name)s” has hours, but is not in the list of courts.") % {"name": unknown[0]})
        only = tuple(known[court_key(each, competition)] for each in only)
        cleaned.append(Hours(opens.astimezone(UTC), closes and closes.astimezone(UTC), only))
    cleaned.sort(key=lambda each: each.opens)
    return Timetable(
        competition=competition, courts=names, hours=cleaned, match_minutes=match_minutes, rest_minutes=rest_minutes
    )


@without_collecting()
def propose_timetable(competition: Competition, timetable: Timetable, start: datetime) -> Proposal:
    """Place whatever is not pinned, on court or played, from `start` on. It saves nothing."""
    require_tournament(competition)
    require_unfinished(competition)
    check_in_season(competition, start)
    programme = Programme(competition, timetable)
    if all(each.is_played for each in programme.items.values()):
        raise Refused(_("There are no fixtures to place. Publish the draw, or its next round, first."))
    planner = _Planner(programme, start.astimezone(UTC))
    plan = make_plan(planner.problem)
    if not plan.solves(planner.problem):
        raise Refused(planner.why_not(plan))
    placed = [
        item._replace(
            starts_at=planner.time_of(slot.start), court=timetable.courts[slot.court], pinned=False, call=None
        )
        for item, slot in zip(planner.movable, plan.slots, strict=True)
    ]
    last = planner.time_of(max((slot.start for slot in plan.slots), default=0))
    if competition.ends_on and timezone.localdate(last) > competition.ends_on:
        message = _(
            "Play would go on until %(time)s, after the season's last day. Move that day, or add courts or hours."
        )
        raise Refused(message % {"time": in_words(planner.time_of(plan.end))})
    return Proposal(programme, placed)


def make_timetable(
    competition: Competition, timetable: Timetable, start: datetime, actor: audit.Actor, seen: str | None = None
) -> None:
    """If the digest of a preview was `seen`, only that very timetable is saved."""
    with locked(competition) as competition:
        lock_courts()
        proposal = propose_timetable(competition, timetable, start)
        if seen not in (None, proposal.digest):
            raise Outdated(_("Nothing has been saved, because the timetable differs from the one you saw. Here it is."))
        timetable.save()
        place(proposal.programme, proposal.placed)
        audit.log(actor, "timetable.made", competition, after={"fixtures": len(proposal.placed)})


def in_words(moment: datetime) -> str:
    return date_format(timezone.localtime(moment), "D j M, H:i")


class _Planner:
    """Turns a programme into the rules' problem, whose times are minutes from `start`."""

    def __init__(self, programme: Programme, start: datetime) -> None:
        self.programme, self.timetable, self.start = programme, programme.timetable, start
        self.people, self.nodes = programme.who_may_play(), list(programme.tournament.nodes)
        self.movable = [each for each in programme.items.values() if not self._court_times(each)]
        moving = {each.match for each in self.movable if each.is_on_court}
        real = {call.pk: court_time for call, court_time in programme.real_court_times if call.pk not in moving}
        self.fixed: dict[Key, CourtTime] = {}
        for key, item in programme.items.items():
            if item.is_placed and self._court_times(item):
                planned = programme.court_time_of(item)._replace(people=self.people[key])
                self.fixed[key] = real.pop(item.match or 0, planned)
        self.problem = self._problem([*self.fixed.values(), *real.values(), *programme.elsewhere(start)])

    def _court_times(self, item: Item) -> bool:
        """A match on court is released if the timetable moves to another day, or does without its court."""
        is_today = abs(self.start - self.programme.now) < DAY_OF_PLAY
        is_on = item.is_on_court and is_today and self.programme.key_of(item.court) in self.programme.hours
        return item.is_played or is_on or (item.pinned and item.is_placed)

    def time_of(self, minute: int) -> datetime:
        return self.start + minute * MINUTE

    def _span(self, court_time: CourtTime) -> Span:
        return (court_time.start - self.start) // MINUTE, -((self.start - court_time.end) // MINUTE)

    def _open(self, hours: Hours) -> Span:
        return -((self.start - hours.opens) // MINUTE), (hours.closes - self.start) // MINUTE if hours.closes else NEVER

    def _problem(self, court_times: Iterable[CourtTime]) -> Problem:
        taken: defaultdict[str, list[Span]] = defaultdict(list)
        busy: defaultdict[int, list[Span]] = defaultdict(list)
        everyone = {person for each in self.movable for person in self.people[each.key]}
        for court_time in court_times:
            if (span := self._span(court_time))[1] + self.timetable.rest_minutes > 0:
                taken[court_time.court].append(span)
                for person in court_time.people & everyone:
                    busy[person].append(span)
        courts = [free_spans(map(self._open, hours), taken[key]) for key, hours in self.programme.hours.items()]
        return Problem(self._jobs(), courts, self.timetable.match_minutes, self.timetable.rest_minutes, dict(busy))

    def _jobs(self) -> list[Job]:
        length, rest = self.timetable.match_minutes, self.timetable.rest_minutes
        index = {each.key: number for number, each in enumerate(self.movable)}
        latest: dict[Key, int] = {}
        for key, court_time in self.fixed.items():
            for earlier in self.programme.items[key].after:
                latest[earlier] = min(latest.get(earlier, NEVER), self._span(court_time)[0] - rest - length)
        jobs = []
        for key in index:
            feeders = self._feeders(key)
            after = tuple(index[each] for each in feeders if each in index)
            earliest = max([0, *(self._ends(each) + rest for each in feeders if each in self.fixed)])
            jobs.append(Job(self.people[key], after, earliest, latest.get(key, NEVER)))
        return jobs

    def _feeders(self, key: Key) -> list[str]:
        """With those that have been played, unlike an item's `after`."""
        node = self.programme.tournament.nodes.get(str(key))
        return [self.nodes[source.number - 1] for source in node.sources if source.kind != "seed"] if node else []

    def _ends(self, key: Key) -> int:
        """A tie that was played days before its time holds up nothing."""
        ends = self._span(self.fixed[key])[1]
        return -NEVER if self.programme.items[key].is_played and ends > MOST_MINUTES else ends

    def why_not(self, plan: Plan) -> str:
        if plan.late:
            feeder = self.movable[plan.late[0]].key
            pinned = min((key for key in self.fixed if feeder in self.programme.items[key].after), key=self._ends)
            message = _("%(match)s is pinned too early for the ties that lead to it. Unpin it, or move it later.")
            return message % {"match": self.programme.line_of(self.programme.items[pinned]).pairing}
        if not any(self.problem.courts):
            return _("No court is open and free after %(time)s. Add hours or courts.") % {"time": in_words(self.start)}
        advice = advise(self.problem)
        ways = [_("keep the last courts open until %(time)s") % {"time": in_words(self.time_of(plan.end))}]
        if count := advice.more_courts:
            ways.append(ngettext("add %(count)s court", "add %(count)s courts", count) % {"count": count})
        if advice.length is not None:
            ways.append(_("shorten matches to %(count)s minutes") % {"count": advice.length})
        if advice.rest is not None:
            ways.append(_("shorten the rest to %(count)s minutes") % {"count": advice.rest})
        message = _("The matches do not fit in the courts' hours. To make room, %(ways)s.")
        return message % {"ways": _(", or ").join(ways)}
