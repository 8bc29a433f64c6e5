"""Requests as work to compare: uncached, through all the middleware, and undone afterwards if they write."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

from benchmarks.comparing import Work
from benchmarks.sites import Site

# isort: split

from django.contrib.auth.models import User
from django.core.cache import caches
from django.db import transaction
from django.test import Client

from league.core.services.api_tokens import create_token


class TurnedAway(Exception):
    pass


@cache
def client_of(site: Site, role: str) -> Client:
    if role == "stranger":
        return Client()
    user = _account(site, role)
    client = Client(headers={"authorization": f"Bearer {create_token(user, 'Timing', None)}"})
    client.force_login(user)
    return client


def _account(site: Site, role: str) -> User:
    is_player = role in ("player", "opponent")
    return User.objects.get(player=site.values[role]) if is_player else User.objects.get(username=role)


def send(client: Client, method: str, address: str, body: dict[str, Any] | None = None) -> Any:
    options = {"content_type": "application/json"} if address.startswith("/api/") and method != "GET" else {}
    response = getattr(client, method.lower())(address, body or {}, **options)
    if response.status_code >= (300 if method == "GET" else 400):
        raise TurnedAway(f"{method} {address} gave {response.status_code}")
    response.getvalue()
    return response


@contextmanager
def undone() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def forget() -> None:
    caches["pages"].clear()
    caches["usage"].clear()


def visit(role: str, method: str, address: str, body: dict[str, Any] | None = None) -> Work:
    @contextmanager
    def work(site: Site) -> Iterator[Callable[[], object]]:
        client = client_of(site, role)
        forget()
        with nullcontext() if method == "GET" else undone():
            yield lambda: send(client, method, address.format(**site.values), body)

    return work
