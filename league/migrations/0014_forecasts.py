import django.db.models.deletion
import django.utils.timezone
import league.infra.models
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("league", "0013_import_corrections"),
    ]

    operations = [
        migrations.CreateModel(
            name="Forecast",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        editable=False,
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("progress", models.FloatField(default=0, editable=False, verbose_name="progress")),
                ("attempt", models.PositiveIntegerField(default=0, editable=False)),
                ("failures", models.PositiveSmallIntegerField(default=0, editable=False, verbose_name="failures")),
                (
                    "interruptions",
                    models.PositiveSmallIntegerField(default=0, editable=False, verbose_name="interruptions"),
                ),
                ("error", models.TextField(blank=True, editable=False, verbose_name="error")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="asked for"),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("started_at", models.DateTimeField(editable=False, null=True, verbose_name="started")),
                ("finished_at", models.DateTimeField(editable=False, null=True, verbose_name="finished")),
                ("asked_for", models.TextField(editable=False)),
                ("outlook", league.infra.models.TypedJSONField(null=True, shape="league.forecasts.models.Outlook")),
                (
                    "competition",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="forecast",
                        to="league.competition",
                        verbose_name="competition",
                    ),
                ),
            ],
            options={
                "verbose_name": "forecast",
                "verbose_name_plural": "forecasts",
                "abstract": False,
                "indexes": [
                    models.Index(condition=models.Q(("finished_at", None)), fields=["due_at"], name="forecast_owed")
                ],
            },
        ),
    ]
