import json
from dataclasses import replace
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from league.core.models import Match
from league.core.rules.notation import parse_line
from league.core.rules.scores import places_of
from league.core.services import rules
from league.core.services.disciplines import save_discipline
from league.core.services.matches import Result, edit_match, record_match
from league.core.services.players import find_or_create_players
from league.core.services.voids import void_matches
from league.tournaments.queries.placings import tournament_differences
from league.tournaments.queries.results import final_matches, outcomes_of, results_in
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import tables_of
from league.tournaments.rules.tables import LeagueSettings, Record, build_tables
from ratings.events import Side
from tests.importing.commands import run
from tests.support.html import read
from tests.tournaments.building import free_play

pytestmark = pytest.mark.django_db


def result(league, names, line, **details):
    scoring = league.ruleset.scoring
    scored = parse_line(line, scoring) if isinstance(line, str) else [(score, None) for score in line]
    ids = [find_or_create_players([name], teams=False).popitem()[1].pk for name in names]
    sides = zip(ids, places_of(scored, scoring), scored, strict=True)
    return Result([Side((pk,), place, *each) for pk, place, each in sides], **details)


def play(league, names, line):
    return record_match(league, result(league, names, line), None)


def fresh_count(league, ruleset):
    results = list(results_in(final_matches(league), outcomes_of(ruleset)))
    record = Record(results, groups=Tournament(league).groups, scoring=ruleset.scoring)
    return build_tables(record, LeagueSettings.of(ruleset))


@pytest.mark.parametrize("seed", range(4))
def test_stored_totals_equal_a_fresh_count_whatever_changes(seed):
    random, has_sets = Random(seed), seed % 2
    league = free_play(sport="tennis" if has_sets else "golf")
    lines = ["6-4 6-4", "4-6 7-6(5) 10-7", "6-0 3-6 5-7", "1-2"]
    settings = {
        "close_win_points": ["", 0.75],
        "close_loss_points": ["", 0.25],
        "points_per_score": [0, 0.33],
        "place_points": ["", "10,6.5,1"],
        "best_results": [0, 1, 3],
        "rank_by": ["points", "points_per_match"],
        "tiebreaks": ["game_ratio,buchholz_cut1", "head_to_head,score_ratio"],
    }

    def anything():
        names = random.sample("ABCDEF", 2 if has_sets else random.randint(2, 5))
        line = random.choice(lines) if has_sets else [random.choice([-2, 0.1, 0.2, 71.001]) for _name in names]
        outcome = random.choice(league.ruleset.outcomes).name
        return result(league, names, line, outcome=outcome)

    for step in range(30):
        stored = list(final_matches(league).order_by("pk"))
        if step % 6 == 2:
            edit_match(random.choice(stored), anything(), None)
        elif step % 10 == 4:
            void_matches(league, [random.choice(stored).pk], None)
        elif step % 6 == 5:
            chosen = {name: random.choice(values) for name, values in settings.items()}
            proposed = rules.propose_settings(league, chosen).ruleset
            assert tables_of(Tournament(league, ruleset=proposed)) == fresh_count(league, proposed)
            rules.change_settings(league, chosen, None)
        elif step % 10 == 9:
            discipline = league.discipline
            flipped = "match_tiebreak" if has_sets else "lowest_wins"
            discipline.scoring = replace(discipline.scoring, **{flipped: not getattr(discipline.scoring, flipped)})
            save_discipline(discipline, None)
            discipline.outcome_types.update(winner_points=step / 4)
            rules.propagate(league, None)
        else:
            record_match(league, anything(), None)
        league.refresh_from_db()
        assert list(tournament_differences(league)) == []
        assert tables_of(Tournament(league)) == fresh_count(league, league.ruleset)


def test_a_table_speaks_its_sports_language(client):
    league = free_play(sport="padel")
    for names, line in ("AB", "6-4 3-6 10-7"), ("BC", "6-0 4-6 6-0"), ("CA", "6-4 4-6 6-4"):
        play(league, names, line)
    text = read(client, league)
    assert "W–L Sets Games Points" in text
    assert "B Game difference: +10 2 1–1 3:3 26:16 1" in text
    assert run("standings", "league", "--format", "csv").out.splitlines()[:2] == [
        "rank,name,points,played,won,drawn,lost,score_for,score_against,score_difference,group,tiebreak,games_for,"
        "games_against",
        "1,B,1,2,1,0,1,3,3,0,,game_difference,26,16",
    ]


def test_chess_players_see_halves_and_programs_get_numbers(client):
    league = free_play(sport="chess", rank_by="points_per_match")
    for names, line in ("AB", "½-½"), ("AB", "½-½"), ("AC", "½-½"):
        play(league, names, line)
    assert "3 0–3–0 1½ 0.50" in read(client, league)
    printed = {
        row["name"]: repr(row["points"]) for row in json.loads(run("standings", "league", "--format", "json").out)
    }
    assert printed == {"A": "1.5", "B": "1", "C": "0.5"}
    assert client.get("/api/v1/competitions/league/standings").json()["items"][0]["points_per_match"] == 0.5


def test_a_race_series_is_explained_and_reads_no_match(client):
    league = free_play(sport="racing", best_results=1)
    play(league, "ABC", [61.5, 62, 63])
    race = play(league, "AB", [61.5, 60])
    play(league, [f"R{number}" for number in range(50)], range(1, 51))
    void_matches(league, [Match.objects.latest("pk").pk], None)
    play(league, "AC", [1, 2])
    with CaptureQueriesContext(connection) as queries:
        tables_of(Tournament(league))
    assert not any(f'FROM "{Match._meta.db_table}"' in each["sql"] for each in queries)
    text = read(client, league)
    assert "A 43 pts dropped Matches won: 2 3 2 25" in text
    assert "Points by place: 25, 18, 15" in text
    assert "Points for the table: 18 and 25." in read(client, race)
