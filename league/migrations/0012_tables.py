from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0011_sports")]

    operations = []
