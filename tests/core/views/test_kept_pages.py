"""The standings page is shared between strangers, and everyone gets exactly what the view would give them."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.cache import caches
from django.test import Client
from django.utils import timezone

from league.core.models import Competition, Player
from league.core.queries.pages import find_visible
from tests.queues.cast import queue_for
from tests.reporting.cast import account, organiser, report
from tests.support.factories import play, season

pytestmark = pytest.mark.django_db

PAGE = "/competitions/secret/"


@pytest.fixture
def secret():
    competition = season("secret", visibility="private")
    play(competition, "Ada+Bob>Cy+Di")
    return competition


def client_of(user):
    (client := Client()).force_login(user)
    return client


def link_holder(competition):
    (client := Client()).get(f"/view/{competition.view_token}/")
    return client


def test_everyone_gets_the_page_that_would_have_been_made_for_them(secret, owner):
    elsewhere = season("elsewhere", visibility="private")
    play(elsewhere, "Ada>Bob")
    queue_for(elsewhere)
    report(elsewhere, "Ada", "Ada>Bob")
    users = [*map(account, ["Ada", "Bob", "Cy", "Di", "Outsider"]), organiser(secret), organiser(elsewhere), owner]
    clients = [*map(client_of, users), link_holder(secret), link_holder(elsewhere), Client()]

    def fresh(client):
        caches["pages"].clear()
        return client.get(PAGE).content

    expected = list(map(fresh, clients))
    assert [client.get(PAGE).content for client in clients * 2] == expected * 2
    assert [b"Cy" in each for each in expected] == [1, 1, 1, 1, 0, 1, 0, 1, 1, 0, 0]


@pytest.mark.parametrize("visibility", ["public", "private"])
@pytest.mark.parametrize("system", ["transfer", "championship"])
def test_a_signed_in_reader_costs_at_most_five_queries(system, visibility, django_assert_max_num_queries):
    competition = season("secret", system=system, visibility=visibility)
    play(competition, "Ada>Bob")
    queue_for()
    report(season("elsewhere"), "Ada", "Ada>Bob")
    ada, bob = client_of(account("Ada")), client_of(account("Bob"))
    ada.get(PAGE)
    with django_assert_max_num_queries(5):
        page = bob.get(PAGE).text
    assert all(words in page for words in ("Ada", "Play", "to confirm"))


def test_the_prepared_look_up_gives_the_same_competition_as_the_orm(secret):
    found, stored = find_visible(account("Ada"), (), "secret"), Competition.objects.get()
    names = [field.attname for field in Competition._meta.concrete_fields]
    assert [getattr(found, name) for name in names] == [getattr(stored, name) for name in names]


def test_the_inbox_count_follows_another_competition(secret):
    bob = client_of(account("Bob"))
    assert "to confirm" not in bob.get(PAGE).text
    report(season(), "Ada", "Ada>Bob")
    assert "to confirm" in bob.get(PAGE).text


@pytest.mark.parametrize(
    "change",
    [
        lambda: User.objects.update(is_active=False),
        lambda: User.objects.update(password="another"),
        lambda: Player.objects.update(user=None),
        lambda: Session.objects.all().delete(),
        lambda: Session.objects.update(session_data=Session.objects.encode({})),
        lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=5)),
        lambda: Competition.objects.update(status="draft"),
    ],
)
def test_a_page_closes_the_moment_that_its_visitor_loses_sight_of_it(secret, change):
    ada = client_of(account("Ada"))
    assert ada.get(PAGE).status_code == 200
    change()
    assert ada.get(PAGE).status_code == 404
