"""Problems for the planner in the shapes of real formats, and an exact solver for small ones."""

from functools import cache

from league.timetables.rules.planner import NEVER, Job, Problem
from league.tournaments.rules.formats import KnockoutSettings
from league.tournaments.rules.formats.bracket_shape import build_nodes
from league.tournaments.rules.formats.round_robin import schedule_group


def groups(*sizes, legs=1):
    drawn = [schedule_group(range(100 * group, 100 * group + size), legs) for group, size in enumerate(sizes)]
    found = [(number, pair) for rounds in drawn for number, each in enumerate(rounds) for pair in each.pairings]
    return [Job(frozenset(pair)) for _number, pair in sorted(found, key=lambda each: each[0])]


def knockout(size, **settings):
    return [
        Job(
            frozenset(number for kind, number in node.sources if kind == "seed"),
            tuple(number - 1 for kind, number in node.sources if kind != "seed"),
        )
        for node in build_nodes(size, KnockoutSettings(**settings))
    ]


def rounds_of(size, count, per_match, random):
    """Swiss rounds, or with four to a match a club night's."""
    orders = [random.sample(range(size), size) for _round in range(count)]
    places = range(0, size - per_match + 1, per_match)
    return [Job(frozenset(order[first : first + per_match])) for order in orders for first in places]


def all_day(jobs, courts, length, rest):
    return Problem(jobs, [[(0, NEVER)]] * courts, length, rest)


def can_end_by(problem, end):
    """Try every order of play. The courts must be open all day."""
    jobs, length, turn = problem.jobs, problem.length, problem.length + problem.rest
    everyone = range(len(jobs))
    ties = [
        [j for j in everyone if j != i and (jobs[i].people & jobs[j].people or i in jobs[j].after)] for i in everyone
    ]

    @cache
    def search(ready, free):
        left = [i for i in everyone if ready[i] is not None]
        if sum((end - each) // length for each in free if each < end) < len(left):
            return False
        if any(ready[i] + problem.tails[i] * turn + length > end for i in left):
            return False
        for i in left:
            if all(ready[j] is None for j in jobs[i].after):
                start = ready[i]
                courts = sorted([*(max(each, start) for each in free[1:]), start + length])
                then = [None] * len(jobs)
                for j in left:
                    if j != i:
                        then[j] = max(ready[j], courts[0], start + turn * (j in ties[i]))
                if search(tuple(then), tuple(courts)):
                    return True
        return not left

    return search((0,) * len(jobs), (0,) * len(problem.courts))
