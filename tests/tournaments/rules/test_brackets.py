from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from league.tournaments.rules.formats import Bracket, Decision, KnockoutSettings, Section, Status, lay_out
from league.tournaments.rules.formats.field import check_series
from ratings.errors import Refused
from ratings.events import Side

SIZES = [*range(2, 65), 1000]


def bracket_of(size, **settings):
    return Bracket(range(1, size + 1), KnockoutSettings.configure(settings))


def play_out(bracket, choose=min):
    while ready := bracket.ready:
        decided = {tie.node.id: Decision(frozenset(tie.entrants), choose(tie.entrants)) for tie in ready}
        bracket = Bracket(bracket.seeds, bracket.settings, {**bracket.decisions, **decided}, bracket.withdrawn)
    return bracket


def won_by(bracket, node_id, winner):
    return Decision(frozenset(bracket.ties[node_id].entrants), winner)


def enter(bracket, winners):
    for node_id, winner in winners.items():
        bracket = replace(bracket, decisions={**bracket.decisions, node_id: won_by(bracket, node_id, winner)})
    return bracket


def undone(bracket, winners):
    corrected = enter(bracket, winners)
    return [key for key, tie in bracket.ties.items() if tie.has_result and not corrected.ties[key].has_result]


def losses(bracket):
    return Counter(tie.loser for tie in bracket.ties.values() if tie.has_result)


def test_eight_are_seeded_in_the_usual_way():
    assert [tie.entrants for tie in bracket_of(8).ready] == [[1, 8], [4, 5], [2, 7], [3, 6]]


@pytest.mark.parametrize("size", SIZES)
def test_single_elimination_gives_top_seeds_the_byes_and_knocks_out_everyone_else_once(size):
    start = bracket_of(size)
    byes = 2 ** (size - 1).bit_length() - size
    assert [seed for seed in start.seeds if start.path(seed)[0].node.round > 1] == list(range(1, byes + 1))
    end = play_out(start, Random(size).choice)
    assert losses(end) == {seed: 1 for seed in end.seeds if seed != end.champion}
    assert (len(end.ties), end.finished) == (size - 1, True)


@pytest.mark.parametrize("size", SIZES)
def test_double_elimination_leaves_everyone_but_the_champion_with_two_losses(size):
    end = play_out(bracket_of(size, elimination="double"), Random(size).choice)
    lost, reset = losses(end), end.ties["R"].has_result
    assert lost.total() == 2 * size - 2 + reset
    assert lost.pop(end.champion, 0) == reset
    assert lost == {seed: 2 for seed in end.seeds if seed != end.champion}


@pytest.mark.parametrize("settings", [{}, {"third_place": "on"}, {"elimination": "double"}], ids=str)
def test_a_place_counts_those_who_finished_higher(settings):
    for size in range(2, 65):
        places = play_out(bracket_of(size, **settings), Random(size).choice).places
        assert len(places) == size
        assert all(place == 1 + sum(other < place for other in places.values()) for place in places.values())


@pytest.mark.parametrize(
    ("settings", "places"),
    [
        ({}, [1, 2, 3, 3, 5, 5, 5, 5]),
        ({"third_place": "on"}, [1, 2, 3, 4, 5, 5, 5, 5]),
        ({"elimination": "double"}, [1, 2, 3, 4, 5, 5, 7, 7]),
    ],
)
def test_when_favourites_win_places_follow_the_seeds(settings, places):
    assert play_out(bracket_of(8, **settings)).places == dict(enumerate(places, 1))


def test_without_a_reset_the_final_settles_it():
    end = enter(bracket_of(2, elimination="double", final_reset="off"), {"W1-1": 1, "F": 2})
    assert (end.finished, end.places) == (True, {2: 1, 1: 2})


@pytest.mark.parametrize(("size", "earliest"), [(8, 3), (16, 4), (32, 5), (64, 7)])
def test_losers_drop_so_as_to_put_off_rematches(size, earliest):
    rematch_rounds = set()
    for seed in range(30):
        met = set()
        for tie in play_out(bracket_of(size, elimination="double"), Random(seed).choice).ties.values():
            if tie.node.section == Section.LOSERS and frozenset(tie.entrants) in met:
                rematch_rounds.add(tie.node.round)
            met.add(frozenset(tie.entrants))
    assert min(rematch_rounds) >= earliest


def test_a_corrected_score_keeps_what_followed_and_a_corrected_winner_undoes_it():
    end = play_out(bracket_of(8, third_place="on"))
    assert undone(end, {"W1-2": 4}) == []
    assert undone(end, {"W1-2": 5}) == ["W2-1", "T", "W3-1"]
    assert [tie.entrants for tie in enter(end, {"W1-2": 5}).ready] == [[1, 5]]


def test_correcting_the_final_undoes_its_reset():
    end = enter(bracket_of(2, elimination="double"), {"W1-1": 1, "F": 2, "R": 2})
    assert undone(end, {"F": 1}) == ["R"]


def test_a_double_forfeit_gives_the_next_opponent_a_walkover():
    end = enter(bracket_of(4), {"W1-1": None, "W1-2": 3})
    assert end.ties["W2-1"].status == Status.WALKOVER
    assert end.places == {3: 1, 1: 3, 2: 3, 4: 3}


@pytest.mark.parametrize(("elimination", "winners"), [("single", {"W1-1": None}), ("double", {"W1-1": 1, "F": None})])
def test_a_double_forfeit_in_the_final_leaves_no_champion(elimination, winners):
    end = enter(bracket_of(2, elimination=elimination), winners)
    assert (end.finished, end.champion, end.places) == (True, None, {1: 2, 2: 2})


def test_a_withdrawal_gives_walkovers_in_both_halves_and_never_takes_one_back():
    settings = KnockoutSettings(elimination="double")
    bracket = enter(Bracket([1, 2, 3, 4], settings, withdrawn=[4]), {"W1-2": 2, "W2-1": 1})
    assert [(tie.status, tie.winner) for tie in bracket.path(4)] == [(Status.WALKOVER, 1), (Status.WALKOVER, 3)]
    assert Bracket(bracket.seeds, settings, bracket.decisions, [4, 1]).ties["W2-1"].status == Status.DECIDED


@pytest.mark.parametrize("size", range(2, 65))
def test_whoever_forfeits_or_withdraws_the_bracket_ends_with_everyone_placed(size):
    random = Random(size)
    settings = KnockoutSettings(elimination=random.choice(["single", "double"]), third_place=True)
    start = Bracket(range(size), settings, withdrawn=random.sample(range(size), size // 5))
    end = play_out(start, lambda entrants: random.choice([*entrants, *entrants, None]))
    assert (end.finished, sorted(end.places)) == (True, list(range(size)))
    assert list(end.places.values()).count(1) <= 1


def test_best_of_counts_back_from_the_final():
    assert [tie.node.best_of for tie in play_out(bracket_of(16, best_of="1,3,5")).path(1)] == [1, 1, 3, 5]
    double = play_out(bracket_of(4, best_of="1,3,5", elimination="double"))
    assert {key: tie.node.best_of for key, tie in double.ties.items() if tie.node.best_of > 1} == {
        "W2-1": 3,
        "L2-1": 3,
        "F": 5,
        "R": 5,
    }


@pytest.mark.parametrize("best_of", ["", "2", "3,x", "nan", "101", "1," * 30])
def test_best_of_must_be_odd_numbers(best_of):
    with pytest.raises(Refused, match="best_of"):
        bracket_of(2, best_of=best_of)


@pytest.mark.parametrize(("won", "lost"), [(3, 0), (1, 0), (2, 2)])
def test_a_score_must_fit_the_length_of_the_series(won, lost):
    check_series(Side((1,), 1, 2), Side((2,), 2, 1), 3)
    with pytest.raises(Refused, match="best of 3"):
        check_series(Side((1,), 1, won), Side((2,), 2, lost), 3)


@pytest.mark.parametrize("elimination", ["single", "double"])
def test_the_drawing_fits_its_sheet_runs_left_to_right_and_overlaps_nowhere(elimination):
    for size in range(2, 65):
        bracket = bracket_of(size, elimination=elimination, third_place="on")
        drawing = lay_out(bracket)
        width, height, *_gaps, heading_height = drawing.sizes
        boxes = {box.tie.node.id: box for box in drawing.boxes}
        assert list(boxes) == list(bracket.ties)
        assert all(boxes[line.start].x + width < boxes[line.end].x for line in drawing.lines)
        areas = [(box.x, box.y, box.y + height) for box in drawing.boxes]
        areas += [(heading.x, heading.y, heading.y + heading_height) for heading in drawing.headings]
        assert all(0 <= x <= drawing.width - width and 0 <= top < end <= drawing.height for x, top, end in areas)
        assert all(a[0] != b[0] or a[2] <= b[1] for a, b in combinations(sorted(areas), 2))


def test_byes_take_up_no_room_and_lines_say_who_went_along_them():
    assert lay_out(bracket_of(17)).height == lay_out(bracket_of(16)).height
    lines = lay_out(play_out(bracket_of(8))).lines
    assert [(line.start, line.end) for line in lines if line.entrant == 2] == [("W1-3", "W2-2"), ("W2-2", "W3-1")]
