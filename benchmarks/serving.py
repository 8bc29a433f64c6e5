"""A running `serve`, from this checkout or from any commit, for benchmarks that call it over HTTP.

    with Server(folder, commit=RELEASED) as server, server.client(token=token) as client:
        before = server.cpu_seconds()
        client.request("GET", "/api/v1/competitions")
        print(server.cpu_seconds() - before, server.megabytes())

This does not set Django up. A commit runs with this checkout's libraries, and only Linux gives the figures.
"""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from http.client import HTTPConnection, HTTPMessage
from http.cookies import SimpleCookie
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

from tests.support.processes import ROOT, Machine

RELEASED = "861fda2"


def _scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="ladderhouse-benchmark-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@cache
def checkout(commit: str | None) -> Path:
    """A folder with that commit's files, or this checkout."""
    if commit is None:
        return ROOT
    folder = _scratch_folder()
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


class Server:
    """The site in the data folder `home`, or in a new one. It serves during the `with` block.

    Other arguments are environment variables, such as DATABASE_URL. `serve` migrates what it is given, so give each
    commit its own data. `manage` and `python` can fill it first.
    """

    def __init__(self, home: Path | str | None = None, *, commit: str | None = None, **environment: str) -> None:
        code, logs = checkout(commit), _scratch_folder()
        self.name = commit or "this checkout"
        usual = {"LADDERHOUSE_HOME": str(home or logs / "home"), "PYTHONPATH": str(code)}
        usual |= {"WEB_PROCESSES": "", "DATABASE_URL": "", "REDIS_URL": ""}
        self.machine = Machine(logs, (sys.executable, code / "manage.py"), echo=False, **usual | environment)

    def __enter__(self) -> Self:
        try:
            self.process = self.machine.serve()
            self.port, self.address = self.process.port, self.process.address
            if self.machine.environment["REDIS_URL"]:
                self.machine.start("worker")
            with self.client() as client:
                assert client.request("GET", "/healthz").status == 200, self.process.output
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure: object) -> None:
        self.machine.__exit__()

    def manage(self, *arguments: object) -> str:
        """Run one of that commit's commands, and return its output."""
        status, output = self.machine.run(*arguments)
        assert status == 0, output
        return output

    def python(self, source: str) -> str:
        """Run this with that commit's code and Django set up, and return what it printed."""
        return self.manage("shell", "--no-imports", "--command", source)

    def client(self, *, token: str = "", session: str = "") -> "Client":
        return Client(self.port, token=token, session=session)

    def cpu_seconds(self) -> float:
        """Used so far by the web server and its workers. PostgreSQL and Redis are not counted."""
        return sum(int(ticks) for _pid, stat in self._processes() for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        """Memory that the processes share counts once."""
        lines = (line for pid, _stat in self._processes() for line in (pid / "smaps_rollup").read_text().splitlines())
        return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024

    def _processes(self) -> Iterator[tuple[Path, list[str]]]:
        groups = {each.popen.pid for each in self.machine.processes if each.popen.poll() is None}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                stat = (folder / "stat").read_text().rpartition(")")[2].split()
                if int(stat[2]) in groups:
                    yield folder, stat


class Answer(NamedTuple):
    status: int
    headers: HTTPMessage
    text: str

    def json(self) -> Any:
        return json.loads(self.text)


class Client:
    """One kept-alive connection, for one thread. It keeps cookies, sends the CSRF token, and follows no redirect."""

    def __init__(self, port: int, *, token: str = "", session: str = "") -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.cookies = {"sessionid": session, "csrftoken": "x" * 32} if session else {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.connection.close()

    def request(
        self, method: str, path: str, *, data: Any = None, form: Any = None, headers: Mapping[str, str] | None = None
    ) -> Answer:
        """`data` is sent as JSON."""
        sent, body = dict(self.headers), None
        if self.cookies:
            sent["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
            sent["X-CSRFToken"] = self.cookies.get("csrftoken", "")
        if data is not None:
            sent["Content-Type"], body = "application/json", json.dumps(data).encode()
        elif form is not None:
            sent["Content-Type"], body = "application/x-www-form-urlencoded", urlencode(form, doseq=True).encode()
        self.connection.request(method, path, body, sent | dict(headers or {}))
        response = self.connection.getresponse()
        for header in response.headers.get_all("Set-Cookie", ()):
            self.cookies |= {name: cookie.coded_value for name, cookie in SimpleCookie(header).items()}
        return Answer(response.status, response.headers, response.read().decode(errors="replace"))
