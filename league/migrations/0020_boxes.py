from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0019_late_entries")]

    operations = []
