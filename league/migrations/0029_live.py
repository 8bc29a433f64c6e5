from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0028_push")]

    operations = []
