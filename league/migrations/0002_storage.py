from django.db import migrations

from league.infra.db.schema import append_only
from league.infra.db.schema import leave_room_for_rewrites


class Migration(migrations.Migration):
    dependencies = [("league", "0001_initial")]

    operations = [
        leave_room_for_rewrites("league_ledgerrow"),
        leave_room_for_rewrites("league_standing"),
        append_only("league_fairplayrecord"),
    ]
