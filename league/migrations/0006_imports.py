import struct

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

SAMPLE = 20


def unpack(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 8}q", packed)


def tell_kinds_apart(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A row without a date was dated by the clock, which unlike a sheet gives fractions of a second."""
    imports, events = apps.get_model("league", "Import").objects, apps.get_model("league", "Event").objects
    for record in imports.iterator(1):
        times = events.filter(pk__in=unpack(record.event_ids[: 8 * SAMPLE])).values_list("at", flat=True)
        if record.file_name.lower().endswith(".json") or record.earlier_starts:
            imports.filter(pk=record.pk).update(kind="export")
        elif 2 * sum(at.microsecond >= 1000 for at in times) > len(times):
            imports.filter(pk=record.pk).update(kind="dateless")


def move_kept_matches(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """From fingerprints on the import that added them, to event ids on the latest import of the same sheet."""
    imports = apps.get_model("league", "Import").objects
    kept: dict[int, list[int]] = {}
    for record in imports.exclude(dropped=b""):
        ids = dict(zip(unpack(record.fingerprints), unpack(record.event_ids), strict=True))
        later = imports.filter(continues=record.continues_id or record.pk, pk__gt=record.pk).order_by("pk")
        # If every later one has been undone, the answer goes with them.
        holder = later.filter(undone_at=None).last() if later.exists() else record
        if holder:
            kept.setdefault(holder.pk, []).extend(ids[row] for row in unpack(record.dropped) if row in ids)
    imports.exclude(dropped=b"").update(dropped=b"")
    for pk, matches in kept.items():
        imports.filter(pk=pk).update(dropped=struct.pack(f"<{len(matches)}q", *matches))
    if schema_editor.connection.vendor == "postgresql":
        # A table with checks still pending cannot be altered.
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("league", "0005_reports_tickets_and_jobs")]

    operations = [
        migrations.AddField(
            model_name="import",
            name="kind",
            field=models.CharField(
                choices=[("dated", "Dated"), ("dateless", "Dateless"), ("export", "Export")],
                default="dated",
                max_length=10,
            ),
        ),
        migrations.AddField(model_name="import", name="links", field=models.BinaryField(default=b"")),
        migrations.AddField(model_name="import", name="stages", field=models.JSONField(default=list)),
        migrations.AddField(model_name="importjob", name="regardless", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="upload", name="same", field=models.JSONField(default=dict)),
        migrations.AlterField(
            model_name="replacedevent",
            name="origin",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="lost", to="league.import"
            ),
        ),
        migrations.RunPython(tell_kinds_apart, migrations.RunPython.noop),
        migrations.RunPython(move_kept_matches, migrations.RunPython.noop),
    ]
