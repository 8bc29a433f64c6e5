"""A player's home page, and their calendar."""

import re

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from icalendar import Calendar

from league.arrangements.models import Contact
from league.arrangements.services.times import propose_times
from league.core.models import Player
from league.core.services.competitions import change_options
from tests.arrangements.cast import agree, between, march
from tests.challenges.club import accepted, challenge, club
from tests.reporting.cast import account, as_player, report, text_of
from tests.support.api import Api
from tests.support.factories import play, player, season
from tests.tournaments.building import bracket, draw, entered


def feed_of(page):
    return re.search(r"/calendar/[^\"]+\.ics", page.html)[0]


def events(address):
    return Calendar.from_ical(Client().get(address).content).walk("VEVENT")


def test_it_lists_what_waits_then_the_matches_by_time_and_the_places(box):
    agree(box, "Ada", "Di", march(6, 19), "Hall")
    propose_times(between(box, "Ada", "Bo"), player("Bo"), [march(7, 19)])
    challenge(club("Ada Bo"), "Bo", "Ada")
    play(office := season("office"), "Ada>Bo")
    report(office, "Bo", "Bo>Ada")
    ada = as_player("Ada")
    assert re.search(
        "Waiting for you Bo has challenged Ada.* By Thu 6 Mar.* 1 result to confirm Office .* Against Bo "
        ".* Pick a time Next matches Against Di Groups Thu 6 Mar, 19:00 · Hall Play by Mon 31 Mar "
        ".* Against Cy .* Propose",
        text_of(ada.visit("/my-matches/")),
    )
    assert re.match(r"Office \d+ 1st Ladder 1st Groups", ada.visit("/my-matches/places/").text)


def test_a_club_nights_match_comes_first_and_those_without_a_time_go_by_their_deadlines(box):
    names = ["Ada", "Bo", "Cy", "Di"]
    agree(box, "Ada", "Di", march(6, 19))
    draw(entered("boxes", names, mode="championship", fixtures="boxes", ends_on="2031-03-20"))
    draw(entered("night", names, mode="championship", fixtures="americano"))
    found = Api(account("Ada")).get("/me/matches")["items"]
    assert [(each["competition"], each["next_step"]) for each in found] == [
        ("night", "report"),
        ("groups", "play"),
        *[("boxes", "propose")] * 3,
        *[("groups", "propose")] * 2,
    ]


def test_settings_from_an_old_page_do_not_share_again_what_was_erased_and_a_slip_is_named(box):
    ada = as_player("Ada")
    assert "Use digits" in ada.visit("/my-matches/settings/").press(phone="ask Bo").text
    ada.visit("/my-matches/settings/").press(phone="0123 456")
    old = ada.visit("/my-matches/settings/")
    ada.visit("/my-matches/settings/").press(phone="")
    assert "out of date" in old.press(reminders=None).text
    assert not Contact.objects.exists()


def test_more_competitions_cost_no_more_queries(box):
    ada = as_player("Ada")

    def count():
        with CaptureQueriesContext(connection) as queries:
            assert ada.client.get("/my-matches/").status_code == 200
        return len(queries)

    few = count()
    for number in range(2):
        agree(bracket(["Ada", "Bo"], f"cup-{number}"), "Ada", "Bo", march(6 + number, 19))
        accepted(club("Ada Bo", f"list-{number}"), "Bo", "Ada")
        report(season(f"office-{number}"), "Bo", "Bo>Ada")
    assert count() == few


def test_only_someone_in_a_field_has_the_link_and_lands_there(box):
    play(season("office"), "Olga>Ada")
    for name, home in ("Ada", "/my-matches/"), ("Olga", "/"):
        (user := account(name)).set_password("correct horse")
        user.save()
        sign_in = re.search(r'href="(/accounts/login/[^"]*)"', (client := Client()).get("/").text)[1]
        assert client.post(sign_in, {"login": user.username, "password": "correct horse"}).url == home
        assert ("My matches" in client.get("/").text) == (name == "Ada")


def test_a_private_competition_that_only_has_their_name_is_nowhere(box):
    agree(box, "Ada", "Bo", march(6, 19))
    change_options(box, {"visibility": "private"}, None)
    Player.objects.filter(name="Ada").update(vouched_everywhere=False)
    ada = as_player("Ada")
    assert "Groups" not in (page := ada.visit("/my-matches/")).html + ada.visit("/my-matches/places/").html
    assert "My matches" not in ada.visit("/").text
    assert events(feed_of(page)) == []


def test_one_calendar_follows_every_competition_and_its_address_can_be_replaced(box):
    ladder = club("Ada Bo")
    accepted(ladder, "Bo", "Ada")
    agree(ladder, "Ada", "Bo", march(5, 18))
    agree(box, "Ada", "Cy", march(6, 19), "Hall, by the door")
    agree(box, "Bo", "Cy", march(7, 19))
    ada = as_player("Ada")
    old = feed_of(ada.visit("/my-matches/"))
    challenged, fixture = events(old)
    assert (challenged.start, fixture.start, fixture["location"]) == (march(5, 18), march(6, 19), "Hall, by the door")

    agree(box, "Cy", "Ada", march(8, 19))
    moved = events(old)[1]
    assert (moved["uid"], moved.start, moved["sequence"] > fixture["sequence"]) == (fixture["uid"], march(8, 19), True)

    addresses = set()
    for _twice in range(2):
        ada.client.post("/my-matches/new-calendar-address/", {"secret": old.split("/")[3]})
        addresses.add(feed_of(ada.visit("/my-matches/")))
    [new] = addresses
    assert (Client().get(old).status_code, len(events(new))) == (404, 2)
