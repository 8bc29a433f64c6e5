import django.db.models.deletion
from django.db import migrations, models

import league.infra.models


class Migration(migrations.Migration):
    dependencies = [
        ("league", "0021_chat"),
    ]

    operations = [
        migrations.CreateModel(
            name="MatchMap",
            fields=[
                (
                    "match",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="league.event",
                    ),
                ),
                ("name", models.CharField(max_length=40)),
            ],
        ),
        migrations.AddField(
            model_name="lobby",
            name="map",
            field=models.CharField(blank=True, db_default="", default="", max_length=40, verbose_name="map"),
        ),
        migrations.AddField(
            model_name="lobby",
            name="maps",
            field=league.infra.models.TypedJSONField(null=True, shape="league.queues.rules.maps.Maps"),
        ),
        migrations.AddField(
            model_name="queue",
            name="is_followed",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="queue",
            name="maps",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="With commas between. Settings says whether one is drawn, voted for or left after bans.",
                max_length=1000,
                verbose_name="maps",
            ),
        ),
        migrations.AddField(
            model_name="seat",
            name="is_captain",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="seat",
            name="map_vote",
            field=models.CharField(blank=True, db_default="", default="", max_length=40),
        ),
        migrations.AddField(
            model_name="seat",
            name="pick",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="lobby",
            name="state",
            field=models.CharField(
                choices=[
                    ("checking", "Waiting for everyone to accept"),
                    ("drafting", "The captains are picking"),
                    ("voting", "Voting for a map"),
                    ("banning", "The captains are banning maps"),
                    ("playing", "Playing"),
                    ("finished", "Finished"),
                    ("failed", "Fell through"),
                    ("abandoned", "Abandoned"),
                ],
                db_default="checking",
                default="checking",
                max_length=10,
                verbose_name="state",
            ),
        ),
    ]
