"""Matches that were not played out, and entrants who leave."""

from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from league.core.services.matches import Result, record_match
from league.core.services.seasons import finish_competition, reopen_competition
from league.core.services.voids import void_matches
from league.reporting.services.disputes import uphold_all
from league.tournaments.models import FinalPlace, Total
from league.tournaments.queries.placings import tournament_differences
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import tables_of
from league.tournaments.services.rulings import make_rulings, withdrawal
from ratings.events import Side
from tests.reporting.cast import report
from tests.support.factories import play, player
from tests.support.html import read
from tests.tournaments.building import bracket, draw, free_play, round_robin, swiss, table, waiting

pytestmark = pytest.mark.django_db


def forfeit(competition, winner, loser, scores=(None, None)):
    sides = [Side((player(winner).pk,), 1, scores[0]), Side((player(loser).pk,), 2, scores[1])]
    return record_match(competition, Result(sides, outcome="Forfeit"), None)


def withdraw(competition, name):
    make_rulings(competition, withdrawal(player(name), "forfeit_rest"), None)


def places(competition):
    return {name: rank for rank, name, _points in table(competition)}


@pytest.mark.parametrize("tiebreak", ["score_difference", "score_for"])
def test_a_forfeiters_score_counts_for_nobody(tiebreak):
    league = free_play(tiebreaks=tiebreak)
    forfeit(league, "A", "B", (0, 3))
    forfeit(league, "C", "D", (0, 0))
    assert places(league) == {"A": 1, "C": 1, "B": 3, "D": 3}
    assert list(tournament_differences(league)) == []


def test_a_forfeiters_score_does_not_count_head_to_head():
    league = free_play(tiebreaks="head_to_head")
    forfeit(league, "A", "B", (1, 9))
    play(league, "B>A", [1, 0])
    assert places(league) == {"A": 1, "B": 1}


def test_the_score_awarded_to_the_winner_counts():
    league = free_play()
    forfeit(league, "A", "B", (3, 1))
    tallies = [row.tally for row in tables_of(Tournament(league))[0]]
    assert [(each.score_for, each.score_against) for each in tallies] == [(3, 0), (0, 3)]


def test_a_table_archived_by_version_1_keeps_its_places_until_it_is_reopened():
    league = free_play()
    forfeit(league, "A", "B", (0, 3))
    play(league, "C>D+E", [2, 1])
    finish_competition(league, None)
    archived = {"C": 1, "A": 2, "B": 3, "D": 4, "E": 4}
    for name, rank in archived.items():
        FinalPlace.objects.filter(player=player(name)).update(rank=rank)
    Total.objects.update(scored_in_defeats=0, conceded_in_wins=0)

    import_module("league.migrations.0007_tournaments").split_scores(apps, None)
    assert (places(league), list(tournament_differences(league))) == (archived, [])
    assert Total.objects.get(player=player("A")).conceded_in_wins == 3
    reopen_competition(league, None)
    assert [row.tally.score_for for row in tables_of(Tournament(league))[0]] == [2, 0, 0, 1, 1]


@pytest.mark.parametrize("start", [round_robin, bracket])
@pytest.mark.parametrize("is_confirmed", [True, False])
def test_a_reported_win_waits_for_its_confirmation_after_a_withdrawal(start, is_confirmed, owner):
    competition = start("AB")
    match = report(competition, "A", "A > B")
    withdraw(competition, "A")
    assert [points for _rank, _name, points in table(competition)] == [0, 0]
    if is_confirmed:
        assert uphold_all(competition, {match.pk: match.report.version}, owner) == 1
    else:
        void_matches(competition, [match.pk], None)
    assert places(competition) == ({"A": 1, "B": 2} if is_confirmed else {"B": 1, "A": 2})


@pytest.mark.parametrize("by_withdrawal", [False, True])
def test_a_swiss_gives_no_bye_after_a_win_by_forfeit(by_withdrawal):
    night = swiss("ABCDEFGHIJ" if by_withdrawal else "ABCDEFGHI", swiss_rounds=6)
    loser, lucky = sorted(waiting(night)[-1].split("-"))
    if by_withdrawal:
        withdraw(night, loser)
    else:
        forfeit(night, lucky, loser)
    for _round in range(5):
        # They lose all the rest, and so sink to where the bye falls.
        for pair in waiting(night):
            if not (by_withdrawal and loser in pair):
                play(night, ">".join(sorted(pair.split("-"), key=lambda name: (name == lucky, name))), [2, 0])
        draw(night)
    byes = list(night.rulings.filter(kind="bye").values_list("player__name", flat=True))
    assert lucky not in byes
    assert len(set(byes)) == len(byes) >= 5


def test_a_double_forfeit_is_shown_whatever_its_outcome_type(client):
    league = free_play()
    record_match(league, Result([Side((player(name).pk,), 2) for name in "AB"]), None)
    Total.objects.update(double_forfeits=0)
    import_module("league.migrations.0007_tournaments").split_scores(apps, None)
    assert (read(client, league).count("Forfeited 1"), list(tournament_differences(league))) == (2, [])


def test_the_table_and_the_cross_table_show_forfeits(client):
    groups = round_robin("ABC")
    forfeit(groups, "A", "B", (3, 0))
    assert "A 1 win by forfeit" in read(client, groups)
    withdraw(groups, "C")
    text = read(client, groups)
    assert ("A 2 wins by forfeit" in text, "C Withdrew Forfeited 2" in text) == (True, True)
    assert "1 A 3–0 F W F 6" in read(client, reverse("cross-table", args=["groups"]))
