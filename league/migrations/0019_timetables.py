import django.db.models.deletion
import league.infra.models
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("league", "0018_boxes"),
    ]

    operations = [
        *(
            migrations.AddField(model_name=name, name="court", field=models.CharField(blank=True, max_length=30))
            for name in ("booking", "fixture", "formerfixture")
        ),
        migrations.CreateModel(
            name="Timetable",
            fields=[
                (
                    "competition",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="league.competition",
                    ),
                ),
                ("courts", league.infra.models.TypedJSONField(shape="league.timetables.rules.match_day.Courts")),
                ("hours", league.infra.models.TypedJSONField(shape="league.timetables.rules.match_day.AllHours")),
                ("match_minutes", models.PositiveSmallIntegerField()),
                ("rest_minutes", models.PositiveSmallIntegerField()),
                ("shifted_at", models.DateTimeField(null=True)),
                ("shifted_by", models.SmallIntegerField(default=0)),
            ],
            options={
                "verbose_name": "timetable",
                "verbose_name_plural": "timetables",
            },
        ),
        migrations.AddField(
            model_name="booking",
            name="pinned",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="fixture",
            name="pinned",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="league.event",
                    ),
                ),
                ("court", models.CharField(max_length=30)),
                ("called_at", models.DateTimeField(db_index=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="league.competition"
                    ),
                ),
            ],
        ),
    ]
