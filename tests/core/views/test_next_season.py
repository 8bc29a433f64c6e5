"""Spectators and the screen on the wall are not left behind when a season ends."""

import pytest

from league.core.services.seasons import next_season
from tests.support.factories import season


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


def test_spectators_keep_the_ladder_on_their_home_page(client, first):
    client.get(first.view_link)
    second = next_season(first, "second", {}, None)
    assert second.get_absolute_url() in client.get("/").text
