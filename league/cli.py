"""The `ladderhouse` command, which is also `manage.py`."""

import gc
import os
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError
from io import TextIOWrapper

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError

from league.infra import checks, environment
from league.infra.db import diagnosis
from league.infra.db.schema import keeping_last_ids
from league.infra.db.upgrades import prepare_database, schema_lock

# These need no tables, or have to see the database as it is.
WITHOUT_MIGRATING = frozenset(
    {"check", "collectstatic", "compilemessages", "dbshell", "diffsettings", "findstatic", "makemessages"}
    | {"makemigrations", "optimizemigration", "sendtestemail", "showmigrations", "sqlmigrate", "squashmigrations"}
    | {"update_translations"}
)
# A shell seldom has the environment of the service, and these would put matches on the wrong days.
DATING_EVENTS = frozenset({"import_matches", "next_season"})


def main() -> None:
    _use_utf8()
    environment.avoid_system_proxies()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "league.settings")
    try:
        _run(sys.argv)
        sys.stdout.flush()
    except ImproperlyConfigured as mistake:
        sys.exit(str(mistake))
    except BrokenPipeError:
        # Whatever read the output has seen enough, as with `| head`.
        os._exit(128 + signal.SIGPIPE)
    except (DatabaseError, OSError) as error:
        if trouble := diagnosis.describe(error):
            sys.exit(trouble)
        raise
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def add_serve_arguments(parser: ArgumentParser) -> None:
    def port(text: str) -> int:
        if not 0 < int(text) < 2**16:
            raise ArgumentTypeError("choose a port from 1 to 65535")
        return int(text)

    parser.add_argument("--host", default="127.0.0.1", help="where to listen; 0.0.0.0 lets other machines in")
    parser.add_argument("--port", default=8000, type=port, help="8000 by default")
    parser.add_argument("--demo", action="store_true", help="serve sample data, kept apart from your own")


def _run(argv: list[str]) -> None:
    command = argv[1] if len(argv) > 1 else "help"
    if command == "serve":
        parser = ArgumentParser(prog="ladderhouse serve", add_help=False)
        add_serve_arguments(parser)
        options, _others = parser.parse_known_args(argv[2:])
        environment.prepare_to_serve(options.host, options.port, demo=options.demo)
    _set_up_django()

    if argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(_overview())
    elif command in ("version", "--version"):
        print(f"Ladderhouse {environment.version()}, on Django {django.__version__}")
    elif command in WITHOUT_MIGRATING or command not in get_commands() or {"-h", "--help"} & {*argv}:
        execute_from_command_line(argv)
    elif command == "migrate":
        with schema_lock(), keeping_last_ids():
            execute_from_command_line(argv)
    else:
        prepare_database()
        if command in DATING_EVENTS and (problem := checks.disagreements().get("TIME_ZONE")):
            raise ImproperlyConfigured(f"{problem} Give this command the same, or restart the site with the new one.")
        execute_from_command_line(argv)


def _use_utf8() -> None:
    """Switch to UTF-8 whatever the locale, because names can be in any script."""
    if sys.getfilesystemencoding() == "ascii":
        # Arguments and file names need it too, and only a new interpreter reads those differently.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if isinstance(sys.stdout, TextIOWrapper):
        # A terminal shows what it can. A file or a pipe must lose nothing.
        if sys.stdout.isatty():
            sys.stdout.reconfigure(errors="replace")
        else:
            sys.stdout.reconfigure(encoding="utf-8")


def _overview() -> str:
    """List Ladderhouse's own commands. Django's list would bury them, unexplained, among those for developers."""
    ours = sorted(name for name, app in get_commands().items() if app == "league" and name not in ("flush", "migrate"))
    lines = [f"  {name:<16}{load_command_class('league', name).help.partition('. ')[0].rstrip('.')}" for name in ours]
    closing = "Each has --help. Django's commands work too, such as check and createsuperuser."
    return "\n".join(["Usage: ladderhouse COMMAND", "", *lines, "", closing])


def _set_up_django() -> None:
    """Load Django without garbage collection. Nothing that it loads is freed, so collecting only wastes time."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()
