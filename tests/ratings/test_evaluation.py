from math import log
from random import Random

import pytest

from ratings import search
from ratings.evaluation import Trial, compare
from ratings.events import Adjustment, Match, Reversal, Side
from ratings.replay import replay
from ratings.state import State, States
from ratings.systems import SYSTEMS, Arena, Climb, Margin, Transfer


def trial(system, starts=None):
    return Trial(system, States(system.base, starts))


def duel(one, two, scores=(1, 0), day=1, **details):
    a, b = scores
    return Match(details.pop("id", 1), day, [Side((one,), 1 + (a < b), a), Side((two,), 1 + (b < a), b)], **details)


def history(count, seed=1):
    """Between players whose true strengths never change."""
    random = Random(seed)
    pairs = [random.sample(range(10), 2) for _ in range(count)]
    return [duel(a, b, (1, 0) if random.random() < 1 / (1 + 1.4 ** (b - a)) else (0, 1)) for a, b in pairs]


def test_a_match_is_predicted_before_it_is_rated():
    [card] = compare([trial(Transfer(), {1: 1400})], [duel(1, 2)]).cards
    assert card.own.log_loss == pytest.approx(-log(10 / 11))
    assert card.own.brier == pytest.approx((1 / 11) ** 2)
    assert card.own.calibration == [pytest.approx((1, 10 / 11, 1))]


def test_a_prediction_counts_decay_that_has_not_reached_the_ledger():
    arena = trial(Arena())
    compare([arena], [duel(1, 2, (0, 0))])
    assert arena.forecast(duel(1, 3, day=100)) == [
        (pytest.approx(arena.system.chance([State(1300, 1300)], [State(1500, 1500)])), 1)
    ]


def test_naming_the_winner_first_flatters_nothing():
    matches = history(200)
    winners_first = [each._replace(sides=sorted(each.sides, key=lambda side: side.place)) for each in matches]
    [one], [other] = (compare([trial(Climb())], each).cards for each in (matches, winners_first))
    assert one.own.calibration == [pytest.approx(each) for each in other.own.calibration]


def test_a_race_weighs_as_much_as_one_match():
    race = Match(1, 1, [Side((player,), player) for player in (1, 2, 3)])
    [card] = compare([trial(Transfer(max_sides=3))], [race]).cards
    assert (card.own.matches, card.own.log_loss) == (1, pytest.approx(log(2)))


def test_being_certain_and_wrong_costs_a_finite_amount():
    [card] = compare([trial(Transfer(), {2: 1_000_000})], [duel(1, 2)]).cards
    assert 20 < card.own.log_loss < 21


def test_matches_that_a_system_cannot_rate_are_counted_and_left_out_of_the_comparison():
    comparison = compare([trial(Transfer()), trial(Margin())], [duel(1, 2), duel(1, 2, (1, 1)), duel(2, 1)])
    assert [(card.own.matches, card.shared.matches, card.skipped) for card in comparison.cards] == [
        (3, 2, 0),
        (2, 2, 1),
    ]
    assert comparison.covers_different_matches
    assert comparison.coin_toss.log_loss == pytest.approx(log(2))


def test_voided_and_unrated_matches_are_not_predicted():
    voided = duel(1, 2, id=7, reversed=True)
    events = [voided, duel(1, 3, multiplier=0), Adjustment(8, 1, 5), Reversal(9, 7, voided.sides)]
    margin, transfer = trial(Margin()), trial(Transfer())
    assert [card.own.log_loss for card in compare([margin, transfer], events).cards] == [None, None]
    assert margin.states == replay(Margin(), events)
    assert (transfer.states[1].rating, transfer.states[2].played) == (1005, 0)


@pytest.mark.parametrize("system", SYSTEMS.values())
def test_a_trial_ends_where_a_replay_does(system):
    tried = trial(system())
    compare([tried], history(100))
    assert tried.states == replay(system(), history(100))


@pytest.mark.parametrize("system", [each for each in SYSTEMS.values() if each.candidate_values])
def test_a_search_ranks_candidates_by_what_a_comparison_would_give(system):
    losses = search.search(trial(system()), history(80), 60)
    assert list(losses.values()) == sorted(losses.values())
    assert 10 < len(losses) <= search.MOST_CANDIDATES
    best = next(iter(losses))
    assert losses[best] == pytest.approx(compare([trial(best)], history(80)[:60]).cards[0].own.log_loss)


def test_a_search_calms_ratings_that_swing_too_much():
    assert next(iter(search.search(trial(Transfer(k=128)), history(600), 600))).k <= 24


def test_a_long_history_is_judged_on_its_latest_stretch(monkeypatch):
    monkeypatch.setattr(search, "MOST_EVENTS", 20)
    matches = history(100)
    warmed = Trial(Transfer(), replay(Transfer(), matches[:80]))
    expected = compare([warmed], matches[80:]).cards[0].own.log_loss
    assert search.search(trial(Transfer()), iter(matches), 100)[Transfer()] == pytest.approx(expected)


def test_a_long_history_finds_the_same_settings_with_fewer_tries(monkeypatch):
    thorough = search.search(trial(Transfer(k=128)), history(600), 600)
    monkeypatch.setattr(search, "SMOOTH_FROM_EVENTS", 600)
    quick = search.search(trial(Transfer(k=128)), history(600), 600)
    assert next(iter(quick)) == next(iter(thorough))
    assert len(quick) < len(thorough)
