import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import league.infra.models


class Migration(migrations.Migration):
    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
        ("league", "0025_languages"),
    ]

    operations = [
        migrations.CreateModel(
            name="Digest",
            fields=[
                (
                    "competition",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="digest",
                        serialize=False,
                        to="league.competition",
                    ),
                ),
                ("last_week", models.DateField()),
            ],
            options={
                "verbose_name": "weekly digest",
                "verbose_name_plural": "weekly digests",
            },
        ),
        migrations.CreateModel(
            name="DigestReader",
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
                ("is_wanted", models.BooleanField(default=True)),
                ("last_week", models.DateField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("at", models.DateTimeField()),
                ("number", models.BigIntegerField()),
                ("story", models.BinaryField()),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="bookmarks", to="league.competition"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Award",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("figure", models.PositiveIntegerField()),
                ("source", models.BigIntegerField(null=True)),
                ("at", models.DateTimeField()),
                ("position", models.PositiveIntegerField()),
                (
                    "competition",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="awards",
                        to="league.competition",
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="league.event",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="league.player",
                    ),
                ),
            ],
            options={
                "verbose_name": "award",
                "verbose_name_plural": "awards",
                "indexes": [
                    models.Index(fields=["match", "competition"], name="award_of_match"),
                    models.Index(fields=["competition", "at", "position", "id"], name="award_history"),
                    models.Index(fields=["player", "competition", "at", "position", "id"], name="award_of_player"),
                    models.Index(fields=["competition", "kind", "figure", "position", "id"], name="award_ranking"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Chronicle",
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
                ("revision", models.PositiveBigIntegerField(default=0, editable=False)),
                ("edition", models.PositiveSmallIntegerField(default=0, editable=False)),
                ("rules", models.CharField(blank=True, editable=False, max_length=64)),
                ("changed_since", models.DateTimeField(editable=False, null=True)),
                ("read_at", models.DateTimeField(editable=False, null=True)),
                ("summary", league.infra.models.TypedJSONField(null=True, shape="league.stories.rules.Summary")),
                (
                    "competition",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chronicle",
                        to="league.competition",
                        verbose_name="competition",
                    ),
                ),
            ],
            options={
                "verbose_name": "stories",
                "verbose_name_plural": "stories",
                "abstract": False,
                "indexes": [
                    models.Index(condition=models.Q(("finished_at", None)), fields=["due_at"], name="chronicle_owed")
                ],
            },
        ),
        migrations.CreateModel(
            name="Week",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("monday", models.DateField()),
                ("summary", league.infra.models.TypedJSONField(shape="league.stories.rules.Summary")),
                (
                    "competition",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="weeks",
                        to="league.competition",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("competition", "monday"), name="week_unique")],
            },
        ),
    ]
