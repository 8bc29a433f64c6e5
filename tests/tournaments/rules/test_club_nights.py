from collections import Counter
from itertools import product
from math import comb
from random import Random

import pytest

from league.core.rules.results import Outcome
from league.core.rules.sports import presets
from league.tournaments.rules.formats.americano import WHIST
from league.tournaments.rules.tables import LeagueSettings, Record, Result, build_tables
from ratings.errors import Refused
from ratings.events import Side, places_from_scores

FORMATS = ["americano", "mexicano"]


def result(sides, *scores):
    return Result(
        None, [Side(*each) for each in zip(sides, places_from_scores(scores), scores, strict=True)], Outcome(1, "Win")
    )


def evening(fixtures, size, count, courts=0, absent=lambda number: ()):
    """Each round, with the table that it was drawn from."""
    settings, luck = LeagueSettings.configure({"fixtures": fixtures, "courts": courts}), Random(size)
    field, rounds, results = luck.sample(range(1000), size), [], []
    for number in range(count):
        [table] = build_tables(Record(results, groups=[field]), settings)
        away = {field[index] for index in absent(number)}
        table = [row for row in table if row.entrant not in away]
        [(_field, [drawn])] = settings.format.draw(field, table, rounds)
        rounds.append(drawn)
        results += [result(sides, points := luck.randint(0, 24), 24 - points) for sides in drawn.doubles]
        yield drawn, [row.entrant for row in table]


def playing(drawn):
    return [who for sides in drawn.doubles for side in sides for who in side]


def meetings(rounds):
    doubles = [sides for drawn, _table in rounds for sides in drawn.doubles]
    partners = Counter(frozenset(side) for sides in doubles for side in sides)
    return partners, Counter(frozenset(pair) for sides in doubles for pair in product(*sides))


@pytest.mark.parametrize("size", WHIST)
def test_in_the_usual_sizes_everyone_partners_everyone_once_and_opposes_them_twice(size):
    partners, opponents = meetings(evening("americano", size, size - 1 + size % 2))
    assert list(partners.values()) == [1] * comb(size, 2)
    assert list(opponents.values()) == [2] * comb(size, 2)


@pytest.mark.parametrize("size", [9, 40])
def test_without_a_whist_design_everyone_still_partners_everyone_once(size):
    partners, opponents = meetings(evening("americano", size, size - 1 + size % 2))
    assert list(partners.values()) == [1] * comb(size, 2)
    assert max(opponents.values()) <= 3


def test_an_americano_that_goes_on_starts_again():
    partners, opponents = meetings(evening("americano", 8, 14))
    assert ({*partners.values()}, {*opponents.values()}) == ({2}, {4})


@pytest.mark.parametrize(("size", "courts"), [(6, 1), (7, 1), (8, 1), (10, 2), (11, 2), (12, 2), (14, 3), (15, 3)])
def test_on_too_few_courts_no_partner_is_repeated_while_a_round_can_avoid_it(size, courts):
    partners, opponents = meetings(evening("americano", size, comb(size, 2) // (2 * courts), courts))
    assert max(partners.values()) == 1
    assert max(opponents.values()) <= 4


@pytest.mark.parametrize("fixtures", FORMATS)
@pytest.mark.parametrize(("size", "courts"), [(4, 3), (5, 0), (7, 2), (9, 1), (13, 2), (14, 3), (23, 2), (127, 30)])
def test_the_courts_are_filled_and_rests_never_differ_by_more_than_one(fixtures, size, courts):
    rests = Counter()
    for drawn, here in evening(fixtures, size, 7, courts):
        assert sorted([*playing(drawn), *drawn.resting]) == sorted(here)
        assert len(drawn.doubles) == min(size // 4, courts or size)
        rests.update(drawn.resting)
        assert max(rests[who] for who in here) - min(rests[who] for who in here) <= 1


@pytest.mark.parametrize(("fixtures", "seed"), [*product(FORMATS, range(4))])
def test_rests_stay_even_among_those_who_stay_while_others_come_and_go(fixtures, seed):
    luck, rests, stayed = Random(seed), Counter(), None
    for drawn, here in evening(fixtures, 15, 8, 3, lambda _number: luck.sample(range(6), luck.randint(0, 5))):
        assert sorted([*playing(drawn), *drawn.resting]) == sorted(here)
        stayed = set(here) if stayed is None else stayed & set(here)
        rests.update(drawn.resting)
        assert max(rests[who] for who in stayed) - min(rests[who] for who in stayed) <= 1


@pytest.mark.parametrize(("fixtures", "late"), [*product(FORMATS, [1, 4, 7])])
def test_a_latecomer_plays_at_once(fixtures, late):
    *_earlier, (_drawn, before), (drawn, here) = evening(
        fixtures, 14, late + 1, 3, lambda number: [13] * (number < late)
    )
    [latecomer] = {*here} - {*before}
    assert latecomer in playing(drawn)


@pytest.mark.parametrize(("size", "courts"), [(8, 0), (14, 3), (21, 2)])
def test_a_mexicano_has_first_and_fourth_against_second_and_third(size, courts):
    for drawn, table in evening("mexicano", size, 6, courts):
        order = [who for (first, fourth), (second, third) in drawn.doubles for who in (first, second, third, fourth)]
        assert order == [who for who in table if who not in drawn.resting]


@pytest.mark.parametrize("fixtures", FORMATS)
def test_three_are_too_few(fixtures):
    with pytest.raises(Refused, match="from 4 to 200 players, and it has 3"):
        list(evening(fixtures, 5, 1, absent=lambda _number: [0, 1]))


def test_the_table_is_by_points_scored_in_each_match_and_one_lucky_match_wins_nothing():
    results = [result(["AB", "CD"], 14, 10), result(["AC", "BD"], 12, 12), result(["AE", "BC"], 20, 4)]
    [table] = build_tables(Record(results), LeagueSettings.configure({"fixtures": "americano"}))
    assert [(row.rank, row.entrant, row.points, row.matches_short) for row in table] == [
        (1, "A", 46, 0),
        (2, "D", 22, 0),
        (3, "B", 30, 0),
        (4, "C", 26, 0),
        (None, "E", 20, 1),
    ]


def test_a_night_of_padel_is_scored_in_points_and_can_be_drawn():
    padel = presets()["padel"].scoring
    scoring = LeagueSettings.configure({"fixtures": "mexicano", "match_points": 32}).scoring_from(padel)
    assert (scoring.sport, scoring.part, scoring.total, scoring.draws) == ("padel", "", 32, True)
    assert LeagueSettings.configure({"fixtures": "swiss"}).scoring_from(padel) == padel
