"""What the workers do for the platforms without being asked, so that new secrets need no restart.

A site without any pays one small query for each look.
"""

import logging
import time
from collections.abc import Callable
from functools import partial
from threading import Thread
from typing import Any

from django.db import connection

from league.chat.models import Channel, PlatformName
from league.chat.platforms.credentials import all_secrets
from league.infra.tasks import Timer, Worker, attempt

logger = logging.getLogger(__name__)

LOOK_SECONDS = 5
SECONDS_AFTER_FAILURE = 20


class SlackSocket:
    """The Socket Mode connection, which is open whenever there is an app token."""

    def __init__(self) -> None:
        self.token = ""
        self.handler: Any = None
        self.next_try = 0.0

    def follow(self, token: str) -> None:
        from league.chat.platforms.slack_app import open_socket

        if set(Channel.objects.filter(platform=PlatformName.SLACK).values_list("active", flat=True)) == {False}:
            # This site may be a restored copy. Slack would share the commands out between it and the original.
            token = ""
        if token != self.token:
            if self.handler:
                self.handler.close()
            self.token, self.handler, self.next_try = token, None, 0
        if token and not self.handler and time.monotonic() >= self.next_try:
            try:
                self.handler = open_socket(token)
            except Exception as error:
                logger.warning("Could not connect to Slack in Socket Mode (%s).", type(error).__name__)
                self.next_try = time.monotonic() + SECONDS_AFTER_FAILURE


slack_socket = SlackSocket()
threads: dict[str, Thread] = {}


def look_after_platforms() -> None:
    secrets = all_secrets()
    if (token := secrets["SLACK_APP_TOKEN"]) or slack_socket.token:
        _in_background("slack", partial(slack_socket.follow, token))
    if secrets["DISCORD_BOT_TOKEN"]:
        _in_background("discord", look_after_discord)


def look_after_discord() -> None:
    from league.chat.platforms.discord_app import keep_commands_registered
    from league.chat.platforms.discord_server import furnish_servers, unless_paused

    unless_paused(("", "commands"), keep_commands_registered)
    furnish_servers()


def _in_background(name: str, work: Callable[[], None]) -> None:
    """A worker's timers share one thread, which must not wait for a platform."""

    def run() -> None:
        attempt(work)
        connection.close()

    if name not in threads or not threads[name].is_alive():
        threads[name] = Thread(target=run, name=name, daemon=True)
        threads[name].start()


TIMERS = [Timer(look_after_platforms, LOOK_SECONDS, Worker.QUICK)]
