"""Whatever version 1 stored opens whole, with the same standings."""

import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import global_settings

from league.core.models import Competition, OutcomeType, Player, ScoreDoubt
from league.core.rules.names import name_key
from league.infra.db.old_schemas import tables_of
from tests.importing.commands import run
from tests.support.processes import Machine

FOLDER = Path(__file__).parent / "version_1"
# Tables, or columns, that a migration is meant to change. Each has a test of its own.
MIGRATED = {"django_migrations", "django_content_type", "auth_permission", "sqlite_sequence"}
# These looked just like Ada, and are told apart by a number.
RENAMED = {"Ada\u200b": "Ada (2)", "\uff21\uff44\uff41": "\uff21\uff44\uff41 (3)"}
MIGRATED |= {"league_competition.ruleset", "league_player.key", "league_player.plain_key"}


def unpacked(name):
    return lzma.decompress((FOLDER / f"{name}.xz").read_bytes())


def renamed(text):
    for old, new in RENAMED.items():
        text = text.replace(old, new)
    return text


EXPECTED = json.loads(renamed(json.dumps(json.loads(unpacked("expected.json")), ensure_ascii=False)))


def printed(slug):
    rows = json.loads(run("standings", slug, "--format", "json", "--at", EXPECTED["day"]).out)
    return {
        "standings": [{name: value for name, value in row.items() if not name.startswith("games_")} for row in rows],
        "matches": run("export_matches", slug).out,
    }


def columns_in(file):
    """`table.column` to its values, in the order of the rows' keys."""
    with closing(sqlite3.connect(file)) as database:
        found = {}
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            keys = database.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [table]).fetchall()
            if keys and table not in MIGRATED:
                rows = database.execute(f"SELECT * FROM {table} ORDER BY {', '.join(key for (key,) in keys)}")
                values = rows.fetchall()
                for index, (column, *_) in enumerate(rows.description):
                    found[f"{table}.{column}"] = [row[index] for row in values]
    return {name: values for name, values in found.items() if name not in MIGRATED}


@pytest.fixture
def released(tmp_path, settings):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    (file := tmp_path / "released.sqlite3").write_bytes(unpacked("ladderhouse.sqlite3"))
    columns = columns_in(file)
    return columns | {"league_player.name": [renamed(name) for name in columns["league_player.name"]]}


def assert_whole(released, client):
    for model in tables_of(apps):
        if (ids := released.get(f"{model._meta.db_table}.id")) is not None:
            assert set(ids) <= set(model._base_manager.values_list("pk", flat=True)), model
    assert all(player.key == name_key(player.name) for player in Player.objects.all())
    assert [each.competition.slug for each in ScoreDoubt.objects.all()] == ["oddities"]
    assert {each.name for each in OutcomeType.objects.filter(is_usual=True)} == {"Normal", "Played"}
    slugs = Competition.objects.exclude(status="draft").values_list("slug", flat=True)
    assert {slug: printed(slug) for slug in slugs} == EXPECTED["competitions"]
    assert run("verify").out.count(": correct") == len(slugs)

    assert client.get("/api/v1/me", headers={"Authorization": f"Bearer {EXPECTED['token']}"}).status_code == 200
    assert client.login(username="keeper", password="correct horse battery")
    assert client.get("/admin/").status_code == 200
    for competition in Competition.objects.all():
        assert client.get(competition.get_absolute_url()).status_code == 200


@pytest.mark.django_db(transaction=True)
def test_its_database_is_migrated_and_keeps_every_value(released, tmp_path, client):
    with Machine(tmp_path) as machine:
        machine.home.mkdir()
        (file := machine.home / "ladderhouse.sqlite3").write_bytes(unpacked("ladderhouse.sqlite3"))
        assert machine.run("backup", "migrated.backup")[0] == 0
    migrated = columns_in(file)
    assert [name for name, values in released.items() if values and migrated.get(name) != values] == []

    # This is also how a site moves to PostgreSQL.
    run("restore", tmp_path / "migrated.backup")
    assert_whole(released, client)


@pytest.mark.django_db(transaction=True)
def test_its_backup_is_restored(released, client):
    run("restore", FOLDER / "site.backup")
    assert_whole(released, client)


@pytest.mark.django_db
@pytest.mark.parametrize("slug", EXPECTED["competitions"])
def test_its_export_is_imported(slug, tmp_path):
    (file := tmp_path / "export.json").write_bytes(unpacked(f"exports/{slug}.json"))
    run("import_matches", file, "--competition", slug, "--create")
    assert printed(slug) == EXPECTED["competitions"][slug]
    assert ": correct" in run("verify", slug).out
    assert ScoreDoubt.objects.count() == (slug == "oddities")
