import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction

from league.infra.db import connections
from league.infra.db.connections import LOG_LIMIT_BYTES, checkpoint, has_reset_bug
from league.infra.models import Usage

pytestmark = [
    pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite has a log of this kind"),
    pytest.mark.django_db(transaction=True),
]
MEGABYTE = 2**20


@pytest.fixture(autouse=True)
def scratch_table(transactional_db):
    sql("CREATE TABLE scratch (data BLOB)")
    yield
    sql("DROP TABLE scratch")


def sql(statement):
    with connection.cursor() as cursor:
        return cursor.execute(statement).fetchall()


def write(megabytes):
    sql(f"INSERT INTO scratch VALUES (zeroblob({megabytes * MEGABYTE}))")


def log_size():
    return Path(f"{connection.settings_dict['NAME']}-wal").stat().st_size


def another_connection():
    return closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0, isolation_level=None))


def test_the_versions_with_the_bug_are_known_and_make_no_checkpoints_of_their_own():
    assert all(map(has_reset_bug, [(3, 40, 1), (3, 44, 5), (3, 45, 1), (3, 50, 6), (3, 51, 2)]))
    assert not any(map(has_reset_bug, [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)]))
    assert sql("PRAGMA wal_autocheckpoint") == [(0 if has_reset_bug() else 1000,)]


def test_a_process_that_only_writes_keeps_the_log_short():
    for _ in range(8):
        write(1)
        with transaction.atomic():
            write(1)
        assert log_size() < LOG_LIMIT_BYTES + 2 * MEGABYTE


def test_the_log_gives_back_the_space_of_a_large_write_that_was_rolled_back():
    with transaction.atomic():
        write(40)
        transaction.set_rollback(True)
    assert log_size() > LOG_LIMIT_BYTES
    checkpoint()
    assert log_size() <= LOG_LIMIT_BYTES


def test_nobody_can_write_while_a_checkpoint_is_made(monkeypatch):
    connect, refusals = connections._connect, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with another_connection() as other:
                try:
                    other.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    refusals.append(str(error))

    def traced(file):
        database = connect(file)
        database.set_trace_callback(try_to_write)
        return database

    write(1)
    monkeypatch.setattr(connections, "_connect", traced)
    checkpoint()
    assert refusals == ["database is locked"]


def test_a_checkpoint_gives_way_to_a_writer_and_spares_a_reader():
    with another_connection() as other:
        other.execute("BEGIN")
        assert other.execute("SELECT count(*) FROM scratch").fetchone() == (0,)
        write(6)
        checkpoint()
        assert other.execute("SELECT count(*) FROM scratch").fetchone() == (0,)
        other.execute("ROLLBACK")
        other.execute("BEGIN IMMEDIATE")
        checkpoint()
        assert log_size() > LOG_LIMIT_BYTES
    checkpoint()
    assert log_size() <= LOG_LIMIT_BYTES


def test_damage_is_reported_and_never_replaces_an_earlier_backup(tmp_path):
    call_command("backup", tmp_path / "good")
    good = (tmp_path / "good").read_bytes()
    sql("PRAGMA ignore_check_constraints = ON")
    Usage.objects.create(key="broken", count=-1, expires_at="2030-01-01T00:00Z")
    sql("PRAGMA ignore_check_constraints = OFF")
    for command, advice in [
        (["verify"], "Restore the latest backup"),
        (["backup", tmp_path / "good"], "left alone"),
        (["backup", tmp_path / "salvaged"], "what could be read"),
    ]:
        with pytest.raises(CommandError, match=f"damaged: .*league_usage\n.*{advice}"):
            call_command(*command)
    assert (tmp_path / "good").read_bytes() == good
    assert (tmp_path / "salvaged").exists()
