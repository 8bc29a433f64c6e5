"""The `ladderhouse` command, which is also `manage.py`."""

import os
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import DatabaseError, OperationalError

from league import environment
from league.db.migrating import prepare_database, schema_lock

# These need no tables, or have to see the database as it is.
WITHOUT_MIGRATING = frozenset(
    {"check", "collectstatic", "compilemessages", "dbshell", "diffsettings", "findstatic", "makemessages"}
    | {"makemigrations", "optimizemigration", "sendtestemail", "showmigrations", "sqlmigrate", "squashmigrations"}
)


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "league.settings")
    try:
        _run(sys.argv)
        sys.stdout.flush()
    except ImproperlyConfigured as mistake:
        sys.exit(str(mistake))
    except DatabaseError as error:
        # The bare class is SQLite's word for a file that is no database. Its other subclasses are bugs.
        if type(error) not in (DatabaseError, OperationalError):
            raise
        sys.exit(f"Cannot use the database: {' '.join(str(error).split())}\nCheck DATABASE_URL and the data folder.")
    except BrokenPipeError:
        # Whatever read the output has seen enough, as with `| head`.
        os._exit(128 + signal.SIGPIPE)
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
    django.setup()

    if command in WITHOUT_MIGRATING or command not in get_commands() or {"-h", "--help"} & {*argv}:
        execute_from_command_line(argv)
    elif command == "migrate":
        with schema_lock():
            execute_from_command_line(argv)
    else:
        prepare_database()
        execute_from_command_line(argv)
