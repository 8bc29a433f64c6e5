import json
import re

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models.functions import Cast

STOPPED_EARLY = re.compile(
    r"\b(?:ret(?:d|ir\w+)?|w[/.]?o|walk.?over|forf[ae]it\w*|default\w*|no.?show|abandon\w*|injur\w+|unfinished|"
    r"disqualif\w+|conceded|withdr\w+|aufgabe|kampflos|opgave)\b",
    re.IGNORECASE,
)


def go_by_names(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Frozen rules are marked too, so that no competition has anything new to propagate."""
    OutcomeType = apps.get_model("league", "OutcomeType")
    ids = {pk for pk, name in OutcomeType.objects.values_list("pk", "name") if STOPPED_EARLY.search(name)}
    OutcomeType.objects.filter(pk__in=ids).update(stops_early=True)
    for name in ("Competition", "Recalculation"):
        rows = apps.get_model("league", name).objects.exclude(ruleset=None)
        for pk, text in list(rows.values_list("pk", Cast("ruleset", models.TextField()))):
            rules = json.loads(text)
            rules["outcomes"] = [[*each[:6], each[0] in ids] for each in rules["outcomes"]]
            rows.filter(pk=pk).update(ruleset=models.Value(json.dumps(rules), models.TextField()))


class Migration(migrations.Migration):
    dependencies = [("league", "0022_drafts_and_maps")]

    operations = [
        migrations.AddField(
            model_name="outcometype",
            name="stops_early",
            field=models.BooleanField(default=False, help_text="The match was not played to its end, as when a player retires.", verbose_name="stops early"),
        ),
        migrations.RunPython(go_by_names, migrations.RunPython.noop),
    ]
