from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("league", "0016_sign_ups")]

    operations = [
        migrations.RemoveConstraint(model_name="ruling", name="entrant_withdraws_once"),
        migrations.AddField(
            model_name="ruling",
            name="worth",
            field=models.CharField(
                choices=[("nothing", "No points"), ("draw", "The points for a draw"), ("win", "The points for a win")],
                default="nothing",
                max_length=10,
            ),
        ),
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
                ],
                max_length=20,
            ),
        ),
        migrations.AddConstraint(
            model_name="ruling",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind__in", ["annul", "forfeit_rest", "replaced"])),
                fields=("competition", "player"),
                name="entrant_withdraws_once",
            ),
        ),
    ]
