import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import league.infra.models


class Migration(migrations.Migration):
    dependencies = [
        ("league", "0019_timetables"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Preferences",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="preferences",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("wants_reminders", models.BooleanField(default=True)),
                ("calendar_salt", models.CharField(blank=True, max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="Arrangement",
            fields=[
                (
                    "match",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="arrangement",
                        serialize=False,
                        to="league.event",
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0)),
                (
                    "proposed_times",
                    league.infra.models.TypedJSONField(default=tuple, shape="league.arrangements.rules.Times"),
                ),
                ("proposed_place", models.CharField(blank=True, max_length=100)),
                ("agreed_at", models.DateTimeField(null=True)),
                ("place", models.CharField(blank=True, max_length=100)),
                ("replaced", models.DateTimeField(null=True)),
                (
                    "proposed_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="league.player"
                    ),
                ),
            ],
            options={
                "verbose_name": "arrangement",
                "verbose_name_plural": "arrangements",
            },
        ),
        migrations.CreateModel(
            name="Contact",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("phone", models.CharField(blank=True, max_length=30)),
                ("email", models.EmailField(blank=True, max_length=254)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="league.player"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reminder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_nudge", models.BooleanField(default=False)),
                ("topic", models.CharField(max_length=100)),
                ("moment", models.DateTimeField()),
                ("sent_at", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "is_nudge", "topic"), name="reminder_unique")],
            },
        ),
    ]
