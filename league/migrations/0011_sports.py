from django.db import migrations

from league.core.models.discipline import PointsField
from league.core.rules.sports import Scoring
from league.infra.models import TypedJSONField


class Migration(migrations.Migration):
    dependencies = [("league", "0010_labels_and_preview_jobs")]

    operations = [
        migrations.AddField(
            model_name="discipline",
            name="scoring",
            field=TypedJSONField(default=Scoring, shape="league.core.rules.sports.Scoring"),
        ),
        migrations.AlterField(
            model_name="outcometype",
            name="loser_points",
            field=PointsField(default=0, help_text="For leagues only.", verbose_name="loser's points"),
        ),
        migrations.AlterField(
            model_name="outcometype",
            name="winner_points",
            field=PointsField(default=3, help_text="For leagues only.", verbose_name="winner's points"),
        ),
    ]
