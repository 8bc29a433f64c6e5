"""The calendar feed, as an app without cookies gets it."""

import re
from datetime import timedelta
from html import unescape
from urllib.request import ProxyHandler, build_opener

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from icalendar import Calendar

from league.core.models import Competition, Player
from league.tournaments.queries.state import Tournament
from league.tournaments.services.fixtures import schedule_fixtures
from tests.reporting.cast import account
from tests.support.factories import day, play, player
from tests.support.forms import Fields, Organiser
from tests.tournaments.building import bracket, play_round, round_robin

pytestmark = pytest.mark.django_db


def dated(competition):
    schedule_fixtures(competition, {game.id: day(1, 19) for game in Tournament(competition).games}, None)
    return competition


def entries(competition):
    return Calendar.from_ical(Client().get(reverse("calendar", args=[competition.slug])).content).walk("VEVENT")


def shown_to(visitor, **query):
    page = visitor.visit(reverse("fixtures", args=["groups"], query=query))
    return unescape(re.search(r'Address of the calendar" value="([^"]+)"', page.html)[1])


def status(address):
    return Client().get(address).status_code


@pytest.fixture
def private():
    return dated(round_robin("ABC", visibility="private"))


def invited(competition, name):
    competition.guests.add(account(name))
    return Organiser(account(name))


def test_a_players_address_works_on_a_live_server_without_cookies(live_server, settings):
    settings.SITE_URL = live_server.url
    dated(round_robin("ABC", visibility="private"))
    Player.objects.update(vouched_everywhere=True)
    ada = Organiser(account("A"))
    address = shown_to(ada, player=player("A").pk)
    assert address.startswith(f"{live_server.url}/calendar/")
    with build_opener(ProxyHandler({})).open(address) as response:
        assert (response.headers.get_content_type(), response.headers["Set-Cookie"]) == ("text/calendar", None)
        found = Calendar.from_ical(response.read()).walk("VEVENT")
    assert [("A" in each["summary"], each["dtstart"].dt) for each in found] == [(True, day(1, 19))] * 2
    page = ada.visit(reverse("fixtures", args=["groups"], query={"player": player("A").pk}))
    assert f'href="{address.replace("http:", "webcal:")}"' in page.html


def test_an_address_works_only_while_its_owner_has_access(private):
    address = shown_to(invited(private, "Guest"))
    assert (status(address), private.view_token in address) == (200, False)
    private.guests.clear()
    assert status(address) == 404
    private.guests.add(user := account("Guest"))
    user.is_active = False
    user.save()
    assert status(address) == 404


def test_an_address_cannot_be_turned_into_another(private, owner):
    other = bracket(visibility="private")
    other.guests.add(account("Guest"))
    address, mine = shown_to(invited(private, "Guest")), f"/{private.pk}/{account('Guest').pk}/"
    for theirs in (f"/{private.pk}/{owner.pk}/", f"/{other.pk}/{account('Guest').pk}/", f"/{10**30}/{10**30}/"):
        assert status(address.replace(mine, theirs)) == 404


def test_replacing_an_address_ends_that_one_alone_and_only_once(private):
    ada, bob = invited(private, "A"), invited(private, "B")
    old, other = shown_to(ada), shown_to(bob)
    form = Fields(ada.visit(reverse("fixtures", args=["groups"])).html).values
    ada.client.post(reverse("replace-calendar", args=["groups"]), form)
    new = shown_to(ada)
    assert "replaced already" in ada.client.post(reverse("replace-calendar", args=["groups"]), form, follow=True).text
    assert [status(each) for each in (old, new, other)] == [404, 200, 200]


def test_a_holder_of_the_view_link_is_given_an_address_that_needs_no_session(private):
    visitor = Organiser(account("Stranger"))
    visitor.visit(reverse("view-link", args=[private.view_token]))
    assert status(shown_to(visitor)) == 200


def test_stored_names_are_escaped():
    groups = dated(round_robin("AB"))
    Competition.objects.update(name="Cup;\r\nEND:VCALENDAR, \\ \x0b2")
    Player.objects.filter(name="A").update(name="A;\nB,\rC")
    content = Client().get(reverse("calendar", args=[groups.slug])).content
    assert r"X-WR-CALNAME:Cup\; \nEND:VCALENDAR\, \\  2 · Ladderhouse".encode() in content.splitlines()
    assert rb"A\;\nB\, C" in content
    assert len(entries(groups)) == 1


def test_a_moved_fixture_is_a_later_version_of_its_entry(monkeypatch):
    groups = dated(round_robin("AB"))
    [before], now = entries(groups), timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(hours=1))
    schedule_fixtures(groups, {Tournament(groups).games[0].id: day(2, 19)}, None)
    [after] = entries(groups)
    assert (after["uid"], after["sequence"], after["dtstart"].dt) == (before["uid"], before["sequence"] + 1, day(2, 19))
    assert after["last-modified"].dt > before["last-modified"].dt


def test_a_result_modifies_its_entry():
    groups = dated(round_robin("AB"))
    groups.fixtures.update(moved_at=day(0))
    play(groups, "A>B", [2, 1])
    assert entries(groups)[0]["last-modified"].dt > day(0)


def test_a_final_is_in_the_calendar_before_its_entrants_are_known():
    cup = bracket()
    schedule_fixtures(cup, {"W2-1": day(8)}, None)
    assert [each["summary"] for each in entries(cup)] == ["Winner of 1 – Winner of 2"]
    play_round(cup)
    assert [(each["summary"], each["dtstart"].dt) for each in entries(cup)] == [("A – B", day(8))]
