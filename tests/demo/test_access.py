"""One click signs you in, but only in the demo."""

import os
from io import StringIO

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.test import Client

from league.chat.platforms.credentials import SECRETS, all_secrets
from league.core.models import Competition
from league.core.services.api_tokens import create_token
from league.demo.access import Role
from league.infra import environment
from league.management.commands import serve


@pytest.fixture
def demo_data(db):
    User.objects.create_user(Role.PLAYER.username)
    return User.objects.create_superuser(Role.ORGANISER.username)


@pytest.fixture
def start(db, monkeypatch):
    """Run `serve` up to the point at which it would start its processes, and return what it printed."""
    monkeypatch.setattr(serve, "listen", lambda host, port: None)
    monkeypatch.setattr(serve, "WebServer", lambda *args: serve.Command)
    monkeypatch.setattr(serve.Command, "run", None, raising=False)
    monkeypatch.setattr(serve, "supervise", lambda targets: None)
    monkeypatch.delenv("SITE_URL", raising=False)

    def start(*arguments):
        call_command("serve", *arguments, stdout=(printed := StringIO()), stderr=printed, skip_checks=True)
        return printed.getvalue()

    return start


def assert_is_ordinary(client):
    assert client.get("/demo/").status_code == client.post("/demo/organiser/").status_code == 404
    assert "demo-banner" not in client.get("/").text
    assert not get_user(client).is_authenticated


def test_a_first_visit_opens_on_the_guide_and_one_click_changes_role(demo_data, start, client):
    start("--demo")
    assert client.get("/", follow=True).redirect_chain == [("/demo/", 302)]
    assert "Back to the guide" in client.get("/").text
    assert "you are the organiser" in client.post("/demo/organiser/", follow=True).text
    assert "you are a player" in client.post("/demo/player/", follow=True).text
    assert client.get("/admin/").status_code == 302
    assert "has been removed" in client.post("/demo/correct/", follow=True).text
    assert client.post("/demo/anything/").status_code == 404


def test_another_website_cannot_sign_anyone_in(demo_data, start):
    start("--demo")
    (client := Client(enforce_csrf_checks=True)).get("/demo/")
    form = {"csrfmiddlewaretoken": client.cookies["csrftoken"].value}
    assert client.get("/demo/organiser/").status_code == 405
    assert client.post("/demo/organiser/").status_code == 403
    assert client.post("/demo/organiser/", form, headers={"Origin": "https://elsewhere.example"}).status_code == 403
    assert not get_user(client).is_authenticated
    assert client.post("/demo/organiser/", form).url == "/admin/"


@pytest.mark.parametrize(("host", "site_url"), [("0.0.0.0", ""), ("127.0.0.1", "http://demo.example")])
def test_a_demo_that_others_can_reach_needs_the_printed_link(demo_data, start, client, monkeypatch, host, site_url):
    monkeypatch.setenv("SITE_URL", site_url)
    earlier, link = ("/demo/" + start("--demo", "--host", host).split("/demo/")[-1].strip() for _start in range(2))
    for address in "/demo/", "/demo/?key=é", earlier:
        assert "open the link that the server printed" in client.get(address, follow=True).text
        assert client.post("/demo/organiser/").status_code == 403
    assert client.get(link).url == "/demo/"
    assert [client.post(f"/demo/{role}/").url for role in Role] == ["/admin/", "/"]


def test_real_data_that_is_served_with_the_option_stays_an_ordinary_site(start, client):
    User.objects.create_superuser("demo")
    assert "holds other data" in start("--demo")
    assert_is_ordinary(client)
    assert (User.objects.count(), Competition.objects.count()) == (1, 0)
    with pytest.raises(ValidationError):
        User.username_validator(Role.ORGANISER.username)


def test_the_demos_data_becomes_a_real_site_for_good_when_served_without_the_option(demo_data, start, client):
    client.force_login(demo_data)
    token = {"Authorization": f"Bearer {create_token(demo_data, 'Left over', None)}"}
    assert Client().get("/api/v1/competitions", headers=token).status_code == 200
    assert "one-time link" in start()
    assert_is_ordinary(client)
    assert Client().get("/api/v1/competitions", headers=token).status_code == 401
    assert "holds other data" in start("--demo")
    assert_is_ordinary(client)


def test_the_demo_does_not_answer_in_a_real_sites_chats(db, monkeypatch, tmp_path):
    real = {name: "real" for names in SECRETS.values() for name in names}
    monkeypatch.setattr(os, "environ", {**real, "LADDERHOUSE_HOME": str(tmp_path)})
    environment.prepare_to_serve("127.0.0.1", 8000, demo=True)
    assert all_secrets() == dict.fromkeys(real, "")
