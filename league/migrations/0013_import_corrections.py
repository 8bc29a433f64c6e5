from django.db import migrations, models

import league.infra.models


class Migration(migrations.Migration):
    dependencies = [("league", "0012_counts_for")]

    operations = [
        migrations.AddField(
            model_name="import",
            name="corrections",
            field=league.infra.models.TypedJSONField(
                default=dict, shape="league.importing.rules.corrections.Corrections"
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="amendments",
            field=league.infra.models.TypedJSONField(default=dict, shape="league.importing.rules.report.Amendments"),
        ),
        # The imports that are stored already get 1, and new ones 2.
        migrations.AddField(model_name="import", name="version", field=models.PositiveSmallIntegerField(default=1)),
        migrations.AlterField(model_name="import", name="version", field=models.PositiveSmallIntegerField(default=2)),
    ]
