import django.db.models.deletion
import django.utils.timezone
import league.infra.models
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("league", "0014_forecasts"),
    ]

    operations = [
        migrations.CreateModel(
            name="ListState",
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
                ("is_stale", models.BooleanField(default=False)),
                ("watched_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AlterField(
            model_name="competition",
            name="mode",
            field=models.CharField(
                choices=[
                    ("ranked", "Ladder"),
                    ("championship", "League"),
                    ("bracket", "Knockout"),
                    ("challenge", "Challenge ladder"),
                ],
                default="ranked",
                max_length=20,
                verbose_name="kind",
            ),
        ),
        migrations.CreateModel(
            name="MatchShift",
            fields=[
                (
                    "match",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="league.event",
                    ),
                ),
                ("first_before", models.PositiveIntegerField()),
                ("second_before", models.PositiveIntegerField()),
                ("first_after", models.PositiveIntegerField()),
                ("second_after", models.PositiveIntegerField()),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="shifts", to="league.competition"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Challenge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting for an answer"),
                            ("accepted", "Accepted"),
                            ("played", "Played"),
                            ("declined", "Declined"),
                            ("unanswered", "Not accepted in time"),
                            ("unplayed", "Not played in time"),
                            ("lapsed", "Ran out without a forfeit"),
                            ("withdrawn", "Withdrawn"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="when")),
                ("due_at", models.DateTimeField(null=True, verbose_name="deadline")),
                ("starts_at", models.DateTimeField(null=True)),
                ("is_excused", models.BooleanField(default=False)),
                (
                    "challenger",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="league.player",
                        verbose_name="challenger",
                    ),
                ),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="challenges",
                        to="league.competition",
                        verbose_name="competition",
                    ),
                ),
                (
                    "defender",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="league.player",
                        verbose_name="challenged",
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="league.event"
                    ),
                ),
            ],
            options={
                "verbose_name": "challenge",
                "verbose_name_plural": "challenges",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("due_at__isnull", False)),
                        fields=("competition", "challenger"),
                        name="challenger_has_one_open",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("due_at__isnull", False)),
                        fields=("competition", "defender"),
                        name="defender_has_one_open",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("due_at__isnull", False), ("state__in", ["waiting", "accepted"])),
                            models.Q(models.Q(("state__in", ["waiting", "accepted"]), _negated=True), ("due_at", None)),
                            _connector="OR",
                        ),
                        name="challenge_is_due_while_open",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ListChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("made_for", models.BigIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("start", "Started in the list"),
                            ("join", "Joined"),
                            ("leave", "Left"),
                            ("place", "Moved by an organiser"),
                            ("holiday", "Went on holiday"),
                        ],
                        max_length=10,
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("place", models.PositiveSmallIntegerField(null=True)),
                ("until", models.DateTimeField(null=True)),
                (
                    "competition",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="list_changes",
                        to="league.competition",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="list_changes", to="league.player"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["competition", "at"], name="list_change_history")],
            },
        ),
        migrations.CreateModel(
            name="Rung",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rank", models.PositiveIntegerField(null=True)),
                ("played", models.PositiveIntegerField()),
                ("won", models.PositiveIntegerField()),
                ("drawn", models.PositiveIntegerField()),
                ("away_until", models.DateTimeField(null=True)),
                ("moves", league.infra.models.TypedJSONField(shape="league.challenges.rules.Moves")),
                (
                    "competition",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rungs",
                        to="league.competition",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="rungs", to="league.player"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("competition", "player"), name="rung_unique")],
            },
        ),
    ]
