"""Processes that share a database have to share some settings, so each that keeps running leaves a note of its own."""

import socket

from django.conf import settings
from django.core.cache import caches
from django.utils.crypto import salted_hmac

from league import environment

KEY = "started-with"


def leave_note(command: str) -> None:
    caches["database"].set(KEY, (f"`{command}` on {socket.gethostname()}", _shared_settings()), timeout=None)


def disagreements() -> dict[str, str]:
    """For each setting that differs from the last note, a sentence that says how."""
    who, theirs = caches["database"].get(KEY, ("", {}))
    return {
        name: f"{who} was last started with another SECRET_KEY."
        if name == "SECRET_KEY"
        else f"{name} is {ours} here, but was {theirs[name]} when {who} last started."
        for name, ours in _shared_settings().items()
        if theirs.get(name, ours) != ours
    }


def _shared_settings() -> dict[str, str]:
    return {
        "SECRET_KEY": salted_hmac(KEY, "", algorithm="sha256").hexdigest()[:8],
        # Without it, each process goes by its own port.
        "SITE_URL": settings.SITE_URL if environment.value("SITE_URL") else "not set",
        "TIME_ZONE": settings.TIME_ZONE,
    }
