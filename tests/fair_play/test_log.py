import io

import pytest
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction

from league.backups.services import restore_backup, write_backup
from league.fair_play.models import FairPlayRecord
from tests.fair_play.cast import actions, guarded_season, sanction

TABLE = FairPlayRecord._meta.db_table


def assert_protected():
    logged = actions()
    wholesale = {"sqlite": f"REPLACE INTO {TABLE} SELECT * FROM {TABLE}", "postgresql": f"TRUNCATE {TABLE}"}
    for sql in f"UPDATE {TABLE} SET action = 'x'", f"DELETE FROM {TABLE}", wholesale[connection.vendor]:
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(sql)
    assert actions() == logged == ["case.opened", "sanction.imposed"]


def test_the_database_refuses_to_change_the_log(ladder, staff):
    sanction(ladder, "Ada", 1)
    assert FairPlayRecord.objects.latest("pk").reviewer_id == staff.pk
    assert_protected()


@pytest.mark.django_db(transaction=True)
def test_the_log_and_its_protection_survive_a_backup_and_a_restore():
    sanction(guarded_season(), "Ada", 1)
    write_backup(file := io.BytesIO())
    call_command("flush", interactive=False)
    assert actions() == []
    restore_backup(file)
    assert_protected()
