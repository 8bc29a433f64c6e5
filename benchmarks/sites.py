"""The small site and the large one: the same furniture in two databases, between which one process switches."""

import atexit
import json
import os
import shutil
from datetime import timedelta
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import urlsplit

from benchmarks import harness

# isort: split

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from django.utils import timezone

from league.core.models import Competition, Match
from league.core.queries.standings import Standings
from league.core.services import audit
from league.core.services.competitions import change_options
from league.core.services.players import find_or_create_players
from league.core.services.schedule import take_snapshot
from league.core.services.seasons import start_competition
from league.infra.models import to_json
from league.stories.services.chronicles import bring_up_to_date
from tests.access.site import Site as Furniture
from tests.access.test_every_route import AREAS

EMPTY = dict(connection.settings_dict)
"""The harness's database, which has tables and nothing in them."""
IS_SQLITE = connection.vendor == "sqlite"

settings.ALLOWED_HOSTS.append("testserver")


class Site:
    """What tests/access puts on a site so that every address has something to show, and a year of play on top."""

    values: dict[str, Any]
    """For the placeholders in addresses."""

    def __init__(self, matches: int, players: int, seed: int, keep: Path | None) -> None:
        self.matches, label = matches, f"{matches}_{players}_{seed}"
        self.database = f"{EMPTY['NAME']}_{label}"
        self.connection = type(connections["default"])(EMPTY | {"NAME": self.database})
        notes = (keep or Path()) / f"{connection.vendor}_{label}.json"
        kept = str(notes.with_suffix(".sqlite3")) if IS_SQLITE else f"ladderhouse_kept_{label}"
        is_built = keep and notes.exists()
        _copy(kept if is_built else EMPTY["NAME"], self.database)
        atexit.register(self._drop)
        self.enter()
        if is_built:
            call_command("migrate", verbosity=0)
        self.values = json.loads(notes.read_text()) if is_built else _build(matches, players, Random(seed))
        if keep and not is_built:
            keep.mkdir(parents=True, exist_ok=True)
            _copy(self.database, kept)
            notes.write_text(json.dumps(self.values))
        self.values |= {"half_way": str(timezone.localdate() - timedelta(days=180)), "last_page": players - 50}

    def enter(self) -> None:
        """From now on this is the database of this thread, of new threads, and of commands."""
        connections["default"], connections.settings["default"] = self.connection, self.connection.settings_dict
        if IS_SQLITE:
            os.environ["DATABASE_URL"] = f"sqlite:///{self.database}"
        else:
            address = os.environ["DATABASE_URL"]
            os.environ["DATABASE_URL"] = address.replace(urlsplit(address).path, f"/{self.database}")

    @property
    def season(self) -> Competition:
        self.enter()
        return Competition.objects.get(slug=self.values["slug"])

    def settle(self) -> None:
        """Do now what PostgreSQL's autovacuum would soon do, and perhaps in the middle of a timing."""
        if not IS_SQLITE:
            with self.connection.cursor() as cursor:
                cursor.execute("VACUUM ANALYZE")

    def _drop(self) -> None:
        self.connection.close()
        if not IS_SQLITE:
            with connection._nodb_cursor() as cursor:
                cursor.execute(f'DROP DATABASE "{self.database}" WITH (FORCE)')


def _copy(source: str, target: str) -> None:
    connection.close()
    if IS_SQLITE:
        shutil.copyfile(source, target)
    else:
        with connection._nodb_cursor() as cursor:
            cursor.execute(f'CREATE DATABASE "{target}" TEMPLATE "{source}" STRATEGY FILE_COPY')


def _build(matches: int, players: int, random: Random) -> dict[str, Any]:
    furniture = Furniture()
    for area in AREAS.values():
        furniture.values |= getattr(area, "furnish", lambda site: {})(furniture)
    values, season = furniture.values, furniture.competition
    change_options(season, {"visibility": Competition.Visibility.PUBLIC}, None)
    others = find_or_create_players(f"Player {number}" for number in range(players - 2))
    roster = [values["player"], values["opponent"], *(each.pk for each in others.values())]
    arena = start_competition("arena", {"visibility": "public", "system": "arena", "placement_matches": "3"}, None)
    for each, count in (season, matches), (arena, max(harness.SMALL[0], matches // 20)):
        harness.play_a_year(each, count, roster, random)
        each.refresh_from_db()
        take_snapshot(each, Standings(each)[:], timezone.now())
        bring_up_to_date(each)
    history = Match.objects.filter(competition=season, status=Match.Status.FINAL).order_by("-at", "-pk")
    _log_every_match(season, history[0])
    return values | {"match": history[20].pk, "middle": history[matches // 2].pk, "casual": roster[-1]}


def _log_every_match(season: Competition, example: Match) -> None:
    """As if each had been entered by hand."""
    with connection.cursor() as cursor:
        cursor.execute(
            """INSERT INTO league_auditentry (at, competition_id, event_id, action, "after", reason)
            SELECT at, competition_id, id, 'match.recorded', %s, '' FROM league_event WHERE competition_id = %s""",
            [to_json(audit.entry(None, "", after=audit.facts(example)).after), season.pk],
        )
