"""Reading the environment. A value that cannot work is refused here, in words that say how to put it right."""

import os
import re
import secrets
import socket
import sys
import tomllib
from contextlib import suppress
from functools import cache
from importlib import metadata
from logging import LogRecord
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ
from django.conf.locale import LANG_INFO
from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import to_language
from platformdirs import user_data_path

PACKAGE = Path(__file__).resolve().parents[1]
# Only a wheel has the templates inside the package.
INSTALLED = (PACKAGE / "templates").is_dir()
EVERY_INTERFACE = ("0.0.0.0", "::", "")
STARTTLS_PORTS = (25, 587, 2525, 2587)
# How the names start. With a real site's token, Slack would send some of that site's commands to the demo.
NOT_FOR_THE_DEMO = ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "SECRET_KEY", "STAFF_TWO_FACTOR", "SLACK_", "DISCORD_")


@cache
def version() -> str:
    if INSTALLED:
        return metadata.version("ladderhouse")
    return str(tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))["project"]["version"])


def value(name: str, default: str = "") -> str:
    """An empty variable counts as unset, which is how container tools pass on one that is missing."""
    return os.environ.get(name, "").strip() or default


def url(name: str, schemes: tuple[str, ...], example: str) -> str:
    """Read a URL variable. An error does not repeat the value, since it may hold a password."""
    text = value(name)
    try:
        parts = urlsplit(text)
        if not text or (parts.scheme in schemes and text.startswith(f"{parts.scheme}://") and parts.port != 0):
            return text
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{name} should look like {example}")


def data_folder() -> Path:
    usual = user_data_path("ladderhouse") if INSTALLED else PACKAGE.parent / "data"
    folder = Path(value("LADDERHOUSE_HOME") or usual).expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use {folder} as the data folder: {error.strerror}. Set LADDERHOUSE_HOME to another."
        ) from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise ImproperlyConfigured(
            f"Cannot write to the data folder, {folder}. Run this as its owner, or set LADDERHOUSE_HOME to another."
        )
    return folder


def prepare_to_serve(host: str, port: int, *, demo: bool) -> None:
    """Pass `serve`'s options on to the settings, which have not been loaded yet."""
    os.environ.update(LADDERHOUSE_SERVING_HOST=host, LADDERHOUSE_SERVING_PORT=str(port))
    if demo:
        os.environ["LADDERHOUSE_HOME"] = str(data_folder() / "demo")
        for name in [each for each in os.environ if each.startswith(NOT_FOR_THE_DEMO)]:
            del os.environ[name]


def http_address(host: str, port: int | str) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def site_url() -> str:
    """SITE_URL or, failing that, the address on which `serve` listens."""
    example = "https://league.example.org, with no path"
    if given := url("SITE_URL", ("http", "https"), example).rstrip("/").lower():
        parts = urlsplit(given)
        if not parts.hostname or parts.username or given != f"{parts.scheme}://{parts.netloc}":
            raise ImproperlyConfigured(f"SITE_URL should look like {example}")
        # Browsers leave the usual port out of the origin that they send.
        return given.removesuffix(":443" if parts.scheme == "https" else ":80")
    host = socket.gethostname().lower() if answers_to_any_name() else value("LADDERHOUSE_SERVING_HOST", "127.0.0.1")
    return http_address(host, value("LADDERHOUSE_SERVING_PORT", "8000"))


def answers_to_any_name() -> bool:
    """Whether to accept any host name: true if the site is open to the network and SITE_URL is not set."""
    return not value("SITE_URL") and os.environ.get("LADDERHOUSE_SERVING_HOST") in EVERY_INTERFACE


def explain_unknown_host(record: LogRecord) -> bool:
    """Replace Django's advice to edit a settings file, which this site's operator does not have."""
    record.msg = record.getMessage().partition(" You may need")[0] + " Set SITE_URL if that is this site's name."
    record.args, record.exc_info = (), None
    return True


def web_processes() -> int:
    count = value("WEB_PROCESSES", str(min(4, os.cpu_count() or 1)))
    if count not in map(str, range(1, 65)):
        raise ImproperlyConfigured("WEB_PROCESSES should be a whole number from 1 to 64.")
    return int(count)


def time_zone() -> str:
    name = value("TIME_ZONE", "UTC")
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ImproperlyConfigured(f"TIME_ZONE should be a name such as Europe/London, not “{name}”.") from None
    return name


def languages(catalogues: Path) -> list[tuple[str, str]]:
    """English, and each language that has a catalogue, by its own name."""
    codes = sorted(to_language(path.stem) for path in catalogues.glob("*.po"))
    names = {code: str(LANG_INFO.get(code, {}).get("name_local", "")) for code in codes}
    return [("en-gb", "English"), *((code, name[0].upper() + name[1:]) for code, name in names.items() if name)]


def site_language(offered: list[str]) -> str:
    given = value("LANGUAGE_CODE", "en")
    wanted = to_language(given)
    for code in (wanted, wanted.partition("-")[0]):
        if found := next((each for each in offered if code in (each, each.partition("-")[0])), None):
            return found
    raise ImproperlyConfigured(f"LANGUAGE_CODE should be one of {', '.join(offered)}, not “{given}”.")


def database(home: Path) -> dict[str, Any]:
    example = "postgres://user:password@host:5432/name"
    given = url("DATABASE_URL", ("postgres", "postgresql", "psql", "pgsql", "sqlite"), example)
    sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(home / "ladderhouse.sqlite3")}
    config: dict[str, Any] = environ.Env.db_url_config(given) if given else sqlite
    if config.get("NAME") in (None, "", ":memory:"):
        raise ImproperlyConfigured(f"DATABASE_URL names no database. It should look like {example}")
    # Only `db.prepared` prepares statements: Django's own cursors never do.
    options: dict[str, object] = {"connect_timeout": 5, "prepare_threshold": 0}
    if config["ENGINE"] == sqlite["ENGINE"]:
        options = {
            "transaction_mode": "IMMEDIATE",
            # A writer waits for the longest import or publish rather than fail.
            "timeout": 900,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000",
        }
    return {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **config, "OPTIONS": options | config.get("OPTIONS", {})}


def redis_url() -> str:
    example = "redis://host:6379/0"
    given = url("REDIS_URL", ("redis", "rediss"), example)
    if given and not (urlsplit(given).hostname and re.fullmatch(r"/?[0-9]*", urlsplit(given).path)):
        raise ImproperlyConfigured(f"REDIS_URL should look like {example}")
    return given


def email_url() -> str:
    schemes = ("smtp", "smtps", "smtp+tls", "smtp+ssl", "consolemail", "filemail")
    given = url("EMAIL_URL", schemes, "smtp+tls://user:password@host:587")
    # smtps is TLS from the first byte, which django-environ calls smtp+ssl. It reads smtps as STARTTLS.
    if given.startswith("smtps:") and urlsplit(given).port not in STARTTLS_PORTS:
        return given.replace("smtps", "smtp+ssl", 1)
    return given


def avoid_system_proxies() -> None:
    """With no proxy in the environment, Python asks macOS for one, and that can crash a forked process."""
    if sys.platform == "darwin" and not any(name.lower().endswith("_proxy") and value(name) for name in os.environ):
        os.environ["no_proxy"] = "*"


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
