from django.db import migrations, models

JOBS = [
    "accountmail", "fairplaycheck", "importjob", "lobbymail", "notice", "recalculation", "rehearsal", "sanctionmail",
    "undoing", "webhookdelivery", "whatif",
]


class Migration(migrations.Migration):
    dependencies = [("league", "0009_players")]

    operations = [
        migrations.AddField(
            model_name=job,
            name="interruptions",
            field=models.PositiveSmallIntegerField(default=0, editable=False, verbose_name="interruptions"),
        )
        for job in JOBS
    ]
