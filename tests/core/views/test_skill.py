"""How the Skill system shows what it knows, and where its chances are used."""

import csv
import re
from datetime import timedelta
from fractions import Fraction
from random import Random

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from league.core.queries.match_workings import report_for
from league.core.queries.results import listed_by_id
from league.core.queries.standings import Standings
from league.core.services.starting_ratings import set_starting_ratings
from league.core.views.wording.explanations import explanations
from league.reporting.queries.opponents import fairest_teams
from league.tournaments.queries.qualifiers import seed_from
from tests.importing.commands import run
from tests.queues.cast import playing, queue_for, teams
from tests.reporting.cast import account
from tests.support.api import Api
from tests.support.factories import day, play, player, season
from tests.support.html import read

pytestmark = pytest.mark.django_db


def test_the_steps_add_up_exactly_as_they_are_shown():
    ladder, random, ids, seen = season(system="skill", first_side="home"), Random(1), [], set()
    for number in range(40):
        names = random.sample("ABCDE", 5)
        sides = random.choice([names[:2], names[:2], ["+".join(names[:2]), names[2]], names[:3]])
        scores = [random.randrange(9) + 9 * ("A" in side) for side in sides] if number % 4 else None
        ids.append(play(ladder, ">".join(sides), scores, at=day(20 * number)).pk)
    for match in listed_by_id(ladder, ids):
        for each in explanations(match, report_for(AnonymousUser(), match)):
            _chance, *parts, _sureness = each.steps
            assert sum(Fraction(step.figure.replace("−", "-")) for step in parts) == each.entry.change
            seen |= {step.text for step in each.steps}
    for words in "at home", "being away", "has faded", "held over from", "score was better", "other sides":
        assert any(words in text for text in seen), words


def test_a_rating_is_shown_with_its_deviation_everywhere(client):
    ladder = season(system="skill")
    for days in 3, 2:
        match = play(ladder, "Ada>Bob", at=timezone.now() - timedelta(days=days))
    ladder.refresh_from_db()
    ada = Standings(ladder)[:1][0]
    shown = f"{ada.rating} ± {ada.deviation}"
    assert shown in read(client, ladder.get_absolute_url())
    profile = read(client, ada.player.get_absolute_url())
    assert shown in profile
    assert "Not sure enough yet" in profile
    markup = client.get(ada.player.get_absolute_url()).text
    assert len(re.search(r'class="band" points="(.*?)"', markup)[1].split()) == 6
    assert Api().get("/competitions/ladder/standings")["items"][0]["deviation"] == ada.deviation
    assert Api().get(f"/competitions/ladder/players/{ada.player.pk}")["deviation"] == ada.deviation
    assert "deviation_after" in str(Api().get(f"/matches/{match.pk}"))
    first = next(csv.DictReader(run("standings", "ladder", "--format", "csv").out.splitlines()))
    assert first["deviation"] == str(ada.deviation)
    assert "How sure a rating is" in read(client, "/competitions/ladder/rules/")


def test_other_systems_show_no_deviation(client):
    ladder = season()
    play(ladder, "Ada>Bob")
    assert "±" not in read(client, ladder.get_absolute_url()) + read(client, player("Ada").get_absolute_url())
    assert "deviation" not in Api().get("/competitions/ladder/standings")["items"][0]
    assert "deviation" not in run("standings", "ladder").out


@pytest.mark.parametrize(("first_side", "partner"), [("none", "B"), ("home", "C")])
def test_the_fairest_teams_allow_for_home_advantage(first_side, partner):
    ladder = season(system="skill", first_side=first_side, home_advantage=80)
    players = [player(name) for name in "ABCD"]
    set_starting_ratings(
        ladder, {each.pk: start for each, start in zip(players, (1000, 1040, 960, 1080), strict=True)}, None
    )
    assert [each.name for each in fairest_teams(ladder, players)[0]] == ["A", partner]


def test_a_favourite_is_seeded_high_even_without_a_rank():
    ladder = season(system="skill", placement_matches=3, sure_deviation=0)
    for text in "A>B", "A>B", "A>B", "N>A":
        play(ladder, text)
    ladder.refresh_from_db()
    field = seed_from(ladder, [player(name).pk for name in "BUAN"]).field
    assert (field[0], field[-1]) == (player("N").pk, player("B").pk)


@pytest.mark.parametrize(("first_side", "order"), [("none", ["Ada", "Bob"]), ("white", ["Bob", "Ada"])])
def test_a_queue_gives_the_first_move_to_the_weaker_player(client, first_side, order):
    ladder = season(system="skill", first_side=first_side, home_advantage=40)
    client.force_login(account("Ada"))
    set_starting_ratings(ladder, {player("Ada").pk: 1040}, None)
    assert teams(playing(queue_for(ladder, team_size=1), "Ada", "Bob")) == order
    shown = float(re.search(r"your team's chance is ([\d.]+)%", read(client, "/queues/pick-up/"))[1])
    assert shown == 50 if first_side == "white" else shown > 50


def test_the_fairest_teams_give_home_advantage_to_the_weaker_one():
    ladder = season(system="skill", first_side="home", home_advantage=80)
    players = [player(name) for name in "ABCD"]
    set_starting_ratings(ladder, dict(zip((each.pk for each in players), (1100, 950, 1200, 750), strict=True)), None)
    assert [[each.name for each in team] for team in fairest_teams(ladder, players)] == [["C", "D"], ["A", "B"]]
