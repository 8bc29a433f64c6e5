"""What earns an award, and where it is shown."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from league.core.models import Competition
from league.core.queries.states import current_states
from league.core.rules.ruleset import Ruleset
from league.core.services.seasons import finish_competition, reopen_competition
from league.core.services.voids import void_matches
from league.stories.rules import keeps_bookmark
from league.tournaments.services.play_offs import hold_play_offs
from tests.challenges.club import club
from tests.stories.reading import awards, bring, work
from tests.support.factories import day, play, player, season
from tests.support.html import read
from tests.tournaments.building import bracket, draw, play_out, round_robin

LEAGUE = {"system": "championship"}


def test_an_upset_gives_the_chance_that_the_ratings_gave_and_is_shown_everywhere(client):
    ladder = season()
    bring(ladder, ["Ada>Bob"] * 20)
    work()
    ada, bob = (current_states(ladder, [pk])[pk] for pk in (player("Ada").pk, player("Bob").pk))
    chance = round(100 * ladder.ruleset.engine.chance([bob], [ada]))
    match = play(ladder, "Bob>Ada")
    assert awards(ladder, "upset") == [("Bob", chance)]
    assert awards(ladder, "streak_ended") == [("Bob", 20)]
    assert awards(ladder, "first_win") == [("Bob", 1)]
    assert awards(ladder, "streak") == [("Ada", 5), ("Ada", 10), ("Ada", 15), ("Ada", 20)]

    reason, link, root = f"Won with a chance of {chance}%", match.get_absolute_url(), "/competitions/ladder"
    pages = ["/", player("Bob").get_absolute_url(), f"{root}/stories/", f"{root}/weeks/{timezone.localdate()}/"]
    for address in [*pages, f"{root}/recap/", f"{root}/recap/{player('Bob').pk}/"]:
        html = client.get(address, follow=True).text
        assert reason in html
        assert f'href="{link}"' in html
    assert reason in read(client, link)
    found = client.get(f"/api/v1{root}/awards", {"match_id": match.pk}).json()["items"]
    assert [(each["kind"], each["players"][0]["name"]) for each in found][-1] == ("upset", "Bob")

    void_matches(ladder, [match.pk], None, "Never played")
    assert reason not in read(client, f"{root}/stories/")


@pytest.mark.parametrize("options", [{"team_mode": "individual"}, {"system": "skill", "team_mode": "individual"}])
def test_partners_share_an_award(client, options):
    ladder = season(**options)
    *_, last = bring(ladder, ["A+B>C+D"] * 30 + ["C+D>A+B"])
    assert [name for name, _chance in awards(ladder, "upset")] == ["C", "D"]
    assert "Upset · C + D" in read(client, f"/matches/{last}/")


def test_among_many_sides_an_upset_needs_longer_odds():
    ladder = season(system="skill")
    bring(ladder, ["A>B>C>D>E>F", "F>E>D>C>B>A"] * 2 + ["C>A>B>D>E>F"])
    assert awards(ladder, "upset") == []
    bring(ladder, ["A>B>C>D>E>F"] * 12 + ["F>A>B>C>D>E"], first_day=5)
    assert awards(ladder, "upset")[-1][0] == "F"
    assert awards(ladder, "streak_ended") == [("F", 12)]


def test_a_league_without_ratings_has_awards_and_a_champion_until_it_is_reopened(client):
    league = season("league", **LEAGUE)
    bring(league, ["A>B"] * 12 + ["B>A"] + ["A=B"] * 33 + ["B>A"] * 4)
    assert awards(league, "upset")[0][0] == "B"
    assert awards(league, "milestone") == [("A", 50), ("B", 50)]
    assert "The season so far" in read(client, "/competitions/league/recap/")
    finish_competition(league, None)
    assert awards(league, "champion") == [("A", 12)]
    assert awards(league, "most_improved") == [("B", 12)]
    assert 'href="/competitions/league/recap/"' in client.get("/competitions/league/").text
    assert "Finished first, with 12 wins." in read(client, f"/competitions/league/recap/{player('A').pk}/")
    recap = client.get("/api/v1/competitions/league/recap").json()
    assert (recap["matches"], [each["name"] for each in recap["champions"]]) == (50, ["A"])
    reopen_competition(league, None)
    assert awards(league, "champion", "most_improved") == []


def test_a_knockout_and_a_challenge_ladder_have_champions_and_several_groups_have_none(client):
    cup, groups, challenges = bracket(), round_robin(groups=2), club("A B", "list")
    play_out(cup)
    play_out(groups)
    bring(challenges, ["B>A"])
    for each in cup, groups, challenges:
        finish_competition(each, None)
    assert [awards(each, "champion") for each in (cup, groups, challenges)] == [[("A", 2)], [], [("B", 1)]]
    assert "Champion · A" in read(client, cup.events.latest("at", "pk").get_absolute_url())
    for each in cup, groups, challenges:
        assert "Season recap" in read(client, f"/competitions/{each.slug}/recap/")
        assert "Matches" in read(client, f"/competitions/{each.slug}/recap/{player('B').pk}/")


def test_a_league_gives_up_its_champion_when_play_offs_are_drawn():
    finish_competition(league := play_out(round_robin()), None)
    assert awards(league, "champion") == [("A", 3)]
    cup = Competition(name="Cup", slug="cup", mode="bracket", ruleset=Ruleset.choose("bracket"))
    hold_play_offs(league, cup, 2, None)
    draw(cup)
    assert awards(league, "champion") == []


def test_a_new_season_showers_nobody_with_awards():
    ladder = season()
    bring(ladder, ["A>B", "C>D", "B>C", "D>A"])
    work()
    assert not ladder.awards.exists()


def test_a_private_leagues_match_earns_an_award_that_only_its_readers_see(client, owner):
    ladder = season()
    league = season("secret", visibility="private", counts_for="ladder", **LEAGUE)
    bring(ladder, ["Ada>Bob"] * 20)
    match = play(league, "Bob>Ada")
    assert [name for name, _chance in awards(ladder, "upset")] == ["Bob"]
    root, bob, today = "/competitions/ladder", player("Bob").pk, timezone.localdate()
    addresses = [f"/players/{bob}/?in=ladder", f"{root}/stories/", f"{root}/weeks/{today}/", f"{root}/recap/"]
    addresses += [f"{root}/recap/{bob}/"]
    for address in ["/", *addresses, *(f"/api/v1{root}/{call}" for call in ("awards", f"weeks/{today}", "recap"))]:
        response = client.get(address, follow=True)
        assert response.status_code == 200
        assert not any(each in response.text for each in ("Won with a chance", "Ended a run", f"/matches/{match.pk}/"))
    client.force_login(owner)
    for address in [*addresses, match.get_absolute_url()]:
        assert "Won with a chance" in client.get(address, follow=True).text


def test_a_public_match_does_not_show_what_it_earned_in_a_private_ladder(client):
    ladder = season(visibility="private")
    league = season("league", counts_for="ladder", **LEAGUE)
    bring(ladder, ["Ada>Bob"] * 20)
    match = play(league, "Bob>Ada")
    assert awards(ladder, "upset")
    assert "Upset" not in read(client, match.get_absolute_url()) + read(client, "/")


def test_any_week_has_a_page(client):
    ladder = season()
    bring(ladder, ["A>B"] * 7 + ["B>A"] * 2, per_day=1)
    play(ladder, "A>B", at=day(30))
    work()
    root = "/competitions/ladder/weeks"
    assert client.get(f"{root}/2024-01-07/").url == f"{root}/2024-01-01/"
    week = client.get(f"/api/v1{root}/2024-01-07").json()
    assert (week["matches"], week["leaders"]["most_wins"][0]["figure"], len(week["awards"])) == (7, 7, 1)
    quiet = client.get(f"{root}/2024-01-15/").text
    assert all(each in quiet for each in ("no results in this week", f"{root}/2024-01-08/", f"{root}/2024-01-29/"))
    for text in "2024-02-30", "soon", "9999-12-31", "0001-01-01":
        assert client.get(f"{root}/{text}/").status_code == 404


@pytest.mark.parametrize("options", [{}, LEAGUE])
def test_recording_a_result_reads_and_writes_no_story(options):
    competition = season(**options)
    play(competition, "A>B")
    work()
    with CaptureQueriesContext(connection) as queries:
        play(competition, "A>B")
        play(competition, "A>B", at=day(0))
    assert not [each for each in queries if "chronicle" in each["sql"] or "award" in each["sql"]]


def test_bookmarks_are_few_and_one_is_always_near():
    for latest in range(1, 300):
        kept = [0] + [number for number in range(1, latest + 1) if keeps_bookmark(number, latest)]
        assert len(kept) <= latest.bit_length() + 1
        for wanted in range(latest + 1):
            assert latest - max(each for each in kept if each <= wanted) <= 4 * (latest - wanted)
