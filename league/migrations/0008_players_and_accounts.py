import re
import unicodedata
from itertools import count

import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models.functions import Lower

# The rules for names as they stood here, so that a later change to them cannot alter what this migration does.
STROKED = str.maketrans("øłđı", "oldi")
USUAL_WIDTH = {
    code: int(parts[1], 16) for code in range(0xFF01, 0xFFEF) if (parts := unicodedata.decomposition(chr(code)).split())
}
BLANK = re.compile("[\u2800\u3164\uffa0]")
HIDDEN = re.compile(
    "[\xad\u061c\u115f\u1160\u17b4\u17b5\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e001f\U000e0080-\U000e00ff\U000e01f0-\U000e0fff]"
)
SHAPING = re.compile("[\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e007f\U000e0100-\U000e01ef]")
TAGGED_FLAG = "\N{WAVING BLACK FLAG}\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\N{CANCEL TAG}"
FLAG_OR_SHAPING = re.compile(f"({TAGGED_FLAG})|{SHAPING.pattern}")


def tidy_name(text: str) -> str:
    words = BLANK.sub(" ", HIDDEN.sub("", text)).split()
    return unicodedata.normalize("NFC", " ".join(word for word in words if SHAPING.sub("", word)))


def name_key(text: str) -> str:
    return former_key(FLAG_OR_SHAPING.sub(r"\1", tidy_name(text)).translate(USUAL_WIDTH))


def former_key(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(unicodedata.normalize("NFC", text).split()).casefold())


def without_accents(key: str) -> str:
    bare = (unicodedata.normalize("NFD", letter)[0] for letter in key.translate(STROKED))
    return "".join(new if new.isascii() else old for old, new in zip(key, bare, strict=True))


def distinct_names(names: list[str]) -> list[str]:
    """The plainest spelling keeps the name, and otherwise the first."""
    tidied = [tidy_name(name) or "Unnamed" for name in names]
    taken, given = set(map(name_key, tidied)), set()
    for index in sorted(range(len(names)), key=lambda each: name_key(names[each]) != former_key(names[each])):
        name = tidied[index]
        if name_key(name) in given:
            endings = (f" ({number})" for number in count(2))
            numbered = (name[: 100 - len(ending)].rstrip() + ending for ending in endings)
            tidied[index] = name = next(each for each in numbered if name_key(each) not in taken)
            taken.add(name_key(name))
        given.add(name_key(name))
    return tidied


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
    for case in list(cases.filter(status="open").defer("findings", "risk").order_by(models.F("closed_at").asc(nulls_first=True), "pk")):
        first = kept.setdefault((case.player_id, case.competition_id), case.pk)
        if first != case.pk and case.closed_at:
            cases.filter(pk=case.pk).update(status="upheld")
        elif first != case.pk:
            cases.filter(pk=case.pk).update(status="joined", joined_to=first)


def settle_checks(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """PostgreSQL will not alter a table while checks on its changed rows are pending."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


def forget_old_addresses(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """allauth's copy of an address outlived an administrator's change, and still signed its holder in."""
    # Not `iexact`: between two columns, SQLite lets an underscore stand for any character.
    addresses = apps.get_model("account", "EmailAddress").objects.alias(lower=Lower("email"))
    addresses.exclude(lower=Lower("user__email")).delete()


class Migration(migrations.Migration):
    dependencies = [("league", "0007_tournaments"), ("account", "0009_emailaddress_unique_primary_email")]

    operations = [
        migrations.CreateModel(
            name="FormerName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=100)),
                ("key", models.CharField(db_index=True, max_length=300)),
                ("secret", models.CharField(blank=True, db_index=True, max_length=64)),
                ("until", models.DateTimeField(default=django.utils.timezone.now)),
                ("seasons", models.JSONField(db_default=[], default=list)),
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
        migrations.RunPython(forget_old_addresses, migrations.RunPython.noop),
    ]
