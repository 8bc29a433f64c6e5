import csv
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from league.core.rules.ruleset import Outcome
from league.tournaments.rules.tables import (
    TIEBREAKS,
    Caps,
    LeagueSettings,
    Record,
    Result,
    Split,
    Withdrawal,
    build_tables,
    cross_table,
)
from ratings.errors import Refused
from ratings.events import Side, places_from_scores

DATA = Path(__file__).parents[4] / "shared" / "data"
WIN = Outcome(1, "Win")


def scored(home, away, *scores):
    places = places_from_scores(scores)
    return [Side(tuple(home), places[0], scores[0]), Side(tuple(away), places[1], scores[1])]


def results(text):
    """`A 2-1 B, AC 0-0 BD`: a letter is an entrant."""
    matches = (match.split() for match in text.split(",") if match)
    return [Result(1, scored(home, away, *map(int, score.split("-"))), WIN) for home, score, away in matches]


def table(played, settings=None, **facts):
    record = Record(results(played) if isinstance(played, str) else played, **facts)
    [rows] = build_tables(record, LeagueSettings.configure(settings or {}))
    return {row.entrant: row for row in rows}


def points(rows):
    return {entrant: row.points for entrant, row in rows.items()}


@pytest.mark.parametrize(
    ("season", "settings", "top_two", "total", "split"),
    [
        ("premier-league-2011-12", {}, ["Man City", "Man United"], 89, Split("score_difference", 64)),
        ("la-liga-2006-07", {}, ["Barcelona", "Real Madrid"], 76, Split("score_difference", 45)),
        (
            "la-liga-2006-07",
            {"tiebreaks": "head_to_head,score_difference"},
            ["Real Madrid", "Barcelona"],
            76,
            Split("head_to_head_points", 4),
        ),
    ],
)
def test_real_seasons_end_as_they_did(season, settings, top_two, total, split):
    if not DATA.is_dir():
        pytest.skip("needs the real seasons in ../shared/data")
    lines = csv.DictReader((DATA / f"{season}.csv").read_text().splitlines())
    played = [scored([m["HomeTeam"]], [m["AwayTeam"]], int(m["FTHG"]), int(m["FTAG"])) for m in lines]
    rows = list(table([Result(1, sides, WIN) for sides in played], settings).values())
    assert [(row.entrant, row.points) for row in rows[:2]] == [(name, total) for name in top_two]
    assert rows[0].split == split
    assert [(row.rank, row.tally.played) for row in rows] == [(rank, 38) for rank in range(1, 21)]


def test_points_come_from_the_outcome_type_and_go_to_every_player_of_a_side():
    overtime = Result(2, scored("AB", "CD", 3, 2), Outcome(2, "Overtime", winner_points=2, loser_points=1))
    assert points(table([overtime, *results("A 1-1 C")], {"draw_points": 5})) == {"A": 7, "C": 6, "B": 2, "D": 1}


def test_an_unplayed_fixture_is_not_a_draw():
    rows = table("", groups=["AB"], unplayed=[("A", "B")])
    assert [(row.points, row.tally.played, row.rank) for row in rows.values()] == [(0, 0, 1), (0, 0, 1)]


def test_equal_entrants_share_a_rank():
    rows = table("A 1-0 B, A 1-0 C, B 1-0 D, C 1-0 D").values()
    assert [(row.rank, row.level, row.split) for row in rows] == [
        (1, False, None),
        (2, True, None),
        (2, True, None),
        (4, False, None),
    ]


def test_head_to_head_is_applied_again_to_those_still_level():
    # Among the four, A and B have the same points and scores, as have C and D. Each pair's own match then decides.
    played = "B 1-0 A, A 1-0 C, A 1-0 D, B 1-0 C, D 1-0 B, C 1-0 D, C 9-0 E, D 20-0 E"
    rows = table(played, {"tiebreaks": "head_to_head,score_difference"})
    assert list(rows) == list("BACDE")
    assert rows["B"].split == Split("head_to_head_points", 3)


def test_head_to_head_goes_on_to_difference_and_then_to_the_next_tiebreak():
    settings = {"tiebreaks": "head_to_head,score_for"}
    assert table("A 1-0 B, B 3-0 A", settings)["B"].split == Split("head_to_head_difference", 2)
    assert table("A 1-1 B, A 1-0 C, B 4-3 C", settings)["B"].split == Split("score_for", 5)


def test_forfeits_count_in_head_to_head():
    forfeit = Result(1, [Side(("A",), 2), Side(("B",), 1)], WIN)
    assert list(table([forfeit, *results("A 5-0 C")], {"tiebreaks": "head_to_head"})) == list("BAC")


def test_a_double_forfeit_is_a_loss_for_both():
    rows = table([Result(1, scored("A", "B", 0, 0), WIN, is_double_forfeit=True)])
    assert [(row.points, row.tally.drawn, row.tally.lost) for row in rows.values()] == [(0, 0, 1)] * 2


@pytest.mark.parametrize(("name", "of_a", "of_b"), [("buchholz", 9, 7), ("sonneborn_berger", 3, 1)])
def test_strong_opponents_break_a_tie_whatever_was_deducted_from_them(name, of_a, of_b):
    played = "B 1-0 D, A 1-0 C, C 1-0 F, D 0-0 F, E 1-0 A, E 1-0 B"
    rows = table(played, {"tiebreaks": name}, groups=["BA"], deductions={"C": 3})
    assert [(row.entrant, row.split.value) for row in rows.values()] == [("A", of_a), ("B", of_b)]


def test_wins_can_break_a_tie():
    assert table("A 0-0 C, A 0-0 C, A 0-0 C, B 1-0 D", {"tiebreaks": "wins"})["B"].rank == 1


def test_the_latest_drawing_of_lots_among_all_the_tied_settles_only_what_nothing_else_does():
    rows = table("A 1-1 B", lots=["AB", "BA", "AC"])
    assert [(row.entrant, row.rank, row.split.by) for row in rows.values()] == [("B", 1, "lots"), ("A", 2, "lots")]
    assert list(table("A 2-0 B, B 1-0 A", lots=["BA"])) == list("AB")


def test_deductions_and_byes_change_points_but_not_matches_played():
    rows = table("A 1-0 B", byes=["C"], walkover=Outcome(1, "Win", winner_points=2), deductions={"A": 4})
    assert points(rows) == {"C": 2, "B": 0, "A": -1}
    assert (rows["C"].tally.played, rows["C"].byes, rows["A"].deducted) == (0, 1, 4)


def test_annulling_takes_an_entrants_results_from_everyone():
    rows = table("A 1-0 B, C 1-0 A, B 1-0 C", withdrawals={"A": Withdrawal.ANNUL}, unplayed=[("A", "C")])
    assert [(row.entrant, row.rank, row.points) for row in rows.values()] == [("B", 1, 3), ("C", 2, 0), ("A", None, 0)]


def test_forfeiting_the_rest_keeps_what_was_played():
    gone = dict.fromkeys("AD", Withdrawal.FORFEIT_REST)
    rows = table("A 1-0 B", groups=["ABCD"], withdrawals=gone, unplayed=[("C", "A"), ("A", "D"), ("B", "C")])
    assert points(rows) == {"A": 3, "C": 3, "B": 0, "D": 0}
    assert (rows["A"].tally.lost, rows["A"].withdrawn, rows["C"].tally.played) == (2, True, 1)


def test_each_group_has_a_table_of_its_own():
    tables = build_tables(Record(results("A 0-1 B, C 1-0 D"), groups=["AB", "CD"]), LeagueSettings())
    assert [[(row.entrant, row.rank) for row in rows] for rows in tables] == [
        [("B", 1), ("A", 2)],
        [("C", 1), ("D", 2)],
    ]


def test_the_cross_table_shows_each_meeting_from_the_rows_side():
    cells = cross_table(Record(results("A 2-1 B, B 3-0 A, A 0-0 C")), "ABC")
    assert [(each.at_home, each.score_for, each.score_against) for each in cells["A", "B"]] == [
        (True, 2, 1),
        (False, 0, 3),
    ]
    assert ("B", "C") not in cells


@pytest.mark.parametrize("seed", range(40))
def test_ranks_do_not_depend_on_the_order_of_results_and_every_split_tie_is_explained(seed):
    random = Random(seed)
    played = [Result(1, scored(*random.sample("ABCDEFGH", 2), *random.choices([0, 1], k=2)), WIN) for _ in range(14)]
    settings = {"tiebreaks": random.sample(list(TIEBREAKS), 3)}
    rows = table(played, settings)
    assert rows == table(played[::-1], settings)
    for row in rows.values():
        parted = any(other.points == row.points and other.rank != row.rank for other in rows.values())
        assert (row.split is not None) == parted


@pytest.mark.parametrize(
    ("cap", "refused", "allowed", "message"),
    [
        ("max_matches", ("E", "A"), ("E", "F"), "Ada has already played 1 match,"),
        ("max_with_partner", ("EF", "BA"), ("AC", "BD"), "Ada and Bob have already played 1 match together"),
        ("max_against_opponent", ("C", "A"), ("A", "B"), "Ada and Cy have already played 1 match against"),
    ],
)
def test_free_play_can_be_capped(cap, refused, allowed, message):
    settings, names = LeagueSettings.configure({cap: 1}), {"A": "Ada", "B": "Bob", "C": "Cy"}

    def play_after_one_match(sides, settings):
        caps = Caps(settings, names)
        caps.count([scored("AB", "CD", 1, 0)])
        caps.add(scored(*sides, 1, 0))

    play_after_one_match(allowed, settings)
    play_after_one_match(refused, replace(settings, fixtures="swiss"))
    with pytest.raises(Refused, match=message):
        play_after_one_match(refused, settings)


def test_tiebreaks_are_tidied_and_checked():
    settings = LeagueSettings.configure({"tiebreaks": " Wins, buchholz,"})
    assert settings.tiebreak_names == ["wins", "buchholz"]
    assert LeagueSettings.configure(settings.values()) == settings
    with pytest.raises(Refused, match="not “height”"):
        LeagueSettings.configure({"tiebreaks": "wins,height"})
