import re
from html import unescape

import pytest

from league.core.models import Competition
from league.core.services.seasons import next_season
from league.core.services.view_links import replace_view_link
from league.pictures.services import set_picture
from tests.pictures.images import upload
from tests.support.factories import play, player, season
from tests.support.html import read
from tests.tournaments.building import bracket, play_out

pytestmark = pytest.mark.django_db


def turns(client, address, count):
    """The slug of the competition on each of the next screens."""
    shown = []
    for _ in range(count):
        page = client.get(address).text
        shown.append(Competition.objects.get(name=re.search(r"<h1><bdi>(.*?)<", page)[1]).slug)
        address = address.partition("?")[0] + unescape(re.search(r'<main[^>]* hx-get="(.*?)"', page)[1])
    return shown


def test_a_screen_pages_through_each_in_turn_follows_the_seasons_and_skips_what_has_gone(client, monkeypatch):
    monkeypatch.setattr("league.core.views.standings.TV_ROWS", 1)
    first, secret = season("first"), season("secret", visibility="private")
    play(first, "Ada>Bob")
    bracket("AB")
    address = client.get("/tv/", {"show": ["first", "cup"], "link": f"{secret.view_link}?tv"}).url
    assert turns(client, address, 5) == ["first", "first", "cup", "secret", "first"]

    next_season(first, "second", {}, None)
    replace_view_link(secret, None)
    assert turns(client, address, 3) == ["second", "cup", "second"]

    Competition.objects.update(visibility="private")
    assert client.get(address).status_code == 404


def test_a_screen_gets_the_pictures_behind_its_link_until_that_is_replaced(client, owner):
    secret = season(visibility="private")
    play(secret, "Ada>Bob")
    set_picture(ada := player("Ada"), upload(), owner)
    assert ada.picture_url in client.get("/tv/rotation/", {"link": secret.view_token}).text
    assert client.get(ada.picture_url).status_code == 200
    replace_view_link(secret, None)
    assert client.get(ada.picture_url).status_code == 404


@pytest.mark.parametrize(
    ("link", "problem"),
    [("", "Choose a competition"), ("/view/guessed/", "is not a view link"), ("a " * 13, "at most 12")],
)
def test_the_chooser_says_what_is_wrong(client, link, problem):
    assert problem in read(client, "/tv/", link=link)


def test_the_tv_shows_a_knockout_as_its_bracket(client):
    play_out(bracket(["Ada", "Bob", "Cy", "Di"], third_place=True))
    shown = read(client, "/competitions/cup/tv/")
    assert all(each in shown for each in ("Semi-finals", "Third place", "Champion Ada"))
