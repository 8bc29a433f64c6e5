"""The migrations do the same whenever they are run, and to a database in place as well as to a backup."""

import ast
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from allauth.account.models import EmailAddress
from django.apps import apps
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from league import migrations
from league.backups.services import restore_backup
from league.core.models import Competition, Player
from league.fair_play.models import FairPlayCase
from league.infra.db import old_schemas
from league.infra.db.upgrades import prepare_database
from tests.importing.commands import run
from tests.releases.test_version_1 import FOLDER, unpacked
from tests.support.processes import Machine

STORAGE = {
    "sqlite": "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": """SELECT tgname::text, pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
        UNION SELECT relname, reloptions::text FROM pg_class WHERE reloptions IS NOT NULL AND relkind = 'r'""",
}


def test_no_migration_calls_code_that_may_change():
    """A field's class or default is only named, with a plain `import`. The first two are released as they are."""
    files = sorted(Path(migrations.__file__).parent.glob("0*.py"))[2:]
    imports = [node for file in files for node in ast.walk(ast.parse(file.read_text())) if type(node) is ast.ImportFrom]
    assert imports
    assert [each.module for each in imports if each.module.startswith(("league", "ratings"))] == []


def test_the_id_of_a_deleted_competition_is_not_given_out_again(tmp_path):
    with Machine(tmp_path) as machine:
        machine.home.mkdir()
        (file := machine.home / "ladderhouse.sqlite3").write_bytes(unpacked("ladderhouse.sqlite3"))
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("UPDATE sqlite_sequence SET seq = seq + 1000")
            before = dict(database.execute("SELECT name, seq FROM sqlite_sequence"))
        assert machine.run("standings", "darts")[0] == 0
    with closing(sqlite3.connect(file)) as database:
        after = dict(database.execute("SELECT name, seq FROM sqlite_sequence"))
    # The outbox replaced these, and nothing refers to their ids.
    replaced = {"league_accountmail", "league_lobbymail", "league_notice", "league_sanctionmail"}
    assert [table for table, last in before.items() if table not in replaced and after[table] < last] == []


@pytest.fixture
def version_1(transactional_db, monkeypatch):
    """The models of a database that version 1 has filled, and that is up to date again afterwards."""
    with monkeypatch.context() as patch, (FOLDER / "site.backup").open("rb") as file:
        patch.setattr(old_schemas, "migrate_forward", lambda: None)
        header = restore_backup(file)
    yield MigrationExecutor(connection).loader.project_state(list(map(tuple, header.migrations))).apps
    prepare_database()


def test_a_database_with_all_that_needs_mending_is_upgraded_in_place(version_1):
    """Each migration commits by itself here, which on PostgreSQL is not what a restore does."""
    model = version_1.get_model
    seasons = model("league.Competition").objects
    seasons.filter(slug="darts").update(predecessor=seasons.get(slug="private-1").pk, name="Da\u202erts")
    model("league.Player").objects.filter(name="Ola").update(name="\u202eOla", key="\u202eola")
    case = model("league.FairPlayCase").objects.filter(status="open").first()
    case.pk = None
    case.save()
    user = model("auth.User").objects.create(username="ada", email="ada_l@example.org")
    for email in "ADA_L@example.org", "ada.l@example.org":
        model("account.EmailAddress").objects.create(user=user, email=email)

    prepare_database()

    assert Competition.objects.get(is_extra_successor=True).name == "Darts"
    assert Player.objects.get(key="ola").name == "Ola"
    assert FairPlayCase.objects.get(pk=case.pk).status == "joined"
    assert [each.email for each in EmailAddress.objects.all()] == ["ADA_L@example.org"]
    assert run("verify").out.count(": correct") == Competition.objects.exclude(status="draft").count()


def schema():
    """Columns, constraints, indexes and triggers. Only the order of columns and invented names are left out."""
    look, found = connection.introspection, {}
    with connection.cursor() as cursor:
        for model in old_schemas.tables_of(apps):
            table, named = model._meta.db_table, {each.name for each in model._meta.indexes + model._meta.constraints}
            columns = {(c.name, c.type_code, c.null_ok, c.default) for c in look.get_table_description(cursor, table)}
            rules = sorted(
                repr((name in named and name, rule["columns"], rule["unique"], rule["check"], rule["foreign_key"]))
                for name, rule in look.get_constraints(cursor, table).items()
            )
            found[table] = columns, rules
        cursor.execute(STORAGE[connection.vendor])
        return found, sorted(cursor.fetchall())


def test_a_new_database_has_the_schema_that_running_every_migration_gives(transactional_db):
    new = schema()
    with old_schemas.holding_every_table() as (_applied, models):
        old_schemas.rebuild(models, [])
        old_schemas.migrate_forward()
        assert schema() == new
        transaction.set_rollback(True)
