from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0023_outcomes_that_stop_early")]

    operations = []
