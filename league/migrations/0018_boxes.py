import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("league", "0017_late_entries"),
    ]

    operations = [
        migrations.AlterField(
            model_name="ruling",
            name="kind",
            field=models.CharField(
                choices=[
                    ("deduction", "Points deducted"),
                    ("annul", "Withdrew, and their results are annulled"),
                    ("forfeit_rest", "Withdrew, and forfeits the rest"),
                    ("lot", "Drawing of lots"),
                    ("bye", "Bye"),
                    ("rest", "Rest"),
                    ("absent", "Absent"),
                    ("late", "Entered late"),
                    ("replaced", "Gave their place to someone else"),
                    ("stand_in", "Took someone else's place"),
                    ("newcomer", "Joins in the next period"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="BoxPlace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("box", models.PositiveSmallIntegerField(null=True)),
                ("rating", models.IntegerField(null=True)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="league.competition"
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="league.player"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SeedingLadder",
            fields=[
                (
                    "competition",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="league.competition",
                    ),
                ),
                (
                    "ladder",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="league.competition"
                    ),
                ),
            ],
        ),
    ]
