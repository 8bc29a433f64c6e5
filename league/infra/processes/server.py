"""Gunicorn, on a socket that is already listening."""

import socket
from typing import Any

from gunicorn.app.base import BaseApplication

from league.infra.processes.supervisor import GRACE_SECONDS
from ratings.errors import Refused

THREADS = 8
# Longer than a proxy keeps an idle connection (Caddy: two minutes). If ours closed first, a form could get a 502.
KEEP_ALIVE_SECONDS = 130


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise Refused(f"Cannot listen on {host}, port {port}. Try another --port or --host.\n{error}") from None


class WebServer(BaseApplication):
    def __init__(self, listener: socket.socket, processes: int) -> None:
        self.listener = listener
        self.options = {
            "bind": f"fd://{listener.fileno()}",
            "workers": processes,
            "threads": THREADS,
            "keepalive": KEEP_ALIVE_SECONDS,
            "preload_app": True,
            "graceful_timeout": GRACE_SECONDS - 1,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from league.wsgi import application

        return application
