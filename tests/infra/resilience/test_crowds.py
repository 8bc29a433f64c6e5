"""What `serve` does with more requests than it has threads."""

import select
from contextlib import ExitStack
from http.client import HTTPConnection

import pytest
from django.db import transaction
from django.test import Client

from league.infra.web_worker import allow_connections
from league.queues.models import Queue
from tests.queues.cast import join, queue_for
from tests.reporting.cast import account
from tests.support.processes import MANAGE, PATIENCE_SECONDS
from tests.support.topics import question, topics_in


@pytest.fixture
def connections():
    with ExitStack() as stack:
        yield stack


def test_it_holds_questions_without_threads_serves_reads_past_waiting_writers_and_then_refuses(
    machine, connections, settings
):
    allow_connections()
    queue, client, token = queue_for(team_size=1), Client(), "x" * 32
    join(queue, "Ada")
    client.force_login(account("Ada"))
    signed_in = {"Cookie": f"sessionid={client.session.session_key}; csrftoken={token}", "X-CSRFToken": token}
    server = machine.serve(program=MANAGE, SECRET_KEY=settings.SECRET_KEY)

    def send(path, method="GET", over=None):
        over = over or HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE_SECONDS)
        connections.callback(over.close)
        over.request(method, path, headers=signed_in)
        return over

    def is_answered(connection):
        (poller := select.poll()).register(connection.sock, select.POLLIN)
        return bool(poller.poll(0))

    topics = topics_in(send("/queues/pick-up/").getresponse().read().decode())
    found = [topic for topic in topics if topic[0] == "match_found"]
    held = [send(question(found, wait=True)) for _tab in range(40)]
    held.pop().close()
    assert send(question(found)).getresponse().read() == b"{}"
    assert not any(map(is_answered, held))

    join(queue, "Bob")
    answers = {each.getresponse().read().decode() for each in held}
    assert {answer.partition(",")[0] for answer in answers} == {f'{{"0": ["{queue.lobbies.get().pk}"'}
    assert b"Match found!" in send("/queues/pick-up/", over=held[0]).getresponse().read()

    with transaction.atomic():
        Queue.objects.select_for_update().get()
        writers = [send("/queues/pick-up/ticket/renew/", "POST") for _player in range(1020)]
        assert [send(path).getresponse().status for path in ("/healthz", "/queues/pick-up/")] == [200, 200]
        page, call = send("/queues/pick-up/join/", "POST").getresponse(), send("/api/v1/x", "POST").getresponse()
        assert (page.status, call.status, call.headers["Content-Type"]) == (503, 503, "application/json")
        assert 3 <= int(page.headers["Retry-After"]) <= 10
        assert b"has not been saved" in page.read()
        assert not is_answered(writers[0])
        server.kill()
