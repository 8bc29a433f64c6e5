import json

import django.db.models.deletion
import league.core.models.discipline
import league.core.rules.sports
import league.infra.models
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models.functions import Cast

COUNTS = ("competition_id", "player_id", "outcome", "won", "drawn", "lost", "double_forfeits")
SCORES = ("score_for", "score_against", "scored_in_defeats", "conceded_in_wins")
# Django cannot alter a composite primary key, so the totals wait here while their table is made again.
waiting: list[dict[str, int]] = []


def take_totals(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Also work out the points that each total has earned."""
    Competition, Total = apps.get_model("league", "Competition"), apps.get_model("league", "Total")
    leagues = Competition.objects.filter(mode="championship")
    rulesets = {pk: json.loads(text) for pk, text in leagues.values_list("pk", Cast("ruleset", models.TextField()))}
    waiting[:] = Total.objects.values(*COUNTS, *SCORES)
    for total in waiting:
        ruleset = rulesets[total["competition_id"]]
        win, loss = next(each[4:6] for each in ruleset["outcomes"] if each[0] == total["outcome"])
        total["earned"] = total["won"] * win + total["drawn"] * ruleset["settings"]["draw_points"] + total["lost"] * loss


def put_totals_back(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    Total = apps.get_model("league", "Total")
    Total.objects.bulk_create(Total(**total, worth=0, games_for=0, games_against=0) for total in waiting)
    waiting.clear()


class Migration(migrations.Migration):
    dependencies = [("league", "0010_labels_and_preview_jobs")]

    operations = [
        migrations.AddField(
            model_name="discipline",
            name="scoring",
            field=league.infra.models.TypedJSONField(default=league.core.rules.sports.Scoring, shape="league.core.rules.sports.Scoring"),
        ),
        migrations.AlterField(
            model_name="outcometype",
            name="loser_points",
            field=league.core.models.discipline.PointsField(default=0, help_text="For leagues only.", verbose_name="loser's points"),
        ),
        migrations.AlterField(
            model_name="outcometype",
            name="winner_points",
            field=league.core.models.discipline.PointsField(default=3, help_text="For leagues only.", verbose_name="winner's points"),
        ),
        migrations.RunPython(take_totals, migrations.RunPython.noop),
        migrations.DeleteModel(name="Total"),
        migrations.CreateModel(
            name="Total",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "competition",
                        "player",
                        "outcome",
                        "worth",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("outcome", models.BigIntegerField()),
                ("worth", models.FloatField()),
                ("won", models.PositiveIntegerField()),
                ("drawn", models.PositiveIntegerField()),
                ("lost", models.PositiveIntegerField()),
                ("score_for", models.FloatField()),
                ("score_against", models.FloatField()),
                ("scored_in_defeats", models.FloatField()),
                ("conceded_in_wins", models.FloatField()),
                ("double_forfeits", models.PositiveIntegerField()),
                ("earned", models.FloatField()),
                ("games_for", models.BigIntegerField()),
                ("games_against", models.BigIntegerField()),
                (
                    "competition",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="totals",
                        to="league.competition",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="league.player"
                    ),
                ),
            ],
        ),
        migrations.RunPython(put_totals_back, migrations.RunPython.noop),
    ]
