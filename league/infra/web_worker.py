"""Gunicorn's threaded worker, with what a crowd needs.

Reads, writes, static files and quick requests each have their own threads, so writers that wait for SQLite's lock hold
up nobody else. A request that would wait too long for a thread is refused at once. A page's question to `/live/` waits
for its answer without any thread. Under another web server the site is the same, but has none of this.
"""

import json
import resource
import selectors
import socket
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from datetime import datetime
from functools import cache, partial
from random import randint
from threading import Thread
from typing import Any, NamedTuple
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.exceptions import TooManyFieldsSent
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils import timezone
from gunicorn.workers.gthread import ThreadWorker

from league.infra import live
from league.infra.deadlines import arriving, note_refusal
from league.infra.languages import in_language
from league.infra.tasks import attempt

# macOS allows no more. The rest are for the database, static files and uploads.
MOST_OPEN_FILES, OTHER_FILES = 10_240, 128
# Proxies give up on an answer after a minute.
HOLD_SECONDS = 25
LOOK_SECONDS = 0.4
RETRY_SECONDS = (3, 10)
PEEKED_BYTES = 8192

_is_refused = ContextVar("is_refused", default=False)


def allow_connections() -> int:
    """Raise the limit on open files, which is often 1,024. Returns how many connections a process can then have."""
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MOST_OPEN_FILES if ceiling == resource.RLIM_INFINITY else min(ceiling, MOST_OPEN_FILES)
    if allowed != resource.RLIM_INFINITY and allowed < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
        except (OSError, ValueError):
            wanted = allowed
    return max(wanted - OTHER_FILES, wanted // 2)


class Lane:
    """Threads for one kind of request. It is full when too many are waiting, or the first has waited too long."""

    def __init__(self, threads: int, most_waiting: float = float("inf"), patience: float = float("inf")) -> None:
        self.pool, self.most_waiting, self.patience = ThreadPoolExecutor(threads), most_waiting, patience
        self.waiting_since: deque[float] = deque()

    @property
    def is_full(self) -> bool:
        try:
            waited = time.monotonic() - self.waiting_since[0]
        except IndexError:
            return False
        return waited > self.patience or len(self.waiting_since) >= self.most_waiting

    def submit(self, work: Callable[[], object]) -> Future:
        def start() -> object:
            self.waiting_since.popleft()
            return work()

        self.waiting_since.append(time.monotonic())
        return self.pool.submit(start)


class Held(NamedTuple):
    question: live.Question
    until: float
    keeps_alive: bool


class WebWorker(ThreadWorker):
    """Only the main thread touches the poller and `held`, or writes to a held connection."""

    # Gunicorn's type stubs leave these out, or know an older shape.
    poller: Any
    method_queue: Any
    wsgi: Any

    def init_process(self) -> None:
        # A write is somebody's result or their answer to a ready check, so it is given longer than a page.
        self.reads, self.writes = Lane(6, most_waiting=200, patience=2), Lane(4, most_waiting=1000, patience=10)
        self.quick, self.files, self.refusals = Lane(2), Lane(3), Lane(2)
        self.asking: dict[Any, Held] = {}
        self.held: dict[Any, Held] = {}
        self.watcher: Thread | None = None
        super().init_process()

    def load_wsgi(self) -> None:
        super().load_wsgi()
        site = self.wsgi
        self.wsgi = lambda environ, respond: (refuse if _is_refused.get() else site)(environ, respond)

    def accept(self, listener: Any) -> None:
        # At its limit gunicorn stops accepting, so the connection that has been idle longest makes room.
        if self.nr_conns >= self.worker_connections - 1 and self.keepalived_conns:
            self.keepalived_conns[0].timeout = 0
        super().accept(listener)

    def enqueue_req(self, conn: Any) -> None:
        # What the parser has read ahead comes before whatever is still in the socket.
        head = None if conn.parser and conn.parser.unreader.buf.getvalue() else _peek(conn.sock)
        if head is None and not (conn.initialized or conn.data_ready):
            # Browsers open connections that they may never use.
            conn.set_timeout()
            self.pending_conns.append(conn)
            self.poller.register(conn.sock, selectors.EVENT_READ, partial(self.on_pending_socket_readable, conn))
            return
        lane = self.reads if head is None else self.lane_for(head)
        if is_refused := lane.is_full:
            note_refusal()
        done = (self.refusals if is_refused else lane).submit(partial(self.serve, conn, timezone.now(), is_refused))
        done.add_done_callback(partial(self.method_queue.defer, self.finish_request, conn))

    def lane_for(self, head: bytes) -> Lane:
        method, _space, target = head.decode("latin-1").partition(" ")
        if target and method not in ("GET", "HEAD", "OPTIONS"):
            return self.writes
        if target.startswith(str(settings.STATIC_URL)):
            return self.files
        is_quick = target.startswith((live.PATH, "/healthz")) and "\r\n\r\n" in target
        # With nothing to read, the other end has hung up.
        return self.quick if is_quick or not head else self.reads

    def serve(self, conn: Any, arrival: datetime, is_refused: bool) -> object:
        _is_refused.set(is_refused)
        with arriving(arrival):
            return self.handle(conn)

    def handle_request(self, req: Any, conn: Any) -> bool:
        if req.method == "GET" and req.path == live.PATH and self.alive:
            with suppress(TooManyFieldsSent):
                query = QueryDict(req.query)
                # Held connections must leave room for everything else.
                may_wait = "wait" in query and len(self.held) < 0.8 * self.worker_connections
                until = time.monotonic() + HOLD_SECONDS * may_wait
                self.asking[conn] = Held(live.question_in(query), until, not req.should_close())
                return True
        return super().handle_request(req, conn)

    def finish_request(self, conn: Any, fs: Future) -> None:
        held = self.asking.pop(conn, None)
        if not (held and fs.result()):
            super().finish_request(conn, fs)
            return
        conn.sock.setblocking(False)
        self.held[conn] = held
        # A browser sends nothing more while it waits, so anything to read means that it has gone.
        self.poller.register(conn.sock, selectors.EVENT_READ, lambda _sock: self.release(conn, held, None))
        if not self.watcher:
            self.watcher = Thread(target=self.watch, daemon=True)
            self.watcher.start()

    def watch(self) -> None:
        while True:
            time.sleep(LOOK_SECONDS)
            # Listed before the database is read, so that no page is judged by a state older than its own.
            if (held := self.held.copy()) and not attempt(partial(self.look, held)):
                self.method_queue.defer(self.release_all, [(*each, "503 Service Unavailable") for each in held.items()])

    def look(self, held: dict[Any, Held]) -> None:
        news, now = live.news_for([each.question for each in held.values()]), time.monotonic()
        due = [
            (conn, each, "200 OK", json.dumps(changes))
            for (conn, each), changes in zip(held.items(), news, strict=True)
            if changes or each.until <= now or not self.alive
        ]
        if due:
            self.method_queue.defer(self.release_all, due)

    def release_all(self, answers: Iterable[tuple[Any, ...]]) -> None:
        """In one go, so that the last page hears its news before the first one's next request is started."""
        for answer in answers:
            self.release(*answer)

    def release(self, conn: Any, held: Held, status: str | None, body: str = "") -> None:
        if self.held.get(conn) is not held:
            return
        del self.held[conn]
        self.poller.unregister(conn.sock)
        keeps_alive = held.keeps_alive and self.alive
        headers = "Content-Type: application/json\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff"
        ending = f"Connection: {'keep-alive' if keeps_alive else 'close'}\r\nContent-Length: {len(body)}"
        answer = f"HTTP/1.1 {status}\r\n{headers}\r\n{ending}\r\n\r\n{body}".encode()
        with suppress(OSError):
            if status and conn.sock.send(answer) == len(answer) and keeps_alive:
                answered: Future = Future()
                answered.set_result(True)
                super().finish_request(conn, answered)
                return
        self.nr_conns -= 1
        conn.close()


def _peek(sock: socket.socket) -> bytes | None:
    """The start of the request, which stays there for gunicorn to parse. `None` if nothing has come yet."""
    try:
        return sock.recv(PEEKED_BYTES, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except BlockingIOError:
        return None
    except OSError:
        return b""


def refuse(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    method = environ["REQUEST_METHOD"]
    is_api, is_read = environ["PATH_INFO"].startswith("/api/"), method in ("GET", "HEAD")
    body = b'{"detail": "The site is too busy just now, so nothing was done."}' if is_api else _busy_page(is_read)
    # Not the same for everyone, or they would all come back together.
    seconds = str(randint(*RETRY_SECONDS))
    headers = {
        "Content-Type": "application/json" if is_api else "text/html; charset=utf-8",
        "Content-Length": str(len(body)),
        "Cache-Control": "no-store",
        "Retry-After": seconds,
    }
    start_response("503 Service Unavailable", [*headers.items(), *[("Refresh", seconds)] * is_read])
    return [] if method == "HEAD" else [body]


@cache
def _busy_page(is_read: bool) -> bytes:
    with in_language():
        return render_to_string("busy.html", {"sent_form": not is_read}).encode()
