"""Forecasts as readers get them, with the worker's part done by hand."""

from unittest.mock import Mock

import pytest

from league.core.models import Competition, Match
from league.core.rules.ruleset import Ruleset
from league.core.services.competitions import change_options
from league.core.services.matches import Result, edit_match
from league.core.services.recalculation import catch_up
from league.forecasts import services
from league.forecasts.models import Forecast
from league.infra.models import Job
from league.tournaments.services.draws import propose_draw, publish_draw
from league.tournaments.services.play_offs import hold_play_offs
from ratings.errors import Refused
from ratings.systems import SYSTEMS
from tests.support.api import Api
from tests.support.factories import day, play, player, season
from tests.support.html import read
from tests.tournaments.building import bracket, correct, entered, play_out, play_round, round_robin, swiss

pytestmark = pytest.mark.django_db
PAGE, FIXTURES = "/competitions/groups/forecast/", "/competitions/groups/fixtures/"


def work():
    services.ask_for_next_forecast()
    while job := Forecast.objects.due().first():
        services.run_forecast(job.pk)


def forecast(slug="groups"):
    return Api().get(f"/competitions/{slug}/forecast")


def titles(slug="groups"):
    work()
    return {each["name"]: each["title"] for each in forecast(slug)["entrants"]}


def fixtures(slug="groups"):
    work()
    items = Api().get(f"/competitions/{slug}/forecast/fixtures")["items"]
    return {"".join(side[0]["name"] for side in each["sides"]): each for each in items}


def swap(match):
    match.refresh_from_db()
    first, second = match.sides
    edit_match(match, Result([second._replace(players=first.players), first._replace(players=second.players)]), None)


def ladder_led_by_d(**options):
    ladder = season(**options)
    return ladder, [play(ladder, f"D>{name}", (5, 0), at=day(n)) for n, name in enumerate("ABCABCABC")]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_league_takes_its_chances_from_its_ladder(system):
    ladder_led_by_d(system=system, entrants="players")
    round_robin(counts_for="ladder")
    assert len(found := fixtures()) == 6
    assert all((each["win"] > 0.5) == pair.startswith("D") for pair, each in found.items() if "D" in pair)
    assert sum(titles().values()) == pytest.approx(1, abs=0.001)


def test_it_says_when_it_is_behind_and_heals_after_a_correction_in_either(client):
    ladder, matches = ladder_led_by_d(system="skill")
    league = round_robin(counts_for="ladder", promoted=2, play_off_places=3)
    assert forecast()["status"] == "pending"
    assert "being worked out" in read(client, PAGE)
    assert "%" not in read(client, FIXTURES)
    play(league, "A>D", (2, 0))
    first = titles()
    assert "Finish top Promotion Play-offs" in read(client, PAGE)
    assert "played out 100 times, with chances from the ratings in" in read(client, PAGE)
    assert "%" in read(client, FIXTURES, round=2)
    assert "%" in read(client, player("A").get_absolute_url(), **{"in": "groups"})
    assert "Chances" in read(client, Match.objects.filter(competition=league, status="scheduled").first())

    in_league = Match.objects.filter(competition=league, status="final").first()
    correct(matches[-1], "D>C", (0, 5))
    assert forecast()["status"] == "out_of_date"
    assert "out of date" in read(client, PAGE)
    assert "out of date" in read(client, FIXTURES)
    assert titles() == first, "It waits for the recalculation"
    catch_up(ladder)
    assert titles() != first
    assert "out of date" not in read(client, PAGE) + read(client, FIXTURES)
    correct(matches[-1], "D>C", (5, 0))
    catch_up(ladder)
    assert titles() == first

    swap(in_league)
    catch_up(ladder)
    assert titles() != first
    swap(in_league)
    catch_up(ladder)
    assert (titles(), forecast()["status"]) == (first, "current")


def test_only_pages_that_can_show_chances_load_its_stylesheet(client):
    ladder, matches = ladder_led_by_d()
    fixture = Match.objects.filter(competition=round_robin(), status="scheduled").first()
    own_page = player("A").get_absolute_url()
    for url in PAGE, FIXTURES, fixture.get_absolute_url(), f"{own_page}?in=groups":
        assert "forecasts/forecasts" in client.get(url).text
    for url in ladder.get_absolute_url(), matches[0].get_absolute_url(), f"{own_page}?in={ladder.slug}":
        assert "forecasts/forecasts" not in client.get(url).text


def test_a_private_ladder_shows_nothing_through_a_public_league(client):
    ladder, _matches = ladder_led_by_d(name="Hush")
    round_robin(counts_for="ladder")
    assert fixtures()["AD"]["win"] < 0.5
    assert "Hush" in read(client, PAGE)
    assert "%" in read(client, FIXTURES)
    change_options(ladder, {"visibility": Competition.Visibility.PRIVATE}, None)
    assert (forecast()["status"], forecast()["entrants"]) == ("pending", [])
    assert "%" not in read(client, FIXTURES) + read(client, PAGE)
    assert {each["win"] for each in fixtures().values()} == {0.5}
    play(ladder, "D>A")
    assert forecast()["status"] == "current"
    assert "Hush" not in read(client, PAGE)


def test_without_a_ladder_it_goes_by_its_own_results_and_then_by_the_qualifying(client):
    league = round_robin(legs=2)
    assert {(each["win"], each["draw"]) for each in fixtures().values()} == {(0.5, None)}
    play(league, "B=C", (1, 1))
    play(league, "A>D", (3, 0))
    assert fixtures()["DA"]["loss"] > 0.5
    assert fixtures()["DA"]["draw"] > 0
    assert "from the results so far" in read(client, PAGE)

    play_out(league)
    cup = Competition(name="Cup", slug="cup", mode="bracket", ruleset=Ruleset.choose("bracket"))
    hold_play_offs(league, cup, 4, None)
    publish_draw(cup, propose_draw(cup), None)
    assert next(iter(titles("cup"))) == "A"
    assert titles("cup")["A"] > 0.4


def test_home_advantage_counts():
    round_robin(first_side="home")
    assert all(each["win"] > each["loss"] for each in fixtures().values())


def test_only_what_is_certain_is_shown_as_certain(client):
    play_round(bracket("ABCD", best_of=3))
    assert [titles("cup")[name] for name in "CD"] == [0, 0]
    assert read(client, "/competitions/cup/forecast/").count(" 0% ") == 2
    league = round_robin()
    for loser in "BC":
        play(league, f"A>{loser}")
    assert all(0 < chance < 1 for chance in titles().values())
    play(league, "A>D")
    assert titles() == {"A": 1, "B": 0, "C": 0, "D": 0}
    assert " 100% " in read(client, PAGE)


def test_the_tab_is_there_only_while_something_is_left_to_play(client):
    assert "Forecast" not in read(client, season())
    assert client.get("/competitions/ladder/forecast/").status_code == 404
    assert "Forecast" not in read(client, entered("soon", "AB", mode="bracket"))
    rounds = swiss("ABCDE")
    play_round(rounds)
    assert "Forecast" in read(client, rounds)
    assert len(titles("swiss")) == 5
    league = round_robin()
    work()
    play_out(league)
    assert "Forecast" not in read(client, league)
    assert "Nothing to forecast" in read(client, PAGE)
    assert forecast()["status"] == "nothing_to_play"


def test_a_failure_is_shown_and_the_next_result_tries_again(client, monkeypatch):
    league = round_robin()
    with monkeypatch.context() as patch:
        patch.setattr(services, "simulate", Mock(side_effect=Refused("No")))
        work()
    assert "could not be worked out" in read(client, PAGE)
    play(league, "A>B")
    assert len(titles()) == 4


def test_one_runs_at_a_time_and_an_idle_site_writes_nothing():
    round_robin(), bracket()
    for _tick in range(2):
        services.ask_for_next_forecast()
    assert Forecast.objects.count() == 1
    work()
    work()
    assert list(Forecast.objects.values_list("state", "attempt")) == [(Job.State.DONE, 1)] * 2
