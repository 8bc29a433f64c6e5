"""`export_matches --with-forecasts`."""

import csv
from random import Random

import pytest
from django.core.management import CommandError

from league.core.queries.history import counted_events
from league.core.services.adjustments import adjust_rating
from ratings.evaluation import Trial
from ratings.events import Match
from ratings.replay import apply
from ratings.state import States
from ratings.systems import SYSTEMS
from tests.importing.commands import bring, named, run, sheet, table
from tests.support.factories import day, play, player, season

pytestmark = pytest.mark.django_db


def chances(slug):
    return [row["chance_a"] for row in csv.DictReader(run("export_matches", slug, "--with-forecasts").out.splitlines())]


def predicted(ladder):
    """By a replay, which predicts each match and only then rates it."""
    system = ladder.ruleset.engine
    trial = Trial(system, States(system.base))
    for event in counted_events(ladder):
        if isinstance(event, Match):
            yield f"{trial.forecast(event)[0][0]:.6f}"
        apply(system, event, trial.states)


def history(count=30):
    """With absences, home wins and neutral ground."""
    random = Random(2)
    rows = [
        f"{day(25 * number).date()},{','.join(random.sample('ABCDE', 2))},{random.choice(['5,1', '3,2', '0,4'])},"
        + ("FALSE" if number % 3 else "TRUE")
        for number in range(count)
    ]
    return sheet(*rows, header="played_at,side_a,side_b,score_a,score_b,neutral")


@pytest.mark.parametrize("system", SYSTEMS)
def test_it_is_what_the_system_predicted_and_the_file_imports_back(system):
    options = ("--create", "--set", f"system={system}", "--set", "first_side=home")
    bring(history(), *options)
    assert chances("club") == list(predicted(named()))
    assert len(set(chances("club"))) > 15
    bring(run("export_matches", "club", "--with-forecasts").out, *options, slug="copy")
    assert table("copy") == table()


def test_it_never_sees_the_result_and_follows_a_correction():
    for slug, scores in ("won", (9, 0)), ("lost", (0, 9)):
        ladder = season(slug, system="skill")
        play(ladder, "A>B", scores, at=day(2))
        adjust_rating(ladder, player("A"), 100, "Backdated", None, at=day(1))
    assert chances("won") == chances("lost")
    assert float(chances("won")[0]) > 0.55


def test_a_league_takes_them_from_its_ladder():
    ladder = season(system="skill")
    play(ladder, "A>B", at=day(0))
    league = season("league", system="championship", counts_for="ladder")
    play(league, "A>B", at=day(2))
    play(league, "B>C", at=day(1))
    play(league, "C>A", at=day(3), outcome="Forfeit")
    assert chances("league") == [*list(predicted(named("ladder")))[1:], ""]


def test_it_is_refused_where_there_is_nothing_to_add():
    season("league", system="championship")
    with pytest.raises(CommandError, match="counts for no ladder"):
        chances("league")
    with pytest.raises(CommandError, match="--format json"):
        run("export_matches", "league", "--with-forecasts", "--format", "json")
