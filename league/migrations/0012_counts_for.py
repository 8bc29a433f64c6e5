import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce

import league.infra.models


def note_takeovers(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    Competition = apps.get_model("league", "Competition")
    last = Competition.objects.filter(pk=OuterRef("predecessor"))
    ended = Subquery(last.values_list(Coalesce("finished_at", "paused_at")))
    Competition.objects.exclude(predecessor=None).update(took_over_at=Coalesce(ended, "opened_at"))
    # PostgreSQL will not alter a table while checks on it are pending.
    schema_editor.connection.check_constraints([])


class Migration(migrations.Migration):
    dependencies = [("league", "0011_sports")]

    operations = [
        migrations.AddField(model_name="competition", name="took_over_at", field=models.DateTimeField(editable=False, null=True)),
        migrations.AddField(
            model_name="competition",
            name="counts_for",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="league.competition",
            ),
        ),
        migrations.AddField(
            model_name="competition",
            name="linked_counts",
            field=league.infra.models.TypedJSONField(default=dict, shape="league.core.models.competition.Counts"),
        ),
        migrations.AddField(model_name="event", name="origin", field=models.BigIntegerField(null=True)),
        migrations.AddField(model_name="event", name="source", field=models.BigIntegerField(null=True)),
        migrations.AlterField(
            model_name="event",
            name="kind",
            field=models.CharField(
                choices=[
                    ("match", "Match"),
                    ("adjustment", "Adjustment"),
                    ("reversal", "Reversal"),
                    ("queue_day", "Day in a queue"),
                    ("freeze", "Freeze"),
                    ("suspension", "Suspension"),
                    ("reset", "Reset"),
                    ("link", "Match of another competition"),
                ],
                default="match",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("source__isnull", False)), fields=["source", "competition"], name="link_source"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(condition=models.Q(("origin__isnull", False)), fields=["origin"], name="link_origin"),
        ),
        migrations.RunPython(note_takeovers, migrations.RunPython.noop),
    ]
