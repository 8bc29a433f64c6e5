"""Giving every match a court and a start, so that play ends early. Times are whole minutes.

Matches are placed one by one, each as early as it can go, so a timetable follows from their order. The order of the
draw is tried first. Others are tried until one ends close to a bound that none can beat, or the effort is spent.
"""

from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import merge
from itertools import islice
from math import ceil
from random import Random
from typing import NamedTuple

NEVER = 10**10
CLOSE_ENOUGH = 1.02
EFFORT = 60_000
"""How many placings a search may try. It is not a time, so that a preview and its saving give the same timetable."""
LOOK_AHEADS = (1, 8, 40)
MOST_TO_ADVISE_ON = 1000

Span = tuple[int, int]
"""From when, and until when."""


class Job(NamedTuple):
    """A match to be placed."""

    people: frozenset[int]
    after: tuple[int, ...] = ()
    """The earlier jobs that decide who plays in it."""
    earliest: int = 0
    latest: int = NEVER
    """Its last possible start, if it leads to a match that cannot move."""


class Slot(NamedTuple):
    start: int
    court: int


@dataclass(frozen=True)
class Problem:
    jobs: Sequence[Job]
    """In the order of the draw."""
    courts: Sequence[Sequence[Span]]
    """When each is free, in order."""
    length: int
    rest: int
    busy: Mapping[int, Sequence[Span]] = field(default_factory=dict)
    """By person, the matches that they play besides these."""

    @cached_property
    def closing(self) -> int:
        return max((spans[-1][1] for spans in self.courts if spans), default=0)

    @cached_property
    def overtime(self) -> list[list[Span]]:
        """The courts, if the last to close stayed open. Every order then has an end, which shows how near it came."""
        courts = [[(a, NEVER if b == self.closing else b) for a, b in spans] for spans in self.courts]
        usable = [[(a, b) for a, b in spans if b - a >= self.length] for spans in courts]
        return usable if any(usable) else [[(0, NEVER)] for _court in courts]

    @cached_property
    def tails(self) -> list[int]:
        """For each job, the longest run of jobs that must follow it."""
        tails = [0] * len(self.jobs)
        for index in reversed(range(len(self.jobs))):
            for earlier in self.jobs[index].after:
                tails[earlier] = max(tails[earlier], tails[index] + 1)
        return tails

    @cached_property
    def deadlines(self) -> list[int]:
        """For each job, the last start that leaves time for those that follow it."""
        latest = [job.latest for job in self.jobs]
        for index in reversed(range(len(self.jobs))):
            for earlier in self.jobs[index].after if latest[index] < NEVER else ():
                latest[earlier] = min(latest[earlier], latest[index] - self.length - self.rest)
        return latest


class Plan(NamedTuple):
    slots: list[Slot]
    end: int
    late: list[int]
    """The jobs that start after their `latest`."""

    @property
    def cost(self) -> tuple[int, int, int]:
        """Of two that end together, the one with fewer matches near the end is nearer to ending sooner."""
        return len(self.late), self.end, sum(slot.start**2 for slot in self.slots)

    def solves(self, problem: Problem) -> bool:
        return not self.late and self.end <= problem.closing


class Advice(NamedTuple):
    """Changes that would each make room for every match. `None` is a limit that cannot do it alone."""

    more_courts: int | None = None
    length: int | None = None
    rest: int | None = None


def free_spans(hours: Iterable[Span], taken: Iterable[Span]) -> list[Span]:
    """What is left of a court's hours from minute 0 on. Hours that touch or overlap are joined."""
    steps = [(at, step, 0) for a, b in hours for at, step in ((max(a, 0), 1), (max(b, 0), -1))]
    steps += [(at, 0, step) for a, b in taken for at, step in ((a, 1), (b, -1))]
    spans: list[Span] = []
    since = opened = booked = 0
    for at, opens, books in sorted(steps):
        if opened > 0 and not booked and at > since:
            spans.append((spans.pop()[0] if spans and spans[-1][1] == since else since, at))
        since, opened, booked = at, opened + opens, booked + books
    return spans


def make_plan(problem: Problem, effort: int = EFFORT) -> Plan:
    """The best plan found. Ask whether it `solves` the problem: it may run past closing time."""
    count, bound, random = len(problem.jobs), lower_bound(problem), Random(0)

    def is_good(plan: Plan) -> bool:
        return not plan.late and plan.end <= bound * CLOSE_ENOUGH and (plan.solves(problem) or bound > problem.closing)

    urgent = sorted(range(count), key=lambda index: (problem.deadlines[index], -problem.tails[index]))
    best = _place(problem, urgent)
    for ahead in LOOK_AHEADS[1:]:
        if is_good(best) or count * ahead > 2 * effort:
            break
        best = min(best, _place(problem, urgent, ahead), key=lambda plan: plan.cost)
    current, cost = best, best.cost
    for _attempt in range(effort // max(count, 1) if count > 1 else 0):
        if is_good(best):
            break
        tried = _place(problem, _shaken(problem, current, random))
        # Taking a slightly worse order now and then gets the search out of a dead end.
        if (tried_cost := tried.cost) <= cost or (tried_cost[:2] <= cost[:2] and random.random() < 0.3):
            current, cost = tried, tried_cost
            best = current if cost < best.cost else best
    return best


def lower_bound(problem: Problem) -> int:
    """No plan ends before this."""
    jobs, length, turn = problem.jobs, problem.length, problem.length + problem.rest
    starts = list(islice(merge(*(_starts(spans, length) for spans in problem.overtime)), len(jobs)))
    # The courts can take only so many at once, and the last of those still has its run of matches to follow.
    tails = sorted(problem.tails, reverse=True)
    bounds = [start + tail * turn + length for start, tail in zip(starts, tails, strict=True)]
    matches = Counter(person for job in jobs for person in job.people)
    runs = [max(matches.values(), default=0)]
    for people, sizes in _circles(jobs):
        runs.append(ceil(len(sizes) / (people // min(sizes))))
    return max([*bounds, starts[0] + max(runs) * turn - problem.rest]) if jobs else 0


def advise(problem: Problem) -> Advice:
    """For a problem that has no solution: the least change to each limit that gives it one."""
    if len(problem.jobs) > MOST_TO_ADVISE_ON:
        return Advice()
    longest = max(problem.courts, key=lambda spans: sum(b - a for a, b in spans))

    def least(most: int, changed: Callable[[int], Problem]) -> int | None:
        def works(change: int) -> bool:
            return make_plan(easier := changed(change), 0).solves(easier)

        return bisect_left(range(most), True, 1, key=works) if most > 0 and works(most) else None

    courts = least(len(problem.jobs), lambda more: replace(problem, courts=[*problem.courts, *[longest] * more]))
    shorter = least(problem.length // 2, lambda less: replace(problem, length=problem.length - less))
    sooner = least(problem.rest, lambda less: replace(problem, rest=problem.rest - less))
    return Advice(courts, shorter and problem.length - shorter, sooner and problem.rest - sooner)


class _Courts:
    """Hands out the courts' time, from the front."""

    def __init__(self, problem: Problem) -> None:
        self.spans, self.length = problem.overtime, problem.length
        # Each court's next start, soonest first. Its number is negated, so that a search from the end meets 0 first.
        self.free = sorted((self.fit(court, 0), -court) for court in range(len(self.spans)))

    def fit(self, court: int, time: int) -> int:
        for opens, closes in self.spans[court]:
            if time + self.length <= closes:
                return time if time > opens else opens
        return NEVER

    def find(self, time: int) -> tuple[int, int]:
        """The first start from `time` on, and a position in `free`. It is of the court that would stand idle least."""
        free = self.free
        if time < free[0][0]:
            time = free[0][0]
        later = bisect_right(free, (time, 1))
        best = (free[later][0], later) if later < len(free) else (NEVER, 0)
        for position in range(later - 1, -1, -1):
            start = self.fit(-free[position][1], time)
            if start == time:
                return start, position
            if start <= best[0]:
                best = start, position
        return best

    def take(self, start: int, position: int) -> Slot:
        court = -self.free.pop(position)[1]
        insort(self.free, (self.fit(court, start + self.length), -court))
        return Slot(start, court)


def _place(problem: Problem, order: Sequence[int], ahead: int = 1) -> Plan:
    """Of the next `ahead` jobs in the order, place the one that can start first, and so on."""
    jobs, turn, courts = problem.jobs, problem.length + problem.rest, _Courts(problem)
    slots = [Slot(NEVER, 0)] * len(jobs)
    rested: defaultdict[int, int] = defaultdict(int)
    waiting = list(reversed(order))
    while waiting:
        best = NEVER + 1, 0, 0
        for place in range(len(waiting) - 1, max(len(waiting) - ahead, 0) - 1, -1):
            people, after, time, _latest = jobs[waiting[place]]
            for person in people:
                if rested[person] > time:
                    time = rested[person]
            for earlier in after:
                time = max(time, slots[earlier].start + turn)
            if time >= best[0]:
                continue
            start, position = _find_when_clear(problem, courts, people, time) if problem.busy else courts.find(time)
            if start < best[0]:
                best = start, position, place
            if start == courts.free[0][0]:
                break
        index = waiting.pop(best[2])
        slots[index] = courts.take(best[0], best[1])
        for person in jobs[index].people:
            rested[person] = best[0] + turn
    late = [index for index, job in enumerate(jobs) if slots[index].start > job.latest]
    return Plan(slots, max(slots).start + problem.length if slots else 0, late)


def _find_when_clear(problem: Problem, courts: _Courts, people: Iterable[int], time: int) -> tuple[int, int]:
    """Find a court at a time that is not too close to another match of one of these people."""
    others = [span for person in people for span in problem.busy.get(person, ())]
    while True:
        start, position = courts.find(time)
        end = start + problem.length + problem.rest
        time = max((ends + problem.rest for begins, ends in others if begins < end), default=start)
        if time <= start:
            return start, position


def _shaken(problem: Problem, plan: Plan, random: Random) -> list[int]:
    """The plan's order with a few matches moved, each still after those that it follows from."""
    keys = [slot.start + random.random() for slot in plan.slots]
    for _move in range(random.choice((1, 1, 2))):
        one, other = random.randrange(len(keys)), random.randrange(len(keys))
        if random.random() < 0.5:
            keys[one], keys[other] = keys[other], keys[one]
        else:
            keys[one] = keys[other] - 1
    for index, job in enumerate(problem.jobs):
        for earlier in job.after:
            keys[index] = max(keys[index], keys[earlier])
    return sorted(range(len(keys)), key=keys.__getitem__)


def _starts(spans: Sequence[Span], length: int) -> Iterator[int]:
    for opens, closes in spans:
        yield from range(opens, closes - length + 1, length)


def _circles(jobs: Sequence[Job]) -> Iterator[tuple[int, list[int]]]:
    """For each set of people who play only one another: how many they are, and how many play in each match."""
    circle_of: dict[Hashable, set[int]] = {}
    for job in jobs:
        first, *others = [circle_of.setdefault(person, {person}) for person in job.people] or [set()]
        for other in others:
            if other is not first:
                first |= other
                circle_of.update(dict.fromkeys(other, first))
    sizes: defaultdict[int, list[int]] = defaultdict(list)
    for job in jobs:
        if job.people:
            sizes[id(circle_of[min(job.people)])].append(len(job.people))
    for key, circle in {id(circle): circle for circle in circle_of.values()}.items():
        yield len(circle), sizes[key]
