import re
from html import unescape

import pytest

from league.core.services.seasons import next_season
from league.core.services.view_links import replace_view_link
from tests.support.factories import play, season
from tests.support.html import read
from tests.tournaments.building import bracket, round_robin

pytestmark = pytest.mark.django_db

EMBED = "/competitions/ladder/embed/"


def test_only_an_embed_may_be_framed_and_it_is_the_same_for_everyone(client, owner):
    play(season(), "Ada>Bob")
    for_stranger = client.get(EMBED)
    client.force_login(owner)
    client.cookies["language"] = "fr"
    response = client.get(EMBED)
    assert (response.text, response.cookies) == (for_stranger.text, {})
    assert "X-Frame-Options" not in response
    assert "frame-ancestors" not in response["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in client.get("/competitions/ladder/")["Content-Security-Policy"]


def test_the_address_chooses_what_is_shown_and_how(client):
    play(season(), "Ada>Bob")
    round_robin(["Cy", "Di"])
    bracket(["Ed", "Flo", "Gus"])
    assert "Bob" not in read(client, EMBED, rows=1)
    assert "Bob" in read(client, EMBED, rows=1, show="results")
    assert "Round 1" in read(client, "/competitions/groups/embed/", show="fixtures")
    assert "Winner of 1" in read(client, "/competitions/cup/embed/")
    assert '<html lang="de" class="embed dark">' in client.get(EMBED, {"theme": "dark", "lang": "de"}).text


@pytest.mark.parametrize(("name", "value"), [("show", "bracket"), ("rows", "201"), ("theme", "<b>"), ("lang", "xx")])
def test_a_mistake_is_named_inside_the_frame(client, name, value):
    season()
    response = client.get(EMBED, {name: value})
    assert (response.status_code, "X-Frame-Options" in response) == (400, False)
    assert f"<code>{name}</code>" in response.text


def test_the_snippet_of_a_private_competition_works_until_its_link_is_replaced(client, admin_client):
    secret = season(visibility="private")
    play(secret, "Ada>Bob")
    page = admin_client.get(f"/admin/league/competition/{secret.pk}/embed/").text
    assert "holds its view link" in page
    address = unescape(re.search(r'<iframe src="(.*?)"', unescape(page))[1])
    shown = client.get(address).text
    assert "Ada" in shown
    assert re.findall(r'<a [^>]*href="(.*?)"', shown) == [f"/view/{secret.view_token}/"]

    replace_view_link(secret, None)
    assert client.get(address).status_code == client.get(EMBED, {"key": "\0"}).status_code == 404


def test_it_moves_on_to_the_next_season_only_if_asked(client):
    first = season()
    play(first, "Ada>Bob")
    play(next_season(first, "second", {}, None), "Cy>Di")
    assert "Cy" not in read(client, EMBED)
    assert "Cy" in read(client, EMBED, latest=1)
