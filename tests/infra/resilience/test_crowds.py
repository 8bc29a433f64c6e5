"""What `serve` does with more requests than it has threads."""

import select
import socket
from contextlib import ExitStack
from http.client import HTTPConnection

import pytest
from django.db import transaction
from django.test import Client

from league.infra.web_worker import allow_connections
from league.queues.models import Queue, Ticket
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

    def begin(request):
        sock = connections.enter_context(socket.create_connection(("127.0.0.1", server.port), PATIENCE_SECONDS))
        sock.sendall(request.encode())
        return sock

    def half_a_form(size):
        headers = signed_in | {"Content-Type": "application/x-www-form-urlencoded", "Content-Length": size}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return begin(f"POST /queues/pick-up/ticket/leave/ HTTP/1.1\r\nHost: localhost\r\n{lines}\r\na=")

    # A form that is cut off does nothing, and nor do phones that go quiet hold anyone up.
    for cut_off in map(half_a_form, (9, 900_000)):
        cut_off.shutdown(socket.SHUT_WR)
        assert cut_off.recv(12) == b"HTTP/1.1 400"
    assert Ticket.objects.waiting().exists()
    quiet = [begin("GET /healthz HTTP/1.1\r\nHost: localhost\r\n") for _phone in range(8)]
    quiet += [half_a_form(size) for size in (9, 900_000) * 5]
    quiet += [begin("GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n") for _phone in range(40)]
    assert send("/queues/pick-up/ticket/renew/", "POST").getresponse().status == 302
    quiet[0].sendall(b"\r\n")
    assert quiet[0].recv(12) == b"HTTP/1.1 200"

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
        assert call.headers["Access-Control-Allow-Origin"] == "*"
        assert 3 <= int(page.headers["Retry-After"]) <= 10
        assert b"has not been saved" in page.read()
        assert not is_answered(writers[0])
        server.kill()
