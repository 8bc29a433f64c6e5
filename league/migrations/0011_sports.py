from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0010_labels_and_preview_jobs")]

    operations = []
