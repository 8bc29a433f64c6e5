from django.db import migrations, models

ENDINGS = ["confirmed", "upheld", "corrected", "voided", "withdrawn"]
NOTICES = ["reported", "contested", "settled", "withdrawn"]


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
    ]
