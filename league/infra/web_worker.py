"""Gunicorn's threaded worker, with what a crowd needs.

Reads, writes, uploads, static files and quick requests each have their own threads, so writers that wait for SQLite's
lock hold up nobody else. A request gets a thread only once it has all arrived, and is refused at once if it would wait
too long for one. A page's question to `/live/` waits for its answer without any thread. Under another web server the
site is the same, but has none of this.
"""

import json
import re
import resource
import selectors
import socket
import struct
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
from django.core.exceptions import BadRequest, TooManyFieldsSent
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils import timezone
from gunicorn.http.body import LengthReader
from gunicorn.workers.gthread import ThreadWorker

from league.infra import live
from league.infra.deadlines import arriving, note_overload
from league.infra.languages import in_language
from league.infra.tasks import attempt

# macOS allows no more. The rest are for the database, static files and uploads.
MOST_OPEN_FILES, OTHER_FILES = 10_240, 128
# Proxies give up on an answer after a minute.
HOLD_SECONDS = 25
LOOK_SECONDS = 0.4
RETRY_SECONDS = (3, 10)
# A larger request is an upload, which a thread reads as it comes.
PEEKED_BYTES = 65_536
# A phone that loses its signal never hangs up.
STALLED_SECONDS = 30
# A write that waits longer than this for a thread may be overtaken by its deadline.
LATE_SECONDS = 3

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


class WholeBody(LengthReader):
    """Gunicorn and Django would take the first half of a form for the whole, and save it."""

    def read(self, size: int) -> bytes:
        wanted = min(size, self.length)
        with suppress(OSError):
            if len(data := super().read(size)) == wanted:
                return data
        raise BadRequest("The request was cut off.")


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
        self.uploads = Lane(3, most_waiting=100, patience=10)
        self.quick, self.files, self.refusals = Lane(2), Lane(3), Lane(2)
        self.asking: dict[Any, Held] = {}
        self.held: dict[Any, Held] = {}
        self.watcher: Thread | None = None
        # Connections inherit these. Unlike Python's timeouts, they do not limit a slow transfer that keeps moving.
        for listener in self.sockets:
            for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
                listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", STALLED_SECONDS, 0))
        super().init_process()

    def load_wsgi(self) -> None:
        super().load_wsgi()
        site = self.wsgi
        self.wsgi = lambda environ, respond: (refuse if _is_refused.get() else site)(environ, respond)

    def accept(self, listener: Any) -> None:
        # At its limit gunicorn stops accepting, so the connection that has been idle longest makes room.
        if self.nr_conns >= self.worker_connections - 1:
            for idle in filter(None, (self.keepalived_conns, self.pending_conns)):
                idle[0].timeout = 0
        super().accept(listener)

    def enqueue_req(self, conn: Any, awaited: int = 0) -> None:
        # What the parser has read ahead comes before whatever is still in the socket.
        peeked = _peek(conn.sock)
        start = (conn.parser.unreader.buf.getvalue() if conn.parser else b"") + (peeked or b"")
        size = _size_of(start)
        if peeked == b"" and not start:
            # The other end has hung up.
            lane = self.quick
        elif size and size <= len(start):
            lane = self.lane_for(start)
        elif size and len(peeked or b"") >= awaited:
            self.wait_for(conn, len(peeked or b"") + size - len(start))
            return
        else:
            # Or it was woken with less than it waited for, and only reading it can tell why.
            lane = self.uploads
        if (is_refused := lane.is_full) and lane is not self.uploads:
            note_overload()
        conn.data_ready = True
        work = partial(self.serve, conn, lane, timezone.now(), is_refused)
        done = (self.refusals if is_refused else lane).submit(work)
        done.add_done_callback(partial(self.method_queue.defer, self.finish_request, conn))

    def wait_for(self, conn: Any, count: int) -> None:
        """Look again when this many bytes have come. Browsers also open connections that they may never use."""

        def look_again(_sock: socket.socket) -> None:
            self.unpark(conn)
            _wake_at(conn.sock, 1)
            self.enqueue_req(conn, count)

        _wake_at(conn.sock, count)
        self.park(conn, look_again)

    def park(self, conn: Any, on_readable: Callable[[socket.socket], None]) -> None:
        conn.set_timeout()
        self.pending_conns.append(conn)
        self.poller.register(conn.sock, selectors.EVENT_READ, on_readable)

    def unpark(self, conn: Any) -> None:
        self.pending_conns.remove(conn)
        self.poller.unregister(conn.sock)

    def murder_pending(self) -> None:
        # None of these has been started, so stopping need not wait for them.
        for conn in () if self.alive else self.pending_conns:
            conn.timeout = 0
        super().murder_pending()

    def lane_for(self, request: bytes) -> Lane:
        method, _space, target = request.decode("latin-1").partition(" ")
        if method not in ("GET", "HEAD", "OPTIONS"):
            return self.writes
        if target.startswith(str(settings.STATIC_URL)):
            return self.files
        return self.quick if target.startswith((live.PATH, "/healthz")) else self.reads

    def serve(self, conn: Any, lane: Lane, arrival: datetime, is_refused: bool) -> object:
        if lane is self.writes and (timezone.now() - arrival).total_seconds() > LATE_SECONDS:
            note_overload()
        _is_refused.set(is_refused)
        with arriving(arrival):
            return self.handle(conn)

    def handle_request(self, req: Any, conn: Any) -> bool:
        if isinstance(reader := req.body.reader, LengthReader):
            req.body.reader = WholeBody(reader.unreader, reader.length)
            # A thread would have to read the body before the connection could be used again.
            if _is_refused.get() and reader.length:
                req.force_close()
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
        if fs.exception() or not fs.result():
            self.hang_up(conn)
            return
        if not held:
            super().finish_request(conn, fs)
            return
        conn.sock.setblocking(False)
        self.held[conn] = held
        # A browser sends nothing more while it waits, so anything to read means that it has gone.
        self.poller.register(conn.sock, selectors.EVENT_READ, lambda _sock: self.release(conn, held, None))
        if not self.watcher:
            self.watcher = Thread(target=self.watch, daemon=True)
            self.watcher.start()

    def hang_up(self, conn: Any) -> None:
        """Closing with bytes unread would lose the answer. Gunicorn waits for them too, but on the main thread."""

        def discard(sock: socket.socket) -> None:
            with suppress(OSError):
                if sock.recv(PEEKED_BYTES, socket.MSG_DONTWAIT):
                    return
            self.unpark(conn)
            self.drop(conn)

        try:
            conn.sock.shutdown(socket.SHUT_WR)
        except OSError:
            self.drop(conn)
        else:
            self.park(conn, discard)

    def drop(self, conn: Any) -> None:
        self.nr_conns -= 1
        conn.close()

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
        self.drop(conn)


def _peek(sock: socket.socket) -> bytes | None:
    """The start of the request, which stays there for gunicorn to parse. `None` if nothing has come yet."""
    try:
        return sock.recv(PEEKED_BYTES, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except BlockingIOError:
        return None
    except OSError:
        return b""


def _size_of(start: bytes) -> int | None:
    """The fewest bytes that a request which starts like this can have. `None` if it has to be read as it comes."""
    head, end, _body = start.lower().partition(b"\r\n\r\n")
    if b"\r\nexpect:" in head or b"\r\ntransfer-encoding:" in head:
        return None
    length = re.search(rb"\r\ncontent-length:[ \t]*0*(\d{1,9})", head)
    size = len(head + end) + int(length[1] if length else 0) if end else len(start) + 1
    return size if size <= PEEKED_BYTES else None


def _wake_at(sock: socket.socket, count: int) -> None:
    with suppress(OSError):
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, count)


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
    if is_api:
        # It says nothing private, and a script on another website needs it in order to back off.
        headers |= {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "Retry-After"}
    elif is_read:
        headers["Refresh"] = seconds
    start_response("503 Service Unavailable", list(headers.items()))
    return [] if method == "HEAD" else [body]


@cache
def _busy_page(is_read: bool) -> bytes:
    with in_language():
        return render_to_string("busy.html", {"sent_form": not is_read}).encode()
