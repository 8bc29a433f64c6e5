import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from icalendar import Calendar

from league.core.models import Match
from league.core.services.competitions import change_options
from league.core.services.players import save_player
from league.core.services.seasons import finish_competition
from league.core.services.view_links import replace_view_link
from league.tournaments.queries.state import Tournament
from league.tournaments.services import rulings
from league.tournaments.services.fixtures import schedule_fixtures
from tests.reporting.cast import account
from tests.support.factories import day, play, player, season
from tests.support.forms import Page
from tests.support.html import read
from tests.tournaments.building import bracket, entered, free_play, play_out, play_round, round_robin, swiss, waiting

pytestmark = pytest.mark.django_db

NASTY = "<script>alert(1)</script>"


def addresses(competition):
    own = "places" if competition.mode == "bracket" else "cross-table"
    names = ("standings", "standings-csv", "fixtures", "calendar", "print", "rules", "matches", "tv", own)
    found = [reverse(name, args=[competition.slug]) for name in names]
    for entrant in competition.entrants.order_by("seed")[:1]:
        found += [f"{found[0]}?follow={entrant.player_id}", f"{found[2]}?player={entrant.player_id}"]
        found.append(entrant.player.get_absolute_url())
    matches = Match.objects.filter(competition=competition).order_by("pk")
    return found + [match.get_absolute_url() for match in (matches.first(), matches.last()) if match]


@pytest.mark.parametrize("start", [round_robin, swiss, bracket])
def test_every_page_keeps_names_as_text_and_a_private_competition_to_itself(client, start):
    competition = start([NASTY, *"BCDE"], visibility="private")
    play_round(competition)
    for address in addresses(competition):
        assert client.get(address).status_code == 404
    client.get(reverse("view-link", args=[competition.view_token]))
    for address in [*addresses(competition), "/"]:
        response = client.get(address)
        assert response.status_code == 200
        assert NASTY not in response.text or "html" not in response["Content-Type"]


@pytest.mark.parametrize(
    ("mode", "names"), [("bracket", ""), ("bracket", "A"), ("championship", ""), ("championship", "AB")]
)
def test_pages_work_before_there_is_a_draw_and_shrug_off_nonsense(client, mode, names):
    for address in addresses(entered("early", names, mode=mode)):
        for query in ("", "round=%00&page=-1&player=1e9&follow=²&q=%00&at=0001-01-01"):
            assert client.get(address + "?&"["?" in address] + query).status_code in (200, 400, 404)


@pytest.mark.parametrize("start", [round_robin, bracket])
def test_pages_take_as_many_queries_for_a_large_field_as_for_a_small_one(client, start):
    counts = []
    for size in (8, 16):
        competition = start([f"P{size}-{n}" for n in range(size)])
        play_round(competition)
        pages = addresses(competition)
        with CaptureQueriesContext(connection) as queries:
            for address in pages:
                client.get(address)
        counts.append(len(queries))
        change_options(competition, {"slug": f"done-{size}"}, None)
    assert counts[0] == counts[1]


def test_a_ladder_has_none_of_these_pages_and_a_tournament_no_head_to_head(client):
    season(), bracket()
    for name in ("fixtures", "calendar", "print", "places", "cross-table"):
        assert client.get(reverse(name, args=["ladder"])).status_code == 404
    assert client.get(reverse("choose-rivals", args=["cup"])).status_code == 404


def test_the_table_says_what_split_each_tie_and_why_points_were_deducted(client):
    league = free_play(tiebreaks="head_to_head,score_difference")
    for text, scores in [("A>B", [1, 0]), ("B>C", [9, 0]), ("D>C", [1, 0]), ("D>E", [1, 0])]:
        play(league, text, scores)
    assert "A Head to head: 3 pts" in read(client, league)
    rulings.make_rulings(league, rulings.deduction(player("D"), 2, "Fielded a ringer"), None)
    assert "D: 2 points deducted. Fielded a ringer" in read(client, league)
    assert "1 D 1–0 1–0 4" in read(client, reverse("cross-table", args=["league"]))


def test_the_bracket_follows_an_entrant_and_final_places_reach_players_pages(client):
    cup = bracket("ABCDE")
    top_seed = player("A")
    assert "Still in" in read(client, top_seed)
    top_seed.name = "Ada"
    read(client, cup)
    save_player(top_seed, None)
    assert "Ada" in read(client, cup)
    finish_competition(play_out(cup), None)
    page = read(client, cup, q="d")
    assert "Ada is the champion" in page
    assert "The path of D 3rd Stop following Quarter-finals D 2–0 E Semi-finals Ada 2–0 D" in page
    assert "Past seasons 5 Cup" in read(client, player("E"))
    assert "head-to-head" not in client.get(player("E").get_absolute_url()).text


def test_a_player_reports_their_fixture_on_the_form(client):
    groups = round_robin("AB")
    client.force_login(account("A"))
    assert "Report" in read(client, reverse("report", args=["groups"]))
    page = Page(client, client.get(reverse("report-scheduled", args=[Match.objects.get().pk])))
    scores = dict(zip(re.findall(r'name="([\w-]*score[\w-]*)"', page.html), (2, 1), strict=True))
    assert "The result is in" in page.press("check", scores).press("send").text
    assert waiting(groups) == []


def test_an_entrant_with_a_bye_can_see_a_private_bracket(client):
    cup = bracket("ABC", visibility="private")
    client.force_login(account("A"))
    assert "Winner of 1" in read(client, cup)
    assert cup.view_token not in client.get(reverse("fixtures", args=["cup"])).text


def test_the_calendar_has_dated_fixtures_and_a_private_one_needs_the_view_link():
    groups = round_robin(["Ada; \\n BEGIN:VEVENT, " + "é" * 70, "B", "C"], visibility="private")
    timed, all_day, _undated = Tournament(groups).games
    schedule_fixtures(groups, {timed.id: day(1, 19), all_day.id: day(2, 0)}, None)
    address = reverse("calendar-by-link", args=[groups.view_token])
    first, second = Calendar.from_ical(Client().get(address).content).walk("VEVENT")
    assert (first["dtstart"].dt, second["dtstart"].dt) == (day(1, 19), day(2).date())
    assert "BEGIN:VEVENT, " + "é" * 70 in first["summary"] + second["summary"]
    replace_view_link(groups, None)
    assert Client().get(address).status_code == 404


def test_a_long_table_is_paged_and_searched(client, monkeypatch):
    monkeypatch.setattr("league.tournaments.views.overview.ROWS_PER_PAGE", 2)
    address = round_robin(["Ada", "Bob", "Cyd"]).get_absolute_url()
    pages = (client.get(address + query).text for query in ("", "?page=2", "?q=bo"))
    assert [[name for name in ("Ada", "Bob", "Cyd") if f">{name}<" in page] for page in pages] == [
        ["Ada", "Bob"],
        ["Cyd"],
        ["Bob"],
    ]


def test_nobody_is_first_before_a_match_has_been_played(client):
    groups = round_robin()
    assert "rank-1" not in client.get(groups.get_absolute_url()).text
    play_round(groups)
    assert "rank-1" in client.get(groups.get_absolute_url()).text
