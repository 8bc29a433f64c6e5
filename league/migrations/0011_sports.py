from django.db import migrations

import league.core.models.discipline
import league.core.rules.sports
import league.infra.models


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
    ]
