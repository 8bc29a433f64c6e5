from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0018_sign_ups")]

    operations = []
