from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0014_import_corrections")]

    operations = []
