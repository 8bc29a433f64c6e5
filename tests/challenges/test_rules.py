from copy import deepcopy
from datetime import timedelta
from random import Random

import pytest

from league.challenges.rules import ChallengeSettings, Ladder, Notice, Result, holiday_left
from tests.support.factories import day


def started(count=6, **settings):
    return Ladder(ChallengeSettings(**settings)).follow(Notice(day(0), "start", each) for each in range(1, count + 1))


def win(winner, loser, when=1):
    return Result(day(when), when, (winner, loser), (1, 2))


@pytest.mark.parametrize(
    ("move", "happenings", "expected"),
    [
        ("insert", [win(5, 2)], [1, 5, 2, 3, 4, 6]),
        ("swap", [win(5, 2)], [1, 5, 3, 4, 2, 6]),
        ("insert", [win(2, 5)], [1, 2, 3, 4, 5, 6]),
        ("insert", [Result(day(1), 1, (5, 2), (1, 1)), Result(day(1), 2, (5, 2), (2, 2))], [1, 2, 3, 4, 5, 6]),
        ("insert", [Result(day(1), 1, (8, 7), (1, 1)), win(9, 6, 2)], [1, 2, 3, 4, 5, 9, 6, 8, 7]),
        ("insert", [Notice(day(0), "holiday", 3, until=day(2)), win(5, 2)], [1, 5, 3, 2, 4, 6]),
        ("insert", [Notice(day(0), "holiday", 3, until=day(2)), win(5, 2, 3)], [1, 5, 2, 3, 4, 6]),
        ("insert", [Notice(day(1), "leave", 2), Notice(day(2), "join", 2)], [1, 3, 4, 5, 6, 2]),
        ("insert", [Notice(day(1), "place", 1, 99), Notice(day(1), "place", 7, 1)], [2, 3, 4, 5, 6, 1]),
    ],
)
def test_examples(move, happenings, expected):
    assert started(move=move).follow(happenings).order == expected


def test_only_free_players_within_reach_can_be_challenged():
    ladder = started().follow([Notice(day(0), "holiday", 3, until=day(2))])
    assert ladder.opponents_for(5, [], day(2)) == [2, 3, 4]
    assert ladder.opponents_for(5, [4, 6], day(1)) == [2]
    assert [ladder.opponents_for(each, [4], day(1)) for each in (1, 3, 4, 99)] == [[]] * 4


def happenings(random):
    for number in range(1, 80):
        one, other = random.sample(range(1, 11), 2)
        kind = random.choice(["result"] * 6 + ["join", "leave", "place", "holiday"])
        if kind == "result":
            yield Result(day(number), number, (one, other), random.choice([(1, 2), (2, 1), (1, 1), (2, 2)]))
        else:
            yield Notice(day(number), kind, one, other, day(number + other))


@pytest.mark.parametrize("move", ["insert", "swap"])
def test_every_move_is_fair_and_explained_and_the_list_can_resume_from_its_records(move):
    for seed in range(5):
        ladder = started(move=move)
        for each in happenings(Random(seed)):
            before = deepcopy(ladder.records)
            resumed = Ladder(ladder.settings, deepcopy(before)).follow([each])
            ladder.follow([each])
            assert (resumed.order, resumed.records) == (ladder.order, ladder.records)
            assert [ladder.place_of(player) for player in ladder.order] == list(range(1, len(ladder.order) + 1))
            for player, was in before.items():
                now = ladder.records[player]
                assert now.place == (now.moves[-1].after if now.moves else was.place)
                if was.place and now.place != was.place:
                    assert now.moves[-1][::2][:2] == (each.at, was.place)
            if isinstance(each, Result):
                check_result(each, before, ladder)


def check_result(result, before, ladder):
    bystanders = [player for player in ladder.order if player not in result.players]
    at_home = [player for player in bystanders if not before[player].is_away(result.at)]
    assert at_home == sorted(at_home, key=lambda player: before[player].place)
    assert all(ladder.place_of(player) == before[player].place for player in bystanders if player not in at_home)
    shift = ladder.shifts[result.match]
    assert shift[2:] == tuple(map(ladder.place_of, result.players))
    if result.places[0] == result.places[1]:
        assert shift[:2] == shift[2:]
    else:
        assert shift[2 + result.places.index(1)] == min(shift[:2])


def test_holidays_count_for_twelve_months():
    taken = [(day(0), day(20)), (day(100), day(110) + timedelta(hours=2))]
    assert [holiday_left(ChallengeSettings(), taken, day(when)) for when in (200, 375, 500)] == [30, 40, 60]
