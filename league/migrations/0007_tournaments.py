from collections import Counter, defaultdict

import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from ratings.events import LOSS, WIN, results


def split_scores(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Fill in the new totals, and mark the archived tables in which a forfeiter's score was counted."""
    Competition, Total = apps.get_model("league", "Competition"), apps.get_model("league", "Total")
    for competition in Competition.objects.filter(mode="championship"):
        in_defeats, in_wins, doubles = (Counter[tuple[int, int]]() for _figure in range(3))
        matches = competition.events.filter(kind="match", status="final").values_list("sides", "outcome_id")
        for sides, outcome in matches.iterator():
            for side, verdict in zip(sides, results(sides), strict=True):
                keys = [(player, outcome) for player in side.players]
                if [each.place for each in sides] == [2, 2]:
                    doubles.update(keys)
                elif verdict == LOSS:
                    in_defeats.update(dict.fromkeys(keys, side.score or 0))
                elif verdict == WIN:
                    in_wins.update(dict.fromkeys(keys, max(each.score or 0 for each in sides if each is not side)))
        for key in in_defeats + in_wins + doubles:
            total = Total.objects.filter(competition=competition, player=key[0], outcome=key[1])
            total.update(scored_in_defeats=in_defeats[key], conceded_in_wins=in_wins[key], double_forfeits=doubles[key])
        forfeits = {outcome.id for outcome in competition.ruleset.outcomes if not outcome.counts}
        if any(outcome in forfeits for _player, outcome in +in_defeats):
            competition.final_places.update(counts_forfeit_scores=True)


def date_rounds(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A round's date is the one that most of its matches have."""
    Fixture = apps.get_model("league", "Fixture")
    rounds = defaultdict(list)
    for each in Fixture.objects.exclude(round=0, node="").iterator():
        rounds[each.competition_id, each.round, each.node.partition("-")[0]].append(each)
    for fixtures in rounds.values():
        [(starts_at, count)] = Counter(each.starts_at for each in fixtures).most_common(1)
        if starts_at and 2 * count > len(fixtures):
            Fixture.objects.filter(pk__in=[each.pk for each in fixtures]).update(round_starts_at=starts_at)


class Migration(migrations.Migration):
    dependencies = [("league", "0006_imports"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.CreateModel(
            name="FormerFixture",
            fields=[
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="league.event",
                    ),
                ),
                ("round", models.PositiveSmallIntegerField(default=0)),
                ("node", models.CharField(blank=True, max_length=10)),
                ("starts_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="finalplace",
            name="counts_forfeit_scores",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="fixture",
            name="moved_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="fixture",
            name="moves",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="fixture",
            name="round_starts_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="total",
            name="conceded_in_wins",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="total",
            name="scored_in_defeats",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="total",
            name="double_forfeits",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="Booking",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("starts_at", models.DateTimeField(null=True)),
                ("round_starts_at", models.DateTimeField(null=True)),
                ("moves", models.PositiveIntegerField(default=0)),
                ("moved_at", models.DateTimeField(null=True)),
                ("node", models.CharField(max_length=10)),
                (
                    "competition",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bookings",
                        to="league.competition",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("competition", "node"), name="node_has_one_booking")],
            },
        ),
        migrations.CreateModel(
            name="CalendarKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("salt", models.CharField(max_length=32)),
                (
                    "competition",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="league.competition",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("competition", "user"), name="calendar_key_unique")],
            },
        ),
        migrations.RunPython(split_scores, migrations.RunPython.noop),
        migrations.RunPython(date_rounds, migrations.RunPython.noop),
    ]
