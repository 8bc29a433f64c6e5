"""Write to a site of several processes while they are being killed, then check that nothing was lost or done twice.

    DATABASE_URL=postgres:///scratch python -m benchmarks.soak [--minutes 3]

Two web servers, two workers, a Redis and a webhook's receiver all run on the loopback address. It needs `redis-server`.
"""

import argparse
import json
import re
import secrets
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from ipaddress import ip_network
from pathlib import Path
from random import Random
from threading import Event
from typing import Any

from benchmarks import harness

# isort: split

from django.conf import settings
from django.contrib.auth.models import User

from benchmarks.soak_traffic import Client
from league.core.models import Match
from league.core.services.api_tokens import create_token
from league.infra.models import Job
from league.infra.tasks import all_jobs
from league.webhooks.models import Webhook
from league.webhooks.services import save_webhook
from tests.queues.cast import queue_for
from tests.reporting.cast import account
from tests.support.factories import season
from tests.support.loopback import serving
from tests.support.processes import Machine, eventually, free_port, is_listening

PLAYERS = 200
ACTIONS = (Client.record, Client.record, Client.report, Client.queue, Client.read)
SECONDS_TO_CATCH_UP = 600


class Service:
    def __init__(self, name: str, machine: Machine, *command: object, **options: Any) -> None:
        self.name, self._start = name, lambda: machine.start(*command, **options)
        self.process = self._start()

    def kill_and_restart(self, seconds_later: float) -> None:
        self.process.kill()
        time.sleep(seconds_later)
        self.process = self._start()


class Receiver:
    def __init__(self) -> None:
        self.requests, self.messages = 0, {}

    def __call__(self, request: Any) -> tuple[int, dict[str, str], bytes]:
        self.requests += 1
        self.messages[request.headers["webhook-id"]] = json.loads(request.body)
        return 200, {}, b""

    def heard_of(self, topic: str) -> Counter[int]:
        told = (each for each in self.messages.values() if each["type"] == topic)
        return Counter(match["id"] for each in told for match in each["data"]["matches"])


def furnish(receiver_port: int) -> tuple[str, dict[str, str]]:
    """An administrator's token, and each player's."""
    season("ladder")
    queue_for(season("arena", system="arena", fair_play="enforce"))
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    save_webhook(Webhook(name="Soak", format="json", url=f"http://127.0.0.1:{receiver_port}/"), None)
    tokens = {name: create_token(account(name), "Soak", None) for name in (f"Player {n}" for n in range(PLAYERS))}
    return create_token(User.objects.create_superuser("soak"), "Soak", None), tokens


def start_services(machine: Machine, ports: list[int]) -> list[Service]:
    port = free_port()
    machine.environment |= {"REDIS_URL": f"redis://127.0.0.1:{port}/0", "WEBHOOK_NETWORKS": "127.0.0.1"}
    services = [
        Service("Redis", machine, "--bind", "127.0.0.1", "--port", port, "--save", "", program=["redis-server"]),
        *(Service("a worker", machine, "worker") for _ in range(2)),
        *(Service("a web server", machine, "serve", "--port", each) for each in ports),
    ]
    eventually(lambda: all(map(is_listening, ports)))
    return services


def kill_in_turn(services: list[Service], traffic: list[Future], minutes: float, random: Random) -> Counter[str]:
    kills: Counter[str] = Counter()
    deadline = time.monotonic() + minutes * 60
    while time.monotonic() < deadline:
        for service in random.sample(services, len(services)):
            if wait(traffic, random.uniform(2, 8), FIRST_EXCEPTION).done:
                return kills
            service.kill_and_restart(random.uniform(0, 3))
            kills[f"kills of {service.name}"] += 1
    return kills


def owed() -> int:
    return sum(model.objects.unfinished().exclude(state=Job.State.FAILED).count() for model in all_jobs())


def faults(machine: Machine, promised: dict[int, str], receiver: Receiver) -> Iterator[str]:
    status, output = machine.run("verify")
    if status:
        yield output
    # A lobby's match is made by the matcher, and only acknowledged once it has a result.
    stored = dict(Match.objects.values_list("pk", "status"))
    unplayed = set(Match.objects.filter(lobbies__isnull=False).values_list("pk", flat=True)) - promised.keys()
    for pk in sorted((stored.keys() | promised.keys()) - unplayed):
        if stored.get(pk) != promised.get(pk):
            yield f"Match {pk} is {stored.get(pk, 'missing')}, but was {promised.get(pk, 'never acknowledged')}."
    announced = receiver.heard_of("match.final")
    for pk in promised:
        if announced[pk] != 1:
            yield f"Match {pk} was announced under {announced[pk]} webhook ids."
    for model in all_jobs():
        for job in model.objects.unfinished():
            yield f"{model.__name__} {job.pk} is {job.state}. {job.error}"
    for process in machine.processes:
        # Celery has much to say when Redis goes, which is only right.
        if re.search(r"^[\d :,-]+ (ERROR|CRITICAL) (?!celery|kombu)|\[ERROR\]", process.output, re.MULTILINE):
            yield f"{' '.join(process.popen.args)} logged an error:\n{process.output}"


def soak(minutes: float, random: Random) -> tuple[Counter[str], list[str]]:
    receiver, stop, ports = Receiver(), Event(), [free_port(), free_port()]
    with serving(receiver) as receiver_port, Machine(Path(harness.HOME), echo=False) as machine:
        tokens = furnish(receiver_port)
        services = start_services(machine, ports)
        addresses = [f"http://127.0.0.1:{port}" for port in ports]
        clients = [Client(addresses, *tokens, Random(random.random())) for _ in ACTIONS]
        with ThreadPoolExecutor(len(clients)) as threads:
            traffic = [threads.submit(each.keep_doing, does, stop) for each, does in zip(clients, ACTIONS, strict=True)]
            try:
                counts = kill_in_turn(services, traffic, minutes, random)
            finally:
                stop.set()
        stopped = time.monotonic()
        while owed() and time.monotonic() < stopped + SECONDS_TO_CATCH_UP:
            time.sleep(1)
        counts = sum((each.counts for each in clients), counts)
        counts["seconds for the workers to catch up"] = round(time.monotonic() - stopped)
        counts["webhook messages"] = len(receiver.messages)
        counts["webhook messages repeated under the same id"] = receiver.requests - len(receiver.messages)
        for model in all_jobs():
            counts["jobs"] += model.objects.count()
            counts["jobs taken over from a killed worker"] += model.objects.filter(failures__gt=0).count()
        promised = {pk: status for each in clients for pk, status in each.promised.items()}
        crashes = [repr(each.exception()) for each in traffic if each.exception()]
        return counts, [*crashes, *faults(machine, promised, receiver)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=3, help="of writing; the last round of kills is finished")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="by default, a new one")
    arguments = parser.parse_args()
    if harness.connection.vendor != "postgresql":
        parser.error("set DATABASE_URL to PostgreSQL")
    counts, found = soak(arguments.minutes, Random(arguments.seed))
    harness.table(f"Soak, seed {arguments.seed}", "What", "Count")
    for what, count in sorted(counts.items()):
        harness.row(what, f"{count:,}")
    print("", *found or ["`verify` passes, and every acknowledged result is stored and announced once."], sep="\n")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
