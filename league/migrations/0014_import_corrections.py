from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0013_counts_for")]

    operations = []
