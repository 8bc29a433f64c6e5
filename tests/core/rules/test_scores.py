from dataclasses import replace
from random import Random

import pytest

from league.core.rules.notation import parse_line, parse_score, write_for_file, write_line, write_score
from league.core.rules.results import contradicts_score, seems_to_stop_early
from league.core.rules.scores import check_scores, games, is_close, places_of, score_sets, unusual
from league.core.rules.sports import presets
from ratings.errors import Refused
from ratings.events import Details, Match, Side, exact
from ratings.state import States
from ratings.systems.margin import Margin
from ratings.systems.transfer import score_factor


def sport(name):
    return presets()[name].scoring


def sides_of(text, name="other", **options):
    scored = parse_line(text, sport(name), **options)
    places = places_of(scored, sport(name))
    return [Side((index,), places[index], *each) for index, each in enumerate(scored)]


@pytest.mark.parametrize(
    ("texts", "number"),
    [
        (["2½", "2.5", "2,5", "2 ½", "2 1/2", " +2.50 "], 2.5),
        (["3", "3.0", "３", "3.0000"], 3),
        (["-3", "−3", "–3"], -3),
        (["-½", "-0,5", "-.5"], -0.5),
        (["1:23.456", "1:23,456", "83.456"], 83.456),
        (["1:02:03", "62:03", "3 723"], 3723),
        (["1,234,567", "1.234.567"], 1_234_567),
    ],
)
def test_a_number_is_the_same_however_it_is_written(texts, number):
    assert {repr(parse_score(text)) for text in texts} == {repr(number)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,250", "could mean 1.25 or 1250"),
        ("1.000", "could mean 1 or 1000"),
        ("1.2345", "three decimals"),
        ("9" * 350, "at most 1,000,000,000"),
        ("9" * 500, "at most 400 characters"),
        ("1:75", "not a score"),
        ("nan", "not a score"),
        ("", "not a score"),
    ],
    ids=lambda each: each[:20],
)
def test_what_is_not_clearly_a_number_is_refused(text, cause):
    with pytest.raises(Refused, match=cause):
        parse_score(text)


@pytest.mark.parametrize(
    ("text", "name", "written", "scores", "places"),
    [
        ("6-4 3-6 10-7", "tennis", "6–4 3–6 10–7", [2, 1], [1, 2]),
        ("6/4, 6/7(7-5), [7-10]", "tennis", "6–4 6–7(5) 7–10", [1, 2], [2, 1]),
        ("2-1 (6-4, 3-6, 6-0)", "other", "6–4 3–6 6–0", [2, 1], [1, 2]),
        ("7-6(5)", "other", "7–6(5)", [1, 0], [1, 2]),
        ("7-6(10-5)", "other", "7–6(10–5)", [1, 0], [1, 2]),
        ("6-4", "tennis", "6–4", [1, 0], [1, 2]),
        ("2-1", "tennis", "2–1", [2, 1], [1, 2]),
        ("5-3", "pool", "5–3", [5, 3], [1, 2]),
        ("27-26 (14-12)", "other", "27–26", [27, 26], [1, 2]),
        ("1-1 (3-4 pens)", "football", "1–1 (3–4 pens)", [1, 1], [2, 1]),
        ("1:1 n.V., 4:3 i.E.", "football", "1–1 aet (4–3 pens)", [1, 1], [1, 2]),
        ("2-1 (a.e.t.)", "football", "2–1 aet", [2, 1], [1, 2]),
        ("2,5:1,5", "chess", "2½–1½", [2.5, 1.5], [1, 2]),
        ("1/2-1/2", "chess", "½–½", [0.5, 0.5], [1, 1]),
        ("-3--5", "golf", "−3 – −5", [-3, -5], [2, 1]),
        ("1:23.456-1:24.1", "racing", "1:23.456 – 1:24.100", [83.456, 84.1], [1, 2]),
    ],
)
def test_a_line_is_read_placed_and_written_as_its_players_would(text, name, written, scores, places):
    sides = sides_of(text, name)
    assert write_line(sides, sport(name)) == written
    assert ([side.score for side in sides], [side.place for side in sides]) == (scores, places)
    assert not contradicts_score(sides, sport(name))
    check_scores(sides, sport(name))


def test_whatever_is_written_reads_back():
    random = Random(1)
    for _each in range(500):
        score = exact(random.randint(-5_000_000, 5_000_000) / random.choice([1, 2, 10, 1000]))
        for scoring in map(sport, ("other", "chess", "racing")):
            assert repr(parse_score(write_score(score, scoring))) == repr(score)
        sets = [(random.randrange(30), random.randrange(30)) for _set in range(random.randint(1, 5))]
        tiebreaks = [random.choice([(None, None), (None, 5), (9, 7)])[:: 1 if a >= b else -1] for a, b in sets]
        tiebreaks = [(None, None) if a == b else each for (a, b), each in zip(sets, tiebreaks, strict=True)]
        scored = score_sets(sets, sport("other"), tiebreaks)
        assert parse_line(write_for_file([Side((1,), 1, *each) for each in scored]), as_sets=True) == scored


def test_any_text_is_read_or_refused():
    random, read = Random(2), 0
    pieces = [*"0167-:/,. ()[]½²٣x", "10", " pens", " aet", "6-4 ", "−"]
    for _each in range(4000):
        text = "".join(random.choices(pieces, k=random.randint(1, 7)))
        for parse in parse_score, parse_line:
            try:
                parse(text)
            except Refused:
                continue
            read += 1
    assert read > 100


@pytest.mark.parametrize(
    ("text", "name", "is_asked"),
    [
        ("6-4 7-5", "tennis", False),
        ("7-6 0-6 12-10", "tennis", False),
        ("6-5 6-0", "tennis", True),
        ("7-3 6-0", "tennis", True),
        ("6-4 6-4 6-4", "tennis", True),
        ("11-9 14-12 11-0", "table_tennis", False),
        ("11-10 11-2 11-3", "table_tennis", True),
        ("30-29 21-19", "badminton", False),
        ("25-20 20-25 25-20 20-25 15-13", "volleyball", False),
        ("15-13 25-20 25-20", "volleyball", True),
        ("6-5 6-0", "other", False),
    ],
)
def test_an_unusual_score_is_possible_and_asked_about(text, name, is_asked):
    check_scores(sides_of(text, name), sport(name))
    assert bool(unusual(sides_of(text, name), sport(name))) == is_asked


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("6-4 6-4 3-6", "tennis", "Set 3 was played after"),
        ("11-1 11-1 11-1 1-11 1-11", "squash", "Game 4 was played after"),
        ("6-6 6-4", "tennis", "Set 1 has no winner"),
        ("2-1 (4-3 pens)", "football", "level"),
        ("1-1 (3-3 pens)", "football", "cannot end level"),
        ("3 - -1", "football", "negative_scores"),
        ("70-71 72-70", "golf", "lowest score wins"),
    ],
)
def test_an_impossible_score_is_refused_with_its_cause(text, name, cause):
    with pytest.raises(Refused, match=cause):
        check_scores(sides_of(text, name), sport(name))


@pytest.mark.parametrize(("text", "won"), [("6-4 2-1", [1, 0]), ("6-4 3-6", [1, 1]), ("6-4 6-6", [1, 0])])
@pytest.mark.parametrize("name", ["tennis", "other"])
def test_the_set_in_which_a_match_stopped_counts_for_nobody(text, won, name):
    sides = sides_of(text, name, finished=False)
    assert [side.score for side in sides] == won
    check_scores(sides, sport(name), finished=False)


def test_an_imported_outcomes_name_suggests_whether_it_stops_early():
    assert not any(map(seems_to_stop_early, ["", "Normal", "Friendly", "Return leg", "World Cup"]))
    assert all(map(seems_to_stop_early, ["Retirement", "ret.", "Walkover", "W/O", "Forfeit", "No-show"]))


def test_a_match_tiebreak_is_one_game():
    assert games(*sides_of("6-4 3-6 10-7"), sport("padel")) == (10, 10)
    assert games(*sides_of("6-4 3-6 7-5"), sport("padel")) == (16, 15)
    assert games(*sides_of("6-4 3-6 10-7"), replace(sport("padel"), match_tiebreak=False)) == (19, 17)


def test_a_close_match_went_to_a_decider():
    close = [("3-2", "volleyball"), ("2-1 aet", "football"), ("0-0 (4-3 pens)", "football"), ("6-0 0-6 6-0", "other")]
    clear = [("3-1", "volleyball"), ("3-2", "football"), ("6-4", "tennis")]
    assert [is_close(sides_of(*each), sport(each[1])) for each in close + clear] == [True] * 4 + [False] * 3


def test_elo_stakes_from_once_to_twice_whatever_the_signs():
    assert [score_factor(*each) for each in [(6, 4), (-4, -6), (1.5, 1), (3, -3), (0, -2)]] == [1.2, 1.2, 1.2, 2, 2]


@pytest.mark.parametrize(
    ("winner", "loser", "lowest_wins", "margin"),
    [
        ((0.3,), (0.1,), False, 0.2),
        ((-1,), (-4,), False, 3),
        ((-1,), (2,), True, 3),
        ((1, Details(penalties=4)), (1, Details(penalties=3)), False, 0),
        ((0, Details((4, 1))), (1, Details((6, 2))), False, 0),
    ],
)
def test_the_margin_is_how_far_the_winner_is_ahead(winner, loser, lowest_wins, margin):
    system, sides = Margin(lowest_wins=lowest_wins), [Side((1,), 1, *winner), Side((2,), 2, *loser)]
    system.check(sides)
    won, _lost = system.work_out(Match(1, 0, sides), States(system.base))
    assert won.payout.margin == margin
    assert won.change >= system.min_move
