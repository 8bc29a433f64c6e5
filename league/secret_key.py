import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.exceptions import ImproperlyConfigured


def stored_secret_key(path: Path) -> str:
    """The key in `path`, generated on first use and readable by its owner alone."""
    try:
        if not path.exists():
            _generate(path)
        key = path.read_text().strip()
    except OSError as error:
        advice = "Check who owns it." if isinstance(error, PermissionError) else "Check its disk."
        raise ImproperlyConfigured(f"Cannot use {path}: {error.strerror}. {advice}") from None
    if not key:
        raise ImproperlyConfigured(f"{path} is empty. Delete it, and a new key will be made.")
    return key


def _generate(path: Path) -> None:
    # Linking a finished file is atomic, so processes that start together agree on one key.
    with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_urlsafe(50))
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)
