"""A little of everything that a site does. `test_removing_a_feature` runs it in a process of its own."""

import html
import re
from importlib.util import find_spec
from io import BytesIO
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.urls import resolve

from league.core.models import Competition, Match, Player
from league.core.queries.verification import first_difference
from league.core.services.api_tokens import create_token
from league.core.services.recalculation import catch_up
from league.core.services.seasons import finish_competition, next_season
from league.demo.club import ensure_demo
from league.infra.db.upgrades import prepare_database
from league.queues.models import Queue
from league.queues.rules import Wishes
from league.queues.services.tickets import join


def of_released_site(without):
    assert not find_spec(f"league.{without}")
    call_command("check")
    prepare_database()
    keeper = signed_in(User.objects.get(username="keeper"))
    routes = visit_each_kind_of_page(keeper, "/", "/admin/", "/api/v1/openapi.json", "/api/v1/competitions")
    assert len(routes) > 60, routes

    # Fair play was enforced in this one, and has left cases, sanctions and freezes behind.
    duels = Competition.objects.get(slug="duels")
    play(duels, keeper)
    merge(duels)
    finish_competition(duels, None)
    assert next_season(duels, "duels-2", {"name": "Duels again"}, None).is_open
    assert join(Queue.objects.get(name="Foosball pick-up"), Player.objects.get(name="Grace Liu"), Wishes(), {})
    back_up()


def of_demo():
    prepare_database()
    ensure_demo()
    assert Queue.objects.exists()
    assert "Chess championship" in Client(SERVER_NAME="localhost").get("/").text
    keeper = signed_in(User.objects.create_superuser("keeper"))
    routes = visit_each_kind_of_page(keeper, "/", "/admin/", "/api/v1/openapi.json")
    assert len(routes) > 50, routes


def signed_in(user):
    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {create_token(user, 'Tour', None)}"})
    client.force_login(user)
    return client


def visit_each_kind_of_page(client, *starts):
    """Follow links, but only the first to each route."""
    waiting, routes = list(starts), set()
    for address in waiting:
        route = resolve(urlsplit(address).path).route
        if route not in routes:
            routes.add(route)
            response = client.get(address, follow=True)
            assert response.status_code == 200, address
            if "html" in response["Content-Type"]:
                waiting += map(html.unescape, re.findall(r'<a [^>]*href="(/(?!static/)[^"]*)"', response.text))
    return routes


def post(client, path, **body):
    response = client.post(f"/api/v1/{path}", body, content_type="application/json")
    assert response.status_code in (200, 201), response.text
    return Match.objects.get(pk=response.json()["id"])


def play(season, organiser):
    one, other = (each.player for each in season.standings.order_by("player")[:2])
    for each in one, other:
        each.user = each.user or User.objects.create_user(f"player-{each.pk}")
        each.save()
    path = f"competitions/{season.slug}/matches"
    entered = post(organiser, path, sides=[{"players": [one.name], "score": 3}, {"players": [other.name], "score": 1}])
    assert entered.is_final_match

    reporter, opponent = signed_in(one.user), signed_in(other.user)
    reported = post(reporter, path, sides=[{"players": [one.name], "score": 0}, {"players": [other.name], "score": 3}])
    assert not reported.is_final_match
    assert one.name in opponent.get("/inbox/").text
    assert post(opponent, f"matches/{reported.pk}/confirm", version=reported.report.version).is_final_match


def merge(season):
    from league.merging.services.anonymity import anonymise_player
    from league.merging.services.merges import merge_players, unmerge_players

    duplicate, survivor = Player.objects.get(name="totally_new"), Player.objects.get(name="Yasmin Aziz")
    merged = merge_players(duplicate, survivor, None)
    catch_up(season)
    assert season.standings.filter(player=survivor).exists()
    unmerge_players(merged, None)
    catch_up(season)
    season.refresh_from_db()
    assert first_difference(season) is None
    anonymise_player(duplicate, None)
    assert not Player.objects.filter(name="totally_new").exists()


def back_up():
    """The tables of a feature that has been removed are still in it."""
    from league.backups import rules as backups
    from league.backups.services import write_backup

    write_backup(file := BytesIO())
    file.seek(0)
    _header, records = backups.read(file)
    assert "league.sanction" in {each.model for each in records if isinstance(each, backups.Table)}
    connection.check_constraints()
