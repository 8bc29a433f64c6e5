"""Spectators and the screen on the wall are not left behind when a season ends."""

import pytest

from league.services.competitions import replace_view_link
from league.services.seasons import next_season
from tests.factories import season


@pytest.fixture
def first(db):
    return season(visibility="private")


def landing(client, url):
    response = client.get(url, follow=True)
    return response.status_code, response.wsgi_request.get_full_path()


def test_a_view_link_leads_on_to_the_newest_season(client, first):
    next_season(next_season(first, "second", {}, None), "third", {}, None)
    assert landing(client, first.view_link) == (200, "/competitions/third/")
    assert client.get(first.get_absolute_url()).status_code == 200


def test_a_wall_screen_moves_on_by_itself(client, first):
    _status, screen = landing(client, f"{first.view_link}?tv")
    next_season(first, "second", {}, None)
    assert landing(client, f"{screen}?page=2") == (200, "/competitions/second/tv/?page=2")


def test_replacing_a_seasons_link_also_shuts_out_those_who_came_by_an_earlier_one(client, first):
    second = next_season(first, "second", {}, None)
    landing(client, first.view_link)
    replace_view_link(second, None)
    assert landing(client, first.view_link) == (200, first.get_absolute_url())
    assert client.get(second.get_absolute_url()).status_code == 404
