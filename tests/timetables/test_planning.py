from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from league.timetables.rules.planner import NEVER, Job, Problem, advise, free_spans, lower_bound, make_plan
from tests.timetables.shapes import all_day, can_end_by, groups, knockout, rounds_of

PACES = [(30, 0), (30, 10), (30, 30), (20, 45)]


def assert_obeys(problem, plan):
    length, turn = problem.length, problem.length + problem.rest
    placed = list(zip(problem.jobs, plan.slots, strict=True))
    assert plan.end == max(slot.start for slot in plan.slots) + length >= lower_bound(problem)
    for job, (start, court) in placed:
        assert any(opens <= start <= closes - length for opens, closes in problem.courts[court])
        assert job.earliest <= start <= job.latest
        assert all(plan.slots[earlier].start + turn <= start for earlier in job.after)
        for begins, ends in (span for person in job.people for span in problem.busy.get(person, ())):
            assert start + turn <= begins or ends + problem.rest <= start
    for (one, here), (other, there) in combinations(placed, 2):
        gap = abs(here.start - there.start)
        assert gap >= (turn if one.people & other.people else length if here.court == there.court else 0)


def any_jobs(random):
    size = random.randint(4, 14)
    return random.choice(
        [
            groups(size // 2, legs=2),
            groups(size // 2, size // 2 + 1),
            knockout(size, third_place=True),
            knockout(size, elimination="double"),
            rounds_of(size, 3, 2, random),
            rounds_of(size, 4, 4, random),
        ]
    )


def test_a_plan_obeys_every_rule_whatever_the_hours_and_other_matches():
    random, solved = Random(1), 0
    for _case in range(200):

        def spans(count, longest):
            return sorted((at := random.randrange(-60, 900), at + random.randint(1, longest)) for _ in range(count))

        courts = [free_spans(spans(3, 900), spans(2, 60)) for _court in range(random.randint(1, 5))]
        busy = {person: spans(2, 60) for person in random.sample(range(8), 3)}
        problem = Problem(any_jobs(random), courts, *random.choice(PACES), busy)
        if (plan := make_plan(problem, 400)).solves(problem):
            assert_obeys(problem, plan)
            solved += 1
    assert 100 < solved < 200


SMALL = {
    "round robin": groups(4),
    "odd round robin": groups(5),
    "groups": groups(3, 4),
    "Swiss": rounds_of(6, 3, 2, Random(1)),
    "club night": rounds_of(10, 4, 4, Random(1)),
    "knockout": knockout(10, third_place=True),
    "double elimination": knockout(6, elimination="double"),
}


@pytest.mark.parametrize("name", SMALL)
def test_no_order_of_a_small_field_ends_a_tenth_sooner(name):
    for courts in (1, 2, 3):
        for pace in PACES:
            problem = all_day(SMALL[name], courts, *pace)
            plan = make_plan(problem, 2000)
            assert_obeys(problem, plan)
            assert not can_end_by(problem, (plan.end * 10 - 1) // 11), (courts, pace)


def test_the_exact_solver_finds_the_true_end():
    # Four players on one court: only the two matches of a round can follow each other without a rest.
    problem = all_day(groups(4), 1, 30, 10)
    assert (can_end_by(problem, 199), can_end_by(problem, 200)) == (False, True)


LARGE = {
    "round robin": groups(41),
    "groups": groups(*[8] * 16),
    "Swiss round": rounds_of(128, 1, 2, Random(1)),
    "club night": rounds_of(128, 1, 4, Random(1)),
    "knockout": knockout(100, third_place=True),
    "double elimination": knockout(128, elimination="double"),
}


@pytest.mark.parametrize("name", LARGE)
def test_a_large_field_ends_within_a_tenth_of_a_bound_that_nothing_can_beat(name):
    for courts in (1, 4, 8, 64):
        for pace in PACES:
            problem = all_day(LARGE[name], courts, *pace)
            assert make_plan(problem, 2000).end <= 1.1 * lower_bound(problem), (courts, pace)


def test_ties_that_lead_to_a_pinned_one_go_first():
    jobs = [Job(frozenset({1, 2})), Job(frozenset({3, 4})), Job(frozenset({5, 6}), latest=0)]
    problem = all_day(jobs, 1, 30, 10)
    assert_obeys(problem, make_plan(problem))
    assert make_plan(replace(problem, jobs=[jobs[0]._replace(latest=10), *jobs[1:]])).late


def test_each_piece_of_advice_makes_room():
    problem = Problem(groups(6), [[(0, 240)]] * 2, 30, 20)
    assert not make_plan(problem, 500).solves(problem)
    courts, length, rest = advise(problem)
    assert courts == 1
    for easier in (
        replace(problem, courts=[[(0, 240)]] * 3),
        replace(problem, length=length),
        replace(problem, rest=rest),
    ):
        assert make_plan(easier).solves(easier)


def test_free_spans_join_hours_and_leave_out_bookings():
    hours, taken = [(-30, 60), (60, 120), (100, 150), (300, NEVER)], [(20, 40), (30, 50), (290, 310)]
    assert free_spans(hours, taken) == [(0, 20), (50, 150), (310, NEVER)]
