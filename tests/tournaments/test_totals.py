from datetime import timedelta
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from league.core.models import Match
from league.core.services.recalculation import request_replay
from league.core.services.seasons import finish_competition
from league.core.services.voids import propose_void, void_matches
from league.merging.services.merges import merge_players, unmerge_players
from league.tournaments.queries.placings import tournament_differences
from league.tournaments.queries.results import final_matches, results_in
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import tables_of
from league.tournaments.rules.tables import LeagueSettings, Record, build_tables
from league.tournaments.services import rulings, validation
from ratings.errors import Refused
from tests.reporting.cast import report
from tests.support.factories import play, player
from tests.tournaments.building import correct, free_play, table

pytestmark = pytest.mark.django_db


def from_scratch(tournament, matches):
    results = list(results_in(matches, {each.id: each for each in tournament.ruleset.outcomes}))
    record = Record(results, groups=tournament.groups, withdrawals=tournament.withdrawals)
    return build_tables(record, LeagueSettings.of(tournament.ruleset))


@pytest.mark.parametrize("tiebreaks", ["head_to_head", "score_difference,buchholz"])
def test_tables_from_totals_equal_those_from_every_match(tiebreaks):
    league, random, now = free_play(tiebreaks=tiebreaks), Random(1), timezone.now()

    def anything():
        a, b, c, d = random.sample("ABCDEFGH", 4)
        return random.choice([(f"{a}>{b}", [2, 1]), (f"{a}={b}", [1, 1]), (f"{a}+{c}>{b}+{d}", None)])

    matches = [play(league, *anything(), at=now - timedelta(hours=hours)) for hours in range(20)]
    for match in matches[:12:3]:
        correct(match, *anything(), outcome="Forfeit")
    void_matches(league, [match.pk for match in matches[1:9:3]], None)
    rulings.make_rulings(league, rulings.withdrawal(player("C"), "annul"), None)
    league.refresh_from_db()
    final, earlier = final_matches(league), now - timedelta(hours=9)
    for tournament, counted in (
        (Tournament(league), final),
        (Tournament(league, until=earlier), final.filter(at__lte=earlier)),
        (Tournament(league, events=propose_void(league, [matches[2].pk]).events), final.exclude(pk=matches[2].pk)),
    ):
        assert tables_of(tournament) == from_scratch(tournament, counted)
    assert list(tournament_differences(league)) == []


def test_a_table_without_ties_reads_no_match():
    league = free_play()
    play(league, "A>B")
    with CaptureQueriesContext(connection) as queries:
        tables_of(Tournament(league))
    assert not any(f'FROM "{Match._meta.db_table}"' in each["sql"] for each in queries)


def test_verify_finds_a_wrong_total_and_a_replay_mends_it():
    league = free_play()
    play(league, "A>B")
    league.totals.filter(player=player("A")).update(won=2)
    assert list(tournament_differences(league)) == ["A: the stored totals do not follow from the matches."]
    request_replay(league, None)
    assert list(tournament_differences(league)) == []


def test_a_full_championship_takes_corrections_but_no_more_matches_or_players(monkeypatch):
    monkeypatch.setattr(validation, "MAX_MATCHES", 2)
    monkeypatch.setattr(validation, "MAX_PLAYERS", 2)
    league = free_play()
    first = play(league, "A>B")
    with pytest.raises(Refused, match="up to 2 players"):
        play(league, "A>C")
    report(league, "A", "A > B")
    with pytest.raises(Refused, match="up to 2 matches"):
        play(league, "A>B")
    assert correct(first, "B>A").is_final_match


@pytest.mark.parametrize("is_finished", [False, True])
def test_totals_follow_a_merge_and_its_undoing(is_finished):
    league = free_play()
    play(league, "X>B")
    if is_finished:
        finish_competition(league, None)
    else:
        play(league, "A>B")
    before = table(league)
    merge = merge_players(player("X"), player("A"), None)
    assert table(league)[0] == (1, "A", 3 if is_finished else 6)
    unmerge_players(merge, None)
    assert (table(league), list(tournament_differences(league))) == (before, [])
