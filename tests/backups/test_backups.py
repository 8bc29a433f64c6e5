import gzip
import io
import json
import threading
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from random import Random
from uuid import uuid4

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission, User
from django.core.management import CommandError, call_command
from django.db import connection, models
from django.db.migrations.recorder import MigrationRecorder
from django.test.utils import isolate_apps

from league.accounts.services import create_own_player
from league.backups import rules, services
from league.backups.rules import Table
from league.core.models import Competition, Player
from league.core.queries.verification import first_difference
from league.core.services.matches import Result, record_match
from league.core.services.preview_jobs import run_preview_job, start_preview_job
from league.core.services.rules import propose_settings
from league.importing.models import Undoing, Upload
from league.infra.db import portable
from league.infra.db.old_schemas import label_of, tables_of
from league.merging.services.merges import merge_players
from league.tournaments.models import PlayOff
from league.webhooks.models import Webhook, WebhookDelivery
from league.what_if.services import ask_what_if
from ratings.errors import Refused
from ratings.events import Details, Side
from tests.importing.commands import bring, named, sheet
from tests.support.factories import play, player, ratings, season
from tests.support.processes import Machine
from tests.support.sites import catch_up_everywhere, contents, played_season
from tests.tournaments.building import bracket

pytestmark = pytest.mark.django_db(transaction=True)

AWKWARD = ["Zoë", "O'Neil", 'The "Hat"', "\\N", "-1-1", "名前 🏓", "%s", "NULL"]


def invent_site(seed):
    random = Random(seed)
    owner = User.objects.create_superuser("owner", password="secret")
    owner.user_permissions.add(Permission.objects.get(codename="view_player"))
    system = random.choice(["transfer", "margin", "climb", "arena"])
    played_season("old", AWKWARD, random, finished=True, system=system).organisers.add(owner)
    running = played_season("new", AWKWARD[:4], random)
    merge_players(player(AWKWARD[-1]), player("Heir"), owner)
    player("Reds", team=True).members.add(player("Zoë"))
    Upload.objects.create(owner=owner, file_name="a\tb\nc", data=random.randbytes(300), size=300)
    hook = Webhook.objects.create(name="", url="https://example.org/", active=False)
    WebhookDelivery.objects.create(webhook=hook, subjects=[{"é": None}, 2**53 + 1], progress=random.random())
    ask_what_if(running, [running.ruleset.with_settings({"k": 20})])
    bring(sheet("4/3/2024,Zoë,Heir,2,1"), "--create", "--set", "system=championship", "--date-order", "dmy")
    Undoing.objects.create(record=named().imports.get(), actor=owner)
    PlayOff.objects.create(source=named(), bracket=bracket(["Zoë", "Heir"]))
    run_preview_job(start_preview_job(running, "Why not?", propose_settings(running, {"k": 20})).pk)
    create_own_player(User.objects.create_user("eve"), "Ève")
    # A competition and the recalculation that it owes point at each other.
    play(running, "Zoë>Heir", at=datetime(1872, 11, 30, 0, 0, 0, 1, UTC))
    in_sets = [Side((player("Zoë").pk,), 1, 1, Details((7,))), Side((player("Heir").pk,), 2, 0, Details((6,), (5,)))]
    record_match(running, Result(in_sets, datetime(1873, 1, 1, tzinfo=UTC)), None)
    player("Deleted").delete()


def backup():
    services.write_backup(file := io.BytesIO())
    return file


def empty_the_site():
    call_command("flush", interactive=False)


def repacked(file, change):
    records = [json.loads(line) for line in gzip.decompress(file.getvalue()).splitlines()]
    change(records)
    return io.BytesIO(gzip.compress(b"".join(json.dumps(each, separators=",:").encode() + b"\n" for each in records)))


def structure():
    with connection.cursor() as cursor:
        return {
            table: sorted(connection.introspection.get_constraints(cursor, table))
            for table in connection.introspection.table_names()
        }


@pytest.mark.parametrize("seed", range(2))
def test_backup_then_restore_loses_nothing(seed):
    invent_site(seed)
    before, tables, file = contents(), structure(), backup()
    deleted = Player.objects.latest("pk").pk + 1
    empty_the_site()
    services.restore_backup(file)
    assert contents() == before
    assert structure() == tables
    assert player("Newcomer").pk > deleted
    catch_up_everywhere()
    assert [first_difference(each) for each in Competition.objects.all()] == [None] * 4


def test_a_site_can_go_to_the_other_database_and_come_back(tmp_path):
    if connection.vendor != "postgresql":
        pytest.skip("needs PostgreSQL: set DATABASE_URL")
    invent_site(2)
    catch_up_everywhere()
    # The command holds back whatever is still to be sent, which has a test of its own.
    WebhookDelivery.objects.update(state=WebhookDelivery.State.DONE)
    before = contents()
    services.save_backup(tmp_path / "there")
    with Machine(tmp_path) as sqlite:
        for command in ["restore", tmp_path / "there"], ["verify"], ["backup", tmp_path / "back"]:
            assert sqlite.run(*command)[0] == 0
    empty_the_site()
    call_command("restore", tmp_path / "back", stderr=io.StringIO())
    assert contents() == before


def test_a_backup_from_an_earlier_release_is_migrated_forward(tmp_path):
    before = contents().keys()
    earlier = (
        "from pathlib import Path; from league.backups.services import save_backup;"
        "from league.infra.db.old_schemas import applied_state, rebuild;"
        "last, models = applied_state();"
        "first = rebuild(models, [(app, '0001_initial' if app == 'league' else name) for app, name in last]);"
        "next(each for each in first if each.__name__ == 'Player').objects.create(name='Ada', key='ada');"
        f"save_backup(Path({str(tmp_path / 'old')!r}))"
    )
    with Machine(tmp_path) as machine:
        assert machine.run("shell", "-c", earlier)[0] == 0
    applied = MigrationRecorder(connection).applied_migrations().keys()
    with (tmp_path / "old").open("rb") as file:
        assert ("league", "0001_initial") in services.restore_backup(file).migrations
    assert MigrationRecorder(connection).applied_migrations().keys() == applied
    assert contents().keys() == before
    play(ladder := season(), "ada>Bo")
    assert ratings(ladder) == {"Ada": 1016, "Bo": 984}


def test_every_model_is_backed_up_or_left_out_on_purpose():
    _header, records = rules.read(backup())
    saved = {record.model for record in records if isinstance(record, Table)}
    assert saved == set(map(label_of, tables_of(apps))) - {"sessions.session"}
    known = {model._meta.db_table for model in tables_of(apps)} | {"django_migrations", "league_cache"}
    assert set(connection.introspection.table_names()) <= known
    for model in tables_of(apps):
        for field in portable.stored_fields(model):
            assert portable.codec_of(field), "a new kind of field needs a codec"


@isolate_apps("league")
def test_every_kind_of_field_has_the_same_plain_form_on_both_databases():
    kinds = {
        "blob": (models.BinaryField(), b"\x00\xff", "AP8="),
        "day": (models.DateField(), date(1, 1, 1), "0001-01-01"),
        "decimal": (models.DecimalField(max_digits=5, decimal_places=2), Decimal("1.25"), "1.25"),
        "length": (models.DurationField(), timedelta(days=1, microseconds=1), 86_400_000_001),
        "moment": (models.DateTimeField(), datetime(999, 1, 1, 0, 0, 0, 1, UTC), "0999-01-01 00:00:00.000001"),
        "ratio": (models.FloatField(), float("inf"), "inf"),
        "time": (models.TimeField(), time(1, 2, 3, 4), "01:02:03.000004"),
        "uuid": (models.UUIDField(), uuid := uuid4(), uuid.hex),
    }
    sample = type("Sample", (models.Model,), {"__module__": "league", **{name: kinds[name][0] for name in kinds}})
    with connection.schema_editor() as editor:
        editor.create_model(sample)
    try:
        sample.objects.create(**{name: kinds[name][1] for name in kinds})
        before = list(sample.objects.values())
        rules.write(portable.dump(sample), file := io.BytesIO())
        columns = json.loads(gzip.decompress(file.getvalue()))
        assert columns[1:] == [[plain] for _field, _value, plain in kinds.values()]
        sample.objects.all().delete()
        portable.load(sample, portable.stored_fields(sample), columns)
        assert list(sample.objects.values()) == before
    finally:
        with connection.schema_editor() as editor:
            editor.delete_model(sample)


def test_a_backup_shows_one_moment_and_holds_up_no_writer():
    play(ladder := season(), "A>B")
    before = contents()

    def write():
        play(ladder, "A>C")
        connection.close()

    def meanwhile(fraction):
        writer = threading.Thread(target=write)
        writer.start()
        writer.join()

    services.write_backup(file := io.BytesIO(), meanwhile)
    assert contents() != before
    empty_the_site()
    services.restore_backup(file)
    assert contents() == before


def test_a_site_with_data_is_left_alone():
    file = backup()
    player("Ada")
    with pytest.raises(Refused, match=r"empty site.*players"):
        services.restore_backup(file)
    assert Player.objects.get().name == "Ada"


def test_damaged_bytes_get_a_plain_message():
    whole, random = backup().getvalue(), Random(0)
    for _ in range(50):
        # The first ten bytes are mostly gzip's notes on when and where, which nothing reads.
        at = random.randrange(10, len(whole) - 10)
        for data in whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :], random.randbytes(at % 50):
            with pytest.raises(Refused, match="damaged"):
                services.restore_backup(io.BytesIO(data))


@pytest.mark.parametrize(
    "newer",
    [{"format": 2, "migrations": None}, {"migrations": [["league", "9999_later"]]}, {"migrations": [["x", "1"]]}],
)
def test_a_newer_file_says_to_upgrade(newer):
    with pytest.raises(Refused, match="newer Ladderhouse"):
        services.restore_backup(repacked(backup(), lambda records: records[0].update(newer)))


def test_a_restore_that_fails_at_the_very_end_leaves_the_site_as_it_was():
    def lose_the_discipline(records):
        [index] = [index for index, each in enumerate(records) if each.get("model") == "league.discipline"]
        records[index + 1]["columns"][0][0] += 1

    play(season(), "A>B")
    file = repacked(backup(), lose_the_discipline)
    empty_the_site()
    before, tables = contents(), structure()
    with pytest.raises(Refused, match="nothing was restored"):
        services.restore_backup(file)
    assert (contents(), structure()) == (before, tables)


def test_the_file_is_private_and_appears_whole_or_not_at_all(tmp_path):
    def interrupt(fraction):
        raise KeyboardInterrupt

    path = tmp_path / "site.backup"
    for _ in range(2):
        call_command("backup", path, stderr=io.StringIO())
    assert path.stat().st_mode & 0o777 == 0o600
    earlier = path.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        services.save_backup(path, interrupt)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [earlier]


def test_a_wrong_path_gets_a_plain_message(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Mine")
    for command, path, message in [
        ("backup", notes, "not a backup"),
        ("backup", tmp_path, "not a backup"),
        ("backup", tmp_path / "missing" / "file", "Cannot write"),
        ("restore", tmp_path / "missing", "Cannot read"),
        ("restore", notes, "not a Ladderhouse backup"),
    ]:
        with pytest.raises(CommandError, match=message):
            call_command(command, path)
    assert notes.read_text() == "Mine"


def test_a_backup_can_go_through_a_pipe(capsysbinary, monkeypatch):
    play(season(), "A>B")
    before = contents()
    call_command("backup", "-")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(capsysbinary.readouterr().out)))
    empty_the_site()
    call_command("restore", "-")
    assert contents() == before
