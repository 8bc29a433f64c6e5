import django.db.models.deletion
from django.db import migrations, models
from django.utils.crypto import salted_hmac

import league.models.competition


def keep_links_leading_on(apps, schema_editor):
    """Each season had a link of its own, which led on to the next season while that had a token derived from it.

    Every link goes on opening exactly those seasons: no earlier one, no play-offs, and none that had shut it out.
    """
    Competition, OlderViewLink = apps.get_model("league", "Competition"), apps.get_model("league", "OlderViewLink")
    seasons = list(Competition.objects.order_by("pk").values_list("pk", "predecessor", "view_token", "status"))
    successors = {predecessor: (pk, token) for pk, predecessor, token, _status in seasons}
    older = {}
    for pk, _predecessor, token, status in seasons:
        if status == "finished" and pk in successors:
            successor, its_token = successors[pk]
            if its_token == salted_hmac("league.view_link", f"{token} {successor}", algorithm="sha256").hexdigest()[:32]:
                older[successor] = [*older.get(pk, ()), token]
    OlderViewLink.objects.bulk_create(
        OlderViewLink(competition_id=pk, token=token) for pk, tokens in older.items() for token in tokens
    )


def check_constraints_now(apps, schema_editor):
    """PostgreSQL alters no table while checks on its new rows are pending."""
    schema_editor.connection.check_constraints(["league_olderviewlink"])


class Migration(migrations.Migration):
    dependencies = [("league", "0003_matches")]

    operations = [
        migrations.AlterField(
            model_name="competition",
            name="view_token",
            field=models.CharField(
                db_index=True, default=league.models.competition.new_token, editable=False, max_length=40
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
        migrations.RunPython(keep_links_leading_on, migrations.RunPython.noop),
        migrations.RunPython(check_constraints_now, migrations.RunPython.noop),
    ]
