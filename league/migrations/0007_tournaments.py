import json
from collections import Counter, defaultdict

import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models.functions import Cast


def split_scores(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Fill in the new totals, and mark the archived tables in which a forfeiter's score was counted."""
    Competition, Total = apps.get_model("league", "Competition"), apps.get_model("league", "Total")
    Event, FinalPlace = apps.get_model("league", "Event"), apps.get_model("league", "FinalPlace")
    championships = Competition.objects.filter(mode="championship")
    for competition, ruleset in championships.values_list("pk", Cast("ruleset", models.TextField())):
        in_defeats, in_wins, doubles = (Counter[tuple[int, int]]() for _figure in range(3))
        matches = Event.objects.filter(competition=competition, kind="match", status="final")
        for sides, outcome in matches.values_list(Cast("sides", models.TextField()), "outcome_id").iterator():
            lineups, places, scores, *_details = zip(*json.loads(sides), strict=True)
            for index, (players, place, score) in enumerate(zip(lineups, places, scores, strict=True)):
                keys = [(player, outcome) for player in players]
                if places == (2, 2):
                    doubles.update(keys)
                elif place > min(places):
                    in_defeats.update(dict.fromkeys(keys, score or 0))
                elif places.count(place) == 1:
                    in_wins.update(dict.fromkeys(keys, max(each or 0 for each in scores[:index] + scores[index + 1 :])))
        for key in in_defeats + in_wins + doubles:
            total = Total.objects.filter(competition=competition, player=key[0], outcome=key[1])
            total.update(scored_in_defeats=in_defeats[key], conceded_in_wins=in_wins[key], double_forfeits=doubles[key])
        forfeits = {pk for pk, _name, counts, *_rest in json.loads(ruleset)["outcomes"] if not counts}
        if any(outcome in forfeits for _player, outcome in +in_defeats):
            FinalPlace.objects.filter(competition=competition).update(counts_forfeit_scores=True)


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
