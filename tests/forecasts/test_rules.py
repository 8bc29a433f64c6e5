from itertools import combinations, product
from random import Random

import pytest

from league.core.rules.results import Outcome
from league.core.rules.sports import Scoring
from league.forecasts.rules import leagues, simulation
from league.forecasts.rules.chances import Dice, Pairing, Predictor
from league.forecasts.rules.leagues import RestOfLeague
from league.forecasts.rules.simulation import Goal, RestOfKnockout, simulate
from league.tournaments.rules.formats import Bracket, Decision, KnockoutSettings
from league.tournaments.rules.formats.seeding import qualifying_order
from league.tournaments.rules.tables import LeagueSettings, Record, Result, Totals, Withdrawal, build_tables
from ratings.events import DRAW, WIN, Side, places_from_scores
from ratings.state import States
from ratings.systems import system_named

PLAYED = Outcome(1, "Played")
SIXTY_PERCENT = 1070.4365


def predictor(ratings=None, system="transfer", **options):
    return Predictor(system_named(system)(), States(1000, ratings), 0, **options)


def dice(players, ratings=None, **options):
    return Dice(predictor(ratings, **options), list(players), Random(0))


def duel(first, second, **options):
    return Pairing((first,), (second,), **options)


def result(pair, scores):
    return Result(
        0, [Side((who,), *each) for who, *each in zip(pair, places_from_scores(scores), scores, strict=True)], PLAYED
    )


def league(groups, played, waiting, withdrawals=None, rounds_left=0, **settings):
    chosen = LeagueSettings.configure({"fixtures": "round_robin", **settings})
    summed = list(Totals(chosen.points(Scoring())).add(played))
    record = Record(summed=summed, groups=groups, walkover=PLAYED, withdrawals=withdrawals or {})
    pairings = [duel(*pair) for pair in waiting]
    return RestOfLeague(chosen, record, [PLAYED], played, pairings, True, chosen.play_off_places, (), rounds_left)


def test_a_longer_series_favours_the_favourite():
    single, fives = (predictor({1: SIXTY_PERCENT}, usual_best_of=length) for length in (1, 5))
    assert [single.chances(duel(1, 2, best_of=n)).win for n in (1, 3, 5)] == pytest.approx([0.6, 0.648, 0.68256])
    ordinary, three, five, seven = (fives.chances(duel(1, 2, best_of=n)).win for n in (1, 3, 5, 7))
    assert 0.5 < three < ordinary == five < seven


@pytest.mark.parametrize(("rating", "draws"), list(product([1000, 1200, 9000], [0, 0.3, 0.9])))
def test_draws_leave_the_expected_score_and_nothing_is_certain(rating, draws):
    chances = predictor({1: rating}, draws=draws).chances(duel(1, 2))
    assert sum(chances) == pytest.approx(1)
    assert chances.expected == pytest.approx(predictor({1: rating}).chances(duel(1, 2)).win)
    assert (chances.loss > 0, chances.draw > 0) == (True, draws > 0)


def test_random_results_keep_a_matchs_chances_though_ratings_are_unsure():
    rolling, pairing, verdicts = dice(range(4), {0: 1500}, system="skill", draws=0.25), Pairing((0, 1), (2,)), []
    for _run in range(6000):
        rolling.start_run()
        verdicts += rolling.play([pairing])
    win, draw, _loss = rolling.predictor.chances(pairing)
    assert [verdicts.count(WIN) / 6000, verdicts.count(DRAW) / 6000] == pytest.approx([win, draw], abs=0.02)


def random_league(random):
    groups = random.choice([[[1, 2, 3, 4]], [[1, 2, 3], [4, 5, 6, 7]]])
    pairs = [pair for group in groups for pair in combinations(group, 2)]
    random.shuffle(pairs)
    played = [result(pair, (random.randrange(3), random.randrange(3))) for pair in pairs[2:]]
    extra = random.choice([{}, {"points_per_score": 0.1}, {"best_results": 2}, {"rank_by": "points_per_match"}])
    tiebreaks = random.choice(["head_to_head", "buchholz,score_difference", ""])
    annulled = {who: Withdrawal.ANNUL for who in groups[0][:1] if random.random() < 0.2}
    fixtures = [pair for pair in pairs[:2] if not annulled.keys() & pair]
    places = {"promoted": random.randrange(1, 3), "play_off_places": random.randrange(2, 5)}
    return league(groups, played, fixtures, annulled, tiebreaks=tiebreaks, **places, **extra)


def tables_after(rest, results):
    record = Record([*rest.played, *results], groups=rest.record.groups, withdrawals=rest.record.withdrawals)
    return build_tables(record, rest.settings)


def test_what_is_called_certain_holds_however_the_rest_goes():
    random, checked = Random(3), set()
    for _league in range(40):
        rest = random_league(random)
        settled = rest.settled()
        for scores in product([(9, 0), (1, 0), (1, 1), (0, 1), (0, 9)], repeat=len(rest.fixtures)):
            pairs = (each.first + each.second for each in rest.fixtures)
            tables = tables_after(rest, map(result, pairs, scores))
            achieved = {(Goal.TITLE, table[0].entrant) for table in tables}
            going_up = (row for table in tables for row in table[: rest.settings.promoted] if not row.withdrawn)
            achieved |= {(Goal.PROMOTION, row.entrant) for row in going_up}
            achieved |= {(Goal.PLAY_OFFS, who) for who, _place in qualifying_order(tables)[: rest.play_off_places]}
            assert {aim: aim in achieved for aim in settled} == settled
        checked |= {(goal, is_sure) for (goal, _who), is_sure in settled.items()}
    assert len(checked) == 6


def test_a_run_ends_in_the_table_that_its_results_would_give():
    random = Random(4)
    for _league in range(60):
        rest, rolling = random_league(random), dice(range(8), draws=0.3)
        rolling.start_run()
        season = leagues._Season(rest)
        season.play(rest.fixtures, rolling)
        results = [scoreline.between(pairing) for pairing, scoreline in season.matches]
        assert season.tables(rest.settings) == tables_after(rest, results)


def test_a_long_shot_is_not_called_impossible_and_a_lost_cause_is():
    played = [result(pair, (1, 0)) for pair in ((1, 3), (1, 3), (2, 3))]
    odds = simulate(league([[1, 2, 3]], played, [(1, 2)]), dice([1, 2, 3], {1: 5000}))
    assert odds.chances == {Goal.TITLE: {1: 0.9999, 2: 0.0001, 3: 0}}
    assert odds.points == {1: 9, 2: 3, 3: 0}


@pytest.mark.parametrize("size", [7, 21])
def test_a_swiss_is_played_to_its_last_round_without_repeats(size):
    field = list(range(size))
    rest, rolling = league([field], [], [], rounds_left=3, fixtures="swiss"), dice(field)
    rolling.start_run()
    season = leagues._Season(rest)
    for _round in range(3):
        season.play_next_round(rolling)
    [table] = season.tables(rest.settings)
    assert {row.tally.played + row.byes for row in table} == {3}
    assert max(row.byes for row in table) == 1
    assert len({frozenset(pairing[:2]) for pairing, _scoreline in season.matches}) == size // 2 * 3
    assert sum(simulate(rest, rolling).chances[Goal.TITLE].values()) == pytest.approx(1, abs=0.01)


def test_work_is_bounded(monkeypatch):
    monkeypatch.setattr(simulation, "MOST_RUNS", 2000)
    rest = league([[1, 2, 3]], [], [(1, 2), (2, 3), (3, 1)], tiebreaks="")
    rolling = dice([1, 2, 3])
    rolling.start_run()
    work = rest.play(rolling).work
    for budget, runs in (250, 200), (99, 0):
        monkeypatch.setattr(simulation, "MOST_WORK", budget * work)
        assert simulate(rest, rolling).runs == runs


@pytest.mark.parametrize("settings", [{"third_place": True}, {"elimination": "double"}])
def test_a_knockout_is_played_out_from_where_it_stands(settings):
    bracket = Bracket([1, 2, 3, 4], KnockoutSettings.configure(settings), {"W1-1": Decision(frozenset([1, 4]), 4)})
    title = simulate(RestOfKnockout(bracket, {}), dice([1, 2, 3, 4], {2: 1300})).chances[Goal.TITLE]
    assert sum(title.values()) == pytest.approx(1, abs=0.001)
    assert max(title, key=title.get) == 2
    assert (title[1] == 0) == ("third_place" in settings)
