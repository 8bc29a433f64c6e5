"""Dating rounds and matches, and what becomes of the dates."""

from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils.timezone import localtime

from league.core.admin.pages import page_url
from league.core.models import Competition
from league.core.services.voids import void_matches
from league.tournaments.models import Fixture
from league.tournaments.queries.state import Tournament
from league.tournaments.services.draws import take_back_draw
from league.tournaments.services.fixtures import schedule_fixtures
from league.tournaments.services.rulings import make_rulings, take_back_ruling, withdrawal
from tests.importing.commands import run
from tests.support.factories import day, play, player
from tests.support.forms import Organiser
from tests.support.html import read
from tests.tournaments.building import at_node, bracket, draw, play_round, round_robin

pytestmark = pytest.mark.django_db


@pytest.fixture
def admin(owner):
    return Organiser(owner)


def dates(admin, competition, round=1):
    return admin.visit(page_url(competition, "schedule", round=round))


def days(competition):
    return [game.starts_at and localtime(game.starts_at).day for game in Tournament(competition).games]


def field(competition, index):
    return f"match{Tournament(competition).games[index].id}-at_0"


@pytest.mark.parametrize(("own", "kept"), [("2031-01-10", 10), ("", None)])
def test_a_match_that_was_moved_or_postponed_by_hand_stays_when_its_round_moves(admin, own, kept):
    groups = round_robin("ABC")
    dates(admin, groups).press(whole_round_0="2031-01-01", interval=7)
    dates(admin, groups, 2).press(values={field(groups, 1): own})
    page = dates(admin, groups).press(whole_round_0="2031-01-02", interval=7)
    assert days(groups) == [2, kept, 16]
    assert "1 match has a date of its own, and keeps it" in page.text
    page.press(interval=7, overrule="on")
    assert days(groups) == [2, 9, 16]


def test_a_rounds_date_can_be_taken_away_again(admin):
    groups = round_robin()
    dates(admin, groups).press(whole_round_0="2031-01-01").press(whole_round_0="")
    assert days(groups) == [None] * 6


def test_stored_rounds_take_the_date_that_most_of_their_matches_have(admin):
    groups = round_robin("ABCDEF")
    for game, number in zip(Tournament(groups).games, (0, 0, 4), strict=False):
        Fixture.objects.filter(event=game.id).update(starts_at=day(number))
    import_module("league.migrations.0007_tournaments").date_rounds(apps, None)
    dates(admin, groups).press(whole_round_0="2031-01-02")
    assert days(groups)[:3] == [2, 2, 5]


def test_a_second_tab_does_not_undo_the_first(admin):
    groups = round_robin()
    first, second = dates(admin, groups), dates(admin, groups)
    first.press(values={field(groups, 0): "2031-01-05"})
    again = second.press(values={field(groups, 1): "2031-01-06"})
    assert "out of date" in again.text
    assert days(groups)[:2] == [5, None]
    again.press()
    again.press()
    assert days(groups)[:2] == [5, 6]


def test_a_date_for_a_match_that_has_been_played_or_drawn_again_is_not_dropped_in_silence(admin):
    groups = round_robin()
    page, typed = dates(admin, groups), {field(groups, 0): "2031-01-05"}
    take_back_draw(groups, 1, None)
    assert "those fixtures have been taken back" in page.press(values=typed).text
    draw(groups)
    assert "voided or drawn again" in page.press(values=typed).text
    page, typed = dates(admin, groups), {field(groups, 0): "2031-01-05"}
    play_round(groups)
    assert "out of date" in page.press(values=typed).text


def test_a_brackets_later_rounds_are_dated_before_their_entrants_are_known(admin, client):
    cup = bracket(third_place="on")
    dates(admin, cup).press(whole_round_0="2031-01-01", interval=7)
    final = dates(admin, cup, 3)
    assert "Winner of 1 v Winner of 2" in final.text
    assert "Wed 8 Jan" in read(client, cup)
    assert "Wed 8 Jan Winner of 1 v Winner of 2" in read(client, reverse("fixtures", args=["cup"]), round=3)
    play_round(cup)
    final.press(values={"matchW2-1-at_0": "2031-01-09"})
    assert (days(cup), cup.bookings.count()) == ([1, 1, 8, 9], 0)


def test_a_tie_keeps_its_date_while_an_earlier_result_is_void():
    cup = bracket()
    schedule_fixtures(cup, {"W2-1": day(8)}, None)
    play_round(cup)
    void_matches(cup, [at_node(cup, "W1-1").pk], None)
    play(cup, "D>A")
    assert at_node(cup, "W2-1").fixture.starts_at == day(8)


def test_a_walkover_is_listed_and_its_match_returns_with_its_date(admin, client):
    cup = bracket()
    schedule_fixtures(cup, {at_node(cup, "W1-1").pk: day(3)}, None)
    make_rulings(cup, withdrawal(player("D"), "forfeit_rest"), None)
    address = reverse("fixtures", args=["cup"])
    assert "Walkover A W–L D" in read(client, address)
    assert "Walkover A W–L D" in read(client, address, player=player("D").pk)
    assert "A W–L D Walkover" in admin.visit(page_url(cup, "results")).text
    take_back_ruling(cup.rulings.get(), None)
    assert at_node(cup, "W1-1").fixture.starts_at == day(3)


def test_taking_back_a_brackets_draw_takes_its_dates_along():
    cup = bracket()
    schedule_fixtures(cup, {"W2-1": day(8)}, None)
    take_back_draw(cup, 1, None)
    assert not cup.bookings.exists()


def test_fixtures_say_who_rests(admin, client):
    groups = round_robin("ABC")
    address = reverse("fixtures", args=["groups"])
    [idle] = set(Tournament(groups).field) - set(Tournament(groups).games[0].pairing)
    words = f"{Tournament(groups).players[idle]} rests."
    assert words in read(client, address)
    assert words in read(client, reverse("print", args=["groups"]))
    assert words in admin.visit(page_url(groups, "results")).text
    assert "Round 1 Rests Round 2" in read(client, address, player=idle)


def test_an_export_holds_the_dates_of_rounds_and_of_later_ties(admin, tmp_path):
    cup = bracket()
    dates(admin, cup).press(values={"matchW1-2-at_0": "2031-01-03"}, whole_round_0="2031-01-01", interval=7)
    (file := tmp_path / "cup.json").write_text(run("export_matches", "cup", "--format", "json").out)
    run("import_matches", file, "--competition", "copy", "--create")
    copy = Competition.objects.get(slug="copy")
    dates(admin, copy).press(whole_round_0="2031-01-02")
    play_round(copy)
    assert sorted(days(copy)) == [2, 3, 8]
