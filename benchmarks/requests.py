"""Results and pages over HTTP, beside the released version: python -m benchmarks.requests

Both commits serve the released version's demo, and take turns. The ratio is of median times, or with --cpu of the
server's processor time, which suits a busy machine but includes the workers and leaves out PostgreSQL.
"""

import argparse
import hmac
import json
import re
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from html import unescape
from itertools import cycle, pairwise
from pathlib import Path
from statistics import median
from time import perf_counter, time
from typing import Any, NamedTuple
from urllib.parse import urlencode

from benchmarks import harness

# isort: split
from benchmarks.serving import RELEASED, Answer, Client, Server
from tests.chat import slack_stand_in
from tests.support.loopback import serving

LADDER = "table-tennis-2"
FORM = f"/competitions/{LADDER}/report/"
ROUNDS = 3

Send = Callable[[], Answer]


class Visitors:
    """An organiser's program and a dozen players. Each method prepares one request, and returns what sends it."""

    def __init__(self, port: int, made: dict[str, Any]) -> None:
        self.program, people = Client(port, token=made["token"]), made["people"]
        self.client = Client(port)
        self.pairs = cycle(pairwise(people))

    def api(self, slug: str) -> Send:
        sides = [{"players": [each["name"]], "score": 11 - 4 * n} for n, each in enumerate(next(self.pairs))]
        return partial(self.program.request, "POST", f"/api/v1/competitions/{slug}/matches", data={"sides": sides})

    def form(self) -> Send:
        winner, loser = next(self.pairs)
        typed = {"side1": winner["id"], "side2": loser["id"], "side1-score": 11, "side2-score": 5}
        preview = self._as(winner, "POST", FORM, typed).text
        hidden = {name: unescape(each) for name, each in re.findall(r'name="(seen|send)" value="([^"]*)"', preview)}
        return partial(self._as, winner, "POST", FORM, typed | {"send": "", "key": secrets.token_hex(), **hidden})

    def chat(self) -> Send:
        winner, loser = next(self.pairs)
        fields = {"team_id": slack_stand_in.WORKSPACE, "channel_id": slack_stand_in.CHANNEL, "command": "/ladder"}
        fields |= {"user_id": f"U{winner['id']}", "text": f"report <@U{loser['id']}> 11-3"}
        fields["trigger_id"], stamp = secrets.token_hex(), str(int(time()))
        signature = hmac.new(slack_stand_in.SECRET.encode(), f"v0:{stamp}:{urlencode(fields)}".encode(), "sha256")
        headers = {"X-Slack-Signature": f"v0={signature.hexdigest()}", "X-Slack-Request-Timestamp": stamp}
        return partial(self.client.request, "POST", "/chat/slack/", form=fields, headers=headers)

    def page(self, address: str) -> Send:
        return partial(self._as, next(self.pairs)[0], "GET", address)

    def _as(self, person: dict[str, Any], method: str, address: str, form: Any = None) -> Answer:
        self.client.cookies = {"sessionid": person["session"], "csrftoken": "x" * 32}
        return self.client.request(method, address, form=form)


class Work(NamedTuple):
    prepare: Callable[[Visitors], Send]
    target: int
    status: int = 200
    says: str = ""
    stands_in: str = ""
    """The work to compare with, if the released version cannot do this."""
    is_cold: bool = False


WORK = {
    "A ladder's result through the API": Work(lambda each: each.api(LADDER), 4, 201),
    "A league's result through the API": Work(lambda each: each.api("league"), 4, 201),
    "The same, counting for a ladder": Work(
        lambda each: each.api("counting"), 4, 201, stands_in="A league's result through the API"
    ),
    "A result through the form": Work(Visitors.form, 4, 302),
    "A result through chat": Work(Visitors.chat, 4, says="Reported", stands_in="A result through the form"),
    "The home page, with nothing cached": Work(lambda each: each.page("/"), 3, is_cold=True),
    "The home page again": Work(lambda each: each.page("/"), 1),
    "The report form": Work(lambda each: each.page(FORM), 3),
}


class Site:
    def __init__(self, server: Server, made: dict[str, Any]) -> None:
        self.server, self.made = server, made
        self.times: dict[str, list[float]] = {name: [] for name in WORK}
        self.cpu: dict[str, list[float]] = {name: [] for name in WORK}

    def run(self, name: str, count: int) -> None:
        work, visitors = WORK[name], Visitors(self.server.port, self.made)
        self._send(work, work.prepare(visitors))
        sends, before = [work.prepare(visitors) for _ in range(count)], self.server.cpu_seconds()
        self.times[name] += [self._send(work, send)[0] for send in sends]
        self.cpu[name].append((self.server.cpu_seconds() - before) / count)

    def queries(self, name: str) -> int:
        visitors, work = Visitors(self.made["port"], self.made), WORK[name]
        return min(int(self._send(work, work.prepare(visitors))[1].headers["Queries"]) for _ in range(2))

    def _send(self, work: Work, send: Send) -> tuple[float, Answer]:
        if work.is_cold:
            Client(self.made["port"]).request("GET", "/stale")
        started, answer = perf_counter(), send()
        taken = perf_counter() - started
        assert answer.status == work.status, answer
        assert work.says in answer.text, answer
        return taken, answer


@contextmanager
def site_at(commit: str | None, slack_port: int) -> Iterator[Site]:
    with harness.empty_database(commit or "now") as database:
        released = Server(commit=RELEASED, DATABASE_URL=database)
        released.manage("migrate")
        released.python("from league.services.demo import ensure_demo; ensure_demo()")
        slack = {"SLACK_SIGNING_SECRET": slack_stand_in.SECRET, "SLACK_BOT_TOKEN": slack_stand_in.TOKEN}
        slack["SLACK_API_URL"] = f"http://127.0.0.1:{slack_port}/api/"
        home = released.machine.environment["LADDERHOUSE_HOME"]
        with Server(home, commit=commit, DATABASE_URL=database, **slack) as server:
            command = [sys.executable, "-P", Path(__file__).with_name("requests_stage.py")]
            environment = server.machine.environment | {"DJANGO_SETTINGS_MODULE": "league.settings"}
            with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as stage:
                try:
                    yield Site(server, json.loads(stage.stdout.readline()))
                finally:
                    stage.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=33, help=f"of each sort, in each of {ROUNDS} rounds")
    parser.add_argument("--cpu", action="store_true")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        slack_port = stack.enter_context(serving(slack_stand_in.Slack()))
        old, new = (stack.enter_context(site_at(commit, slack_port)) for commit in (RELEASED, None))
        # Pages first, while both still have the same results.
        for name in sorted(WORK, key=lambda name: WORK[name].target):
            work = WORK[name]
            for site in ([new] if work.stands_in else [old, new]) * ROUNDS:
                site.run(name, arguments.requests)
            sides = (old, work.stands_in or name), (new, name)
            times, cpu = ([median(getattr(site, what)[each]) for site, each in sides] for what in ("times", "cpu"))
            before, after = cpu if arguments.cpu else times
            figures = (map(harness.duration, times), map(harness.duration, cpu), (s.queries(n) for s, n in sides))
            detail = "{} to {}; processor {} to {}; {} to {} queries".format(*(x for each in figures for x in each))
            harness.report(name, before / after, at_least=work.target, detail=detail)


if __name__ == "__main__":
    main()
