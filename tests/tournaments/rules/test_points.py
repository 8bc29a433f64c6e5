from math import inf

import pytest

from league.core.rules.notation import parse_line
from league.core.rules.ruleset import Outcome, usual_settings
from league.core.rules.scores import places_of
from league.core.rules.sports import presets
from league.tournaments.rules.tables import LeagueSettings, Record, Result, Split, build_tables, cross_table
from ratings.events import Side

FORFEIT = Outcome(2, "Forfeit", counts=False)


def record(sport, *matches, **facts):
    """A match is `AB 6-4 6-4`, or each side's score as a dict."""
    scoring, results = presets()[sport].scoring, []
    normal = Outcome(1, "Normal", True, 1, *presets()[sport].points)
    for match in matches:
        if isinstance(match, str):
            names, scored = match[:2], parse_line(match[3:], scoring)
        else:
            names, scored = match, [(score, None) for score in match.values()]
        places = places_of(scored, scoring)
        sides = [Side((name,), place, *each) for name, place, each in zip(names, places, scored, strict=True)]
        results.append(Result(1, sides, normal))
    return Record(results, scoring=scoring, walkover=normal, **facts)


def table(record, **settings):
    usual = usual_settings(record.scoring.sport, "championship")
    [rows] = build_tables(record, LeagueSettings.configure(usual | settings))
    return {row.entrant: row for row in rows}


def points(rows):
    return [(name, row.points) for name, row in rows.items()]


def test_a_volleyball_match_that_goes_to_five_sets_shares_the_points():
    played = record("volleyball", "AB 25-20 25-20 20-25 25-20", "CD 25-20 20-25 25-20 20-25 15-13", "EF 3-2")
    assert points(table(played)) == [("A", 3), ("C", 2), ("E", 2), ("D", 1), ("F", 1), ("B", 0)]


def test_extra_time_and_penalties_are_close_in_ice_hockey():
    played = record("ice_hockey", "AB 2-1", "CD 2-1 aet", "EF 1-1 (2-3 pens)")
    assert dict(points(table(played))) == {"A": 3, "B": 0, "C": 2, "D": 1, "E": 1, "F": 2}


def test_games_decide_in_padel_and_a_match_tie_break_is_one_game():
    rows = table(record("padel", "AB 6-4 3-6 10-7", "BC 6-0 4-6 6-0", "CA 6-4 4-6 6-4"))
    assert [(name, row.tally.games_for, row.tally.games_against) for name, row in rows.items()] == [
        ("B", 26, 16),
        ("A", 24, 26),
        ("C", 22, 30),
    ]
    assert rows["A"].split == Split("game_difference", -2)


def test_a_ratio_puts_whoever_lost_nothing_first_and_equal_fractions_are_level():
    rows = table(record("other", "AX 1-0", "BX 9-1", "CX 0.3-0.1", "DX 3-1"), tiebreaks="score_ratio")
    assert [(row.rank, row.split and row.split.value) for row in rows.values()][:4] == [
        (1, inf),
        (2, 9),
        (3, 3),
        (3, 3),
    ]


def test_points_for_each_game_come_on_top_and_sums_are_exact():
    assert points(table(record("squash", "AB 3-2"), points_per_score=1)) == [("A", 4), ("B", 2)]
    row = table(record("other", *["AB 0.1-0.1"] * 10), draw_points="0,1")["A"]
    assert repr((row.points, row.tally.score_for)) == "(1, 1)"


def test_tied_sides_share_their_places_and_only_the_best_results_count():
    races = record("racing", {"A": 60, "B": 61.5, "C": 61.5, "D": 70}, {"A": 80, "B": 59, "C": 60}, {"A": 1, "D": 2})
    assert points(table(races)) == [("A", 65), ("B", 41.5), ("C", 34.5), ("D", 30)]
    best = table(races, best_results=1)
    assert (points(best), best["A"].tally.dropped) == ([("A", 25), ("B", 25), ("C", 18), ("D", 18)], 40)
    assert [(each.score_for, each.score_against) for each in cross_table(races, "ABCD")["D", "C"]] == [(70, 61.5)]


@pytest.mark.parametrize("tiebreak", ["score_difference", "score_for"])
def test_the_lowest_score_wins_a_tie_break_too_and_a_forfeit_has_no_score(tiebreak):
    played = record("golf", {"A": -1, "X": 2}, {"B": -4, "Y": 2})
    played.results.append(Result(2, [Side(("Z",), 1, 3), Side(("X",), 2, -9)], FORFEIT))
    rows = table(played, tiebreaks=tiebreak)
    assert (list(rows)[:3], rows["X"].points, rows["X"].tally.score_for) == (["B", "A", "Z"], 8, 2)


def test_points_per_match_ranks_only_those_with_enough_matches():
    played = record("other", "AB 1-0", "AB 1-0", "AB 0-1", "CB 1-0", "CB 1-0", "DB 1-0")
    rows = table(played, rank_by="points_per_match", min_matches=2)
    assert [(name, row.rank, row.per_match) for name, row in rows.items()] == [
        ("C", 1, 3),
        ("A", 2, 2),
        ("B", 3, 0.5),
        ("D", None, 3),
    ]


@pytest.mark.parametrize(("worth", "earned"), [("", 1), ("½", 0.5), (0, 0)])
def test_a_bye_is_worth_what_the_organiser_says(worth, earned):
    assert table(record("chess", "AB ½-½", byes=["C"]), bye_points=worth)["C"].points == earned


def test_buchholz_cut_1_leaves_out_the_lowest_opponent_or_a_bye():
    played = record("chess", "AC 1-0", "AD 1-0", "BE 1-0", "CD 1-0", "EF ½-½", byes=["B"])
    assert [table(played)[name].split for name in "AB"] == [Split("buchholz_cut1", 1), Split("buchholz_cut1", 0.5)]


def test_table_tennis_breaks_a_tie_by_the_tied_players_own_games_and_then_points():
    circle = ("AB 11-9 11-9 11-9", "BC 11-1 11-1 11-1", "CA 11-5 11-5 11-5")
    rows = table(record("table_tennis", *circle, "AD 11-0 11-0 11-0", "BD 3-2", "CD 3-1"))
    assert list(rows) == ["B", "A", "C", "D"]
    assert [rows[name].split.by for name in "BCA"] == ["head_to_head_game_ratio"] * 3
    rows = table(record("table_tennis", "AB 3-0", "BC 3-0", "CA 3-2"))
    assert [(name, row.split.by) for name, row in rows.items()] == [
        (name, "head_to_head_score_ratio") for name in "ABC"
    ]
