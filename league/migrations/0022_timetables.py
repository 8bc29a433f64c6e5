from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0021_club_nights")]

    operations = []
