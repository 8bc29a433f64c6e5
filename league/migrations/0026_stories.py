from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0025_languages")]

    operations = []
