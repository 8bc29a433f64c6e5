import re

from django.test import Client

from league.queues.models import Lobby
from tests.queues.cast import FOUR, playing, queue_for, teams
from tests.reporting.cast import account
from tests.support.factories import player, season


def offered(page):
    return re.findall(r'name="choice" value="([^"]+)"', page.text)


def test_only_the_captain_is_offered_picks_and_then_everyone_votes(db):
    queue = queue_for(season(), maps="Dust, <b>Nuke", settings={"team_choice": "top_captains", "map_choice": "vote"})
    clients = {name: Client() for name in FOUR}
    for name, client in clients.items():
        client.force_login(account(name))
    lobby = playing(queue)
    pages = {name: client.get("/queues/pick-up/") for name, client in clients.items()}
    [captain] = [name for name, page in pages.items() if offered(page)]
    assert "is not in this match" in clients[captain].post(f"/lobbies/{lobby.pk}/pick/", follow=True).text
    page = clients[captain].post(f"/lobbies/{lobby.pk}/pick/", {"choice": offered(pages[captain])[0]}, follow=True)
    assert offered(page) == ["Dust", "&lt;b&gt;Nuke"]
    for client in clients.values():
        page = client.post(f"/lobbies/{lobby.pk}/vote/", {"choice": "<b>Nuke"}, follow=True)
    assert "Game on" in page.text
    assert "<bdi>&lt;b&gt;Nuke</bdi>" in page.text


def test_an_organiser_puts_in_a_substitute(admin_client):
    lobby = playing(queue_for(season(), 1), "Ada", "Bob")
    address, swap = f"/admin/league/lobby/{lobby.pk}/substitute/", {"leaving": player("Ada").pk}
    assert "Bob is in that match already" in admin_client.post(address, swap | {"joining": "Bob"}).text
    admin_client.post(address, swap | {"joining": player("Cy").name})
    assert sorted(teams(Lobby.objects.get())) == ["Bob", "Cy"]
