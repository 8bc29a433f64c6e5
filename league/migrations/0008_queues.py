from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("league", "0007_tournaments")]

    operations = [
        migrations.AddField(
            model_name="ticket", name="interrupted", field=models.BooleanField(db_default=False, default=False)
        ),
        migrations.AlterField(
            model_name="ticket",
            name="state",
            field=models.CharField(
                choices=[
                    ("forming", "Forming"),
                    ("waiting", "Waiting"),
                    ("matched", "Matched"),
                    ("done", "Done"),
                    ("expired", "Expired"),
                    ("closed", "Closed"),
                    ("unsuited", "Unsuited"),
                ],
                max_length=10,
            ),
        ),
    ]
