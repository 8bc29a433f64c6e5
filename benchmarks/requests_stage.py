"""Adds accounts and leagues to the demo for `benchmarks.requests`. It runs under either commit, so it uses few imports.

It prints what it made, and then serves the site once more, with each request's number of queries in a header.
/stale raises every revision, so that nothing cached can be used.
"""

import json
from wsgiref.simple_server import WSGIRequestHandler, make_server

import django

django.setup()

from django.apps import apps  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.db import connection  # noqa: E402
from django.db.backends.signals import connection_created  # noqa: E402
from django.db.models import F  # noqa: E402
from django.test import Client  # noqa: E402

from league.wsgi import application  # noqa: E402

try:
    from league.chat.models import Member
    from league.chat.services.channels import tie_channel
    from league.core.services.api_tokens import create_token
    from league.core.services.links import set_counts_for
    from league.core.services.seasons import start_competition
    from tests.chat.slack_stand_in import CHANNEL, WORKSPACE
except ImportError:
    # Where the released version has them. It has no chat, and nothing counts for a ladder.
    from league.services.api_tokens import create_token
    from league.services.seasons import start_competition

    Member = None

Competition, Player = apps.get_model("league", "Competition"), apps.get_model("league", "Player")
NOT_QUERIES = ("BEGIN", "SAVEPOINT", "RELEASE", "SET TRANSACTION")

ladder, organiser = Competition.objects.get(slug="table-tennis-2"), User.objects.create(username="organiser")
league, counting = (start_competition(slug, {"mode": "championship"}, None) for slug in ("league", "counting"))
for competition in ladder, league, counting:
    competition.organisers.add(organiser)
if Member:
    set_counts_for(counting, ladder, None)
    tie_channel(ladder, "slack", WORKSPACE, CHANNEL, None)
people = []
for person in Player.objects.filter(standings__competition=ladder, retired=False).order_by("pk")[:12]:
    person.user = person.user or User.objects.create(username=f"player{person.pk}")
    person.save()
    (client := Client()).force_login(person.user)
    people.append({"id": person.pk, "name": person.name, "session": client.cookies["sessionid"].value})
    if Member:
        Member.objects.create(platform="slack", uid=f"U{person.pk}", user=person.user)
token, queries = create_token(organiser, "Benchmark", None), []


def note(execute, sql, *rest):
    queries.append(sql)
    return execute(sql, *rest)


def watch(connection, **details):
    if note not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, note)


def counted(environ, start_response):
    def start(status, headers):
        count = sum(not sql.startswith(NOT_QUERIES) for sql in queries)
        return start_response(status, [*headers, ("Queries", str(count))])

    if environ["PATH_INFO"] == "/stale":
        Competition.objects.update(revision=F("revision") + 1)
    queries.clear()
    return application(environ, start)


class Quiet(WSGIRequestHandler):
    def log_message(self, *message):
        pass


connection_created.connect(watch)
watch(connection)
with make_server("127.0.0.1", 0, counted, handler_class=Quiet) as server:
    print(json.dumps({"port": server.server_port, "token": token, "people": people}), flush=True)
    server.serve_forever()
