"""Real Ladderhouse processes, each in a process group of its own so that a test can end all of it."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
MANAGE = (sys.executable, ROOT / "manage.py")
# Only a test that is going to fail waits this long.
PATIENCE_SECONDS = 90


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return outcome


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    def __init__(self, command, environment, log):
        self.log = log
        with log.open("w") as output:
            self.popen = subprocess.Popen(
                list(map(str, command)),
                env=environment,
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @property
    def output(self):
        return self.log.read_text()

    def says(self, pattern):
        eventually(lambda: self.popen.poll() is not None or re.search(pattern, self.output))
        found = re.search(pattern, self.output)
        assert found, self.output
        return found[0]

    def finish(self):
        return self.popen.wait(PATIENCE_SECONDS)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()


class Machine:
    """A new data folder, and processes that end with the `with` block."""

    def __init__(self, folder, program=MANAGE, *, echo=True, **environment):
        self.echo = echo
        self.folder, self.program, self.home, self.processes = folder, program, folder / "home", []
        inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.environment = inherited | {"LADDERHOUSE_HOME": str(self.home), "WEB_PROCESSES": "1"} | environment

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        for process in self.processes:
            process.kill()
            if self.echo:
                print(process.output)

    def start(self, *arguments, program=None, **environment):
        log = self.folder / f"process-{len(self.processes)}.log"
        self.processes.append(Process([*(program or self.program), *arguments], self.environment | environment, log))
        return self.processes[-1]

    def run(self, *arguments, **options):
        """The exit status and all the output."""
        process = self.start(*arguments, **options)
        return process.finish(), process.output

    def serve(self, *arguments, **environment):
        port = free_port()
        server = self.start("serve", "--port", port, *arguments, **environment)
        server.port, server.address = port, f"http://127.0.0.1:{port}"
        server.says("is running at")
        return server
