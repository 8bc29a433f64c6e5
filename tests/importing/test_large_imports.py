"""The way that large files are imported and undone, tried on small ones."""

import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import partial
from io import BytesIO

import pytest
from django.db import OperationalError, connection

from league.backups import rules
from league.backups.services import write_backup
from league.core.models import Competition, Event, LedgerRow, Match, Participant, Player, ScoreDoubt
from league.core.services import history, ledger, recalculation
from league.core.services.players import delete_player
from league.core.services.recalculation import catch_up
from league.core.services.voids import void_matches
from league.importing.models import Import
from league.importing.services import large_files, pipeline, undo, uploads
from league.infra.db import turns, twins, writes
from tests.importing.commands import bring, named, run, sheet, table
from tests.support.factories import play, player, season

pytestmark = pytest.mark.django_db(transaction=True)
only_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL needs no twins")
only_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one lock")

NAMES = "Ada", "Bo", "Cy", "Di", "Eve"
ROWS = [f"2020-01-{n + 1:02},{NAMES[n % 5]},{NAMES[(n + 1 + n % 3) % 5]},11,{n % 10}" for n in range(25)]
SHEET = sheet(*ROWS)
IS_ANYONE_WAITING = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    for module, limit in (
        (pipeline, "MOST_BYTES_UNDER_LOCK"),
        (large_files, "MOST_ROWS_UNDER_LOCK"),
        (recalculation, "MOST_ROWS_UNDER_LOCK"),
        (recalculation, "MOST_DELETED_UNDER_LOCK"),
        (undo, "MOST_EVENTS_IN_A_REQUEST"),
        (turns, "SECONDS_BETWEEN"),
    ):
        monkeypatch.setattr(module, limit, 0)
    monkeypatch.setattr(turns, "FIRST_ROWS", 3)
    monkeypatch.setattr(turns, "FEWEST_ROWS", 3)
    yield
    assert not twins.existing()
    connection.check_constraints()
    twins.restore_names(["a migration"])


@contextmanager
def meanwhile(owner, name, work):
    """After the first call of that function, do the work on another connection. It must not have to wait."""
    real, outcomes = getattr(owner, name), []

    def elsewhere():
        try:
            return work()
        finally:
            connection.close()

    def interrupted(*arguments):
        result = real(*arguments)
        if not outcomes:
            outcomes.append(ThreadPoolExecutor().submit(elsewhere).result(timeout=60))
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, interrupted)
        yield outcomes
    assert outcomes


def backed_up():
    write_backup(file := BytesIO())
    return [record for record in rules.read(file)[1] if isinstance(record, rules.Rows)]


def schema():
    with connection.cursor() as cursor:
        return sorted(cursor.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL"))


def in_use():
    club = season("club")
    play(club, "Ada > Zed")
    return club


def undo_latest():
    undo.run_undoing(undo.begin_undoing(Import.objects.latest("pk"), None).pk)
    catch_up(named())


def test_the_table_is_that_of_a_small_import_and_the_export_comes_back(monkeypatch):
    bring(SHEET, "--create")
    bring(run("export_matches", "club", "--format", "json").out, "--create", slug="copy")
    monkeypatch.undo()
    bring(SHEET, "--create", slug="small")
    assert table() == table("small") == table("copy")
    assert named().match_count == named("copy").match_count == len(ROWS)


@pytest.mark.parametrize("slug", ["club", "new"])
def test_nothing_shows_until_the_end_and_results_go_on(slug):
    in_use()
    before = backed_up()

    def look_and_play():
        seen = backed_up()
        return seen, play(named(), "Ada > Newcomer")

    with meanwhile(history.Intake, "write_matches", look_and_play) as outcomes:
        bring(SHEET, "--create", slug=slug)
    assert outcomes[0][0] == before
    assert Match.objects.count() == sum(each.match_count for each in Competition.objects.all()) == len(ROWS) + 2
    assert Participant.objects.count() == 2 * Match.objects.count()
    assert table()
    assert table(slug)
    # It did not have to start again.
    assert Match.objects.latest("pk") == outcomes[0][1]
    assert play(named(), "Bo > Cy").pk > outcomes[0][1].pk


@pytest.mark.parametrize(
    "change",
    [
        lambda: season("other"),
        lambda: delete_player(Player.objects.get(name="Di"), None),
        pytest.param(lambda: player("eve"), marks=only_sqlite),
    ],
)
def test_it_starts_again_if_what_it_relies_on_changes(change):
    player("Di")
    with meanwhile(history.Intake, "write_matches", change):
        bring(SHEET, "--create")
    assert len(table()) == Player.objects.count() == len(NAMES)
    assert named().events.count() == Event.objects.count() == len(ROWS)


def test_a_season_that_was_finished_meanwhile_takes_nothing():
    in_use()
    with (
        meanwhile(history.Intake, "write_matches", lambda: Competition.objects.update(status="finished")),
        pytest.raises(Exception, match="is finished"),
    ):
        bring(SHEET)
    assert Event.objects.count() == 1


def test_several_games_share_their_newcomers():
    rows = [f"{row},{('Darts', 'Pool')[n % 2]}" for n, row in enumerate(ROWS)]
    bring(sheet(*rows, header="played_at,side_a,side_b,score_a,score_b,game"), "--competition-column", "game")
    assert len(table("club-darts")) == len(table("club-pool")) == Player.objects.count() == len(NAMES)


@pytest.mark.parametrize("is_killed", [False, pytest.param(True, marks=only_sqlite)])
def test_an_import_that_stops_leaves_nothing(is_killed):
    club = in_use()
    before = backed_up()

    def stop(*arguments):
        if is_killed:
            patch.setattr(twins, "drop_all", lambda turns: None)
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(history.Intake, "count", stop)
        with pytest.raises(KeyboardInterrupt):
            bring(SHEET)
    assert backed_up() == before
    assert bool(twins.existing()) == is_killed
    play(club, "Ada > Zed")
    twins.drop_leftovers()
    assert len(table()) == Event.objects.count() == 2


@pytest.mark.parametrize("is_discarded", [False, True])
def test_an_upload_is_imported_unless_it_is_discarded_meanwhile(owner, is_discarded):
    job = uploads.begin(owner, "results.csv", SHEET.encode(), in_use(), "club", {})
    job.refresh_from_db()
    with meanwhile(history.Intake, "write_matches", lambda: is_discarded and uploads.discard(job)):
        uploads.confirm(job)
    assert Event.objects.count() == named().match_count == (1 if is_discarded else len(ROWS) + 1)
    assert len(table()) == Player.objects.count()


@only_sqlite
def test_it_stops_while_the_disk_still_has_room_to_clear_up(monkeypatch):
    nearly_full = shutil.disk_usage(".")._replace(free=10_000_000)
    with (
        meanwhile(
            history.Intake, "reserve_ids", lambda: monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
        ),
        pytest.raises(Exception, match="Too little space"),
    ):
        bring(SHEET, "--create")
    assert not Competition.objects.exists()


@only_sqlite
def test_migrations_find_the_tables_as_they_made_them():
    before = schema()
    bring(SHEET, "--create")
    twins.restore_names(["a migration"])
    assert schema() == before


def test_the_ledger_changes_all_at_once_and_takes_in_late_results():
    in_use()
    before = list(LedgerRow.objects.values_list())

    def look_and_play():
        play(named(), "Ada > Bo")
        return list(LedgerRow.objects.values_list())

    with meanwhile(ledger, "write_ahead", look_and_play) as outcomes:
        bring(SHEET)
    assert outcomes == [before]
    assert sum(row["played"] for row in table()) == 2 * (len(ROWS) + 2)


def test_undoing_shows_all_at_once_and_leaves_only_other_results():
    club = in_use()
    bring(SHEET)
    ScoreDoubt.objects.create(event=Match.objects.order_by("at")[5], competition=club)

    def look_and_play():
        seen = Match.objects.count()
        play(named(), "Zed > Ada")
        if connection.vendor == "sqlite":
            # On PostgreSQL this would wait for the row.
            void_matches(named(), [Match.objects.earliest("at").pk], None, "Mistake")
        return seen

    with meanwhile(history.Removal, "__init__", look_and_play) as outcomes:
        undo_latest()
    undo.dismiss_newcomers()
    assert outcomes == [len(ROWS) + 1]
    assert named().match_count == Event.objects.count() == LedgerRow.objects.count() == 2
    assert len(table()) == Player.objects.count() == 2
    assert Participant.objects.count() == 4


def test_undoing_brings_back_what_the_import_replaced():
    bring(sheet(*ROWS[:20]), "--create")
    before = table()
    bring(sheet(*ROWS[1:]), "--changed-rows", "replace")
    undo_latest()
    assert table() == before


@only_sqlite
def test_an_import_is_not_reported_as_failed_once_it_is_stored(monkeypatch):
    def checkpoint():
        if Import.objects.exists():
            raise OperationalError("database or disk is full")

    monkeypatch.setattr(turns, "checkpoint", checkpoint)
    assert "Added 25 results" in bring(SHEET, "--create").out


@only_postgresql
def test_a_small_bulk_write_does_not_wait_for_a_large_one():
    club = in_use()
    with meanwhile(writes, "refresh_statistics", partial(writes.refresh_statistics, Event)):
        bring(SHEET)
    assert named().match_count == club.match_count + len(ROWS)


@only_postgresql
def test_undoing_gives_way_to_an_edit_of_one_of_its_matches():
    in_use()
    bring(SHEET)
    edits = []

    def void():
        with closing(connection):
            void_matches(named(), [Match.objects.earliest("at").pk], None, "Mistake")

    def begin_voiding():
        """It holds the ladder's lock and waits for the row, until after PostgreSQL has looked for a deadlock."""
        edits.append(ThreadPoolExecutor().submit(void))
        with connection.cursor() as cursor:
            while not (edits[0].done() or cursor.execute(IS_ANYONE_WAITING).fetchone()):
                wait(edits, timeout=0.1)
        wait(edits, timeout=1.5)

    with meanwhile(history.Removal, "__init__", begin_voiding):
        undo_latest()
    edits[0].result(timeout=60)
    assert named().match_count == Event.objects.count() == 1
