from django.db import migrations, models

ENDINGS = ["confirmed", "upheld", "corrected", "voided", "withdrawn"]
NOTICES = ["reported", "contested", "settled", "withdrawn"]
JOBS = [
    "accountmail", "fairplaycheck", "importjob", "lobbymail", "notice", "recalculation", "rehearsal", "sanctionmail",
    "undoing", "webhookdelivery", "whatif",
]


class Migration(migrations.Migration):
    dependencies = [("league", "0004_seasons")]

    operations = [
        migrations.AddField("report", "device", models.CharField(blank=True, max_length=64)),
        migrations.AddField("report", "sent_at", models.DateTimeField(null=True)),
        migrations.AddField(
            "report",
            "ending",
            models.CharField(blank=True, choices=[(each, each.title()) for each in ENDINGS], max_length=10),
        ),
        migrations.AddField("report", "ended_at", models.DateTimeField(null=True)),
        migrations.AlterField(
            "notice", "kind", models.CharField(choices=[(each, each.title()) for each in NOTICES], max_length=10)
        ),
        migrations.AddIndex("report", models.Index(fields=["ended_at"], name="report_ended")),
        migrations.AddIndex("report", models.Index(fields=["sent_at"], name="report_sent")),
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
        *(
            migrations.AddField(
                model_name=job,
                name="interruptions",
                field=models.PositiveSmallIntegerField(default=0, editable=False, verbose_name="interruptions"),
            )
            for job in JOBS
        ),
    ]
