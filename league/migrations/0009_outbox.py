from collections.abc import Callable
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.migrations.state import StateApps

# Each old table, and how to get a message's kind, subject and user from one of its rows.
MAIL: dict[str, Callable[[Any], tuple[str, int | None, int | None]]] = {
    "AccountMail": lambda row: (
        ("accounts.reset", None, row.user_id) if row.user_id else ("accounts.invitation", row.invitation_id, None)
    ),
    "LobbyMail": lambda row: ("queues.lobby", row.seat_id, row.seat.player.user_id),
    "Notice": lambda row: (f"reporting.{row.kind}", row.event_id, row.user_id),
    "SanctionMail": lambda row: ("fair_play.sanction", row.sanction_id, row.user_id),
}
KEPT = [
    "state", "attempt", "failures", "interruptions", "error", "created_at", "due_at", "started_at", "finished_at",
]


def move_unsent_mail(apps: StateApps, schema_editor: object) -> None:
    message, moved = apps.get_model("league", "Message"), []
    for table, read in MAIL.items():
        for row in apps.get_model("league", table).objects.exclude(state="done").order_by("pk"):
            kind, subject, user = read(row)
            if user or kind == "accounts.invitation":
                kept = {name: getattr(row, name) for name in KEPT}
                moved.append(message(kind=kind, subject=subject, user_id=user, **kept))
    message.objects.bulk_create(moved, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("league", "0008_players_and_accounts"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.CreateModel(
            name='Message',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='waiting', editable=False, max_length=10, verbose_name='state')),
                ('progress', models.FloatField(default=0, editable=False, verbose_name='progress')),
                ('attempt', models.PositiveIntegerField(default=0, editable=False)),
                ('failures', models.PositiveSmallIntegerField(default=0, editable=False, verbose_name='failures')),
                ('interruptions', models.PositiveSmallIntegerField(default=0, editable=False, verbose_name='interruptions')),
                ('error', models.TextField(blank=True, editable=False, verbose_name='error')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='asked for')),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('started_at', models.DateTimeField(editable=False, null=True, verbose_name='started')),
                ('finished_at', models.DateTimeField(editable=False, null=True, verbose_name='finished')),
                ('kind', models.CharField(max_length=50)),
                ('subject', models.BigIntegerField(db_index=True, null=True)),
                ('channel', models.CharField(default='mail', max_length=20)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'message',
                'verbose_name_plural': 'messages',
                'abstract': False,
            },
        ),
        migrations.AddIndex(
            model_name='message',
            index=models.Index(condition=models.Q(('finished_at', None)), fields=['due_at'], name='message_owed'),
        ),
        # Django adds the new table's foreign key last, so these rows leave PostgreSQL no check pending.
        migrations.RunPython(move_unsent_mail, migrations.RunPython.noop),
        *(migrations.DeleteModel(name=table) for table in MAIL),
    ]
