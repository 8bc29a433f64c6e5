from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from league.core.models import Competition, Player
from league.core.services.competitions import change_options
from league.core.services.players import save_player
from league.core.services.view_links import replace_view_link
from tests.support.factories import play, player, season
from tests.support.html import addresses, read

pytestmark = pytest.mark.django_db


@pytest.fixture
def secret():
    competition = season("secret", visibility="private")
    play(competition, "Ada>Bob")
    return competition


def statuses(client, competition):
    return {client.get(address).status_code for address in addresses(competition).values()}


def signed_in(name):
    client, user = Client(), User.objects.create_user(name)
    client.force_login(user)
    return client, user


@pytest.mark.parametrize("system", ["transfer", "margin", "climb", "arena"])
def test_every_page_is_open_to_all_until_the_competition_is_made_private(client, system):
    competition = season(system=system)
    play(competition, "Ada>Bob", (3, 1))
    assert statuses(client, competition) == {200}

    change_options(competition, {"visibility": "private"}, None)
    assert statuses(client, competition) == {404}


@pytest.mark.parametrize("role", ["organiser", "guest", "entrant"])
def test_a_private_competition_is_open_to_its_own_people_only(secret, role):
    client, user = signed_in(role)
    season("other").organisers.add(user)
    assert statuses(client, secret) == {404}

    if role == "entrant":
        Player.objects.filter(name="Bob").update(user=user)
    else:
        (secret.organisers if role == "organiser" else secret.guests).add(user)
    assert statuses(client, secret) == {200}


def test_what_was_cached_for_an_administrator_is_not_shown_to_a_stranger(secret, owner, client):
    administrator = Client()
    administrator.force_login(owner)
    assert statuses(administrator, secret) == {200}
    assert "Ada" in read(administrator, "/")

    assert statuses(client, secret) == {404}
    for address in ("/", reverse("competitions")):
        assert not {"Ada", "Secret"} & set(read(client, address).split())


def test_a_cached_page_closes_even_if_no_service_made_the_competition_private(client):
    competition = season()
    read(client, competition)
    Competition.objects.update(visibility="private")
    assert client.get(competition.get_absolute_url()).status_code == 404


def test_a_view_link_admits_its_holder_until_it_is_replaced(secret, client):
    link = reverse("view-link", args=[secret.view_token])
    assert client.get(link).url == secret.get_absolute_url()
    assert statuses(client, secret) == {200}
    assert "Secret" in read(client, "/")

    replace_view_link(secret, None)
    assert statuses(client, secret) == {404}
    assert client.get(link).status_code == 404


def test_a_draft_is_for_its_staff_alone(client, owner):
    draft = season()
    Competition.objects.update(status="draft")
    assert client.get(draft.get_absolute_url()).status_code == 404
    assert client.get(reverse("view-link", args=[draft.view_token])).status_code == 404

    client.force_login(owner)
    assert "still a draft" in read(client, draft)
    assert "can still change" in read(client, reverse("rules", args=[draft.slug]))


def test_a_public_profile_says_nothing_of_private_competitions_or_teams(secret, client):
    public, league = season("open"), season("closed", system="margin", visibility="private")
    play(public, "Ada>Cy")
    play(league, "Spies>Moles", (1, 0))
    save_player(player("Spies", team=True), None, roster=[player("Ada")])

    page = read(client, player("Ada"), **{"in": "secret"})
    assert "Cy" in page
    assert [word for word in ("Secret", "Bob", "Spies") if word in page] == []


def test_a_private_player_cannot_be_reached_through_a_public_competition(secret, client):
    public = season("open")
    play(public, "Ada>Cy")
    ada, bob = player("Ada").pk, player("Bob").pk
    for address in (
        reverse("head-to-head", args=["open", ada, bob]),
        reverse("choose-rivals", args=["open", bob]),
        f"{reverse('matches', args=['open'])}?player={bob}",
        reverse("team", args=[bob]),
    ):
        assert client.get(address).status_code == 404


def test_no_shared_cache_may_keep_a_page(secret, client):
    client.get(reverse("view-link", args=[secret.view_token]))
    for address in addresses(secret).values():
        assert "private" in client.get(address)["Cache-Control"]


def test_error_pages_say_what_to_do(client):
    assert "ask its organiser" in client.get("/nowhere/").text
    assert "That form has expired" in Client(enforce_csrf_checks=True).post("/").text
    assert "The fault is ours" in render_to_string("500.html")


def test_a_wall_screen_keeps_its_view_link_for_as_long_as_it_is_on(secret, client, monkeypatch):
    client.get(reverse("view-link", args=[secret.view_token]))
    start = timezone.now()
    for days in (10, 20, 30):
        monkeypatch.setattr(timezone, "now", lambda days=days: start + timedelta(days=days))
        assert client.get(reverse("tv", args=[secret.slug])).status_code == 200
