import json
from itertools import permutations

import django.db.models.deletion
from django.db import migrations, models
from django.db.migrations.state import StateApps
from django.db.models.functions import Cast


def contradicts_score(sides: str) -> bool:
    scored = [(score, place) for _players, place, score in json.loads(sides) if score is not None]
    return any(score > lower and place >= behind for (score, place), (lower, behind) in permutations(scored, 2))


def choose_usual_outcomes(apps: StateApps, schema_editor: object) -> None:
    """The first one, as before. If that was archived, the first that counts for rating."""
    for discipline in apps.get_model("league", "Discipline").objects.all():
        outcomes = discipline.outcome_types.order_by("pk")
        first = outcomes.first()
        usual = first if first and not first.archived else outcomes.filter(archived=False, counts=True).first()
        if usual:
            outcomes.filter(pk=usual.pk).update(is_usual=True)


def list_doubtful_scores(apps: StateApps, schema_editor: object) -> None:
    ScoreDoubt = apps.get_model("league", "ScoreDoubt")
    matches = apps.get_model("league", "Event").objects.filter(kind="match").exclude(status="removed")
    ScoreDoubt.objects.bulk_create(
        ScoreDoubt(event_id=pk, competition_id=competition)
        for pk, competition, sides in matches.values_list("pk", "competition", Cast("sides", models.TextField())).iterator()
        if contradicts_score(sides)
    )


class Migration(migrations.Migration):
    dependencies = [("league", "0002_storage")]

    operations = [
        migrations.CreateModel(
            name="ScoreDoubt",
            fields=[
                ("event", models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name="+", serialize=False, to="league.event")),
                ("competition", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="score_doubts", to="league.competition")),
            ],
        ),
        migrations.AddField(
            model_name="outcometype",
            name="is_usual",
            field=models.BooleanField(default=False, help_text="What a match has unless another is chosen.", verbose_name="usual"),
        ),
        migrations.AddConstraint(
            model_name="outcometype",
            constraint=models.UniqueConstraint(condition=models.Q(("is_usual", True)), fields=("discipline",), name="one_usual_outcome"),
        ),
        migrations.RunPython(choose_usual_outcomes, migrations.RunPython.noop),
        migrations.RunPython(list_doubtful_scores, migrations.RunPython.noop),
    ]
