"""Standings under load, beside a plain Django list view of the same rows, while a result is written every second.

    python -m benchmarks.load [--seconds 3] [--private]

Both views are served by one gunicorn worker on the loopback address, through the same middleware. It needs `wrk`.
"""

import argparse
import multiprocessing
import re
import socket
import subprocess
import threading
from random import Random
from statistics import median

from benchmarks import harness

# isort: split

from django.conf import settings
from django.contrib.auth.models import User
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.template import engines
from django.test import Client
from django.urls import include, path
from django.views.generic import ListView
from gunicorn.app.base import BaseApplication

from league.core.models import Competition, Standing
from league.core.services.api_tokens import create_token
from league.core.services.competitions import change_options
from league.core.services.matches import Result, record_match
from league.core.views.standings import ROWS_PER_PAGE
from league.reporting.queries.reporters import Reporter
from league.reporting.services.reports import report_result
from ratings.events import Side

ROUNDS = 5
PLAIN_TEMPLATE = engines["django"].from_string(
    """<table>{% for row in object_list %}<tr>
    <td>{{ forloop.counter }}</td><td><a href="{{ row.player.get_absolute_url }}">{{ row.player.name }}</a></td>
    <td>{{ row.rating }}</td><td>{{ row.played }}</td>
    <td>{{ row.state.won }}–{{ row.state.drawn }}–{{ row.state.lost }}</td>
    </tr>{% endfor %}</table>"""
)


class PlainList(ListView):
    """The same rows without tiers, movement or form, and with no check of who is asking."""

    queryset = Standing.objects.filter(competition__slug="load", played__gt=0).select_related("player")
    ordering = ("-ranked", "-rating")
    paginate_by = ROWS_PER_PAGE

    def get_template_names(self):
        return PLAIN_TEMPLATE


urlpatterns = [path("plain/", PlainList.as_view()), path("", include("league.urls"))]


class Server(BaseApplication):
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        super().__init__()

    def load_config(self) -> None:
        self.cfg.set("bind", f"fd://{self.listener.fileno()}")
        self.cfg.set("loglevel", "error")

    def load(self):
        return get_wsgi_application()


def write_results(season: Competition, stop: threading.Event) -> None:
    players, random = list(season.standings.values_list("player_id", flat=True)), Random(1)
    while not stop.wait(1):
        winner, loser = random.sample(players, 2)
        record_match(season, Result([Side((winner,), 1), Side((loser,), 2)]), None)
    connection.close()


def cookie_of(client: Client) -> list[str]:
    return ["--header", f"Cookie: {settings.SESSION_COOKIE_NAME}={client.session.session_key}"]


def readers(season: Competition) -> tuple[Client, Client]:
    """A player who has a result to confirm, and a holder of the view link."""
    player, opponent = (standing.player for standing in season.standings.all()[:2])
    for each in player, opponent:
        each.user = User.objects.create_user(f"player{each.pk}")
        each.save()
    report_result(season, Result([Side((opponent.pk,), 1), Side((player.pk,), 2)]), Reporter(opponent.user))
    signed_in, link_holder = Client(), Client(SERVER_NAME="localhost")
    signed_in.force_login(player.user)
    link_holder.get(season.view_link.removeprefix(settings.SITE_URL))
    return signed_in, link_holder


def requests_per_second(target: list[str], seconds: int) -> float:
    command = ["wrk", "--threads=1", "--connections=8", f"--duration={seconds}s", *target]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in output, output
    return float(re.findall(r"Requests/sec:\s+([\d.]+)", output)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=3, help="for each view in each round")
    parser.add_argument("--port", type=int, default=0, help="by default, any free one")
    parser.add_argument("--private", action="store_true", help="of a private competition")
    arguments = parser.parse_args()

    season = harness.generate("load", *harness.SMALL)
    signed_in, link_holder = readers(season)
    if arguments.private:
        change_options(season, {"visibility": "private"}, None)
    settings.ROOT_URLCONF = __name__
    connection.close()
    listener = socket.create_server(("127.0.0.1", arguments.port))
    site = f"http://127.0.0.1:{listener.getsockname()[1]}"
    server = multiprocessing.get_context("fork").Process(target=Server(listener).run)
    server.start()
    stop = threading.Event()
    writer = threading.Thread(target=write_results, args=(season, stop))
    writer.start()
    try:
        standings = site + season.get_absolute_url()
        api = f"{site}/api/v1/competitions/load/standings?limit={ROWS_PER_PAGE}"
        token = create_token(User.objects.create_user("bot"), "Load", None)
        loads = {
            "plain": [f"{site}/plain/"],
            "signed in": [*cookie_of(signed_in), standings],
            "by the view link": [*cookie_of(link_holder), standings],
        }
        if not arguments.private:
            with_token = ["--header", f"Authorization: Bearer {token}", api]
            loads |= {"not signed in": [standings], "API": [api], "API with a token": with_token}
        # Taking turns spreads whatever else the machine is doing over them all.
        rounds = [[requests_per_second(each, arguments.seconds) for each in loads.values()] for _ in range(ROUNDS)]
        rates = dict(zip(loads, map(median, zip(*rounds, strict=True)), strict=True))
        plain = rates.pop("plain")
        for who, rate in rates.items():
            detail = f"{rate:.0f} against {plain:.0f} requests a second"
            # Only strangers share whole pages.
            target = 1 if who in ("signed in", "by the view link") else 5
            harness.report(f"Standings under load, {who}", rate / plain, at_least=target, detail=detail)
    finally:
        stop.set()
        writer.join()
        server.terminate()
        server.join()


if __name__ == "__main__":
    main()
