import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models

import league.core.models.competition
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Exists, OuterRef, Value
from django.db.models.functions import Replace
from django.utils.crypto import salted_hmac



def keep_links_leading_on(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Each season had a link of its own, which led on to the next season while that had a token derived from it.

    Every link goes on opening exactly those seasons: no earlier one, no play-offs, and none that had shut it out.
    """
    Competition, OlderViewLink = apps.get_model("league", "Competition"), apps.get_model("league", "OlderViewLink")
    seasons = list(Competition.objects.order_by("pk").values_list("pk", "predecessor", "view_token", "status"))
    successors = {predecessor: (pk, token) for pk, predecessor, token, _status in seasons}
    older: dict[int, list[str]] = {}
    for pk, _predecessor, token, status in seasons:
        if status == "finished" and pk in successors:
            successor, its_token = successors[pk]
            if its_token == salted_hmac("league.view_link", f"{token} {successor}", algorithm="sha256").hexdigest()[:32]:
                older[successor] = [*older.get(pk, ()), token]
    OlderViewLink.objects.bulk_create(
        OlderViewLink(competition_id=pk, token=token) for pk, tokens in older.items() for token in tokens
    )


def mark_extra_successors(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    Competition = apps.get_model("league", "Competition")
    later = Competition.objects.filter(predecessor=OuterRef("predecessor"), pk__gt=OuterRef("pk"))
    Competition.objects.filter(Exists(later)).update(is_extra_successor=True)


def leave_decay_unlimited(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Stored Arena rules get the setting's highest value, which is no limit, and so keep their numbers."""
    following = '"return_days":'
    places = {
        "Competition": ["ruleset"],
        "Recalculation": ["ruleset"],
        "Rehearsal": ["change"],
        "WhatIf": ["candidates", "findings"],
    }
    for model, fields in places.items():
        with_limit = Value(following), Value(f'"decay_season_limit":1000000,{following}')
        apps.get_model("league", model).objects.update(
            **{field: Replace(field, *with_limit, output_field=models.TextField()) for field in fields}
        )


def check_constraints_now(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """PostgreSQL alters no table while checks on its new rows are pending."""
    schema_editor.connection.check_constraints([])


class Migration(migrations.Migration):
    dependencies = [("league", "0003_matches")]

    operations = [
        migrations.AlterField(
            model_name="competition",
            name="view_token",
            field=models.CharField(
                db_index=True, default=league.core.models.competition.new_token, editable=False, max_length=40
            ),
        ),
        migrations.CreateModel(
            name="OlderViewLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(max_length=40)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="older_view_links",
                        to="league.competition",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("token", "competition"), name="older_view_link_unique")]
            },
        ),
        migrations.AddField(
            model_name="competition",
            name="is_extra_successor",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="competition",
            name="keeps_unlimited_decay",
            field=models.BooleanField(
                db_default=False, default=False, editable=False, verbose_name="decay stays unlimited"
            ),
        ),
        migrations.AddField(model_name="recalculation", name="former_share", field=models.FloatField(null=True)),
        migrations.RemoveIndex(model_name="standing", name="standing_order"),
        migrations.AddField(model_name="standing", name="decayed", field=models.PositiveIntegerField(db_default=0)),
        migrations.AddIndex(
            model_name="standing",
            index=models.Index(
                condition=models.Q(("played__gt", 0)),
                fields=["competition", "-ranked", "-rating", "played", "last_day", "queued_days", "decayed", "player"],
                name="standing_order",
            ),
        ),
        migrations.RunPython(keep_links_leading_on, migrations.RunPython.noop),
        migrations.RunPython(mark_extra_successors, migrations.RunPython.noop),
        migrations.RunPython(leave_decay_unlimited, migrations.RunPython.noop),
        migrations.RunPython(check_constraints_now, migrations.RunPython.noop),
        migrations.AddConstraint(
            model_name="competition",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_extra_successor", False)),
                fields=("predecessor",),
                name="season_has_one_successor",
            ),
        ),
    ]
