from django.db import migrations

from league.db.append_only import append_only


class Migration(migrations.Migration):
    dependencies = [("league", "0017_fairplay_2")]

    operations = [append_only("league_fairplayrecord")]
