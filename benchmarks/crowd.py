"""A crowd on a queue's page, over HTTP, beside the released version: python -m benchmarks.crowd

Each player does what the page's scripts do, apart from fetching static files and listening for news during a refresh.
First a pair is matched every second. Then half of the crowd is matched in one pass, and each of them accepts within
five seconds of hearing of it.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
from collections import Counter
from html import unescape
from pathlib import Path
from random import uniform
from time import time

from benchmarks import harness

# isort: split
from benchmarks.serving import RELEASED, Server
from league.infra.web_worker import allow_connections
from tests.support.processes import free_port
from tests.support.topics import question, topics_in

PAGE, OTHER_PAGE = "/queues/crowd/", "/competitions/ladder/"
TOKEN = "x" * 32
SECONDS_TO_ACCEPT = 30


class Browser:
    """Threads for a thousand of these would use more of the machine than the server does."""

    def __init__(self, port: int, session: str, statuses: Counter[int]) -> None:
        self.port, self.statuses, self.idle = port, statuses, []
        self.headers = f"Host: localhost\r\nCookie: sessionid={session}; csrftoken={TOKEN}\r\nX-CSRFToken: {TOKEN}\r\n"

    async def fetch(self, path: str, method: str = "GET", headers: str = "") -> tuple[str, str]:
        """The head and the body. It tries again when it is told to."""
        while True:
            was_idle = bool(self.idle)
            reader, writer = self.idle.pop() if was_idle else await asyncio.open_connection("127.0.0.1", self.port)
            try:
                writer.write(f"{method} {path} HTTP/1.1\r\n{self.headers}{headers}Content-Length: 0\r\n\r\n".encode())
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                body = await reader.readexactly(int(re.findall(r"Content-Length: (\d+)", head)[0]))
            except BaseException as error:
                writer.close()
                # The released version closes an idle connection after two seconds.
                if was_idle and isinstance(error, (EOFError, ConnectionError)):
                    continue
                raise
            if "Connection: close" not in head:
                self.idle.append((reader, writer))
            self.statuses[status := int(head.split()[1])] += 1
            if status != 503:
                assert status < 400, head
                return head, body.decode()
            await asyncio.sleep(int(re.findall(r"Retry-After: (\d+)", head)[0]))


class Player(Browser):
    heard_at = accepted_at = None

    async def load(self) -> None:
        _head, self.html = await self.fetch(PAGE)
        self.live = unescape(re.findall(r'id="live" hx-get="([^"]+)"', self.html)[0])
        if offer := re.search(r'formaction="/lobbies/(\d+)/accept/"', self.html):
            self.hear_of(offer[1])

    def hear_of(self, lobby: str) -> None:
        if not self.heard_at:
            self.heard_at, self.accepting = time(), asyncio.create_task(self.accept(lobby))

    async def accept(self, lobby: str) -> None:
        await asyncio.sleep(uniform(1, 5))
        self.staying.cancel()
        await self.fetch(f"/lobbies/{lobby}/accept/", "POST")
        self.accepted_at = time()
        await self.load()
        self.stay()

    def stay(self) -> None:
        self.staying = asyncio.create_task(self.keep_up())

    async def keep_up(self) -> None:
        while True:
            await (self.wait_for_news() if "data-topic" in self.html else asyncio.sleep(1))
            head, self.html = await self.fetch(self.live, headers="HX-Request: true\r\n")
            if "HX-Refresh" in head:
                await self.load()

    async def wait_for_news(self) -> None:
        topics, every = topics_in(self.html), int(re.findall(r'data-every="(\d+)"', self.html)[0])
        turn = uniform(0, 1)
        due_at = time() + every * (1 + turn / 10)
        while (left := due_at - time()) > 0:
            asked_at = time()
            try:
                _head, news = await asyncio.wait_for(self.fetch(question(topics, wait=True)), left)
            except TimeoutError:
                return
            for position, (version, spread) in json.loads(news).items():
                (topic := topics[int(position)])[2] = version
                due_at = min(due_at, time() + turn * spread)
                if topic[0] == "match_found" and version:
                    self.hear_of(version)
            await asyncio.sleep(min(asked_at + 1, due_at) - time())


async def visit(browser: Browser, until: float, is_over=lambda: False) -> list[float]:
    """How long another page takes meanwhile."""
    times = []
    while (began := time()) < until and not is_over():
        await browser.fetch(OTHER_PAGE)
        times.append(time() - began)
        await asyncio.sleep(0.25)
    return times


def spread(seconds: list[float]) -> str:
    """The median, the 95th percentile and the worst."""
    ordered = sorted(seconds)
    return " / ".join(f"{ordered[int(share * (len(ordered) - 1))]:.2f}" for share in (0.5, 0.95, 1)) if ordered else "–"


async def evening(server: Server, stage: subprocess.Popen, count: int, seconds: int) -> dict[str, object]:
    def tell(line: object) -> None:
        print(json.dumps(line), file=stage.stdin, flush=True)

    async def arrive(players: list[Player]) -> None:
        for player in players:
            await player.load()

    tell(count)
    sessions, statuses = json.loads(stage.stdout.readline()), Counter()
    players = [Player(server.port, session, statuses) for session in sessions]
    visitor = Browser(server.port, sessions[-1], statuses)
    await asyncio.gather(*(arrive(players[first::4]) for first in range(4)))
    for player in players:
        player.stay()
    await asyncio.sleep(3)

    steady = range(min(2 * seconds, count // 4 * 2))
    began, used = time(), server.cpu_seconds()
    visits = asyncio.create_task(visit(visitor, began + seconds))
    for first in steady[::2]:
        tell([first, first + 1])
        await asyncio.sleep(1)
    calm = await visits
    cores = (server.cpu_seconds() - used) / (time() - began)

    tell([*(burst := range(len(steady), len(steady) + count // 4 * 2))])
    busy = await visit(visitor, time() + 2 * SECONDS_TO_ACCEPT, lambda: all(players[n].accepted_at for n in burst))
    megabytes = server.megabytes()
    for player in players:
        if player.staying.done() and not player.staying.cancelled():
            player.staying.result()
    matched = {int(number): at for number, at in json.loads(stage.communicate()[0]).items()}

    def delays(numbers: range, moment: str) -> list[float]:
        return [(getattr(players[n], moment) or float("inf")) - matched.get(n, 0) for n in numbers]

    return {
        "Cores that the server used": f"{cores:.2f}",
        "Seconds to hear of a match": spread(delays(steady, "heard_at")),
        "Seconds for another page": spread(calm),
        "Half matched at once: seconds to hear of it": spread(delays(burst, "heard_at")),
        "Half matched at once: seconds until accepted": spread(delays(burst, "accepted_at")),
        "Half matched at once: seconds for another page": spread(busy),
        "Requests, and those answered with 503": f"{statuses.total():,}, {statuses[503]:,}",
        "Megabytes": f"{megabytes:.0f}",
    }


def measure(commit: str | None, count: int, seconds: int, *, with_redis: bool) -> dict[str, object]:
    with harness.empty_database("crowd") as database:
        port = free_port()
        server = Server(commit=commit, DATABASE_URL=database, REDIS_URL=f"redis://127.0.0.1:{port}/0" * with_redis)
        if with_redis:
            server.machine.start("--bind", "127.0.0.1", "--port", port, "--save", "", program=["redis-server"])
        command = [sys.executable, "-P", Path(__file__).with_name("crowd_stage.py")]
        environment = server.machine.environment | {"DJANGO_SETTINGS_MODULE": "league.settings"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with server, subprocess.Popen(command, env=environment, **pipes) as stage:
            return asyncio.run(evening(server, stage, count, seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=1000)
    parser.add_argument("--released", type=int, default=70, help="players for the released version, or 0 to skip it")
    parser.add_argument("--seconds", type=int, default=20, help="before half are matched at once")
    parser.add_argument("--redis", action="store_true", help="start Redis and a separate worker too")
    arguments = parser.parse_args()
    allow_connections()
    runs = {
        f"{commit or 'now'}, {count:,} players": measure(commit, count, arguments.seconds, with_redis=arguments.redis)
        for commit, count in ((RELEASED, arguments.released), (None, arguments.players))
        if count
    }
    print("Times are the median, the 95th percentile and the worst. The targets are under 1 core, and 2 s to hear.")
    for what in next(iter(runs.values())):
        print(f"{what:<48}", *(f"{name}: {figures[what]:<24}" for name, figures in runs.items()))


if __name__ == "__main__":
    main()
