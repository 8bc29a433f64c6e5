from dataclasses import replace
from random import Random

import msgspec
import pytest

from ratings.evaluation import Trial, score_of
from ratings.events import Adjustment, Details, Freeze, Match, Reset, Side, players_of
from ratings.fitting import fit
from ratings.replay import apply, explain, replay
from ratings.state import State, States
from ratings.systems import SYSTEMS, Arena, Skill
from ratings.systems.base import home_of
from tests.ratings.builders import changes, duel

NEUTRAL = Details(neutral=True)


def scored(own, other, day=0, players=(1, 2), details=(None, None), **more):
    a, b = (players[0],), (players[1],)
    return Match(
        0, day, (Side(a, 1 + (own < other), own, details[0]), Side(b, 1 + (other < own), other, details[1])), **more
    )


def anything(random, day):
    sizes = random.choice([(1, 1), (1, 1), (1, 1), (2, 2), (1, 3), (1, 1, 1), (2, 1, 1, 2)])
    everyone = iter(random.sample(range(9), sum(sizes)))
    scores = [random.choice([0, 0, 1, 2.5, -3, 11, 10**9]) for _ in sizes]
    details, has_scores = random.choice([None, NEUTRAL]), random.random() < 0.7
    sides = [
        Side(
            tuple(next(everyone) for _ in range(size)),
            1 + sum(each > score for each in scores),
            score if has_scores else None,
            details,
        )
        for size, score in zip(sizes, scores, strict=True)
    ]
    return Match(0, day, sides, random.choice([1, 1, 1, 0.5, 3]))


def league(count, seed=1, home=0, spread=100, unit=1):
    """Twelve sides of fixed strength, which play two matches a day."""
    random = Random(seed)
    strengths = [random.gauss(0, spread) for _ in range(12)]
    for number in range(count):
        a, b = random.sample(range(12), 2)
        margin = round((strengths[a] - strengths[b] + home) / 50 + random.gauss(0, 6))
        yield scored((50 + margin) * unit, 50 * unit, number // 2, (a, b))


@pytest.mark.parametrize("seed", range(4))
def test_every_match_explains_itself_and_never_costs_a_winner_or_pays_a_loser(seed):
    random, system, day = Random(seed), Skill(base=100, first_side="home"), 0
    states, held = States(system.base), 0
    for _ in range(300):
        match = anything(random, day := day + random.choice([0, 0, 1, 30, 400]))
        expected = Trial(system, states).forecast(match)[0][0]
        entries = apply(system, match, states)
        workings, places = explain(system, match, entries), [side.place for side in match.sides]
        assert [entry.player for entry in entries] == players_of(match.sides)
        assert [entry.change for entry in entries] == [each.change for each in workings.values()]
        assert len(places) > 2 or workings[entries[0].player].expected == pytest.approx(expected)
        for side in match.sides:
            for player in side.players:
                each, state = workings[player], states[player]
                steps = each.carried + each.for_time + each.for_result + each.for_score + each.for_practice
                assert steps == pytest.approx(each.change + each.held, abs=0.5001)
                assert each.change >= 0 or side.place > min(places) or len(set(places)) == 1
                assert each.change <= 0 or side.place < max(places) or len(set(places)) == 1
                assert state.rating >= 1
                assert state.memory.own == each.knowledge
                assert {type(number) for number in state.memory.own} == {int}
                held += bool(each.held)
        # Whatever follows must be the same from a stored state.
        states.update(msgspec.json.decode(msgspec.json.encode(dict(states)), type=dict[int, State]))
    assert held


def test_the_order_of_the_sides_says_nothing_unless_one_is_at_home():
    matches = list(league(200))
    winners_first = [each._replace(sides=sorted(each.sides, key=lambda side: side.place)) for each in matches]
    assert replay(Skill(), winners_first) == replay(Skill(), matches)


def test_only_a_side_that_is_at_home_has_an_advantage():
    def expected(system, match):
        return Trial(system, States(1000)).forecast(match)[0][0]

    at_home = Skill(first_side="home")
    assert expected(at_home, scored(1, 0)) > 0.55
    assert expected(at_home, scored(1, 0, details=(NEUTRAL, NEUTRAL))) == expected(Skill(), scored(1, 0)) == 0.5
    assert home_of([Side((each,), each) for each in (1, 2, 3)]) == 0


@pytest.mark.parametrize("system", [each() for each in SYSTEMS.values()] + [Skill(first_side="white")])
def test_chances_add_up_and_are_the_same_from_either_side(system):
    states = replay(system, [each for each in league(200) if Trial(system, None).can_take(each)])
    ours, theirs = [states[1], states[2]], [states[3], states[4]]
    chances = system.chances(ours, theirs, day=150, home=1)
    assert sum(chances) == pytest.approx(1)
    assert chances == pytest.approx(system.chances(theirs, ours, day=150, home=-1)[::-1])
    assert (chances.draw > 0) == isinstance(system, Skill)


def test_chances_count_decay():
    idle, active = State(1500, 1500, played=9), State(1500, 1500, played=9, last_day=30)
    assert Arena().chances([idle], [active], day=30).expected == pytest.approx(0.24, abs=0.001)


def test_players_who_always_draw_are_expected_to():
    states = replay(Skill(), [scored(1, 1)] * 50)
    assert Skill().chances([states[1]], [states[2]], day=0).draw > 0.9
    assert Skill(draws=False).chances([states[1]], [states[2]], day=0).draw == 0


def test_the_scale_of_the_scores_needs_no_setting():
    usual, large = (replay(Skill(), league(300, unit=unit)) for unit in (1, 1000))
    assert [state.rating for state in large.values()] == pytest.approx(
        [state.rating for state in usual.values()], abs=3
    )


def test_a_larger_margin_earns_more_whichever_score_wins():
    def gain(system, own, other, place=1):
        states = replay(Skill(), league(100))
        return changes(system, Match(0, 50, (Side((20,), place, own), Side((1,), 3 - place, other))), states)[0]

    assert gain(Skill(), 60, 50) > gain(Skill(), 51, 50) > 0
    assert gain(Skill(lowest_wins=True), 50, 60) == gain(Skill(), 60, 50)
    assert gain(Skill(), 50, 60) == gain(Skill(), None, None)


def test_games_are_the_margin_of_a_match_in_sets():
    def after(match, **settings):
        return replay(Skill(**settings), [scored(12, 7), match])

    in_sets = scored(2, 1, details=(Details(sets=(6, 3, 10)), Details(sets=(1, 6, 2))))
    assert after(in_sets, match_tiebreak=True) == after(scored(10, 7))
    assert after(in_sets) == after(scored(19, 9))


def test_a_free_for_all_of_fifty_puts_newcomers_in_their_order():
    moves = changes(Skill(), Match(0, 0, [Side((place,), place) for place in range(1, 51)]), States(1000))
    assert moves == sorted(set(moves), reverse=True)
    assert changes(Skill(), duel(1, 2), States(1000))[0] < moves[0] < 400


def test_doubt_shrinks_with_play_and_grows_with_absence():
    system = Skill()
    state = replay(system, league(200))[1]
    doubts = [system.deviation(state, state.last_day + days) for days in (0, 365, 100_000)]
    assert doubts[0] < 80 < doubts[1] < doubts[2] == system.deviation(States(1000)[1], 0)


def test_a_rank_comes_when_the_rating_is_sure_and_soon_in_any_case():
    system, states, waiting = Skill(), replay(Skill(), league(200)), []
    for number in range(8):
        waiting.append(system.placement(states[20]))
        apply(system, scored(50 + number % 2 * 8, 54, 100, (20, number)), states)
    assert waiting[:2] == [(0, 8), (1, 8)]
    assert waiting[5] is None
    doubles = Match(0, 0, (Side((1, 2), 1), Side((3, 4), 2)))
    assert [system.placement(replay(system, [doubles] * count)[1]) for count in (7, 8)] == [(7, 8), None]


def test_a_multiplier_scales_what_the_match_says():
    once, twice = (Skill().work_out(scored(3, 1, multiplier=each), States(1000))[0] for each in (1, 2))
    assert (twice.for_result, twice.for_score) == (2 * once.for_result, 2 * once.for_score)


def test_an_adjustment_moves_the_chances_and_a_reset_forgets_everything():
    system, states = Skill(), replay(Skill(), league(200))
    before = system.chance([states[1]], [states[2]])
    apply(system, Adjustment(0, 1, 100), states)
    assert system.chance([states[1]], [states[2]]) > before + 0.05
    replay(system, [Reset(0, 1), Reset(0, 2)], states)
    assert changes(system, scored(3, 1, 200), states) == changes(system, scored(3, 1, 200), States(1000))


def test_gains_that_a_freeze_discards_do_not_come_back():
    states = replay(Skill(), [Freeze(0, 1, until=5), scored(9, 0), scored(9, 0)])
    assert states[1].rating == 1000
    assert Skill().work_out(scored(1, 0, day=5), states)[0].carried <= 0


def test_fitting_finds_what_a_history_is_like_and_predicts_another_like_it_better():
    usual = Skill(first_side="home")
    values = fit(usual, league(800, home=200, spread=40))
    assert values["home_advantage"] > 120
    assert values["newcomer_deviation"] < usual.newcomer_deviation
    losses = [
        score_of(each, league(800, 2, 200, 40)).log_loss for each in (usual.configure(usual.values() | values), usual)
    ]
    assert losses[0] < losses[1] - 0.005


def test_fitting_keeps_what_it_is_told_to_and_needs_enough_history():
    values = fit(Skill(yearly_drift=5), league(200), keep=["yearly_drift"])
    assert values.keys() == Skill.doubts.keys() - {"yearly_drift"}
    assert values == fit(Skill(yearly_drift=5, form_days=3), league(200), keep=["yearly_drift"])
    assert fit(Skill(), league(199)) == fit(Arena(), league(200)) == {}


def test_a_history_that_lists_winners_first_gives_nobody_a_home_advantage():
    usual = Skill(first_side="home")
    matches = [each._replace(sides=sorted(each.sides, key=lambda side: side.place)) for each in league(200)]
    fitted = replace(usual, **fit(usual, matches))
    assert replay(fitted, matches) == replay(replace(fitted, first_side=""), matches)
