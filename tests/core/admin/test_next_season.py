"""Starting the next season, and taking that back."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from django.core.management import CommandError
from django.db import IntegrityError, connection

from league.core.admin.pages import page_url
from league.core.models import Competition, Discipline
from league.core.rules.ruleset import Ruleset
from league.core.rules.succession import next_name
from league.core.services.schedule import finish_ended_seasons
from league.core.services.seasons import delete_competition, finish_competition, next_season, reopen_competition
from league.core.services.voids import void_matches
from league.fair_play.models import FairPlayCase
from league.queues.models import Queue
from league.what_if.services import ask_what_if, run_what_if
from ratings.errors import Refused
from ratings.systems.base import NO_LIMIT
from tests.importing.commands import run
from tests.support.factories import day, play, player, ratings, season
from tests.tournaments.building import round_robin

pytestmark = pytest.mark.django_db


@pytest.fixture
def ladder():
    """A and B have played their first matches, and C has not."""
    ladder = season(placement_matches=2)
    for number, text in enumerate(["A>B", "A>B", "C>B"]):
        play(ladder, text, at=day(number))
    return ladder


def starts(competition):
    return dict(competition.starting_ratings.values_list("player__name", "rating"))


def test_carrying_over_first_shows_who_is_carried_and_who_is_not(admin, ladder):
    shown = admin.visit(page_url(ladder, "next_season")).press(carry_over="True")
    assert "Not carried over: 1 They have played fewer than 2 matches, so they start on 1000." in shown.text
    assert "C 1 1026 1000 Carried over from Ladder: 2" in shown.text
    assert "A 2 1058 1032 B 3 929 968" in shown.text
    assert not ladder.successors.exists()

    play(ladder, "C>A")
    shown = shown.press()
    assert "Carried over from Ladder: 3" in shown.text
    assert not ladder.successors.exists()
    shown.press()
    assert starts(ladder.successors.get()).keys() == {"A", "B", "C"}


def test_the_command_says_the_same_and_can_be_tried_first(ladder):
    tried = " ".join(run("next_season", "ladder", "two", "--set", "carry_over=on", "--dry-run").out.split())
    assert "A 2 1058 1032" in tried
    assert "fewer than 2 played: 1 Name Played Ends on Starts on C 1 1026 1000" in tried
    assert Competition.objects.get().is_open
    assert "Not carried over" in run("next_season", "ladder", "two", "--set", "carry_over=on").out
    with pytest.raises(CommandError, match="started already"):
        run("next_season", "ladder", "three")


def test_going_back_and_sending_the_form_again_starts_no_second_season(admin, ladder):
    form = admin.visit(page_url(ladder, "next_season"))
    form.press()
    assert "has been started already" in form.press(name="Another").text
    assert ladder.successors.count() == 1
    with pytest.raises(IntegrityError):
        Competition.objects.filter(pk=season("other").pk).update(predecessor=ladder)


@pytest.mark.django_db(transaction=True)
def test_two_people_at_once_start_one_season(ladder):
    def start(slug):
        try:
            return next_season(Competition.objects.get(pk=ladder.pk), slug, {}, None).slug
        except Refused:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as people:
        started = set(people.map(start, ["mine", "yours"]))
    assert started == {ladder.successors.get().slug, None}


def test_a_hidden_field_raises_no_error(admin, ladder):
    form = admin.visit(page_url(ladder, "next_season"))
    assert "less than or equal to 1" in form.press(carry_over="True", soft_reset="50").text
    assert "The new season is open" in form.press(carry_over="False", soft_reset="50").text
    assert ladder.successors.get().soft_reset == 0.5


def test_the_system_can_change_and_everyone_then_starts_level(admin, ladder):
    admin.visit(page_url(ladder, "next_season")).press(system="margin", carry_over="True")
    successor = ladder.successors.get()
    assert (successor.ruleset.system, successor.ruleset.entrants, starts(successor)) == ("margin", "players", {})


def test_a_what_if_leads_to_a_season_with_the_rules_that_were_tried(admin, ladder):
    run_what_if((what_if := ask_what_if(ladder, [Ruleset.choose("climb", settings={"k": 20})])).pk)
    address = page_url(ladder, "next_season", what_if=what_if.pk, column=1)
    assert address.replace("&", "&amp;") in admin.visit(page_url(what_if)).html
    admin.visit(address).press()
    rules = ladder.successors.get().ruleset
    assert (rules.system, rules.settings["k"]) == ("climb", 20)


@pytest.mark.parametrize(("was_chosen", "limit"), [(False, 200), (True, NO_LIMIT)])
def test_unlimited_decay_is_inherited_only_if_it_was_chosen(was_chosen, limit):
    arena = season(system="arena", decay_season_limit=NO_LIMIT)
    Competition.objects.update(keeps_unlimited_decay=was_chosen)
    assert next_season(arena, "two", {}, None).ruleset.settings["decay_season_limit"] == limit


def test_deleting_a_season_started_by_mistake_gives_back_its_qr_code_queues_and_cases(admin, ladder, client):
    Competition.objects.update(report_token="printed")
    queue = Queue.objects.create(name="Duels", slug="duels", competition=ladder)
    case = FairPlayCase.objects.create(competition=ladder, player=player("A"), began_at=day(1), opened_at=day(1))
    mistake = next_season(ladder, "mistake", {}, None)
    admin.visit(page_url(mistake, "delete")).press()
    reopen_competition(ladder, None)
    assert client.get("/report/printed/", follow=True).context["competition"] == ladder
    assert (ladder.queues.get(), ladder.fair_play_cases.get()) == (queue, case)
    assert next_season_is_offered(admin, ladder)


def next_season_is_offered(admin, competition):
    return page_url(competition, "next_season") in admin.visit(page_url(competition)).html


def test_deleting_an_empty_season_between_two_joins_them(ladder):
    third = next_season(second := next_season(ladder, "two", {}, None), "three", {}, None)
    reopen_competition(second, None)
    ratings(second)
    delete_competition(second, None)
    assert ladder.successors.get() == third


def test_delete_is_not_offered_when_all_matches_are_void(admin):
    void_matches(ladder := season(), [play(ladder, "A>B").pk], None, "A test")
    assert page_url(ladder, "delete") not in admin.visit(page_url(ladder)).html
    assert "can be finished but not deleted" in admin.visit(page_url(ladder, "delete")).text


@pytest.fixture
def carried(ladder):
    play(successor := next_season(ladder, "two", {"carry_over": "on"}, None), "A=B")
    return successor


def test_a_new_share_is_previewed_and_stated_together_with_its_numbers(admin, carried, client):
    def stated():
        return client.get(f"{carried.get_absolute_url()}rules/").text.split("keeping ")[1].split()[0]

    before = ratings(carried)
    shown = admin.visit(page_url(carried, "options")).press(soft_reset="1")
    assert "A 1032 1065" in shown.text
    assert (stated(), starts(carried)["A"]) == ("50%", 1032)
    shown.press()
    assert stated() == "50%"
    assert ratings(carried)["A"] > before["A"]
    assert (stated(), starts(carried)["A"]) == ("100%", 1065)


def test_turning_carry_over_off_takes_the_carried_ratings_away(admin, carried, client):
    admin.visit(page_url(carried, "options")).press(carry_over="false").press()
    assert ratings(carried) == {"A": 1000, "B": 1000}
    assert "carry over" not in client.get(f"{carried.get_absolute_url()}rules/").text


def test_the_share_cannot_change_while_the_last_season_is_reopened(admin, ladder, carried):
    reopen_competition(ladder, None)
    assert "Finish Ladder before" in admin.visit(page_url(carried, "options")).press(soft_reset="1").text
    assert Competition.objects.get(pk=carried.pk).soft_reset == 0.5


def test_a_first_season_keeps_the_options_for_the_next_and_states_no_carry_over(admin, ladder, client):
    assert "have been saved" in admin.visit(page_url(ladder, "options")).press(carry_over="true", soft_reset="1").text
    assert "carry over" not in client.get(f"{ladder.get_absolute_url()}rules/").text


def test_margin_opens_at_once_unless_there_are_ratings_to_look_at(admin):
    new = {"discipline": "Pool", "visibility": "private", "system": "margin"}
    admin.visit(page_url(Competition, "add")).press(name="First", **new)
    play(first := Competition.objects.get(status="open"), "A>B", [3, 0])
    finish_competition(first, None)
    admin.visit(page_url(Competition, "add")).press(name="Second", **new)
    assert "A 1 1562 1531" in admin.visit(page_url(Competition.objects.get(status="draft"), "open")).text


@pytest.mark.parametrize(
    ("name", "following"),
    [
        ("Darts", "Darts 2"),
        ("Darts 9", "Darts 10"),
        ("Office 2026", "Office 2027"),
        ("2026 league", "2027 league"),
        ("Club 2025/26", "Club 2026/27"),
        ("Club 1998–99", "Club 1999–00"),
        ("Club 2025-2026", "Club 2026-2027"),
        ("Office 2026, season 2", "Office 2026, season 3"),
        ("x" * 100, "x" * 98 + " 2"),
    ],
)
def test_the_name_that_is_suggested(name, following):
    assert next_name(name, 100) == following


@pytest.mark.parametrize(
    ("last_day", "following"),
    [("2024-12-31", ("office-2025", "Office 2025")), ("2024-01-31", ("office-2024-2", "Office 2024, season 2"))],
)
def test_rolling_over_moves_the_year_on_only_for_seasons_of_a_year(last_day, following, monkeypatch):
    office = season("office-2024", starts_on="2024-01-01", ends_on=last_day, rolls_over="on")
    Competition.objects.update(opened_at=day(0))
    today = day((date.fromisoformat(last_day) - date(2024, 1, 1)).days + 1)
    monkeypatch.setattr("django.utils.timezone.now", lambda: today)
    finish_ended_seasons()
    assert office.successors.values_list("slug", "name").get() == following


def test_names_are_tidied_or_refused_whichever_way_they_come_in():
    tidy = season(name="Two\nlines\u202e", tiers="Wo\nod:0")
    assert (tidy.name, tidy.discipline.name, tidy.tiers[0].name) == ("Two lines", "Two lines", "Wo od")
    for options in {"name": "\u200b"}, {"name": "Bell\a"}, {"tiers": "Bell\a:0"}:
        with pytest.raises(Refused, match="A name cannot"):
            season("other", **options)
    season("third", name="two LINES")
    assert Discipline.objects.filter(name="two LINES (2)").exists()


def test_finishing_asks_again_if_a_result_has_arrived(admin, ladder):
    shown = admin.visit(page_url(ladder, "finish"))
    play(ladder, "C>A")
    assert "“Matches played” has changed to “4”" in shown.press().text
    assert Competition.objects.get().is_open


def test_starting_the_next_season_warns_of_unplayed_fixtures_as_finishing_does(admin):
    assert "6 fixtures have not been played" in admin.visit(page_url(round_robin(), "next_season")).text
