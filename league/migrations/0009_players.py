import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from league.rules.names import distinct_names, name_key, tidy_name, without_accents


def rekey_players(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Two players whose names differ only in width, or invisibly, stay two: one gets a number after the name."""
    Player, Spelling = apps.get_model("league", "Player"), apps.get_model("league", "Spelling")
    for is_team in False, True:
        players = Player.objects.filter(is_team=is_team)
        aliases_last = players.order_by(models.F("alias_of").asc(nulls_first=True), "pk")
        stored = list(aliases_last.values_list("pk", "name", "key"))
        names = distinct_names([name for _pk, name, _key in stored])
        changed = {pk: new for (pk, *old), new in zip(stored, names) if old != [new, name_key(new)]}
        # One's new key may be another's old one. No real key starts with a space.
        for pk in changed:
            players.filter(pk=pk).update(key=f" {pk}")
        for pk, name in changed.items():
            players.filter(pk=pk).update(name=name, key=name_key(name), plain_key=without_accents(name_key(name)))
    for pk, key in list(Spelling.objects.values_list("pk", "key")):
        if key != name_key(key):
            Spelling.objects.filter(pk=pk).update(key=name_key(key))


def tidy_other_names(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for label in "Competition", "Discipline", "Queue":
        model = apps.get_model("league", label)
        for pk, stored in list(model.objects.values_list("pk", "name")):
            if (name := tidy_name(stored) or f"{label} {pk}") != stored:
                if model._meta.get_field("name").unique and model.objects.filter(name=name).exists():
                    name = f"{name[:80]} ({pk})"
                model.objects.filter(pk=pk).update(name=name)


def leave_one_open_case(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """An appeal could reopen a closed case beside an open one, and a merge could bring two together."""
    cases = apps.get_model("league", "FairPlayCase").objects
    kept: dict[tuple[int, int], int] = {}
    for case in list(cases.filter(status="open").order_by(models.F("closed_at").asc(nulls_first=True), "pk")):
        first = kept.setdefault((case.player_id, case.competition_id), case.pk)
        if first != case.pk and case.closed_at:
            cases.filter(pk=case.pk).update(status="upheld")
        elif first != case.pk:
            cases.filter(pk=case.pk).update(status="joined", joined_to=first)


def settle_checks(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """PostgreSQL will not alter a table while checks on its changed rows are pending."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("league", "0008_queues")]

    operations = [
        migrations.CreateModel(
            name="FormerName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=100)),
                ("key", models.CharField(db_index=True, max_length=300)),
                ("secret", models.CharField(blank=True, db_index=True, max_length=64)),
                ("until", models.DateTimeField(default=django.utils.timezone.now)),
                ("player", models.ForeignKey(on_delete=models.CASCADE, related_name="former_names", to="league.player")),
            ],
        ),
        migrations.AddField(
            model_name="fairplaycase",
            name="joined_to",
            field=models.ForeignKey(
                null=True, on_delete=models.SET_NULL, related_name="joined", to="league.fairplaycase"
            ),
        ),
        migrations.AlterField(
            model_name="fairplaycase",
            name="status",
            field=models.CharField(
                choices=[
                    ("open", "Open"),
                    ("upheld", "Upheld"),
                    ("dismissed", "Dismissed"),
                    ("joined", "Part of another case"),
                ],
                default="open",
                max_length=10,
                verbose_name="status",
            ),
        ),
        migrations.RunPython(leave_one_open_case, migrations.RunPython.noop),
        migrations.RunPython(rekey_players, migrations.RunPython.noop),
        migrations.RunPython(tidy_other_names, migrations.RunPython.noop),
        migrations.RunPython(settle_checks, migrations.RunPython.noop),
        migrations.AddConstraint(
            model_name="fairplaycase",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "open")), fields=("player", "competition"), name="one_open_case"
            ),
        ),
    ]
