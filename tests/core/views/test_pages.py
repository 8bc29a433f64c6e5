import re

import pytest
from django.core.cache import caches
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from league.core.rules.scales import Reading, rating_chart
from league.core.services.adjustments import adjust_rating
from league.core.services.disciplines import save_discipline
from league.core.services.players import save_player
from league.core.services.seasons import next_season
from tests.support.factories import day, play, player, season
from tests.support.html import addresses, read

pytestmark = pytest.mark.django_db


def test_an_empty_site_says_what_to_do_next(client, owner):
    assert "Sign in to see yours" in read(client, "/")
    client.force_login(owner)
    assert "Start a competition" in read(client, "/")


def test_home_shows_leaders_results_this_weeks_movers_and_past_winners(client):
    old = season("old")
    play(old, "Zed>Ada", at=day(0))
    new = next_season(old, "new", {}, None)
    play(new, "Cy>Di", (10, 0), at=day(1))
    play(new, "Ada>Bob", (6, 4))

    page = read(client, "/")
    assert "New 2 matches 1 Cy 1032 2 Ada 1019" in page
    assert "New Ada +19 6 won Bob −19 4" in page
    assert "last 7 days. Ada New +19 Finished seasons Old 1 Zed" in page


def test_a_profile_has_peak_streaks_partners_opponents_and_past_places(client):
    old = season("old")
    play(old, "Bob>Ada")
    new = next_season(old, "new", {}, None)
    for text in ("Ada+Bob>Cy+Di", "Ada+Bob>Cy+Di", "Ada+Bob>Cy+Di", "Bob+Di>Ada+Cy", "Di>Ada"):
        play(new, text)

    page = read(client, player("Ada"))
    assert "Peak 1044" in page
    assert "W W W L L 2 defeats in a row Best streak 3" in page
    assert re.search(r"Best partners Bob 3–0–0 \D+ Toughest opponents Bob 0–0–1 \D+ Di 3–0–2", page)
    assert "Past seasons 2 Old 984" in page
    assert "Rating 984" in read(client, player("Ada"), **{"in": "old"})


def test_figures_from_a_window_say_so(client, monkeypatch):
    monkeypatch.setattr("league.core.queries.profiles.WINDOW", 2)
    monkeypatch.setattr("league.core.queries.head_to_head.WINDOW", 2)
    ladder = season()
    for _ in range(3):
        play(ladder, "Bob>Ada")
    assert "Toughest opponents Over the last 2 matches Bob 0–0–2" in read(client, player("Ada"))
    assert re.search("Among the last .* Against Ada 2 0 0", read(client, addresses(ladder)["head-to-head"]))


def test_an_adjustment_shows_without_its_reason(client):
    ladder = season()
    play(ladder, "Ada>Bob")
    adjustment = adjust_rating(ladder, player("Ada"), -30, "Swore at the umpire", None)
    page = read(client, player("Ada"))
    assert "Adjustment by the organisers −30" in page
    assert "umpire" not in page
    assert client.get(reverse("match", args=[adjustment.pk])).status_code == 404


def test_a_team_and_its_members_lead_to_each_other(client):
    play(season(system="margin"), "Ants>Bees", (3, 0))
    ants = save_player(player("Ants", team=True), None, roster=[player("Ada")])
    assert "Roster Ada" in read(client, ants)
    assert "Teams Ants" in read(client, player("Ada"))
    assert client.get(reverse("player", args=[ants.pk])).url == ants.get_absolute_url()


def test_head_to_head_gives_the_records_the_chance_and_the_stakes(client):
    ladder = season()
    for text in ("Ada=Bob", "Ada+Bob=Cy+Di", "Ada>Bob"):
        play(ladder, text)
    page = read(client, addresses(ladder)["head-to-head"])
    assert "Ada 54.6% Rated 1016" in page
    assert "Against Bob 1 1 0 As teammates 0 1 0" in page
    assert "Ada wins +15 −15 A draw −1 +1 Bob wins −17 +17" in page

    assert "Why did Bob get +17?" in read(client, play(ladder, "Bob>Ada"))


@pytest.mark.parametrize("of_player", [False, True])
def test_paging_reaches_every_match_once_even_when_they_share_a_time(client, monkeypatch, of_player):
    monkeypatch.setattr("league.core.views.competitions.MATCHES_PER_PAGE", 2)
    ladder = season()
    ids = [play(ladder, "Ada>Bob", at=day(number // 3)).pk for number in range(7)]
    address, who = reverse("matches", args=["ladder"]), {"player": player("Ada").pk} if of_player else {}

    seen, query = [], who
    while query is not None:
        markup = client.get(address, query).text
        seen += map(int, re.findall(r'href="/matches/(\d+)/"', markup))
        older = re.search(r'rel="next" href="[^"]*before=(\d+)', markup)
        query = older and {**who, "before": older[1]}
    assert seen == ids[::-1]
    assert f'/matches/{ids[2]}/"' in client.get(address, {**who, "until": "2024-01-01"}).text


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"k": 24}, "24 points are at stake"),
        ({"system": "margin"}, "Equal 31 49 62"),
        ({"system": "climb", "inflation": 4}, "1200 or less gets 4 more"),
        ({"system": "arena"}, "After 7 idle days, each further one costs 10, up to 200"),
        ({"ends_on": "2999-01-31"}, "end of 31 Jan 2999, Europe/London time"),
        ({}, "Forfeit Does not affect ratings Tiers For show only: they change no rating. Diamond from 1500"),
    ],
)
def test_the_rules_use_the_seasons_own_numbers(client, options, phrase):
    season(**options)
    assert phrase in read(client, reverse("rules", args=["ladder"]))


def test_the_rules_stay_frozen_when_the_discipline_changes(client):
    discipline = season().discipline
    discipline.team_mode = "individual"
    save_discipline(discipline, None)
    assert "Teammates gain and lose equally" in read(client, reverse("rules", args=["ladder"]))


@pytest.mark.parametrize("ratings", [(1000, 1000), (0, 1), (984, 1016, 1003), (1, 1_000_000)])
def test_a_chart_keeps_its_line_between_a_few_gridlines(ratings):
    chart = rating_chart([Reading(day(0).date(), rating) for rating in ratings])
    assert all(0 <= float(point.y) <= 100 for point in chart.points)
    assert 2 <= len(chart.gridlines) <= 6
    assert chart.highest.reading.rating == max(ratings)


def test_names_stay_text_on_every_page(client):
    hostile = """<script x="'">&amp; 🏓 שלום"""
    ladder = season(name=hostile)
    names = [hostile.replace(">", "").replace("=", "") + each for each in "12"]
    play(ladder, ">".join(names))
    pages = addresses(ladder)
    del pages["standings-csv"], pages["rules"]
    for address in ("/", *pages.values()):
        markup = client.get(address).text
        assert "<script x" not in markup
        assert "<bdi>&lt;script x&quot;&#x27;&quot;&amp;amp; 🏓 שלום1</bdi>" in markup


@pytest.mark.parametrize("value", ["\x00", "9" * 30, "-1", "NaN", "0001-01-01", "9999-12-31", "x" * 300])
def test_odd_input_never_breaks_a_page(client, value):
    ladder = season()
    play(ladder, "Ada>Bob")
    for address in addresses(ladder).values():
        assert client.get(address, dict.fromkeys(["q", "at", "page", "before", "until", "in"], value)).status_code < 500
        assert client.get(address, {"player": value, "provisional": value}).status_code < 500
        if value == "9" * 30 and re.search(r"/\d+/", address):
            assert client.get(re.sub(r"\d+/$", f"{value}/", address)).status_code == 404


def test_no_page_asks_more_queries_of_a_longer_history(client):
    ladder = season()

    def counts():
        found = {}
        for name, address in {"home": "/", **addresses(ladder), "as of": "/competitions/ladder/?at=2999-01-01"}.items():
            caches["pages"].clear()
            with CaptureQueriesContext(connection) as queries:
                client.get(address)
            found[name] = len(queries)
        return found

    play(ladder, "Ada+Bob>Cy+Di")
    few = counts()
    for number in range(30):
        play(ladder, f"Ada+A{number}>Cy+C{number}")
    assert counts() == few
    assert max(few.values()) <= 15
